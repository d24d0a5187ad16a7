"""A rule that cannot apply to a turn is not called, and a stream holds nothing for it."""

import pytest

from replycheck import Checker
from replycheck.core.config.folder import Contents
from replycheck.core.model.context import Amendment, Context, ToolCall
from replycheck.integrations.drafts import stored_history
from replycheck.protocol import requests

CHECKER = Checker()
PERSONA = {"language": "en", "disclosed": True}
ASKED = {"role": "user", "content": "Book the room, please."}
LOOKED_UP = [
    {"type": "function_call", "call_id": "1", "name": "get_room", "arguments": "{}"},
    {"type": "function_call_output", "call_id": "1", "output": '{"price": 80, "from": "2027-03-12T15:00"}'},
]
REPLY = "I've booked your room for 6:45 pm at $137. Your booking number is 48213. Someone will call you back."
OWN_RULE = "kind = 'unseen'\npattern = 'CMD-\\d{6}'\n"
CODES = {"FALSE_ACTION", "UNKNOWN_TIME", "WRONG_AMOUNT", "UNKNOWN_ID", "EMPTY_PROMISE"}


def refusals(turn):
    return {each.code for each in turn.check(REPLY) if each.acts}


def test_a_whole_conversation_is_held_against_the_reply():
    assert refusals(CHECKER.turn(persona=PERSONA, messages=[ASKED, *LOOKED_UP])) == CODES


@pytest.mark.parametrize(
    "messages",
    [
        [{"type": "item_reference", "id": "fc_1"}, ASKED, *LOOKED_UP],
        [{"type": "compaction", "encrypted_content": "gAAAA"}, ASKED, *LOOKED_UP],
        [ASKED, LOOKED_UP[1]],
        [ASKED, *LOOKED_UP, *stored_history(None, {"openai_previous_response_id": "resp_1"})],
    ],
)
def test_what_a_stored_history_may_back_is_not_refused(messages):
    turn = CHECKER.turn(persona=PERSONA, messages=messages)
    amended = turn.context.amended(Amendment(tool_calls=[ToolCall("get_hours", result="{}")]))
    sent = Context(tool_calls=requests.read_calls(requests.write_calls(turn.context.tool_calls), 1))
    assert [refusals(turn.with_context(each)) for each in (turn.context, amended, sent)] == [set()] * 3
    assert turn.conversation.resolved_context().tool_calls is None
    assert [each.code for each in turn.check("It is on February 30.")] == ["WRONG_DATE"]


def test_an_output_that_is_added_later_answers_its_call():
    context = Context.of(messages=[ASKED, LOOKED_UP[0]]).amended(Amendment.of((), (), LOOKED_UP[1:], (), None))
    assert refusals(CHECKER.turn(persona=PERSONA, tool_calls=context.tool_calls, history=context.history)) == CODES


def test_an_own_rule_on_the_same_id_is_reported_alone():
    checker = Checker(Contents({"order-number.rule.toml": OWN_RULE.encode()}))
    findings = checker.turn(messages=[ASKED]).check("Order CMD-123456 has left, and order 48213 too.")
    assert {(each.code, each.quote) for each in findings} == {("ORDER_NUMBER", "CMD-123456"), ("UNKNOWN_ID", "48213")}


def test_settings_that_keep_the_whole_history_hide_nothing():
    assert stored_history({"openai_previous_response_id": "auto", "conversation": None, "seed": 1}) == []


@pytest.mark.parametrize(("calls", "is_held"), [(None, False), ([], True)])
def test_a_stall_is_held_only_where_the_calls_are_known(calls, is_held):
    turn = CHECKER.turn(persona=PERSONA, tool_calls=calls)
    assert bool(turn.triggered(turn.scan("Let me look that up for you."))) == is_held
    assert ("Let me" not in turn.stream().push("Let me look that up for you in the big book of rooms, ")) == is_held
