import asyncio
import json
import os
import stat

import pytest

from replycheck import Outcome, Reason
from replycheck.cli import main
from replycheck.client import AdminClient
from replycheck.core.model.trace import Record
from replycheck.core.model.verdict import BubbleResult, Verdict
from replycheck.engine.telemetry import decision_log
from replycheck.engine.telemetry.decision_log import DecisionLog
from replycheck.engine.telemetry.store import TraceStore
from tests.support import refused, until

KEY = "sk-very-secret"
FINDING = {"code": "UNCLEAR", "bubble": 0, "quote": "zebra", "reason": "what zebra?"}


@pytest.fixture
async def job(serve, http, tmp_path, monkeypatch):
    """Plays a reply with a refusal, a dead link, a judge's finding and a second pass. Gives its log."""
    monkeypatch.setenv("REPLYCHECK_LLM_API_KEY", KEY)
    answers = iter([[FINDING], []])
    site = await http(lambda exchange: exchange.answer(404))
    judge = await http(lambda exchange: exchange.complete({"asked_if_ai": False, "findings": next(answers)}))
    log, link = tmp_path / "decisions.jsonl", f"{site.url}/zebra?q=zebra"

    async def play(settings=""):
        settings += f'\n[links]\nallow_networks = ["127.0.0.1/32"]\n[llm]\nbase_url = "{judge.url}"\nmodel = "m"'
        sidecar, client = await serve(settings, decision_log=str(log))
        context = {"known_texts": [link], "history": [("person", "zebra?")], "instructions": "zebra"}
        async with client.review(job_id="j1", persona_id="nora", **context) as review:
            await review.bubble("zebra promo \x1b[2J\u2028")
            await review.bubble(f"zebra {link}")
            await review.finish()
            await review.bubble("zebra")
            assert (await review.finish()).outcome == Outcome.SEND
        await until(lambda: "OUTCOME_SEND" in log.read_text())
        return sidecar, log

    return play


def lines(log):
    return [json.loads(line) for line in log.read_text().splitlines()]


def kind(record):
    return next(key for key in ("bubble", "link", "judgment", "verdict") if key in record)


async def test_every_event_is_recorded_without_text_or_key(job):
    sidecar, log = await job()
    records = lines(log)
    assert sorted(map(kind, records[:4])) == ["bubble", "judgment", "link", "verdict"]
    assert [(kind(each), each["corrections_made"]) for each in records[4:]] == [("judgment", 1), ("verdict", 1)]
    assert {each["code"] for each in records[3]["verdict"]["findings"]} == {"INVALID_LINK", "UNCLEAR"}
    assert records[4]["judgment"]["usage"][0]["cached_tokens"] == 800
    for record in records:
        assert (record["format"], record["job_id"], record["persona_id"]) == (1, "j1", "nora")
        assert record["config_revision"] == sidecar.live.current.revision and record["duration_ms"] > 0
    in_memory = repr(sidecar.engine.recorder.store.records("j1"))
    for secret in ("zebra", "promo", KEY):
        assert secret not in log.read_text() and secret not in in_memory
    assert stat.S_IMODE(log.stat().st_mode) == 0o600


async def test_with_text_a_record_holds_its_inputs(job):
    _, log = await job("[trace]\ninclude_text = true")
    refusal = lines(log)[0]
    assert refusal["inputs"]["bubbles"] == [{"text": "zebra promo \x1b[2J\u2028"}]
    assert refusal["inputs"]["context"]["history"] == [{"role": "ROLE_PERSON", "text": "zebra?"}]
    assert "\x1b" not in log.read_text() and KEY not in log.read_text()


async def test_the_command_reads_the_trace(job, capsys):
    sidecar, _ = await job("[trace]\ninclude_text = true")
    server = ["--server", sidecar.addresses[0]]
    assert await asyncio.to_thread(main, ["trace", "j1", *server]) == 0
    shown = capsys.readouterr().out
    for expected in ("bubble refused", "BANWORD", "link DEAD (HTTP 404)", "900 tokens in", "pass 2", "verdict SEND"):
        assert expected in shown
    assert "\x1b" not in shown
    assert await asyncio.to_thread(main, ["trace", "other", *server]) == 2
    assert "no record of job 'other'" in capsys.readouterr().err


