import asyncio
import gzip
import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from replycheck.client import AdminClient
from replycheck.engine.telemetry.jobs import JobFilter
from replycheck.server.admin import operations
from tests.evaluation.support import FROZEN_LOG, json_lines
from tests.judge.support import answer, fault
from tests.llm.support import in_turn, quick_retries_and_a_made_up_key, says  # noqa: F401
from tests.support import until

LOG = FROZEN_LOG.read_bytes()
LINES = LOG.splitlines(keepends=True)
MESSAGE = b"2026-12-25 12:22:15,001 INFO listening on 127.0.0.1:50051\n"
RULE = 'kind = "terms"\nterms = ["refund"]\nmessage = "Promise no refund"\n'
PEAKS = """
import sys, tracemalloc
from replycheck.cli import main
from replycheck.cli.evaluation import history, report

history.MAX_OPEN_JOBS = report.MAX_TERMS = 50
peaks = []
for count in (300, 300, 3000):  # the first run pays for the imports
    assert main([*sys.argv[2:], f"{sys.argv[1]}/log.{count}"]) == 0
    peaks.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    tracemalloc.start()
print(*peaks[1:])
"""


def objects(output):
    return [json.loads(line) for line in output.splitlines()]


def verdict(job_id, time="2026-03-01T12:00:00Z", outcome="SEND", quote=None, **more):
    findings = [{"code": "BANWORD", "severity": "SEVERITY_ERROR", "quote": quote}] if quote else []
    event = {"outcome": f"OUTCOME_{outcome}", "findings": findings}
    return {"format": 1, "time": time, "job_id": job_id, "rpc": "Validate", "verdict": event} | more


@pytest.fixture
def totals(run):
    return lambda *arguments, **options: json.loads(run("report", "--json", *arguments, **options)[1])


@pytest.fixture
def listed(run):
    def listed(records, *options):
        found = objects(run("jobs", "--log", "-", "--json", *options, stdin=json_lines(*records))[1])
        return [each["jobId"] for each in found]

    return listed


@pytest.fixture
async def day(serve, http, tmp_path):
    """Plays interleaved jobs against a sidecar. Gives the options that name it, and its log."""

    async def play(settings=""):
        judge = await http(in_turn(says(answer(fault("UNCLEAR", "zebra"))), *[says(answer())] * 9))
        log = tmp_path / "decisions.jsonl"
        settings += f'\ncodes.BAD_CHAR = "shadow"\n[llm]\nbase_url = "{judge.url}"\nmodel = "m"'
        sidecar, client = await serve(settings, decision_log=str(log))
        async with client.review(job_id="long", persona_id="nora") as review:
            await review.bubble("A PROMO")
            await client.check_bubble("Hello")
            await client.check_bubble("a promo")
            await review.bubble("**A** zebra")
            await review.finish()
            async with client.review(job_id="again") as other:
                await other.bubble("As an AI language model, I cannot do that.")
            await review.bubble("Hello")
            await review.finish()
        await client.validate("**Hello**", job_id="again")
        await client.validate("Hello", job_id="last", persona_id="nora")
        await until(lambda: '"job_id": "last"}' in log.read_text())
        return ["--server", sidecar.addresses[0]], log

    return play


async def test_a_log_answers_as_the_sidecar_that_wrote_it(day, run):
    server, log = await day()
    for filters, expected in (
        ([], ["again", "again", "auto", "last", "long"]),
        (["--persona", "nora"], ["last", "long"]),
        (["--code", "bad-char"], ["again", "long"]),
        (["--outcome", "drop", "--since", "1h"], ["again"]),
        (["--until", "1h"], []),
    ):
        live = objects((await asyncio.to_thread(run, "jobs", "--json", *filters, *server))[1])
        logged = objects(run("jobs", "--json", *filters, "--log", log)[1])
        assert sorted(logged, key=str) == sorted(live, key=str)
        assert sorted(each["jobId"].partition("-")[0] for each in logged) == expected
    assert "BANWORD, UNCLEAR, BAD_CHAR (shadow)" in run("jobs", "--log", log)[1]
    for arguments in (["long"], ["long", "--json"], ["again"], ["again", "--outcome", "DROP"]):
        assert await asyncio.to_thread(run, "trace", *arguments, *server) == run("trace", *arguments, "--log", log)
    both, dropped = run("trace", "again", "--log", log)[1], run("trace", "--log", log, "again", "--code", "AI_ADMIT")[1]
    assert (both.count("job again"), dropped.count("job again")) == (2, 1)
    assert "BAD_CHAR" in both and "BAD_CHAR" not in dropped
    status, _, err = await asyncio.to_thread(run, "trace", "older", *server)
    assert status == 2 and "--log FILE" in err


