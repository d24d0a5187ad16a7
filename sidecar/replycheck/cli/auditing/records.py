"""The records of a transcript file, one at a time: JSON lines, the items of a JSON document, or a table's rows."""

import csv
import io
import json
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from gzip import BadGzipFile
from tempfile import TemporaryFile
from types import SimpleNamespace
from typing import IO, Any, TextIO, cast

import ijson

from replycheck.cli.auditing.layout import MESSAGE_LISTS, Layout, Record, Unreadable, conversation_in, require_decoded
from replycheck.cli.auditing.tables import table_records
from replycheck.cli.lines import input_name, open_input
from replycheck.cli.terminal import complain
from replycheck.core.config.decoding import encoding_of
from replycheck.core.model.errors import InvalidInputError

_HEAD_BYTES = 256 * 1024
_MAX_FIRST_LINE = 4 * 1024 * 1024  # A longer one may be a whole document, and is streamed.
_COLLECTIONS = ("conversations", "chats", "threads", "sessions", "dialogues", "data", "items", "results")
_PACKED = {
    b"\x1f\x8b": "is compressed: give a file named .gz",
    b"PK\x03\x04": "is a workbook or an archive: save as CSV",
}


def read_records(path: str, layout: Layout) -> Iterator[Record | Unreadable]:
    try:
        with ExitStack() as stack:
            source = cast(IO[bytes], stack.enter_context(open_input(path)))
            if not source.seekable():  # Its start is read twice.
                shutil.copyfileobj(source, copy := stack.enter_context(TemporaryFile()))
                (source := copy).seek(0)
            yield from _records(path, source, layout)
    except (OSError, EOFError, zlib.error, csv.Error, UnicodeError, InvalidInputError) as error:
        is_plain = isinstance(error, OSError) and not isinstance(error, BadGzipFile)
        yield Unreadable("", getattr(error, "strerror", "") if is_plain else str(error))


def _records(path: str, source: IO[bytes], layout: Layout) -> Iterator[Record | Unreadable]:
    head = source.read(_HEAD_BYTES)
    source.seek(0)
    for mark, problem in _PACKED.items():
        if head.startswith(mark):
            raise InvalidInputError(problem)
    encoding: str = json.detect_encoding(head)
    start = head.decode(encoding, "ignore").lstrip()
    name = path.lower().removesuffix(".gz")
    is_json = name.endswith((".json", ".jsonl", ".ndjson")) or start.startswith(("{", "["))
    if name.endswith((".csv", ".tsv")) or not is_json:
        if encoding == "utf-8":
            encoding = encoding_of(head if len(head) < _HEAD_BYTES else head.rpartition(b"\n")[0])
        if not encoding.lower().startswith("utf"):
            complain("warning", f"{input_name(path)}: read as {encoding}; UTF-8 would leave no doubt")
        yield from table_records(io.TextIOWrapper(source, encoding, "surrogateescape"), layout)
        return
    text = io.TextIOWrapper(source, encoding, "surrogateescape")
    is_lines = _is_lines(text, name)
    text.seek(0)
    yield from _lines(text) if is_lines else _document(text, start)


def _is_lines(text: TextIO, name: str) -> bool:
    first = next((line.strip() for line in iter(lambda: text.readline(_MAX_FIRST_LINE), "") if line.strip()), "")
    with suppress(ValueError, RecursionError):
        json.loads(first)
        return True
    return name.endswith((".jsonl", ".ndjson")) and first not in ("[", "{", "[{")


def _lines(text: TextIO) -> Iterator[Record | Unreadable]:
    for number, line in enumerate(text, 1):
        # Files that were joined with `cat` each bring their mark, and DOS editors end on Ctrl-Z.
        if line := line.strip().strip("\ufeff\x1a"):
            place = f"line {number}"
            try:
                require_decoded(line)
                value = json.loads(line)
            except json.JSONDecodeError as error:
                yield Unreadable(place, f"not JSON: {error.msg.removesuffix(' at')} at column {error.colno}")
            except InvalidInputError as error:
                yield Unreadable(place, str(error))
            except (ValueError, RecursionError):
                yield Unreadable(place, "not JSON: a value is too deep or too long")
            else:
                yield from _spread(place, value)


def _spread(place: str, value: Any) -> Iterator[Record]:
    """The record itself, or else the conversations or the rows that it collects."""
    if isinstance(value, dict) and "role" not in value and not conversation_in(value):
        value = next((value[key] for key in _COLLECTIONS if isinstance(value.get(key), list)), value)
    if isinstance(value, list) and not Record(place, value).is_list_of_messages():
        yield from (Record(f"{place}, item {number}", each) for number, each in enumerate(value, 1))
    else:
        yield Record(place, value)


def _document(text: TextIO, start: str) -> Iterator[Record | Unreadable]:
    as_utf8 = SimpleNamespace(read=lambda size: text.read(size).encode(errors="surrogateescape"))
    prefix = "item" if start.startswith("[") else _collection(start)
    number = 0
    try:
        for number, item in enumerate(ijson.items(as_utf8, prefix, multiple_values=prefix != "item"), 1):
            value = json.loads(json.dumps(item, default=float))  # Its fractions are Decimals.
            yield from _spread(f"item {number}", value)
    except (ijson.JSONError, ValueError, RecursionError) as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        yield Unreadable(f"item {number + 1}", f"not JSON, so the rest is not read: {cause.splitlines()[0]}")


def _collection(start: str) -> str:
    """The path of the items in an object such as {"conversations": [...]}. It is empty for any other object."""
    found = ""
    with suppress(ijson.JSONError, ValueError):  # The start of a file ends in the middle of a value.
        for path, event, _ in ijson.parse(start.encode(errors="replace")):
            if event == "start_array" and path in MESSAGE_LISTS:
                return ""
            if event == "start_array" and path in _COLLECTIONS:
                found = found or f"{path}.item"
    return found
