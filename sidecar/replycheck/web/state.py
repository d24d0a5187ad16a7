"""What the HTTP handlers share with the gRPC ones."""

from collections.abc import Callable
from typing import NamedTuple

from replycheck.admin.operations import Operations
from replycheck.checker.live import LiveChecker
from replycheck.review.resources import SharedResources
from replycheck.rpc.service import ReplyCheckService
from replycheck.rpc.streams import Streams


class SidecarState(NamedTuple):
    live: LiveChecker
    resources: SharedResources
    streams: Streams
    service: ReplyCheckService
    operations: Operations
    is_serving: Callable[[], bool]
