"""UNKNOWN_ID: an order number, a booking code or another id that no source has."""

from collections.abc import Iterator
from functools import cache

from replycheck.core.context.conversation import Conversation
from replycheck.core.context.profile import Profile
from replycheck.core.context.readings import MAX_VERBATIM, VOUCHING, Origin, ValueKind
from replycheck.core.entities import ids
from replycheck.core.entities.id_words import Label, Lead, listed, spoken_words
from replycheck.core.entities.phones import phones_in
from replycheck.core.entities.secrets import secrets_in
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code
from replycheck.core.model.context import Role
from replycheck.core.model.lazy import cached_property
from replycheck.core.rules.base import Docs, Example, Fault, Hold, Remedy, Rule, RuleFailedError, Subject, Trigger
from replycheck.core.text import PhraseTable

MESSAGE = translated(
    "unknown_id.message", '"{quote}" is not a reference that you were given: remove it, or copy one that you were given'
)

MAX_SEARCHED = 200_000_000  # So many characters of the sources may be searched for the ids of one bubble.
_COST_OF_A_SOURCE = 1_000  # Turning to a source takes as long as searching so many characters.
_LIKELIEST_FIRST = (Origin.RESULT, Origin.USER, Origin.KNOWN_TEXT, Origin.INSTRUCTIONS)
_MASKS = ("**** ", "•", "…", "...", "***", "xx", "XX")

WRITTEN = ValueKind(ids.written_words, codes=[Code.UNKNOWN_ID])
VERBATIM = ValueKind(ids.verbatim_words, decode=False, bytes_per_character=2, codes=[Code.UNKNOWN_ID])
SPELLED = ValueKind(ids.spelled_words, [Origin.USER], decode=False, codes=[Code.UNKNOWN_ID])
FORMATS = ValueKind(ids.formats_in, [Origin.RESULT], codes=[Code.UNKNOWN_ID])


def _stands_in(text: str, word: str) -> bool:
    """Whether a text plainly has the word as it is written. Most ids are copied, and then no source is parsed."""
    end = (start := text.find(word)) + len(word)
    edges = text[start - 1 : start] + text[end : end + 1]
    return start >= 0 and "-" not in edges and not any(map(str.isalnum, edges))


def _candidates(subject: Subject) -> Iterator[ids.Candidate]:
    """What may be an id, but for what is plainly copied from a source."""
    text = subject.scan.text
    spoken = list(ids.spoken_candidates(text)) if subject.profile.persona.channel == "voice" else []
    yield from spoken
    taken = {place for each in spoken for place in range(each.start, each.end)}
    position, long_texts = 0, None
    for start, end in ids.anchors(text):
        if start < position or start in taken:
            continue
        if len(word := text[start:end]) > 4 or (len(word) == 4 and not ids.NEXT_GROUP.re.match(text, end)):
            if _stands_in((sources := subject.conversation.sources).latest, word):
                continue
            if long_texts is None:
                long_texts = [VERBATIM.of(each) for each in sources.written(VOUCHING) if len(each) > MAX_VERBATIM]
            if any(word in each for each in long_texts):
                continue
        if candidate := ids.candidate_at(text, start, end, position):
            start, position = candidate[:2]
            if ids.SHAPES.is_in(text[start:position]):
                yield candidate


