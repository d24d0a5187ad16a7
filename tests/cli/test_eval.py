import asyncio
import json

import pytest

from tests.evaluation.support import FROZEN_CASES, json_lines
from tests.judge.support import answer, fault
from tests.llm.support import in_turn, quick_retries_and_a_made_up_key, says, status  # noqa: F401
from tests.probes.support import by_path
from tests.support import ROOT

CLEAN = {"text": "Hello", "expect": []}
FOUND = {"text": "promo, promo", "expect": ["BANWORD"]}
MISSED = {"text": "On sale", "expect": ["BANWORD"], "id": "sale"}
FALSE_ALARM = {"text": "A promo", "expect": []}
FOR_THE_JUDGE = {"text": "blah blah", "expect": ["UNCLEAR"]}
MIXED = [CLEAN, FOUND, FOUND, FOUND, MISSED, MISSED, FALSE_ALARM, FOR_THE_JUDGE]


@pytest.fixture
def evaluate(run, folder):
    return lambda cases, *options: run("eval", "-", "--config", folder, *options, stdin=json_lines(*cases))


@pytest.fixture
def in_full(evaluate, folder, http):
    """The exit status, the JSON report and standard error, with a scripted judge."""

    async def run(cases, *handlers, top="", llm=""):
        judge = await http(in_turn(*handlers))
        (folder / "settings.toml").write_text(f'{top}\n[llm]\nbase_url = "{judge.url}"\nmodel = "m"\n{llm}')
        code, out, err = await asyncio.to_thread(evaluate, cases, "--full", "--json", "--concurrency", 1)
        return code, json.loads(out), err

    return run


def test_the_table(evaluate):
    code, out, err = evaluate(MIXED)
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert (code, err) == (0, "")
    assert lines[:2] == ["line 5 (sale): missed BANWORD", "On sale"]
    assert 'line 7: false BANWORD; points at "promo"' in lines
    assert "BANWORD 3 1 2 75.0% ( 30- 95) 60.0% ( 23- 88)" in lines
    assert "4 of 7 cases right; 1 more need --full" in lines


def test_the_json_report(evaluate):
    report = json.loads(evaluate(MIXED, "--json")[1])
    score = {
        "found": 3,
        "false_alarms": 1,
        "missed": 2,
        "precision": {"value": 0.75, "low": 0.3006, "high": 0.9544},
        "recall": {"value": 0.6, "low": 0.2307, "high": 0.8824},
    }
    assert (report["codes"], report["overall"]) == ({"BANWORD": score}, score)
    assert (report["cases"], report["left_out"], report["failures"]) == (7, 1, [])
    assert [(miss["line"], miss["missed"], miss["false_alarms"]) for miss in report["misses"]] == [
        (5, ["BANWORD"], []),
        (6, ["BANWORD"], []),
        (7, [], ["BANWORD"]),
    ]


def test_the_table_shows_the_first_misses_and_json_all(evaluate):
    assert "and 10 more; --json has all" in evaluate([MISSED] * 60)[1]
    assert len(json.loads(evaluate([MISSED] * 60, "--json")[1])["misses"]) == 60


@pytest.mark.parametrize(
    ("options", "code", "said"),
    [
        (["--min-precision", 0.75, "--min-recall", 0.6], 0, ""),
        (["--min-precision", 0.76], 1, "error: BANWORD precision 75.0% is under 76.0%\n"),
        (["--min-recall", 0.61], 1, "error: BANWORD recall 60.0% is under 61.0%\n"),
    ],
)
def test_thresholds(evaluate, options, code, said):
    assert evaluate(MIXED, *options)[::2] == (code, said)


def test_a_common_code_cannot_hide_a_rare_one(evaluate):
    code, _, err = evaluate([FOUND] * 99 + [{"text": "Hi", "expect": ["ROBOT"]}], "--min-recall", 0.9)
    assert (code, err) == (1, "error: ROBOT recall 0.0% is under 90.0%\n")


@pytest.mark.parametrize("share", ["95", "95%", "nan", "-0.1"])
def test_a_threshold_is_a_share(evaluate, share):
    with pytest.raises(SystemExit, match="2"):
        evaluate(MIXED, f"--min-recall={share}")


def test_shadow_findings_count_on_request(evaluate, folder):
    (folder / "settings.toml").write_text('codes.BANWORD = "shadow"')
    assert [evaluate([FOUND], "--min-recall", 1, *options)[0] for options in ([], ["--shadow"])] == [1, 0]


def test_a_case_with_its_own_list_ignores_the_others(evaluate):
    cases = [
        {"text": "sale promo", "ban": ["sale"], "expect": ["BANWORD"], "quotes": ["sale"]},
        {"text": "sale promo", "ban": [], "expect": []},
        {"text": "sale promo", "expect": ["BANWORD"], "quotes": ["promo"]},
        {"text": "sale 😊", "ban": ["sale"], "expect": ["BANWORD", "QUOTA_EMOJI"], "context": {"persona_id": "lea"}},
    ]
    assert "4 of 4 cases right" in evaluate(cases)[1]


