"""The links that follow from the sources, though none spells them out.

They are a filled template, a site with a path that a tool gave, and a seen link without its tracking parameters or
without the first word of the sentence that was glued to it.
"""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from replycheck.core.context.sources import LINKS, OPERATOR, VOUCHING, Origin, SourceIndex, ValueKind
from replycheck.core.entities.addresses import ANY_DOTTED_NAME, is_on_the_server
from replycheck.core.model.codes import Code
from replycheck.core.text import LinkKind, untracked
from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.urls import Address

_MAX_TEMPLATES = 50  # So many are read from one source, and tried for one link.
_MAX_PATH = 500
_MAX_BASE_SEGMENTS = 3
_SLOT = LazyRegex(
    r"""\$?\{\{?[^{}\n/]{0,40}\}\}? | <[^\W\d][\w .'’-]{0,40}> | \[[^\W\d][\w .'’-]{0,40}\] | %[sd](?!\w)
      | (?<=[/=]) (?: [:$][A-Za-z]\w{0,40} | X{3,20} | ID | [A-ZА-Я]{2,20}(?:_[A-ZА-Я]{2,20}){1,4} ) (?!\w)
      | (?<==) (?![^\s"'.,])""",
    re.VERBOSE,
)
_TEMPLATE_PATH = LazyRegex(lambda: rf"(?::\d+)? ((?:{_SLOT.re.pattern} | [\w/?=&\#%.+~@-]){{1,300}}+)", re.VERBOSE)
_PATH = LazyRegex(r"""/(?<![^\s"'(=]/)\w[^\s"'<>()\[\]]{0,500}+""")
_TRACKING = LazyRegex(r"(?:utm_\w+|gclid|fbclid|yclid|msclkid|srsltid|mc_[ce]id|_ga|_openstat|igshid|ref|ref_src)=")
_NEXT_SENTENCE = LazyRegex(r"[.,][A-ZÀ-ÞА-ЯЁ][a-zà-ÿа-яё'’]{0,20}\Z")
_VALUE = LazyRegex(r"[^/?&#\s][^/?&#]{0,99}")


class _Reading(NamedTuple):
    pages: frozenset[tuple[str, ...]]  # They are addresses, as `_page` gives them.
    paths: frozenset[str]  # They stand in the text with no site.
    templates: tuple[tuple[str, tuple[str, ...]], ...]  # Each is a host, and the texts around the slots of a path.


def _untracked_path(path: str) -> str:
    path, _, query = path.partition("?")
    kept = "&".join(each for each in query.split("&") if not _TRACKING.re.match(each))
    return f"{path.rstrip('/')}?{kept}" if kept else path.rstrip("/")


def _page(address: Address) -> tuple[str, ...]:
    route = address.fragment if address.fragment.startswith(("#/", "#!")) else ""
    return address.host, address.port, _untracked_path(address.path) + route


def _read(pieces: Sequence[str]) -> _Reading:
    pages: set[tuple[str, ...]] = set()
    paths: set[str] = set()
    templates: dict[tuple[str, tuple[str, ...]], None] = {}
    for text in pieces:
        paths.update(_untracked_path(unquote(each.rstrip(".,;:!?"))) for each in _PATH.re.findall(text))
        for link in ANY_DOTTED_NAME.find(text):
            if link.kind is not LinkKind.WEB:
                continue
            pages.add(_page(address := Address.of(text, link)))
            if glued := _NEXT_SENTENCE.re.search(text, max(link.start, link.end - 25), link.end):
                end = glued.start()
                pages.add(_page(Address.of(text, link._replace(end=end, host_end=min(end, link.host_end)))))
            if len(templates) < _MAX_TEMPLATES and (path := _TEMPLATE_PATH.re.match(text, link.host_end)):
                parts = _SLOT.re.split(path[1].rstrip(".?/").replace("/?", "?").replace("/#", "#"))
                if len(parts) > 1 and parts[0].startswith(("/", "?", "#")):
                    templates[address.host, tuple(map(unquote, parts))] = None
    return _Reading(untracked(frozenset(pages)), untracked(frozenset(paths)), tuple(templates))


_READINGS = ValueKind(_read, codes=[Code.UNKNOWN_LINK, Code.INVALID_LINK])


def _values_in(path: str, parts: Sequence[str]) -> tuple[str, ...]:
    """What a path has in the slots of a template, or nothing if it does not fit."""
    first, *inner, last = parts
    if not (path.startswith(first) and path.endswith(last)):
        return ()
    rest, values = path[len(first) : len(path) - len(last)], []
    for part in filter(None, inner):
        value, _, rest = rest.partition(part)
        values.append(value)
    return (*values, rest) if all(map(_VALUE.re.fullmatch, (*values, rest))) else ()


def _is_vouched_for(value: str, sources: SourceIndex) -> bool:
    return any(map(str.isalnum, value)) and sources.has_words(value, 0, len(value), VOUCHING)


def is_derived(address: Address, sources: SourceIndex, origins: Sequence[Origin] = VOUCHING) -> bool:
    """Whether a link follows from the sources. Only the operator's give a template or a path."""
    host, port, path = page = _page(address)
    if any(page in each.pages for each in sources.each(_READINGS, origins)):
        return True
    if len(path) > _MAX_PATH or not sources.has(LINKS, tuple(address.site), OPERATOR):
        return False
    readings = list(sources.each(_READINGS, OPERATOR))
    for cut in [index for index, sign in enumerate(path) if sign == "/"][:_MAX_BASE_SEGMENTS]:
        base, rest = (host, port, path[:cut]), path[cut:]
        is_given = any(rest in each.paths for each in readings) and not is_on_the_server(rest)
        if is_given and (not cut or any(base in each.pages for each in readings)):
            return True
    templates = (parts for each in readings for site, parts in each.templates if site == host)
    written = {path, address.path + address.fragment}
    fillings = {_values_in(each, parts) for parts in islice(templates, _MAX_TEMPLATES) for each in written} - {()}
    return any(all(_is_vouched_for(value, sources) for value in values) for values in fillings)
