"""What the upstream wrote for one choice, sorted into the text to check and all that waits for the verdict."""

from replycheck.core.model.chat import whole_characters
from replycheck.core.model.errors import shown
from replycheck.server.http.gateway.errors import UpstreamError, malformed
from replycheck.server.http.gateway.upstream import Json

CALL_KEYS = ("tool_calls", "function_call")
_CHOICE_KEYS = ("index", "delta", "message", "finish_reason")
_TEXT_PARTS = ("text", "output_text")
_OTHER_PARTS = ("thinking", "redacted_thinking", "reasoning", "reference", "image_url")
_OUT_OF_TOKENS = ("length", "max_tokens", "model_length")
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")


class Draft:
    def __init__(self) -> None:
        self.text = ""  # This is all of its content so far.
        self.refusal = ""
        self.held: list[tuple[Json, Json]] = []  # The other fields of each message or delta, and of its choice.
        self.whole: Json | None = None  # It is the choice as it came, unless it was streamed.
        self.finish_reason = ""
        self.has_calls = False
        self.is_stopped = False  # The engine wants no more of it.
        self._taken = 0

    @property
    def is_cut_off(self) -> bool:
        return self.finish_reason.lower() in _OUT_OF_TOKENS

    @property
    def is_filtered(self) -> bool:
        return self.finish_reason.startswith("content_filter")  # Gemini adds its cause.

    @property
    def has_ended(self) -> bool:
        return self.is_stopped or bool(self.finish_reason)

    def add(self, choice: Json, *, is_whole: bool) -> None:
        """Takes a choice of a chunk, or of a whole completion."""
        message = choice.get("message" if is_whole else "delta") or {}
        finish_reason = choice.get("finish_reason") or ("stop" if is_whole else "")
        if not (isinstance(message, dict) and isinstance(finish_reason, str)):
            raise malformed("a choice has a field of the wrong type")
        if finish_reason.lower() in _BROKEN_OFF or choice.get("error"):
            raise UpstreamError("the upstream broke off its answer with an error")
        self.finish_reason, self.whole = finish_reason, choice if is_whole else None
        content = message.get("content")
        more = {key: value for key, value in choice.items() if (is_whole or value) and key not in _CHOICE_KEYS}
        if type(content) is str and len(message) == 1 and not more:  # This is nearly every token.
            self.text += content
            return
        if is_whole and not ("message" in choice or self.is_filtered):
            raise malformed("a choice has no message")
        if message.get("audio"):
            raise UpstreamError("the upstream answered with audio, which replycheck cannot check")
        self.refusal += _text(message.get("refusal"))
        self.has_calls |= any(message.get(key) for key in CALL_KEYS)
        fields = {key: value for key, value in message.items() if key not in ("role", "content", "refusal")}
        if not is_whole:
            fields = {key: value for key, value in fields.items() if value is not None}
        if isinstance(content, list):
            if others := [part for part in content if not self._took_part(part)]:
                fields["content"] = others
        else:
            self.text += _text(content)
        # Some servers repeat an empty field with every token.
        if more or any(fields.values()) or (fields and (fields, more) not in self.held[-1:]):
            self.held.append((fields, more))

    def take(self) -> str:
        """The text that has come since the last call. Half of a surrogate pair waits for the other."""
        text = self.text[self._taken :]
        if text.isascii():
            self._taken += len(text)
            return text
        if "\ud800" <= text[-1] <= "\udbff" and not self.finish_reason:
            text = text[:-1]
        self._taken += len(text)
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def take_refusal(self) -> str:
        """A person reads a refusal too, so it is checked as the end of the text."""
        return whole_characters(f" {self.refusal}" if self.refusal and self.text else self.refusal)

    def _took_part(self, part: object) -> bool:
        kind = part.get("type") if isinstance(part, dict) else None
        if not isinstance(part, dict) or kind not in (*_TEXT_PARTS, *_OTHER_PARTS, "refusal"):
            raise UpstreamError(f"the upstream answered with a part of type {shown(kind)}, which cannot be checked")
        if kind in _TEXT_PARTS:
            self.text += _text(part.get("text"))
        elif kind == "refusal":
            self.refusal += _text(part.get("refusal"))
        return kind not in _OTHER_PARTS


def _text(value: object) -> str:
    if value is not None and not isinstance(value, str):
        raise malformed("its content is not text")
    return value or ""
