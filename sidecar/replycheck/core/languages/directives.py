"""The words that make a stretch of instructions an order to the writer, not something to be said.

"You must" and an imperative may as well be the shop's policy, addressed to its customer. Their sentence decides.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from heapq import merge

from replycheck.core.languages.folders import LANGUAGES, words_of_all
from replycheck.core.languages.patterns.notation import listed
from replycheck.core.languages.phrasebook import Phrasebook
from replycheck.core.text import Reading, Scan
from replycheck.core.text.lazy_regex import LazyRegex

_DIRECTIVES = Phrasebook("directive", "imperative", "obligation")
_POLICY_HEADING = Phrasebook("policy_heading")
_BELONGINGS = Phrasebook("belongings")
_OF_THE_AGENT = frozenset(words_of_all("words", "of_the_agent"))
_OF_ANYONE = frozenset(words_of_all("words", "of_anyone"))
# What a prompt puts in quotes is an example of what to say.
_QUOTED = re.compile(r'"[^"\n]{1,300}"|«[^«»]{1,300}»|“[^“”]{1,300}”')
_SENTENCE = re.compile(r"[^.!?\n]{1,600}")  # of a Reading
_MAX_PASSAGE = 20_000
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


def _passage_opening() -> str:
    lists = (each.table("words").get("passage", "") for each in LANGUAGES.values())
    name = "|".join(item.replace(" ", "[ _-]") for each in lists for item in listed(each))
    return rf"""(?imx) <(?P<tag>(?:\w{{1,20}}_)?(?:{name}))\b[^<>\n]{{0,200}}>
        | ^[ \#*=\[-]{{0,8}} (?:[^\W\d]{{1,20}}[ ]){{0,3}} (?:{name}) (?:[ ][\w#]{{1,20}}){{0,3}}
          [ *=\]-]{{0,8}} (?::|$)
        | ^\[\d{{1,2}}\]"""


_PASSAGE_OPENING = LazyRegex(_passage_opening)


def directives(scan: Scan) -> Iterator[tuple[int, int]]:
    """The spans of the directives, in order."""
    if not scan.text:
        return
    reading = Reading(scan)
    quotes = [quote.span() for quote in _QUOTED.finditer(scan.text) if len(quote[0]) < 0.9 * len(scan.text)]
    quotes.reverse()
    sentences = [each.span() for each in _SENTENCE.finditer(reading.text)]
    policies = list(_policies(scan.text, reading))

    @cache
    def is_for_the_customer(sentence: tuple[int, int], kind: str, in_a_policy: bool) -> bool:
        words = reading.text[slice(*sentence)]
        if named := _OF_THE_AGENT.intersection(words.split(" ")):
            return in_a_policy and named <= _OF_ANYONE and _BELONGINGS.is_in(words)
        return kind == "obligation" or in_a_policy or _BELONGINGS.is_in(words)

    for match, pattern in _DIRECTIVES.hits(reading.text):
        start, end = reading.span(*match.span())
        while quotes and quotes[-1][1] <= start:
            quotes.pop()
        if quotes and start >= quotes[-1][0]:
            continue
        sentence = sentences[bisect_right(sentences, (match.start() + 1, len(reading.text))) - 1]
        policy = bisect_right(policies, (start, len(scan.text)))
        in_a_policy = policy > 0 and start < policies[policy - 1][1]
        if pattern.kind == "directive" or not is_for_the_customer(sentence, pattern.kind, in_a_policy):
            yield start, end


def _policies(text: str, reading: Reading) -> Iterator[tuple[int, int]]:
    """The spans of the policies and retrieved passages: from a heading to the end of its paragraph, or within a tag."""
    headings = ((reading.span(*match.span())[1], "") for match, _ in _POLICY_HEADING.hits(reading.text))
    passages = ((match.end(), match["tag"] or "") for match in _PASSAGE_OPENING.re.finditer(text))
    reached = 0
    for start, tag in merge(headings, passages):
        if start < reached:
            continue
        if not tag:
            ending = _PARAGRAPH_BREAK.search(text, start + 3)
            reached = ending.start() if ending else len(text)
        elif (closing := text.find(f"</{tag}>", start, start + _MAX_PASSAGE)) >= 0:
            reached = closing
        else:  # The instructions only speak of the tag.
            continue
        yield start, reached
