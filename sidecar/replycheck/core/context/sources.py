"""The index of what the sources hold. They are the seen texts: the instructions, known texts and user messages.

To index another kind of value, declare a `ValueKind` and give `SourceIndex` a property that merges it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import unquote

from replycheck.core.context.formats import decoded
from replycheck.core.context.instructions import LEAK_RUN
from replycheck.core.context.profile import Profile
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
from replycheck.core.text import Link, LinkFinder, LinkKind, Scan, ShingleSet, WordSet, untracked
from replycheck.core.text.cache import per_text
from replycheck.core.text.pieces import in_pieces
from replycheck.core.text.urls import Address

T = TypeVar("T")

_LINKS = LinkFinder()
_ANY_COUNTRY = "*"
_WORD = re.compile(r"[^\W_]+")
_NAME = re.compile(r"\w+(?:-+\w+)*")
_MAX_ROW = 500
_TOPIC_REACH = 1_000  # So many characters at each end of a text say what it is about.
_MESSAGES_OF_A_TOPIC = 10
_CODE = re.compile(r'```|\{\s*"|\w\(\)')
_LinkKey = tuple[object, ...] | str  # An Address is kept as a plain tuple, which the garbage collector stops following.


class Origin(Enum):
    """Where a source comes from, which decides the kinds of value that it vouches for."""

    INSTRUCTIONS = auto()
    KNOWN_TEXT = auto()
    RESULT = auto()  # It is that of a tool call that did not fail.
    USER = auto()
    ARGUMENTS = auto()  # They are those of a call that did not fail. The agent wrote them, and the tool took them.
    FAILURE = auto()  # It is the result of a call that failed. Its words may be said, but it vouches for no value.


OPERATOR = (Origin.INSTRUCTIONS, Origin.KNOWN_TEXT, Origin.RESULT)
VOUCHING = (*OPERATOR, Origin.USER)
SEEN = (*VOUCHING, Origin.FAILURE)
_KNOWN = (Origin.KNOWN_TEXT, Origin.RESULT, Origin.FAILURE)
_USER = (Origin.USER,)


class ValueKind(Generic[T]):
    """One kind of value: how it is read from the pieces of a text, and which sources vouch for it.

    `of` reads one text. The result is cached across turns, so a turn reads only the texts that are new in it.
    """

    def __init__(
        self,
        read: Callable[[Sequence[str]], T],
        origins: Sequence[Origin] = VOUCHING,
        *,
        decode: bool = True,
        bytes_per_character: int = 30,
    ) -> None:
        @per_text(bytes_per_character)
        def of(written: str) -> T:
            return read(list(in_pieces([decoded(written) if decode else written])))

        self.of = of
        self.origins = origins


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


LINKS = ValueKind(_set_of(_links), bytes_per_character=60)
PHONES = ValueKind(lambda pieces: Fingerprints(phone for piece in pieces for phone in _phones(piece)))
EMAILS = ValueKind(_set_of(_emails))
HANDLES = ValueKind(_set_of(possible_handles))
WORD_ROWS = ValueKind(
    lambda pieces: tuple(" ".join(_WORD.findall(each.casefold())) for each in pieces), SEEN, bytes_per_character=10
)
UNIX_TIMES = ValueKind(_set_of(unix_times_in), OPERATOR, decode=False)
NAMES = ValueKind(_set_of(lambda text: _NAME.findall(text.lower())), _USER, decode=False)
MARKERS = ValueKind(_set_of(markers_in), _USER, decode=False)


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


def shingles_of(texts: Iterable[str], length: int, finder: LinkFinder | None = None) -> ShingleSet:
    """Every row of `length` words in the texts."""
    shingles = ShingleSet(length)
    for piece in in_pieces(texts):
        shingles.add(Scan(piece, finder))
    return shingles


class SourceIndex:
    """What the sources of one turn hold. Each part is merged when a rule first needs it, and kept for the turn."""

    def __init__(self, context: Context, calls: Sequence[ToolCall], profile: Profile, finder: LinkFinder) -> None:
        self._profile, self._finder, self._history = profile, finder, context.history
        self.from_person = [message.text for message in context.history if message.role is Role.PERSON]
        self._topics: dict[tuple[str, int], bool] = {}
        self._by_origin: dict[Origin, Sequence[str]] = {
            Origin.INSTRUCTIONS: [context.instructions],
            Origin.KNOWN_TEXT: (*profile.known_texts, *context.known_texts),
            Origin.RESULT: [each.result for each in calls if each.result and not each.failed],
            Origin.USER: self.from_person,
            Origin.ARGUMENTS: [each.arguments for each in calls if each.result is not None and not each.failed],
            Origin.FAILURE: [each.result for each in calls if each.result and each.failed],
        }

    def prepare(self) -> None:
        """Builds every part now, for a context so large that no bubble should wait for it."""
        _ = self.words, self.repeatable, self.sayable, self.names, self.markers, self.packed, self._links, self._rows
        if Code.UNKNOWN_CONTACT in self._profile.active:
            _ = self._phones, self.emails, self.handles, self.given_contacts
        if self._profile.persona.channel == "voice":
            _ = self.unix_times

    def written(self, origins: Sequence[Origin] = SEEN) -> list[str]:
        """The sources as they were given."""
        return [text for origin in origins for text in self._by_origin[origin]]

    @property
    def gives_links(self) -> bool:
        return bool(self._operator_links)

    @cached_property
    def given_contacts(self) -> set[ValueKind[Any]]:
        """The kinds of contact of which the operator has given the agent any."""
        kinds: list[ValueKind[Any]] = [PHONES, EMAILS]
        return {kind for kind in kinds if any(self._each(kind, OPERATOR))}

    def each(self, kind: ValueKind[T], origins: Sequence[Origin] = ()) -> Iterator[T]:
        """What each source holds, the latest of an origin first. A source is read only when its turn comes."""
        return (kind.of(text) for origin in origins or kind.origins for text in reversed(self._by_origin[origin]))

    def has(self, kind: ValueKind[Any], value: object, origins: Sequence[Origin] = ()) -> bool:
        """Whether a source holds the value. The kind must read a text into a container."""
        return any(value in held for held in self.each(kind, origins))

    def _each(self, kind: ValueKind[T], origins: Sequence[Origin] = ()) -> list[T]:
        return list(map(kind.of, self.written(origins or kind.origins)))

    def _union(self, kind: ValueKind[frozenset[T]], origins: Sequence[Origin] = ()) -> frozenset[T]:
        return untracked(frozenset().union(*self._each(kind, origins)))

    @cached_property
    def known(self) -> list[str]:
        """The known texts, decoded."""
        return list(map(decoded, self.written(_KNOWN)))

    @cached_property
    def texts(self) -> list[str]:
        """All the sources, decoded, with the instructions first."""
        return [*map(decoded, self._by_origin[Origin.INSTRUCTIONS]), *self.known, *map(decoded, self.from_person)]

    @cached_property
    def packed(self) -> Packed:
        instructions, known = self._by_origin[Origin.INSTRUCTIONS], self.written(_KNOWN)
        groups = (instructions, [*known, *self.known], self.from_person)
        return Packed(*(without_spaces("\0".join(dict.fromkeys(texts))) for texts in groups))

    @cached_property
    def words(self) -> WordSet:
        words = WordSet()
        for text in in_pieces((*self.texts, *self._profile.persona.known_names)):
            words.add(Scan(text))
        return words

    @cached_property
    def repeatable(self) -> ShingleSet:
        """The shingles that the agent may say more than once."""
        return shingles_of(self.texts, self._profile.repeat_run, self._finder)

    @cached_property
    def sayable(self) -> ShingleSet:
        """The shingles that leak nothing, though the instructions may hold them too."""
        return shingles_of(self.texts[1:], LEAK_RUN)

    def has_words(self, text: str, start: int, end: int) -> bool:
        """Whether the words that this span touches stand in a row in a source, whatever their case and signs."""
        while start and text[start - 1 : start + 1].isalnum() and end - start < _MAX_ROW:
            start -= 1
        while end < len(text) and text[end - 1 : end + 1].isalnum() and end - start < _MAX_ROW:
            end += 1
        if not (words := _WORD.findall(text[start:end].casefold())):
            return any(text[start:end] in each for each in self.texts)
        row, vocabulary = self._rows
        return vocabulary.issuperset(words) and (len(words) == 1 or f" {' '.join(words)} " in row)

    def words_starting(self, letters: str) -> set[str]:
        """The words of the sources that start with these letters, in lower case."""
        return set(re.findall(rf" ({re.escape(letters.casefold())}[^ ]*)", self._rows[0]))

    @cached_property
    def _rows(self) -> tuple[str, frozenset[str]]:
        rows = [row for each in self._each(WORD_ROWS) for row in each]
        return f" {' . '.join(rows)} ", _set_of(str.split)(rows)

    @cached_property
    def names(self) -> frozenset[str]:
        """The user's words that could be a name on an app domain."""
        return self._union(NAMES)

    @cached_property
    def markers(self) -> frozenset[str]:
        """The template markers that the user typed."""
        return self._union(MARKERS)

    def user_speaks_of(self, topic: str, messages: int) -> bool:
        """Whether one of the user's last messages has a word of this `[debris]` list."""
        if (topic, messages) not in self._topics:
            recent = self.from_person[-min(max(messages, 1), _MESSAGES_OF_A_TOPIC) :]
            self._topics[topic, messages] = any(has_any(topic, _ends(text)) for text in recent)
        return self._topics[topic, messages]

    @cached_property
    def is_about_programming(self) -> bool:
        """Whether the user writes of code or data, or the agent serves people who do."""
        return (
            self.user_speaks_of("programming", _MESSAGES_OF_A_TOPIC)
            or any(_CODE.search(_ends(text)) for text in self.from_person[-_MESSAGES_OF_A_TOPIC:])
            or any(has_any("for_developers", _ends(text)) for text in self._by_origin[Origin.INSTRUCTIONS])
        )

    @cached_property
    def agent_has_spoken(self) -> bool:
        return any(message.role is Role.AGENT for message in self._history)

    @cached_property
    def unix_times(self) -> frozenset[str]:
        return self._union(UNIX_TIMES)

    def has_link(self, text: str, link: Link) -> bool:
        return _link_key(text, link) in self._links

    def was_given(self, text: str, link: Link) -> bool:
        """Whether the instructions or a known text has the link, and not only the user."""
        return _link_key(text, link) in self._operator_links

    def shields(self, text: str, link: Link) -> bool:
        """Whether a banword may stand in the link. A user's `damn.you` is two words, unless our rules make it one."""
        return (key := _link_key(text, link)) in self._operator_links or key in self._typed_links

    @cached_property
    def _links(self) -> frozenset[_LinkKey]:
        return untracked(self._operator_links.union(self._typed_links, *self._each(LINKS, _USER)))

    @cached_property
    def _operator_links(self) -> frozenset[_LinkKey]:
        return self._union(LINKS, OPERATOR)

    @cached_property
    def _typed_links(self) -> frozenset[_LinkKey]:
        """The user's links. What counts as one depends on this turn's app domains, so they are not cached."""
        return _set_of(lambda text: _links(text, self._finder))(in_pieces(map(decoded, self.from_person)))

    def has_phone(self, phone: Phone) -> bool:
        return phone in self._phones or phone._replace(country="" if phone.country else _ANY_COUNTRY) in self._phones

    @cached_property
    def _phones(self) -> Fingerprints:
        return Fingerprints(others=self._each(PHONES))

    @cached_property
    def emails(self) -> frozenset[str]:
        return self._union(EMAILS)

    @cached_property
    def handles(self) -> frozenset[str]:
        return self._union(HANDLES)