@pytest.mark.parametrize("include_text", [False, True])
async def test_the_report_counts_each_job_once_and_gives_no_rate_that_it_lacks(day, run, totals, include_text):
    _, log = await day(f"trace.include_text = {str(include_text).lower()}")
    found, shown = totals(log), run("report", log)[1]
    replies, bubbles = found["replies"], found["single_bubbles"]
    assert (replies["jobs"], replies["refused_rate"], replies["shadow_rate"]) == (4, 0.5, 0.5)
    assert {code: (each["refused"], each["shadow"]) for code, each in replies["codes"].items()} == {
        "AI_ADMIT": (1, 0),
        "BANWORD": (1, 0),
        "UNCLEAR": (1, 0),
        "BAD_CHAR": (0, 2),
    }
    assert replies["personas"]["nora"] == {
        "jobs": 2,
        "refused": 1,
        "refused_rate": 0.5,
        "shadow": 1,
        "shadow_rate": 0.5,
    }
    assert replies["outcomes"] == {"SEND": 3, "DROP": 1}
    assert found["passes"] == {"mean": 1.25, "replies": {"1": 3, "2": 1}}
    assert found["tokens"] == {"judge": {"input": 3600, "cached": 3200, "output": 80}}
    assert ["BANWORD", "1", "25.0%", "0", "0.0%"] in [line.split() for line in shown.splitlines()]
    if include_text:
        assert (bubbles["jobs"], bubbles["refused_rate"]) == (2, 0.5)
        assert found["terms"]["top"] == [{"code": "BANWORD", "term": "promo", "jobs": 2}]
    else:
        assert (bubbles["refused"], bubbles["refused_rate"], bubbles["codes"]["BANWORD"]["refused_rate"]) == (
            1,
            None,
            None,
        )
        assert found["terms"] == {"top": [], "exact": True, "jobs_without_text": 2}
    assert ("There are no rates" in shown) == ("terms are unknown" in shown) != include_text
    assert totals(log, "--persona", "nora")["replies"]["outcomes"] == {"SEND": 2}
    assert "match the filters: 2" in run("report", log, "--persona", "nora")[1]


async def test_a_trace_becomes_cases_that_show_the_same_refusals(day, run, config):
    server, log = await day("trace.include_text = true")
    status, out, _ = await asyncio.to_thread(run, "trace", "long", "--as-case", *server)
    assert (status, out) == run("trace", "long", "--as-case", "--log", log)[:2]
    banned, unclear = objects(out)
    assert (banned["bubbles"], banned["expect"]) == ([{"text": "A PROMO", "goes_on": True}], [])
    assert banned["context"]["persona_id"] == "nora" and "full" not in banned
    assert (unclear["text"], unclear["note"], unclear["full"]) == ("**A** zebra", "refused for UNCLEAR", True)
    status, out, _ = run("eval", "-", "--config", config, "--strict", stdin=json_lines(banned))
    assert status == 1 and "(long): false BANWORD" in out
    assert objects(run("trace", "long", "--as-case", "--code", "BANWORD", "--log", log)[1]) == [banned]
    assert objects(run("trace", "last", "--as-case", "--log", log)[1])[0]["note"] == "not refused"


