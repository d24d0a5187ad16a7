"""The command line. One file per command; each imports what it needs only when it runs."""

import argparse
import os
import sys
from collections.abc import Sequence

from replycheck.cli import (
    banwords,
    calibrate,
    check,
    codes,
    config,
    evaluate,
    init,
    jobs,
    refine,
    repair,
    replay,
    serve,
    settings,
    status,
    trace,
)
from replycheck.cli.terminal import EXIT_ERROR, complain
from replycheck.model.errors import ReplycheckError

_COMMANDS = (
    init,
    serve,
    check,
    repair,
    refine,
    config,
    status,
    settings,
    codes,
    banwords,
    jobs,
    trace,
    evaluate,
    calibrate,
    replay,
)


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("replycheck", version("replycheck"))
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="replycheck", description="The last reader of an LLM agent's reply before a person sees it."
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for command in _COMMANDS:
        command.register(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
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
