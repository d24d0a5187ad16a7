"""Each text of the agent in a finished conversation, with what had been read when it was written."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from replycheck.core.model import limits
from replycheck.core.model.chat.reader import Chat, Reader
from replycheck.core.model.chat.values import Fields, text_at
from replycheck.core.model.messages import Message, Role, ToolCall

_OTHER_ROLES = {"staff": Role.STAFF, "service": Role.SERVICE}


@dataclass
class PastReply:
    text: str
    before: Chat
    message: int  # It is an index into the messages as they were given, one of which may hold several texts.
    calls_follow: bool = False
    goes_on: bool = False  # The agent wrote again before anyone answered.


def read_replies(messages: Iterable[object]) -> tuple[list[PastReply], Chat]:
    """The replies, and the whole conversation. Beside a provider's roles, it takes `staff` and `service`."""
    reader = _ReplyReader()
    chat = reader.read(messages, "messages")
    return reader.replies, chat._replace(history=tuple(reader.as_said))


class _ReplyReader(Reader):
    def __init__(self) -> None:
        super().__init__()
        self.replies: list[PastReply] = []
        self.as_said = self._history  # Here, a text that goes with a call is still the agent's.
        self._open: list[PastReply] = []  # Neither a call nor anyone else has followed these.
        self._index = -1

    def _read_plain(self, message: dict[str, Any]) -> bool:
        return False  # That shortcut would go round the methods below.

    def _read_message(self, message: Fields) -> None:
        self._index += 1
        limits.require_at_most(len(self._history), limits.HISTORY_MESSAGES, "messages in history")
        if role := _OTHER_ROLES.get(str(message.get("role"))):
            self._history.append(Message(role, text_at(message, "content")))
        else:
            super()._read_message(message)

    def _say(self, role: Role, said: list[str]) -> None:
        if role is not Role.AGENT:
            self._open.clear()
        before = self._chat() if role is Role.AGENT and any(said) else None
        super()._say(role, said)
        if before and (text := self._history[-1].text).strip():
            if self._open:
                self._open[-1].goes_on = True
            self._open.append(PastReply(text, before, self._index))
            self.replies.append(self._open[-1])

    def _add_call(self, call: ToolCall) -> None:
        for reply in self._open:
            reply.calls_follow = True
        self._open.clear()
        super()._add_call(call)
