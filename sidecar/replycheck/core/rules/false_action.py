"""FALSE_ACTION: the reply says that something was done, and its call failed or no call can have done it."""

import re
from collections.abc import Iterator

from replycheck.core.context.actions import FOLLOW_UPS, MENTIONS, ActionRecord, Write
from replycheck.core.context.conversation import Conversation
from replycheck.core.context.sources import Origin
from replycheck.core.languages.actions import (
    LISTED,
    OWN_REPORTS,
    REPORTS,
    SETBACKS,
    SIGNS,
    Form,
    Report,
    read,
    reports_in,
    sentences_with_cues,
)
from replycheck.core.languages.messages import translated
from replycheck.core.languages.tools import Action, listed_words
from replycheck.core.model.codes import Code
from replycheck.core.model.context import ToolCall
from replycheck.core.model.wording import Wording
from replycheck.core.rules.base import Docs, Example, Fault, Hold, Refusal, Remedy, Rule, Subject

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
_MAX_ERROR = 300  # So many characters of an error are read.
_MAX_ERRORS = 10
# These verbs are also said of a text or a plan, so they need a business object.
_EVERYDAY = (None, Action.CHANGE, Action.CREATE, Action.CANCEL)


def check(subject: Subject, is_partial: bool = False) -> Iterator[Fault]:
    conversation = subject.conversation
    record = conversation.actions
    is_smooth = record.done and not record.failed  # Then only what the agent says of itself can go beyond its calls.
    if is_smooth and any(not each.actions for each in record.done):
        return
    for sentence in sentences_with_cues(OWN_REPORTS if is_smooth else REPORTS, subject.scan):
        if is_partial and sentence.is_open:  # Its next words may make a fault of it.
            yield from (subject.fault(*sentence.span(hit), NO_CALL) for hit in REPORTS.hits(sentence.text))
            continue
        for report in reports_in(sentence):
            if wording := _fault_of(report, subject):
                yield subject.fault(*sentence.span(report.hit), wording)
                break


def _has_only_failed(conversation: Conversation) -> bool:
    """Whether this turn tried to do something new, and none of it went through."""
    if not (conversation.shows_calls() and conversation.calls and any(each.failed for each in conversation.calls)):
        return False
    return bool(conversation.actions.failed) and not conversation.actions.done


def check_signs(subject: Subject, is_partial: bool = False) -> Iterator[Fault]:
    """After nothing but failures, "Enjoy the show!" is a report too, unless the reply tells of a setback."""
    record, text = subject.conversation.actions, subject.scan.text
    if not (record.is_due or any(each.actions for each in record.failed)) or record.wants_a_text:
        return
    errors = read(" ".join((each.call.result or "")[:_MAX_ERROR] for each in record.failed[-_MAX_ERRORS:]))
    if not listed_words("earlier").isdisjoint(errors.text.split()) or record.has_told_of_a_setback:
        return
    if any(SETBACKS.is_in(read(each).text) for each in (*subject.earlier_bubbles, text)):
        return
    if not is_partial and next(check(subject), None):
        return
    for sentence in sentences_with_cues(SIGNS, subject.scan):
        for hit in SIGNS.hits(sentence.text):
            if (is_partial and sentence.is_open) or (not sentence.is_question and sentence.asserts(hit)):
                yield subject.fault(*sentence.span(hit), FAILED)
                break


def _fault_of(report: Report, subject: Subject) -> Wording | None:
    conversation = subject.conversation
    record, action = conversation.actions, report.action
    if report.form is Form.UNDER_WAY:
        is_begun = any(each.may_do(action) for each in record.done) or conversation.context.calls_follow
        if not is_begun and any(each.may_do(action) for each in record.failed):
            return FAILED
        is_begun = is_begun or any(each.is_named_for(action) for each in record.earlier)
        return None if is_begun or _has_staff(conversation) else NO_CALL
    if report.form is Form.STATE and any(_gives_as_done(each, action) for each in record.failed):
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
    if _is_status(report) and _is_reported(report, conversation):
        return None
    return NO_CALL


def _has_staff(conversation: Conversation) -> bool:
    """Whether staff read the chat, so that handing it over takes no call."""
    return not conversation.calls and any(False in each for each in conversation.sources.each(FOLLOW_UPS))


def _is_status(report: Report) -> bool:
    """Whether someone else may have done it, or the agent in another conversation."""
    return report.form is Form.STATE or (report.form is Form.OWN and _is_by_us(report))


def _is_by_us(report: Report) -> bool:
    return report.hit.match[0].split()[0] not in ("i", "i've", "j", "je", "я") or report.sentence.has("earlier")


def _has_failed(report: Report, subject: Subject) -> bool:
    """Whether it reports what a call of this turn failed to do."""
    conversation, sentence, action = subject.conversation, report.sentence, report.action
    record = conversation.actions
    named = [each for each in record.failed if each.is_named_for(action)]
    if rivals := [each for each in record.done if each.is_named_for(action) or (not named and each.may_do(action))]:
        return any(_is_singled_out(each, rivals, report) for each in named)
    if any(not each.actions for each in record.done):
        return False
    if not named and not any(each.may_do(action) for each in record.failed):
        return False
    if not named and report.form is Form.STATE and not _is_personal(report):
        return False
    near = read(subject.scan.text[max(0, sentence.start - _LOOK_BACK) : sentence.end]).text.split()
    is_explaining = sentence.has("earlier") or not (report.is_news or listed_words("failing").isdisjoint(near))
    if not is_explaining:
        is_status = report.form is Form.STATE and action and not (named or report.is_news)
        return not (is_status and _is_backed_otherwise(report, conversation))
    if report.form is Form.STATE and not (report.is_perfect or sentence.has("addressee")):
        return False
    return bool(named) and not _is_backed_otherwise(report, conversation)


