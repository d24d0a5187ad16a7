"""What each part of a message is, in every format that we read."""

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import Any

from replycheck.core.model.chat.values import Fields, fields_of, text_at
from replycheck.core.model.errors import FieldError, shown


class Kind(Enum):
    TEXT = auto()
    AUDIO = auto()
    CALL = auto()
    HOSTED_CALL = auto()  # The provider ran it, and it holds its own result.
    INVOCATION = auto()  # It is a call with its state, in a UI message of the Vercel AI SDK.
    RESULT = auto()
    CITATION = auto()
    DOCUMENT = auto()  # It is a passage or an attachment, which the agent may quote.
    GROUP = auto()  # It holds other parts.
    REFERENCE = auto()  # The provider stores what it stands for.
    SKIPPED = auto()  # It is reasoning, a picture, a file or a setting, and says nothing to the person.


# A part has its name in `type`. Bedrock and Gemini use the name as a key, in camel case or in snake case.
_NAMES = {
    Kind.TEXT: "text input_text output_text refusal",
    Kind.AUDIO: "audio input_audio output_audio audio_transcription",
    Kind.CALL: "tool-call tool_call tool_call_chunk server_tool_call_chunk function_call tool_use executable_code "
    "program",
    Kind.HOSTED_CALL: "web_search_call file_search_call code_interpreter_call image_generation_call mcp_call",
    Kind.INVOCATION: "dynamic-tool tool-invocation",
    Kind.RESULT: "tool-result tool-error tool_result function_response tool_response code_execution_result",
    Kind.CITATION: "source source-url source-document",
    Kind.DOCUMENT: "document search_result text-plain compaction current_time_reminder",
    Kind.REFERENCE: "item_reference",
    Kind.GROUP: "guard_content citations_content non_standard",
    Kind.SKIPPED: "reasoning reasoning_text reasoning_content reasoning-file redacted-reasoning summary_text thinking "
    "redacted_thinking thought image image_url input_image video video_url file input_file media inline_data "
    "file_data container_upload cache_point step-start compaction_trigger configuration_update "
    "additional_tools tool_addition tool_removal mcp_list_tools mcp_tool_listing mcp_approval_request "
    "mcp_approval_response tool-approval-request tool-approval-response fallback remove reasoning_deadline",
}
_BY_ENDING = {"_call": Kind.CALL, "_tool_use": Kind.CALL, "_output": Kind.RESULT, "_result": Kind.RESULT}
_BY_START = {"tool-": Kind.INVOCATION, "data-": Kind.DOCUMENT}

# These describe a part or a message, and hold nothing that anyone said.
_METADATA = (
    "type role id name index status state signature cache_control metadata provider_options provider_metadata thought "
    "thought_signature video_metadata part_metadata media_resolution media_processing speech_metadata "
    "document_metadata spreadsheet_metadata audio_metadata image_metadata reasoning reasoning_content"
)


def _spellings(names: str) -> Iterator[str]:
    for name in names.split():
        head, *rest = name.split("_")
        yield from (name, head + "".join(map(str.title, rest)))


_KINDS = {name: kind for kind, names in _NAMES.items() for name in _spellings(names)}
METADATA_KEYS = frozenset(_spellings(_METADATA))
_MEDIA_TYPE_KEYS = ("mime_type", "mimeType", "mediaType")


def classified(part: Fields) -> Iterator[tuple[Kind, str, Fields]]:
    """The kind of a part, its name and its fields. A part that we do not know is refused if it may hold text."""
    if name := text_at(part, "type"):
        if kind := _KINDS.get(name) or _by_affix(name):
            yield _heard(kind, part), name, part
        else:
            require_no_text(part, f"a part of the unknown type {shown(name)}")
    elif part.get("thought") is not True:
        for name, value in part.items():
            if value is None or name in METADATA_KEYS or name in ("citations", "annotations"):
                continue
            if (kind := _KINDS.get(name)) is None:
                require_no_text({name: value}, f"a part with the unknown key {shown(name)}")
            elif kind is Kind.TEXT and not isinstance(value, Mapping):
                yield kind, name, part
            elif kind is not Kind.SKIPPED or isinstance(value, Mapping):
                yield _heard(kind, fields := fields_of(value)), name, fields


def require_no_text(fields: Fields, what: str) -> None:
    """To pass over it could lose the person's question, or the source of a link."""
    values: list[Any] = [value for key, value in fields.items() if key not in METADATA_KEYS]
    seen = set()
    while values:
        if (value := values.pop()) is None or isinstance(value, int | float) or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, Mapping | list | tuple):
            values += value.values() if isinstance(value, Mapping) else value
        elif value:
            raise FieldError((), f"{what} may hold text that we cannot read; convert it to text, or leave it out")


def _by_affix(name: str) -> Kind | None:
    for start, kind in _BY_START.items():
        if name.startswith(start):
            return kind
    return next((kind for ending, kind in _BY_ENDING.items() if name.endswith(ending)), None)


def _heard(kind: Kind, fields: Fields) -> Kind:
    """Some formats give audio as a file."""
    if kind is Kind.SKIPPED and any(str(fields.get(key)).startswith("audio/") for key in _MEDIA_TYPE_KEYS):
        return Kind.AUDIO
    return kind
