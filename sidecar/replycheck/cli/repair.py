"""Mend the debris, foreign words, unknown links and markdown of a text, with no sidecar.

The text goes to standard output and the notes to standard error. Exits with 0 if it may be sent, 1 if it
has other faults, and 2 on an error.
"""

import argparse
import sys
from contextlib import redirect_stdout

from replycheck.cli.options import (
    Commands,
    add_command,
    add_config,
    add_context,
    add_repeatable,
    context_fields,
    load_checker,
    text_argument,
)
from replycheck.cli.terminal import EXIT_CLEAN, EXIT_REFUSED, complain, paint, print_findings, print_text, safe
from replycheck.core.model.errors import InvalidInputError
from replycheck.core.model.rewriting import Repaired, RepairOptions
from replycheck.core.model.verdict import Outcome


def register(commands: Commands) -> None:
    parser = add_command(commands, "repair", __doc__)
    parser.add_argument("text", metavar="TEXT", help="- reads standard input")
    add_config(parser)
    add_context(parser)
    parser.add_argument("--language", default="", metavar="CODE", help="such as ru, in place of --persona")
    parser.add_argument("--language-name", default="", metavar="NAME", help="as the model should be told it")
    parser.add_argument(
        "--max-length-ratio", type=float, default=1.5, metavar="RATIO", help="of a rewrite to the text (default: 1.5)"
    )
    add_repeatable(parser, "--label", "NAME=TEXT", "your own words for a label, such as link_only_reply")
    parser.add_argument("--json", action="store_true", help="print the RepairResponse as JSON")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    import asyncio

    repaired = asyncio.run(_repair(options))
    if options.json:
        from replycheck.protocol.json_lines import message_line
        from replycheck.protocol.rewriting import write_repaired

        print_text(message_line(write_repaired(repaired)))
    else:
        print_text(repaired.text)
        with redirect_stdout(sys.stderr):
            for note in repaired.notes:
                print(paint(safe(note.text), "dim"))
            print_findings(repaired.text, repaired.findings)
            for detail in dict.fromkeys(each.detail or "enable = false" for each in repaired.unchecked):
                print(paint(safe(f"not checked: {detail}"), "red"))
            if repaired.outcome is not Outcome.SEND:
                print(paint(repaired.outcome.name, "red"))
    return EXIT_CLEAN if repaired.outcome is Outcome.SEND else EXIT_REFUSED


async def _repair(options: argparse.Namespace) -> Repaired:
    from replycheck.engine.engine import Engine

    if options.persona and options.language:
        raise InvalidInputError("give --persona or --language, not both")
    persona = {"language": options.language} if options.language else None
    checker = load_checker(options.config, options.rules)
    turn = checker.turn(**context_fields(options) | {"persona": persona})
    if not turn.profile.scripts:
        complain("warning", "foreign words are not looked for: give --language, or a persona that has one")
    repair_options = RepairOptions(options.language_name, options.max_length_ratio, dict(options.label))
    async with Engine(checker) as engine:
        return await engine.repair(turn, text_argument(options.text), repair_options)
