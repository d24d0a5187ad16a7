"""Changing keys of settings.toml, and nothing else in it."""

import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from replycheck.core.model import schema
from replycheck.core.model.codes import ASKED_IF_AI, Code, Severity, code_spelling
from replycheck.core.model.errors import FieldError, ForbiddenError, suggest
from replycheck.core.model.settings import Settings
from replycheck.core.rules import RULES
from replycheck.server.admin.toml_edits import Key, table_of, with_value

Levels = Mapping[Code, Severity]  # those of the rules themselves

# They decide where users' text and the API key go, and what may be dialled. A proxy may take its upstream from params.
FILE_ONLY: frozenset[Key] = frozenset({("llm", "base_url"), ("llm", "params"), ("links", "allow_networks")})


def whole(settings: Settings, levels: Levels) -> dict[str, Any]:
    """Every key with its value, and every code with its level."""
    return dict(schema.plain(settings), codes=schema.plain({**levels, **settings.codes}))


# The switches and the levels. What describes this deployment stays: its model, its network, its log and its texts.
_KEPT_BY_RESET = ("llm", "thresholds", "links", "trace", "known_texts")
RESET = dict.fromkeys(key for key in whole(Settings(), {}) if key not in _KEPT_BY_RESET)


def changed(text: str, changes: Mapping[str, object], levels: Levels) -> str:
    """The file with these values, None standing for the default. A key that has its value already is left alone."""
    before, wanted = _meaning(text, levels), _meaning(text, levels)
    # These have no default, so None removes them. A rule cannot be deleted while the settings name its code.
    defaults = whole(Settings(), levels) | {"thresholds": dict.fromkeys([*levels, ASKED_IF_AI])}
    defaults["codes"] |= dict.fromkeys(levels.keys() - RULES.keys())
    values: dict[Key, object] = {}
    for key, value in _leaves(changes, defaults):
        if key in values:
            raise FieldError(key, "is given twice")
        values[key] = value
        if value is not None:
            table_of(wanted, key)[key[-1]] = value
    wanted = whole(schema.build(Settings, wanted), levels)
    for key in sorted(values):
        if values[key] is None:
            text = with_value(text, key, None)
        elif (value := table_of(wanted, key)[key[-1]]) != table_of(before, key).get(key[-1]):
            text = with_value(text, key, value)
    return text


def _meaning(text: str, levels: Levels) -> dict[str, Any]:
    return whole(schema.build(Settings, tomllib.loads(text)), levels)


def _leaves(
    changes: Mapping[str, object], defaults: Mapping[str, Any], above: Key = ()
) -> Iterator[tuple[Key, object]]:
    for name, value in changes.items():
        name = code_spelling(name) if above in (("codes",), ("thresholds",)) else name
        key = (*above, name[:80])
        if key in FILE_ONLY:
            raise ForbiddenError(f"{'.'.join(key)} can be changed only in settings.toml")
        if name not in defaults:
            raise FieldError(key, f"unknown key; {suggest(name, defaults)}")
        value = defaults[name] if value is None else value
        if not isinstance(defaults[name], dict):
            # JSON has one kind of number.
            if isinstance(value, float) and value.is_integer() and type(defaults[name]) is int:
                value = int(value)
            yield key, value
        elif isinstance(value, Mapping):
            yield from _leaves(value, defaults[name], key)
        else:
            raise FieldError(key, "is a table; name one of its keys")
