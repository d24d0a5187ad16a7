"""What is in a seen text is no debris, unless it was never there to be said."""

import re

from replycheck.core.context.conversation import Conversation
from replycheck.core.context.sources import without_spaces
from replycheck.core.entities.markers import is_meant_as_written
from replycheck.core.languages.debris import words
from replycheck.core.rules.artifact.debris import Debris, DebrisKind, words_in
from replycheck.core.rules.artifact.null_literals import NULL_LITERALS

# One bubble may have this many characters of seen text searched. What is left after that counts as unseen.
_MAX_SEARCHED = 10_000_000
_CARD_SEPARATOR = "<START>"
_ERRORS = ("Traceback(", '{"error', "{'error")
_ERROR_LEAD = 30  # So many characters, such as a key or a status, may come before the error in a result.
_NO_VALUE = re.compile(rf"""[:=]["']?(?:{"|".join(NULL_LITERALS)})""")


class Exemptions:
    """The debris of one bubble that a source holds too, and that is therefore no fault."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._answers: dict[tuple[str, DebrisKind], bool] = {}
        self._searched = 0

    def cover(self, text: str, debris: Debris) -> bool:
        if debris.kind is DebrisKind.PLACEHOLDER and is_meant_as_written(text, debris.start):
            return True
        key = debris.witness or text[debris.start : debris.end], debris.kind
        if key not in self._answers:
            self._answers[key] = self._searched < _MAX_SEARCHED and self._is_seen(*key)
        return self._answers[key]

    def _is_seen(self, quote: str, kind: DebrisKind) -> bool:
        seen, packed = self._conversation.sources.packed, without_spaces(quote)
        self._searched += sum(map(len, seen))
        if kind is DebrisKind.VOID:  # A tool's `"date": null` is where the fault came from.
            given = (seen.instructions, seen.known)
            return packed.lower() in seen.typed.lower() or any(
                packed in _NO_VALUE.sub("", each) for each in given if packed in each
            )
        if packed in seen.typed:
            return True
        if kind is DebrisKind.CARD or packed == _CARD_SEPARATOR:
            return False
        if packed in seen.known:
            return kind not in (DebrisKind.ERROR, DebrisKind.OBJECT) or not self._is_raw_result(packed, kind)
        # "Greet them with: Hello [name]" asks for a name.
        is_template = kind is DebrisKind.PLACEHOLDER and not words("slots", "fill_verbs").isdisjoint(words_in(quote))
        return not is_template and packed in seen.instructions

    def _is_raw_result(self, packed: str, kind: DebrisKind) -> bool:
        """Whether it is a tool's result itself, or the error in one, and not a sample in the middle of an article."""
        sources = self._conversation.sources
        known = sources.packed.known
        place = known.find(packed)
        opening = known.rfind("\0", 0, place) + 1
        is_error = kind is DebrisKind.ERROR and (place - opening <= _ERROR_LEAD or known.startswith(_ERRORS, opening))
        return (place == opening or is_error) and not sources.is_about_programming
