import pytest

from replycheck import Checker, Severity
from tests.admin.support import files_in
from tests.support import refused

REFUND = '# ours\nkind = "terms"\nterms = ["refund"]\nrefused = ["A refund is due"]\n'


async def test_a_persona_is_in_force_and_on_disk_when_the_call_returns(start, config):
    admin, client = await start()
    for change, accepted in (
        (lambda: admin.put_persona("léa", '# Lyon\nextends = "nora"'), False),
        (lambda: admin.update_persona("léa", {"emoji": {"per_message": 2}}), True),
        (lambda: admin.update_persona("léa", {"emoji": {"per_message": None}}), False),
        (lambda: admin.update_persona("nora", {"emoji": None}), True),
    ):
        revision = (await change()).config_revision
        answer = await client.check_bubble("Hello 😀 there 🎉", persona_id="léa")
        assert (answer.accepted, answer.config_revision) == (accepted, revision)
        assert Checker.load(config).revision == revision
    await admin.delete_persona("léa")
    assert (await admin.status()).personas == ["nora"] and not (config / "léa.persona.toml").exists()


async def test_a_persona_is_read_with_the_keys_that_it_inherits(start):
    admin, _ = await start()
    text = '# Lyon\nextends = "nora"\nemoji.per_message = 0\n'
    await admin.put_persona("lea", text)
    answer = await admin.persona("lea")
    assert (answer.text, answer.keys["extends"], answer.keys["language"]) == (text, "nora", "en")
    assert dict(answer.keys["emoji"]) == {"per_message": 0, "per_window": 2, "window": 3}
    assert not (await admin.persona("lea", on_disk=True)).HasField("keys")
    await admin.update_persona("lea", {"emoji": {"per_window": 1}})  # its `window` is nora's


async def test_an_updated_persona_keeps_its_comments_and_line_ends(start, config):
    text = "# Léa\r\n[emoji]\r\nper_message = 1  # few\r\n"
    (path := config / "lea.persona.toml").write_bytes(text.encode("utf-16"))
    admin, _ = await start()
    await admin.update_persona("lea", {"emoji": {"per_message": 1}, "gender": None})
    assert path.read_bytes() == text.encode("utf-16")
    await admin.update_persona("lea", {"emoji": {"per_message": 2}})
    assert path.read_bytes() == text.replace("1", "2").encode()


async def test_a_rule_is_put_read_and_deleted(start, config):
    admin, client = await start()
    await admin.put_rule("no-refund", REFUND)
    assert [each.code for each in (await client.check_bubble("A refund")).findings] == ["NO_REFUND"]
    assert ((await admin.rule("no-refund")).text, (await admin.status()).rules) == (REFUND, ["no-refund"])
    await admin.delete_rule("no-refund")
    assert (await client.check_bubble("A refund")).accepted and not (config / "no-refund.rule.toml").exists()


async def test_a_put_gives_the_warnings_that_it_causes(start):
    admin, _ = await start()
    await admin.put_banword_set("other", "a;b")
    assert (await admin.put_persona("lea", "")).warnings == [
        "lea.persona.toml: is empty, so this persona has no limits"
    ]
    [warning] = (await admin.update_persona("lea", {"banword_sets": ["house"]})).warnings
    assert warning.startswith("nora.persona.toml: names no banword_sets")
    [warning] = (await admin.put_rule("r", 'kind = "terms"\nterms = ["a;b"]')).warnings
    assert warning.startswith("r.rule.toml:2")


async def test_an_invalid_persona_or_rule_writes_nothing(start, config):
    (config / "lea.persona.toml").write_text('extends = "nora"\nemoji.per_window = 1\n')
    (config / "no-refund.rule.toml").write_text(REFUND)
    admin, _ = await start()
    before = files_in(config)
    for method, name, content, saying in (
        (admin.put_persona, "new", "\nlanguage = fr", "new.persona.toml:2: not valid TOML"),
        (admin.put_persona, "new", 'extends = "norah"', "did you mean 'nora'"),
        (admin.put_persona, "nora", 'extends = "lea"', "goes round in a circle"),
        (admin.put_persona, "nora", "", "lea.persona.toml:2: emoji.per_window: needs `window`"),
        (admin.put_persona, "Nora", "", "differs only in letter case from nora.persona.toml"),
        (admin.put_persona, "../up", "", "is not a name"),
        (admin.put_persona, "", "", "is not a name"),
        (admin.update_persona, "nora", {}, "keys: names no key"),
        (admin.update_persona, "nora", {"emojis": None}, "did you mean 'emoji'"),
        (admin.update_persona, "nora", {"emoji": 2}, "as in emoji.per_message"),
        (admin.update_persona, "nora", {"emoji": {"per_message": 1.5}}, "emoji.per_message: expected a whole"),
        (admin.update_persona, "nora", {"emoji": {"per_message": -1}}, "must be from 0"),
        (admin.update_persona, "nora", {"emoji": {"window": float("inf")}}, "not finite"),
        (admin.update_persona, "nora", {"emoji": {"window": None}}, "nora.persona.toml:2: emoji.per_window"),
        (admin.update_persona, "nora", {"known_names": [None]}, "known_names: expected text"),
        (admin.update_persona, "nora", {"language": "fr", "banword_sets": ["hous"]}, "did you mean 'house'"),
        (admin.update_persona, "nora", {"codes": {"REPAET": None}}, "did you mean 'REPEAT'"),
        (admin.update_persona, "nora", {"codes": {"REPEAT": "off", "repeat": None}}, "given twice"),
        (admin.put_rule, "new", REFUND.replace("A refund", "Cash"), "new.rule.toml:4: refused: 'Cash is due' is not"),
        (admin.put_rule, "new", 'kind = "unseen"\npattern = "("', "new.rule.toml:2: pattern"),
        (admin.put_rule, "new", "", "kind: is missing"),
        (admin.put_rule, "secret", REFUND, "the code SECRET is taken"),
        (admin.put_rule, "repeat", REFUND, "the code REPEAT is taken"),
        (admin.put_rule, "no_refund", REFUND, "has the same code as no-refund.rule.toml"),
        (admin.put_rule, "No-Refund", REFUND, "differs only in letter case"),
        (admin.put_rule, "a.b", REFUND, "its name is its code"),
        (admin.put_rule, "a/b", REFUND, "is not a name"),
    ):
        with refused("INVALID_ARGUMENT", saying):
            await method(name, content)
    for method in (admin.persona, admin.delete_persona, lambda name: admin.update_persona(name, {"script": ""})):
        with refused("NOT_FOUND", "no persona 'norah'; did you mean 'nora'"):
            await method("norah")
    for method in (admin.rule, admin.delete_rule):
        with refused("NOT_FOUND", "no rule 'NO_REFUND'; did you mean 'no-refund'"):
            await method("NO_REFUND")
    assert files_in(config) == before


