"""EMPTY_PROMISE: the reply ends on "one moment", or promises a later message that nothing will send."""

import re
from collections.abc import Iterator

from replycheck.core.context.actions import FOLLOW_UPS, Write
from replycheck.core.context.conversation import Conversation
from replycheck.core.languages import actions
from replycheck.core.languages.actions import PROMISES, STALLS, Sentence, sentences_with_cues
from replycheck.core.languages.messages import translated
from replycheck.core.languages.phrasebook import Hit
from replycheck.core.languages.tools import Action, action_of, has_any
from replycheck.core.model.codes import Code
from replycheck.core.rules.base import Docs, Example, Fault, Refusal, Remedy, Subject, phrase_rule
from replycheck.core.text.sentences import sentence_spans

PROMISE = translated(
    "empty_promise.promise",
    '"{quote}" promises a later message or call that nothing will send: arrange it, or remove it',
)
STALL = translated(
    "empty_promise.stall",
    '"{quote}" asks the person to wait, but your turn ends here: do it now, or say that you cannot',
)
_NO_LATER = Remedy(
    translated(
        "empty_promise.guidance",
        "No one will write or call later unless a tool call arranges it. Promise nothing of the kind, and say what the "
        "person can do.",
    ),
    translated("empty_promise.stock", "I haven't arranged any later message or call."),
)
_NO_WAITING = Remedy(
    translated(
        "empty_promise.stall_guidance",
        "Your turn ends with this message, so do not ask the person to wait. Call the tool now, or answer with what "
        "you know.",
    ),
    translated("empty_promise.stall_stock", "I haven't been able to do that yet."),
)

_ENDING = 300  # A stall is looked for in so many characters at the end.
_MAX_LAST_SENTENCES = 3
_DIGIT = re.compile(r"\d").search
_NEGATED = re.compile(r" (?:no|not|nobody|never|can't|cannot|ne|n '|aucun|personne|не|никто) (?:[^ ,;—] ?){0,30}\Z")
_OWN_LIFE = re.compile(r" (?:my|mon|ma|mes|сво[йеию]) (?!records|system|side|end|notes|cote)").search


def _applies(conversation: Conversation) -> bool:
    return conversation.shows_calls() and not conversation.context.calls_follow


def check(subject: Subject, is_partial: bool) -> Iterator[Fault]:
    conversation = subject.conversation
    if conversation.actions.done and not conversation.actions.failed:
        return
    for sentence in sentences_with_cues(PROMISES, subject.scan):
        for hit in PROMISES.hits(sentence.text):
            if (is_partial and sentence.is_open) or _is_empty(sentence, hit, subject):
                yield subject.fault(*sentence.span(hit), PROMISE)
                break


def _is_empty(sentence: Sentence, hit: Hit, subject: Subject) -> bool:
    conversation = subject.conversation
    record, before = conversation.actions, sentence.text[: hit.match.start() + 1]
    if sentence.is_question or actions.is_quoted(before) or _NEGATED.search(before):
        return False
    previous = Sentence(subject.scan.text, sentence.start - 2).text if sentence.start > 2 else " "
    if actions.UP_TO_THE_PERSON.is_in(previous + sentence.text[1:]) or record.wants_a_text:
        return False
    if actions.HABITS.end_after(hit) and record.asks_how:  # It says how things go.
        return False
    is_by_staff = hit.pattern.key == "promise.staff_will"
    if is_by_staff and not any(f" {each} " in sentence.text for each in actions.pattern_words("act_staff")):
        return False
    is_reminder = not is_by_staff and Action.REMIND in map(action_of, sentence.words)
    is_arranged_for = Action.REMIND if is_reminder else Action.HAND_OVER
    if any(each.may_do(is_arranged_for) for each in record.done):
        return False
    if any(is_arranged_for in each.actions for each in record.failed):
        return True
    if record.earlier and not (Action.REMIND in record.wanted and record.is_due):
        return False
    if not (is_by_staff or is_reminder or _DIGIT(sentence.text) or conversation.is_at_work):
        return False  # A companion's "I'll text you later" is small talk.
    is_own_reminder = is_reminder and Action.REMIND in record.wanted
    return not any(True in each if is_own_reminder else each for each in conversation.sources.each(FOLLOW_UPS))


