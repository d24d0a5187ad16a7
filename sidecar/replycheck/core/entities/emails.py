"""E-mail addresses, plain or spelled out as `name [at] host [dot] com`."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from types import SimpleNamespace

from replycheck.core.entities.words import any_of, words
from replycheck.core.text import Link, LinkKind
from replycheck.core.text.shapes import ShapeSet
from replycheck.core.text.tables import TOP_LEVEL_DOMAINS
from replycheck.core.text.urls import readable_host

_AT, _AT_ONLY, _DOT = words("at"), words("at_sign"), words("dot")
_SPOKEN_ENDINGS = ("com", "org", "net", "co", "io", "fr", "ru", "eu", "uk", "ca", "be", "ch", "info", "edu", "gov")
CUES = (
    "@",
    *_AT_ONLY,
    *(f"{opening}{word}" for word in _AT for opening in "[{"),
    *(f"({word})" for word in _AT),
    *(f"{dot}{closing} {ending}" for dot in _DOT for closing in ("", "]", ")") for ending in _SPOKEN_ENDINGS),
)
_NO_NAMES = frozenset(words("before_a_site"))
_MARKS = (
    " @ ",
    "[@]",
    "(@)",
    *_AT_ONLY,
    *(sign + word for word in _AT for sign in "[({"),
    *(dot + sign for dot in _DOT for sign in " ])"),
)
_MARK_SHAPES = ShapeSet.in_any_case(_MARKS)
_BEFORE, _AFTER = ("\0", "\n", " ", '"', "("), ("\0", "\n", " ", '"', ")", ",", ". ", ".\n", ".\0")
_LONGEST_NAME = 64
_STAND_INS = frozenset(words("name_stand_ins"))


@cache
def _patterns() -> SimpleNamespace:
    at, dot = any_of([*_AT, *_AT_ONLY, "@"]), any_of(_DOT)
    spelled_dot = rf"(?: ?[\[(]{dot}[\])] ?| {dot} )"
    label = r"[^\W_][\w-]{0,62}+"
    return SimpleNamespace(
        host=re.compile(
            rf"(?i)(?:(?P<sign> ?(?:\[{at}\]|\({at}\)|\{{{at}\}}) ?| (?:@|{any_of(_AT_ONLY)}) )| {any_of(_AT)} )"
            rf"(?P<host>{label}(?:(?:\.|\[\.\]|{spelled_dot}){label}){{1,4}})"
        ),
        name=re.compile(rf"(?i)(?<![\w+-])[^\W_](?:[\w.+-]|{spelled_dot})*\Z"),
        dot=re.compile(rf"(?i){spelled_dot}|\[\.\]"),
        spoken_end=re.compile(rf"(?i){dot}(?:[\])] ?| )(?:{'|'.join(_SPOKEN_ENDINGS)})\Z"),
        masked=re.compile(
            r"(?:\*\*(?=\w))?(?P<first>[^*•…]*?)(?:[*•…]|\.{3}|xxx)(?:.*(?:[*•…]|\.{3}|xxx))?(?P<last>.*)"
        ),
        masked_lead=re.compile(r"[\w.+*•…\\-]*+\Z"),
        in_url=re.compile(r"://[^\s/]*\Z"),
    )


def unfinished() -> str:
    """A regex for an unfinished address. Any last word may be the name of a spelled one."""
    link = rf"[\[({{]?(?i:{any_of([*_AT, *_AT_ONLY, *_DOT, '@'])})[\])}}]?"
    return (
        rf"(?<!\S)\S++(?: {link}(?: \S++|(?<=[\])}}])\S*+|(?= \Z))|(?<=[a-zа-я@][\])}}]) \S++){{0,12}}+(?<![,.!?:;]) \Z"
    )


def _address(name: str, host: str) -> str:
    return f"{name.casefold()}@{readable_host(host)}"


def emails_in(text: str, links: Sequence[Link]) -> Iterator[tuple[int, int, str]]:
    """The addresses of a text, each with its span. `links` are the text's links."""
    for start, end, host_start, _, kind in links:
        if kind is LinkKind.EMAIL and _is_a_domain(text[host_start:end]) and not _is_a_login(text, start, end):
            yield start, end, _address(text[start : host_start - 1], text[host_start:end])
    if _may_be_spelled(text):
        yield from _spelled(text)


def has_address(text: str, address: str) -> bool:
    """Whether the first place of an address in a seen text shows that `emails_in` gives it."""
    end = (start := text.find(address)) + len(address)
    stands_apart = start >= 0 and text.endswith(_BEFORE, 0, start) and text.startswith(_AFTER, end)
    return stands_apart and not _is_a_login(text, start, end)


def _is_a_login(text: str, start: int, end: int) -> bool:
    """Whether it is a login, as in `git@host.com:repo`, `ssh root@host.com` or `postgres://user:pass@host.com`."""
    lead = text[max(0, start - 120) : start]
    if lead.endswith(("ssh ", "sftp ")) or (text[end : end + 1] == ":" and text[end + 1 : end + 2].strip()):
        return True
    return "://" in lead and bool(_patterns().in_url.search(lead))


def _is_a_domain(host: str) -> bool:
    """The `2x.png` of `logo@2x.png` is not a domain."""
    ending = host.rpartition(".")[2].lower()
    return ending in TOP_LEVEL_DOMAINS or ending in ("example", "test")


def _may_be_spelled(text: str) -> bool:
    return _MARK_SHAPES.is_in(text) and any(map(text.lower().__contains__, _MARKS))


def _spelled(text: str) -> Iterator[tuple[int, int, str]]:
    patterns = _patterns()
    for match in patterns.host.finditer(text):
        host = patterns.dot.sub(".", match["host"])
        # After a bare "at", only a spoken ending tells an address from "see us at example.com".
        if _is_a_domain(host) and (match["sign"] or patterns.spoken_end.search(match["host"])):
            name = patterns.name.search(text, max(0, match.start() - _LONGEST_NAME), match.start())
            is_bracketed = match["sign"] and match["sign"].strip()[0] in "[({"
            if name and (is_bracketed or name[0].lower() not in _NO_NAMES):
                yield name.start(), match.end(), _address(patterns.dot.sub(".", name[0]), host)


def is_a_pattern(address: str) -> bool:
    """Whether it only shows how an address is written, as `firstname.lastname@example.com` does."""
    return _STAND_INS.issuperset(re.split(r"[._-]", address.partition("@")[0]))


def shown_of_masked(text: str, start: int, address: str) -> tuple[str, str] | None:
    """What a masked address shows before and after its mask. The address found at `start` may be only its end."""
    lead = _patterns().masked_lead.search(text, max(0, start - _LONGEST_NAME), start)[0].replace("\\", "")
    if lead in ("*", "**"):  # It is emphasis.
        lead = ""
    match = _patterns().masked.fullmatch(lead.casefold() + address)
    return (match["first"], match["last"]) if match else None
