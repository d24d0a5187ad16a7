"""What the calls of a conversation may have done, what the person has asked for, and what the sources report."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from replycheck.core.context.formats import decoded
from replycheck.core.context.sources import OPERATOR, Origin, SourceIndex, ValueKind
from replycheck.core.languages import actions
from replycheck.core.languages.tools import Action, Tool, ToolKind, action_of, has_any, tool_of
from replycheck.core.model.context import Context, Role, ToolCall
from replycheck.core.model.lazy import cached_property

_MAX_CALLS = 200  # Only the latest are looked at.
_MAX_READ = 2_000  # So much of a call's arguments and of its result is searched.
_MAX_ERROR = 300  # So many characters of an error are read.
_EMPTY = (None, "", "[]", "{}")
_LOOKUP = ToolKind.LOOKUP
_OPENING = 300  # So many characters of the instructions say who the agent is.
_ENDING = 400  # A proposal stands in so many characters at the end of a message.
_DENIED_FIELD = re.compile(r"""["']\w{1,40}["']: ?(?:false|null|False|None|0\b|\[\])""")
_STATUS_FIELD = re.compile(  # It starts at the colon, to which `re` can skip. Two capitals are the state of an address.
    r""":(?:(?<=(?:atus|tate|atut|[eé]tat|атус)["']:)|(?<=(?:ctive|abled)["']:)) ?["']?(?![A-Z]{2}\b)(\w[\w ]{0,40})"""
)
_SENTENCE_BREAK = re.compile(r" [.!?\n;] ")

# What a tool that is named for one action may do besides, as a cancellation refunds.
_SIDE_EFFECTS = {
    Action.CANCEL: {Action.REFUND, Action.CHANGE},
    Action.REFUND: {Action.CANCEL, Action.PAY, Action.CHANGE, Action.CREATE},
    Action.HAND_OVER: {Action.SEND, Action.CREATE, Action.PAY},
    Action.REMIND: {Action.CREATE, Action.BOOK, Action.SEND, Action.HAND_OVER, Action.CHANGE},
    Action.SEND: {Action.HAND_OVER, Action.REFUND, Action.CREATE, Action.REMIND},
    Action.BOOK: {Action.PAY, Action.CREATE, Action.CHANGE, Action.REMIND},
    Action.PAY: {Action.SEND, Action.HAND_OVER, Action.CREATE, Action.CHANGE},
    Action.CHANGE: set(Action) - {Action.HAND_OVER, Action.SEND},
    Action.CREATE: set(Action) - {Action.CANCEL, Action.SEND, Action.REFUND},
}


class Write(NamedTuple):
    """A call that is no lookup."""

    call: ToolCall
    actions: frozenset[Action]  # With none, its name does not tell.

    def may_do(self, action: Action | None) -> bool:
        if action is None or not self.actions or action in self.actions:
            return True
        return any(action in _SIDE_EFFECTS[each] for each in self.actions)

    @property
    def text(self) -> str:
        return f"{self.call.arguments[:_MAX_READ]} {(self.call.result or '')[:_MAX_READ]}".lower()

    @property
    def states_in_error(self) -> frozenset[Action | None]:
        """What its error gives as a fact: `already_cancelled`, or `card_blocked` as the reason why a payment failed."""
        error = (self.call.result or "")[:_MAX_ERROR]
        words, done = actions.read(error).text.split(), MENTIONS.of(error).done
        if has_any(words, "earlier") and not has_any(words, "contested"):
            return done or frozenset([None])
        return done - self.actions - {None} if self.actions and not has_any(words, "negations") else frozenset()


def _writes(calls: Sequence[ToolCall]) -> list[Write]:
    tools = ((call, tool_of(call.name, call.arguments)) for call in calls[-_MAX_CALLS:])
    return [Write(call, tool.actions) for call, tool in tools if tool.kind is not _LOOKUP]


class Mentions(NamedTuple):
    """The actions that a text speaks of."""

    named: frozenset[Action]
    done: frozenset[Action | None]  # It has their participles. None stands for one such as "confirmed".
    has_unknown_status: bool  # It gives a status in words of its own, such as `barred`, which a reply may put in ours.


def _mentions(pieces: Sequence[str]) -> Mentions:
    words = {
        word for piece in pieces for word in actions.read(decoded(_DENIED_FIELD.sub('"": ""', piece))).text.split()
    }
    done = {action_of(word) for word in words & actions.pattern_words("act_verb")}
    if has_any(words, "shipped"):
        done.add(Action.SEND)
    statuses = {status for piece in pieces for status in _STATUS_FIELD.findall(piece)}
    named = frozenset(filter(None, map(action_of, filter(str.isalpha, words))))
    return Mentions(named, frozenset(done), not all(map(_is_a_known_status, statuses)))


def _is_a_known_status(status: str) -> bool:
    words = actions.read(status).text.split()
    is_listed = any(has_any(words, name) for name in ("shipped", "running", "plain_statuses"))
    return is_listed or not actions.pattern_words("act_verb").isdisjoint(words)


def _follow_ups(pieces: Sequence[str]) -> frozenset[bool]:
    """For each sentence that tells of a later message or call, whether that is a reminder."""
    found = set()
    for piece in pieces:
        text = actions.read(piece).text
        for hit in actions.FOLLOW_UPS.hits(text):
            start, end = hit.match.span()
            words = (_SENTENCE_BREAK.split(text[max(0, start - 60) : start + 1])[-1] + hit.match[0]).split()
            if not has_any(words, "negations"):
                found.add(Action.REMIND in map(action_of, text[start : end + 30].split()))
    return frozenset(found)


MENTIONS = ValueKind(_mentions, OPERATOR, decode=False, bytes_per_character=2)
FOLLOW_UPS = ValueKind(_follow_ups, OPERATOR, bytes_per_character=2)


class ActionRecord:
    """The calls of a conversation by their outcome, and the request that the reply answers."""

    def __init__(self, context: Context, calls: Sequence[ToolCall], of_turn: Sequence[ToolCall]) -> None:
        self._history, self._calls, self._earlier = context.history, calls, len(calls) - len(of_turn)
        self.done: list[Write] = []  # These are of this turn. One that is not answered yet is among them.
        self.failed: list[Write] = []  # These are of this turn too.
        for write in _writes(of_turn):
            (self.failed if write.call.failed else self.done).append(write)

    @cached_property
    def earlier(self) -> list[Write]:
        """The writes of earlier turns that went through."""
        return [each for each in _writes(self._calls[: self._earlier]) if not each.call.failed]

    def has_failed_earlier(self, action: Action | None) -> bool:
        return any(each.call.failed and action in each.actions for each in _writes(self._calls[: self._earlier]))

    @cached_property
    def lookups(self) -> list[Tool]:
        """The lookups that returned something."""
        answered = (each for each in self._calls[-_MAX_CALLS:] if not each.failed and each.result not in _EMPTY)
        return [tool for each in answered if (tool := tool_of(each.name, each.arguments)).kind is _LOOKUP]

    @staticmethod
    def prepare(sources: SourceIndex) -> None:
        _ = [*sources.each(MENTIONS, (*OPERATOR, Origin.USER, Origin.FAILURE)), *sources.each(FOLLOW_UPS)]

    def _last(self, role: Role) -> Iterator[str]:
        return (each.text for each in reversed(self._history[-10:]) if each.role is role)

    @cached_property
    def request(self) -> str:
        """The person's last message, folded."""
        return actions.read_ends(next(self._last(Role.PERSON), ""))

    @cached_property
    def proposal(self) -> str:
        """The agent's last message, folded, if it proposed something and the person has agreed."""
        if not actions.ASSENT.is_in(self.request[:80]):
            return ""
        said = actions.read_ends(next(self._last(Role.AGENT), ""))
        if actions.PROPOSALS.is_in(ending := said[-_ENDING:]):
            return said
        return said if "?" in ending and not actions.CLOSING_QUESTIONS.is_in(ending) else ""

    @property
    def follows_a_write(self) -> bool:
        """Whether the agent's last message came right after a call, so that the person may only be thanking it."""
        is_next = bool(self.earlier) and (self.earlier[-1].call.position or 0) >= len(self._history) - 2
        return is_next and not actions.PROPOSALS.is_in(self.proposal[-_ENDING:])

    @property
    def has_told_of_a_setback(self) -> bool:
        """Whether the agent has said so since its last call failed."""
        since = self._history[self.failed[-1].call.position :][-10:]
        return any(actions.SETBACKS.is_in(actions.read_ends(each.text)) for each in since)

    @cached_property
    def topic(self) -> frozenset[str]:
        """The words of the request, and of the proposal that it agrees to."""
        return frozenset(f"{self.request}{self.proposal}".split())

    @cached_property
    def wanted(self) -> frozenset[Action]:
        """The actions that the topic names."""
        return frozenset(filter(None, map(action_of, self.topic)))

    @cached_property
    def is_due(self) -> bool:
        """Whether the person has just asked for an action or agreed to one, and does not ask how things stand."""
        return bool(self.proposal) or (bool(self.wanted) and not actions.STATUS_QUESTIONS.is_in(self.request))

    def shows_work(self, instructions: str) -> bool:
        """Whether the topic, an order such as "Please cancel it" or the instructions show that the agent serves."""
        is_order = self.is_due and any(map(action_of, self.request.split()[:2]))
        return self.is_business or is_order or actions.JOBS.is_in(actions.read(instructions[:_OPENING]).text)

    @cached_property
    def is_business(self) -> bool:
        """Whether the topic is something that an agent acts on."""
        return has_any(self.topic, "objects")

    @cached_property
    def wants_a_text(self) -> bool:
        """Whether the person has asked for a text, whose sentences report nothing."""
        return has_any(self.request.split()[:12], "writing")

    @property
    def asks_how(self) -> bool:
        return actions.HOW_QUESTIONS.is_in(self.request)

    @cached_property
    def by_staff(self) -> list[Mentions]:
        """What staff and the service have lately written in the chat."""
        texts = (*self._last(Role.STAFF), *self._last(Role.SERVICE))
        return [MENTIONS.of(text[:_MAX_READ]) for text in texts]
