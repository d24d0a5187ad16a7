"""Payment card numbers: an issuer's range and length, a card's grouping, Luhn's check digit, and what it is called."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from types import SimpleNamespace
from typing import Literal, NamedTuple

from replycheck.core.entities.words import any_of, words
from replycheck.core.text.shapes import DIGIT, HYPHEN, SPACE, ShapeSet

_GAP = HYPHEN + SPACE + "."
_WIDE_GAP = HYPHEN + SPACE
SHAPES = ShapeSet(
    [DIGIT] * 12,
    [*[DIGIT] * 4, _GAP, *[DIGIT] * 4],
    [*[DIGIT] * 4, SPACE, _WIDE_GAP, DIGIT + SPACE, *[DIGIT] * 3],
)

_MIN_DIGITS, _MAX_DIGITS = 12, 19
_MIN_GROUP, _MAX_GROUPS = 4, 5
_GROUP_LENGTHS = (4, 6, 8)  # The last group may have any length.
_REACH = 90
_MAX_ROW = 2_000
_MAX_PLACES = 8
_DOUBLED = str.maketrans(DIGIT, "0246813579")

# "named": the words just before it say that it is a card. "payment": its clause speaks of a card or of paying.
Label = Literal["named", "payment", "reference", ""]


class Candidate(NamedTuple):
    """A number that may be a card. It is masked even if it is not certain enough to be refused."""

    start: int
    end: int
    is_card: bool


@cache
def _patterns() -> SimpleNamespace:
    def listed(*names: str) -> str:
        return rf"\b{any_of(word for name in names for word in words(name))}\b"

    number, link = listed("identifier"), listed("identifier", "label_links")
    return SimpleNamespace(
        run=re.compile(rf"[0-9]{{4,}}+(?:(?:[{_GAP}]|[{SPACE}][{_WIDE_GAP}][{SPACE}]?)[0-9]++)*+"),
        group=re.compile(r"[0-9]+"),
        issued=re.compile(
            r"""(?x) [3-6]\d{15} | [456]\d{18}       # ISO 7812 gives these to banks: Visa, Mastercard, Elo, Verve…
            | (?:5[06-8] | 6\d) \d{15,16}                                       # Maestro, UnionPay, Discover
            | (?:222[1-9] | 22[3-9]\d | 2[3-6]\d\d | 27[01]\d | 2720) \d{12}    # Mastercard
            | 220[0-5] \d{12,15}                                                # Mir, Borica
            | 3[47] \d{13}                                                      # American Express
            | 3(?:0[0-59]|[689]\d) (?:\d{11} | \d{14,16})                       # Diners Club
            | 35(?:2[89]|[3-8]\d) \d{13,15}                                     # JCB; an IMEI has 15 digits
            | 8[12] \d{14,17}                                                   # UnionPay, RuPay
            | (?:1946 | 8600 | 9051 | 9112 | 9417 | 9704 | 9762 | 9792 | 9860) \d{12}  # national schemes"""
        ),
        # Short Visa and Maestro numbers, UATP and old JCB. Barcodes, tickets and phone numbers look the same.
        rarely_issued=re.compile(r"4\d{12,17}|(?:5[06-8]|6\d)\d{10,13}|(?:1\d{3}|2131)\d{11}"),
        joined_before=re.compile(rf"(?:(?<!\\)\w|\\[^nrt]|\w-|/|\d{{4}}[{SPACE}]|[A-Z]{{2}}\d\d[{SPACE}])\Z"),
        joined_after=re.compile(rf"\w|[.-]\d|[{SPACE}](?!(?:0[1-9]|1[0-2])[2-4]\d(?![{SPACE}]?\d{{4}}))\d{{4}}(?!\d)"),
        date_or_code=re.compile(rf"(?:[{SPACE}]\d{{3,4}}(?![\w/])){{1,2}}(?![{SPACE}]\d{{4}})"),
        decimal=re.compile(r"(?<![\w,])\d+,\Z"),
        clause_end=re.compile(rf"[,;]|(?<=\w{{4}})[.!?]\s|\n\n|(?<=\d)\W*\n|{listed('clause_joiners')}"),
        word_edge=re.compile(r"(?<=[a-z])(?=[A-Z])|_|\\[nrt]"),
        named=re.compile(rf"{listed('card_name')}(?:\W+{link})*\W*\Z"),
        card_number=re.compile(rf"{listed('card_name')} {number}|{number} (?:\w+ ){{0,2}}{listed('card_name')}"),
        payment=re.compile(listed("card", "card_name")),
        other_card=re.compile(listed("other_card")),
        reference=re.compile(
            rf"(?:{number} (?!on |sur )(?:\w+ ){{0,2}})?{listed('reference')}(?P<tail>(?:\W+{link})*\W*)\Z"
        ),
        identifier=re.compile(rf"{number}|[#№]"),
    )


