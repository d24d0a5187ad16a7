"""Where a transcript keeps what: the usual names of its columns, keys and roles, and those that the user gives."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from replycheck.core.model.errors import InvalidInputError, shown

NO_COLUMN = "none"
MESSAGE_LISTS = ("history", "messages", "chat_messages", "contents", "conversation", "input", "steps")
_WRAPPERS = ("request", "values")  # A log of calls, and LangGraph's state, hold the messages one level down.
_ANSWERS = ("response", "choices", "candidates", "output", "completion", "answer", "reply")

# The names are written as `plain_name` gives them.
COLUMNS = {
    "id": "conversationid conversation convid chatid threadid sessionid dialogueid dialogid ticketid "
    "idconversation диалог idдиалога".split(),
    "role": "role rôle sender sendertype speaker author authortype from auteur expéditeur "
    "роль автор отправитель".split(),
    "text": "content text message body messagetext utterance texte contenu текст сообщение".split(),
    "time": "timestamp createdat sentat created datetime time date horodatage время дата".split(),
}
ROLE_NAMES = {
    "person": "person user human customer client visitor utilisateur клиент пользователь",
    "agent": "agent assistant ai bot chatbot model бот ассистент",
    "staff": "staff",
    "service": "service",
    "system": "system developer",
    "tool": "tool function",
}
_AS_IN_MESSAGES = {"person": "user", "agent": "assistant"}
_ROLES = {name: role for role, names in ROLE_NAMES.items() for name in names.split()}
_NOT_IN_A_NAME = re.compile(r"[\W_]+")
_UNDECODED = re.compile("[\udc80-\udcff]")
_EPOCH = re.compile(r"(\d{10})(?:\.\d+|\d{3}|\d{6})?")
_YEAR_FIRST = re.compile(r"(\d{4})[/.](\d\d)[/.]")


class Unreadable(NamedTuple):
    place: str
    problem: str


class Record(NamedTuple):
    """A conversation, or one message of a conversation."""

    place: str
    value: Any
    is_row: bool = False  # It comes from a table.
    problem: str = ""  # It spoils the conversation that the row is part of.

    def is_list_of_messages(self) -> bool:
        """Whether it is one conversation, and neither several nor rows that each name theirs."""
        return all(
            isinstance(each, dict) and not conversation_in(each) and {*map(plain_name, each)}.isdisjoint(COLUMNS["id"])
            for each in self.value
        )


class Layout(NamedTuple):
    columns: Mapping[str, str]  # They are by the keys of COLUMNS. An empty name is left to be found.
    roles: Mapping[str, str]
    time_format: str = ""

    def names(self, field: str) -> list[str]:
        given = self.columns.get(field)
        return [] if given == NO_COLUMN else [plain_name(given)] if given else COLUMNS[field]

    def value(self, fields: Mapping[str, Any], field: str) -> Any:
        """The value of a JSON object's key, by the first of the field's names that it has."""
        by_name = {plain_name(key): value for key, value in fields.items()}
        return next((by_name[name] for name in self.names(field) if by_name.get(name) not in (None, "")), None)

    def role(self, name: str) -> str:
        """The role as `messages=` spells it. It is empty if the name is unknown."""
        role = self.roles.get(name := name.strip().casefold()) or _ROLES.get(name, "")
        return _AS_IN_MESSAGES.get(role, role)

    def message(self, given: Any) -> Any:
        """A message as `messages=` takes it, if it was written with a table's names for its keys or its role."""
        if not isinstance(given, dict) or not isinstance(name := self.value(given, "role"), str):
            return _inner(given)
        usual = given | {"role": self.role(name) or name}
        if self.columns.get("text") or not (given.get("content") or "parts" in given):
            usual["content"] = self.value(given, "text") or usual.get("content")
            if usual["content"] is None and "content" not in given:
                del usual["content"]  # The reader then refuses a text that it cannot find.
        return usual

    def time(self, value: object) -> datetime | None:
        if value is None or not (text := str(value).strip()):
            return None
        try:
            if self.time_format:
                return datetime.strptime(text, self.time_format)
            if epoch := _EPOCH.fullmatch(text):
                return datetime.fromtimestamp(int(epoch[1]), UTC)
            return datetime.fromisoformat(_YEAR_FIRST.sub(r"\1-\2-", text.upper().replace(" UTC", "Z")))
        except (ValueError, re.error):
            raise InvalidInputError(
                f"the time {shown(text)} is not in {self.time_format or 'ISO 8601'}; "
                f"give --time-format, such as '%d/%m/%Y %H:%M', or --time-column {NO_COLUMN}"
            ) from None


@lru_cache(1024)
def plain_name(name: str) -> str:
    return _NOT_IN_A_NAME.sub("", name).casefold()


def conversation_in(value: Any) -> dict[str, Any] | None:
    """The fields of a conversation, with all that was said under `messages`. It is None for anything else."""
    if not isinstance(value, dict) or "role" in value:
        return None
    for key in _WRAPPERS:
        if isinstance(value.get(key), dict):
            value = value | value[key]
    lists = [value[key] for key in MESSAGE_LISTS if isinstance(value.get(key), list)]
    if main := value.get("messages"):  # Beside it, a list with no roles holds something else, such as events.
        lists = [each for each in lists if each is main or any(isinstance(one, dict) and "role" in one for one in each)]
    if isinstance(value.get("input"), str) and "type" not in value:  # With a type, it is a tool call.
        lists.append([{"role": "user", "content": value["input"]}])
    messages = [*chain(*lists)]
    last = [_content(each) for each in messages[-1:]]  # A log may have added the answer to the messages already.
    messages += (each for each in map(_inner, _answers(value)) if not _content(each) or _content(each) not in last)
    return value | {"messages": messages} if lists else None


def _inner(given: Any) -> Any:
    """The message that a choice or a database's row holds, or else what was given."""
    if not isinstance(given, dict) or "type" in given or "role" in given:
        return given
    return inner if isinstance(inner := given.get("message") or given.get("content"), dict) else given


def _content(message: Any) -> Any:
    return message.get("content") if isinstance(message, dict) and message.get("role") == "assistant" else None


def _answers(fields: Mapping[str, Any]) -> list[Any]:
    """The model's answer, which a log of calls keeps beside the messages. Of several spellings, the first is read."""
    answer: Any = next(filter(None, map(fields.get, _ANSWERS)), [])
    if isinstance(answer, dict):
        return _answers(answer) or [answer]
    return answer if isinstance(answer, list) else [{"role": "assistant", "content": answer}]


def require_decoded(text: str) -> None:
    if not text.isascii() and _UNDECODED.search(text):
        raise InvalidInputError("not UTF-8; save the file as UTF-8")
