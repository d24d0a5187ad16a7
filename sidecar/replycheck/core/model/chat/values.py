"""The values in a message: its texts, and the arguments and results of its tools, which may be any data."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import fields as dataclass_fields
from dataclasses import is_dataclass
from typing import Any

from replycheck.core.model.errors import FieldError, shown

Fields = Mapping[str, Any]

_SURROGATE = re.compile("[\ud800-\udfff]")
_MAX_WHOLE_TEXTS = 20_000
_whole_texts: set[int] = set()  # These are hashes, which a text keeps, so a later turn does not search it again.

_MEDIA_TYPES = frozenset(
    "image image_url input_image audio input_audio video file input_file document media base64 computer_screenshot "
    "file-data image-data".split()
)
_MEDIA_TYPE_KEYS = ("mime_type", "mimeType", "media_type", "mediaType")
_PAYLOAD_KEYS = frozenset(("data", "base64", "blob", "image"))  # They hold the file in a block of media.
_OPAQUE_KEYS = frozenset(("encrypted_content", "encrypted_index", "encrypted_stdout", "cache_control"))
_MIN_ENCODED = 256
_ENCODED = re.compile(r"data:[\w/+.;=-]{0,100};base64,|[A-Za-z0-9+/_-]{256}|(?:[A-Za-z0-9+/]{76}\r?\n){3}")
MIN_TEXT_WITH_FILE = 50_000
_ENCODED_FILE = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{2000,}={0,2}")

# A block that only wraps a value has it under one of these keys, and has no keys but those of _BLOCK_KEYS.
_WRAPPERS: dict[str | None, tuple[str, ...]] = {
    **dict.fromkeys(("text", "input_text", "output_text"), ("text", "value")),
    **dict.fromkeys(("json", "error-text", "error-json", "content"), ("value", "json")),
    None: ("text", "json"),
}
_BLOCK_KEYS = frozenset(
    "type text value json id index cache_control citations annotations extras meta _meta providerOptions".split()
)
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, skipkeys=True).encode


def whole_characters(text: str) -> str:
    """JSON can carry half an emoji; the trace and the judge cannot."""
    if text.isascii() or hash(text) in _whole_texts:
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    if len(_whole_texts) >= _MAX_WHOLE_TEXTS:
        _whole_texts.clear()
    _whole_texts.add(hash(text))
    return text


def fields_of(item: object) -> Fields:
    if type(item) is dict:
        return item
    fields = item.model_dump() if hasattr(item, "model_dump") else item
    if not isinstance(fields, Mapping):
        raise FieldError((), f"expected an object such as {{'role': 'user', 'content': 'Hi'}}, got {shown(item)}")
    return fields


def first(fields: Fields, keys: Iterable[str]) -> Any:
    """The value of the first key that has one. Each format has its own name for the same thing."""
    for key in keys:
        if (value := fields.get(key)) is not None:
            return value
    return None


def text_at(fields: Fields, *keys: str) -> str:
    for key in keys:
        if (value := fields.get(key)) is not None:
            if not isinstance(value, str):
                raise FieldError(key, f"expected text, got {shown(value)}")
            return whole_characters(value)
    return ""


def list_at(fields: Fields, key: str) -> list[Any] | tuple[Any, ...]:
    if not isinstance(items := fields.get(key) or (), list | tuple):
        raise FieldError(key, f"expected a list, got {shown(items)}")
    return items


def data_text(value: object) -> str:
    """A text as it is, and other data as JSON, without the contents of files: one PDF would fill the context."""
    if isinstance(value, str) or value is None:
        return whole_characters(value or "")
    try:
        return whole_characters(_encode(_without_files(value)))
    except (RecursionError, ValueError):
        raise FieldError((), "a tool's data is nested too deeply, or has a number that is too long") from None


def result_text(value: object, depth: int = 8) -> str:
    """What a tool returned, taken out of the blocks that its format wraps it in."""
    if isinstance(value, str) and len(value) >= MIN_TEXT_WITH_FILE and _holds_a_file(value):
        value = _ENCODED_FILE.sub("", value)
    if isinstance(value, str) or not depth:
        return data_text(value)
    if isinstance(value, list | tuple):
        items = [item.model_dump() if hasattr(item, "model_dump") else item for item in value]
        if any(isinstance(item, str) or _wrapped(item) is not None for item in items):
            return "\n".join(filter(None, [result_text(item, depth - 1) for item in items]))
    elif (inner := _wrapped(value)) is not None:
        return result_text(inner, depth - 1)
    return data_text(value)


def _holds_a_file(text: str) -> bool:
    """A framework may have dumped a result to JSON, file and all. Three samples spare other texts a search."""
    return any(_ENCODED.match(text, len(text) * quarter // 4) for quarter in (1, 2, 3))


def _wrapped(block: object) -> object:
    if isinstance(block, dict) and block.keys() <= _BLOCK_KEYS and isinstance(kind := block.get("type"), str | None):
        return first(block, _WRAPPERS.get(kind, ())) if kind or len(block) == 1 else None
    return None


def _without_files(value: Any) -> object:
    """Plain data for JSON. A file's name and address stay, since the agent may give them."""
    if isinstance(value, str):
        return "" if len(value) >= _MIN_ENCODED and _ENCODED.match(value) else value
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, list | tuple | set | frozenset):
        return [_without_files(item) for item in value]
    if isinstance(value, dict | Mapping):
        is_media = _is_media(value)
        return {
            key: _without_files(item)
            for key, item in value.items()
            if key not in _OPAQUE_KEYS and not (is_media and key in _PAYLOAD_KEYS and _is_payload(item))
        }
    if isinstance(value, bytes | bytearray | memoryview):
        return ""
    if hasattr(value, "model_dump"):
        return _without_files(value.model_dump())
    if is_dataclass(value):
        return _without_files({each.name: getattr(value, each.name) for each in dataclass_fields(value)})
    return str(value)


def _is_media(block: Fields) -> bool:
    if _PAYLOAD_KEYS.isdisjoint(block) or (kind := str(block.get("type"))) == "text":
        return False
    return kind in _MEDIA_TYPES or first(block, _MEDIA_TYPE_KEYS) is not None


def _is_payload(value: object) -> bool:
    return isinstance(value, str) and not value.startswith(("http://", "https://"))