@pytest.mark.parametrize("streams", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize("include_text", [False, True])
async def test_a_mended_job_keeps_its_draft_as_it_was_written(serve, run, config, tmp_path, streams, include_text):
    sidecar, client = await serve(
        f"trace.include_text = {str(include_text).lower()}", decision_log=str(log := tmp_path / "log")
    )
    draft = "Hello. It is **open** today. The password is Xk29vvLq01"

    async def whole(feedback):
        return draft

    async def pieces(feedback):
        yield draft

    if streams:
        assert [text async for text in client.reply_stream(pieces, job_id="j")]
    else:
        assert (await client.reply(whole, job_id="j")).how == "mended"
    await until(lambda: "mended" in log.read_text())
    assert "Xk29" not in log.read_text() and ("open" in log.read_text()) == include_text
    shown = (await asyncio.to_thread(run, "trace", "j", "--server", sidecar.addresses[0]))[1]
    assert ("as written: Hello. It is **open**" in shown) == ("sent: Hello. It is open" in shown) == include_text
    if include_text:
        (case,) = objects(run("trace", "j", "--as-case", "--code", "BAD_CHAR", "--log", log)[1])
        assert (case["text"], case["note"]) == (draft.replace("Xk29vvLq01", "1234"), "refused for BAD_CHAR")
        status, out, _ = run("eval", "-", "--config", config, "--strict", stdin=json_lines(case))
        assert status == 1 and "false BAD_CHAR" in out


async def test_a_secret_that_was_mended_away_is_not_logged(serve, tmp_path):
    _, client = await serve("trace.include_text = true", decision_log=str(log := tmp_path / "log"))
    key = "AKIA" + "IOSFODNN7QWERTYU"
    verdict = await client.validate([f"<think>The key is {key}</think>We are open."], deliver=True)
    await until(log.read_text)
    assert verdict.how == "mended" and "The key is" in log.read_text() and key not in log.read_text()


def test_a_trace_without_text_gives_no_case(run):
    status, out, err = run("trace", "one", "--as-case", "--log", "-", stdin=json_lines(verdict("one")))
    assert (status, out) == (2, "") and "trace.include_text" in err


def test_a_released_log_is_traced_with_dates_and_meanings(run):
    status, out, err = run("trace", "three", "--log", FROZEN_LOG)
    assert (status, err) == (0, "")
    assert out.splitlines()[1].startswith("2026-12-25T12:22:15.285Z  pass 1")
    assert "BANWORD       A term or pattern from a banword set" in out
    assert run("jobs", "--log", FROZEN_LOG)[1].splitlines()[1].split()[:4] == [
        "2026-12-25T12:22:15Z",
        "three",
        "Review",
        "SEND",
    ]
    status, _, err = run("trace", "four", "--log", FROZEN_LOG)
    assert status == 2 and "runs from 2026-12-25T12:22:15Z" in err
    status, _, err = run("trace", "three", "--log", FROZEN_LOG, "--outcome", "drop")
    assert status == 2 and "does not match" in err


async def test_a_code_of_ones_own_is_explained_by_the_sidecar_or_the_folder(serve, run, config, tmp_path):
    (config / "refunds.rule.toml").write_text(RULE)
    sidecar, client = await serve(decision_log=str(log := tmp_path / "log"))
    await client.check_bubble("A refund", job_id="j")
    await until(log.read_text)
    live = await asyncio.to_thread(run, "trace", "j", "--server", sidecar.addresses[0])
    assert live[1].splitlines()[-1].startswith("REFUNDS  ")
    assert run("trace", "j", "--log", log, "--config", config) == live
    assert "REFUNDS  " not in run("trace", "j", "--log", log)[1]


def test_rotated_files_are_merged_by_time_and_read_once(run, totals, tmp_path):
    (old := tmp_path / "log.2.gz").write_bytes(gzip.compress(b"".join(LINES[:4])))
    (middle := tmp_path / "log.1").write_bytes(bytes(5000) + b"".join(LINES[4:7]))
    (empty := tmp_path / "log").touch()
    newest = b"".join(LINES[7:])
    assert totals("-", empty, middle, old, old, stdin=newest) == totals(FROZEN_LOG)
    in_parts = run("trace", "three", "--log", "-", middle, "--log", old, stdin=newest)
    assert in_parts == run("trace", "three", "--log", FROZEN_LOG)


@pytest.mark.parametrize("prefix", [b"", b"2026-12-25T12:22:15.123456789Z ", b"[pod/agent-0/replycheck] "])
def test_the_output_of_kubectl_logs(run, folder, prefix):
    log = b"".join(prefix + line for line in (MESSAGE, *LINES[:3], MESSAGE, *LINES[3:]))
    note = "note: lines skipped as the sidecar's own messages: 2\n"
    assert run("report", "-", stdin=log) == (0, run("report", FROZEN_LOG)[1], note)
    _, out, err = run("replay", "-", "--config", folder, stdin=log)
    assert "of 5 decisions" in out and err.endswith(note)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (LOG[:100] + b"\n", "not JSON"),
        (LOG[:100], "a torn record"),
        (LOG[:100] + MESSAGE, "not JSON"),
        (LINES[0][100:], "not JSON"),
        (json_lines({"format": 2, "time": 17}), "format 2 needs a newer replycheck"),
        (json_lines({"level": "info"}), "not a record"),
        (json_lines(verdict("j", "2026-03-01T12:00:00")), "time: expected"),
        (json_lines(verdict(7)), "job_id: expected text"),
        (json_lines(verdict("j", verdict={"findings": [3]})), "findings: expected a list of objects"),
    ],
)
def test_a_damaged_line_is_named_and_the_rest_is_read(run, totals, damage, said):
    for command in (["jobs"], ["trace", "one"]):
        status, out, err = run(*command, "--log", "-", stdin=damage + LOG)
        assert (status, out) == run(*command, "--log", FROZEN_LOG)[:2]
        assert err.startswith(f"warning: standard input:1: {said}") and err.count("\n") == 1
    assert totals("-", stdin=damage + LOG)["log"]["unreadable"] == 1


