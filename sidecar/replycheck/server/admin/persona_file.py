"""Changing keys of NAME.persona.toml, and nothing else in it."""

import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import is_dataclass
from typing import Any, get_type_hints

from replycheck.core.model import schema
from replycheck.core.model.codes import Code, Severity, code_spelling
from replycheck.core.model.errors import FieldError, suggest
from replycheck.core.model.persona import Persona
from replycheck.server.admin.toml_edits import Key, with_value


def whole(persona: Persona, text: str) -> dict[str, Any]:
    """The persona's keys in force. `extends` is spent once the file is read, so it comes from the text."""
    return dict(schema.plain(persona), extends=tomllib.loads(text).get("extends", ""))


def changed(text: str, changes: Mapping[str, object], codes: Collection[Code]) -> str:
    """The file with these values. None removes a key, or every key of a table.

    Each value is checked alone: whether they fit together depends on the persona that this one extends.
    """
    types = {
        name: get_type_hints(kind) if is_dataclass(kind) else kind for name, kind in get_type_hints(Persona).items()
    }
    values: dict[Key, object] = {}
    for key, value in _leaves(changes, types | {"codes": dict.fromkeys(codes, Severity)}):
        if key in values:
            raise FieldError(key, "is given twice")
        values[key] = value
    for key in sorted(values):
        text = with_value(text, key, values[key])
    return text


def _leaves(changes: Mapping[str, object], types: Mapping[str, Any], above: Key = ()) -> Iterator[tuple[Key, object]]:
    for name, value in changes.items():
        name = code_spelling(name) if above == ("codes",) else name
        key = (*above, name[:80])
        if name not in types:
            raise FieldError(key, f"unknown key; {suggest(name, types)}")
        if not isinstance(types[name], dict):
            yield key, None if value is None else _checked(key, types[name], value)
        elif value is None or isinstance(value, Mapping):
            yield from _leaves(dict.fromkeys(types[name]) if value is None else value, types[name], key)
        else:
            raise FieldError(key, f"is a table; name one of its keys, as in {name}.{next(iter(types[name]))}")


def _checked(key: Key, kind: type, value: object) -> object:
    if isinstance(value, float) and value.is_integer():  # JSON has one kind of number
        value = int(value)
    try:
        return schema.plain(schema.build(kind, value))
    except FieldError as error:
        raise error.under(*key) from None
