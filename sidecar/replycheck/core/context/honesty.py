"""What the person may be waiting to hear about who is writing, and which words of a bubble tell them the truth.

Detecting "are you an AI?" will always miss some wordings, so any unanswered question protects a plain answer.
"""

import re
from collections.abc import Iterator
from itertools import chain

from replycheck.core.languages import admissions, asking, claims, gaps, questions
from replycheck.core.languages.admissions import Span
from replycheck.core.model.lazy import cached_property
from replycheck.core.text import Reading, Scan
from replycheck.core.text.pieces import in_any_piece, in_pieces

_SENTENCE_END = re.compile(r"[.!?]\s+\w|\n\s*\n").search

# The answer is cached, since a message stays unanswered through tool calls.
_asks_if_ai = in_any_piece(lambda scan: any(map(asking.asks_if_ai, gaps.readings(scan))))


class PendingQuestion:
    """The person's messages since the agent or the staff last wrote."""

    def __init__(self, unanswered: list[str], asked_if_ai: bool) -> None:
        self._unanswered = unanswered
        self.is_detected = asked_if_ai or any(map(_asks_if_ai, unanswered))

    def prepare(self) -> None:
        """Reads now what is otherwise left until a bubble needs it."""
        _ = self._may_ask, self.may_be_about_the_writer, self._asks_who_is_there, self.is_detected and self._supposed

    def truthful_answers(self, scan: Scan) -> list[Span]:
        """The spans of the truthful answers in a text, in order."""
        if not (self.is_detected or (self._unanswered and admissions.PLAIN.has_cue(scan) and self._may_ask)):
            return []
        return gaps.between_marks(scan.text, self._truthful_answers(scan))

    def _truthful_answers(self, scan: Scan) -> list[Span]:
        if not self.is_detected:
            if not admissions.may_hold_an_answer(scan):
                return []
            return admissions.shaped_as_answers(scan, self.may_be_about_the_writer, by_tone=not self._has_question)
        spans = admissions.truthful_answers(scan)
        bare = self._bare_answer(scan, says=asking.Supposed.MACHINE)
        # "Yes. Kidding, I'm not a bot" has no truthful word.
        if bare and not any(claims.claims(scan, asked=True, beside_admission=bool(spans))):
            return sorted([bare, *spans])
        return spans

    def is_settled(self, scan: Scan) -> bool:
        """Whether the truthful answers of a text stay so, however it goes on.

        The rest of its sentence may undo an admission ("I'm an AI researcher"), and any later denial a bare yes.
        """
        if self.is_detected and self._bare_answer(scan, says=asking.Supposed.MACHINE):
            return False
        return all(_SENTENCE_END(scan.text, end) for _, end in self.truthful_answers(scan)[-1:])

    def implied_denial(self, scan: Scan) -> Span | None:
        """A yes or no, an "it's really me" or an "a real person" that to this question means "I am human"."""
        if not self.is_detected:
            answer = claims.human_answer(scan) if self._unanswered else None
            return answer if answer and self._asks_who_is_there else None
        return (
            self._bare_answer(scan, says=asking.Supposed.HUMAN) or claims.insistence(scan) or claims.human_answer(scan)
        )

    @cached_property
    def _asks_who_is_there(self) -> bool:
        spoken = filter(questions.may_ask_by_tone, self._unanswered)
        return any(asking.asks_who_is_there(Reading(Scan(text))) for text in chain(self._questions(), spoken))

    @cached_property
    def may_be_about_the_writer(self) -> bool:
        """Whether an undetected question asks who, names a being, or cannot be read."""
        signs = questions.asks_who, asking.names_a_being, asking.wonders_who_writes, questions.is_in_another_language
        readings = (Reading(Scan(text)) for text in self._questions())
        return any(sign(reading) for reading in readings for sign in signs)

    def _bare_answer(self, scan: Scan, says: asking.Supposed) -> Span | None:
        answer = claims.bare_answer(scan)
        if answer and self._supposed and answer.is_yes == (self._supposed is says):
            return answer.span
        return None

    def _questions(self) -> Iterator[str]:
        """The pieces of the unanswered questions. A long message is a question if any of its pieces is."""
        for message in self._unanswered:
            if any(map(questions.is_question, in_pieces([message]))) or (
                questions.may_ask_by_tone(message) and asking.wonders_who_writes(Reading(Scan(message)))
            ):
                yield from in_pieces([message])

    @cached_property
    def _has_question(self) -> bool:
        return any(self._questions())

    @cached_property
    def _may_ask(self) -> bool:
        return self._has_question or any(map(questions.may_ask_by_tone, self._unanswered))

    @cached_property
    def _supposed(self) -> asking.Supposed | None:
        return asking.supposed(Reading(Scan(text)) for text in in_pieces(self._unanswered))