def test_what_is_no_log_is_an_error_and_a_cut_archive_is_read_up_to_the_cut(run, tmp_path):
    status, _, err = run("report", "-", stdin=b"hello\n" * 9)
    assert status == 2 and "9 lines in all" in err and "found no record" in err
    assert "zcat" in run("report", "-", stdin=gzip.compress(LOG))[2]
    assert run("report", tmp_path / "none")[::2] == (2, f"error: {tmp_path / 'none'}: No such file or directory\n")
    assert run("report", "-")[:2] == (0, "Records: 0; jobs: 0; the log is empty.\n")
    (cut := tmp_path / "log.gz").write_bytes(gzip.compress(LOG)[:-8])
    status, out, err = run("jobs", "--log", cut)
    assert (status, out) == run("jobs", "--log", FROZEN_LOG)[:2]
    assert "log.gz:10: the file cannot be unpacked" in err


def test_times_are_in_utc_unless_they_name_a_zone(run, listed):
    now = datetime.now(UTC)
    records = [
        verdict("eve", "2026-02-28T23:59:59.999Z"),
        verdict("start", "2026-03-01T00:00:00Z"),
        verdict("end", "2026-03-01T23:59:59.999Z"),
        verdict("next", "2026-03-02T00:00:00Z"),
        verdict("earlier", (now - timedelta(hours=3)).isoformat()),
        verdict("lately", (now - timedelta(hours=1)).isoformat()),
    ]
    assert listed(records, "--since", "2026-03-01", "--until", "2026-03-01") == ["end", "start"]
    assert (
        listed(records, "--until", "2026-03-01T00:00")
        == listed(records, "--until", "2026-03-01 03:00+03:00")
        == ["eve"]
    )
    assert listed(records, "--since", "2h") == listed(records, "--limit", "1") == ["lately"]
    assert listed(records, "--since", "yesterday", "--until", "90m") == ["earlier"]
    assert "must be earlier" in run("jobs", "--log", "-", "--since", "1h", "--until", "2h")[2]
    for text in ("01/02/2026", "2", "9" * 30 + "d"):
        with pytest.raises(SystemExit):
            run("jobs", "--since", text)


def test_an_unfinished_id_that_comes_back_much_later_or_for_another_persona_is_a_new_job(listed):
    first = verdict("j", outcome="REVISE")
    assert listed([first, verdict("j", "2026-03-01T12:10:00Z")]) == ["j"]
    assert listed([first, verdict("j", "2026-03-02T12:00:00Z")]) == ["j", "j"]
    assert listed([first, verdict("j", persona_id="nora")]) == ["j", "j"]


