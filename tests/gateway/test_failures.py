import asyncio
import gzip
import json
import random
from itertools import pairwise

import pytest

from native_bench.upstream import Draft, Raw, completion
from replycheck.core.model import limits
from replycheck.server.http.gateway.sse import EventParser

BUSY = {"error": {"message": "Slow down.", "type": "rate_limit_error", "code": "rate_limit_exceeded"}}
HALF = "Of course. You can call us on"
EVENTS = {"content-type": "text/event-stream"}
BREAKS = ["hang", "reset", "end", b"data: [DONE]\n\n", b"data: {oops\n\n", b'data: {"choices": [', b"data: 7\n\n"]
BREAKS += [b"data: %b\n\n" % json.dumps(each).encode() for each in (BUSY, {"choices": [{"finish_reason": "error"}]})]


async def until(is_so):
    async with asyncio.timeout(10):
        while not is_so():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


@pytest.mark.parametrize("earlier", [(), ("We have a promo.",)])
async def test_an_error_passes_with_its_status_body_and_delay(gateway, stream, earlier):
    gate = await gateway(*earlier, Raw(429, BUSY, {"Retry-After": "7", "set-cookie": "a=b"}))
    response = (await gate.ask(stream=stream)).response
    assert (response.status_code, response.json(), response.headers["retry-after"]) == (429, BUSY, "7")
    assert "set-cookie" not in response.headers


async def test_an_answer_that_is_no_completion_is_a_502(gateway, stream):
    answers = [
        Raw(200, b"<html>"),
        Raw(200, b"\xff"),
        Raw(200, []),
        Raw(200, BUSY),
        Raw(200, {"choices": []}),
        Raw(200, {"choices": "x"}),
        Raw(200, {"choices": 3}),
        Raw(200, {"choices": [{"text": "We have a promo."}]}),
        Raw(200, {"choices": [{"message": "We have a promo."}]}),
        Raw(200, {"choices": [{"message": {"content": {"text": "We have a promo."}}}]}),
        Raw(200, completion([Draft(message={"content": [{"type": "new", "text": "We have a promo."}]})])),
        Raw(200, completion([Draft(message={"audio": {"transcript": "We have a promo."}})])),
        Raw(200, b"We have a promo.\n\n", EVENTS),
        Raw(307, b"", {"location": "/elsewhere"}),
        Draft("You can", breaks="reset"),
    ]
    gate = await gateway(*answers)
    for answer in answers:
        reply = await gate.ask(stream=stream)
        assert (reply.response.status_code, bool(reply.error["message"])) == (502, True), answer
        assert "promo" not in reply.response.text
    assert len(gate.upstream.requests) == len(answers)


@pytest.mark.parametrize(
    "draft", [Draft("You can", breaks="hang"), Draft("la " * 500, pause=0.4)], ids=["hang", "drip"]
)
async def test_a_slow_upstream_times_out(gateway, stream, draft):
    reply = await (await gateway(draft, timeout_s=0.3)).ask(stream=stream)
    assert (reply.response.status_code, reply.error["code"]) == (504, "upstream_timeout")


async def test_too_much_data_is_refused(gateway, stream, monkeypatch):
    monkeypatch.setattr(limits, "UPSTREAM_BYTES", 50_000)
    reply = await (await gateway(Draft("Hello.", message={"reasoning": "x" * 60_000}))).ask(stream=stream)
    assert "more than 50,000 bytes" in reply.error["message"]


async def test_a_compressed_answer_is_bounded_by_its_real_size(gateway, monkeypatch):
    monkeypatch.setattr(limits, "UPSTREAM_BYTES", 50_000)
    body, zipped = json.dumps(completion([Draft("Hello.")])).encode(), {"content-encoding": "gzip"}
    gate = await gateway(*(Raw(200, gzip.compress(body + b" " * padding), zipped) for padding in (0, 60_000)))
    assert (await gate.ask()).text == "Hello."
    assert "more than 50,000 bytes" in (await gate.ask()).error["message"]


async def test_a_draft_that_never_ends_is_cut_off(gateway, stream):
    reply = await (await gateway(Draft(["word " * 500] * 20), "We are open.")).ask(stream=stream)
    assert reply.text == "We are open."


