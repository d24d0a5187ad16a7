"""The caller's half of a reply that streams by sentence: pass the tokens on, and after a fault ask for the rest."""

import inspect
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable
from contextlib import AbstractAsyncContextManager, AbstractContextManager, aclosing, closing
from typing import Self

from replycheck.core.model.context import Bubble
from replycheck.core.model.errors import InvalidInputError, PreconditionError, shown
from replycheck.core.model.sentence_marks import may_end_a_sentence
from replycheck.protocol.calling.replies import Reply, Writer
from replycheck.protocol.calling.reviews import AwaitedReview, BlockingReview, Released

Token = str | Bubble | None  # A Bubble may say `cut_off` or `goes_on`.

_MAX_PIECE = 1_000
_KEPT = 20


class _Pieces:
    """Joins tokens until one may end a sentence."""

    def __init__(self) -> None:
        self.rest = Bubble("")
        self._before = ""

    def add(self, token: Token) -> Bubble | None:
        rest = self.rest
        if isinstance(token, Bubble):
            rest = Bubble(rest.text, cut_off=rest.cut_off or token.cut_off, goes_on=rest.goes_on or token.goes_on)
            token = token.text
        elif not isinstance(token, str | None):
            raise InvalidInputError(f"a token is text, got {shown(token)}")
        rest = rest._replace(text=rest.text + (token or ""))
        is_due = token and (may_end_a_sentence(self._before, token) or len(rest.text) > _MAX_PIECE)
        self._before = (self._before + (token or ""))[-_KEPT:]
        self.rest = Bubble("") if is_due else rest
        return rest if is_due else None


class ReplyStream:
    """The sentences of a reply, each with the space before it. `reply` is set once they have ended."""

    def __init__(self, opening: AbstractContextManager[BlockingReview], writer: Writer) -> None:
        self.reply: Reply | None = None
        self._texts = self._run(opening, writer)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        return next(self._texts)

    def close(self) -> None:
        """Abandons the reply, and closes the model's stream."""
        self._texts.close()

    def _run(self, opening: AbstractContextManager[BlockingReview], writer: Writer) -> Generator[str, None, None]:
        with opening as review:
            _require_sentences(review)
            while review.verdict is None:
                with closing(_draft(review, writer)) as texts:
                    for text in filter(None, texts):
                        writer.said += text
                        yield text
                writer.follow(review.finish())
            self.reply = writer.follow(review.verdict)


def _draft(review: BlockingReview, writer: Writer) -> Generator[str, None, None]:
    def send(piece: Bubble) -> Released:
        if news := writer.news():
            review._amend(news)
        return review._piece(piece)

    if inspect.isawaitable(tokens := writer.write()) or isinstance(tokens, AsyncIterable):
        getattr(tokens, "close", str)()  # A coroutine that is never awaited would warn.
        raise InvalidInputError("an async `write` needs AsyncClient")
    pieces = _Pieces()
    try:
        for piece in filter(None, map(pieces.add, _as_tokens(tokens))):
            yield (released := send(piece)).text
            if released.stopped:
                break
        else:
            yield send(pieces.rest).text
    finally:
        _close(tokens)
    yield review._end_of_bubble().text


class AsyncReplyStream:
    """A `ReplyStream` for `async for`."""

    def __init__(self, opening: AbstractAsyncContextManager[AwaitedReview], writer: Writer) -> None:
        self.reply: Reply | None = None
        self._texts = self._run(opening, writer)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> str:
        return await anext(self._texts)

    async def aclose(self) -> None:
        await self._texts.aclose()

    async def _run(
        self, opening: AbstractAsyncContextManager[AwaitedReview], writer: Writer
    ) -> AsyncGenerator[str, None]:
        async with opening as review:
            _require_sentences(review)
            while review.verdict is None:
                async with aclosing(_awaited_draft(review, writer)) as texts:
                    async for text in texts:
                        if text:
                            writer.said += text
                            yield text
                writer.follow(await review.finish())
            self.reply = writer.follow(review.verdict)


async def _awaited_draft(review: AwaitedReview, writer: Writer) -> AsyncGenerator[str, None]:
    async def send(piece: Bubble) -> Released:
        if news := writer.news():
            await review._amend(news)
        return await review._piece(piece)

    tokens = await written if inspect.isawaitable(written := writer.write()) else written
    pieces = _Pieces()
    try:
        async for token in tokens if isinstance(tokens, AsyncIterable) else _awaited(_as_tokens(tokens)):
            if piece := pieces.add(token):
                yield (released := await send(piece)).text
                if released.stopped:
                    break
        else:
            yield (await send(pieces.rest)).text
    finally:
        if inspect.isawaitable(closed := _close(tokens)):
            await closed
    yield (await review._end_of_bubble()).text


def _require_sentences(review: BlockingReview | AwaitedReview) -> None:
    if not review.opened.by_sentence:
        raise PreconditionError("this sidecar is too old to stream by sentence; upgrade it, or call `reply`")


def _as_tokens(tokens: object) -> Iterable[Token]:
    """A whole text is one token."""
    if isinstance(tokens, str | Bubble):
        return [tokens]
    if not isinstance(tokens, Iterable):
        raise InvalidInputError(f"`write` gives the model's tokens, got {shown(tokens)}")
    return tokens


async def _awaited(tokens: Iterable[Token]) -> AsyncGenerator[Token, None]:
    for token in tokens:
        yield token


def _close(tokens: object) -> object:
    """Closing a provider's stream is what stops its model."""
    close = getattr(tokens, "aclose", None) or getattr(tokens, "close", None)
    return close() if close else None
