"""A CSV or TSV file with a row for each message."""

import csv
import json
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, TextIO

from replycheck.cli.auditing.layout import (
    COLUMNS,
    NO_COLUMN,
    ROLE_NAMES,
    Layout,
    Record,
    Unreadable,
    plain_name,
    require_decoded,
)
from replycheck.core.model import limits
from replycheck.core.model.errors import InvalidInputError, shown

_SEPARATORS = ",;\t|"
_MAX_TITLE_LINES = 20
_TOOL_COLUMNS = {"toolcalls": "tool_calls", "toolcallid": "tool_call_id", "toolname": "name"}
_HOLDS = {"id": "the conversation's id", "role": "who wrote", "text": "the text", "time": "the time"}


def table_records(text: TextIO, layout: Layout) -> Iterator[Record | Unreadable]:
    """Each row as a message, with its `conversation_id` and `timestamp`."""
    csv.field_size_limit(limits.CONTEXT_CHARACTERS)
    head = list(islice(text, _MAX_TITLE_LINES))
    if not any(map(str.strip, head)):
        return
    titles, separator, header = _header(head, layout)
    columns = {field: index for field in COLUMNS if (index := _column(header, field, layout)) is not None}
    columns |= {key: at for at, name in enumerate(header) if (key := _TOOL_COLUMNS.get(plain_name(name)))}
    rows = csv.reader(chain(head[titles + 1 :], text), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        place = f"line {titles + rows.line_num + 2}"
        try:
            if (row := next(rows, None)) is None:
                return
        except csv.Error as error:
            yield Unreadable(place, f"not CSV, so the rest is not read: {error}; is a quotation mark left open?")
            return
        if not "".join(row).strip().strip("\x1a") or [cell.lstrip("\ufeff") for cell in row] == header:
            continue
        cells = {field: row[index] if index < len(row) else "" for field, index in columns.items()}
        if "id" in cells and not cells["id"].strip():
            yield Unreadable(place, f"the column {shown(header[columns['id']])} is empty, so it is in no conversation")
            continue
        fields = {"conversation_id": cells.get("id", "").strip().encode(errors="replace").decode()}
        try:
            if any(row[len(header) :]) or len(row) <= max(columns["role"], columns["text"]):
                raise InvalidInputError(f"{len(row)} cells under a header of {len(header)}; put each text in quotes")
            require_decoded("".join(row))
            yield Record(place, fields | _message(cells, layout), is_row=True)
        except InvalidInputError as error:
            yield Record(place, fields, is_row=True, problem=str(error))


def _header(lines: Sequence[str], layout: Layout) -> tuple[int, str, list[str]]:
    """The number of lines above the header, the separator and the names. The header has the most known names."""

    def score(candidate: tuple[int, str, list[str]]) -> tuple[int, bool]:
        names = set(map(plain_name, candidate[2]))
        return sum(not names.isdisjoint(layout.names(field)) for field in COLUMNS), len(names - {""}) > 1

    candidates = [
        (index, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
        for index, line in enumerate(lines)
        for separator in _SEPARATORS
    ]
    return max(candidates, key=score)


def _column(header: Sequence[str], field: str, layout: Layout) -> int | None:
    names = layout.names(field)
    found = [index for index, name in enumerate(header) if plain_name(name) in names]
    if len(found) == 1:
        return found[0]
    is_optional = field in ("id", "time")
    if not found and ((is_optional and not names) or (field == "time" and not layout.columns.get(field))):
        return None
    listed = ", ".join(shown(header[index]) for index in (found or range(len(header)))[:20])
    cause = "several columns may hold" if found else "no column is known to hold"
    other = f", or --{field}-column {NO_COLUMN}" if is_optional else ""
    raise InvalidInputError(f"{cause} {_HOLDS[field]} ({listed}); give --{field}-column NAME{other}")


def _message(cells: dict[str, str], layout: Layout) -> dict[str, Any]:
    if not (role := layout.role(cells["role"])):
        roles = ", ".join(ROLE_NAMES)
        raise InvalidInputError(f"unknown role {shown(cells['role'])}; give --role NAME=ROLE, with one of {roles}")
    message: dict[str, Any] = {"role": role, "content": cells["text"], "timestamp": cells.get("time")}
    message |= {key: cell for key in _TOOL_COLUMNS.values() if (cell := cells.get(key, "").strip())}
    if "tool_calls" in message:
        try:
            message["tool_calls"] = json.loads(message["tool_calls"])
        except (ValueError, RecursionError):
            raise InvalidInputError("tool_calls is not JSON") from None
    return message
