from collections import Counter

import pytest

from replycheck import Checker, Code
from replycheck.cli.evaluation.cases import read_cases, starter_lines
from replycheck.cli.evaluation.running import run_locally, runs_locally
from replycheck.cli.evaluation.scoring import Evaluation
from replycheck.core.model.settings import LinkSettings
from replycheck.engine.links.prober import Prober
from tests.probes.support import Names

JUDGED = {"AI_ADMIT", "HUMAN_CLAIM", "SYS_LEAK", "REPEAT", "ROBOT", "PERSONA", "NO_FLOW", "UNCLEAR"}
# Spelled out, so that a rule added later needs no cases here.
RELEASED = JUDGED | {
    "BANWORD",
    "QUOTA_EMOJI",
    "QUOTA_QUESTION",
    "QUOTA_INTERJECTION",
    "QUOTA_ABBREVIATION",
    "LENGTH_TOO_SHORT",
    "LENGTH_TOO_LONG",
    "ALT_LEAK",
    "FOREIGN_WORD",
    "UNKNOWN_LINK",
    "INVALID_LINK",
    "EMPTY_REPLY",
    "BAD_CHAR",
}


@pytest.fixture(scope="module")
def cases():
    return read_cases("starter.jsonl", starter_lines(), Checker())


def test_it_is_large_and_about_half_clean(cases):
    assert len(cases) == len(set(starter_lines())) >= 600
    assert 0.45 <= sum(not case.expect for case in cases) / len(cases) <= 0.55


def test_each_language_has_a_third_of_it_and_every_released_code(cases):
    languages = Counter(case.turn.profile.language for case in cases)
    assert sorted(languages) == ["en", "fr", "ru"]
    assert min(languages.values()) >= 200
    for language in languages:
        assert {code for case in cases if case.turn.profile.language == language for code in case.expect} >= RELEASED


@pytest.mark.parametrize("language", ["en", "fr", "ru"])
def test_each_language_has_enough_judged_cases_to_calibrate_on(cases, language):
    judged = [case for case in cases if case.full and case.turn.profile.language == language]
    faults = Counter(code for case in judged for code in case.expect)
    assert {code for code in JUDGED if faults[code] < 6} == set()
    assert faults["PERSONA"] >= 11
    assert faults["UNGROUNDED"] >= 6
    assert faults["BAD_CHAR"] >= 3
    clean = [case for case in judged if not case.expect]
    assert len(clean) >= 56
    assert len({case.turn.profile.persona.description for case in clean}) >= 12


def test_the_local_cases_are_right(cases):
    report = Evaluation([run_locally(case) for case in cases if runs_locally(case)])
    assert len(report.scored) > 200
    assert report.misses == []


def test_no_local_check_contradicts_a_case_for_the_judge(cases):
    report = Evaluation([run_locally(case) for case in cases if not runs_locally(case)])
    assert [miss for miss in report.misses if miss.false_alarms] == []


async def test_its_dead_links_need_no_request(cases):
    """A private address would do too, but is dialled under a folder whose allow_networks holds it."""
    links = {
        bubble.text[link.start : link.end]
        for case in cases
        if Code.INVALID_LINK in case.turn.profile.active
        for bubble in case.bubbles
        for link in case.turn.scan(bubble.text).links
    }
    assert {link.split("/")[2] for link in links} == {"example.com:80800"}
    names = Names()
    result = await Prober(names).probe(min(links), LinkSettings())
    assert (result.state.name, result.detail, names.asked) == ("DEAD", "not a valid address", [])
