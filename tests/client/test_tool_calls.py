"""Tool calls, `calls_follow` and `now`, on each way from a caller to the rules."""

import json
from datetime import UTC, date, datetime

import pytest

from replycheck import Checker, InvalidInputError, Outcome, ToolCall, cli, local
from replycheck.core.model.context import Amendment, Context
from replycheck.protocol.calling.prompts import with_guidance, without_draft
from replycheck.protocol.json_requests import parse_context
from replycheck.protocol.requests import read_amendment, write_amendment
from tests.model.test_chat import FORMATS
from tests.support import codes

LINK = "https://a.example.com/x"
ASKED = [{"role": "user", "content": "Book it"}]
CALLING = {"role": "assistant", "tool_calls": [{"id": "7", "function": {"name": "book", "arguments": "{}"}}]}
CARD = "4539 1488 0343 6467"


def answer(text):
    return {"role": "tool", "tool_call_id": "7", "content": text}


@pytest.fixture
def spy():
    def spy(text, context):
        spy.contexts.append(context)

    spy.contexts = []
    return spy


def test_a_call_may_be_a_dict_with_data():
    given = [
        {"name": "book", "arguments": {"día": 3}, "result": {"ok": True}, "position": 1},
        {"name": "pay", "failed": True},
    ]
    expected = (ToolCall("book", '{"día": 3}', '{"ok": true}', position=1), ToolCall("pay", "", "", True))
    assert Context.of(history=[("person", "Hi")], tool_calls=given).tool_calls == expected
    for calls in (given, {"calls": given}):
        assert parse_context({"history": [{"role": "user"}], "tool_calls": calls}).tool_calls == expected
    assert (parse_context({"tool_calls": []}).tool_calls, parse_context({}).tool_calls) == ((), None)


@pytest.mark.parametrize(
    ("context", "cause"),
    [
        ({"tool_calls": {"name": "book"}}, "tool_calls: expected a list"),
        ({"tool_calls": ["book"]}, r"tool_calls\[0\]: expected a ToolCall"),
        ({"tool_calls": [{"name": "book", "results": "ok"}]}, "did you mean 'result'"),
        ({"tool_calls": CALLING["tool_calls"]}, "as `messages`"),
        ({"tool_calls": [{"name": 3}]}, r"\[0\].name: expected text"),
        ({"tool_calls": [{"name": "book", "failed": "no"}]}, "failed: expected True or False"),
        ({"tool_calls": [ToolCall("book", position=1)]}, "position: expected 0 to 0"),
        ({"calls_follow": "no"}, "calls_follow: expected True or False"),
        ({"now": "Tuesday"}, "now: expected a time"),
    ],
)
def test_wrong_input_names_its_cause(context, cause):
    with pytest.raises(InvalidInputError, match=cause):
        Context.of(**context)


def test_a_position_past_the_history_is_refused_on_the_wire():
    with pytest.raises(InvalidInputError, match=r"tool_calls\[1\].position"):
        parse_context({"tool_calls": [{"name": "find"}, {"name": "book", "position": 2}]})


def amended(context, calls_follow=None, **more):
    fields = dict.fromkeys(("known_texts", "history", "messages", "tool_calls"), ()) | more
    return context.amended(read_amendment(write_amendment(Amendment.of(**fields, calls_follow=calls_follow))))


def test_an_amendment_answers_an_earlier_call_and_moves_none():
    context = Context.of(history=[("person", "Book it")], tool_calls=[ToolCall("book", id="7")], calls_follow=True)
    context = amended(context, messages=[answer("Done"), *ASKED, CALLING])
    assert context.tool_calls == (
        ToolCall("book", "", "Done", False, 1, "7"),
        ToolCall("book", "{}", None, False, 2, "7"),
    )
    assert context.calls_follow
    assert not amended(context, calls_follow=False).calls_follow


def test_unknown_calls_stay_unknown_until_one_comes():
    assert amended(Context(), messages=ASKED).tool_calls is None
    assert amended(Context(), tool_calls=[ToolCall("book")]).tool_calls == (ToolCall("book"),)


async def test_every_client_amends_with_calls(connect):
    async with (await connect()).review(messages=[*ASKED, CALLING]) as review:
        await review.amend(tool_calls=[{"name": "find", "result": f"No page at {LINK}", "failed": True}])
        assert codes(await review.bubble(f"See {LINK}")) == ["UNKNOWN_LINK"]
        await review.amend(messages=[answer(LINK)])
        assert (await review.bubble(f"See {LINK}")).accepted


