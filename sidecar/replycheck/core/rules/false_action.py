"""FALSE_ACTION: the reply says that something was done, and its call failed or no call can have done it."""

import re
from collections.abc import Iterator

from replycheck.core.context.actions import FOLLOW_UPS, MENTIONS, ActionRecord, Write
from replycheck.core.context.conversation import Conversation
from replycheck.core.context.sources import Origin
from replycheck.core.languages import actions
from replycheck.core.languages.actions import OWN_REPORTS, REPORTS, SIGNS, Form, Report, read, sentences_with_cues
from replycheck.core.languages.messages import translated
from replycheck.core.languages.tools import Action, has_any, listed_words, words_of_name
from replycheck.core.model.codes import Code
from replycheck.core.model.context import ToolCall
from replycheck.core.model.wording import Wording
from replycheck.core.rules.base import Docs, Example, Fault, Refusal, Remedy, Subject, phrase_rule

FAILED = translated("false_action.failed", '"{quote}" is not true, since the call failed: say that it is not done')
NO_CALL = translated(
    "false_action.no_call", '"{quote}" reports an action that no tool call has done: do it, or say that it is not done'
)
REMEDY = Remedy(
    translated(
        "false_action.guidance",
        "Nothing is done until a tool call has done it. Call the tool if you have one; otherwise say that it is not "
        "done, and what the person can do.",
    ),
    translated("false_action.stock", "That hasn't been done yet."),
)
_AFTER_A_FAILURE = translated(
    "false_action.after_a_failure",
    "Your tool call failed, so that is not done. Say so, and offer what can be done next.",
)

_LOOK_BACK = 140
_REFERENCE = re.compile(r"\b(?=[a-z]*\d)\w{2,}")
_MIN_ID = 4
_PAST = "success_sign.past"
_MAX_ERRORS = 10
_MIN_STEPS = 20  # Steps that the person is to take need so many characters.
# These verbs are also said of a text or a plan, so they need a business object.
_EVERYDAY = (None, Action.CHANGE, Action.CREATE, Action.CANCEL)


def check(subject: Subject, is_partial: bool) -> Iterator[Fault]:
    conversation = subject.conversation
    record = conversation.actions
    is_smooth = record.done and not record.failed  # Then only what the agent says of itself can go beyond its calls.
    if is_smooth and any(not each.actions for each in record.done):
        return
    for sentence in sentences_with_cues(OWN_REPORTS if is_smooth else REPORTS, subject.scan):
        if is_partial and sentence.is_open:  # Its next words may make a fault of it.
            yield from (subject.fault(*sentence.span(hit), NO_CALL) for hit in REPORTS.hits(sentence.text))
            continue
        for report in actions.reports_in(sentence):
            if wording := _fault_of(report, subject):
                yield subject.fault(*sentence.span(report.hit), wording)
                break


def _has_only_failed(conversation: Conversation) -> bool:
    """Whether this turn tried to do something new, and none of it went through."""
    has_failed = conversation.shows_calls() and any(each.failed for each in conversation.calls or ())
    return has_failed and bool(conversation.actions.failed) and not conversation.actions.done


def check_signs(subject: Subject, is_partial: bool) -> Iterator[Fault]:
    """After nothing but failures, "Enjoy the show!" is a report too, unless the reply tells of a setback."""
    record, text = subject.conversation.actions, subject.scan.text
    failed = record.failed[-_MAX_ERRORS:]
    is_so_already = any(each.states_in_error & {None, Action.SEND, *(each.actions or Action)} for each in failed)
    if is_so_already or record.wants_a_text or record.has_told_of_a_setback:
        return
    if any(actions.SETBACKS.is_in(read(each).text) for each in (*subject.earlier_bubbles, text)):
        return
    if not is_partial and next(check(subject, False), None):
        return
    is_awaited = record.is_due or any(each.actions for each in record.failed)
    for sentence in sentences_with_cues(SIGNS, subject.scan):
        for hit in SIGNS.hits(sentence.text):
            if not (_was_tried(hit.match[0].split()[-1], record) if hit.pattern.key == _PAST else is_awaited):
                continue
            if (is_partial and sentence.is_open) or (not sentence.is_question and sentence.asserts(hit)):
                yield subject.fault(*sentence.span(hit), FAILED)
                break


def _was_tried(participle: str, record: ActionRecord) -> bool:
    """Whether it is that of a verb which a failed tool is named for or the request opens with, listed or not."""
    words = {*record.request.split()[:2], *words_of_name(record.failed[-1].call.name)} - listed_words("reading_verbs")
    return len(participle) > 4 and any(word.startswith(participle[:-2]) for word in words)


