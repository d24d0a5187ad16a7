"""The index of what the sources hold: the instructions, known texts, tool calls and user messages.

Nothing is merged. Each source is read once for each `ValueKind`, when a rule first asks, so a turn costs only what is
new in it. To index another kind of value, declare a `ValueKind`, and ask `has` or `each`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

from replycheck.core.context.instructions import LEAK_RUN, template_domains
from replycheck.core.context.profile import Profile
from replycheck.core.context.readings import OPERATOR as OPERATOR
from replycheck.core.context.readings import SEEN as SEEN
from replycheck.core.context.readings import VALUE_KINDS, Source, source_of
from replycheck.core.context.readings import VOUCHING as VOUCHING
from replycheck.core.context.readings import Origin as Origin
from replycheck.core.context.readings import ValueKind as ValueKind
from replycheck.core.entities.addresses import ANY_DOTTED_NAME, possible_handles
from replycheck.core.entities.emails import emails_in
from replycheck.core.entities.fingerprints import Fingerprints
from replycheck.core.entities.markers import markers_in
from replycheck.core.entities.phones import LOCAL_DIGITS, Phone, possible_phones
from replycheck.core.entities.raw_values import unix_times_in
from replycheck.core.languages.debris import has_any
from replycheck.core.model.codes import Code
from replycheck.core.model.context import Context, Role, ToolCall
from replycheck.core.model.lazy import cached_property
from replycheck.core.text import Link, LinkFinder, LinkKind, Reading, Scan, ShingleSet, WordSet, untracked
from replycheck.core.text.cache import per_text
from replycheck.core.text.pieces import in_pieces
from replycheck.core.text.urls import Address

T = TypeVar("T")

_LINKS = LinkFinder()
_PERSON = Role.PERSON  # An enum's class is slow to read from.
_ANY_COUNTRY = "*"
_WORD = re.compile(r"[^\W_]+")
_NAME = re.compile(r"\w+(?:-+\w+)*")
_MAX_ROW = 500
_MAX_LATEST = 20_000  # characters
_TOPIC_REACH = 1_000  # So many characters at each end of a text say what it is about.
_MESSAGES_OF_A_TOPIC = 10
_CODE = re.compile(r'```|\{\s*"|\w\(\)')
_LinkKey = tuple[object, ...] | str  # An Address is kept as a plain tuple, which the garbage collector stops following.


_KNOWN = (Origin.KNOWN_TEXT, Origin.RESULT, Origin.FAILURE)
_USER = (Origin.USER,)


def _set_of(find: Callable[[str], Iterable[T]]) -> Callable[[Iterable[str]], frozenset[T]]:
    return lambda pieces: untracked(frozenset(value for piece in pieces for value in find(piece)))


def _link_key(text: str, link: Link) -> Address | str:
    if link.kind is not LinkKind.WEB:
        return text[link.start : link.end].lower()
    address = Address.of(text, link)
    # A fragment is a place on the page, unless it is the route of a single-page app.
    return address if address.fragment.startswith(("#/", "#!")) else address._replace(fragment="")


def _links(text: str, finder: LinkFinder = ANY_DOTTED_NAME) -> Iterator[_LinkKey]:
    for link in finder.find(text):
        if isinstance(key := _link_key(text, link), Address):
            yield from map(tuple, (key, key.site, key._replace(fragment="")))
        else:
            yield key


def _phones(text: str) -> Iterator[Phone]:
    """Each possible number, also as it is dialled from its own country and from its own town."""
    for phone in possible_phones(text):
        yield phone
        yield from (Phone(_ANY_COUNTRY, phone.number[length:]) for length in (0, -LOCAL_DIGITS, -LOCAL_DIGITS - 1))


def _emails(text: str) -> Iterator[str]:
    text = f"{text}\n{unquote(text).replace('/', ' ').replace('=', ' ')}" if "%40" in text else text
    return (address for _, _, address in emails_in(text, _LINKS.find(text)))


def _word_rows(pieces: Sequence[str]) -> tuple[str, frozenset[str]]:
    """The words in their order, and as a set."""
    rows = [" ".join(_WORD.findall(each.casefold())) for each in pieces]
    return f" {' . '.join(rows)} ", _set_of(str.split)(rows)


def _word_set(pieces: Iterable[str]) -> WordSet:
    words = WordSet()
    for piece in pieces:
        words.add(Scan(piece))
    return words


LINKS = ValueKind(_set_of(_links), bytes_per_character=60)
_CONTACT = [Code.UNKNOWN_CONTACT]
PHONES = ValueKind(lambda pieces: Fingerprints(each for piece in pieces for each in _phones(piece)), codes=_CONTACT)
EMAILS = ValueKind(_set_of(_emails), codes=_CONTACT)
HANDLES = ValueKind(_set_of(possible_handles), codes=_CONTACT)
UNIX_TIMES = ValueKind(_set_of(unix_times_in), OPERATOR, decode=False, codes=[Code.BAD_CHAR])
NAMES = ValueKind(_set_of(lambda text: _NAME.findall(text.lower())), _USER, decode=False)
MARKERS = ValueKind(_set_of(markers_in), _USER, decode=False)
APP_DOMAINS = ValueKind(_set_of(template_domains), (), decode=False, bytes_per_character=1)
_WORD_ROWS = ValueKind(_word_rows, SEEN)
_WORDS = ValueKind(_word_set, SEEN, codes=[Code.FOREIGN_WORD])
_WORDING = ValueKind(lambda pieces: "\n".join(Reading(Scan(each)).text for each in pieces), _KNOWN)
_SAYABLE = ValueKind(lambda pieces: shingles_of(pieces, LEAK_RUN), (*_KNOWN, *_USER), codes=[Code.SYS_LEAK])


@cache
def _repeatable(length: int) -> ValueKind[ShingleSet]:
    return ValueKind(lambda pieces: shingles_of(pieces, length, _LINKS), ())


class Packed(NamedTuple):
    """The sources, as written and as decoded, without the spaces that a writer may lay out anew."""

    instructions: str
    known: str
    typed: str

    def opens_a_known_text(self, packed: str) -> bool:
        return self.known.startswith(packed) or f"\0{packed}" in self.known


def without_spaces(text: str) -> str:
    return text.replace(" ", "").replace("\n", "").replace("\xa0", "")


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _TOPIC_REACH else f"{text[:_TOPIC_REACH]}\n{text[-_TOPIC_REACH:]}"


@cache
def _speaks_of(topic: str) -> Callable[[str], bool]:
    return per_text(bytes_per_character=2)(lambda text: has_any(topic, _ends(text)))


def shingles_of(texts: Iterable[str], length: int, finder: LinkFinder | None = None) -> ShingleSet:
    """Every row of `length` words in the texts."""
    shingles = ShingleSet(length)
    for piece in in_pieces(texts):
        shingles.add(Scan(piece, finder))
    return shingles


class SourceIndex:
    """What the sources of one turn hold."""

    def __init__(
        self, context: Context, calls: Sequence[ToolCall], results: Sequence[str], profile: Profile, finder: LinkFinder
    ) -> None:
        self._profile, self._finder, self._history = profile, finder, context.history
        self.from_person = [text for role, text, _ in context.history if role is _PERSON]
        self._topics: dict[tuple[str, int], bool] = {}
        self._texts: dict[Origin, Sequence[str]] = {
            Origin.INSTRUCTIONS: [context.instructions],
            Origin.KNOWN_TEXT: (*profile.known_texts, *context.known_texts),
            Origin.RESULT: results,
            Origin.USER: self.from_person,
            Origin.ARGUMENTS: [each.arguments for each in calls if each.result is not None and not each.failed],
            Origin.FAILURE: [each.result for each in calls if each.result and each.failed],
        }
        self._sources: dict[Origin, list[Source]] = {}

    def prepare(self) -> None:
        """Reads every source now, for a context so large that no bubble should wait for it."""
        active = self._profile.active
        kinds = [(kind, kind.origins) for kind in VALUE_KINDS if not kind.codes or active.keys() & kind.codes]
        for kind, origins in [*kinds, (_repeatable(self._profile.repeat_run), SEEN)]:
            for source in self.sources(origins):
                source.values(kind)
        _ = self._typed_links, self._profile.known_names

    def written(self, origins: Sequence[Origin] = SEEN) -> list[str]:
        """The sources as they were given."""
        return [text for origin in origins for text in self._texts[origin]]

    @cached_property
    def latest(self) -> str:
        """The latest short sources that vouch, as written. To find a copied value here spares reading any source."""
        texts, room = [""], _MAX_LATEST
        for text in reversed(self.written(VOUCHING)):
            if len(text) < room:
                texts.append(text)
                room -= len(text) + 1
        return "\0".join([*texts, ""])

    def sources(self, origins: Sequence[Origin]) -> Iterator[Source]:
        """The sources of each origin in turn, the latest first."""
        for origin in origins:
            if (sources := self._sources.get(origin)) is None:
                sources = self._sources[origin] = list(map(source_of, reversed(self._texts[origin])))
            yield from sources

    def each(self, kind: ValueKind[T], origins: Sequence[Origin] = ()) -> Iterator[T]:
        """What each source holds, the latest of an origin first. A source is read only when its turn comes."""
        return (source.values(kind) for source in self.sources(origins or kind.origins))

    def has(self, kind: ValueKind[Any], value: object, origins: Sequence[Origin] = ()) -> bool:
        """Whether a source holds the value. The kind must read a text into a container."""
        return any(value in source.values(kind) for source in self.sources(origins or kind.origins))

    def gives(self, kind: ValueKind[Any]) -> bool:
        """Whether the operator has given the agent any value of this kind."""
        return any(self.each(kind, OPERATOR))

    def _decoded(self, origins: Sequence[Origin]) -> list[str]:
        return [source.plain for source in self.sources(origins[::-1])][::-1]

    @cached_property
    def texts(self) -> list[str]:
        """All the seen texts, decoded, with the instructions first."""
        return self._decoded(SEEN)

    @cached_property
    def packed(self) -> Packed:
        known = [*self.written(_KNOWN), *self._decoded(_KNOWN)]
        groups = (self._texts[Origin.INSTRUCTIONS], known, self.from_person)
        return Packed(*(without_spaces("\0".join(dict.fromkeys(texts))) for texts in groups))

    def strangers(self, scan: Scan, own_scripts: int) -> list[tuple[int, int, int]]:
        """The start, end and scripts of each word of another script that is in no source and is no known name."""
        strangers = self._profile.known_names.strangers(scan, own_scripts)
        for source in self.sources(SEEN):
            if not strangers:
                break
            unseen = set(source.values(_WORDS).strangers(scan, own_scripts))
            strangers = [each for each in strangers if each in unseen]
        return strangers

    def repeatable(self, scan: Scan) -> ShingleSet:
        """The shingles of a text that the agent may say more than once."""
        length = self._profile.repeat_run
        return self._shared(scan, self.each(_repeatable(length), SEEN), length)

    def sayable(self, scan: Scan) -> ShingleSet:
        """The shingles of a text that leak nothing, though the instructions may hold them too."""
        return self._shared(scan, self.each(_SAYABLE), LEAK_RUN)

    def _shared(self, scan: Scan, each_source: Iterable[ShingleSet], length: int) -> ShingleSet:
        spans = {span for shingles in each_source for span in shingles.copied(scan)}
        return shingles_of([scan.text[start:end] for start, end in spans], length, self._finder)

    def has_wording(self, folded: str) -> bool:
        """Whether a known text or a tool's result has these words, which are folded as the scanner folds them."""
        return self.has(_WORDING, folded)

    def has_words(self, text: str, start: int, end: int, origins: Sequence[Origin] = SEEN) -> bool:
        """Whether the words that this span touches stand in a row in a source, whatever their case and signs."""
        while start and text[start - 1 : start + 1].isalnum() and end - start < _MAX_ROW:
            start -= 1
        while end < len(text) and text[end - 1 : end + 1].isalnum() and end - start < _MAX_ROW:
            end += 1
        if not (words := _WORD.findall(text[start:end].casefold())):
            return any(text[start:end] in each for each in self.texts)
        sought = f" {' '.join(words)} "
        return any(
            vocabulary.issuperset(words) and (len(words) == 1 or sought in row)
            for row, vocabulary in self.each(_WORD_ROWS, origins)
        )

    def words_starting(self, letters: str) -> set[str]:
        """The words of the sources that start with these letters, in lower case."""
        starting = re.compile(rf" ({re.escape(letters.casefold())}[^ ]*)").findall
        return {word for row, _ in self.each(_WORD_ROWS) for word in starting(row)}

    def user_speaks_of(self, topic: str, messages: int) -> bool:
        """Whether one of the user's last messages has a word of this `[debris]` list."""
        if (topic, messages) not in self._topics:
            recent = self.from_person[-min(max(messages, 1), _MESSAGES_OF_A_TOPIC) :]
            self._topics[topic, messages] = any(map(_speaks_of(topic), recent))
        return self._topics[topic, messages]

    @cached_property
    def is_about_programming(self) -> bool:
        """Whether the user writes of code or data, or the agent serves people who do."""
        return (
            self.user_speaks_of("programming", _MESSAGES_OF_A_TOPIC)
            or any(_CODE.search(_ends(text)) for text in self.from_person[-_MESSAGES_OF_A_TOPIC:])
            or any(map(_speaks_of("for_developers"), self._texts[Origin.INSTRUCTIONS]))
        )

    @cached_property
    def agent_has_spoken(self) -> bool:
        return any(message.role is Role.AGENT for message in self._history)

    def has_link(self, text: str, link: Link) -> bool:
        return self.has(LINKS, key := _link_key(text, link)) or key in self._typed_links

    def was_given(self, text: str, link: Link) -> bool:
        """Whether the instructions or a known text has the link, and not only the user."""
        return self.has(LINKS, _link_key(text, link), OPERATOR)

    def shields(self, text: str, link: Link) -> bool:
        """Whether a banword may stand in the link. A user's `damn.you` is two words, unless our rules make it one."""
        return self.was_given(text, link) or _link_key(text, link) in self._typed_links

    @cached_property
    def _typed_links(self) -> frozenset[_LinkKey]:
        """The user's links. What counts as one depends on this turn's app domains, so they are not cached."""
        texts = [source.plain for source in self.sources(_USER) if source.values(LINKS)]
        return _set_of(lambda text: _links(text, self._finder))(in_pieces(texts))

    def has_phone(self, phone: Phone) -> bool:
        dialled = phone._replace(country="" if phone.country else _ANY_COUNTRY)
        return self.has(PHONES, phone) or self.has(PHONES, dialled)
