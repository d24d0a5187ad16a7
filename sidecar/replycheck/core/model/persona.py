"""Who the agent is and how it writes: the keys of NAME.persona.toml and of the Persona message."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from itertools import chain
from typing import Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from replycheck.core.model import schema
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.errors import FieldError, shown

MAX_FALLBACK_CHARACTERS = 2_000
_CHANNEL_CHARACTERS = {"whatsapp": 4_096, "telegram": 4_096}  # Their APIs refuse a longer text.


@dataclass(frozen=True, slots=True)
class Quota:
    """An absent limit is no limit; 0 allows none."""

    per_message: int | None = None
    per_window: int | None = None
    window: int = 0  # agent messages, the one being checked included

    def __post_init__(self) -> None:
        if self.per_window is not None and not self.window:
            raise FieldError("per_window", "needs `window`, the number of messages that it covers")


@dataclass(frozen=True, slots=True)
class Length:
    enabled: bool = True
    min_words: int | None = None
    max_words: int | None = None
    max_characters: int | None = None

    def __post_init__(self) -> None:
        if self.max_characters == 0:
            raise FieldError("max_characters", "0 would refuse every text; leave it out for no limit of your own")
        if self.min_words is not None and self.max_words is not None and self.min_words > self.max_words:
            raise FieldError("min_words", f"{self.min_words} is above max_words, {self.max_words}")


@dataclass(frozen=True, slots=True)
class Persona:
    description: str = ""
    language: str = ""
    emoji: Quota = Quota()
    question: Quota = Quota()
    interjection: Quota = Quota()
    abbreviation: Quota = Quota()
    length: Length = Length()
    script: str = ""
    known_names: tuple[str, ...] = ()
    allowed_chars: str = ""
    extra_interjections: tuple[str, ...] = ()
    extra_abbreviations: tuple[str, ...] = ()
    banword_sets: tuple[str, ...] = ()  # empty: every set
    codes: Mapping[Code, Severity] = field(default_factory=dict, hash=False)
    # None is "not set", so that a persona that extends another can also turn a key off.
    extends: str = ""
    disclosed: bool | None = None
    channel: Literal["chat", "markdown", "voice", "whatsapp", "telegram"] | None = None
    gender: Literal["female", "male"] | None = None
    address: Literal["formal", "informal"] | None = None
    follow_language: bool | None = None
    known_texts: tuple[str, ...] = ()
    when_asked_if_ai: Literal["answer", "handoff"] | None = None
    use_llm_validation: bool | None = None
    fallback: str = ""
    timezone: str = ""
    stream_before_judge: bool | None = None
    shadow: bool | None = None

    def __post_init__(self) -> None:
        if len(self.fallback) > MAX_FALLBACK_CHARACTERS or self.fallback.isspace():
            raise FieldError("fallback", f"expected a text of up to {MAX_FALLBACK_CHARACTERS:,} characters")
        _ = self.zone

    @property
    def zone(self) -> tzinfo | None:
        """Raises FieldError if `timezone` names none."""
        try:
            return ZoneInfo(self.timezone) if self.timezone else None
        except (ZoneInfoNotFoundError, ValueError, OSError, ImportError, TypeError):
            expected = "expected the IANA name of a time zone, such as Europe/Paris"
            raise FieldError("timezone", f"{expected}, got {shown(self.timezone)}") from None

    @property
    def characters(self) -> int:
        """The length of all its texts, with one more character for each."""
        lists = (self.known_names, self.extra_interjections, self.extra_abbreviations, self.banword_sets)
        texts = chain(
            (self.description, self.allowed_chars, self.language, self.script, self.fallback), self.known_texts, *lists
        )
        return sum([len(text) + 1 for text in texts])

    @property
    def max_characters(self) -> int | None:
        """The longest bubble: by its own `length`, or else the longest that its channel delivers."""
        own = self.length.max_characters if self.length.enabled else None
        return own or _CHANNEL_CHARACTERS.get(self.channel or "")

    @property
    def primary_language(self) -> str:
        """`fr` for `fr-BE`."""
        return self.language.strip().lower().replace("_", "-").partition("-")[0]


def extended(parent: Persona, keys: Mapping[str, Any]) -> Persona:
    """A table is merged key by key, and any other value replaces the parent's. Raises FieldError."""
    merged = schema.plain(parent)
    for key, value in keys.items():
        if key == "codes":  # so that `repeat` overrides `REPEAT`
            value = schema.plain(schema.build(Persona, {key: value}).codes)
        is_table = isinstance(value, Mapping) and isinstance(merged.get(key), dict)
        merged[key] = {**merged[key], **value} if is_table else value
    return schema.build(Persona, merged | {"extends": ""})


def given_keys(persona: Persona) -> dict[str, Any]:
    """The keys that an inline persona sets. One that is left out cannot be told from one at its default."""

    def differing(table: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
        return {
            key: differing(value, usual[key]) if isinstance(value, dict) else value
            for key, value in table.items()
            if value != usual.get(key)
        }

    return differing(schema.plain(persona), schema.plain(Persona()))