def _fault_of(report: Report, subject: Subject) -> Wording | None:
    conversation = subject.conversation
    record, action = conversation.actions, report.action
    if report.form is Form.UNDER_WAY:
        is_begun = any(each.may_do(action) for each in record.done) or conversation.context.calls_follow
        if not is_begun and any(each.may_do(action) for each in record.failed):
            return FAILED
        is_begun = is_begun or any(action in each.actions for each in record.earlier)
        return None if is_begun or _has_staff(conversation) else NO_CALL
    if report.form is Form.STATE and any(action in each.states_in_error for each in record.failed[-_MAX_ERRORS:]):
        return None
    if record.failed and _has_failed(report, subject):
        return FAILED
    if any(each.may_do(action) for each in record.done):
        return None
    # A booking may well send its confirmation, but then the agent has not sent it.
    if record.done and (report.form is not Form.OWN or _is_mentioned(action, record, conversation)):
        return None
    if not _is_for_the_person(report, conversation) or _was_done_earlier(report, record):
        return None
    if action is Action.HAND_OVER and _has_staff(conversation):
        return None
    return None if report.is_status and _is_reported(report, conversation) else NO_CALL


def _has_staff(conversation: Conversation) -> bool:
    """Whether staff read the chat, so that handing it over takes no call."""
    return not conversation.calls and any(False in each for each in conversation.sources.each(FOLLOW_UPS))


def _has_failed(report: Report, subject: Subject) -> bool:
    """Whether it reports what a call of this turn failed to do."""
    conversation, sentence, action = subject.conversation, report.sentence, report.action
    record, is_state = conversation.actions, report.form is Form.STATE
    named = [each for each in record.failed if action in each.actions]
    if rivals := [each for each in record.done if action in each.actions or (not named and each.may_do(action))]:
        return any(_is_singled_out(each, rivals, report) for each in named)
    if any(not each.actions for each in record.done):
        return False
    is_personal = report.is_news or any(map(sentence.has, ("objects", "addressee", "pronouns")))
    if not named and not (any(each.may_do(action) for each in record.failed) and (is_personal or not is_state)):
        return False
    near = read(subject.scan.text[max(0, sentence.start - _LOOK_BACK) : sentence.end]).text
    is_sorry = has_any(near.split(), "failing") and actions.SETBACKS.is_in(near)
    is_explaining = sentence.has("earlier") or (is_sorry and not report.is_news)
    if not is_explaining:
        is_status = is_state and action and not (named or report.is_news)
        return not (is_status and _is_backed_otherwise(report, conversation))
    if is_state and not (report.is_perfect or sentence.has("addressee")):
        return False
    return bool(named) and not _is_backed_otherwise(report, conversation)


def _is_backed_otherwise(report: Report, conversation: Conversation) -> bool:
    if any(report.action in each.actions for each in conversation.actions.earlier):
        return True
    records = conversation.sources.each(MENTIONS, (Origin.RESULT, Origin.KNOWN_TEXT))
    if report.form is not Form.STATE:
        return False
    if report.action is Action.BOOK:  # That a lookup found a booking says that it is booked.
        return any(Action.BOOK in each.actions for each in conversation.actions.lookups)
    return any(report.action in each.done for each in records)


def _is_singled_out(failed: Write, rivals: list[Write], report: Report) -> bool:
    """Whether the sentence speaks of the call that failed, though a call of the same kind went through."""
    own = {each for each in _REFERENCE.findall(failed.call.arguments[:200].lower())[:1] if len(each) >= _MIN_ID}
    if not own or any(reference in each.text for reference in own for each in rivals):
        return False  # It was tried again.
    return not report.sentence.has("failing") and (report.sentence.has("every") or own <= report.sentence.words)


def _is_for_the_person(report: Report, conversation: Conversation) -> bool:
    """Whether it is the person's business, and not small talk, news or work on a text."""
    record, sentence, action = conversation.actions, report.sentence, report.action
    if record.wants_a_text or (sentence.has("in_the_chat") and action in (*_EVERYDAY, Action.SEND)):
        return False
    if report.form is not Form.OWN and not report.is_perfect and sentence.start > _MIN_STEPS and record.asks_how:
        return False  # "Press Save. Your password is now changed."
    if report.hit.pattern.key == actions.LISTED:
        return conversation.is_at_work
    if report.form is Form.DONE:
        return record.is_due and (record.is_business or not record.wanted.issubset(_EVERYDAY))
    is_asked_for = record.is_due and (action in record.wanted or bool(record.proposal))
    is_state = report.form is Form.STATE
    words = report.subject if is_state else report.clause
    is_personal = has_any(report.clause if action is Action.SEND else words, "addressee")
    if is_state and not is_personal and sentence.has("earlier"):  # "That slot is already booked" is someone else's.
        return False
    if is_state and action is Action.BOOK and has_any(words, "noted"):
        return False
    if action is Action.HAND_OVER and not is_state and conversation.is_at_work:
        return True
    if has_any(words, "objects"):
        is_served = bool(conversation.calls) and (report.is_news or not is_state)
        return is_personal or is_served or is_asked_for or (record.is_due and record.is_business)
    if conversation.calls and (report.is_news or (action is Action.SEND and not is_state)):
        return is_asked_for or sentence.has("addressee")
    if action in _EVERYDAY:
        return is_asked_for and record.is_business and (not is_state or is_personal or sentence.has("pronouns"))
    is_booked_in = action is Action.BOOK and has_any(words, "the_person")
    return is_asked_for or is_booked_in or (is_personal and conversation.is_at_work)


