"""A folder that was written for an earlier release opens whole. The fixtures are frozen: never edit them."""

import tomllib
from pathlib import Path

from replycheck import Checker
from replycheck.core.config.folder import Contents
from replycheck.core.model import schema

FOLDER = Path(__file__).with_name("fixtures") / "format-1"


def only(keys, value):
    return {key: only(inner, value[key]) for key, inner in keys.items()} if isinstance(keys, dict) else value


def test_every_key_keeps_its_value():
    config = Checker.load(FOLDER).config
    for file, read in (
        ("settings.toml", config.settings),
        ("lea.persona.toml", config.personas["lea"]),
        ("offer.rubric.toml", config.rubrics["offer"]),
    ):
        written = tomllib.loads((FOLDER / file).read_text(encoding="utf-8"))
        assert only(written, schema.plain(read)) == written


def test_every_kind_of_banword_line_keeps_its_meaning():
    turn = Checker(Contents({"house.banwords.txt": (FOLDER / "house.banwords.txt").read_bytes()})).turn()
    banned = ["promo", "garanti à vie", "arnaqueur", "xénophobe", "ecasinos", "marché", "скидка"]
    text = " et ".join([*banned, "marche", "carte promo", "promotion"])
    assert [finding.quote for finding in turn.check(text)] == banned


def test_the_keys_and_files_added_in_1_1_keep_their_meaning():
    folder = FOLDER.with_name("release-1.1")
    checker = Checker.load(folder)
    config = checker.config
    assert not config.warnings
    for file, read in (
        ("settings.toml", config.settings),
        ("base.persona.toml", config.personas["lea"]),
        ("lea.persona.toml", config.personas["lea"]),
        ("offer.rubric.toml", config.rubrics["offer"]),
    ):
        written = tomllib.loads((folder / file).read_text(encoding="utf-8"))
        written.pop("extends", None)
        assert only(written, schema.plain(read)) == written
    assert checker.rules["MEDICAL_ADVICE"].judge.criterion == "The reply gives medical advice."
    text = "Des promos garanties à vie, des marchés et des marches, nos cartes promos, #soldes, refunded CMD-123456"
    findings = checker.turn(persona_id="base").check(text)
    assert [(each.code, each.severity.name, each.quote) for each in findings] == [
        *(("BANWORD", "ERROR", quote) for quote in ("promos", "garanties à vie", "marchés", "#soldes")),
        ("NO_REFUND", "SHADOW", "refunded"),
        ("ORDER_NUMBER", "CRITICAL", "CMD-123456"),
    ]
    assert [each.message for each in findings[-2:]] == [
        "« refunded » promet un remboursement",
        '"CMD-123456" is no order of theirs',
    ]


def test_the_keys_and_files_added_in_2_0_keep_their_meaning():
    folder = FOLDER.with_name("release-2.0")
    checker = Checker.load(folder)
    config = checker.config
    for file, read in (("ivy.persona.toml", config.personas["ivy"]), ("trial.persona.toml", config.personas["trial"])):
        written = tomllib.loads((folder / file).read_text(encoding="utf-8"))
        written.pop("extends", None)
        assert only(written, schema.plain(read)) == written

    def levels(persona_id):
        findings = checker.turn(persona_id=persona_id, tool_calls=[]).check("Your prescription is renewed.")
        return [each.severity.name for each in findings if each.code == "PRESCRIPTION"]

    assert [levels(name) for name in ("ivy", "trial", "")] == [["ERROR"], ["SHADOW"], []]
