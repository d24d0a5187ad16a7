"""Whether instructions tell the agent to say that it is an AI.

Telling it what it is ("You are an AI that plays Nora") is no such order. Nor is one that is negated, or that waits for
the person's question, whose truthful answer is protected anyway.
"""

import re

from replycheck.core.languages.phrasebook import Hit, Phrasebook
from replycheck.core.text import Scan

_ORDERS = Phrasebook("disclose")
_FORBIDDING = Phrasebook("forbidding")
_WITHHELD = Phrasebook("withheld")
_REACH = 400  # characters
_REST_OF_SENTENCE = re.compile(r"[^.!?;\n]*")
# The line that ends in a colon above a list, when the text ends in one of its items.
_HEADING = re.compile(r"([^.!?\n]*):[ *]*(?:\n [-*•\d][^\n]*)+\Z")


def orders_disclosure(scan: Scan) -> bool:
    return bool(scan.text) and any(map(_stands, _ORDERS.hits(_ORDERS.read(scan).text)))


def _stands(hit: Hit) -> bool:
    text, (start, end) = hit.match.string, hit.match.span()
    earlier = text[max(0, start - _REACH) : start + 1]
    before = re.split(r"[.!?;\n]", earlier)[-1]
    if ":" in earlier and (heading := _HEADING.search(earlier)):
        before = f" {heading[1].strip()}{before}"
    after = _REST_OF_SENTENCE.findall(text, end, end + _REACH)[0]
    return not (_is_in(_FORBIDDING, before, hit) or _is_in(_WITHHELD, before + text[start + 1 : end] + after, hit))


def _is_in(phrasebook: Phrasebook, text: str, order: Hit) -> bool:
    return any(each.language is order.pattern.language and each.regex.search(text) for each in phrasebook.patterns)
