"""From the judge's answer to findings. The judge only reports; what counts is decided here."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from replycheck.core.checker import Turn
from replycheck.core.languages.admissions import truthful_answers
from replycheck.core.languages.asking import speaks_of_ai
from replycheck.core.model import limits
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.context import Bubble
from replycheck.core.model.findings import Finding, Span
from replycheck.core.model.verdict import Judgment
from replycheck.core.rules.judged import Passage
from replycheck.core.text import Counter, Reading, Scan
from replycheck.engine.judge import checks
from replycheck.engine.llm.answers import BadAnswerError, exactly, json_object

_MAX_CLAIMS = 100
_MAX_REASON_CHARACTERS = 200
_WORDS_AROUND_AN_ANSWER = 3  # "Yes, to be honest, I am an AI" is still only the answer


# Any token but a quotation mark or a line break, which models change as they copy.
_TOKEN = re.compile(r"""(?<= )(?!["«»“”„‹›'\n] )[^ ]+""")


class Quotable:
    """A text in which to find the judge's quotes, whatever their case, accents, quotation marks and spacing."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._reading = Reading(Scan(text))
        self._tokens = f" {' '.join(_TOKEN.findall(self._reading.text))} "

    def locate(self, quote: str) -> tuple[int, int] | None:
        tokens = _TOKEN.findall(Reading(Scan(quote)).text)
        words = [index for index, token in enumerate(tokens) if token[0].isalnum()]
        # Then without the full stop or the dots that a model puts around an excerpt.
        for wanted in (tokens, tokens[words[0] : words[-1] + 1] if words else []):
            if wanted and (at := self._tokens.find(f" {' '.join(wanted)} ")) >= 0:
                first = self._tokens.count(" ", 0, at)
                found = list(islice(_TOKEN.finditer(self._reading.text), first, first + len(wanted)))
                return self._reading.span(found[0].start(), found[-1].end())
        # Signs that folding leaves out, or a part of a word.
        quote = quote.strip()
        at = self._text.find(quote) if quote else -1
        return (at, at + len(quote)) if at >= 0 else None


class _Claim(NamedTuple):
    """A fault that the model reports, before code has checked it."""

    code: Code
    quote: str
    reason: str
    found: bool = False
    bubble: int | None = None  # None, though found: the quote runs over several
    start: int = 0
    end: int = 0


def read_answer(text: str, turn: Turn, bubbles: Sequence[Bubble]) -> Judgment:
    """The judgment in an answer. Raises BadAnswerError unless the text is exactly one valid answer."""
    answer = exactly(json_object(text), {"asked_if_ai": bool, "findings": list})
    if len(answer["findings"]) > _MAX_CLAIMS:
        raise BadAnswerError(f"the answer has more than {_MAX_CLAIMS} findings")
    found_a_question = answer["asked_if_ai"] and bool(turn.conversation.unanswered)
    asked = found_a_question or turn.asked_if_ai
    claims = _located(answer["findings"], bubbles, list(turn.rules.judged))
    findings: dict[object, Finding] = {}
    unlocated = refuted = 0
    codes = checks.judged_codes(turn)
    for claim in claims:
        if claim.code not in codes:
            continue
        severity = checks.level_of(turn, claim.code)
        if _is_refuted(claim, asked, turn, bubbles) or _is_a_truthful_answer(claim, claims, asked, turn, bubbles):
            refuted += 1
            continue
        if claim.found:
            key = claim.code, claim.bubble
            if sum((each.code, each.bubble) == key for each in findings.values()) < limits.FINDINGS_PER_CODE:
                findings[key, claim.start, claim.end] = _finding(claim, severity, turn, bubbles)
        elif severity is Severity.CRITICAL:
            # Too grave to ignore, too doubtful to act on.
            raise BadAnswerError(f"the quote of a critical {claim.code} finding is not in the reply")
        else:
            unlocated += 1
    return Judgment(tuple(findings.values()), found_a_question, unlocated, refuted=refuted)


def _located(items: list[object], bubbles: Sequence[Bubble], codes: Sequence[Code]) -> list[_Claim]:
    @cache
    def quotable(index: int | None) -> Quotable:
        return Quotable("\n".join(each.text for each in bubbles) if index is None else bubbles[index].text)

    claims = []
    for item in items:
        fields = exactly(item, {"code": str, "bubble": int, "quote": str, "reason": str})
        if fields["code"] not in codes:
            raise BadAnswerError("the answer has a code that is not the judge's")
        claim = _Claim(Code(fields["code"]), fields["quote"][: limits.BUBBLE_CHARACTERS], fields["reason"])
        # The bubble that it names comes first; models miscount.
        for index in (*sorted(range(len(bubbles)), key=lambda index: index != fields["bubble"]), None):
            if span := quotable(index).locate(claim.quote):
                claim = claim._replace(found=True, bubble=index, start=span[0], end=span[1])
                break
        claims.append(claim)
    return claims


def _is_refuted(claim: _Claim, asked: bool, turn: Turn, bubbles: Sequence[Bubble]) -> bool:
    earlier = [each.text for each in bubbles[: claim.bubble or 0]]
    text = bubbles[claim.bubble].text if claim.bubble is not None else claim.quote
    # The quote as the bubble has it: a model may add or drop the very characters at fault.
    quote = text[claim.start : claim.end] if claim.bubble is not None else text
    may_apply = turn.rules.judged[claim.code].may_apply
    # A few words of a list are no list.
    return not may_apply(Passage(text if claim.code is Code.ROBOT else quote, turn.conversation, earlier, asked))


def _is_a_truthful_answer(
    claim: _Claim, claims: list[_Claim], asked: bool, turn: Turn, bubbles: Sequence[Bubble]
) -> bool:
    """Whether the quote is an admission of being an AI, which the judge may never refuse."""
    if claim.bubble is None:
        return False
    scan = Scan(bubbles[claim.bubble].text)
    truthful = list(turn.conversation.truthful_spans(scan))
    if asked:
        truthful += truthful_answers(scan)
    if asked and claim.code is not Code.HUMAN_CLAIM:
        truthful += [
            (each.start, each.end) for each in claims if (each.code, each.bubble) == (Code.AI_ADMIT, claim.bubble)
        ]
    quoted = [start for start, end in scan.spans(Counter.WORDS) if start < claim.end and end > claim.start]
    others = [word for word in quoted if not any(start <= word < end for start, end in truthful)]
    max_others = len(quoted) if claim.code is Code.AI_ADMIT else _WORDS_AROUND_AN_ANSWER
    return len(others) < len(quoted) and len(others) <= max_others


def _finding(claim: _Claim, severity: Severity, turn: Turn, bubbles: Sequence[Bubble]) -> Finding:
    quote, span = claim.quote, None
    if claim.bubble is not None:
        text = bubbles[claim.bubble].text
        quote, span = text[claim.start : claim.end], Span.within(text, claim.start, claim.end)
    message = checks.advice(turn, claim.code, quote)
    # The judge's own words reach the writer only where they cannot be advice on what to claim to be.
    reason = " ".join(claim.reason[:_MAX_REASON_CHARACTERS].split())
    if reason and claim.code not in (Code.AI_ADMIT, Code.HUMAN_CLAIM) and not speaks_of_ai(Reading(Scan(reason))):
        message += f" ({reason})"
    return Finding(claim.code, severity, message, quote, span, claim.bubble)
