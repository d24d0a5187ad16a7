"""What the integrations share: the loop of one model call, and the error for a framework that is not installed."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from replycheck.core.model.chat import read_chat
from replycheck.core.model.context import Bubble, Context, ContextFields
from replycheck.core.model.errors import InvalidInputError, ReplycheckError, shown
from replycheck.core.model.verdict import How, Outcome
from replycheck.protocol.calling.replies import Passes, Progress, why_not
from replycheck.protocol.calling.replying import AwaitedReplying, Replying
from replycheck.v1 import replycheck_pb2 as pb

Response = TypeVar("Response")
AnyClient = Replying | AwaitedReplying
ChatMessage = dict[str, Any]

_STORED = ("previous_response_id", "conversation", "openai_previous_response_id", "openai_conversation_id")

NOT_TEXT = "replycheck reads replies in text, and this agent has a structured output; check its text with client.reply"


class NotSentError(ReplycheckError):
    """The agent has no reply that may be sent. The message quotes nothing; the findings of `verdict` do."""

    def __init__(self, verdict: pb.Verdict) -> None:
        super().__init__(why_not(verdict))
        self.verdict = verdict
        self.outcome = Outcome(verdict.outcome)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.verdict,)


def stored_history(*model_settings: Mapping[str, object] | None) -> list[ChatMessage]:
    """The item that stands for the history which these settings leave with the provider, if they leave any."""
    ids = (settings.get(key) for settings in model_settings if settings for key in _STORED)
    return [{"type": "item_reference"}] if any(each and each != "auto" for each in ids) else []


class Checking:
    """A client and the caller's own context. It never changes, so all runs share it."""

    def __init__(self, client: AnyClient, context: ContextFields, error: type[NotSentError] = NotSentError) -> None:
        if not isinstance(client, AnyClient):
            raise InvalidInputError(f"expected a client of replycheck.local or replycheck.client, got {shown(client)}")
        if "messages" in context:
            raise InvalidInputError("give `messages` to the agent; they are read from there")
        self.client = client
        self.context = Context.of(**context)
        self.error = error


@dataclass(frozen=True)
class Draft(Generic[Response]):
    """A framework's response, and what an integration has read in it."""

    response: Response
    bubbles: Sequence[Bubble]
    items: Sequence[object] = ()  # The response as messages, which hold its citations and the provider's own calls.
    needs_no_text: bool = False  # It calls a tool, say, or it is an image.
    cut_off: bool = False
    calls_follow: bool = False


@dataclass(frozen=True)
class Delivery(Generic[Response]):
    """The last draft, and what the person gets: a bubble for each of its own, or the fallback in place of it all."""

    draft: Draft[Response]
    bubbles: Sequence[Bubble] = ()
    how: str = ""  # It is empty if there was no text to check.

    @property
    def texts(self) -> list[str]:
        return [bubble.text for bubble in self.bubbles]

    @property
    def is_fallback(self) -> bool:
        return self.how == How.FALLBACK

    @property
    def is_changed(self) -> bool:
        return self.is_fallback or any(
            written.text != text for written, text in zip(self.draft.bubbles, self.texts, strict=False)
        )

    @property
    def keeps_audio(self) -> bool:
        """Whether the audio of the draft still says what its transcript does. A mend changes no word."""
        return self.how not in (How.PATCHED, How.FALLBACK)


