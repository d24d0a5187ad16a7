"""TOML files, with errors that point at a line."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any

from replycheck.core.model.codes import code_spelling
from replycheck.core.model.errors import Problem

_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_MAX_LINES_SEARCHED = 1_000


def syntax_problem(file: str, text: str, error: tomllib.TOMLDecodeError) -> Problem:
    position = _POSITION.search(str(error))
    line = int(position[1]) if position and position[1] else text.rstrip("\n").count("\n") + 1
    message = f"not valid TOML: {_POSITION.sub('', str(error))}"
    written = "".join(text.split("\n")[line - 1 : line])
    if re.search("[“”‘’«»]", written):
        message += '; use straight quotes (")'
    elif "\u00a0" in written:
        message += "; the line holds a no-break space"
    elif written.startswith("```"):
        message += "; remove the Markdown fence"
    elif "Cannot overwrite" in message:
        message += "; this key is already set"
    elif "Invalid value" in message:
        message += '; text goes in "quotes", and booleans are true or false'
    return Problem(file, line, message)


def line_of(text: str, path: Sequence[str]) -> int | None:
    """The line that sets a key, or failing that its nearest table.

    tomllib keeps no positions, so ever longer heads of the file are parsed until the key appears.
    """
    lines = text.split("\n")[:_MAX_LINES_SEARCHED]
    best_depth, best_line, statement_start = 0, None, 1
    for count in range(1, len(lines) + 1):
        try:
            table: Any = tomllib.loads("\n".join(lines[:count]))
        except tomllib.TOMLDecodeError:
            continue  # in the middle of a value that spans lines
        depth = 0
        while depth < len(path) and (table := _value_at(table, path[depth])) is not None:
            depth += 1
        if depth > best_depth:
            best_depth, best_line = depth, statement_start
        if depth == len(path):
            break
        statement_start = count + 1
    return best_line


def _value_at(table: object, key: str) -> object:
    """A code may be written in any letter case, and with hyphens."""
    if not isinstance(table, dict):
        return None
    alike = (value for name, value in table.items() if code_spelling(name) == key)
    return table.get(key, next(alike, None))
