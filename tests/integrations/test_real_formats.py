"""The reader of messages against the SDKs' own types, and the calls that each integration passes on."""

from typing import get_args, get_type_hints

import pydantic_ai
import pytest
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage, message_to_dict
from openai.types.responses import ResponseInputItemParam, ResponseOutputItem

from replycheck import ToolCall, local
from replycheck.core.model.chat import read_chat
from replycheck.core.model.context import Context
from replycheck.integrations.pydantic_ai import ReplyCheck
from tests.integrations.drivers import GOOD, LINK, LangChain, OpenAIAgents, PydanticAI
from tests.integrations.scripted import Step


@pytest.mark.parametrize("dump", [lambda each: each, lambda each: each.model_dump(), message_to_dict, dumpd])
def test_langchains_messages_in_each_shape(dump):
    pdf = {"type": "file", "base64": "JVBERi0x" * 100_000, "mime_type": "application/pdf"}
    messages = [
        SystemMessage("Be brief."),
        HumanMessage([{"type": "text", "text": "Book it"}, pdf]),
        AIMessage("One moment", tool_calls=[{"name": "book", "args": {"day": 3}, "id": "7"}]),
        ToolMessage("Full", tool_call_id="7", status="error"),
    ]
    calls = [ToolCall("book", '{"day": 3}', "Full", True, 2, "7")]
    history = [("person", "Book it"), ("service", "One moment")]
    assert Context.of(messages=map(dump, messages)) == Context.of(
        instructions="Be brief.", history=history, tool_calls=calls
    )


def test_every_item_of_the_responses_api_is_known():
    hints = [get_type_hints(each)["type"] for each in get_args(ResponseInputItemParam)]
    hints += [each.model_fields["type"].annotation for each in get_args(get_args(ResponseOutputItem)[0])]
    kinds = {kind for hint in hints for each in get_args(hint) for kind in get_args(each) or [each]}
    kinds = {kind for kind in kinds if isinstance(kind, str)} - {"message"}
    assert len(kinds) > 20
    for kind in sorted(kinds):
        assert not read_chat([{"type": kind, "unheard_of": "text"}]).history


@pytest.fixture
async def spied(config):
    contexts = {}

    def spy(text, context):
        contexts[text] = context

    async with local.AsyncClient(config, rules=[spy]) as client:
        yield client, contexts


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize("framework", [OpenAIAgents, LangChain, PydanticAI])
async def test_the_rules_see_each_call_and_that_one_follows(framework, api, spied, model):
    client, contexts = spied
    model.answers(Step("One moment.", ("look_up", {"what": "book"})), GOOD)
    assert await framework(client, api).ask("Any slot?") == GOOD
    assert (contexts["One moment."].calls_follow, contexts["One moment."].tool_calls) == (True, ())
    [call] = contexts[GOOD].tool_calls
    assert (call.name, call.arguments, call.failed, call.position) == ("look_up", '{"what": "book"}', False, 2)
    assert LINK in call.result and not contexts[GOOD].calls_follow


@pytest.mark.parametrize("error", [pydantic_ai.ToolFailed, pydantic_ai.ModelRetry])
async def test_pydantic_ais_failures_are_failed_calls(error, spied, model):
    def book() -> str:
        raise error("It is full")

    client, contexts = spied
    model.answers(Step("", ("book", {})), GOOD)
    await pydantic_ai.Agent("openai:scripted", tools=[book], capabilities=[ReplyCheck(client)]).run("Book it")
    assert [(each.name, each.failed) for each in contexts[GOOD].tool_calls] == [("book", True)]