async def test_a_persona_that_another_extends_cannot_be_deleted(start):
    admin, _ = await start()
    await admin.put_persona("lea", '\nextends = "nora"')
    with refused("INVALID_ARGUMENT", "'nora' is extended by lea.persona.toml:2"):
        await admin.delete_persona("nora")
    await admin.update_persona("lea", {"extends": None})
    await admin.delete_persona("nora")


async def test_a_rule_is_deleted_once_no_persona_names_its_code(start, config):
    admin, _ = await start("# mine\n")
    await admin.put_rule("no-refund", REFUND)
    await admin.update_settings({"codes": {"no-refund": "shadow"}, "thresholds": {"NO_REFUND": 0.7}})
    await admin.update_persona("nora", {"codes": {"no-refund": Severity.OFF}})
    with refused("INVALID_ARGUMENT", "is named in nora.persona.toml:5; remove it there first"):
        await admin.delete_rule("no-refund")
    assert "NO_REFUND" in (config / "settings.toml").read_text()
    await admin.update_persona("nora", {"codes": {"NO_REFUND": None}})
    await admin.delete_rule("no-refund")
    assert (config / "settings.toml").read_text().startswith("# mine\n")
    assert "NO_REFUND" not in (config / "settings.toml").read_text()


@pytest.mark.parametrize("by_hand", ["", '[codes]\nno-refund = "off"\n'])
async def test_a_rules_level_is_written_to_its_file(start, config, by_hand):
    (path := config / "no-refund.rule.toml").write_text(REFUND)
    admin, client = await start(by_hand)
    await admin.update_settings({"codes": {"no-refund": "shadow", "REPEAT": "off"}})
    assert 'level = "shadow"' in path.read_text()
    assert (config / "settings.toml").read_text().split() == ["[codes]", "REPEAT", "=", '"off"']
    assert (await client.check_bubble("A refund is due")).accepted
    await admin.put_rule("no-refund", path.read_text().replace("shadow", "error"))
    assert not (await client.check_bubble("A refund is due")).accepted


async def test_only_an_edit_of_the_level_undoes_one_that_was_set_by_hand(start, config):
    (config / "no-refund.rule.toml").write_text(REFUND)
    admin, client = await start('[codes]\nNO_REFUND = "off"\n[llm]\nshadow_codes = ["no-refund", "PERSONA"]\n')
    (warning,) = (await admin.put_rule("no-refund", f"# why\n{REFUND}")).warnings
    assert "its level has no effect" in warning
    assert (await client.check_bubble("A refund is due")).accepted
    assert not (await admin.put_rule("no-refund", f'level = "error"\n{REFUND}')).warnings
    assert not (await client.check_bubble("A refund is due")).accepted
    await admin.delete_rule("no-refund")
    assert (config / "settings.toml").read_text() == '[codes]\n[llm]\nshadow_codes = ["PERSONA"]\n'


async def test_a_change_of_two_files_is_undone_if_the_second_is_read_only(start, config):
    (path := config / "no-refund.rule.toml").write_text(REFUND)
    admin, _ = await start('[codes]\nNO_REFUND = "off"\n')
    path.chmod(0o444)
    before = files_in(config)
    with refused("FAILED_PRECONDITION", "is read-only"):
        await admin.delete_rule("no-refund")
    assert files_in(config) == before


@pytest.mark.parametrize("mode", [0o555, 0o755])
async def test_a_read_only_rule_can_be_read_but_not_changed(start, config, mode):
    (path := config / "r.rule.toml").write_text(REFUND)
    admin, _ = await start()
    path.chmod(0o444)
    config.chmod(mode)
    assert (await admin.rule("r", on_disk=True)).text == REFUND
    with refused("FAILED_PRECONDITION", "is read-only"):
        await admin.delete_rule("r")
    config.chmod(0o755)