@pytest.mark.parametrize("breaks", BREAKS)
async def test_a_broken_stream_ends_in_an_error_after_whole_sentences(gateway, breaks):
    reply = await (await gateway(Draft(HALF, breaks=breaks, pause=0.002), timeout_s=1)).ask(stream=True)
    assert (reply.text, reply.finish_reasons, reply.is_complete) == ("Of course.", [], False)
    assert reply.error["message"]


@pytest.mark.parametrize(
    "later", [Raw(500, b"oops"), Draft("You can call us on", breaks="reset"), Draft(breaks="hang")]
)
async def test_a_failure_of_a_later_draft_ends_in_the_fallback(gateway, config, later):
    (config / "nora.persona.toml").write_text('language = "en"\nfallback = "Please ask me again."\n')
    reply = await (await gateway("Of course. We have a promo.", later, timeout_s=1)).ask(stream=True)
    assert (reply.text, reply.finish_reasons, reply.is_complete) == ("Of course. Please ask me again.", ["stop"], True)


async def test_a_caller_that_leaves_cancels_the_upstream_call(gateway, stream):
    gate = await gateway(Draft(HALF, breaks="hang"))
    calls = [asyncio.create_task(gate.ask(stream=stream)) for _ in range(20)]
    await until(lambda: gate.upstream.open_requests == 20)
    for call in calls:
        call.cancel()
    await until(lambda: not gate.upstream.open_requests and not len(gate.sidecar.streams))
    assert all(each.left.is_set() for each in gate.upstream.requests)
    assert gate.sidecar.engine.recorder.metrics.outcomes["Gateway", "UNVALIDATED", "SKIPPED"] == 20


async def test_comments_keep_a_held_stream_alive(gateway, monkeypatch):
    monkeypatch.setattr(limits, "KEEP_ALIVE_SECONDS", 0.02)
    async with (await gateway(Draft("You can", breaks="hang"))).open() as response:
        assert await anext(response.aiter_lines()) == ": keep-alive"


async def test_a_call_past_the_limit_is_refused_at_once(gateway):
    gate = await gateway(Draft(HALF, breaks="hang"), open_streams=1)
    async with gate.open():
        reply = await gate.ask()
    assert (reply.response.status_code, reply.error["type"]) == (429, "rate_limit_error")
    assert (reply.response.headers["retry-after"], len(gate.upstream.requests)) == ("1", 1)


async def test_a_call_with_no_room_in_memory_is_refused(gateway):
    gate = await gateway("Hello.")
    gate.sidecar.engine.budget.limit = lambda: 1
    gate.sidecar.engine.budget._look()
    reply = await gate.ask()
    assert (reply.response.status_code, reply.error["code"], gate.upstream.requests) == (429, "resource_exhausted", [])


async def test_stopping_lets_a_call_finish_and_tells_one_that_cannot(gateway):
    gate = await gateway(Draft("Of course. We are open today.", pause=0.03), Draft(HALF, breaks="hang"), grace_s=1.5)
    calls = []
    for count in (1, 2):
        calls.append(asyncio.create_task(gate.ask(stream=True)))
        await until(lambda count=count: len(gate.upstream.requests) == count)
    await gate.sidecar.__aexit__()
    finished, ended = await asyncio.gather(*calls)
    assert (finished.text, finished.is_complete) == ("Of course. We are open today.", True)
    assert (ended.text, ended.error["message"], ended.is_complete) == ("Of course.", "the sidecar is stopping", False)


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_events_are_read_wherever_the_bytes_are_cut(newline):
    wire = b"\xef\xbb\xbfdata: 1\n\n: note\n\n\nevent: x\ndata:2\ndata: 3\nid: 4\n\ndata: \xc3\xa9\n\ndata: last"
    wire, chance = wire.replace(b"\n", newline), random.Random(22)
    for _ in range(300):
        cuts = [0, *sorted(chance.sample(range(1, len(wire)), chance.randrange(40))), len(wire)]
        parser, chunks = EventParser(), [wire[start:end] for start, end in pairwise(cuts)]
        assert [data for chunk in (*chunks, b"") for data in parser.feed(chunk)] == [
            b"1",
            b"2\n3",
            b"\xc3\xa9",
            b"last",
        ]
