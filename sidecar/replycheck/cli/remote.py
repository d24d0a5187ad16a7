"""Commands that talk to a running sidecar."""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from replycheck.model.errors import ReplycheckError

if TYPE_CHECKING:
    from replycheck.client import AdminClient


def add_server(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--server",
        default=os.environ.get("REPLYCHECK_SERVER", "127.0.0.1:50051"),
        metavar="ADDRESS",
        help="the sidecar (default: REPLYCHECK_SERVER, or 127.0.0.1:50051)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


@contextmanager
def admin_client(options: argparse.Namespace) -> Iterator["AdminClient"]:
    import grpc

    from replycheck.client import AdminClient

    try:
        with AdminClient(options.server) as client:
            yield client
    except grpc.RpcError as error:
        if error.code() is grpc.StatusCode.UNAVAILABLE:
            raise ReplycheckError(f"no sidecar answers at {options.server}") from None
        raise ReplycheckError(error.details() or error.code().name) from None
