"""Check a text, with no sidecar.

Exits with 0 if it is clean, 1 if it is refused, and 2 on an error.
"""

import argparse
import sys
from typing import TYPE_CHECKING

from replycheck.cli.lines import input_lines
from replycheck.cli.options import (
    Commands,
    add_command,
    add_config,
    add_context,
    context_fields,
    load_checker,
    text_argument,
)
from replycheck.cli.terminal import EXIT_CLEAN, EXIT_ERROR, EXIT_REFUSED, paint, print_findings, safe
from replycheck.core.model.context import Bubble
from replycheck.core.model.errors import InvalidInputError, ReplycheckError
from replycheck.core.model.verdict import Judgment, LinkResult, Outcome, Reason, Verdict

if TYPE_CHECKING:
    from replycheck.core.checker import Checker, Turn
    from replycheck.v1.replycheck_pb2 import CheckBubbleResponse


def register(commands: Commands) -> None:
    parser = add_command(commands, "check", __doc__)
    add_config(parser)
    add_context(parser)
    parser.add_argument("--full", action="store_true", help="a whole pass: also probe the links and ask the judge")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("text", nargs="?", metavar="TEXT", help="the bubble; - reads standard input")
    source.add_argument(
        "--jsonl",
        action="store_true",
        help="a CheckBubbleRequest per line in, a CheckBubbleResponse per line out",
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    checker = load_checker(options.config, options.rules)
    if options.jsonl:
        if options.full:
            raise InvalidInputError("--jsonl runs the local checks only; `replycheck eval --full` takes a file")
        if options.known or options.person or options.instructions or options.now:
            raise InvalidInputError("with --jsonl, the context goes in each line")
        return _check_lines(checker, options.persona)
    text = text_argument(options.text)
    turn = checker.turn(**context_fields(options))
    if options.full:
        return _check_full(checker, turn, text)
    findings = turn.check(text)
    print_findings(text, findings)
    if acting := [finding for finding in findings if finding.acts]:
        return EXIT_ERROR if all(finding.unchecked for finding in acting) else EXIT_REFUSED
    print(paint("clean", "green") if checker.settings.enable else "not checked: enable = false")
    return EXIT_CLEAN


async def _show_link(event: LinkResult | Judgment) -> None:
    from replycheck.protocol.responses import write_link_result
    from replycheck.protocol.summaries import link_line

    if isinstance(event, LinkResult):
        print(paint(safe(link_line(write_link_result(event))), "dim"), flush=True)


async def _one_pass(checker: "Checker", turn: "Turn", text: str) -> Verdict:
    from replycheck.engine.engine import Engine

    async with Engine(checker) as engine:
        return await engine.validate(turn, [Bubble(text)], listener=_show_link)


def _check_full(checker: "Checker", turn: "Turn", text: str) -> int:
    """Runs a whole pass: the local checks, the probes and the judge."""
    import asyncio

    from replycheck.protocol.responses import write_verdict
    from replycheck.protocol.summaries import usage_lines, verdict_lines

    verdict = asyncio.run(_one_pass(checker, turn, text))
    print_findings(text, verdict.findings)
    written = write_verdict(verdict)
    headline, *unchecked = verdict_lines(written)
    for line in (*unchecked, *usage_lines(written.usage)):
        print(paint(safe(line), "dim"))
    print(paint(headline, "green" if verdict.outcome is Outcome.SEND else "red"))
    if verdict.reason in (Reason.LLM_FAILED, Reason.PROBE_FAILED, Reason.RULE_FAILED):
        return EXIT_ERROR
    return EXIT_CLEAN if verdict.outcome is Outcome.SEND else EXIT_REFUSED


def _answer(checker: "Checker", line: bytes, persona_id: str) -> "CheckBubbleResponse":
    from replycheck.engine.verdicts import check_bubble
    from replycheck.protocol.json_lines import parse_object
    from replycheck.protocol.json_requests import parse_request
    from replycheck.protocol.requests import read_bubble
    from replycheck.protocol.responses import write_check_response
    from replycheck.v1 import replycheck_pb2 as pb

    request, context = parse_request(parse_object(line), pb.CheckBubbleRequest(), persona_id)
    turn = checker.prepare(context)
    return write_check_response(check_bubble(turn, read_bubble(request.bubble)), turn)


def _check_lines(checker: "Checker", persona_id: str) -> int:
    """Answers each request of standard input as soon as its line is read."""
    from replycheck.protocol.json_lines import json_line, message_line

    status = EXIT_CLEAN
    for number, line in enumerate(input_lines(), 1):
        if not line.strip():
            continue
        try:
            response = _answer(checker, line, persona_id)
            answer = message_line(response)
            status = max(status, EXIT_CLEAN if response.accepted else EXIT_REFUSED)
        except ReplycheckError as error:
            answer, status = json_line({"error": f"line {number}: {error}"}), EXIT_ERROR
        sys.stdout.buffer.write(answer.encode() + b"\n")
        sys.stdout.buffer.flush()
    return status
