import pytest

from native_bench.upstream import Draft, tool_call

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


async def test_in_shadow_a_question_about_an_ai_is_not_handed_off(gateway, stream):
    gate = await gateway("I am a real person.", settings='shadow = true\nwhen_asked_if_ai = "handoff"')
    reply = await gate.ask(stream=stream, messages=[{"role": "user", "content": "Are you an AI?"}])
    assert reply.text == "I am a real person."
    assert gate.sidecar.engine.recorder.metrics.shadow_findings["HUMAN_CLAIM"] == 1


async def test_a_request_cannot_switch_shadow_on(gateway, stream):
    gate = await gateway("We have a promo.", "Come in.")
    asked = {"shadow": True, "persona": {"shadow": True}, "replycheck": {"persona": {"shadow": True}}}
    assert (await gate.ask({"x-replycheck-shadow": "true"}, stream=stream, **asked)).text == "Come in."
