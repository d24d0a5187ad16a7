"""Check a text, with no sidecar.

Exits with 0 if it is clean, 1 if it is refused, and 2 on an error.
"""

import argparse

from replycheck.cli.options import Commands, add_command, add_config, add_context, load_checker, text_argument
from replycheck.cli.terminal import EXIT_CLEAN, EXIT_REFUSED, paint, print_findings
from replycheck.model.errors import InvalidInputError


def register(commands: Commands) -> None:
    parser = add_command(commands, "check", __doc__)
    add_config(parser)
    add_context(parser)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("text", nargs="?", metavar="TEXT", help="the bubble; - reads standard input")
    source.add_argument(
        "--jsonl",
        action="store_true",
        help="a CheckBubbleRequest per line in, a CheckBubbleResponse per line out",
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    checker = load_checker(options.config)
    if options.jsonl:
        from replycheck.cli.check_lines import check_lines

        if options.known:
            raise InvalidInputError("with --jsonl, known texts go in each line's context")
        return check_lines(checker, options.persona)
    text = text_argument(options.text)
    findings = checker.turn(persona_id=options.persona, known_texts=options.known).check(text)
    print_findings(text, findings)
    if any(finding.acts for finding in findings):
        return EXIT_REFUSED
    print(paint("clean", "green") if checker.settings.enable else "not checked: enable = false")
    return EXIT_CLEAN
