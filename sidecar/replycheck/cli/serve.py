"""Run the sidecar until SIGTERM."""

import argparse
import logging

from replycheck.cli.options import Commands, add_command, add_config
from replycheck.cli.terminal import EXIT_CLEAN, safe


class _SafeFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return safe(super().formatMessage(record))


def register(commands: Commands) -> None:
    parser = add_command(commands, "serve", __doc__)
    add_config(parser)
    parser.add_argument(
        "--listen",
        action="append",
        metavar="ADDRESS",
        help="HOST:PORT or unix:PATH; repeatable (default: 127.0.0.1:50051)",
    )
    parser.add_argument(
        "--grace",
        type=float,
        default=25.0,
        metavar="SECONDS",
        help="time for calls in flight after SIGTERM (default: 25)",
    )
    parser.add_argument(
        "--decision-log",
        default="-",
        metavar="FILE",
        help="where the JSON lines of the trace go: a file, - for standard output (default), or none",
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from replycheck.server import Options, serve

    handler = logging.StreamHandler()
    handler.setFormatter(_SafeFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("replycheck").setLevel(logging.INFO)
    serve(
        Options(
            config=options.config,
            listen=options.listen or Options.listen,
            decision_log="" if options.decision_log == "none" else options.decision_log,
            grace_s=options.grace,
        )
    )
    return EXIT_CLEAN
