import json

import pytest

from native_bench.upstream import Draft, Raw, completion, events, tool_call
from replycheck.core.model.limits import BUBBLE_CHARACTERS

FAULTY = " Sure!  We have a **promo** 😀😀😀.\n\nCall us on +33 6 12 98 45 77 and "


@pytest.mark.parametrize("finish_reason", ["stop", "length", "content_filter"])
async def test_in_shadow_the_upstreams_reply_passes_as_it_came(gateway, stream, finish_reason):
    gate = await gateway(Draft(FAULTY, finish_reason=finish_reason), settings="shadow = true")
    reply = await gate.ask(stream=stream)
    assert (reply.text, reply.finish_reasons, len(gate.upstream.requests)) == (FAULTY, [finish_reason], 1)
    metrics = gate.sidecar.engine.recorder.metrics
    assert (metrics.shadow_findings["BANWORD"], metrics.refusals) == (1, {})


@pytest.mark.parametrize("text", [FAULTY, None])
async def test_in_shadow_tool_calls_pass(gateway, stream, text):
    gate = await gateway(Draft(text, [call := tool_call("book", day="Monday")]), settings="shadow = true")
    reply = await gate.ask(stream=stream)
    assert (reply.text, reply.calls) == (text or "", [call])
    assert "EMPTY_REPLY" not in gate.sidecar.engine.recorder.metrics.shadow_findings


@pytest.mark.parametrize(
    ("drafts", "reason"),
    [
        ([Draft(FAULTY, [tool_call("book")], message={"reasoning_content": "Hm."}, choice={"logprobs": {}})], ""),
        ([Draft("We are open."), Draft(FAULTY, message={"refusal": "No."})], ""),
        ([Draft([FAULTY, "word " * BUBBLE_CHARACTERS])], ""),
        ([Draft(message={"content": [{"type": "new", "text": FAULTY}]})], "LLM_FAILED"),
        ([Draft(FAULTY, finish_reason="abort")], "LLM_FAILED"),
    ],
)
async def test_in_shadow_the_answer_is_the_upstreams_byte_for_byte(gateway, stream, drafts, reason):
    sent = b"".join(events(drafts, with_usage=True)) if stream else json.dumps(completion(drafts), indent=1).encode()
    kind = "text/event-stream" if stream else "application/json"
    gate = await gateway(Raw(200, sent, {"content-type": kind}), settings="shadow = true")
    assert (await gate.ask(stream=stream, n=len(drafts))).response.content == sent
    metrics = gate.sidecar.engine.recorder.metrics
    assert metrics.outcomes == {("Gateway", "UNVALIDATED" if reason else "SEND", reason): len(drafts)}
    assert metrics.shadow_findings["BANWORD"] == (0 if reason else 1)


async def test_in_shadow_reasoning_and_half_a_word_are_not_held(gateway):
    draft = Draft(["Hel"], message={"reasoning_content": "Hm."}, breaks="hang")
    async with (await gateway(draft, settings="shadow = true")).open() as response:
        lines = (line async for line in response.aiter_lines() if line)
        assert ('"Hm."' in await anext(lines), '"Hel"' in await anext(lines)) == (True, True)


@pytest.mark.parametrize("breaks", ["end", "reset"])
async def test_in_shadow_a_broken_stream_does_not_look_complete(gateway, breaks):
    gate = await gateway(Draft("You can", breaks=breaks, pause=0.002), settings="shadow = true")
    reply = await gate.ask(stream=True)
    assert (reply.text, reply.finish_reasons, reply.is_complete) == ("You can", [], False)
    assert gate.sidecar.engine.recorder.metrics.outcomes == {("Gateway", "UNVALIDATED", "LLM_FAILED"): 1}


async def test_in_shadow_a_question_about_an_ai_is_not_handed_off(gateway, stream):
    gate = await gateway("I am a real person.", settings='shadow = true\nwhen_asked_if_ai = "handoff"')
    reply = await gate.ask(stream=stream, messages=[{"role": "user", "content": "Are you an AI?"}])
    assert reply.text == "I am a real person."
    assert gate.sidecar.engine.recorder.metrics.shadow_findings["HUMAN_CLAIM"] == 1


async def test_a_request_cannot_switch_shadow_on(gateway, stream):
    gate = await gateway("We have a promo.", "Come in.")
    asked = {"shadow": True, "persona": {"shadow": True}, "replycheck": {"persona": {"shadow": True}}}
    assert (await gate.ask({"x-replycheck-shadow": "true"}, stream=stream, **asked)).text == "Come in."
