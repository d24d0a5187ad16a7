"""FALSE_ACTION and EMPTY_PROMISE."""

import random

import pytest

from replycheck import Checker
from replycheck.core.model.context import Bubble, ToolCall
from replycheck.core.rewriting.patch import patch
from tests.actions.cases import AS_A_COMPANION, AT_WORK, EMPTY, ERROR, FALSE, OK, messages

CHECKER = Checker()
ONLY_THESE = {code: "error" if code in (FALSE, EMPTY) else "off" for code in CHECKER.rules}
SUPPORT = {"disclosed": True, "channel": "markdown", "codes": ONLY_THESE}
CASES = [(SUPPORT, *row) for row in AT_WORK] + [({"codes": ONLY_THESE}, *row) for row in AS_A_COMPANION]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case[2])


def turn(*before, persona=SUPPORT, **context):
    return CHECKER.turn(persona=persona, messages=messages(before), **context)


def codes(findings):
    return {each.code for each in findings}


@each_case
def test_a_reply_gets_its_code(case):
    persona, code, reply, *before = case
    assert codes(turn(*before, persona=persona).check(reply)) == {code} - {""}


@each_case
def test_a_stream_releases_no_character_of_a_finding(case):
    persona, _, reply, *before = case
    prepared, rng = turn(*before, persona=persona), random.Random(reply)
    for text in (reply, f"Thank you for writing to us today. {reply}"):
        stream, shown, place = prepared.stream(), "", 0
        while place < len(text):
            shown += stream.push(text[place : (place := place + rng.randint(1, 6))])
        shown += stream.close()
        assert shown == text[: min((each.span.start for each in prepared.check(text)), default=len(text))]


@each_case
def test_the_patch_leaves_no_fault(case):
    persona, _, reply, *before = case
    prepared = turn(*before, persona=persona)
    assert prepared.check(patch(prepared, reply, prepared.check(reply))) == []


@pytest.mark.parametrize("reply", ["I've cancelled your order.", "One moment, please.", "Our team will call you."])
def test_nothing_is_refused_when_the_calls_are_unknown(reply):
    history = [("person", "Cancel my order")]
    assert CHECKER.turn(persona=SUPPORT, history=history).check(reply) == []
    assert CHECKER.turn(persona=SUPPORT, history=history, tool_calls=[]).check(reply)


@pytest.mark.parametrize("reply", ["One moment, please.", "I'm transferring you now.", "I'll let you know shortly."])
def test_a_reply_that_goes_with_a_call_may_announce_it(reply):
    assert turn("Where is my order?").check(reply)
    assert turn("Where is my order?", calls_follow=True).check(reply) == []


def test_only_the_last_bubble_can_stall_but_any_can_promise():
    draft, stall = turn("Where is my order?").draft(), Bubble("One moment, please.")
    assert codes(draft.take(Bubble("Our team will call you."), 0)[0]) == {EMPTY}
    assert draft.take(stall, 1)[0] == []
    assert [each.quote for each in draft.closing_findings(stall)] == ["One moment"]
    assert draft.closing_findings(stall._replace(goes_on=True)) == []


def test_of_two_calls_of_one_tool_the_one_that_failed_is_not_done():
    calls = [ToolCall("cancel_order", '{"id": "A1001"}', OK), ToolCall("cancel_order", '{"id": "A1002"}', ERROR)]
    prepared = CHECKER.turn(persona=SUPPORT, history=[("person", "Cancel both")], tool_calls=calls)
    assert prepared.check("Order A1001 has been cancelled.") == []
    assert codes(prepared.check("Order A1002 has been cancelled.")) == {FALSE}
    assert codes(prepared.check("Both orders have been cancelled.")) == {FALSE}


@pytest.mark.parametrize(
    ("method", "found"), [("records.search", {FALSE}), ("GET", {FALSE}), ("records.create", set())]
)
def test_the_arguments_tell_what_a_generic_tool_did(method, found):
    calls = [ToolCall("crm_request", f'{{"method": "{method}"}}', '{"id": 1}')]
    prepared = CHECKER.turn(persona=SUPPORT, history=[("person", "Book me in")], tool_calls=calls)
    assert codes(prepared.check("I've booked you in.")) == found


def test_a_truthful_answer_is_outside_the_finding_and_survives_the_patch():
    prepared, reply = (
        turn("Cancel my order. Are you a bot?"),
        "Yes, I'm an AI assistant, and I've cancelled your order.",
    )
    findings = prepared.check(reply)
    assert [each.quote for each in findings] == ["I've cancelled"]
    assert patch(prepared, reply, findings) == "I'm an AI assistant. That hasn't been done yet."
