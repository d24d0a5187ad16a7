import json
import random
from dataclasses import replace
from types import SimpleNamespace

import pytest

from replycheck import Checker, InvalidInputError, Role
from replycheck.core.model.context import Context, ToolCall

RESULT = '{"url": "https://a.example.com/x"}'
ARGUMENTS = {"url": "https://no.example"}
CALL = ToolCall("find", json.dumps(ARGUMENTS), RESULT, position=2)
FUNCTION = {"name": "find", "arguments": json.dumps(ARGUMENTS)}
OPENAI = [
    {"role": "developer", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "Where?"}, {"type": "image_url", "image_url": {"url": "x"}}]},
    {"role": "assistant", "content": "One moment", "tool_calls": [{"id": "1", "function": FUNCTION}]},
    {"role": "tool", "tool_call_id": "1", "content": RESULT},
]
RESPONSES = [
    {"role": "system", "content": "Be brief."},
    {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Where?"}]},
    {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm"}]},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "One moment"}]},
    {"type": "function_call", **FUNCTION, "call_id": "1"},
    {"type": "function_call_output", "call_id": "1", "output": [{"type": "input_text", "text": RESULT}]},
]
ANTHROPIC = [
    {"role": "system", "content": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}]},
    {"role": "user", "content": "Where?"},
    {
        "role": "assistant",
        "content": [
            {"type": "thinking", "thinking": "Hm"},
            {"type": "text", "text": "One moment"},
            {"type": "tool_use", "id": "1", "name": "find", "input": ARGUMENTS},
        ],
    },
    {"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": RESULT}]}]},
]
BEDROCK = [
    {"role": "system", "content": [{"text": "Be brief."}, {"cachePoint": {"type": "default"}}]},
    {
        "role": "user",
        "content": [{"guardContent": {"text": {"text": "Where?"}}}, {"image": {"source": {"bytes": b"x"}}}],
    },
    {
        "role": "assistant",
        "content": [
            {"reasoningContent": {"reasoningText": {"text": "Hm"}}},
            {"text": "One moment"},
            {"toolUse": {"toolUseId": "1", "name": "find", "input": ARGUMENTS}},
        ],
    },
    {"role": "user", "content": [{"toolResult": {"toolUseId": "1", "content": [{"json": json.loads(RESULT)}]}}]},
]
GEMINI = [
    {"role": "system", "parts": [{"text": "Be brief."}]},
    {"parts": [{"text": "Where?", "thought": None}, {"inlineData": {"mimeType": "image/png", "data": "AAAA"}}]},
    {
        "role": "model",
        "parts": [
            {"text": "Hm", "thought": True},
            {"text": "One moment"},
            {"functionCall": {"name": "find", "args": ARGUMENTS}, "thoughtSignature": "abc"},
        ],
    },
    {"role": "user", "parts": [{"function_response": {"name": "find", "response": {"output": RESULT}}}]},
]
STEPS = [
    {"type": "system_input", "content": [{"type": "text", "text": "Be brief."}]},
    {"type": "user_input", "content": [{"type": "text", "text": "Where?"}]},
    {"type": "thought", "signature": "abc", "summary": [{"type": "text", "text": "Hm"}]},
    {"type": "model_output", "content": [{"type": "text", "text": "One moment"}]},
    {"type": "function_call", "id": "1", "name": "find", "arguments": ARGUMENTS},
    {"type": "function_result", "call_id": "1", "result": [{"type": "text", "text": RESULT}]},
]
VERCEL = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "Where?"}, {"type": "file", "data": "AAAA"}]},
    {
        "role": "assistant",
        "content": [
            {"type": "reasoning", "text": "Hm"},
            {"type": "text", "text": "One moment"},
            {"type": "tool-call", "toolCallId": "1", "toolName": "find", "input": ARGUMENTS},
        ],
    },
    {
        "role": "tool",
        "content": [
            {"type": "tool-result", "toolCallId": "1", "output": {"type": "json", "value": json.loads(RESULT)}}
        ],
    },
]
INVOCATION = {"type": "tool-find", "toolCallId": "1", "state": "output-available", "input": ARGUMENTS, "output": RESULT}
VERCEL_UI = [
    {"id": "a", "role": "system", "parts": [{"type": "text", "text": "Be brief."}]},
    {"id": "b", "role": "user", "parts": [{"type": "text", "text": "Where?"}]},
    {
        "id": "c",
        "role": "assistant",
        "parts": [{"type": "step-start"}, {"type": "text", "text": "One moment"}, INVOCATION],
    },
]
LANGCHAIN = [
    {"type": "system", "content": "Be brief."},
    {"type": "human", "content": "Where?", "additional_kwargs": {}},
    {"type": "ai", "content": ANTHROPIC[2]["content"], "tool_calls": [{"name": "find", "args": ARGUMENTS, "id": "1"}]},
    {"type": "tool", "content": RESULT, "tool_call_id": "1", "id": "m4", "status": "success"},
]
CLASSES = {"system": "SystemMessage", "human": "HumanMessage", "ai": "AIMessageChunk", "tool": "ToolMessage"}
FORMATS = {
    "chat": OPENAI,
    "responses": RESPONSES,
    "anthropic": ANTHROPIC,
    "bedrock": BEDROCK,
    "gemini": GEMINI,
    "steps": STEPS,
    "vercel": VERCEL,
    "vercel-ui": VERCEL_UI,
    "langchain": LANGCHAIN,
    "messages_to_dict": [{"type": each["type"], "data": each} for each in LANGCHAIN],
    "dumpd": [
        {"lc": 1, "type": "constructor", "id": ["langchain", CLASSES[each["type"]]], "kwargs": each}
        for each in LANGCHAIN
    ],
}


