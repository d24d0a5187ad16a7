"""The caller's half of the loop: write a draft, have it delivered, and ask again with the guidance."""

import inspect
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Unpack, cast

from replycheck.core.model.chat import Chat, read_chat
from replycheck.core.model.context import Amendment, Bubble, Context, ContextFields, to_texts
from replycheck.core.model.errors import InvalidInputError, PreconditionError
from replycheck.core.model.verdict import Outcome, Reason
from replycheck.protocol.calling.arguments import Bubbles, to_bubbles
from replycheck.protocol.calling.prompts import as_messages, with_guidance, without_draft
from replycheck.protocol.requests import read_bubble
from replycheck.v1 import replycheck_pb2 as pb


@dataclass(frozen=True)
class Reply:
    """What the person gets. It is true if there is something to send, and never holds a refused draft."""

    bubbles: tuple[Bubble, ...]
    verdict: pb.Verdict

    def __bool__(self) -> bool:
        return bool(self.how)

    @property
    def text(self) -> str:
        return "\n\n".join(bubble.text for bubble in self.bubbles)

    @property
    def how(self) -> str:
        """One of "written", "mended", "rewritten", "patched" and "fallback", or empty if there is nothing to send."""
        return self.verdict.how

    @property
    def why_not(self) -> str:
        return why_not(self.verdict)


def why_not(verdict: pb.Verdict) -> str:
    """Such as "UNVALIDATED: OUT_OF_PASSES (BANWORD)"; empty for SEND. It quotes nothing, so anyone may read it."""
    if verdict.outcome == pb.OUTCOME_SEND:
        return ""
    codes = ", ".join(dict.fromkeys(each.code for each in verdict.findings if each.severity > pb.SEVERITY_SHADOW))
    reason = f": {Reason(verdict.reason).name}" if verdict.reason else ""
    return f"{Outcome(verdict.outcome).name}{reason}{f' ({codes})' if codes else ''}"


class Progress(NamedTuple):
    """What a reply keeps from one draft to the next, and across tool calls, which earn it no new passes."""

    job_id: str = ""
    corrections_made: int = 0


class Passes:
    """The passes of one reply, for `client.reply` and for every integration.

    The conversation is read once, before the first draft. Only what the tools of a draft did is added later.
    """

    def __init__(self, context: Context, progress: Progress | None = None) -> None:
        self._context = context
        self.progress = progress or Progress(context.job_id, context.corrections_made)
        self.feedback = ""
        self.guidance = ""  # It covers every draft so far, since the writer sees none of them.

    def learn(self, chat: Chat) -> None:
        """Take the answered calls and the sources that the context lacks. They come after all of its history."""
        context = self._context
        had = Counter(each._replace(position=None) for each in context.tool_calls or ())
        calls = []
        for call in (each._replace(position=None) for each in chat.tool_calls or () if each.result is not None):
            had[call] -= 1
            if had[call] < 0:
                calls.append(call)
        known = set(context.known_texts)
        self._context = context.amended(Amendment([each for each in chat.known_texts if each not in known], (), calls))

    def context(self) -> ContextFields:
        """The keywords for checking the next draft."""
        given = {field.name: getattr(self._context, field.name) for field in fields(Context)}
        return cast(ContextFields, given | self.progress._asdict())

    def follow(self, verdict: pb.Verdict) -> Reply | None:
        """Count the pass that gave this verdict. None means that the writer must write again."""
        is_revised = verdict.outcome == pb.OUTCOME_REVISE
        self.progress = Progress(verdict.job_id, verdict.corrections_made + is_revised)
        if verdict.outcome == pb.OUTCOME_SEND and not verdict.how:
            raise PreconditionError("the sidecar is older than this client, and cannot deliver a reply; upgrade it")
        if not is_revised:
            return Reply(tuple(map(read_bubble, verdict.bubbles)), verdict)
        if verdict.asked_if_ai:
            self._context = replace(self._context, asked_if_ai=True)
        self.feedback = verdict.feedback
        # A line that comes again moves to its new place, so that the closing one stays last.
        heading, *lines = verdict.guidance.split("\n")
        earlier = [line for line in self.guidance.split("\n")[1:] if line not in lines]
        self.guidance = "\n".join([heading, *earlier, *lines])
        return None


class _Writer(Passes):
    """The passes of a `write` function, which takes the feedback, and the messages if it has a second parameter."""

    def __init__(self, write: Callable[..., Any], given: ContextFields) -> None:
        if isinstance(given.get("messages"), Iterator):
            given["messages"] = list(given["messages"])
        super().__init__(Context.of(**given))
        self._write, self._given = write, given
        self._takes_messages = _takes_two(write)
        self._sent: list[Any] = []
        self._appended: list[Any] = []  # `write` added these to its messages, so that its tools need not run again.
        self._length = 0

    def write(self) -> Any:
        if not self._takes_messages:
            return self._write(self.feedback)
        messages = self._given["messages"] if "messages" in self._given else as_messages(self._context)
        self._appended += without_draft(self._sent[self._length :])
        self._sent = with_guidance([*messages, *self._appended], self.guidance)
        self._length = len(self._sent)
        return self._write(self.feedback, self._sent)

    def context(self) -> ContextFields:
        """`write` may have appended its tools' results, to the caller's list or to the one that it was given."""
        calls_follow = self._context.calls_follow
        for messages in (self._given.get("messages", ()), self._sent):
            self.learn(chat := read_chat(messages))
            if chat.tool_calls and (last := chat.tool_calls[-1]).result is None:
                calls_follow |= last.position == len(chat.history)  # The draft goes with this call.
        known_texts = to_texts("known_texts", self._given.get("known_texts", ()))
        self.learn(Chat(known_texts=tuple(dict.fromkeys(known_texts))))
        return super().context() | {"calls_follow": calls_follow}


def _takes_two(write: Callable[..., Any]) -> bool:
    """A second parameter that has a default counts only if it is named `messages`."""
    try:
        parameters = inspect.signature(write).parameters.values()
    except ValueError:  # A built-in function may have no signature.
        return False
    positional = [each for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    return any(each.default is each.empty or each.name == "messages" for each in positional[1:2])


class Replying(ABC):
    @abstractmethod
    def validate(self, bubbles: Bubbles, *, deliver: bool = False, **context: Unpack[ContextFields]) -> pb.Verdict: ...

    def reply(self, write: Callable[..., Bubbles], **context: Unpack[ContextFields]) -> Reply:
        """Run the whole loop. `write(feedback)` or `write(feedback, messages)` gives each draft."""
        if inspect.iscoroutinefunction(write):
            raise InvalidInputError("an async `write` needs AsyncClient")
        writer = _Writer(write, context)
        while True:
            bubbles = to_bubbles(writer.write())
            if (reply := writer.follow(self.validate(bubbles, deliver=True, **writer.context()))) is not None:
                return reply


class AwaitedReplying(ABC):
    @abstractmethod
    async def validate(
        self, bubbles: Bubbles, *, deliver: bool = False, **context: Unpack[ContextFields]
    ) -> pb.Verdict: ...

    async def reply(
        self, write: Callable[..., Awaitable[Bubbles] | Bubbles], **context: Unpack[ContextFields]
    ) -> Reply:
        writer = _Writer(write, context)
        while True:
            draft = writer.write()
            bubbles = to_bubbles(await draft if inspect.isawaitable(draft) else draft)
            if (reply := writer.follow(await self.validate(bubbles, deliver=True, **writer.context()))) is not None:
                return reply
