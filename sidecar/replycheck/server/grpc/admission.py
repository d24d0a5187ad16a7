"""Admission control: first messages are read a few at a time, and their contexts within the memory budget.

gRPC receives whatever is being read, side by side, before we can see its size. Two hundred large requests at once would
take over a gigabyte. A call that is not yet read holds only its flow-control window.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from replycheck.core.checker import Turn
from replycheck.core.model import limits
from replycheck.engine import offload
from replycheck.engine.engine import Engine
from replycheck.protocol.requests import read_context
from replycheck.server.memory import resident_bytes
from replycheck.server.statuses import Call
from replycheck.v1 import replycheck_pb2 as pb

AT_ONCE = 6
_PATIENCE_SECONDS = 0.1
_SIGN_OF_AN_UPLOAD = 256 * 1024  # bytes of growth

_BYTES_TO_READ = 10  # Reading takes so many for each byte of a context.


class AdmissionControl:
    def __init__(self, resident: Callable[[], int] = resident_bytes) -> None:
        self._resident = resident
        self._reading: set[Call] = set()
        self._width = AT_ONCE
        self._queue = asyncio.Lock()
        self._ended = asyncio.Event()

    async def read(self, call: Call) -> Any:
        if len(self._reading) >= self._width:
            async with self._queue:
                await self._wait_for_a_slot()
        self._reading.add(call)
        try:
            return await call.read()
        finally:
            if call in self._reading:
                self._reading.remove(call)
                self._width = max(AT_ONCE, self._width // 2)
                self._ended.set()

    async def _wait_for_a_slot(self) -> None:
        while len(self._reading) >= self._width:
            self._ended.clear()
            before = self._resident()
            with suppress(TimeoutError):
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    await self._ended.wait()
            if not self._ended.is_set() and self._resident() - before < _SIGN_OF_AN_UPLOAD:
                # These callers are sending nothing. They give up their places, and more may be like them.
                self._reading.clear()
                self._width *= 2


def _reading_cost(message: pb.Context, size: int) -> float:
    items = len(message.history) + len(message.known_texts) + len(message.tool_calls.calls) + len(message.app_domains)
    is_plain = items <= offload.MAX_CONTEXT_ITEMS and not message.HasField("persona")
    return offload.cost_of(size, offload.MAX_PROTOBUF_TEXT_BYTES if is_plain else offload.MAX_PROTOBUF_BYTES)


async def turn_of(engine: Engine, message: pb.Context, *, may_recur: bool = True) -> Turn:
    """The prepared context of a request. Its job id is taken out of the message, so that jobs share a turn.

    A large one is kept only if it `may_recur`, as with each bubble of a reply.
    """
    if job_id := message.job_id:
        limits.require_at_most(len(job_id), limits.JOB_ID_CHARACTERS, "characters in job_id")
        message.job_id = ""
    written = message.SerializeToString(deterministic=True)
    key = written if may_recur or len(written) <= offload.MAX_PROTOBUF_BYTES else None
    size = 1 + _BYTES_TO_READ * len(written)
    if key is not None and (turn := engine.cached_turn(key)):
        if not engine.budget.has_room(size):
            await engine.budget.require(size)
    elif offload.is_inline(_reading_cost(message, len(written))):
        turn = await engine.turn(read_context(message), key)
    else:
        async with engine.budget.claim(size):
            context = await offload.run(read_context, message)
        turn = await engine.turn(context, key)
    return turn.for_job(job_id) if job_id else turn