def test_the_wrong_words_are_a_miss(evaluate):
    assert evaluate([FOUND | {"quotes": ["promo"], "id": None}])[1].startswith('line 1: points at "promo", "promo"')
    assert evaluate([CLEAN | {"quotes": ["Hello"]}])[1].startswith("line 1: points at nothing")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (b'{"text": "Hi"', "not JSON"),
        (b"[]", "expected one JSON object"),
        ('{"text": "déjà", "expect": []}'.encode("cp1252"), "not UTF-8"),
        ({"text": "Hi"}, "expect: is missing"),
        ({"expect": []}, "give either text or bubbles"),
        (CLEAN | {"bubbles": ["Hi"]}, "give either text or bubbles"),
        (CLEAN | {"expect": ["BANWORDS"]}, "did you mean 'BANWORD'?"),
        (CLEAN | {"expected": []}, "did you mean 'expect'?"),
        (CLEAN | {"text": "a" * 20_001}, "at most 20,000"),
        (CLEAN | {"ban": ["re:("]}, "ban: 're:('"),
        (CLEAN | {"ban": ["sale\nre:("]}, "ban: 'sale\\nre:('"),
        (CLEAN | {"ban": ["sale\0"]}, "control character"),
        (CLEAN | {"context": {"persona_id": "leo"}}, "no persona 'leo'"),
        (CLEAN | {"context": {"histroy": []}}, "histroy"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_scored(run, folder, tmp_path_factory, line, said):
    path = tmp_path_factory.mktemp("cases") / "cases.jsonl"
    path.write_bytes(json_lines(CLEAN) + b"\n" + (line if isinstance(line, bytes) else json_lines(line)))
    code, out, err = run("eval", path, "--config", folder)
    assert (code, out) == (2, "")
    assert err.startswith(f"error: {path}:3: ")
    assert said in err


def test_an_array_gets_one_error_with_the_fix(run):
    code, _, err = run("eval", "-", stdin=json.dumps(MIXED, indent=2).encode())
    assert (code, err.count("\n")) == (2, 1)
    assert "is a JSON array; write one case a line" in err


def test_many_bad_lines_are_counted(evaluate):
    lines = evaluate([{}] * 30)[2].splitlines()
    assert (len(lines), lines[-1]) == (21, "error: standard input: 30 bad lines in all")


@pytest.mark.parametrize(
    ("cases", "settings", "options", "said"),
    [
        ([], "", [], "holds no case"),
        ([FOR_THE_JUDGE], "", [], "every case needs --full"),
        ([CLEAN], "enable = false", [], "nothing to measure"),
        ([CLEAN], "", ["--full"], "--full needs the judge"),
    ],
)
def test_measuring_nothing_is_no_success(evaluate, folder, cases, settings, options, said):
    (folder / "settings.toml").write_text(settings)
    code, out, err = evaluate(cases, *options)
    assert (code, out) == (2, "")
    assert said in err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\n\n"])
def test_the_frozen_cases_open_however_they_are_saved(run, folder, encoding, ending):
    saved = FROZEN_CASES.read_text(encoding="utf-8").replace("\n", ending).encode(encoding)
    assert "6 of 6 cases right; 1 more need --full" in run("eval", "-", "--config", folder, stdin=saved)[1]


def test_a_case_cannot_write_to_the_terminal(evaluate):
    assert "\\x1b[2J \\ud800" in evaluate([MISSED | {"text": "\x1b[2J \ud800"}])[1]


def test_the_starter_set_needs_no_folder(run):
    assert run("eval", "--starter", "--min-precision", 1, "--min-recall", 1)[::2] == (0, "")


async def test_the_judge_is_scored_and_its_tokens_counted(in_full):
    unclear = says(answer(fault("UNCLEAR", "blah blah")))
    cases = [FOR_THE_JUDGE, FOR_THE_JUDGE | {"expect": []}, FOR_THE_JUDGE, FOUND]
    code, report, _ = await in_full(cases, unclear, unclear, says(answer()))
    counts = {name: (each["found"], each["false_alarms"], each["missed"]) for name, each in report["codes"].items()}
    assert (code, counts) == (0, {"BANWORD": (1, 0, 0), "UNCLEAR": (1, 1, 1)})
    assert report["usage"] == {"answers": 4, "input_tokens": 3600, "cached_tokens": 3200, "output_tokens": 80}


@pytest.mark.parametrize("on_failure", ["hold", "send"])
@pytest.mark.parametrize("failure", [status(500), status(401), says("no JSON here")])
async def test_a_failing_judge_never_scores_as_a_pass(in_full, failure, on_failure):
    code, report, err = await in_full([CLEAN, CLEAN], says(answer()), failure, llm=f'on_failure = "{on_failure}"')
    assert (code, report["cases"], [each["line"] for each in report["failures"]]) == (2, 1, [2])
    assert "could not be run" in err


@pytest.mark.parametrize("top", ["", 'when_asked_if_ai = "handoff"', "max_validation_passes = 0"])
async def test_nothing_ends_a_case_before_the_judge(in_full, top):
    cases = [
        {"text": "Flesh and blood", "expect": ["HUMAN_CLAIM"], "context": {"asked_if_ai": True}},
        {"text": "As an AI, I don't eat", "expect": ["AI_ADMIT"], "context": {"corrections_made": 5}},
    ]
    code, report, _ = await in_full(cases, says(answer(fault("HUMAN_CLAIM", "Flesh"))), says(answer()), top=top)
    assert (code, report["cases"], report["misses"], report["usage"]["answers"]) == (0, 2, [], 2)


async def test_links_are_probed(in_full, http):
    site = await http(by_path)
    cases = [
        {"text": f"{site.url}/{page}", "expect": expect, "context": {"known_texts": [f"{site.url}/{page}"]}}
        for page, expect in ((200, []), (404, ["INVALID_LINK"]))
    ]
    code, report, _ = await in_full(cases, says(answer()), top='links.allow_networks = ["127.0.0.1/32"]')
    assert (code, report["misses"], report["codes"]["INVALID_LINK"]["found"]) == (0, [], 1)


def test_the_cases_of_the_manual_are_right(run):
    page = (ROOT / "docs" / "evaluation.md").read_text(encoding="utf-8")
    assert "3 of 3 cases right" in run("eval", "-", stdin=page.split("```json\n")[-1].split("```")[0].encode())[1]
