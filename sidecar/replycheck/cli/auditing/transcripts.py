"""The conversations of a file. Messages that come one by one are gathered on disk, so they may be in any order."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from datetime import UTC, datetime
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

from replycheck.cli.auditing.layout import MESSAGE_LISTS, Layout, Record, Unreadable, conversation_in
from replycheck.cli.auditing.records import read_records
from replycheck.cli.lines import input_name
from replycheck.core.entities.secrets import masked, secrets_in
from replycheck.core.model import limits
from replycheck.core.model.errors import InvalidInputError, shown

_MAX_ROWS = limits.HISTORY_MESSAGES + 2 * limits.TOOL_CALLS
_KEYS_OF_A_MESSAGE = ("role", "type", "parts", "lc")


class Transcript(NamedTuple):
    file: str
    place: str
    id: str  # It is empty if the file gives none.
    messages: list[Any]
    fields: Mapping[str, Any]  # These stand beside the messages, as the system prompt may.
    is_table: bool = False

    @property
    def name(self) -> str:
        return self.id or f"{self.file}, {self.place}"


def read_transcripts(path: str, layout: Layout) -> Iterator[Transcript | Unreadable]:
    name = input_name(path)
    with closing(sqlite3.connect("")) as rows:  # With no name, it is a private file that is gone once closed.
        rows.execute("CREATE TABLE rows (conversation TEXT, record TEXT)")
        for record in read_records(path, layout):
            if isinstance(record, Unreadable):
                yield record
                continue
            place, value, is_row, _ = record
            if isinstance(value, list):
                yield Transcript(name, place, "", value, {})
            elif fields := conversation_in(value):
                given = (layout.value(fields, "id"), fields.get("id"), fields.get("uuid"))
                own_id = next((str(each) for each in given if isinstance(each, str | int)), "")
                yield Transcript(name, place, _without_keys(own_id), fields["messages"], fields)
            elif is_row or (
                isinstance(value, dict) and not layout.message(value).keys().isdisjoint(_KEYS_OF_A_MESSAGE)
            ):
                own_id = value["conversation_id"] if is_row else layout.value(value, "id")
                key = json.dumps("" if own_id is None else str(own_id))
                rows.execute("INSERT INTO rows VALUES (?, ?)", (key, json.dumps(record)))
            else:
                lists = ", ".join(MESSAGE_LISTS)
                got = f"the keys {shown(list(value))}" if isinstance(value, dict) else shown(value)
                yield Unreadable(place, f"expected a message, or a list of them, alone or under {lists}; got {got}")
        in_order = rows.execute(
            "SELECT conversation, record FROM rows ORDER BY min(rowid) OVER (PARTITION BY conversation), rowid"
        )
        for key, group in groupby(in_order, itemgetter(0)):
            records = [Record(*json.loads(record)) for _, record in islice(group, _MAX_ROWS + 1)]
            yield _gathered(name, _without_keys(json.loads(key)), records, layout)


def message_time(message: Any, layout: Layout, *, is_row: bool) -> datetime | None:
    if not isinstance(message, dict):
        return None
    return layout.time(message.get("timestamp") if is_row else layout.value(message, "time"))


def _without_keys(own_id: str) -> str:
    """A session's token may serve as its id. A long number stays, though it could be a card's."""
    return masked(own_id) if any(each.kind != "card" for each in secrets_in(own_id)) else own_id


def _gathered(file: str, own_id: str, records: list[Record], layout: Layout) -> Transcript | Unreadable:
    """A conversation with a bad row is left out whole, since its replies would be checked against a wrong context."""
    left_out = f"; conversation {shown(own_id)} is left out" if own_id else "; its conversation is left out"
    first, times = records[0], []
    if len(records) > _MAX_ROWS:
        return Unreadable(first.place, f"more than {_MAX_ROWS:,} messages; give --id-column{left_out}")
    for place, message, is_row, problem in records:
        try:
            if problem:
                raise InvalidInputError(problem)
            if time := message_time(message, layout, is_row=is_row):
                times.append(time if time.tzinfo else time.replace(tzinfo=UTC))
        except InvalidInputError as error:
            return Unreadable(place, f"{error}{left_out}")
    messages = [each.value for each in records]
    if len(times) == len(messages):
        timed = list(zip(times, messages, strict=True))
        if times[0] > times[-1]:  # The newest comes first, and so it does among messages of the same time.
            timed.reverse()
        messages = [message for _, message in sorted(timed, key=itemgetter(0))]
    return Transcript(file, first.place, own_id, messages, {}, first.is_row)
