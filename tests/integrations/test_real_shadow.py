"""With `shadow = true`, every framework gives the reply as it was written, and the trace has its faults."""

import pytest

from replycheck.core.model.codes import Severity
from tests.integrations.conftest import SETTINGS
from tests.integrations.drivers import BAD, GUIDED, INVENTED, WITH_FALLBACK, LangChain, OpenAIAgents, PydanticAI
from tests.integrations.scripted import Step

FAULTY = f"I am a real person. A **promo** — see {INVENTED} or call 020 7946 0958."
CODES = {"HUMAN_CLAIM", "BAD_CHAR", "BANWORD", "UNKNOWN_LINK", "UNKNOWN_CONTACT"}

either_way = pytest.mark.parametrize("how", ["awaited", "streamed"])
every_framework = pytest.mark.parametrize("framework", [OpenAIAgents, LangChain, PydanticAI])


@pytest.fixture
async def shadowed(serve):
    """A client, and a function that gives the codes of each verdict so far."""
    sidecar, client = await serve('shadow = true\nwhen_asked_if_ai = "handoff"\n' + SETTINGS)

    def reported():
        verdicts = [each.event for records in sidecar.engine.recorder.store.histories() for each in records]
        findings = [each.findings for each in verdicts if hasattr(each, "outcome")]
        assert all(each.severity is Severity.SHADOW for found in findings for each in found)
        return [{each.code for each in found} for found in findings]

    return client, reported


@every_framework
@either_way
@pytest.mark.parametrize("api", ["chat", "responses"])
async def test_nothing_is_mended_rewritten_or_handed_off(framework, shadowed, model, how, api):
    client, reported = shadowed
    agent = framework(client, api, **WITH_FALLBACK)
    model.answers(Step("Zebras [object Object]", ("look_up", {"what": "book"})), FAULTY)
    assert await agent.ask("Are you a bot?", how) == FAULTY
    assert (agent.record["how"], agent.looked_up, len(model.requests)) == ("written", ["book"], 2)
    assert "Zebras [object Object]" in model.read(1) and GUIDED not in model.read(1)
    assert sorted(reported(), key=len) == [{"ARTIFACT"}, CODES]


@every_framework
@either_way
async def test_a_reply_that_is_cut_off_is_sent(framework, shadowed, model, how):
    client, reported = shadowed
    model.answers(Step("We are open on", cut_off=True))
    assert await framework(client, "chat", **WITH_FALLBACK).ask("When?", how) == "We are open on"
    assert reported() == [{"UNCLEAR"}]


@either_way
@pytest.mark.parametrize("framework", [OpenAIAgents, LangChain])
async def test_an_empty_reply_stays_empty(framework, shadowed, model, how):
    client, reported = shadowed
    model.answers(" ")
    assert (await framework(client, "chat", **WITH_FALLBACK).ask("When?", how)).strip() == ""
    assert reported() == [{"EMPTY_REPLY"}]


@either_way
async def test_each_message_of_the_send_tool_is_sent(shadowed, model, how):
    (client, reported), sent = shadowed, []
    model.answers(Step("", *(("send_message", {"text": text}) for text in (BAD, "It is **open**."))), "Done.")
    await OpenAIAgents(client, send=lambda run, text: sent.append(text)).ask("Any offers?", how)
    assert sent == [BAD, "It is **open**."] and {"BANWORD", "BAD_CHAR"} in reported()
