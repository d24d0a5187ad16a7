import json

import pytest

from tests.evaluation.support import FROZEN_LOG, json_lines

LOG = FROZEN_LOG.read_bytes()
RECORDS = [json.loads(line) for line in LOG.splitlines()]
UNCHANGED = "0 of 5 decisions would change\n"


@pytest.fixture
def replay(run, folder):
    # The judge is on, as when the log was written. Replay never calls it.
    (folder / "settings.toml").write_text('[llm]\nbase_url = "http://judge.invalid"\nmodel = "m"')
    return lambda log, *options: run("replay", "-", "--config", folder, *options, stdin=log)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_the_frozen_log_opens_however_it_is_saved(replay, encoding, ending):
    assert replay(LOG.decode().replace("\n", ending).encode(encoding)) == (0, UNCHANGED, "")


@pytest.mark.parametrize("number", [1.0, "1"])
def test_the_format_may_be_spelled_as_protobuf_json_allows(replay, number):
    assert replay(json_lines(*(each | {"format": number} for each in RECORDS))) == (0, UNCHANGED, "")


def test_changes_are_listed_then_counted(replay, folder):
    (folder / "house.banwords.txt").write_text("solde\n")
    code, out, err = replay(LOG)
    lines = [line.strip() for line in out.splitlines()]
    assert (code, err) == (1, "")
    assert lines[:2] == ["line 1, job one: accepted -> refused [BANWORD]", "> C'est en solde, déjà"]
    assert "solde" in lines[2]
    assert lines[-3:] == [
        "2 of 5 decisions would change",
        "1  accepted -> refused [BANWORD]",
        "1  refused [BANWORD] -> accepted",
    ]


def test_json(replay, folder):
    (folder / "house.banwords.txt").write_text("")
    code, out, _ = replay(LOG, "--json")
    assert code == 1
    assert [json.loads(line) for line in out.splitlines()] == [
        {
            "line": 4,
            "job_id": "three",
            "rpc": "Review",
            "texts": ["Our promo"],
            "messages": [],
            "before": {"outcome": "refused", "codes": ["BANWORD"]},
            "after": {"outcome": "accepted", "codes": []},
        },
        {"totals": {"replayed": 5, "changed": 1, "skipped": 0, "without_text": 0, "incomplete": 0, "unreadable": 0}},
    ]


@pytest.mark.parametrize("rpc", ["Repair", "Refine"])
def test_records_of_the_writing_rpcs_are_skipped(replay, rpc):
    """Under the same job ids and in between, where they must not take or give a probe or a judgment."""
    log = json_lines(*(each for record in RECORDS for each in (record | {"rpc": rpc}, record)))
    assert replay(log) == (0, UNCHANGED + "records of other kinds, skipped: 9\n", "")


def test_unknown_events_and_keys_are_skipped(replay):
    unknown = {"format": 1, "job_id": "three", "rpc": "Review", "weather": {"is": "fine"}}
    log = json_lines(*RECORDS[:5], unknown, *(each | {"pod": "a"} for each in RECORDS[5:]))
    assert replay(log) == (0, UNCHANGED + "records of other kinds, skipped: 1\n", "")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (LOG[:100], "not JSON"),
        (LOG[: LOG.index("é".encode()) + 1], "not UTF-8"),
        (json_lines({"format": 2, "time": 17}), "format 2 needs a newer replycheck"),
        (json_lines({"text": "Hi", "expect": []}), "not a record"),
        (json_lines(RECORDS[0] | {"inputs": {}}), "holds no bubble"),
        (json_lines(RECORDS[0] | {"bubble": 3}), "bubble"),
    ],
)
def test_an_unreadable_line_is_named_and_the_rest_replayed(replay, line, said):
    code, out, err = replay(line.strip() + b"\n" + LOG)
    assert (code, out) == (2, UNCHANGED)
    assert err.startswith("error: standard input:1: ")
    assert said in err


def test_a_log_without_text_says_what_to_set(replay):
    code, _, err = replay(json_lines(*({key: each[key] for key in each if key != "inputs"} for each in RECORDS)))
    assert code == 2
    assert "no text: 5; set trace.include_text = true" in err


def test_a_log_that_starts_in_mid_pass_warns(replay):
    code, out, err = replay(json_lines(*RECORDS[2:]))
    assert (code, out.splitlines()[0]) == (1, "line 1, job two: REVISE [UNCLEAR] -> SEND")
    assert err.endswith("taken as clean: 1\n")


def test_an_empty_log_is_no_success(replay):
    assert replay(b"")[::2] == (2, "error: nothing could be replayed\n")


def test_a_missing_log(run, folder):
    code, _, err = run("replay", folder / "none.jsonl", "--config", folder)
    assert (code, err) == (2, f"error: {folder / 'none.jsonl'}: No such file or directory\n")