def test_a_python_rule_sees_what_our_rules_see(spy):
    calls = [ToolCall("book", result="Error: full"), ToolCall("find", result="Friday")]
    checker = Checker(rules=[spy])
    checker.turn(instructions="Today is 9 March 2027.", tool_calls=calls, calls_follow=True).check("Hello")
    context = spy.contexts[-1]
    assert [(each.failed, each.position) for each in context.tool_calls] == [(True, 0), (False, 0)]
    assert (context.known_texts, context.calls_follow, context.now.date()) == (("Friday",), True, date(2027, 3, 9))


def test_calls_keep_their_place_when_drafts_and_feedback_are_dropped():
    feedback = f'- [UNKNOWN_LINK] The link "{LINK}" is invented.'
    history = [("person", "Book it"), ("agent", f"See {LINK}"), ("person", feedback), ("person", "Well?")]
    calls = [ToolCall("book", result=feedback, position=each) for each in range(5)]
    turn = Checker().turn(history=history, tool_calls=calls)
    assert [each.position for each in turn.conversation.calls] == [0, 1, 1, 1, 2]
    assert [each.code for each in turn.check(f"See {LINK}")] == ["UNKNOWN_LINK"]


@pytest.mark.parametrize("own_list", [True, False])
def test_the_calls_that_write_appends_are_calls_and_count_once(spy, own_list):
    messages, drafts = [*ASKED], [f"See {LINK}", "Sorry, it is full."]

    def write(feedback, given):
        if not feedback:
            (messages if own_list else given).extend([CALLING, answer(f"Error: nothing at {LINK}")])
        return drafts.pop(0)

    with local.Client(rules=[spy]) as client:
        assert client.reply(write, messages=messages).text == "Sorry, it is full."
    assert [(each.name, each.failed, each.position) for each in spy.contexts[-1].tool_calls] == [("book", True, 1)]
    assert (spy.contexts[-1].known_texts, spy.contexts[-1].calls_follow) == ((), False)


def test_a_draft_goes_with_the_unanswered_call_that_write_appends(spy):
    def write(feedback, messages):
        messages.append(CALLING | {"content": "One moment."})
        return "One moment."

    with local.Client(rules=[spy]) as client:
        assert client.reply(write, messages=ASKED).verdict.outcome == Outcome.SEND
    assert spy.contexts[-1].calls_follow


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("anthropic", {"role": "user", "content": "Mind"}),
        ("bedrock", {"role": "user", "content": [{"text": "Mind"}]}),
        ("gemini", {"role": "user", "parts": [{"text": "Mind"}]}),
        ("steps", {"type": "user_input", "content": [{"type": "text", "text": "Mind"}]}),
        ("vercel-ui", {"role": "user", "parts": [{"type": "text", "text": "Mind"}]}),
    ],
)
def test_guidance_comes_in_the_format_of_the_messages(name, expected):
    messages = FORMATS[name][1:]
    assert with_guidance(messages, "Mind") == [*messages, expected]
    assert without_draft([*messages, {"role": "assistant", "content": "A draft"}]) == messages


def test_the_log_masks_calls_and_replay_uses_the_clock_of_the_record(config, tmp_path, capsys):
    log, rules = tmp_path / "decisions.jsonl", tmp_path / "rules.py"
    (config / "settings.toml").write_text("trace.include_text = true")
    with local.Client(config, decision_log=log) as client:
        calls = [ToolCall("pay", json.dumps({"card": CARD}), f"Charged {CARD}")]
        client.validate("Hello", tool_calls=calls, persona={"timezone": "Europe/Paris"})
    [record] = [json.loads(line) for line in log.read_text().splitlines()]
    assert "Charged" in log.read_text() and CARD not in log.read_text()

    rules.write_text(
        "def old(text, context):\n    return 'Old' if context.now.year == 2001 and context.tool_calls else None"
    )
    replay = ["replay", str(log), "--config", str(config), "--rules", str(rules)]
    assert cli.main(replay) == 0
    log.write_text(json.dumps(record | {"time": datetime(2001, 5, 5, tzinfo=UTC).isoformat()}))
    assert cli.main(replay) == 1
    assert "[OLD]" in capsys.readouterr().out
