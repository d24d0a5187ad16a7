"""Slots that were never filled, in the notations that use neither square nor angle brackets."""

import re
from collections.abc import Iterator

from replycheck.core.languages.debris import any_of, words
from replycheck.core.rules.artifact.debris import (
    LOWER,
    UPPER,
    Debris,
    DebrisKind,
    Finder,
    Lazy,
    before,
    follows_lead,
    is_quoted,
    matches,
    shape,
    words_in,
)
from replycheck.core.rules.base import Subject

_NOTATION = Lazy(
    r"""(?=[{%$*_XХxLlDMYJД]) (?:
        \{ (?<![\w^}\\)\]]\{) (?: (?P<numbered>\d?) | (?P<named>[^\W\d]{3}[\w '’|:.\[\]-]{0,50}+) ) \}
      | % (?<![\w%]%) (?<!\d\s%) (?: (?:\d\$)?[sd@](?![\w'’]) | \.\df\b | [^\W\d]\w{2,30}+% | %\w{2,30}+%% )
      | \$ (?<![\w$]\$) (?P<variable>[A-Za-z][A-Za-z_]{2,30}+) (?![\w$({^\\])
      | \*\|\w{2,30}+\|\* | __(?<!\w__)[A-Z][A-Z_]{2,30}__ | _(?<![\w]_)_{2,30}+(?P<blank>)(?!\w)
      | (?P<crosses> [XХ](?<!\w.)[XХ]{0,9}+ (?:[-/.,:\ ][XХ]{2,6}+){0,5}+ | x(?<=[$€£]x)x{1,5}+(?:[.,]xx)? ) (?!\w)
      | (?P<date> (?:DD|MM|YYYY|JJ|ДД) (?:[-/.](?:DD|MM|YYYY|AAAA|ММ|ГГГГ)){2} )
      | [Ll]orem[ ]ipsum[ ]dolor )"""
)
_UNIT = Lazy(r"\s?(?:[€₽%]|euros?\b|руб|dollars\b)")
_MASKED = Lazy(r"[-. ]?\d")
_ROUND = Lazy(r"\( (?<!\w\() (?P<inside> [^\W\d]{3,20}+ (?:[ '’_]{1,2}\w{1,20}+){0,6}+ ) \)")
_ORDER = Lazy(lambda: rf"(?i:ins[eé]r|встав|à[ ]compl)|{any_of('fill_verbs')}.*[ ](?:here|ici|здесь)$")
_NUMBERED_SPEAKER = Lazy(lambda: rf"(?:{any_of('person_roles')}|[Pp]erson)[ ]\d\b")
# English may end a question on the word that leads to its answer: "which order it is from (order ID)".
_STRANDED = Lazy(
    r"""(?i) \b(?:which|what|where|who) (?:[ ][\w'’]++){0,4}? [ ](?:is|are|was|it|this|that|you|they|it['’]s|we|I)
        (?:[ ][\w'’]++){0,6}? (?<!\bthink) [ ](?:from|for|in|to|with|on|at|under|is|are) [ ] \Z"""
)
_CLAUSE = 80  # characters
_ROUND_CUES = (
    *(f"{slot} )" for slot in words("slots")),
    *(f"( {word}" for word in words("fill_verbs", "person_roles") | {"name", "title", "nom", "имя", "название"}),
)


def _is_slot(text: str, match: re.Match[str]) -> bool:
    if match.lastgroup is None:
        return True
    start, end = match.span()
    preceding = before(text, start)
    if match.lastgroup in ("variable", "named"):
        named = words_in(match[0])
        is_known = words("slots", "fill_verbs").intersection(named)
        if match.lastgroup == "variable":  # $HOME and $PATH are a shell's
            return bool(is_known) and (len(is_known) == len(named) or not match[0].isupper() or "first" in named)
        return bool(is_known) or follows_lead(preceding)
    if match.lastgroup == "date":  # The format that the user is asked to use is no fault.
        return preceding.endswith((" on", " for", " le", " du", " на")) and "format" not in text[end : end + 9]
    if match.lastgroup == "crosses":  # A century, a kiss, an unknown or a masked card is no fault.
        if preceding[-1:] in ("$", "€", "£") or (len(match[0]) > 1 and _UNIT.re.match(text, end)):
            return text[end : end + 1] != "$" and (
                len(match[0]) > 1 or text[end : end + 2].strip(" .,!") == "" or text[end + 1 : end + 2].isalpha()
            )
        is_masked = _MASKED.re.match(text, end) or preceding.rstrip("-. ")[-1:].isdigit()
        return len(match[0]) > 3 and not is_masked and "format" not in preceding and "формат" not in preceding
    return follows_lead(preceding) and not (match.lastgroup == "numbered" and "set" in preceding)


def _in_notation(subject: Subject) -> Iterator[Debris]:
    text = subject.scan.text
    for match in matches(_NOTATION, text):
        if _is_slot(text, match) and not is_quoted(text, *match.span()):
            yield Debris(*match.span(), DebrisKind.PLACEHOLDER)


def _in_round_brackets(subject: Subject) -> Iterator[Debris]:
    """An aside can be left out of its sentence, and a slot cannot."""
    text = subject.scan.text
    for match in matches(_ROUND, text):
        inside, preceding = match["inside"], before(text, match.start())
        is_needed = follows_lead(preceding) or (preceding[-1:] == "," and text[match.end() : match.end() + 1] in ".!?")
        if is_needed:
            named = words_in(inside)
            is_needed = named[0] in words("slots") or named[-1] in words("slots")
            is_needed = is_needed and not _STRANDED.re.search(text, max(0, match.start() - _CLAUSE), match.start())
        if is_needed or _ORDER.re.match(inside) or (_NUMBERED_SPEAKER.re.match(inside) and "'" in inside):
            yield Debris(*match.span(), DebrisKind.PLACEHOLDER)


FINDERS = (
    Finder(
        _in_notation,
        ("{", "% s", "% @", "% d", "* |", "__", "lorem ipsum", "yyyy", "/ aaaa", "гггг", "$ x", "€ x", "£ x"),
        [shape("%$", LOWER + UPPER + UPPER.lower()), shape("XХ", "XХ"), shape("%", "123.", "$012")],
    ),
    Finder(_in_round_brackets, _ROUND_CUES),
)