def check_ending(subject: Subject, is_partial: bool) -> Iterator[Fault]:
    conversation, text = subject.conversation, subject.scan.text
    floor = max(0, len(text) - _ENDING)
    if not is_partial and "?" in text[floor:]:
        return
    if max(STALLS.cue_starts(subject.scan), default=-1) < floor or _is_under_way(conversation):
        return
    if not STALLS.is_in(ending := actions.read(text[floor:]).text):  # Most cues come to nothing.
        return
    faults = []
    spans = sentence_spans(text[floor:])[-_MAX_LAST_SENTENCES:]
    for start, end in reversed(spans):
        sentence = Sentence(text, floor + start, floor + start)
        if (hit := next(STALLS.hits(sentence.text), None)) and (is_partial or _stalls(sentence, hit)):
            faults.append(subject.fault(*sentence.span(hit), STALL))
        elif not (actions.PATIENCE.is_in(sentence.text) or (is_partial and end == spans[-1][1])):
            break
    if faults and (is_partial or _is_idle(conversation, ending)):
        yield from reversed(faults)


def _stalls(sentence: Sentence, hit: Hit) -> bool:
    return sentence.asserts(hit) and not _OWN_LIFE(sentence.text) and not _answers(sentence, hit)


def _answers(sentence: Sentence, hit: Hit) -> bool:
    """Whether the sentence goes on to something else, as "Let me check: it left on Monday" does."""
    rest = sentence.text[hit.match.end() - 1 :]
    for mark in (" : ", " — ", " . . . ", " … "):
        if len((after := rest.partition(mark)[2]).split()) > 1 and not STALLS.is_in(f" {after}"):
            return True
    is_bare = hit.pattern.key in ("stall.one_moment", "stall.un_instant", "stall.minutku")
    return is_bare and rest.startswith(" , ") and len(rest.split()) > 5 and not STALLS.is_in(rest)


def _is_idle(conversation: Conversation, ending: str) -> bool:
    """Whether nothing will happen until the person writes again, and they have not been asked to."""
    record = conversation.actions
    if actions.UP_TO_THE_PERSON.is_in(ending) or record.wants_a_text:
        return False
    return conversation.is_at_work and not record.by_staff


def _is_under_way(conversation: Conversation) -> bool:
    record = conversation.actions
    if any(map(_goes_on, record.done)) or any(Action.HAND_OVER in each.actions for each in record.earlier):
        return True
    return any(call.result is None for call in conversation.calls_of_turn)


def _goes_on(write: Write) -> bool:
    """Whether the call may have started something that is still under way."""
    if not write.actions or Action.HAND_OVER in write.actions:
        return True
    return has_any(actions.read((write.call.result or "")[:_ENDING]).text.split(), "running")


def _remedy(refusal: Refusal) -> Remedy:
    return _NO_WAITING if STALLS.is_in(actions.read(refusal.finding.quote).text) else _NO_LATER


_SUMMARY = 'Ends its turn on "one moment", or promises a later message or call that nothing backs.'
RULE = phrase_rule(Code.EMPTY_PROMISE, _SUMMARY, check, PROMISES)._replace(
    applies=_applies,
    part=phrase_rule(Code.EMPTY_PROMISE, _SUMMARY, check_ending, STALLS)._replace(
        applies=_applies, last_bubble_only=True
    ),
    sentences="wait",  # A tool call may yet follow.
    remedy=_remedy,
    docs=Docs(
        details="""\
It applies only where the context has `tool_calls`, as it does with `messages=`, and never with `calls_follow`. It knows
English, French and Russian.

- **A stall** is "One moment" or "Let me check" at the end of a reply's last bubble. It is fine if the reply asks the
  person for something, if the bubble has `goes_on`, or if a call has started a transfer or a job.
- **A promise** is "I'll remind you at 6", "A manager will call you" or "Expect an update". It is fine after a call that
  may have arranged it, and if the instructions, a known text or a tool's result say that staff read the chat, call back
  or send such notices. An offer, a promise that waits for the person ("If you like, …") and a companion's "I'll text
  you later" are fine too.""",
        held=(
            "the words that may start a promise, a promise until its sentence ends, and a stall until more is said or "
            "the bubble ends."
        ),
        examples=[
            Example(
                "Someone from our team will call you back.",
                "will call you",
                "Would you like someone to call you back?",
                {"tool_calls": []},
            ),
            Example(
                "One moment, please.",
                "One moment",
                "One moment, please. What is the order number?",
                {"tool_calls": [], "history": [("person", "Where is my order?")]},
            ),
        ],
    ),
)
