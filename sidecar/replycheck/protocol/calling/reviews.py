"""A Review as its caller sees it. Calls made at once are answered one after the other, each with its own answer."""

import asyncio
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Generator, Iterable
from contextlib import aclosing, closing
from typing import Protocol

from replycheck.core.model.context import Amendment, Bubble, CallLike, MessageLike
from replycheck.core.model.errors import PreconditionError, ReplycheckError
from replycheck.protocol.calling import tokens as reading
from replycheck.protocol.calling.arguments import to_bubble
from replycheck.v1 import replycheck_pb2 as pb

OnEvent = Callable[[pb.ReviewResponse], object] | None

_TAKEN_OVER = "this bubble was ended by a later call on its Review; read a stream to its end first"
_FROM_THE_TOKENS = "a Review takes only `amend` from inside the tokens of its stream; end the stream first"


class ReplyEndedError(ReplycheckError):
    """The Review is over, so it takes nothing more. Its `verdict` says how it ended."""


class Released(Protocol):
    """The answer to a piece, from the wire or from an engine in this process."""

    @property
    def text(self) -> str: ...
    @property
    def stopped(self) -> bool: ...


class _Streamer:
    """The stream that is being read. A server may ask for each piece from another thread or task."""

    def __init__(self) -> None:
        self.consumer: threading.Thread | asyncio.Task[object] | None = None  # it has the last piece
        self.producer: object = None  # the thread or task that is inside the caller's tokens

    def read(self, tokens: Iterable[str]) -> Generator[str, None, None]:
        self.producer = threading.current_thread()
        for token in reading.at_least_one(tokens):
            self.producer = None
            yield token
            self.producer = threading.current_thread()
        self.producer = None

    async def read_awaited(self, tokens: AsyncIterable[str] | Iterable[str]) -> AsyncGenerator[str, None]:
        self.producer = asyncio.current_task()
        async with aclosing(reading.at_least_one_awaited(tokens)) as checked:
            async for token in checked:
                self.producer = None
                yield token
                self.producer = asyncio.current_task()
        self.producer = None

    def is_left_by(self, caller: object) -> bool:
        """Whether to end the stream for this caller, who would otherwise wait for it for ever."""
        if caller is self.producer:
            raise PreconditionError(_FROM_THE_TOKENS)
        if (consumer := self.consumer) is None:
            return False
        return consumer is caller or (
            consumer.done() if isinstance(consumer, asyncio.Task) else not consumer.is_alive()
        )


class _State:
    def __init__(self) -> None:
        self.opened = pb.Opened()
        self.verdict: pb.Verdict | None = None  # the final one, once the reply has ended
        self.streamed: pb.BubbleResult | None = None  # of the last streamed bubble, once it has ended
        self._streamer: _Streamer | None = None
        self._amendments: deque[Amendment] = deque()  # made while a bubble is streamed
        self._is_mid_bubble = False

    def _require_open(self) -> None:
        if self.verdict is not None:
            raise ReplyEndedError(f"the reply has ended with {pb.Outcome.Name(self.verdict.outcome)}")

    def _note_verdict(self, holder: pb.ReviewResponse | pb.Opened | pb.BubbleResult) -> None:
        if holder.HasField("verdict") and holder.verdict.outcome != pb.OUTCOME_REVISE:
            self.verdict = holder.verdict

    def _note_streamed(self, streamed: pb.Streamed) -> str:
        self.streamed, self._is_mid_bubble = streamed.result, False
        self._note_verdict(streamed.result)
        return streamed.text


class BlockingReview(_State, ABC):
    """One reply, bubble by bubble. `verdict` is set once it has ended, which may be on opening."""

    def __init__(self) -> None:
        super().__init__()
        self._order = threading.Lock()

    def bubble(self, bubble: str | Bubble) -> pb.BubbleResult:
        if self._streamer:
            self._leave_own_stream()
        with self._order:
            if self._is_mid_bubble or self._amendments or self.verdict is not None:
                self._catch_up()
            return self._bubble(to_bubble(bubble))

    def stream(
        self, tokens: Iterable[str], *, vocal: bool = False, media_description: str = ""
    ) -> Generator[str, None, None]:
        """One bubble, token by token: it yields the text that is safe to show. `streamed` then has its result."""
        self._leave_own_stream()
        self._order.acquire()
        self._streamer = streamer = _Streamer()
        try:
            self._catch_up()
            self.streamed = None
            with closing(self._batches(streamer.read(tokens))) as batches:
                for batch in batches:
                    self._send_amendments()
                    self._is_mid_bubble = True
                    if text := self._piece(Bubble(batch, vocal, media_description)).text:
                        streamer.consumer = threading.current_thread()
                        yield text
                        streamer.consumer = None
                        if self._streamer is not streamer:
                            raise PreconditionError(_TAKEN_OVER)
            self._send_amendments()
            rest = self._note_streamed(ending := self._end_of_bubble())
        finally:
            self._leave(streamer)
        if rest:
            yield rest
            self.streamed = ending.result  # another stream may have begun meanwhile

    def amend(
        self,
        known_texts: Iterable[str] = (),
        history: Iterable[MessageLike] = (),
        messages: Iterable[object] = (),
        *,
        tool_calls: Iterable[CallLike] = (),
        calls_follow: bool | None = None,
    ) -> None:
        """Give only what is new. A result may answer an earlier call by its id."""
        self._require_open()
        self._amendments.append(Amendment.of(known_texts, history, messages, tool_calls, calls_follow))
        if not self._streamer:
            with self._order:
                self._send_amendments()

    def finish(self, on_event: OnEvent = None) -> pb.Verdict:
        """`on_event` gets each link result and the judgment as they come."""
        self._leave_own_stream()
        with self._order:
            try:
                self._catch_up()
            except ReplyEndedError:
                if self.verdict is None:
                    raise
                return self.verdict
            return self._finish(on_event)

    def _catch_up(self) -> None:
        """A stream that was left half read is a bubble as far as it went."""
        self._require_open()
        self._send_amendments()
        if self._is_mid_bubble:
            self._note_streamed(self._end_of_bubble())
            self._require_open()

    def _send_amendments(self) -> None:
        while self._amendments:
            self._amend(self._amendments.popleft())

    def _leave_own_stream(self) -> None:
        if (streamer := self._streamer) and streamer.is_left_by(threading.current_thread()):
            self._leave(streamer)

    def _leave(self, streamer: object) -> None:
        if self._streamer is streamer:
            self._streamer = None
            self._order.release()

    def _batches(self, tokens: Iterable[str]) -> Generator[str, None, None]:
        yield from tokens

    @abstractmethod
    def _bubble(self, bubble: Bubble) -> pb.BubbleResult: ...
    @abstractmethod
    def _piece(self, piece: Bubble) -> Released: ...
    @abstractmethod
    def _end_of_bubble(self) -> pb.Streamed: ...
    @abstractmethod
    def _amend(self, more: Amendment) -> None: ...
    @abstractmethod
    def _finish(self, on_event: OnEvent) -> pb.Verdict: ...


