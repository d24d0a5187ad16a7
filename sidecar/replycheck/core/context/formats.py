"""Seen texts, read as what they are: a tool's result is JSON, HTML or CSV, and the model reads through that."""

import csv
import json
import re
from contextlib import suppress
from html import unescape
from html.parser import HTMLParser
from itertools import groupby, islice, repeat

_MAX_DEPTH = 4  # JSON inside JSON, HTML inside that
_MAY_BE_ENCODED = re.compile(r'[{\["\\<&\n]')
_JSON_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
_ESCAPED_IN_REPR = re.compile(r"\\[nrt]")
_ENTITY = re.compile(r"&(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_TAG = re.compile(r"</[a-zA-Z][\w:-]{0,30}>|<(?:a|img|br|link|meta|input)\b[^<>]{0,2000}>", re.IGNORECASE)
_LONGEST_TAG = re.compile(r"<(?![^<>]{0,4000}>)")
_INLINE_TAGS = frozenset("a b i u em strong span small sub sup mark abbr code font wbr".split())
_SURROGATE = re.compile("[\ud800-\udfff]")
_QUOTED = re.compile(r'"[^"]*+"')
_DECIMAL_COMMA = re.compile(r"[^,]*+(?<=[0-9]),[0-9]{2,3}(?![0-9])[^,]*+")
_ROWS_COMPARED = 20


def decoded(text: str) -> str:
    """The plain text, with each value apart from the next. What is uncertain is kept as written too."""
    plain = _decoded(text, _MAX_DEPTH)
    return plain if plain is text or plain.isascii() else _SURROGATE.sub("\ufffd", plain)


def _decoded(text: str, depth: int) -> str:
    if not depth:
        return text
    if text.lstrip("\ufeff \t\r\n")[:1] in ("{", "[", '"'):
        with suppress(ValueError, RecursionError):
            # Numbers stay as they are written, and a key that comes twice keeps both its values.
            value = json.loads(
                text.lstrip("\ufeff"), strict=False, parse_float=str, parse_int=str, object_pairs_hook=tuple
            )
            return "\n".join(_add_lines([], "", value, depth))
    readings = [text]
    if "\\" in text:  # JSON that is cut short, in lines or inside prose; or Python's repr of it
        readings.append(_ESCAPED_IN_REPR.sub("\n", _JSON_STRING.sub(lambda each: _string(each[0], depth), text)))
    if "<" in text and _TAG.search(text):
        readings.append(_HtmlText().of(readings[-1]))
    elif "&" in text:
        readings.append(_ENTITY.sub(lambda entity: unescape(entity[0]), readings[-1]))
    if "\n" in text:
        readings += _cells(text, depth)
    return text if len(readings) == 1 else "\n\n".join(dict.fromkeys(readings))


def _add_lines(lines: list[str], key: str, value: object, depth: int) -> list[str]:
    """Adds a `key: value` line for each value, since a key often says what a number is."""
    if isinstance(value, (tuple, list)):
        lines.append(key)
        for name, item in value if isinstance(value, tuple) else zip(repeat(key), value):
            if isinstance(item, str) and name and not _MAY_BE_ENCODED.search(item):  # Most values are plain.
                lines.append(f"{name}: {item}")
            else:
                _add_lines(lines, name, item, depth)
    else:
        text = _decoded(value, depth - 1) if isinstance(value, str) else json.dumps(value)
        lines.append(f"{key}: {text}" if key else text)
    return lines


def _string(quoted: str, depth: int) -> str:
    with suppress(ValueError):
        return f'"{_decoded(json.loads(quoted), depth - 1)}"' if "\\" in quoted else quoted
    return quoted


def _cells(text: str, depth: int) -> list[str]:
    """The cells of each table, under their columns' names. A table is the whole text, or a block of its lines."""
    lines = text.splitlines(keepends=True)
    for separator in (each for each in ",;\t|" if each in text):
        if cells := _table(lines, separator, depth):
            return [cells]
    tables = []
    for separator in (each for each in ",;\t" if each in text):
        for _, group in groupby(lines, lambda line: _width(line, separator)):  # noqa: B023
            block = list(group)
            if len(block) > 1 and _width(block[0], separator) and (cells := _table(block, separator, depth)):
                tables.append(cells)
    return tables


def _width(line: str, separator: str) -> int:
    """How many separators a line has outside quotation marks, or 0 if they are the commas of prose."""
    if separator not in line:
        return 0
    line = _QUOTED.sub("", line) if '"' in line else line
    return 0 if separator == "," and ", " in line and line.count(", ") == line.count(",") else line.count(separator)


def _table(lines: list[str], separator: str, depth: int) -> str:
    """The cells, if the rows are all as long."""
    with suppress(csv.Error):
        rows = (row for row in csv.reader(lines, delimiter=separator) if len(row) > 1)
        first = list(islice(rows, _ROWS_COMPARED))
        if len(first) < 2 or len(set(map(len, first))) > 1:
            return ""
        # Prose has commas too, but a space after each, and so have prices: `42,50 €`.
        if separator == "," and (first[0][1][:1] == " " or _DECIMAL_COMMA.fullmatch(",".join(first[0]))):
            return ""
        names = [name.strip()[:40] for name in first[0]]
        cells = (pair for row in (*first[1:], *rows) for pair in zip(names, row, strict=False))
        return "\n".join([*first[0], *(f"{name}: {_decoded(cell, depth - 1)}" for name, cell in cells)])
    return ""


class _HtmlText(HTMLParser):
    """What a page shows, and then the values of its attributes."""

    def of(self, page: str) -> str:
        self._shown: list[str] = []
        self._attributes: list[str] = []
        with suppress(AssertionError):  # The parser raises it for some malformed declarations.
            self.feed(_LONGEST_TAG.sub("&lt;", page))  # Each `<` that never closes would cost a pass over the rest.
            self.close()
        return "\n".join(["".join(self._shown), *self._attributes])

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._attributes += (value for name, value in attrs if value and name not in ("class", "style"))
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        self._shown.append("" if tag in _INLINE_TAGS else "\n")

    def handle_data(self, data: str) -> None:
        self._shown.append(data)
