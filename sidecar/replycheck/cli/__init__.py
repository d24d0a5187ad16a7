"""The command line. One file per command; each imports what it needs only when it runs."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from replycheck.cli.terminal import EXIT_ERROR, complain
from replycheck.core.model.errors import ReplycheckError

_COMMANDS = (
    "init",
    "serve",
    "check",
    "repair",
    "refine",
    "config",
    "status",
    "settings",
    "codes",
    "banwords",
    "personas",
    "rules",
    "jobs",
    "trace",
    "report",
    "audit",
    "eval",
    "calibrate",
    "replay",
)
_FILES = {"eval": "evaluate"}  # where it is not the command's name


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("replycheck", version("replycheck"))
        parser.exit()


def _parser(first_argument: str = "") -> argparse.ArgumentParser:
    """The parser, with only the command that is named, if one is."""
    parser = argparse.ArgumentParser(
        prog="replycheck", description="The last reader of an LLM agent's reply before a person sees it."
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in [first_argument] if first_argument in _COMMANDS else _COMMANDS:
        import_module(f"{__name__}.{_FILES.get(name, name)}").register(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    options = _parser(*arguments[:1]).parse_args(arguments)
    try:
        exit_status: int = options.run(options)
        sys.stdout.flush()
    except ReplycheckError as error:
        complain("error", str(error))
        return EXIT_ERROR
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit would flush again
        return EXIT_ERROR
    except OSError as error:
        complain("error", f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return EXIT_ERROR
    except KeyboardInterrupt:
        return 130
    return exit_status
