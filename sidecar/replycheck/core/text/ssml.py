"""SSML: which tags a speech engine accepts, and what it says of a text that has them."""

import html
import re
from typing import NamedTuple

from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.telegram import HIDDEN, Element

_ATTRIBUTES_OF = {
    "speak": "version xmlns xml:lang",
    "break": "time strength",
    "emphasis": "level",
    "prosody": "rate pitch volume range duration contour",
    "say-as": "interpret-as format detail language",
    "phoneme": "alphabet ph",
    "voice": "name gender age variant language languages xml:lang",
    "lang": "xml:lang",
    "audio": "src",
    "mark": "name",
    "sub": "alias",
    "w": "role",
    "p": "xml:lang",
    "s": "xml:lang",
}
TAGS = frozenset(_ATTRIBUTES_OF)
_ALSO_HTML = frozenset(("p", "s", "sub", "mark", "audio"))
_PAUSES = frozenset(("speak", "break", "audio", "p", "s"))

TAG = LazyRegex(
    rf"""<(?P<closes>/)?(?P<name>{"|".join(_ATTRIBUTES_OF)})
        (?P<attributes>(?:\s{{1,20}}[a-z:-]{{2,20}}=(?:"[^"<>\n]{{0,500}}"|'[^'<>\n]{{0,500}}')){{0,6}}+)
        [ ]?(?P<empty>/)?>""",
    re.VERBOSE,
)
_ATTRIBUTE = LazyRegex(r"""([a-z:-]+)=(["'])(.*?)\2""")
# A setting is too short and too plain to hold a link or an address.
_SETTING = LazyRegex(r"(?:[\w ,%+:()-]|\.(?![a-zA-Z]{2})){1,40}|https?://www\.w3\.org/2001/10/synthesis")
_ENTITY = LazyRegex(r"&(?:lt|gt|amp|quot|apos);")


class Markup(NamedTuple):
    elements: list[Element]  # An empty one is its own closing tag.
    entities: list[re.Match[str]]

    @property
    def tags(self) -> list[re.Match[str]]:
        return sorted({tag for each in self.elements for tag in (each.opening, each.closing)}, key=re.Match.start)


def parse(text: str) -> Markup:
    """The well-formed elements. Tags that HTML has too are SSML only with an attribute, or beside other SSML."""
    elements: list[Element] = []
    unclosed: list[re.Match[str]] = []
    for tag in filter(_is_valid, TAG.re.finditer(text)):
        if tag["empty"]:
            elements.append(Element(tag["name"], tag, tag))
        elif not tag["closes"]:
            unclosed.append(tag)
        elif unclosed and unclosed[-1]["name"] == tag["name"]:
            elements.append(Element(tag["name"], unclosed.pop(), tag))
    if not any(is_only_ssml(each.opening) for each in elements):
        return Markup([], [])
    return Markup(elements, list(_ENTITY.re.finditer(text)))


def is_only_ssml(tag: re.Match[str]) -> bool:
    return tag["name"] not in _ALSO_HTML or bool(tag["attributes"])


def as_spoken(text: str) -> str:
    """The text with no valid markup but the values that are heard or fetched. Its offsets stay as they are."""
    markup = parse(text)
    if not markup.elements:
        return text
    spoken = list(text)
    for run in _runs(markup.tags):
        start, end = run[0].start(), run[-1].end()
        values = [value for tag in run for value in _ATTRIBUTE.re.finditer(text, *tag.span()) if _is_content(value)]
        is_in_a_word = text[start - 1 : start].isalnum() and text[end : end + 1].isalnum()
        joins = is_in_a_word and not values and _PAUSES.isdisjoint(tag["name"] for tag in run)
        spoken[start:end] = HIDDEN * (end - start) if joins else f" {HIDDEN}".ljust(end - start)
        for value in values:
            spoken[value.start(3) : value.end(3)] = value[3].replace("&amp;", "&").ljust(len(value[3]))
    for entity in markup.entities:
        if "".join(spoken[entity.start() : entity.end()]) == entity[0]:
            spoken[entity.start() : entity.end()] = html.unescape(entity[0]).ljust(len(entity[0]), HIDDEN)
    return "".join(spoken)


def _runs(tags: list[re.Match[str]]) -> list[list[re.Match[str]]]:
    runs: list[list[re.Match[str]]] = []
    for tag in tags:
        if runs and runs[-1][-1].end() == tag.start():
            runs[-1].append(tag)
        else:
            runs.append([tag])
    return runs


def _is_valid(tag: re.Match[str]) -> bool:
    if tag["closes"]:
        return not (tag["attributes"] or tag["empty"])
    known = _ATTRIBUTES_OF[tag["name"]].split()
    return all(
        each[1] in known and (_is_content(each) or _SETTING.re.fullmatch(each[3]) or each[1] == "ph")
        for each in _ATTRIBUTE.re.finditer(tag["attributes"])
    )


def _is_content(attribute: re.Match[str]) -> bool:
    """A pronunciation in plain letters is read like any other word."""
    return attribute[1] in ("alias", "src") or (attribute[1] == "ph" and attribute[3].isascii())
