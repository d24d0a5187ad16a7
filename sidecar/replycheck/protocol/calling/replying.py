"""The methods that every client builds from its own `validate` and `review`."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Any, Unpack

from replycheck.core.model.context import ContextFields
from replycheck.core.model.errors import InvalidInputError
from replycheck.protocol.calling.arguments import Bubbles, to_bubbles
from replycheck.protocol.calling.replies import Reply, Writer
from replycheck.protocol.calling.reviews import AwaitedReview, BlockingReview
from replycheck.protocol.calling.sentences import AsyncReplyStream, ReplyStream, Token
from replycheck.v1 import replycheck_pb2 as pb


class Replying(ABC):
    @abstractmethod
    def validate(self, bubbles: Bubbles, *, deliver: bool = False, **context: Unpack[ContextFields]) -> pb.Verdict: ...

    @abstractmethod
    def review(
        self, *, timeout: float | None = None, by_sentence: bool = False, **context: Unpack[ContextFields]
    ) -> AbstractContextManager[BlockingReview]: ...

    def reply_stream(self, write: Callable[..., Iterable[Token]], **context: Unpack[ContextFields]) -> ReplyStream:
        """The loop, sentence by sentence. `write` is called as by `reply`, and gives the model's tokens."""
        writer = Writer(write, context)
        return ReplyStream(self.review(by_sentence=True, **writer.context()), writer)

    def reply(self, write: Callable[..., Bubbles], **context: Unpack[ContextFields]) -> Reply:
        """Run the whole loop. `write(feedback)` or `write(feedback, messages)` gives each draft."""
        if inspect.iscoroutinefunction(write):
            raise InvalidInputError("an async `write` needs AsyncClient")
        writer = Writer(write, context)
        while True:
            bubbles = to_bubbles(writer.write())
            if (reply := writer.follow(self.validate(bubbles, deliver=True, **writer.context()))) is not None:
                return reply


class AwaitedReplying(ABC):
    @abstractmethod
    async def validate(
        self, bubbles: Bubbles, *, deliver: bool = False, **context: Unpack[ContextFields]
    ) -> pb.Verdict: ...

    @abstractmethod
    def review(
        self, *, timeout: float | None = None, by_sentence: bool = False, **context: Unpack[ContextFields]
    ) -> AbstractAsyncContextManager[AwaitedReview]: ...

    def reply_stream(self, write: Callable[..., Any], **context: Unpack[ContextFields]) -> AsyncReplyStream:
        writer = Writer(write, context)
        return AsyncReplyStream(self.review(by_sentence=True, **writer.context()), writer)

    async def reply(
        self, write: Callable[..., Awaitable[Bubbles] | Bubbles], **context: Unpack[ContextFields]
    ) -> Reply:
        writer = Writer(write, context)
        while True:
            draft = writer.write()
            bubbles = to_bubbles(await draft if inspect.isawaitable(draft) else draft)
            if (reply := writer.follow(await self.validate(bubbles, deliver=True, **writer.context()))) is not None:
                return reply
