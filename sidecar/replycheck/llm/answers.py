"""Reading what an endpoint sent back. Anything short of exactly one whole answer is no answer."""

import json
import re
from collections.abc import Mapping
from typing import Any

from replycheck.model.verdict import Usage

_FENCED = re.compile(r"```(?:json)?\n(.*)\n```", re.DOTALL)
_PLAIN_WORD = re.compile(r"[A-Za-z_: ]{1,40}")


class BadAnswerError(Exception):
    """The endpoint is up, but its answer cannot be used. The message never quotes the answer."""


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) != len(pairs):
        raise BadAnswerError("the answer has a key twice")
    return table


def json_object(text: str | bytes, what: str = "the answer") -> dict[str, Any]:
    """The text must be one JSON object and nothing else, bar a code fence around all of it."""
    if isinstance(text, str) and (fenced := _FENCED.fullmatch(text.strip())):
        text = fenced[1]
    try:
        value = json.loads(text, object_pairs_hook=_without_duplicates)
    except (ValueError, RecursionError):
        raise BadAnswerError(f"{what} is not JSON") from None
    if not isinstance(value, dict):
        raise BadAnswerError(f"{what} is not a JSON object")
    return value


def exactly(value: object, fields: Mapping[str, type]) -> dict[str, Any]:
    """An object with these keys and no other, each of exactly its type: "yes" and 1 are not true."""
    if not isinstance(value, dict) or value.keys() != fields.keys():
        raise BadAnswerError(f"the answer does not have exactly the keys {', '.join(fields)}")
    for key, kind in fields.items():
        if type(value[key]) is not kind:
            raise BadAnswerError(f"in the answer, {key} is not of type {kind.__name__}")
        if kind is str:
            _require_unicode(value[key])
    return value


def object_schema(**properties: object) -> dict[str, object]:
    """A JSON schema in the strict form that OpenAI asks for."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def content_of(completion: Mapping[str, Any]) -> str:
    choices = completion.get("choices")
    if not isinstance(choices, list) or len(choices) != 1 or not isinstance(choices[0], dict):
        raise BadAnswerError("the response does not hold exactly one choice")
    ending = choices[0].get("finish_reason")
    if ending == "length":
        raise BadAnswerError("the answer was cut off; raise the token limit in [llm.params]")
    if ending not in ("stop", "STOP", "eos", "end_turn"):
        named = ending if isinstance(ending, str) and _PLAIN_WORD.fullmatch(ending) else "no known reason"
        raise BadAnswerError(f"the answer ended with {named}")
    message = choices[0].get("message")
    if not isinstance(message, dict) or message.get("refusal"):
        raise BadAnswerError("the model refused to answer")
    content = message.get("content")
    if not isinstance(content, str) or not content.strip():
        raise BadAnswerError("the answer is empty")
    _require_unicode(content)
    return content


def usage_of(completion: Mapping[str, Any], purpose: str, model: str) -> Usage:
    def count(*path: str) -> int:
        value: Any = completion
        for key in ("usage", *path):
            value = value.get(key) if isinstance(value, dict) else None
        return value if type(value) is int and 0 <= value < 2**28 else 0

    cached = count("prompt_tokens_details", "cached_tokens")
    return Usage(purpose, model, count("prompt_tokens"), cached, count("completion_tokens"))


def _require_unicode(text: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise BadAnswerError("the answer holds half of a surrogate pair") from None
