"""Every command and flag, from the parsers."""

import argparse
from collections.abc import Iterator

from replycheck import cli


def _row(action: argparse.Action) -> str:
    value = str(action.metavar or ("|".join(map(str, action.choices)) if action.choices else action.dest.upper()))
    value = {"?": f"[{value}]", "+": f"{value}…", "*": f"[{value}…]"}.get(str(action.nargs), value)
    written = " ".join(filter(None, (", ".join(action.option_strings), value * (action.nargs != 0))))
    meaning = (action.help or "").replace("%(default)s", str(action.default)).replace("%%", "%")
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{written}`", meaning)) + " |"


def _sections(parser: argparse.ArgumentParser, name: str) -> Iterator[str]:
    actions = [each for each in parser._actions if not isinstance(each, argparse._HelpAction)]
    groups = [each for each in actions if isinstance(each, argparse._SubParsersAction)]
    if name:
        rows = [_row(each) for each in actions if each not in groups]
        table = "\n".join(["| Argument | Meaning |", "|---|---|", *rows]) if rows else ""
        heading = "#" * (1 + len(name.split()))
        about = " ".join((parser.description or "").split())
        notes = [
            f"{group.title.capitalize()}: {group.description}"
            for group in parser._action_groups
            if group.title and group.description
        ]
        yield "\n\n".join(filter(None, (f"{heading} {name}", about, table, *notes)))
    for group in groups:
        for command, each in group.choices.items():
            yield from _sections(each, f"{name} {command}".strip())


def page() -> str:
    opening = "Each follows `replycheck`, and prints the same with `--help`. An error exits with 2."
    return "\n\n".join([opening, *_sections(cli._parser(), "")]) + "\n"