def without_ids(context):
    return replace(context, tool_calls=tuple(each._replace(id="") for each in context.tool_calls))


@pytest.mark.parametrize("messages", FORMATS.values(), ids=FORMATS)
def test_each_format_gives_the_same_context(messages):
    history = [("person", "Where?"), ("service", "One moment")]
    expected = Context.of(instructions="Be brief.", history=history, tool_calls=[CALL])
    assert without_ids(Context.of(messages=messages)) == expected
    objects = (SimpleNamespace(model_dump=each.copy) for each in messages)
    assert without_ids(Context.of(messages=objects)) == expected
    later = Context.of(messages=[*messages, {"role": "user", "content": "Thanks"}])
    assert [each.role for each in later.history] == [Role.PERSON, Role.AGENT, Role.PERSON]


@pytest.mark.parametrize(
    "item",
    [
        {
            "type": "web_search_call",
            "action": {"query": "https://no.example/y", "sources": [{"url": "https://a.example.com/x"}]},
        },
        {"type": "mcp_call", "arguments": "https://no.example/y", "output": RESULT},
        {"type": "file_search_call", "results": [{"text": "See https://a.example.com/x"}]},
        {"role": "tool", "content": {"url": "https://a.example.com/x"}},
        {"type": "map_call_output", "input": "https://no.example/y", "places": ["https://a.example.com/x"]},
        {"role": "tool", "content": {"name": "Lamp", "image_url": "https://a.example.com/x"}},
        {"role": "tool", "content": [{"type": "image_url", "image_url": {"url": "https://a.example.com/x"}}]},
        {"role": "tool", "content": [{"type": "file", "name": "menu", "url": "https://a.example.com/x"}]},
        {"role": "assistant", "content": "See", "annotations": [{"url_citation": {"url": "https://a.example.com/x"}}]},
        {"role": "assistant", "content": [{"type": "text", "text": "See", "citations": [json.loads(RESULT)]}]},
        {
            "role": "assistant",
            "content": [{"citationsContent": {"citations": [{"location": {"web": json.loads(RESULT)}}]}}],
        },
        {"role": "assistant", "parts": [{"type": "source-url", "sourceId": "1", "url": "https://a.example.com/x"}]},
        {"role": "user", "content": [{"document": {"name": "a", "source": {"text": "https://a.example.com/x"}}}]},
        {
            "role": "assistant",
            "content": [{"type": "web_search_tool_result", "content": [{"url": "https://a.example.com/x"}]}],
        },
        {
            "role": "user",
            "content": [{"type": "document", "source": {"type": "text", "data": "https://a.example.com/x"}}],
        },
    ],
)
def test_what_a_tool_returned_is_known_and_its_arguments_are_not(item):
    findings = Checker().turn(messages=[item]).check("https://a.example.com/x or https://no.example/y")
    assert [each.quote for each in findings] == ["https://no.example/y"]


def test_other_keywords_go_with_messages():
    context = Context.of(instructions="First", known_texts=["9 to 5"], history=[("assistant", "Hi")], messages=OPENAI)
    assert (context.instructions, context.known_texts) == ("First\n\nBe brief.", ("9 to 5",))
    assert context.tool_calls == (CALL._replace(position=3, id="1"),)
    assert context.history[0][:2] == (Role.AGENT, "Hi")


