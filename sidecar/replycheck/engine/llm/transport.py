"""A call to a model: one deadline, bounded retries, bounded concurrency and a breaker."""

import asyncio
import logging
import random
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from cachetools import LRUCache

from replycheck.core.model.settings import LlmSettings
from replycheck.core.model.verdict import Usage
from replycheck.engine import offload
from replycheck.engine.llm.answers import BadAnswerError, content_of, usage_of
from replycheck.engine.llm.breaker import Breaker, Ticket
from replycheck.engine.llm.errors import EndpointError, LlmFailedError
from replycheck.engine.llm.prompt import Prompt, Request

if TYPE_CHECKING:
    from replycheck.engine.llm.endpoint import Endpoints

log = logging.getLogger(__name__)

T = TypeVar("T")
Completion = Mapping[str, Any]

_FIRST_BACKOFF_SECONDS = 0.2
_MAX_ENDPOINTS = 8


def _load_endpoints() -> "Endpoints":
    from replycheck.engine.llm.endpoint import Endpoints

    return Endpoints()


class _EndpointState:
    """The concurrency limit and the circuit breaker of one endpoint."""

    def __init__(self, max_concurrency: int) -> None:
        self.slots = asyncio.Semaphore(max_concurrency)
        self.breaker = Breaker()


class Llm:
    """The client through which the judge, Repair and Refine call a model."""

    def __init__(self) -> None:
        self._loading: asyncio.Task[Endpoints] | None = None
        self._states = LRUCache[tuple[str, int], _EndpointState](_MAX_ENDPOINTS)
        # For each address and model, these are the parameters of a question that it has refused.
        self.unsupported = LRUCache[tuple[str, str], frozenset[str]](_MAX_ENDPOINTS)

    async def warm_up(self) -> "Endpoints":
        """The connections. The first call imports the `openai` package, in a thread."""
        self._loading = self._loading or asyncio.create_task(asyncio.to_thread(_load_endpoints))
        return await asyncio.shield(self._loading)

    async def close(self) -> None:
        if self._loading:
            (endpoints,) = await asyncio.gather(self._loading, return_exceptions=True)
            if not isinstance(endpoints, BaseException):
                await endpoints.close()

    def is_down(self, settings: LlmSettings) -> bool:
        return self._state(settings).breaker.is_open

    async def ask(self, settings: LlmSettings, prompt: Prompt, read: Callable[[str], T]) -> tuple[T, tuple[Usage, ...]]:
        """The answer as `read` parses it. A BadAnswerError from `read` is retried. Raises LlmFailedError."""
        return await self.complete(settings, prompt, lambda completion: read(content_of(completion)))

    async def complete(
        self, settings: LlmSettings, prompt: Request, read: Callable[[Completion], T]
    ) -> tuple[T, tuple[Usage, ...]]:
        """As `ask`, but `read` gets the whole response."""
        try:
            endpoints = await self.warm_up()
        except Exception as error:
            # Only its type: the message may quote the environment.
            reason = f"the HTTP client cannot start ({type(error).__name__}); check the certificate variables"
            log.warning("the %s call failed: %s", prompt.purpose, reason)
            raise LlmFailedError(reason) from None
        state = self._state(settings)
        deadline, ticket = asyncio.get_running_loop().time() + settings.timeout_s, None
        with suppress(TimeoutError):
            async with asyncio.timeout_at(deadline):
                ticket = await state.breaker.admit()
        if not ticket:
            raise LlmFailedError("the endpoint is down; a later call will try it again")
        try:
            call = _Call(endpoints, state, settings, prompt, read, deadline)
            return await call.run(ticket), call.usage
        except LlmFailedError as error:
            log.warning("the %s call failed: %s", prompt.purpose, str(error))
            raise
        finally:
            state.breaker.ended(ticket)

    def _state(self, settings: LlmSettings) -> _EndpointState:
        key = settings.base_url, settings.max_concurrency
        if key not in self._states:
            self._states[key] = _EndpointState(settings.max_concurrency)
        return self._states[key]


