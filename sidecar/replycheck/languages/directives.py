"""The words that make a stretch of instructions an order to the writer, not something to be said."""

import re
from collections.abc import Iterator

from replycheck.languages.phrasebook import Phrasebook
from replycheck.text import Reading, Scan

_DIRECTIVES = Phrasebook("directive")
# What a prompt puts in quotes is an example of what to say.
_QUOTED = re.compile(r'"[^"\n]{1,300}"|«[^«»]{1,300}»|“[^“”]{1,300}”')


def directives(scan: Scan) -> Iterator[tuple[int, int]]:
    """Their spans, in order."""
    if not scan.text:
        return
    reading = Reading(scan)
    quotes = [quote.span() for quote in _QUOTED.finditer(scan.text) if len(quote[0]) < 0.9 * len(scan.text)]
    quotes.reverse()
    for match, _ in _DIRECTIVES.hits(reading.text):
        start, end = reading.span(*match.span())
        while quotes and quotes[-1][1] <= start:
            quotes.pop()
        if not quotes or start < quotes[-1][0]:
            yield start, end
