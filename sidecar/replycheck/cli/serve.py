"""Run the sidecar until SIGTERM."""

import argparse
import gc
import logging
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from replycheck.cli.options import (
    ADMIN_TOKEN_VARIABLE,
    TOKEN_VARIABLE,
    Commands,
    add_command,
    add_config,
    add_repeatable,
    find_token,
)
from replycheck.cli.terminal import EXIT_CLEAN, safe
from replycheck.core.model import limits
from replycheck.core.model.errors import InvalidInputError
from replycheck.server.http.gateway.options import KEY_VARIABLE, UpstreamOptions

if TYPE_CHECKING:
    from replycheck.server.access import Access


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
        "--http",
        nargs="?",
        const="127.0.0.1:50080",
        default="",
        metavar="ADDRESS",
        help="also serve the console, the JSON routes and LiteLLM (with no ADDRESS: 127.0.0.1:50080)",
    )
    add_repeatable(
        parser, "--http-host", "NAME", "a host name by which --http may be reached, besides localhost and addresses"
    )
    parser.add_argument(
        "--upstream",
        metavar="URL",
        help="the base URL of an OpenAI-compatible model, such as https://api.example.com/v1; --http then serves the "
        f"gateway to it, with the caller's key or with {KEY_VARIABLE}",
    )
    parser.add_argument(
        "--upstream-timeout",
        type=float,
        default=limits.UPSTREAM_SECONDS,
        metavar="SECONDS",
        help=f"time for the upstream to finish one draft (default: {limits.UPSTREAM_SECONDS:g})",
    )
    parser.add_argument(
        "--monitor",
        nargs="?",
        const="127.0.0.1:9464",
        default="",
        metavar="ADDRESS",
        help="serve /healthz, /readyz and /metrics, with no token (with no ADDRESS: 127.0.0.1:9464)",
    )
    parser.add_argument(
        "--token-file",
        metavar="FILE",
        help=f"holds the token that callers must send; needed to listen beyond loopback (default: {TOKEN_VARIABLE})",
    )
    parser.add_argument(
        "--admin-token-file",
        metavar="FILE",
        help="holds a second token, which AdminService and the console then need, while the ordinary token may only "
        f"check replies; needed to administer beyond loopback (default: {ADMIN_TOKEN_VARIABLE})",
    )
    parser.add_argument("--tls-cert", type=Path, metavar="FILE", help="a PEM certificate, for --listen and --http")
    parser.add_argument("--tls-key", type=Path, metavar="FILE", help="its key")
    parser.add_argument("--otel", action="store_true", help="export spans, as the OTEL_* variables say")
    parser.add_argument(
        "--grace",
        type=float,
        default=25.0,
        metavar="SECONDS",
        help="time for calls in flight after SIGTERM (default: 25)",
    )
    parser.add_argument(
        "--memory",
        type=int,
        metavar="MIB",
        help="refuse calls rather than let the process grow past this (default: 512, or more for huge banword sets)",
    )
    parser.add_argument(
        "--decision-log",
        default="-",
        metavar="FILE",
        help="where the JSON lines of the trace go: a file, - for standard output (default), or none",
    )
    parser.set_defaults(run=run)


def _admin_token(file: str | None) -> str:
    token = find_token(file, ADMIN_TOKEN_VARIABLE).text
    if not token and (file is not None or ADMIN_TOKEN_VARIABLE in os.environ):
        # Most likely a secret that failed to load. Starting without it would let every caller administer.
        given = ADMIN_TOKEN_VARIABLE if file is None else "--admin-token-file"
        raise InvalidInputError(f"{given} is empty: give the admin token, or leave it out altogether")
    return token


def _access(options: argparse.Namespace) -> "Access":
    from replycheck.server.access import Access

    token = find_token(options.token_file, TOKEN_VARIABLE).text
    return Access(token, options.tls_cert, options.tls_key, _admin_token(options.admin_token_file))


def _upstream(options: argparse.Namespace) -> UpstreamOptions | None:
    if options.upstream is None:
        return None
    return UpstreamOptions(options.upstream, os.environ.get(KEY_VARIABLE, "").strip(), options.upstream_timeout)


def run(options: argparse.Namespace) -> int:
    access, upstream = _access(options), _upstream(options)
    # httpx imports its own command line, with rich and pygments, wherever those are installed. It does without.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    gc.disable()  # imports make much that lasts, and little garbage
    from replycheck.engine.telemetry.output import unblock_output
    from replycheck.server.lifecycle import Options, serve

    gc.freeze()
    gc.enable()

    unblock_output()
    handler = logging.StreamHandler()
    handler.setFormatter(_SafeFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("replycheck").setLevel(logging.INFO)
    serve(
        Options(
            config=options.config,
            rules=options.rules,
            listen=options.listen or Options.listen,
            http=options.http,
            http_hosts=options.http_host,
            upstream=upstream,
            monitor=options.monitor,
            access=access,
            otel=options.otel,
            decision_log="" if options.decision_log == "none" else options.decision_log,
            grace_s=options.grace,
            memory_mib=options.memory,
        )
    )
    return EXIT_CLEAN