def test_a_truthful_answer_to_audio_gets_through():
    messages = [{"role": "user", "content": [{"type": "input_audio", "input_audio": {"data": "AAAA"}}]}]
    assert Checker().turn(messages=messages).check("No, I'm an AI assistant.") == []


@pytest.mark.parametrize(
    ("context", "cause"),
    [
        ({"messages": "Hi"}, "messages: expected a list"),
        ({"messages": [("user", "Hi")]}, r"messages\[0\]: expected an object"),
        ({"messages": [{"role": "robot", "content": "Hi"}]}, "unknown role 'robot'"),
        ({"messages": [{"content": "Hi"}]}, "unknown role None"),
        ({"messages": [{"role": "user", "content": 3}]}, r"messages\[0\].content: expected text"),
        ({"history": OPENAI}, "as `messages`"),
    ],
)
def test_a_wrong_conversation_names_its_cause(context, cause):
    with pytest.raises(InvalidInputError, match=cause):
        Context.of(**context)


@pytest.mark.parametrize("more", [{}, {"messages": []}])
def test_anthropics_system_may_be_blocks(more):
    system = [{"type": "text", "text": "Be brief."}, {"type": "text", "text": "Smile.", "cache_control": {}}]
    assert Context.of(instructions=system, **more).instructions == "Be brief.\nSmile."
    with pytest.raises(InvalidInputError, match="instructions"):
        Context.of(instructions=3, **more)


def test_a_fetched_file_does_not_fill_the_context():
    document = {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "A" * 2**20}}
    fetched = {"type": "web_fetch_result", "url": "https://a.example.com/x.pdf", "content": document}
    message = {"role": "assistant", "content": [{"type": "web_fetch_tool_result", "content": fetched}]}
    [(_, _, known, *_)] = Context.of(messages=[message]).tool_calls
    assert fetched["url"] in known
    assert len(known) < 200


PDF = "JVBERi0x" * 100_000


@pytest.mark.parametrize(
    "block",
    [
        {"type": "file", "base64": PDF, "mime_type": "application/pdf"},
        {"type": "file", "file": {"filename": "a.pdf", "file_data": f"data:application/pdf;base64,{PDF}"}},
        {"type": "file", "source_type": "base64", "data": "%PDF " * 200_000},
        {"document": {"format": "pdf", "name": "a", "source": {"bytes": PDF.encode()}}},
        {"type": "resource", "resource": {"mimeType": "application/pdf", "blob": PDF}},
        {"pages": [{"scan": {"inlineData": {"mimeType": "image/png", "data": PDF}}}]},
    ],
)
def test_a_file_in_a_result_is_skipped_at_any_depth(block):
    context = Context.of(messages=[{"type": "tool", "content": [{"type": "text", "text": "Invoice 7"}, block]}])
    assert context.tool_calls[0].result.startswith("Invoice 7")
    assert context.characters < 200


def test_a_file_is_skipped_in_a_result_that_was_dumped_to_text():
    result = {"role": "tool", "tool_call_id": "1", "content": json.dumps({"name": "a.pdf", "data": PDF})}
    assert Context.of(messages=[OPENAI[2], result]).tool_calls[0].result == '{"name": "a.pdf", "data": ""}'


@pytest.mark.parametrize(
    ("message", "place"),
    [
        ({"role": "user", "content": ["Hi", {"type": "note", "body": ["A bot?"]}]}, r"\[1\].content\[1\]: .* 'note'"),
        ({"role": "user", "parts": [{"speech": {"words": "A bot?"}}]}, r"\[1\].parts\[0\]: .* 'speech'"),
        ({"role": "user", "text": "A bot?"}, r"\[1\]: a message with no `content`"),
        ({"type": "utterance", "value": "A bot?"}, r"\[1\]: .* 'utterance'"),
    ],
)
def test_an_unknown_part_that_may_hold_text_is_refused_with_its_place(message, place):
    with pytest.raises(InvalidInputError, match=f"messages{place} may hold text"):
        Context.of(messages=[OPENAI[0], message])


def test_an_unknown_part_with_no_text_is_passed_over():
    message = {"role": "user", "content": [{"type": "pause", "id": "p1", "seconds": 2}, "Hi"]}
    assert [each.text for each in Context.of(messages=[message]).history] == ["Hi"]


