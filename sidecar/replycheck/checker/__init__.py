"""The local checks, in-process: no gRPC and no network."""

from replycheck.checker.snapshot import Checker
from replycheck.checker.turn import Draft, Turn

__all__ = ["Checker", "Draft", "Turn"]
