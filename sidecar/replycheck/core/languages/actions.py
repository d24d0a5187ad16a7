"""The sentences of a text that report an action, ask the person to wait, or promise a later message."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from replycheck.core.languages.folders import LANGUAGES
from replycheck.core.languages.patterns.tree import Phrases
from replycheck.core.languages.phrasebook import Hit, Phrasebook
from replycheck.core.languages.tools import Action, action_of, listed_words
from replycheck.core.model.lazy import cached_property
from replycheck.core.text import Reading, Scan

_LOOK_BACK = 140  # A stream shows a rule no more of what it has released.
_LOOK_AHEAD = 240
_LOOK_AROUND = 600  # So much of the start and of the end of a message says what it asks for.
_NEAR = 5  # tokens
_MAX_SUBJECT = 30  # So many tokens up to a verb may be its subject.
_TO_SENTENCE_START = re.compile(r"(?s:.*)(?:[.!?…][*_)»”\"]{0,3}\s|\n)").match
_SENTENCE_END = re.compile(r"[.!?…]++(?=[*_)»”\"]{0,3}(?:\s|\Z))|(?=\n)").search
LISTED = "action_state.listed"
_FIXED_ACTIONS = {LISTED: None, "action_state.in_the_mail": Action.SEND}  # These reports have no verb of action.
_BREAKS = frozenset(",;—–-:")


class Form(StrEnum):
    """How an action is reported. The values are kinds of patterns."""

    OWN = "own_action"
    FURTHER = "further_action"
    UNDER_WAY = "action_under_way"
    STATE = "action_state"
    DONE = "action_done"


REPORTS = Phrasebook(*(form for form in Form if form is not Form.FURTHER))
OWN_REPORTS = Phrasebook(Form.OWN, Form.UNDER_WAY)
_FURTHER = Phrasebook(Form.FURTHER)
SIGNS = Phrasebook("success_sign")
SETBACKS = Phrasebook("setback")
STALLS = Phrasebook("stall")
PROMISES = Phrasebook("promise")
PATIENCE = Phrasebook("patience")
UP_TO_THE_PERSON = Phrasebook("up_to_the_person")
FOLLOW_UPS = Phrasebook("follow_up")
ASSENT = Phrasebook("assent")
PROPOSALS = Phrasebook("proposal")
CLOSING_QUESTIONS = Phrasebook("closing_question")
STATUS_QUESTIONS = Phrasebook("status_question")
HOW_QUESTIONS = Phrasebook("how_question")
JOBS = Phrasebook("job")
_UNASSERTED = Phrasebook("unasserted")
HABITS = Phrasebook("unasserted_after")


def read(text: str) -> Reading:
    """The reading of a text without its emphasis. Offsets stay as they are."""
    return Reading(Scan(text.replace("*", " ").replace("_", " ")))


def read_ends(text: str) -> str:
    return read(text if len(text) <= 2 * _LOOK_AROUND else f"{text[:_LOOK_AROUND]}\n{text[-_LOOK_AROUND:]}").text


class Sentence:
    """The sentence around a place in a text, or as much of it as is near."""

    def __init__(self, text: str, place: int, floor: int = 0) -> None:
        floor = max(floor, place - _LOOK_BACK)
        self.start = found.end() if (found := _TO_SENTENCE_START(text, floor, place)) else floor
        ending = _SENTENCE_END(text, place + 1, place + _LOOK_AHEAD)
        self.end = ending.end() if ending else min(len(text), place + _LOOK_AHEAD)
        self.is_open = self.end == len(text) and not ending
        self.is_question = bool(ending and "?" in ending[0])
        self.written = text[self.start : self.end]
        self._reading = read(self.written)
        self.text = self._reading.text

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self.text.split())

    def has(self, name: str) -> bool:
        """Whether it has a word of this list of `[actions]`."""
        return not self.words.isdisjoint(listed_words(name))

    def span(self, hit: Hit) -> tuple[int, int]:
        start, end = self._reading.span(*hit.match.span())
        return self.start + start, self.start + end

    def asserts(self, hit: Hit) -> bool:
        """Whether the hit is stated as true: it is not asked, denied, quoted or under a condition."""
        before = self.text[: hit.match.start() + 1]
        if self.is_question and (hit.pattern.kind == Form.STATE or _BREAKS.isdisjoint(self.text[hit.match.end() :])):
            return False
        patterns = _UNASSERTED.by_language[hit.pattern.language]
        return not is_quoted(before) and not any(each.regex.search(before) for each in patterns)


def is_quoted(before: str) -> bool:
    return bool(before.count('"') % 2) or before.count("«") + before.count("“") > before.count("»") + before.count("”")


def is_asserted(text: str, start: int) -> bool:
    """Whether what starts here is stated as true, in any language."""
    sentence = Sentence(text, start)
    before = read(text[sentence.start : start]).text
    return not (sentence.is_question or _UNASSERTED.is_in(before))


def sentences_with_cues(phrasebook: Phrasebook, scan: Scan) -> Iterator[Sentence]:
    end = 0
    for place in phrasebook.cue_starts(scan):
        if place >= end:
            sentence = Sentence(scan.text, place, end)
            end = sentence.end
            yield sentence


class Report(NamedTuple):
    """A statement that something was done."""

    sentence: Sentence
    hit: Hit
    form: Form
    action: Action | None  # It is None for "Done!" or "It has been processed".

    @property
    def is_news(self) -> bool:
        """Whether it announces an outcome, as "has been successfully changed" does, and gives no mere status."""
        near = (*self.subject[-_NEAR:], *self.sentence.text[self.hit.match.end() :].split()[:2])
        return not listed_words("announcing").isdisjoint(near) and not self.sentence.has("earlier")

    @property
    def is_perfect(self) -> bool:
        return " been " in self.hit.match[0] or " ete " in self.hit.match[0]

    @property
    def is_status(self) -> bool:
        """Whether someone else may have done it, or the agent in another conversation."""
        is_by_me = self.hit.match[0].split()[0] in ("i", "i've", "j", "je", "я") and not self.sentence.has("earlier")
        return self.form is Form.STATE or (self.form is Form.OWN and not is_by_me)

    @property
    def subject(self) -> list[str]:
        """The words up to its verb."""
        return self.sentence.text[: self.hit.match.end()].split()[-_MAX_SUBJECT:]

    @property
    def clause(self) -> list[str]:
        """Its subject, and the words after its verb up to a comma."""
        return self.subject + self.sentence.text[self.hit.match.end() - 1 :].partition(" , ")[0].split()


def reports_in(sentence: Sentence) -> Iterator[Report]:
    own_end = 0
    for hit in filter(sentence.asserts, REPORTS.hits(sentence.text)):
        form = Form(hit.pattern.kind)
        report = Report(sentence, hit, form, _action(hit, form))
        if form is not Form.STATE or report.is_perfect or not HABITS.end_after(hit):
            own_end = own_end or (hit.match.end() - 1 if form is Form.OWN else 0)
            yield report
    for hit in _FURTHER.hits(sentence.text) if own_end else ():
        if hit.match.start() >= own_end and sentence.asserts(hit):
            yield Report(sentence, hit, Form.OWN, _action(hit, Form.OWN))


def _action(hit: Hit, form: Form) -> Action | None:
    """The action of its verb. For a verb such as "processed" or "created", it is that of the nearest noun."""
    if form is Form.UNDER_WAY:
        return Action.HAND_OVER
    if hit.pattern.key in _FIXED_ACTIONS:
        return _FIXED_ACTIONS[hit.pattern.key]
    text, (start, end) = hit.match.string, hit.match.span()
    own = next(filter(None, map(action_of, reversed(hit.match[0].split()))), None)
    if own not in (None, Action.CREATE) or form is Form.DONE:
        return own
    before, after = text[:start].split()[:-9:-1], text[end:].split()[:5]
    nouns = (word for word in (before if form is Form.STATE else after + before) if word in listed_words("objects"))
    return next(filter(None, map(action_of, nouns)), own)


@cache
def pattern_words(name: str) -> frozenset[str]:
    """A list of `[words]`, in every language."""
    lists = (each.notation.parse(f"<{name}>", False) for each in LANGUAGES.values() if each.table("actions"))
    return frozenset(row for each in lists if isinstance(each, Phrases) for row in each.rows)