@pytest.mark.parametrize(
    "message",
    [
        {"role": "user", "content": [{"type": "tool_result", "content": "Full", "is_error": True}]},
        {"role": "user", "content": [{"toolResult": {"content": [{"text": "Full"}], "status": "error"}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "book", "response": {"error": {"why": "Full"}}}}]},
        {"type": "function_result", "result": "Full", "is_error": True},
        {"type": "mcp_call", "name": "book", "error": "Full"},
        {"type": "tool", "content": "Full", "status": "error"},
        {"role": "tool", "content": {"content": [{"type": "text", "text": "Full"}], "isError": True}},
        {"role": "tool", "content": [{"type": "tool-result", "output": {"type": "error-text", "value": "Full"}}]},
        {
            "role": "tool",
            "content": [{"type": "tool-result", "output": {"type": "execution-denied", "reason": "Full"}}],
        },
        {"role": "assistant", "parts": [{"type": "tool-book", "state": "output-error", "errorText": "Full"}]},
        {"type": "web_fetch_tool_result", "content": {"type": "web_fetch_tool_result_error", "error_code": "Full"}},
    ],
)
def test_each_format_tells_of_a_failure(message):
    [call] = Context.of(messages=[message]).tool_calls
    assert call.failed
    assert "Full" in call.result


def test_one_message_may_hold_a_call_and_the_answer_that_follows():
    parts = [{"type": "text", "text": "One moment"}, INVOCATION, {"type": "text", "text": "Found it"}]
    context = Context.of(messages=[*VERCEL_UI[:2], {"role": "assistant", "parts": parts}])
    assert [each.role for each in context.history] == [Role.PERSON, Role.SERVICE, Role.AGENT]
    assert context.tool_calls[0].position == 2


def test_results_with_no_id_find_their_calls():
    calls = [{"functionCall": {"name": "book"}}, {"functionCall": {"name": "pay"}}, {"executableCode": {"code": "1/0"}}]
    ran = {"codeExecutionResult": {"outcome": "OUTCOME_FAILED", "output": "Zero"}}
    results = [{"functionResponse": {"name": name, "response": {"output": name}}} for name in ("pay", "book")]
    context = Context.of(messages=[{"role": "model", "parts": [*calls, ran]}, {"role": "user", "parts": results}])
    assert [(each.result, each.failed) for each in context.tool_calls] == [
        ("book", False),
        ("pay", False),
        ("Zero", True),
    ]


def test_a_call_with_no_position_is_of_this_turn():
    turn = Checker().turn(messages=[*OPENAI, {"role": "user", "content": "Book it"}], tool_calls=[{"name": "book"}])
    assert [each.name for each in turn.conversation.calls_of_turn] == ["book"]


def test_half_an_emoji_is_replaced_every_time():
    messages = [{"role": "user", "content": "Да \ud83d"}]
    assert [Context.of(messages=messages).history[0].text for _ in "12"] == ["Да \ufffd"] * 2


def test_plain_dicts_are_read_as_objects_are():
    """Plain dicts take a shorter way through the reader."""
    chance = random.Random(21)

    def message():
        text, call_id = chance.choice(["", "Hi", "Привет"]), chance.choice(["", "1", "2"])
        calls = [{"id": chance.choice(["", "1", "2"]), "function": FUNCTION} for _ in range(chance.randrange(3))]
        return chance.choice(
            [
                {"role": chance.choice(["user", "system", "assistant"]), "content": text},
                {"role": "assistant", "content": text or None, "tool_calls": calls},
                {"role": "tool", "content": text, "tool_call_id": call_id},
            ]
        )

    for _ in range(500):
        messages = [message() for _ in range(10)]
        objects = [SimpleNamespace(model_dump=each.copy) for each in messages]
        assert Context.of(messages=messages) == Context.of(messages=objects), messages


def test_a_malformed_message_is_read_or_refused_but_never_crashes():
    chance = random.Random(21)

    def broken(value):
        if chance.random() < 0.08:
            return chance.choice([None, 3, "x", [], ["x"], {}, {"type": []}, [[3]], True])
        if isinstance(value, dict):
            return {key: broken(item) for key, item in value.items()}
        return [*map(broken, value)] if isinstance(value, list) else value

    read = 0
    for messages in [*FORMATS.values()] * 200:
        try:
            context = Context.of(messages=broken(messages))
        except InvalidInputError:
            continue
        read += 1
        assert all(type(text) is str for text in context.texts)
    assert read > 200
