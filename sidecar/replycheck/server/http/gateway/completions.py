"""The JSON of a chat completion and of its chunks, from choices that have been checked."""

from collections.abc import Iterator, Sequence
from typing import Any

from replycheck.server.http.gateway.answer import event
from replycheck.server.http.gateway.choice import Choice
from replycheck.server.http.gateway.upstream import Json, encoded

DONE = event(b"[DONE]")
_PLAIN_KEYS = ("id", "created", "model", "system_fingerprint", "service_tier")
_MAX_USAGE_DEPTH = 4


class Envelope:
    """The fields around the choices. A provider's own may quote a draft, so they go only with an accepted one."""

    def __init__(self) -> None:
        self._latest: Json = {}
        self._is_shared = False
        self._plain: Json = {}
        self._has_role: set[int] = set()

    def begin(self, *, is_shared: bool) -> None:
        """Starts on another answer of the upstream. A shared one has several choices."""
        self._latest, self._is_shared = self._plain_fields(), is_shared

    def add(self, completion: Json) -> None:
        self._latest |= completion

    def whole(self, choices: Sequence[Choice], usage: Json | None) -> bytes:
        fields = self._fields(choices) | {"object": "chat.completion", "choices": [*map(_whole_choice, choices)]}
        return encoded(fields | {"usage": usage} if usage else fields)

    def text(self, choice: Choice, text: str, key: str = "content") -> bytes:
        return self._chunk(choice, {key: text})

    def ending(self, choice: Choice, usage: Json | None) -> bytes:
        """The last events of a choice: its reasoning, the rest of its text, its calls and its `finish_reason`."""
        return b"".join(self._ending(choice, usage))

    def usage(self, usage: Json) -> bytes:
        return event(encoded(self._plain | {"choices": [], "usage": usage}))

    def _ending(self, choice: Choice, usage: Json | None) -> Iterator[bytes]:
        assert choice.ending
        text = choice.unsent()
        closing: Json = {"finish_reason": choice.ending.finish_reason}
        for fields, more in choice.ending.held:
            if text and ("tool_calls" in fields or "function_call" in fields or "annotations" in fields):
                yield self.text(choice, text, choice.ending.text_key)
                text = ""
            if choice.draft.whole and isinstance(calls := fields.get("tool_calls"), list):  # A delta numbers its calls.
                numbered = [{"index": index, **each} for index, each in enumerate(calls) if isinstance(each, dict)]
                yield self._chunk(choice, fields | {"tool_calls": numbered}, more)
            elif fields or "logprobs" in more:
                yield self._chunk(choice, fields, more)
            else:
                closing |= more
        if text:
            yield self.text(choice, text, choice.ending.text_key)
        around = {key: value for key, value in self._fields([choice]).items() if key not in (*_PLAIN_KEYS, "object")}
        yield self._chunk(choice, {}, closing, around | {"usage": usage} if usage else around)

    def _chunk(self, choice: Choice, delta: Json, more: Json | None = None, around: Json | None = None) -> bytes:
        # All drafts are one completion to the caller, so the first chunk's id stays.
        self._plain = self._plain or self._plain_fields() | {"object": "chat.completion.chunk"}
        if choice.index not in self._has_role:
            self._has_role.add(choice.index)
            delta = {"role": "assistant", **delta}
        choices = [{"index": choice.index, "delta": delta, "finish_reason": None, **(more or {})}]
        return event(encoded({**self._plain, "choices": choices, **(around or {})}))

    def _plain_fields(self) -> Json:
        return {key: self._latest[key] for key in _PLAIN_KEYS if key in self._latest}

    def _fields(self, choices: Sequence[Choice]) -> Json:
        is_partial = self._is_shared and len(choices) == 1
        if not is_partial and all(each.ending and each.ending.is_accepted for each in choices):
            return {key: value for key, value in self._latest.items() if key not in ("choices", "usage")}
        return self._plain_fields()


def _whole_choice(choice: Choice) -> Json:
    ending, draft = choice.ending, choice.draft
    assert ending
    if ending.is_verbatim and draft.whole:
        return draft.whole | {"index": choice.index, "finish_reason": ending.finish_reason}
    fields = ending.held[0][0] if ending.held else {}
    message = {"role": "assistant", "content": None, "refusal": None, **fields}
    if (text := choice.review.said) and message[ending.text_key]:
        message["content"] = [*message["content"], {"type": "text", "text": text}]
    elif text:
        message[ending.text_key] = text
    return {"index": choice.index, "message": message, "logprobs": None, "finish_reason": ending.finish_reason}


def total_usage(usages: Sequence[Json | None]) -> Json | None:
    """The sum over all drafts. Nothing is estimated: `drafts_without_usage` counts those that reported none."""
    total: Json | None = None
    for usage in filter(None, usages):
        total = _sum(total, usage, _MAX_USAGE_DEPTH)
    missing = sum(not usage for usage in usages)
    return total | {"drafts_without_usage": missing} if total and missing else total


def _sum(first: Any, second: Any, depth: int) -> Any:
    if isinstance(first, dict) and isinstance(second, dict) and depth:
        return first | {key: _sum(first.get(key), value, depth - 1) for key, value in second.items()}
    if type(first) in (int, float) and type(second) in (int, float):
        return first + second
    return first if second is None else second
