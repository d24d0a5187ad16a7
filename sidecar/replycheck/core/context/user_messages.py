"""What the user's latest messages ask for and show: a language, a list, a repetition, a greeting, a group."""

from collections.abc import Iterator, Sequence
from itertools import islice

from replycheck.core.languages.agreement import forms_of
from replycheck.core.languages.courtesies import asks_for_a_text, greets, says_goodbye
from replycheck.core.languages.folders import LANGUAGES
from replycheck.core.languages.identifying import (
    ModelError,
    greeting_languages,
    language_of_message,
    possible_languages,
    requested_languages,
)
from replycheck.core.languages.questions import calls_for_a_list, is_question
from replycheck.core.languages.repetition import asks_to_repeat, stems_of
from replycheck.core.model.context import Message, Role
from replycheck.core.model.lazy import cached_property
from replycheck.core.text import Scan, untracked
from replycheck.core.text.pieces import in_pieces

_LAST_MESSAGES = 5
_MESSAGES_THAT_SHOW_A_GROUP = 3
_CHARACTERS_THAT_SHOW_A_GROUP = 1000
_CHARACTERS_OF_A_COURTESY = 200  # They are read at each end of a message.
_MESSAGES_OF_A_GOODBYE = 2


def _last_of_user(history: Sequence[Message]) -> Iterator[str]:
    """The texts of the user's last messages, the latest first."""
    return islice((each.text for each in reversed(history) if each.role is Role.PERSON), _LAST_MESSAGES)


def _ends_of(text: str) -> Scan:
    size = _CHARACTERS_OF_A_COURTESY
    return Scan(text if len(text) <= 2 * size else f"{text[:size]}\n{text[-size:]}")


def language_to_follow(history: Sequence[Message], own: str) -> str:
    """The language of the latest message that shows one, or else `own`."""
    try:
        return next(filter(None, (language_of_message(text, own) for text in _last_of_user(history))), own)
    except ModelError:  # WRONG_LANGUAGE reports it.
        return own


class UserMessages:
    """The user's side of one turn. Each fact is read when a rule first needs it."""

    def __init__(self, history: Sequence[Message], unanswered: Sequence[str]) -> None:
        self._history, self._unanswered = history, unanswered

    def prepare(self) -> None:
        """Reads now the facts whose cost grows with the messages."""
        _ = self.asks_to_repeat, self.asks_for_a_list, self.asked_stems, self.was_greeted

    @cached_property
    def asks_to_repeat(self) -> bool:
        return any(map(asks_to_repeat, in_pieces(self._unanswered)))

    @cached_property
    def asks_for_a_list(self) -> bool:
        return any(map(calls_for_a_list, in_pieces(self._unanswered)))

    @cached_property
    def asks_for_a_text(self) -> bool:
        """Whether one of the last messages asks for a text to be corrected, translated, read back or drafted."""
        return any(asks_for_a_text(_ends_of(text)) for text in _last_of_user(self._history))

    @cached_property
    def was_greeted(self) -> bool:
        """Whether the agent has greeted and answered the user, who has since neither left nor greeted anew."""
        spoken = [each for each in self._history if each.role in (Role.PERSON, Role.AGENT)]
        earlier = spoken[: len(spoken) - len(self._unanswered)]
        if not self._unanswered or not any(each.role is Role.PERSON for each in earlier):
            return False
        if any(greets(_ends_of(text)) for text in self._unanswered):
            return False
        if any(says_goodbye(_ends_of(each.text)) for each in spoken[max(0, len(earlier) - _MESSAGES_OF_A_GOODBYE) :]):
            return False
        return any(greets(_ends_of(each.text)) for each in earlier if each.role is Role.AGENT)

    def is_new_name(self, name: str) -> bool:
        """Whether the user has just given this name, having not been called by it yet."""
        is_given = any(word in text.casefold() for text in self._unanswered for word in name.casefold().split())
        return is_given and not any(name in each.text for each in self._history if each.role is Role.AGENT)

    @cached_property
    def asked_stems(self) -> frozenset[str]:
        """The stems of the words of the unanswered questions."""
        questions = filter(is_question, in_pieces(self._unanswered))
        return untracked(frozenset(stem for text in questions for stem in stems_of(text)))

    @cached_property
    def languages(self) -> set[str]:
        """The languages that the last messages are in, or ask for. Raises ModelError."""
        languages: set[str] = set()
        for text in _last_of_user(self._history):
            if not any(languages):  # A greeting counts until a later message shows a language.
                languages |= greeting_languages(text)
            languages |= possible_languages(text) | requested_languages(text)
        return languages

    @cached_property
    def speaks_for_a_group(self) -> bool:
        recent = islice(_last_of_user(self._history), _MESSAGES_THAT_SHOW_A_GROUP)
        text = "\n".join(each[:_CHARACTERS_THAT_SHOW_A_GROUP] for each in recent)
        return any(forms_of(code, "group_speaking").is_in(text) for code in LANGUAGES)