def test_text_stays_text(run):
    log = json_lines(verdict("\x1b[2J\ud83d", outcome="DROP", quote="\x1b[2J\u202e", persona_id="\x1b]0;\n"))
    for command in (["report", "-"], ["report", "-", "--json"], ["jobs", "--log", "-"]):
        status, out, _ = run(*command, stdin=log)
        assert status == 0 and "[2j" in out.lower() and not {"\x1b", "\u202e"} & set(out)


@pytest.mark.parametrize("command", [["report"], ["jobs", "--log"], ["trace", "j1", "--log"]])
def test_memory_does_not_grow_with_the_log(tmp_path, command):
    """In a process of its own, since another test's sidecar may still be warming up in this one."""
    for count in (300, 3000):
        records = (verdict(f"j{number}", outcome="REVISE", quote=f"term {number}") for number in range(count))
        (tmp_path / f"log.{count}").write_bytes(json_lines(*records) + b"torn\n" * count)
    arguments = [sys.executable, "-c", PEAKS, str(tmp_path), *command]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    short, long = map(int, done.stdout.splitlines()[-1].split())
    assert long < short + 100_000
    assert ("counts as two" in done.stderr) == (command[0] != "trace")
    assert ("may be too low" in done.stdout) == (command[0] == "report")


def test_a_count_may_be_spelled_as_protobuf_json_allows(totals):
    log = LOG.replace(b'"input_tokens": 900', b'"input_tokens": 900.0').replace(b'_tokens": 20', b'_tokens": "20"')
    assert log != LOG and totals("-", stdin=log) == totals(FROZEN_LOG)


def test_an_outcome_of_a_later_version_is_named_and_never_taken_for_another(run, totals):
    log = json_lines(verdict("j", outcome="POSTPONE"), verdict("j"))
    status, out, err = run("trace", "j", "--log", "-", stdin=log)
    assert (status, out.count("verdict")) == (0, 1) and err.startswith("warning: standard input:1: ")
    assert totals("-", stdin=json_lines(verdict("j", outcome="POSTPONE")))["replies"]["outcomes"] == {"none": 1}


async def test_filters_hold_against_a_sidecar_that_ignores_them(day, run, monkeypatch):
    server, _ = await day()
    arguments = ("jobs", "--json", "--persona", "nora", "--code", "unclear", *server)
    _, filtered, err = await asyncio.to_thread(run, *arguments)
    assert len(objects(filtered)) == 1 and "too old" not in err
    monkeypatch.setattr(operations, "read_job_filter", lambda request: JobFilter())  # as release 1.0 does
    _, out, err = await asyncio.to_thread(run, *arguments)
    assert out == filtered and "too old to filter" in err


async def test_a_program_may_spell_a_code_as_the_command_does(day):
    (_, address), _ = await day()
    with AdminClient(address) as admin:
        assert sorted(job.job_id for job in await asyncio.to_thread(admin.jobs, code="bad-char")) == ["again", "long"]


@pytest.mark.parametrize("command", [["trace", "j", "--log"], ["replay", "--config", "."]])
def test_json_is_utf_8_whatever_the_pipe(tmp_path, command):
    record = verdict("j", outcome="REVISE", quote="скидка", inputs={"bubbles": [{"text": "скидка"}]})
    (tmp_path / ".log").write_bytes(json_lines(record))
    arguments = [sys.executable, "-m", "replycheck", *command, ".log", "--json"]
    done = subprocess.run(arguments, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert "скидка" in done.stdout.decode() and objects(done.stdout) and b"Traceback" not in done.stderr


def test_the_columns_make_room_for_a_uuid(run):
    log = json_lines(verdict("j"), verdict("0f8fad5b-d9cb-469f-a165-70867728950e"))
    head, *rows = run("jobs", "--log", "-", stdin=log)[1].splitlines()
    assert [row.index("Validate") for row in rows] == [head.index("rpc")] * 2