class Drafts(Passes):
    """The loop of one call to a framework's model. `conversation` is what the model is given.

    `sent` is the start of the reply, which the person already has. It is checked with each draft, but not delivered.
    """

    def __init__(
        self,
        checking: Checking,
        conversation: Sequence[object],
        progress: Progress | None = None,
        sent: Sequence[Bubble] = (),
    ) -> None:
        super().__init__(checking.context.with_messages(conversation), progress)
        self._checking, self._sent = checking, sent

    def deliver(self, write: Callable[[str], Draft[Response]]) -> Delivery[Response]:
        """Call `write(guidance)` until there is something to send. If there never is, it raises."""
        while True:
            bubbles = self._read(draft := write(self.guidance))
            verdict = None if bubbles is None else self._validate(bubbles, self._context_of(draft))
            if delivery := self._follow(draft, verdict):
                return delivery

    async def awaited_deliver(self, write: Callable[[str], Awaitable[Draft[Response]]]) -> Delivery[Response]:
        while True:
            bubbles = self._read(draft := await write(self.guidance))
            verdict = None if bubbles is None else await self._awaited_validate(bubbles, self._context_of(draft))
            if delivery := self._follow(draft, verdict):
                return delivery

    def deliver_text(self, text: str) -> Delivery[str]:
        """For a text that no one can write again."""
        return self._follow_last(text, self._validate([Bubble(text)], self._last_context()))

    async def awaited_deliver_text(self, text: str) -> Delivery[str]:
        return self._follow_last(text, await self._awaited_validate([Bubble(text)], self._last_context()))

    async def last_verdict(self, text: str) -> pb.Verdict:
        """For a text that no one can write again or change."""
        return await self._awaited_validate([Bubble(text)], self._last_context(), deliver=False)

    def _read(self, draft: Draft[Any]) -> list[Bubble] | None:
        """The whole reply so far, or None if the draft holds nothing to check."""
        self.learn(read_chat(draft.items))
        if draft.cut_off:
            *whole, last = draft.bubbles or [Bubble("")]
            return [*self._sent, *whole, last._replace(cut_off=True)]
        if not draft.needs_no_text:
            return [*self._sent, *draft.bubbles]
        return [*self._sent, *draft.bubbles[:-1], draft.bubbles[-1]._replace(goes_on=True)] if draft.bubbles else None

    def _follow(self, draft: Draft[Response], verdict: pb.Verdict | None) -> Delivery[Response] | None:
        """None means that the model must write again."""
        if verdict is None:
            return Delivery(draft)
        if (reply := self.follow(verdict)) is None:
            return None
        if not reply:
            raise self._checking.error(verdict)
        if reply.how != How.FALLBACK:
            return Delivery(draft, reply.bubbles[len(self._sent) :], reply.how)
        said = {bubble.text for bubble in self._sent}
        return Delivery(draft, [bubble for bubble in reply.bubbles if bubble.text not in said], reply.how)

    def _follow_last(self, text: str, verdict: pb.Verdict) -> Delivery[str]:
        if (delivery := self._follow(Draft(text, [Bubble(text)]), verdict)) is None:
            raise self._checking.error(verdict)
        return delivery

    def _context_of(self, draft: Draft[Any]) -> ContextFields:
        return {**self.context(), "calls_follow": True} if draft.calls_follow else self.context()

    def _last_context(self) -> ContextFields:
        return {**self.context(), "max_validation_passes": 0}

    def _validate(self, bubbles: Sequence[Bubble], context: ContextFields, deliver: bool = True) -> pb.Verdict:
        client = self._checking.client
        assert isinstance(client, Replying)
        return client.validate(bubbles, deliver=deliver, **context)

    async def _awaited_validate(
        self, bubbles: Sequence[Bubble], context: ContextFields, deliver: bool = True
    ) -> pb.Verdict:
        client = self._checking.client
        if isinstance(client, AwaitedReplying):
            return await client.validate(bubbles, deliver=deliver, **context)
        return await asyncio.to_thread(self._validate, bubbles, context, deliver)


def record(progress: Progress, how: str) -> dict[str, Any]:
    """What an integration leaves in the metadata of a reply."""
    return {**progress._asdict(), "how": how}


@contextmanager
def needing(requirement: str) -> Iterator[None]:
    """Around a framework's imports, which also fail in a release that is too old."""
    try:
        yield
    except ImportError as error:
        raise ImportError(f"this integration needs its framework: pip install '{requirement}' ({error})") from error
