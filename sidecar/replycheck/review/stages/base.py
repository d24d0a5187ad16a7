"""What a session asks of a finish stage."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from replycheck.checker import Turn
from replycheck.model.codes import Code
from replycheck.model.context import Bubble
from replycheck.model.verdict import Judgment, LinkResult
from replycheck.review.resources import SharedResources
from replycheck.review.verdicts import Evidence
from replycheck.text import Scan

StageEvent = LinkResult | Judgment


class Stage(ABC):
    """One serves a reply through all its passes. Each pass is `begin`, `add` for each bubble, `start`, `evidence`."""

    def __init__(self, resources: SharedResources, record: Callable[[StageEvent, float], None]) -> None:
        self._resources = resources
        self._record = record

    @abstractmethod
    def begin(self, turn: Turn) -> None:
        """The reply has no bubble. The same ones may be added again, so work under way goes on."""

    @abstractmethod
    def add(self, index: int, bubble: Bubble, scan: Scan) -> None:
        """It may start its work now."""

    @abstractmethod
    def codes(self) -> Sequence[Code]:
        """What it has to check in this reply."""

    @abstractmethod
    def start(self) -> Sequence[asyncio.Task[StageEvent]]:
        """All its work on the complete reply."""

    @abstractmethod
    def evidence(self) -> Evidence:
        """Once that work is done."""

    @abstractmethod
    def cancel(self) -> None:
        """Stop, and forget the results."""