class _Call(Generic[T]):
    """One call to a model, with all its attempts."""

    def __init__(
        self,
        endpoints: "Endpoints",
        state: _EndpointState,
        settings: LlmSettings,
        prompt: Request,
        read: Callable[[Completion], T],
        deadline: float,
    ) -> None:
        self._endpoints = endpoints
        self._state = state
        self._settings = settings
        self._purpose, self._model = prompt.purpose, prompt.model or settings.model
        self._prompt = prompt
        self._read = read
        self._clock = asyncio.get_running_loop().time
        self._deadline = deadline
        self._first_sent_at: float | None = None
        self.usage: tuple[Usage, ...] = ()

    async def run(self, ticket: Ticket) -> T:
        attempts: list[asyncio.Task[T]] = []
        refused = None
        try:
            async with asyncio.timeout_at(self._deadline):
                # Unlike one question, a whole prompt may hold a reply of millions of characters.
                self._content = await offload.run(
                    self._encoded, cost=offload.UNKNOWN_COST if isinstance(self._prompt, Prompt) else 0
                )
                return await self._retry(attempts)
        except TimeoutError:
            seconds = self._settings.timeout_s
            # Time spent in our own queue says nothing about the endpoint.
            down = self._first_sent_at is not None and self._deadline - self._first_sent_at > seconds / 2
            reason = f"no answer in {seconds:g} s" + ("" if down else "; too many calls are waiting")
        except (EndpointError, BadAnswerError) as error:
            down, reason = isinstance(error, EndpointError) and error.down, str(error)
            refused = error.refused if isinstance(error, EndpointError) else None
            error.__traceback__ = None  # its frames hold the error, and with it the whole turn, in a cycle
        except Exception as error:
            down, reason = False, f"the call failed with {type(error).__name__}"
        finally:
            for attempt in attempts:
                if not attempt.cancel() and not attempt.cancelled():
                    attempt.exception()  # or asyncio logs it as never seen
        if down:
            self._state.breaker.failed(ticket)
        raise LlmFailedError(reason, self.usage, refused)

    def _encoded(self) -> bytes:
        return self._endpoints.encoded(self._model, self._prompt.body(self._settings))

    async def _retry(self, attempts: list[asyncio.Task[T]]) -> T:
        """Retries a failed attempt, and hedges one that takes half the time with a second request."""
        running: set[asyncio.Task[T]] = set()
        pause = 0.0
        while True:
            # With every slot taken, a hedged request would only add to the queue.
            if len(attempts) <= self._settings.retries and not (running and self._state.slots.locked()):
                attempts.append(asyncio.create_task(self._attempt(pause)))
                running.add(attempts[-1])
            done, running = await asyncio.wait(
                running, timeout=pause + self._settings.timeout_s / 2, return_when=asyncio.FIRST_COMPLETED
            )
            pause = 0.0
            for attempt in sorted(done, key=lambda task: task.exception() is not None):
                if (error := attempt.exception()) is None:
                    return attempt.result()
                if isinstance(error, EndpointError) and error.retryable:
                    backoff = _FIRST_BACKOFF_SECONDS * len(attempts) * random.uniform(0.5, 1)
                    pause = max(error.retry_after, backoff)
                elif not isinstance(error, BadAnswerError):
                    raise error
                if not running and (len(attempts) > self._settings.retries or self._clock() + pause > self._deadline):
                    raise error

    async def _attempt(self, pause: float) -> T:
        if pause:
            await asyncio.sleep(pause)
        async with self._state.slots:
            self._first_sent_at = self._first_sent_at or self._clock()
            try:
                completion = await self._endpoints.complete(self._settings.base_url, self._content)
            except (EndpointError, BadAnswerError) as error:
                if not (isinstance(error, EndpointError) and error.down):
                    self._state.breaker.answered()
                if isinstance(error, EndpointError) and error.response.get("usage"):
                    self.usage += (usage_of(error.response, self._purpose, self._model),)
                raise
        self._state.breaker.answered()
        self.usage += (usage_of(completion, self._purpose, self._model),)
        return await offload.run(self._read, completion)  # the judge's reading searches the reply for each quote
