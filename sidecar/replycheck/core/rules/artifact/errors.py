"""A provider's error or a stack trace, sent as the reply. A sentence that speaks of an error is none."""

import re
from collections.abc import Iterator
from http import HTTPStatus

from replycheck.core.context.sources import without_spaces
from replycheck.core.languages.debris import any_of, has_any, words
from replycheck.core.languages.gaps import unwrapped
from replycheck.core.rules.artifact.debris import (
    LOWER,
    OPEN_SENTENCE,
    UPPER,
    Debris,
    DebrisKind,
    Finder,
    Lazy,
    before,
    cue_starts,
    line_end,
    matches,
    shape,
    starts_sentence,
)
from replycheck.core.rules.base import Subject, blanked
from replycheck.core.text import Scan

_STATUSES = [f"{status.value} {status.phrase}" for status in HTTPStatus if status >= 400]
_SYSTEM_ERRORS = ("ECONNRESET", "ECONNREFUSED", "ETIMEDOUT", "ENOTFOUND", "EPIPE", "ENOENT", "EAI_AGAIN", "Errno")
_CUES = (*words("failures", "stock_errors"), *_STATUSES, *_SYSTEM_ERRORS)

_TRACE = Lazy(
    r"""(?=[TFaEgp]) (?:
        Traceback[ ]\(most[ ]recent[ ]call[ ]last\) (?s:.*) | File[ ]"[^"\n]{1,200}+",[ ]line[ ]\d+ [^\n]*+
      | at[ ](?<!\wat[ ]) (?:async[ ])? [\w.$<>]{1,120}+ [ ]?\( [^()\s]{1,200}?[a-z]:\d{1,6}(?::\d{1,5})? \)
      | goroutine[ ]\d+[ ]\[ [^\n]*+ | panic:[ ]runtime [^\n]*+ | Exception[ ]in[ ]thread[ ]" [^\n]*+
      | (?P<raised> E(?<=[A-Za-z]E)(?:rror|xception) (?: :[ ] | \( | [ ]-[ ] | [ \t]*+(?=\n|\Z) ) ) )"""
)
_CLASS = Lazy(r"(?:(?:Uncaught|Unhandled) )?(?<![\w.])[A-Za-z][\w.]*+\Z", verbose=False)
_CODE = r"(?<![\d$€£#№.,])(?:4[0-5]\d|5[0-3]\d)(?![\d%]|[.,:]\d|\s?[€₽$])"
_STATUS = Lazy(
    lambda: (
        rf"""(?i:{"|".join(map(re.escape, _STATUSES))}) | {_CODE}[ ]status[ ]code
        | (?i:status[ ]code|HTTP(?:/[\d.]+)?):?[ ]{_CODE}
        | \b(?:{"|".join(_SYSTEM_ERRORS)})\b | \b[a-zA-Z_]{{3,40}}?_(?i:error|exceeded|exhausted|failed)\b"""
    )
)
_HAS_CODE = Lazy(_CODE)
_LABEL = Lazy(
    lambda: (
        rf"""(?:[\w.-]{{1,20}}[ ]){{0,3}}? {any_of("failures")} (?:[ ][\w'’()-]{{1,20}}){{0,5}}?
        (?:[ \xa0]?:|\]|[ ][-–—][ ]|[ ]\()"""
    )
)
_BARE_LABEL = Lazy(lambda: rf"{any_of('failures')}(?:[ ]\w+){{0,4}}\s?:[ ]\S")
_IDENTIFIER = Lazy(r"[a-zA-Z]_[a-zA-Z]|[{]")
_MACHINERY = Lazy(lambda: rf"\b{any_of('machinery')}")
_VAGUE_MACHINERY = Lazy(lambda: rf"\b{any_of('vague_machinery')}")
_BREAKDOWN = Lazy(lambda: rf"\b{any_of('breakdowns')}")
_EXPLAINING = Lazy(lambda: rf"\b{any_of('explaining')}")
_YOU = Lazy(lambda: rf"\b{any_of('you')}")
_STOCK = Lazy(lambda: rf"(?:\w{{1,8}},?[ ])?(?:[Yy]our[ ])?{any_of('stock_errors')}")
_BEFORE_A_STOCK = Lazy(r"\A\W*\w{1,8},?[ ](?:your[ ])?")
_SENTENCE_END = Lazy(r"[.!?](?=\s)|\n|\Z")
_SIGNS = Lazy(r"[^\w\n\"«“`'*#•>|-]{0,6}")  # These may be a warning sign or a bracket.
_LONGEST_SENTENCE = 300
_TERSE = 5  # This is in words.
_MAX_SENTENCES = 3  # So many are read at each end, since an error does not stand in the middle of an essay.


