"""Payment card numbers: an issuer's range and length, a card's grouping, and Luhn's check digit."""

import re
from collections.abc import Iterator
from functools import cache

from replycheck.text.shape_sets import DIGIT, HYPHEN, SPACE, ShapeSet
from replycheck.values.words import Labels

_GAP = HYPHEN + SPACE + "."
SHAPES = ShapeSet([*[DIGIT] * 4, DIGIT + _GAP, *[DIGIT] * 3])

_LABELS = Labels(card=5, reference=3)
_DOUBLED = str.maketrans(DIGIT, "0246813579")


@cache
def _written() -> re.Pattern[str]:
    # A group on either side makes it a part of something longer: an IBAN, a tracking number.
    return re.compile(
        rf"""(?ax) [2-6] (?: (?<![\w/+].) | (?<=\\[nt].) )
        (?<!\d[.,].) (?<!\w-.) (?<!\d{{4}}[{SPACE}].) (?<![A-Z]{{2}}\d\d[{SPACE}].) \d{{3}}
        (?: \d{{9,15}}
          | (?P<gap>[{_GAP}]) (?: \d{{6}} (?P=gap) \d{{4,5}}
                                | (?:\d{{4}}(?P=gap)){{2}} \d{{4}} (?P<more>(?P=gap)\d{{3}})?
                                | (?:\d{{4}}(?P=gap)){{2}} \d{{2,3}} ) )
        (?! \w | [.,-]\d | [{SPACE}]\d{{4}}(?!\d) )"""
    )


@cache
def _issued() -> re.Pattern[str]:
    return re.compile(
        r"""(?x) 4 (?:\d{15}|\d{18})                                                # Visa
        | (?:5[1-5]\d\d | 222[1-9] | 22[3-9]\d | 2[3-6]\d\d | 27[01]\d | 2720) \d{12}  # Mastercard
        | 220[0-4] \d{12,15}                                                        # Mir
        | 3[47] \d{13}                                                              # American Express
        | 3(?:0[0-5]|[689]\d) \d{11}                                                # Diners Club
        | 35(?:2[89]|[3-8]\d) \d{12}                                                # JCB; an IMEI has a digit less
        | (?:6011 | 64[4-9]\d | 6[25]\d\d) \d{12,15}                                # Discover, UnionPay
        | (?:50(?:18|20|38) | 5893 | 6304 | 6759 | 676[1-3]) \d{12,15}              # Maestro"""
    )


def passes_luhn(digits: str) -> bool:
    return (sum((digits[-1::-2] + digits[-2::-2].translate(_DOUBLED)).encode()) - ord("0") * len(digits)) % 10 == 0


def card_spans(text: str) -> Iterator[tuple[int, int]]:
    for match in _written().finditer(text) if SHAPES.is_in(text) else ():
        start = match.start()
        # Three more digits are the end of a long number, or the security code.
        for end in (match.end(), match.start("more")) if match["more"] else (match.end(),):
            digits = text[start:end].replace(match["gap"] or " ", "")
            if _issued().fullmatch(digits) and passes_luhn(digits) and _LABELS.before(text, start) != "reference":
                yield start, match.end()
                break
