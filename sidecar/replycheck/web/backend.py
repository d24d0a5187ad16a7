"""What the HTTP handlers share with the gRPC ones."""

from collections.abc import Callable
from typing import NamedTuple

from replycheck.admin.operations import Operations
from replycheck.checker.live import LiveChecker
from replycheck.review.services import Services
from replycheck.rpc.streams import Streams


class Backend(NamedTuple):
    live: LiveChecker
    services: Services
    streams: Streams
    operations: Operations
    is_serving: Callable[[], bool]
