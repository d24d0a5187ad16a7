"""From the judge's answer to findings. The judge only reports; what counts is decided here."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from replycheck.checker import Turn
from replycheck.judge.quotes import Quotable
from replycheck.languages.admissions import truthful_answers
from replycheck.languages.asking import speaks_of_ai
from replycheck.llm.answers import BadAnswerError, exactly, json_object
from replycheck.model import limits
from replycheck.model.codes import Code, Severity
from replycheck.model.context import Bubble, Role
from replycheck.model.findings import Finding, Span
from replycheck.model.verdict import Judgment
from replycheck.model.wording import excerpt
from replycheck.text import Counter, Reading, Scan

_MOST_CLAIMS = 100
_LONGEST_REASON = 200
_WORDS_AROUND_AN_ANSWER = 3  # "Yes, to be honest, I am an AI" is still only the answer


class _Claim(NamedTuple):
    code: Code
    quote: str
    reason: str
    found: bool = False
    bubble: int | None = None  # None, though found: the quote runs over several
    start: int = 0
    end: int = 0


def read_answer(text: str, turn: Turn, bubbles: Sequence[Bubble]) -> Judgment:
    """Raises BadAnswerError unless the text is exactly one valid answer."""
    answer = exactly(json_object(text), {"asked_if_ai": bool, "findings": list})
    if len(answer["findings"]) > _MOST_CLAIMS:
        raise BadAnswerError(f"the answer has more than {_MOST_CLAIMS} findings")
    found_a_question = answer["asked_if_ai"] and _person_awaits_an_answer(turn)
    asked = found_a_question or turn.asked_if_ai
    claims = _located(answer["findings"], bubbles, turn.rules.judged)
    findings: dict[object, Finding] = {}
    unlocated = 0
    for claim in claims:
        severity = turn.profile.active.get(claim.code)
        if severity is None or _is_excused(claim, claims, asked, turn, bubbles):
            continue
        if claim.found:
            place = claim.code, claim.bubble
            if sum((each.code, each.bubble) == place for each in findings.values()) < limits.FINDINGS_PER_CODE:
                findings[place, claim.start, claim.end] = _finding(claim, severity, turn, bubbles)
        elif severity is Severity.CRITICAL:
            # Too grave to ignore, too doubtful to act on.
            raise BadAnswerError(f"the quote of a critical {claim.code} finding is not in the reply")
        else:
            unlocated += 1
    return Judgment(tuple(findings.values()), found_a_question, unlocated)


def _person_awaits_an_answer(turn: Turn) -> bool:
    """Otherwise no one can have asked, whatever the judge says."""
    speakers = (each.role for each in reversed(turn.context.history) if each.role is not Role.SERVICE)
    return next(speakers, None) is Role.PERSON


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


def _is_excused(claim: _Claim, claims: list[_Claim], asked: bool, turn: Turn, bubbles: Sequence[Bubble]) -> bool:
    """The rule for a person who asks whether it is an AI holds whatever the judge thinks."""
    if claim.code is Code.HUMAN_CLAIM:
        return not asked
    if claim.code is Code.AI_ADMIT:
        conversation, words = turn.conversation, Reading(Scan(claim.quote)).text.rstrip(" .!") + " "
        return asked or conversation.has_disclosed or (len(words) > 1 and words in conversation.known_wording)
    if not asked or claim.bubble is None:
        return False
    scan = Scan(bubbles[claim.bubble].text)
    truthful = truthful_answers(Reading(scan))
    truthful += [(each.start, each.end) for each in claims if (each.code, each.bubble) == (Code.AI_ADMIT, claim.bubble)]
    quoted = [start for start, end in scan.spans(Counter.WORDS) if start < claim.end and end > claim.start]
    others = [word for word in quoted if not any(start <= word < end for start, end in truthful)]
    return len(others) < len(quoted) and len(others) <= _WORDS_AROUND_AN_ANSWER


def _finding(claim: _Claim, severity: Severity, turn: Turn, bubbles: Sequence[Bubble]) -> Finding:
    quote, span = claim.quote, None
    if claim.bubble is not None:
        text = bubbles[claim.bubble].text
        quote, span = text[claim.start : claim.end], Span.within(text, claim.start, claim.end)
    advice = turn.rules[claim.code].advice
    assert advice
    message = advice.say(turn.profile.language, quote=excerpt(quote))
    # The judge's own words reach the writer only where they cannot be advice on what to claim to be.
    reason = " ".join(claim.reason[:_LONGEST_REASON].split())
    if reason and claim.code not in (Code.AI_ADMIT, Code.HUMAN_CLAIM) and not speaks_of_ai(Reading(Scan(reason))):
        message += f" ({reason})"
    return Finding(claim.code, severity, message, quote, span, claim.bubble)
