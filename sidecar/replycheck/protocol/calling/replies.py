"""The caller's half of the loop: write a draft, have it delivered, and ask again with the guidance."""

import inspect
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sized
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, cast

from replycheck.core.model.chat import Chat, read_chat
from replycheck.core.model.context import Amendment, Bubble, Context, ContextFields, to_texts
from replycheck.core.model.errors import PreconditionError
from replycheck.core.model.verdict import Outcome, Reason
from replycheck.protocol.calling.prompts import as_messages, gathered_guidance, going_on, with_guidance, without_draft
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
        self.guidance = gathered_guidance(self.guidance, verdict.guidance)
        return None


class Writer(Passes):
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
        self._lengths: list[int] = []
        self.said = self._continue_prompt = ""  # They are set once a stream has released text.

    def write(self) -> Any:
        if not self._takes_messages:
            said = (
                f"{self._continue_prompt}\n{json.dumps(self.said, ensure_ascii=False)}" if self._continue_prompt else ""
            )
            return self._write("\n".join(filter(None, (self.feedback, said))))
        messages = self._given["messages"] if "messages" in self._given else as_messages(self._context)
        self._appended += without_draft(self._sent[self._length :])
        self._sent = going_on(
            with_guidance([*messages, *self._appended], self.guidance), self.said, self._continue_prompt
        )
        self._length = len(self._sent)
        return self._write(self.feedback, self._sent)

    def follow(self, verdict: pb.Verdict) -> Reply | None:
        self._continue_prompt = verdict.continue_prompt
        return super().follow(verdict)

    def news(self) -> Amendment | None:
        """What `write` has added to its messages or to the known texts since this was last asked, if anything."""
        lists = (self._given.get("messages", ()), self._given.get("known_texts", ()), self._sent)
        if (lengths := [len(each) for each in lists if isinstance(each, Sized)]) == self._lengths:
            return None
        self._lengths, before = lengths, self._context
        calls_follow = self.context()["calls_follow"]
        known_texts = self._context.known_texts[len(before.known_texts) :]
        calls = (self._context.tool_calls or ())[len(before.tool_calls or ()) :]
        is_changed = known_texts or calls or calls_follow != before.calls_follow
        return Amendment(known_texts, (), calls, calls_follow) if is_changed else None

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
