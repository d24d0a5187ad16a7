"""What a session asks of a finish stage."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from replycheck.core.checker import Turn
from replycheck.core.model.codes import Code
from replycheck.core.model.context import Bubble
from replycheck.core.model.verdict import Judgment, LinkResult
from replycheck.core.text import Scan
from replycheck.engine.verdicts import Evidence

if TYPE_CHECKING:
    from replycheck.engine.engine import Engine

StageEvent = LinkResult | Judgment


class Stage(ABC):
    """A check that needs the network, for one reply. Each pass is `begin`, any `add_links`, `start`, `evidence`."""

    def __init__(self, engine: "Engine", record: Callable[[StageEvent, float], None]) -> None:
        self._engine = engine
        self._record = record

    @abstractmethod
    def begin(self, turn: Turn) -> None:
        """The reply has no bubble. The same ones may be added again, so work under way goes on."""

    def read_links(self, scan: Scan) -> None:  # noqa: B027
        """Do the slow part of `add_links` beforehand. It may run in a thread, and commits to nothing."""

    def add_links(self, index: int, scan: Scan) -> None:  # noqa: B027
        """Take the links of a bubble as it joins the reply. The stage may start its work now."""

    @abstractmethod
    def codes(self) -> Sequence[Code]:
        """The codes that it has to check in this reply."""

    @abstractmethod
    def start(self, bubbles: Sequence[Bubble]) -> Sequence[asyncio.Task[StageEvent]]:
        """Start all its work on the complete reply."""

    @abstractmethod
    def evidence(self) -> Evidence:
        """What it found, once that work is done."""

    @abstractmethod
    def cancel(self) -> None:
        """Stop, and forget the results."""