def _was_done_earlier(report: Report, record: ActionRecord) -> bool:
    """Whether a call of an earlier turn did it. Such a call did not do what the person has only just asked for."""
    earlier = [each for each in record.earlier if each.may_do(report.action)]
    if not earlier or not record.is_due or report.sentence.has("earlier"):
        return bool(earlier)
    references = set(_REFERENCE.findall(report.sentence.text))
    known = " ".join(each.text for each in earlier)
    if any(each in record.topic and each not in known for each in references):
        return False
    if not record.proposal:
        return report.action not in record.wanted or any(
            report.action in each.actions or not each.actions for each in earlier
        )
    is_other_matter = bool(record.wanted) and report.action not in record.wanted and not report.is_news
    if record.follows_a_write or (is_other_matter and any(report.action in each.actions for each in earlier)):
        return True
    return any(len(each) >= _MIN_ID and each in known and each not in record.topic for each in references)


def _is_mentioned(action: Action | None, record: ActionRecord, conversation: Conversation) -> bool:
    """Whether a result of this turn tells of the action, or a source says that such messages go out by themselves."""
    if any(action in MENTIONS.of(each.call.result or "").named for each in record.done):
        return True
    if action is Action.SEND and any(conversation.sources.each(FOLLOW_UPS)):
        return True
    return any(action in each.actions for each in record.earlier)


def _is_reported(report: Report, conversation: Conversation) -> bool:
    """Whether a tool, a known text, staff or the person gave this status."""
    record, sources, action = conversation.actions, conversation.sources, report.action
    if any(action in each.named or not action for each in record.by_staff):
        return True
    records = sources.each(MENTIONS, (Origin.RESULT, Origin.KNOWN_TEXT))
    is_implied = (report.is_perfect and action in (None, Action.BOOK)) or bool(action and not record.wanted)
    is_awaited = record.is_due and (action in record.wanted or (bool(record.proposal) and is_implied))
    is_standing = report.sentence.has("earlier") or (report.sentence.has("timetabled") and not report.is_perfect)
    if report.is_news or (is_awaited and not is_standing):
        if record.proposal and not conversation.calls_of_turn:  # What was looked up before the yes is out of date.
            records = sources.each(MENTIONS, (Origin.KNOWN_TEXT,))
        return any(action in each.done for each in records)
    if any(action in (*each.actions, None, Action.CREATE) for each in record.lookups):
        return True
    done = {action, None} if action in (Action.BOOK, Action.CREATE) else {action}
    if any(each.has_unknown_status or action in each.named or each.done & done for each in records):
        return True
    is_doubted = record.has_failed_earlier(action) or "?" in record.request
    origins = (Origin.INSTRUCTIONS,) if is_doubted else (Origin.USER, Origin.INSTRUCTIONS)
    return any(each.done & done for each in sources.each(MENTIONS, origins))


def _remedy(refusal: Refusal) -> Remedy:
    return REMEDY._replace(guidance=_AFTER_A_FAILURE) if refusal.conversation.actions.failed else REMEDY


_SUMMARY = "Says that something was done for the person, and its tool call failed or no call can have done it."
RULE = phrase_rule(Code.FALSE_ACTION, _SUMMARY, check, REPORTS)._replace(
    applies=Conversation.shows_calls,
    part=phrase_rule(Code.FALSE_ACTION, _SUMMARY, check_signs, SIGNS)._replace(applies=_has_only_failed),
    remedy=_remedy,
    docs=Docs(
        details="""\
It applies only where the context has `tool_calls`, as it does with `messages=`. It knows English, French and Russian.

- A report is a sentence such as "I've booked it", "Your refund has been issued", "You are being transferred" or
  "Done!". An offer, a question, a negation, a condition and a quotation are none. Nor is small talk, work on a text,
  what someone else did, or the outcome of steps that the person asked how to take.
- If every call of this turn that could have done something failed, a weaker sign of success is a report too ("Enjoy the
  show!", or the tool's own verb in the past), unless the reply tells of a setback.
- A tool's name tells what it can have done. A lookup (`find_slots`) does nothing, and `send_email` cancels nothing. A
  name that does not tell (`crm_request`) may have done anything, unless its `method` or `op` argument is a lookup.
- A call of an earlier turn backs a report, unless the person has just asked for another action or agreed to one.
- A status is fine if a tool, an error, a known text or staff gave it, or if a record has a status in words that the
  rule does not know. The agent's own earlier word backs nothing, so keep the calls of earlier turns.

For an action that this rule does not know, write a [`claim` rule](../rules.md#your-own-rules).""",
        held="the words that may start a report, and a report until its sentence ends.",
        examples=[
            Example(
                "Your refund has been issued.",
                "has been issued",
                "Your refund has not been issued.",
                {"tool_calls": [ToolCall("refund_order", "{}", '{"ok": false}')]},
            )
        ],
    ),
)
