"""Protobuf JSON from people and their files."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message import Message

from replycheck.model.errors import InvalidInputError

M = TypeVar("M", bound=Message)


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


def parse_message(value: Mapping[str, Any], message: M) -> M:
    try:
        return ParseDict(dict(value), message)
    except (ParseError, TypeError, ValueError, SystemError, RecursionError) as error:
        raise InvalidInputError(" ".join(str(error).split())[:400]) from None