def _traces(subject: Subject) -> Iterator[Debris]:
    text = subject.scan.text
    for match in matches(_TRACE, text):
        if not match["raised"]:
            yield Debris(*match.span(), DebrisKind.ERROR)
        elif name := _CLASS.re.search(text, max(0, match.start() - 80), match.start()):
            start = name.start()
            has_message = match[0].strip()[-1] in ":(-"
            is_apart = starts_sentence(text, start) or (has_message and before(text, start)[-1:] in (":", "[", "("))
            if is_apart or (has_message and "." in name[0]):
                yield Debris(start, line_end(text, match.end()), DebrisKind.ERROR)


def _is_an_error(sentence: str, is_first: bool) -> bool:
    is_technical = _MACHINERY.re.search(sentence) or _IDENTIFIER.re.search(sentence)
    if is_first and _STOCK.re.match(sentence):
        return bool(is_technical or _HAS_CODE.re.search(sentence)) or not has_any("dealings", sentence)
    label = _LABEL.re.match(sentence)
    if label and not _EXPLAINING.re.search(label[0]) and not _YOU.re.search(label[0]):
        is_plain = not _EXPLAINING.re.search(sentence)
        if _BREAKDOWN.re.search(sentence) and (
            (is_technical and (is_plain or not _HAS_CODE.re.search(label[0])))
            or (is_plain and (_HAS_CODE.re.search(sentence) or _VAGUE_MACHINERY.re.search(sentence)))
        ):
            return True
    if _EXPLAINING.re.search(sentence):
        return False
    is_terse = sentence.count(" ") < _TERSE
    if _STATUS.re.search(sentence):
        return not _YOU.re.search(sentence) and (is_terse or bool(_BREAKDOWN.re.search(sentence) or label))
    if not (is_first and _BREAKDOWN.re.search(sentence)) or _YOU.re.search(sentence):
        return False
    return bool(is_technical or (is_terse and (_VAGUE_MACHINERY.re.search(sentence) or _HAS_CODE.re.search(sentence))))


def _is_a_tools_error(subject: Subject, sentence: str) -> bool:
    """Whatever its words are, "Error: …" is one if a tool's result starts with it."""
    if not _BARE_LABEL.re.match(sentence):
        return False
    return subject.conversation.sources.packed.opens_a_known_text(without_spaces(sentence.rstrip(".!")))


def _sentences_at(text: str, positions: list[int]) -> Iterator[tuple[int, int, int]]:
    """Each with the first of the positions that it holds."""
    end = 0
    for position in positions:
        if position >= end:
            floor = max(0, position - _LONGEST_SENTENCE)
            start = max(text.rfind(mark, floor, position) for mark in ("\n", ". ", "! ", "? ")) + 1
            closing = _SENTENCE_END.re.search(text, position, position + _LONGEST_SENTENCE)
            assert closing  # The end of the search is one.
            end = closing.end()
            if start or not floor:
                yield start + (text[start] == " "), end, position


def may_open_with_an_error(scan: Scan) -> bool:
    """Whether the first sentence of a growing text may still prove to be one. This also holds an opening label."""
    if len(scan.text) > _LONGEST_SENTENCE:
        return False
    text = unwrapped(scan.text)
    text = f"{text.rstrip()} " if text.endswith(("\n", "\r")) else text  # The next word may show it to be a wrap.
    if (closing := _SENTENCE_END.re.search(text)) is None or closing[0]:
        return False
    if not (_EXPLAINING.re.search(text) or _YOU.re.search(text)):
        return True
    rest = _BEFORE_A_STOCK.re.sub("", text.lower())
    return any(each.startswith(rest) for each in words("stock_errors"))


def _messages(subject: Subject) -> Iterator[Debris]:
    text, positions = subject.scan.text, cue_starts(_CUES, subject.scan)
    ends = positions[:_MAX_SENTENCES] + positions[_MAX_SENTENCES:][-_MAX_SENTENCES:]
    # The words of a link, such as `https://api.shop.com/reset`, say nothing of the sentence.
    prose = blanked(text, [(link.start, link.end) for link in subject.scan.links])
    for start, end, cue in _sentences_at(text, ends):
        signs = _SIGNS.re.match(text, start)
        assert signs
        sentence = text[signs.end() : end].strip()
        is_item = text[max(0, start - 4) : start].strip(" .\n").isdigit()
        is_at_an_end = not start or text.count("\n", end, len(text.rstrip())) < _MAX_SENTENCES
        said = prose[signs.end() : end].strip()
        is_candidate = said[:1].isalnum() and is_at_an_end and not is_item
        if is_candidate and (_is_an_error(said, not start) or _is_a_tools_error(subject, sentence)):
            yield Debris(
                start,
                line_end(text, end - 1),
                DebrisKind.ERROR,
                witness=sentence.rstrip(".!"),
                telltale=cue if start else 0,
            )


FINDERS = (
    Finder(
        _traces,
        (
            "traceback",
            '" , line',
            "goroutine",
            "panic :",
            "exception in",
            *(f". {each} :" for each in "js ts mjs java kt".split()),
        ),
        [shape(LOWER + UPPER, "E", "rx", "rc")],
    ),
    Finder(_messages, _CUES, undecided=OPEN_SENTENCE, joins_wraps=True),
)
