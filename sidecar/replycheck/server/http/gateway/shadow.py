"""A chat completion in shadow mode: the upstream's answer is passed on as it was written, and checked on the side."""

from contextlib import suppress

from replycheck.core.model.verdict import Reason
from replycheck.server.http.gateway.answer import event
from replycheck.server.http.gateway.chat import ChatCall, choices_in, drain
from replycheck.server.http.gateway.completions import DONE
from replycheck.server.http.gateway.errors import UpstreamError
from replycheck.server.http.gateway.upstream import Json


class ShadowCall(ChatCall):
    """Only the answer's end waits for the verdicts, since a caller who has it would leave and cancel them."""

    async def _respond(self) -> None:
        async with await self._call(self._request.body) as source:
            self._answer.may_keep_alive = source.is_stream
            while (completions := await source.completions()) is not None:
                if source.is_stream and completions:
                    await self._answer.events(self._upstream.without_key(b"".join(map(event, source.written))))
                for completion in completions:
                    with suppress(UpstreamError):
                        await self._observe(completion, is_whole=not source.is_stream)
            await self._conclude()
            if source.is_stream:
                await self._answer.events(DONE if source.is_done else b"", is_last=True)
                await drain(source)
            else:
                hows = (self._choices[index].how for index in sorted(self._choices))
                self._answer.headers[b"x-replycheck-how"] = ", ".join(filter(None, hows)).encode()
                await self._answer.whole(200, [source.content_type], self._upstream.without_key(source.written[0]))

    async def _observe(self, completion: Json, *, is_whole: bool) -> None:
        for index, given in choices_in(completion):
            if 0 <= index < self._request.choices and not (choice := await self._choice(index)).draft.has_ended:
                try:
                    choice.draft.add(given, is_whole=is_whole)
                except UpstreamError:
                    choice.review.abandon(Reason.LLM_FAILED)

    async def _conclude(self) -> None:
        """A choice that could not be read to its end is recorded as unvalidated."""
        for choice in self._choices.values():
            if choice.draft.has_ended and not choice.review.verdict:
                await choice.check()
                await choice.end_text()
                await choice.conclude()
            choice.review.abandon(Reason.LLM_FAILED)