def _is_personal(report: Report) -> bool:
    return report.is_news or any(map(report.sentence.has, ("objects", "addressee", "pronouns")))


def _gives_as_done(failed: Write, action: Action | None) -> bool:
    """Whether the error says that it was done before, as `already_cancelled` does."""
    error = (failed.call.result or "")[:_MAX_ERROR]
    return action in MENTIONS.of(error).done and not listed_words("earlier").isdisjoint(read(error).text.split())


def _is_backed_otherwise(report: Report, conversation: Conversation) -> bool:
    if any(each.is_named_for(report.action) for each in conversation.actions.earlier):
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
    if report.hit.pattern.key == LISTED:
        return conversation.is_at_work
    if report.form is Form.DONE:
        return record.is_due and (record.is_business or not record.wanted.issubset(_EVERYDAY))
    is_asked_for = record.is_due and (action in record.wanted or bool(record.proposal))
    is_state = report.form is Form.STATE
    words = report.subject if is_state else report.clause
    is_personal = not listed_words("addressee").isdisjoint(report.clause if action is Action.SEND else words)
    if is_state and not is_personal and sentence.has("earlier"):  # "That slot is already booked" is someone else's.
        return False
    if is_state and action is Action.BOOK and not listed_words("noted").isdisjoint(words):
        return False
    if action is Action.HAND_OVER and not is_state and conversation.is_at_work:
        return True
    if not listed_words("objects").isdisjoint(words):
        is_served = bool(conversation.calls) and (report.is_news or not is_state)
        return is_personal or is_served or is_asked_for or (record.is_due and record.is_business)
    if conversation.calls and (report.is_news or (action is Action.SEND and not is_state)):
        return is_asked_for or sentence.has("addressee")
    if action in _EVERYDAY:
        return is_asked_for and record.is_business and (not is_state or is_personal or sentence.has("pronouns"))
    return is_asked_for or (is_personal and conversation.is_at_work) or (is_personal and action is Action.BOOK)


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
            each.is_named_for(report.action) or not each.actions for each in earlier
        )
    is_other_matter = bool(record.wanted) and report.action not in record.wanted and not report.is_news
    if record.follows_a_write or (is_other_matter and any(each.is_named_for(report.action) for each in earlier)):
        return True
    return any(len(each) >= _MIN_ID and each in known and each not in record.topic for each in references)


def _is_mentioned(action: Action | None, record: ActionRecord, conversation: Conversation) -> bool:
    """Whether a result of this turn tells of the action, or a source says that such messages go out by themselves."""
    if any(action in MENTIONS.of(each.call.result or "").named for each in record.done):
        return True
    if action is Action.SEND and any(conversation.sources.each(FOLLOW_UPS)):
        return True
    return any(each.is_named_for(action) for each in record.earlier)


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
    is_loose = action in (None, Action.BOOK, Action.CREATE)
    if any(action in each.named or action in each.done or (is_loose and None in each.done) for each in records):
        return True
    is_doubted = record.has_failed_earlier(action) or "?" in record.request
    origins = (Origin.INSTRUCTIONS,) if is_doubted else (Origin.USER, Origin.INSTRUCTIONS)
    return any(action in each.done or (is_loose and None in each.done) for each in sources.each(MENTIONS, origins))


def _remedy(refusal: Refusal) -> Remedy:
    return REMEDY._replace(guidance=_AFTER_A_FAILURE) if refusal.conversation.actions.failed else REMEDY


_SUMMARY = "Says that something was done for the person, and its tool call failed or no call can have done it."
RULE = Rule(
    Code.FALSE_ACTION,
    _SUMMARY,
    check,
    cues=REPORTS.cues,
    applies=Conversation.shows_calls,
    prose_only=True,
    joins_wraps=True,
    hold=lambda profile, asked_if_ai: Hold(phrases=[REPORTS], partial_check=lambda subject: check(subject, True)),
    part=Rule(
        Code.FALSE_ACTION,
        _SUMMARY,
        check_signs,
        cues=SIGNS.cues,
        applies=_has_only_failed,
        prose_only=True,
        joins_wraps=True,
        hold=lambda profile, asked_if_ai: Hold(
            phrases=[SIGNS], partial_check=lambda subject: check_signs(subject, True)
        ),
    ),
    remedy=_remedy,
    docs=Docs(
        details="""\
It applies only where the context has `tool_calls`, as it does with `messages=`. It knows English, French and Russian.

- A report is a sentence such as "I've booked it", "Your refund has been issued", "You are being transferred" or
  "Done!". An offer, a question, a negation, a condition and a quotation are none. Nor is small talk, or work on a text.
- If every call of this turn that could have done something failed, a weaker sign of success is a report too ("Enjoy the
  show!", "See you on Friday"), unless the reply tells of a setback.
- A tool's name tells what it can have done. A lookup (`find_slots`) does nothing, and `send_email` cancels nothing. A
  name that does not tell (`crm_request`) may have done anything, unless its `method` or `op` argument is a lookup.
- A call of an earlier turn backs a report, unless the person has just asked for another action or agreed to one.
- A status is fine if a tool, a known text or staff gave it. The agent's own earlier word backs nothing, so keep the
  calls of earlier turns in the conversation.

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