def passes_luhn(digits: str) -> bool:
    return (sum((digits[-1::-2] + digits[-2::-2].translate(_DOUBLED)).encode()) - ord("0") * len(digits)) % 10 == 0


def _label(lead: str, is_grouped: bool) -> Label:
    """A word such as "order" counts only if it names the number: "the card on your order is" names a card."""
    patterns = _patterns()
    clause = patterns.clause_end.split(patterns.word_edge.sub(" ", lead[-_REACH:]).lower())[-1]
    clause = patterns.other_card.sub("id", clause)
    if patterns.named.search(clause):
        return "named"
    is_payment = patterns.payment.search(clause)
    if (reference := patterns.reference.search(clause)) and not patterns.card_number.search(clause):
        if patterns.identifier.search(reference[0]):
            return "reference"
        if not (is_grouped or (is_payment and reference["tail"].strip(" *`"))):
            return "reference"
    return "payment" if is_payment else ""


def _numbers(text: str) -> Iterator[tuple[int, int, str]]:
    """Each row of groups with a card's length and check digit. A date or a security code may stand next to it."""
    patterns = _patterns()
    for run in patterns.run.finditer(text):
        if run.end() - run.start() < _MIN_DIGITS:
            continue
        groups = list(patterns.group.finditer(text, *run.span()))
        for place, first in enumerate(groups):
            digits = ""
            for group in groups[place : place + _MAX_GROUPS]:
                digits += group[0]
                if _MIN_DIGITS <= len(digits) <= _MAX_DIGITS and passes_luhn(digits):
                    yield first.start(), group.end(), digits
                if len(group[0]) not in _GROUP_LENGTHS or len(digits) >= _MAX_DIGITS:
                    break


def candidates(text: str) -> Iterator[Candidate]:
    if not SHAPES.is_in(text):
        return
    patterns = _patterns()
    for start, end, digits in _numbers(text):
        lead, is_grouped = text[max(0, start - _REACH) : start], end - start > len(digits)
        if lead.endswith("+") or (lead.endswith(".") and lead[-2:-1].isdigit()):
            continue  # It is a phone number, or the decimals of a number.
        is_common = bool(patterns.issued.fullmatch(digits))
        is_issued = is_common or bool(patterns.rarely_issued.fullmatch(digits))
        before, after = patterns.joined_before.search(lead[-5:]), patterns.joined_after.match(text, end)
        is_alone = not (before or after)
        if not is_common and (not is_alone or text[end : end + 2].strip().isdigit()):
            continue  # It is a part of a longer number.
        label = _label(lead, is_grouped)
        is_decimal = patterns.decimal.search(lead[-8:]) and not text.startswith(",", end)
        is_plain = is_common and is_alone and not is_decimal
        if is_grouped and (rest := patterns.date_or_code.match(text, end)):
            end = rest.end()
        if label == "named" or (label == "payment" and is_issued) or (is_plain and not label):
            yield Candidate(start, end, True)
        elif is_common or (is_issued and label != "reference"):
            yield Candidate(start, end, False)


def _heading(text: str, start: int) -> str:
    """The heading of the column that a value stands in, if the text is a table."""
    row, header = text[max(0, start - _MAX_ROW) : start].rpartition("\n")[2], text[:_MAX_ROW].partition("\n")[0]
    separator = max(",;\t|", key=header.count)
    headings, column = header.split(separator), row.count(separator)
    return headings[column] if start > len(header) and len(headings) > max(column, 1) else ""


def _labels_in(text: str, digits: str) -> Iterator[Label]:
    if digits[:_MIN_GROUP] in text:
        for place in islice(re.finditer(f"[{_GAP}]?".join(digits), text), _MAX_PLACES):
            lead = text[max(0, place.start() - _REACH) : place.start()]
            yield _label(lead, place[0] != digits) or _label(_heading(text, place.start()), False)


def is_card(text: str, candidate: Candidate, seen: Iterable[str]) -> bool:
    """What a seen text calls the number outweighs a guess from the bubble: a tool's `tracking_number` is no card."""
    written = text[candidate.start : candidate.end]
    digits = "".join(filter(str.isdigit, written))
    labels = {label for each in seen for label in _labels_in(each, digits)}
    if "named" in labels or _label(text[max(0, candidate.start - _REACH) : candidate.start], False) == "named":
        return True
    return candidate.is_card and ("reference" not in labels or "payment" in labels)
