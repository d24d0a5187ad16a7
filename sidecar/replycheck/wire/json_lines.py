"""JSON lines: read from people and their files, and written for them."""

import json
import re
from collections.abc import Mapping
from typing import Any, TypeVar

from google.protobuf.json_format import MessageToDict, ParseDict, ParseError
from google.protobuf.message import Message

from replycheck.model.errors import InvalidInputError
from replycheck.wire.json_context import plain_context

M = TypeVar("M", bound=Message)

_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def parse_object(line: str | bytes) -> dict[str, Any]:
    try:
        value = json.loads(line.decode() if isinstance(line, bytes) else line)
    except UnicodeDecodeError:
        raise InvalidInputError("not UTF-8; JSON must be saved as UTF-8") from None
    except json.JSONDecodeError as error:
        raise InvalidInputError(f"not JSON: {error.msg} at column {error.colno}") from None
    except (ValueError, RecursionError):
        raise InvalidInputError("not JSON: a value is too deep or too long") from None
    if not isinstance(value, dict):
        raise InvalidInputError("expected one JSON object, in {braces}")
    return value


def parse_message(value: Mapping[str, Any], message: M, *, ignore_unknown_fields: bool = False) -> M:
    fields = dict(value)
    if message.DESCRIPTOR.name == "Context":
        fields = plain_context(fields)
    elif isinstance(fields.get("context"), dict):
        fields["context"] = plain_context(fields["context"])
    try:
        return ParseDict(fields, message, ignore_unknown_fields)
    except (ParseError, TypeError, ValueError, OverflowError, SystemError, RecursionError) as error:
        raise InvalidInputError(" ".join(str(error).split())[:400]) from None


def json_line(value: object) -> str:
    """Readable in any script, yet one line for every reader and harmless in a terminal."""
    line = json.dumps(value, ensure_ascii=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


def message_line(message: Message, **more: object) -> str:
    """In protobuf JSON, with default values printed."""
    return json_line(more | MessageToDict(message, always_print_fields_with_no_presence=True))
