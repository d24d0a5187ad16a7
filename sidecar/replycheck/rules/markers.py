"""Searching a bubble for signs, which mean nothing inside a link."""

import re
from collections.abc import Iterator

from replycheck.text import Scan


def outside_links(pattern: re.Pattern[str], scan: Scan) -> Iterator[re.Match[str]]:
    links = list(reversed(scan.links))
    for match in pattern.finditer(scan.text):
        while links and links[-1].end <= match.start():
            links.pop()
        if not links or match.start() < links[-1].start:
            yield match
