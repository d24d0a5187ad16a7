"""Changing keys of settings.toml, and nothing else in it."""

import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

import tomlkit
from tomlkit.items import Table

from replycheck.model import schema
from replycheck.model.codes import DEFAULT_SEVERITIES
from replycheck.model.errors import FieldError, ForbiddenError, PreconditionError, suggest
from replycheck.model.settings import Settings

Key = tuple[str, ...]

# They decide where users' text and the API key go, and what may be dialled. A proxy may take its upstream from params.
FILE_ONLY: frozenset[Key] = frozenset({("llm", "base_url"), ("llm", "params"), ("links", "allow_networks")})


def whole(settings: Settings) -> dict[str, Any]:
    """Every key with its value, and every code with its level."""
    return dict(schema.plain(settings), codes=schema.plain({**DEFAULT_SEVERITIES, **settings.codes}))


_DEFAULTS = whole(Settings())
RESET = {key: value for key, value in _DEFAULTS.items() if key == "codes" or not isinstance(value, dict)}


def changed(text: str, changes: Mapping[str, object]) -> str:
    """The file with these values, None standing for the default. A key that has its value already is left alone."""
    wanted = whole(schema.build(Settings, tomllib.loads(text)))
    values = {}
    for key, value in _leaves(changes, _DEFAULTS):
        table = wanted[key[0]] if len(key) > 1 else wanted
        if table[key[-1]] != value or type(table[key[-1]]) is not type(value):
            table[key[-1]] = values[key] = value
    expected = whole(schema.build(Settings, wanted))
    document = tomlkit.parse(text)
    for key in values:
        _set(document, key, expected[key[0]][key[1]] if len(key) > 1 else expected[key[0]])
    written = tomlkit.dumps(document)
    try:
        if whole(schema.build(Settings, tomllib.loads(written))) == expected:
            return written
    except (tomllib.TOMLDecodeError, FieldError):
        pass
    raise PreconditionError("settings.toml is laid out in a way that cannot be changed safely; edit the file")


def _leaves(
    changes: Mapping[str, object], defaults: Mapping[str, Any], above: Key = ()
) -> Iterator[tuple[Key, object]]:
    for name, value in changes.items():
        name = name.strip().upper() if above == ("codes",) else name
        key = (*above, name[:80])
        if key in FILE_ONLY:
            raise ForbiddenError(f"{'.'.join(key)} can be changed only in settings.toml")
        if name not in defaults:
            raise FieldError(key, f"unknown key; {suggest(name, defaults)}")
        value = defaults[name] if value is None else value
        if not isinstance(defaults[name], dict):
            # JSON has one kind of number.
            is_whole = isinstance(value, float) and value.is_integer() and type(defaults[name]) is int
            yield key, int(value) if is_whole and isinstance(value, float) else value
        elif isinstance(value, Mapping):
            yield from _leaves(value, defaults[name], key)
        else:
            raise FieldError(key, "is a table; name one of its keys")


def _set(document: tomlkit.TOMLDocument, key: Key, value: object) -> None:
    table: Any = document.setdefault(key[0], tomlkit.table()) if len(key) > 1 else document
    # A code may be written in any letter case.
    if spellings := [name for name in table if name.strip().lower() == key[-1].lower()]:
        for name in spellings:
            table[name] = value
        return
    # The comments at the end of a table are about the next one, so the new key goes above them.
    body = table.value.body if isinstance(table, Table) and len(table) else []
    ending: list[Any] = []
    while body and body[-1][0] is None:
        ending.insert(0, body.pop())
    table[key[-1]] = value
    body += ending
