"""Messages in the three languages of feedback."""

from typing import NamedTuple

_LONGEST_EXCERPT = 80


class Wording(NamedTuple):
    en: str
    fr: str
    ru: str

    def say(self, language: str, /, **values: object) -> str:
        """Any language but French and Russian gets English."""
        template = self.fr if language == "fr" else self.ru if language == "ru" else self.en
        return template.format_map(values)


def excerpt(text: str) -> str:
    """Text as it may stand inside a message: on one line, and short."""
    line = " ".join(text[: 4 * _LONGEST_EXCERPT].split())
    if len(line) <= _LONGEST_EXCERPT and len(text) <= 4 * _LONGEST_EXCERPT:
        return line
    return line[: _LONGEST_EXCERPT - 1] + "…"
