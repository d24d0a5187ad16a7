"""The options and inputs that several commands share."""

import argparse
import json
import os
import sys
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from replycheck.cli.terminal import complain
from replycheck.core.config.decoding import UndecodableError, decode
from replycheck.core.model.context import ContextFields
from replycheck.core.model.errors import InvalidInputError, shown
from replycheck.core.model.token import sendable_token

if TYPE_CHECKING:
    from replycheck.core.checker import Checker

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

TOKEN_VARIABLE, ADMIN_TOKEN_VARIABLE = "REPLYCHECK_TOKEN", "REPLYCHECK_ADMIN_TOKEN"


def add_command(commands: Commands, name: str, description: str | None) -> argparse.ArgumentParser:
    text = (description or "").strip()
    return commands.add_parser(name, help=text.partition("\n")[0], description=text)


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, got {text!r}")
    return int(text)


def share(text: str) -> float:
    if not 0 <= (value := float(text)) <= 1:
        raise argparse.ArgumentTypeError(f"expected a share from 0 to 1, got {text!r}")
    return value


def name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=TEXT, got {text!r}")
    return name.strip(), text_argument(value) if value != "-" else value


def add_config(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="DIR", help="the configuration folder (default: none)")
    add_rules(parser)


def add_rules(parser: argparse.ArgumentParser) -> None:
    add_repeatable(parser, "--rules", "MODULE", "a Python module whose functions are rules, by name or path")


def add_repeatable(parser: argparse._ActionsContainer, flag: str, metavar: str, help: str) -> None:
    """An option that gathers a list. With a metavar such as NAME=TEXT, each item is a pair."""
    kind = name_and_value if "=" in metavar else str
    parser.add_argument(flag, action="append", default=[], type=kind, metavar=metavar, help=f"{help}; repeatable")


def add_context(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--persona", default="", metavar="NAME", help="use NAME.persona.toml")
    add_repeatable(parser, "--known", "TEXT", "a text that the agent may say")
    add_repeatable(parser, "--person", "TEXT", "a message of the person")
    parser.add_argument("--instructions", default="", metavar="TEXT", help="the writer's system prompt")
    parser.add_argument("--now", default="", metavar="TIME", help="the time, such as 2027-03-09T10:00:00+01:00")


def context_fields(options: argparse.Namespace) -> ContextFields:
    return {
        "persona_id": options.persona,
        "instructions": text_argument(options.instructions),
        "known_texts": [text_argument(text) for text in options.known],
        "history": [("person", text_argument(text)) for text in options.person],
        "now": options.now,
    }


def load_checker(folder: Path | None, rule_modules: Sequence[str]) -> "Checker":
    from replycheck.core.checker import Checker
    from replycheck.engine.reload.sources import Sources

    checker = Checker(Sources(folder, rule_modules).read())
    for warning in checker.config.warnings:
        complain("warning", str(warning))
    return checker


def text_argument(text: str) -> str:
    """The text of an argument, where `-` stands for standard input."""
    if text != "-":
        try:  # in an ASCII locale, Python hands over the bytes of UTF-8 as surrogates
            return text.encode(errors="surrogateescape").decode()
        except UnicodeError:
            raise InvalidInputError("the text is not valid UTF-8") from None
    return read_text("-")


def read_text(path: str) -> str:
    """A text file in any usual encoding; `-` is standard input."""
    name, data = ("standard input", sys.stdin.buffer.read()) if path == "-" else (path, Path(path).read_bytes())
    try:
        text, warning = decode(data, allow_controls=True)
    except UndecodableError as error:
        raise InvalidInputError(f"{name}, line {error.line}: {error}") from None
    if warning:
        complain("warning", f"{name}: {warning}")
    return text.removesuffix("\n")


def add_key_changes(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("changes", nargs="+", type=name_and_value, metavar="KEY=VALUE", help=help)


def nested(arguments: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """KEY=VALUE arguments, as the changes that the admin service takes."""
    changes: dict[str, Any] = {}
    for key, text in arguments:
        *tables, name = key.split(".", 2)
        table = changes
        for each in tables:
            table = table.setdefault(each, {}) if isinstance(table, dict) else table
        if not isinstance(table, dict) or name in table:
            raise InvalidInputError(f"{shown(key)} is given twice")
        table[name] = _value(text)
    return changes


def _value(text: str) -> object:
    """A value as TOML reads it, except that text needs no quotes."""
    try:
        value = tomllib.loads(f"value = {text}")["value"]
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return text.strip() or None
    return value


class Token(NamedTuple):
    text: str = ""
    source: str = ""  # the file or the variable


def find_token(file: str | None, *variables: str) -> Token:
    """The token of the file, or else of the first variable that holds one.

    A token is never an argument, since every user of a host can read a command line.
    """
    if file:
        if not (token := _token(read_text(file), file)).text:
            raise InvalidInputError(f"{file} holds no token")
        return token
    tokens = (_token(os.environ.get(name, ""), name) for name in variables)
    return next((token for token in tokens if token.text), Token())


def _token(text: str, source: str) -> Token:
    try:
        return Token(sendable_token(text), source)
    except InvalidInputError as error:
        raise InvalidInputError(f"{source}: {error}") from None
