"""Changing keys of settings.toml, and nothing else in it."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from replycheck.model import schema
from replycheck.model.codes import ASKED_IF_AI, Code, Severity
from replycheck.model.errors import FieldError, ForbiddenError, PreconditionError, suggest
from replycheck.model.settings import Settings

Key = tuple[str, ...]
Levels = Mapping[Code, Severity]  # those of the rules themselves

# They decide where users' text and the API key go, and what may be dialled. A proxy may take its upstream from params.
FILE_ONLY: frozenset[Key] = frozenset({("llm", "base_url"), ("llm", "params"), ("links", "allow_networks")})


def whole(settings: Settings, levels: Levels) -> dict[str, Any]:
    """Every key with its value, and every code with its level."""
    return dict(schema.plain(settings), codes=schema.plain({**levels, **settings.codes}))


RESET = {
    key: None for key, value in whole(Settings(), {}).items() if key == "codes" or not isinstance(value, dict | list)
}


def changed(text: str, changes: Mapping[str, object], levels: Levels) -> str:
    """The file with these values, None standing for the default. A key that has its value already is left alone."""
    before, wanted, keys = _meaning(text, levels), _meaning(text, levels), set()
    # A threshold has no default here, so it can be set but not put back.
    defaults = whole(Settings(), levels) | {"thresholds": dict.fromkeys([*levels, ASKED_IF_AI])}
    for key, value in _leaves(changes, defaults):
        if key in keys:
            raise FieldError(key, "is given twice")
        keys.add(key)
        _table_of(wanted, key)[key[-1]] = value
    wanted = whole(schema.build(Settings, wanted), levels)
    for key in sorted(keys):
        if (value := _table_of(wanted, key)[key[-1]]) != _table_of(before, key).get(key[-1]):
            text = _with_value(text, key, value)
    return text


def _meaning(text: str, levels: Levels) -> dict[str, Any]:
    return whole(schema.build(Settings, tomllib.loads(text)), levels)


def _table_of(settings: Any, key: Key) -> Any:
    return settings.setdefault(key[0], {}) if len(key) > 1 else settings


def _leaves(
    changes: Mapping[str, object], defaults: Mapping[str, Any], above: Key = ()
) -> Iterator[tuple[Key, object]]:
    for name, value in changes.items():
        name = name.strip().upper().replace("-", "_") if above in (("codes",), ("thresholds",)) else name
        key = (*above, name[:80])
        if key in FILE_ONLY:
            raise ForbiddenError(f"{'.'.join(key)} can be changed only in settings.toml")
        if name not in defaults:
            raise FieldError(key, f"unknown key; {suggest(name, defaults)}")
        value = defaults[name] if value is None else value
        if value is None:
            raise FieldError(key, "give a number, or remove the key from settings.toml")
        if not isinstance(defaults[name], dict):
            # JSON has one kind of number.
            if isinstance(value, float) and value.is_integer() and type(defaults[name]) is int:
                value = int(value)
            yield key, value
        elif isinstance(value, Mapping):
            yield from _leaves(value, defaults[name], key)
        else:
            raise FieldError(key, "is a table; name one of its keys")


def _with_value(text: str, key: Key, value: object) -> str:
    """TOML has many layouts, so each edit that may fit is tried, and one is kept only if it means just this change."""
    import tomlkit  # slow to import, and few sidecars are ever edited

    expected = tomllib.loads(text)
    table = _table_of(expected, key)
    # A code may be written in any letter case.
    spellings = [name for name in table if name.strip().lower().replace("-", "_") == key[-1].lower()]
    edits = [] if spellings else list(_insertions(text, key, tomlkit.item(value).as_string(), is_new_table=not table))
    table.update(dict.fromkeys(spellings or key[-1:], value))
    with suppress(tomlkit.exceptions.TOMLKitError):
        document = tomlkit.parse(text)
        for name in spellings or key[-1:]:
            _table_of(document, key)[name] = value
        edits.append(tomlkit.dumps(document))
    for edit in edits:
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(edit) == expected:
                return edit
    raise PreconditionError("settings.toml is laid out in a way that cannot be changed safely; edit the file")


def _insertions(text: str, key: Key, written: str, is_new_table: bool) -> Iterator[str]:
    """A new line after the last key of each section. tomlkit would put it below the comments on the next one."""
    lines = text.removesuffix("\n").split("\n") if text else []
    setting = f"{key[-1]} = {written}"

    def inserted(place: int, *new: str) -> str:
        return "\n".join([*lines[:place], *new, *lines[place:], ""])

    headers = [place for place, line in enumerate(lines) if line.lstrip().startswith("[")]
    for end in (*headers, len(lines)):
        if keys := [place for place in range(end) if lines[place].strip()[:1] not in ("", "#")]:
            yield inserted(keys[-1] + 1, setting)
            if len(key) > 1 and not is_new_table:
                yield inserted(keys[-1] + 1, f"{key[0]}.{setting}")
        elif headers:  # the first key of the file goes above the comment that heads its first table
            yield inserted(max((place + 1 for place in range(end) if not lines[place].strip()), default=0), setting, "")
        else:
            yield inserted(end, setting)
    yield inserted(len(lines), *[""] * bool(lines and lines[-1].strip()), f"[{key[0]}]", setting)
