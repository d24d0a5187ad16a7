"""Mending punctuation: em dashes, rows of ! and ?, and the smileys and bullets that a voice cannot say."""

from collections.abc import Sequence

from replycheck.core.entities.calendar_words import names_a_time
from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.sentences import SMILEY

Spans = Sequence[tuple[int, int]]

GAP = " \t\xa0\u202f\u2009"
_FIGURE = LazyRegex(r"[$€£₽]?\d")
_LAST_FIGURE = LazyRegex(r"\d\s?(?:[$€£₽%°]|\w{1,2})?\Z")
_LAST_WORD = LazyRegex(r"\w*\Z")
_FIRST_WORD = LazyRegex(r"\w*")
_LOOK_AROUND = 20


def mend_signs(text: str, faults: Spans) -> str:
    for start, end in reversed(faults):
        quote = text[start:end]
        if not quote.strip("!?"):
            text = text[:start] + "".join(dict.fromkeys(quote)) + text[end:]
        elif SMILEY.fullmatch(quote):
            text = without(text, start, end)
        elif quote[0] in "—•":
            left, right = text[:start].rstrip(GAP), text[end:].lstrip(GAP)
            before, after = text[max(0, start - _LOOK_AROUND) : start], text[end : end + _LOOK_AROUND]
            hyphen = _hyphen(before, after) if quote[0] == "—" else ""
            text = left + (hyphen or _in_place_of_a_dash(left[-1:] or "\n", right[:1])) + right
    return text.strip()


def without(text: str, start: int, end: int) -> str:
    """The text less an emoji or a smiley. One that parted two sentences, or two figures, leaves a mark."""
    left, right = text[:start].rstrip(GAP), text[end:].lstrip(GAP)
    if left[-1:] in "\n(«“" or right[:1] in "\r\n.,…)":
        return left + right
    if right[0] in "!?:;»”":
        return left + text[end:]  # French keeps its space.
    if left[-1].isdigit() and right[0].isdigit():
        return f"{left}, {right}"
    return f"{left}. {right}" if left[-1].islower() and right[0].isupper() else f"{left} {right}"


def _hyphen(before: str, after: str) -> str:
    """The hyphen, with its spaces, for a dash that may be a range, a route, a minus or a missing value.

    A comma would turn "Monday—Friday" into two days. There is none for a dash that only makes a pause.
    """
    left, right = before.rstrip(GAP), after.lstrip(GAP)
    last, first = _LAST_WORD.re.findall(left)[0], _FIRST_WORD.re.findall(right)[0]
    is_a_figure = _FIGURE.re.match(right)
    if (is_a_figure or names_a_time(first)) and (_LAST_FIGURE.re.search(left) or names_a_time(last)):
        return "-" if left == before else " - "
    if left[-1:] in "\n(":
        return "-" if is_a_figure and right == after else ""
    if is_a_figure:
        return " -" if left != before and right == after else " - "
    if left.endswith(":") and right[:1] in "\r\n":
        return " -"
    return " - " if all(len(word) > 1 and word[0].isupper() for word in (last, first)) else ""


def _in_place_of_a_dash(last: str, following: str) -> str:
    if last in "\n(«“" or following in "\r\n.,;:!?)»”":
        return ""
    if following.isdigit() and last.isdigit():
        return "; "  # A comma would make one figure of the two.
    return " " if last in ".,;:!?…" else ", "
