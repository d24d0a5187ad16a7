"""One call for a chat completion: ask the upstream for drafts until every choice has a reply."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVarTuple

from replycheck.core.checker import Turn
from replycheck.core.model import limits
from replycheck.core.model.errors import OverloadedError
from replycheck.core.model.verdict import Reason
from replycheck.engine import offload
from replycheck.engine.engine import Engine
from replycheck.engine.llm.answers import usage_of
from replycheck.server.http.gateway.answer import Answer
from replycheck.server.http.gateway.choice import Choice
from replycheck.server.http.gateway.completions import DONE, Envelope, total_usage
from replycheck.server.http.gateway.draft import Draft
from replycheck.server.http.gateway.errors import JSON_TYPE, RawHeaders, UpstreamError, handoff, malformed
from replycheck.server.http.gateway.request import ChatRequest
from replycheck.server.http.gateway.upstream import Json, Upstream, UpstreamAnswer

log = logging.getLogger(__name__)

Arguments = TypeVarTuple("Arguments")

RPC = "Gateway"
_MAX_INLINE_BYTES = 100_000  # Most of what an upstream sends is the envelope of each token, which is not written.


class ChatCall:
    """The first request goes upstream as it came, with its `n`. A choice that is refused is then asked for alone."""

    def __init__(
        self, engine: Engine, upstream: Upstream, request: ChatRequest, turn: Turn, headers: RawHeaders, answer: Answer
    ) -> None:
        self._engine, self._upstream, self._request, self._turn = engine, upstream, request, turn
        self._headers, self._answer = headers, answer
        self._choices = {0: self._new_choice(0, turn)}
        self._envelope = Envelope()
        self._drafts: list[UpstreamAnswer] = []
        self._draining: dict[UpstreamAnswer, asyncio.Task[None]] = {}

    async def run(self) -> None:
        first = self._choices[0].review
        self._answer.headers[b"x-replycheck-job"] = first.job_id.encode()
        if first.verdict:
            raise handoff()
        reason = Reason.SKIPPED
        try:
            await self._respond()
        except UpstreamError:
            reason = Reason.LLM_FAILED
            raise
        finally:
            for choice in self._choices.values():
                choice.review.abandon(reason)
            await self._close_drafts()

    async def _respond(self) -> None:
        await self._ask(self._request.body, None)
        for choice in self._choices.values():
            while not choice.ending:
                choice.draft = Draft()
                cost = offload.cost_of(len(self._request.body), offload.MAX_JSON_BYTES)
                again = choice.guidance, choice.review.said, choice.continue_prompt
                try:
                    await self._ask(await offload.run(self._request.again, *again, cost=cost), choice)
                except UpstreamError as error:
                    if not self._answer.status:
                        raise
                    log.warning("job %s falls back: %s", choice.review.job_id, str(error))
                    await choice.fall_back()
                    await self._send(choice)
        await self._finish()

    async def _ask(self, body: bytes, only: Choice | None) -> None:
        """Reads one answer of the upstream, until none of its choices has more to give."""
        source = await self._call(body)
        self._envelope.begin(is_shared=not only and self._request.choices > 1)
        try:
            if source.is_stream and not self._request.is_streamed:
                raise malformed("it is a stream, and none was asked for")
            is_finished = await self._read(source, only)
        except BaseException:
            await source.close()
            raise
        if source.is_stream and (is_finished or self._request.wants_usage):
            self._draining[source] = asyncio.create_task(drain(source))
        else:
            await source.close()

    async def _call(self, body: bytes) -> UpstreamAnswer:
        source = await self._upstream.call(self._headers, body)
        self._drafts.append(source)
        self._answer.headers.update(source.headers)
        self._answer.may_keep_alive = self._request.is_streamed
        return source

    async def _read(self, source: UpstreamAnswer, only: Choice | None) -> bool:
        """Tells whether the upstream finished every draft itself."""
        awaited = {0} if only else set(range(self._request.choices))
        seen: dict[int, Choice] = {}
        while awaited and (completions := await source.completions()) is not None:
            gained: dict[int, Choice] = {}
            for completion in completions:
                self._envelope.add(completion)
                for index, given in choices_in(completion):
                    if index in awaited:
                        choice = seen[index] = seen.get(index) or only or await self._choice(index)
                        if not choice.draft.has_ended:
                            choice.draft.add(given, is_whole=not source.is_stream)
                            gained[index] = choice
            for index, choice in gained.items():
                await choice.check()
                if choice.draft.has_ended:
                    awaited.remove(index)
                    await choice.end_text()
                    if self._sends_early(choice):
                        await self._send(choice)
                    await choice.conclude()
                await self._send(choice)
        # Some servers ignore `n`, so only a choice that has begun must end.
        if 0 in awaited or awaited & seen.keys():
            raise UpstreamError("the upstream's answer ended before the reply did")
        return all(choice.draft.finish_reason for choice in seen.values())

    def _sends_early(self, choice: Choice) -> bool:
        """Whether the last sentence goes before the verdict. If it is also the first, it waits to bring `how` along."""
        may_be_slow = self._answer.status or self._turn.profile.settings.uses_judge
        return bool(may_be_slow) and not (choice.review.is_whole or choice.draft.refusal)

    async def _send(self, choice: Choice) -> None:
        if not self._request.is_streamed:
            return
        if choice.ending:
            is_only = self._request.choices == 1
            if is_only:
                self._answer.headers[b"x-replycheck-how"] = choice.how.encode()
            # A caller that did not ask for usage may not expect a chunk with no choice.
            usage = self._usage() if is_only and not self._request.wants_usage else None
            await self._answer.events(await self._encoded(self._envelope.ending, choice, usage))
        elif text := choice.unsent():
            await self._answer.events(self._envelope.text(choice, text))

    async def _finish(self) -> None:
        if self._request.is_streamed and self._request.wants_usage:
            await asyncio.gather(*self._draining.values())
            usage = self._usage()
            await self._answer.events(self._envelope.usage(usage) + DONE if usage else DONE, is_last=True)
        elif self._request.is_streamed:
            await self._answer.events(DONE, is_last=True)
            await asyncio.gather(*self._draining.values())
        else:
            choices = [self._choices[index] for index in sorted(self._choices)]
            self._answer.headers[b"x-replycheck-how"] = ", ".join(each.how for each in choices).encode()
            await self._answer.whole(
                200, [JSON_TYPE], await self._encoded(self._envelope.whole, choices, self._usage())
            )

    async def _close_drafts(self) -> None:
        if running := [task for task in self._draining.values() if task.cancel()]:
            await asyncio.wait(running)
        for source in self._draining:
            await source.close()  # A task that is cancelled before it starts closes nothing.
        usages = (usage_of({"usage": each.usage}, "gateway", "") for each in self._drafts if each.usage)
        self._engine.recorder.metrics.count_tokens(usages)

    async def _encoded(self, write: Callable[[*Arguments], bytes], *arguments: *Arguments) -> bytes:
        size = sum(each.size for each in self._drafts)
        return await offload.run(write, *arguments, cost=offload.cost_of(size, _MAX_INLINE_BYTES))

    def _usage(self) -> Json | None:
        return total_usage([each.usage for each in self._drafts])

    async def _choice(self, index: int) -> Choice:
        if index not in self._choices:
            context = replace(self._turn.context, job_id=f"{self._choices[0].review.job_id}-{index}")
            self._choices[index] = self._new_choice(index, await self._engine.with_context(self._turn, context))
        return self._choices[index]

    def _new_choice(self, index: int, turn: Turn) -> Choice:
        review = self._engine.sentences(turn, RPC, whole=not self._request.is_streamed, must_answer=True)
        return Choice(index, review, self._engine.recorder.metrics)


def choices_in(completion: Json) -> list[tuple[int, Json]]:
    choices = completion.get("choices") or []
    try:
        return [(int(each.get("index", position) or 0), each) for position, each in enumerate(choices)]
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise malformed("`choices` is not a list of choices") from None


async def drain(source: UpstreamAnswer) -> None:
    """A stream gives its usage last. It is read on beside the next draft, so that nobody waits for it."""
    async with source:
        with suppress(UpstreamError, OverloadedError):
            await source.drain(limits.USAGE_SECONDS)