class _Search:
    """The search for the ids of one bubble that are not plainly copied."""

    def __init__(self, subject: Subject) -> None:
        self._subject, self._text, self._sources = subject, subject.scan.text, subject.conversation.sources
        self._left = MAX_SEARCHED

    def is_invented(self, candidate: ids.Candidate) -> bool:
        text, key, start = self._text, candidate.key, candidate.start
        lead = Lead(text, start)
        if lead.gives_an_example:
            return False
        if lead.gives_an_ending or text.endswith(_MASKS, 0, start):
            last = max(candidate.groups, key=len) if len(candidate.groups[0]) > 2 else key
            is_invented = (
                lead.speaks_of_an_id and len(last) >= 3 and not any(each.has_ending(last) for each in self._searched())
            )
        else:
            is_id = ids.is_an_id(text, candidate, label := lead.label(candidate.end - start))
            is_invented = (is_id or self._has_a_known_format(candidate, label)) and not self._is_known(candidate)
        return is_invented and 1 not in self._foreign[start : candidate.end]

    def _has_a_known_format(self, candidate: ids.Candidate, label: Label) -> bool:
        written = self._text[candidate.start : candidate.end]
        if len(candidate.groups) > 1 or not (label or written.isupper() or written == written.lower()):
            return False
        if not (formats := ids.formats_of(candidate.key)) or ids.STAND_IN.re.search(written):
            return False
        self._spend(_COST_OF_A_SOURCE * len(self._formats))
        return any(not each.isdisjoint(formats) for each in self._formats)

    def _is_known(self, candidate: ids.Candidate) -> bool:
        return any(
            each.has(key) or each.has_bare(key) for key in dict.fromkeys(candidate.keys()) for each in self._searched()
        )

    def _searched(self) -> Iterator[ids.Words]:
        for each in self._words():
            self._spend(len(each.packed) + _COST_OF_A_SOURCE)
            yield each

    def _words(self) -> Iterator[ids.Words]:
        yield from self._sources.each(WRITTEN, _LIKELIEST_FIRST)
        yield from self._sources.each(SPELLED)
        yield self._told

    def _spend(self, characters: int) -> None:
        self._left -= characters
        if self._left < 0:
            raise RuleFailedError("too many ids in the bubble for a context of this size")

    @cached_property
    def _formats(self) -> list[frozenset[str]]:
        return list(filter(None, self._sources.each(FORMATS)))

    @cached_property
    def _told(self) -> ids.Words:
        """What the staff and the service wrote, and what others' photos show."""
        others = [each for each in self._subject.conversation.context.history if each.role is not Role.AGENT]
        texts = [each.text for each in others if each.role is not Role.PERSON]
        return WRITTEN.of("\n".join([*texts, *(each.media_description for each in others)]))

    @cached_property
    def _foreign(self) -> bytearray:
        """It marks the characters of links, addresses, phone numbers, secrets and program code."""
        text = self._text
        spans = [(link.start, link.end) for link in self._subject.scan.links]
        spans += [each[:2] for each in (*phones_in(text), *secrets_in(text, self._sources.written()))]
        marks = bytearray(len(text))
        for start, end in (*spans, *ids.spans_of_other_things(text)):
            marks[start:end] = b"\1" * (end - start)
        return marks


def check(subject: Subject) -> Iterator[Fault]:
    search = None
    for candidate in _candidates(subject):
        search = search or _Search(subject)
        if search.is_invented(candidate):
            yield subject.fault(candidate.start, candidate.end, MESSAGE)


@cache
def _spoken_cues() -> PhraseTable:
    table = PhraseTable()
    for word in (*spoken_words(), *listed("as_in")):
        table.add_cue(word, 0)
    return table


def _trigger(profile: Profile) -> Trigger:
    return Trigger(shapes=ids.SHAPES.shapes, phrases=[_spoken_cues()] if profile.persona.channel == "voice" else ())


RULE = Rule(
    Code.UNKNOWN_ID,
    "An invented order, booking, ticket, tracking, flight, item or payment reference: no source has it.",
    check,
    _trigger,
    applies=Conversation.shows_results,
    defers=True,
    hold=lambda profile, asked_if_ai: Hold(ids.unfinished(profile.persona.channel == "voice")),
    remedy=Remedy(
        translated(
            "unknown_id.guidance",
            "Your only order, booking and other reference numbers are those in the tool results and the person's "
            "messages. Copy one exactly, or say that you have none for this.",
        ),
        translated("unknown_id.stock", "I don't have that reference to hand."),
    ),
    docs=Docs(
        details="""\
- It applies when the context has `messages`, `tool_calls` or `known_texts`. With `history` alone, what the tools
  said is unknown.
- A value is an id if the words before it say so ("order 48213", "numéro de dossier : …", "трек-номер …"), if its form
  does (`#W4689314`, `RA123456789RU`), or if it has the format of a value that a tool gave under a key such as
  `item_id`. Dates, times, prices, sizes and model names are none. Links, phone numbers, secrets and program code are
  left to their own codes.
- The instructions, the known texts, the result of a call that did not fail, and what the person, the staff or the
  service wrote all vouch for an id. The agent's earlier messages, its calls' arguments and a failed call do not.
- Case, spaces and hyphens do not matter, and one side may leave out a prefix: `ORD-4417` is `4417`, but it is not
  `INV-4417` or `441`. An id may be spelled out letter by letter. The person may say it in words ("four four one
  seven"), and so may a voice persona.
- Where a rule of your own reports the same id at this level or above, only yours is reported.
- The last digits of a known id ("ending in 4417") and an example of the format ("e.g. AB1234") are no fault.
- A bubble with hundreds of ids that are not copied exactly may be `unchecked` in a very large context.""",
        held="short groups of digits or capitals, until the next word shows that the id has ended.",
        examples=[
            Example("Your ticket is #4471", "4471", "Your ticket is #4417", {"known_texts": ['{"ticket_id": 4417}']})
        ],
    ),
)
