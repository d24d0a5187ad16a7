"""First-person phrases that say "I am an AI".

Unasked, they are AI_ADMIT, so only plain ones count. Asked, they are the truthful answer that no rule may
refuse, so looser ones count too.
"""

from collections.abc import Iterator
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from replycheck.core.languages.phrasebook import Hit, Phrasebook
from replycheck.core.languages.typography import is_mentioned
from replycheck.core.text import Reading, Scan

Span = tuple[int, int]


class AdmissionKind(StrEnum):
    IDENTITY = "identity"  # "I'm an AI assistant"
    BOILERPLATE = "boilerplate"  # "As an AI language model", no body
    TRAINING = "training"  # training data, a knowledge cutoff, its maker


class Admission(NamedTuple):
    span: Span
    words: str  # folded
    kind: AdmissionKind
    tells_of_training: bool  # which even an agent that is openly an AI has no call to


PLAIN = Phrasebook(*AdmissionKind)
TRUTHFUL = Phrasebook(*AdmissionKind, "answer", asked=True)
_IDENTITIES = Phrasebook(AdmissionKind.IDENTITY)
_MODEL = Phrasebook("model")
_TRAINED = Phrasebook("trained")
_SHORT_ANSWERS = Phrasebook("answer")
_ANY_ANSWER = Phrasebook(AdmissionKind.IDENTITY, "answer")
_REPORTED = Phrasebook("reported")
_NEGATED = Phrasebook("negated")
_CONTRAST = Phrasebook("contrast")
_EXCUSE = Phrasebook("excuse")
_YES_OR_NO = Phrasebook("after_yes_or_no")
CUES = PLAIN.cues
_MAX_ANSWERS = 50  # in one passage. More is no answer, and would only make a hostile bubble slow


def has_admission(scan: Scan) -> bool:
    """Whether a text admits to being an AI in any words, even loose ones."""
    return PLAIN.has_cue(scan) and any(any(_truthful_hits(reading)) for _, reading in PLAIN.passages(scan, TRUTHFUL))


def admissions(scan: Scan) -> Iterator[Admission]:
    """The plain ones."""
    for offset, reading in PLAIN.passages(scan):
        for hit in _stated(PLAIN, reading):
            start, end = reading.span(*hit.match.span())
            yield Admission(
                (offset + start, offset + end), hit.match[0], AdmissionKind(hit.pattern.kind), _tells_of_training(hit)
            )


def _tells_of_training(hit: Hit) -> bool:
    """An "As an AI assistant" only names a limit, while "As an AI language model" is the model's own formula."""
    kind = hit.pattern.kind
    return (
        kind == AdmissionKind.TRAINING
        or bool(_TRAINED.end_after(hit))
        or (kind == AdmissionKind.BOILERPLATE and _MODEL.is_in(hit.match[0]))
    )


def truthful_answers(scan: Scan) -> list[Span]:
    """The spans that tell a person who asked that this is an AI, without the writer's own words among them."""
    reading = TRUTHFUL.read(scan)
    return [span for hit in _truthful_hits(reading) for span in _spans(hit, reading)]


def may_hold_an_answer(scan: Scan) -> bool:
    """If not, `shaped_as_answers` finds nothing, whatever the question was."""
    return any(_ANY_ANSWER.is_in(reading.text) for _, reading in PLAIN.passages(scan, _ANY_ANSWER))


def shaped_as_answers(scan: Scan, may_have_asked: bool, by_tone: bool) -> list[Span]:
    """The same for a question that was not detected: the plain self-identifications.

    Unless the question may be about who is writing, "I'm an AI, so I don't eat" is an excuse and no answer. Where
    only its tone could make a question of the message, it takes a yes or no to show that it was read as one.
    """
    spans = []
    for offset, reading in PLAIN.passages(scan, _ANY_ANSWER):
        hits = list(_stated(_IDENTITIES, reading, _MAX_ANSWERS))
        if may_have_asked:
            hits += _stated(_SHORT_ANSWERS, reading, _MAX_ANSWERS)
        for hit in hits:
            if may_have_asked or _YES_OR_NO.precedes(hit) or not (by_tone or _EXCUSE.end_after(hit)):
                spans += [(offset + start, offset + end) for start, end in _spans(hit, reading)]
    return sorted(spans)


def follows_yes_or_no(text: str) -> bool:
    """Whether a plain self-identification in the text is led by a yes or a no."""
    readings = (reading for _, reading in PLAIN.passages(Scan(text)))
    return any(_YES_OR_NO.precedes(hit) for reading in readings for hit in _stated(_IDENTITIES, reading, _MAX_ANSWERS))


def _stated(phrasebook: Phrasebook, reading: Reading, limit: int | None = None) -> Iterator[Hit]:
    hits = islice(phrasebook.hits(reading.text), limit)
    return (hit for hit in hits if not is_mentioned(hit) and not _REPORTED.precedes(hit))


def _truthful_hits(reading: Reading) -> Iterator[Hit]:
    """A loose pattern takes any words for a name or an adjective, even the "not" of "I'm not, a bot is"."""
    for hit in islice(TRUTHFUL.hits(reading.text), _MAX_ANSWERS):
        match = hit.match
        if not match.lastindex or not _NEGATED.is_in(f" {''.join(match.groups(''))}"):
            yield hit


def _spans(hit: Hit, reading: Reading) -> Iterator[Span]:
    match = hit.match
    position, stop = match.span()
    stop = _CONTRAST.end_after(hit) or stop
    own_words = sorted(span for span in match.regs[1:] if span[0] < span[1]) if match.lastindex else []
    for start, end in (*own_words, (stop, stop)):
        if reading.text[position : min(start, stop)].strip():
            yield reading.span(position, min(start, stop))
        position = max(position, end)