class AwaitedReview(_State, ABC):
    """One reply, bubble by bubble, for asyncio. `verdict` is set once it has ended."""

    def __init__(self) -> None:
        super().__init__()
        self._order = asyncio.Lock()

    async def bubble(self, bubble: str | Bubble) -> pb.BubbleResult:
        self._leave_own_stream()
        async with self._order:
            if self._is_mid_bubble or self._amendments or self.verdict is not None:
                await self._catch_up()
            return await self._bubble(to_bubble(bubble))

    async def stream(
        self, tokens: AsyncIterable[str] | Iterable[str], *, vocal: bool = False, media_description: str = ""
    ) -> AsyncGenerator[str, None]:
        self._leave_own_stream()
        await self._order.acquire()
        self._streamer = streamer = _Streamer()
        try:
            await self._catch_up()
            self.streamed = None
            async with aclosing(self._batches(streamer.read_awaited(tokens))) as batches:
                async for batch in batches:
                    await self._send_amendments()
                    self._is_mid_bubble = True
                    if text := (await self._piece(Bubble(batch, vocal, media_description))).text:
                        streamer.consumer = asyncio.current_task()
                        yield text
                        streamer.consumer = None
                        if self._streamer is not streamer:
                            raise PreconditionError(_TAKEN_OVER)
            await self._send_amendments()
            rest = self._note_streamed(ending := await self._end_of_bubble())
        finally:
            self._leave(streamer)
        if rest:
            yield rest
            self.streamed = ending.result  # another stream may have begun meanwhile

    async def amend(
        self,
        known_texts: Iterable[str] = (),
        history: Iterable[MessageLike] = (),
        messages: Iterable[object] = (),
        *,
        tool_calls: Iterable[CallLike] = (),
        calls_follow: bool | None = None,
    ) -> None:
        self._require_open()
        more = Amendment.of(known_texts, history, messages, tool_calls, calls_follow)
        if self._streamer:
            self._amendments.append(more)
            return
        async with self._order:
            self._require_open()
            self._amendments.append(more)
            await self._send_amendments()

    async def finish(self, on_event: OnEvent = None) -> pb.Verdict:
        self._leave_own_stream()
        async with self._order:
            try:
                await self._catch_up()
            except ReplyEndedError:
                if self.verdict is None:
                    raise
                return self.verdict
            return await self._finish(on_event)

    async def _catch_up(self) -> None:
        self._require_open()
        await self._send_amendments()
        if self._is_mid_bubble:
            self._note_streamed(await self._end_of_bubble())
            self._require_open()

    async def _send_amendments(self) -> None:
        while self._amendments:
            await self._amend(self._amendments.popleft())

    def _leave_own_stream(self) -> None:
        if (streamer := self._streamer) and streamer.is_left_by(asyncio.current_task()):
            self._leave(streamer)

    def _leave(self, streamer: object) -> None:
        if self._streamer is streamer:
            self._streamer = None
            self._order.release()

    def _batches(self, tokens: AsyncGenerator[str, None]) -> AsyncGenerator[str, None]:
        return tokens

    @abstractmethod
    async def _bubble(self, bubble: Bubble) -> pb.BubbleResult: ...
    @abstractmethod
    async def _piece(self, piece: Bubble) -> Released: ...
    @abstractmethod
    async def _end_of_bubble(self) -> pb.Streamed: ...
    @abstractmethod
    async def _amend(self, more: Amendment) -> None: ...
    @abstractmethod
    async def _finish(self, on_event: OnEvent) -> pb.Verdict: ...