def test_the_command_says_when_no_sidecar_answers(tmp_path, capsys):
    assert main(["trace", "j", "--server", f"unix:{tmp_path}/none"]) == 2
    assert "no sidecar answers" in capsys.readouterr().err


async def test_unary_calls_are_traced_too(serve):
    sidecar, client = await serve()
    await client.check_bubble("fine", job_id="clean")
    await client.check_bubble("promo", job_id="refused")
    made_up = (await client.validate("Hello")).job_id
    with AdminClient(sidecar.addresses[0]) as admin:
        for job_id, rpc in (("refused", "CheckBubble"), (made_up, "Validate")):
            assert [record.rpc for record in await asyncio.to_thread(admin.trace, job_id)] == [rpc]
        with refused("NOT_FOUND"):
            await asyncio.to_thread(admin.trace, "clean")


def record(job_id):
    return Record(0.0, job_id, "Review", "r", "", 0, 0.0, BubbleResult(False, None))


def test_the_store_forgets_the_oldest():
    store = TraceStore(max_bytes=30)
    for job_id in "abbca":
        store.add(record(job_id), 10)
    assert [len(store.records(job_id)) for job_id in "abc"] == [1, 1, 1]
    assert [records[0].job_id for records in store.histories()] == ["a", "c", "b"]


@pytest.mark.parametrize("outcome", Outcome)
def test_the_store_marks_a_job_that_lost_its_start(outcome):
    store = TraceStore(max_bytes=20)
    for each in (
        record("a")._replace(event=Verdict(outcome, Reason.UNSPECIFIED, (), "", (), 0, 0, "", "r")),
        record("a"),
        record("a"),
    ):
        store.add(each, 10)
    assert [each.follows_gap for each in store.records("a")] == [outcome is Outcome.REVISE, False]


async def test_the_command_says_that_a_job_has_not_ended(serve, capsys):
    sidecar, client = await serve()
    await client.validate("a promo", job_id="j", corrections_made=1)
    assert await asyncio.to_thread(main, ["trace", "j", "--server", sidecar.addresses[0]]) == 0
    shown = capsys.readouterr().out
    assert "This trace begins at pass 2." in shown and "No final outcome is recorded" in shown


async def test_validate_and_review_count_their_findings_alike(serve):
    sidecar, client = await serve('[codes]\nBAD_CHAR = "shadow"\n')
    metrics, bubbles = sidecar.engine.recorder.metrics, ["a promo, promo", "the promo", "**one** **two**", "**three**"]
    await client.validate(bubbles)
    assert (metrics.refusals, metrics.shadow_findings) == ({("BANWORD",): 2}, {"BAD_CHAR": 2})
    async with client.review() as review:
        for bubble in bubbles:
            await review.bubble(bubble)
        await review.finish()
    assert (metrics.refusals, metrics.shadow_findings) == ({("BANWORD",): 4}, {"BAD_CHAR": 4})


async def test_a_log_that_no_one_reads_drops_records_and_blocks_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(decision_log, "MAX_QUEUED_BYTES", 1000)
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    log = DecisionLog(str(pipe), lambda record: b"x" * 100_000)
    for _ in range(5000):
        log.add(record("a"), 10)
    assert log.dropped > 4800
    await until(lambda: len(log._queue) < 100)  # the thread is now stuck on the full pipe
    log.add(record("a"), 10)
    os.close(reader)
    await until(lambda: log.dropped >= 5000)


async def test_a_rotated_log_starts_again(tmp_path):
    log = DecisionLog(str(path := tmp_path / "log"), lambda record: record.job_id.encode())
    log.add(record("a"), 1)
    await until(path.read_text)
    path.rename(tmp_path / "log.1")
    log.add(record("b"), 1)
    log.close()
    assert (path.read_text(), (tmp_path / "log.1").read_text()) == ("b\n", "a\n")
