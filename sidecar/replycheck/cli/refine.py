"""Write, critique and revise a text until it meets a rubric, with no sidecar.

The text goes to standard output and the rounds to standard error. Exits with 0 if it is validated, 1 if the
rounds ran out, and 2 on an error, such as a model that failed.
"""

import argparse
import os

from replycheck.cli.lines import input_name
from replycheck.cli.options import (
    Commands,
    add_command,
    add_config,
    add_repeatable,
    load_checker,
    positive,
    read_text,
    text_argument,
)
from replycheck.core.model.context import Context
from replycheck.core.model.errors import InvalidInputError
from replycheck.core.model.rewriting import Assignment


def register(commands: Commands) -> None:
    parser = add_command(commands, "refine", __doc__)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("brief", nargs="?", metavar="BRIEF", help="what to write; - reads standard input")
    source.add_argument(
        "--jsonl", metavar="FILE", help="a RefineRequest per line in (- for standard input), a result per line out"
    )
    add_config(parser)
    parser.add_argument("--rubric", default="", metavar="NAME", help="use NAME.rubric.toml")
    add_repeatable(parser, "--mention", "NAME=TEXT", "the value of a required mention, such as price='49 €'")
    add_repeatable(parser, "--reference", "FILE", "a data sheet or a guide")
    parser.add_argument("--draft", metavar="FILE", help="start from this text instead of writing one")
    parser.add_argument("--persona", default="", metavar="NAME", help="also apply the local codes of this persona")
    parser.add_argument("--concurrency", type=positive, default=8, metavar="N", help="with --jsonl (default: 8)")
    parser.add_argument("--json", action="store_true", help="print each RefineResponse as a JSON line")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    import asyncio

    from replycheck.cli.refining import Defaults, refine_lines, show_rounds

    if [options.brief, options.jsonl, options.draft, *options.reference].count("-") > 1:
        raise InvalidInputError("standard input can be read only once")
    checker = load_checker(options.config, options.rules)
    mentions, references = dict(options.mention), tuple(map(_document, options.reference))
    if options.jsonl:
        if options.draft:
            raise InvalidInputError("with --jsonl, a draft goes in its line")
        defaults = Defaults(options.rubric, options.persona, mentions, references)
        return asyncio.run(refine_lines(checker, options.jsonl, defaults, options.concurrency))
    if not options.rubric:
        raise InvalidInputError("name the rubric: --rubric NAME")
    if options.brief and os.path.isfile(options.brief):  # noqa: PTH113 (Path raises for a long name)
        raise InvalidInputError(f"{options.brief} is a file: give `- < FILE` for one brief, or --jsonl FILE for many")
    brief, draft = text_argument(options.brief or ""), _document(options.draft) if options.draft else ""
    assignment = Assignment(options.rubric, brief, draft, mentions, references, Context(persona_id=options.persona))
    return asyncio.run(show_rounds(checker, assignment, as_json=options.json))


def _document(path: str) -> str:
    """The text of a file. An empty one is a mistake: the text would be scored against nothing."""
    if not (text := read_text(path)).strip():
        raise InvalidInputError(f"{input_name(path)} is empty")
    return text
