"""Tool calls, their results and citations, under the names that each format gives to their fields."""

from collections.abc import Iterator, Mapping

from replycheck.core.model.chat.parts import METADATA_KEYS
from replycheck.core.model.chat.values import Fields, data_text, fields_of, first, result_text, text_at
from replycheck.core.model.messages import ToolCall

_IDS = ("tool_call_id", "call_id", "tool_use_id", "toolCallId", "toolUseId", "id")
_NAMES = ("name", "toolName", "tool_name", "tool_type", "toolType")
_ARGUMENTS = ("arguments", "input", "args", "action", "operation", "code", "queries")
_RESULTS = ("output", "outputs", "result", "results", "response", "content", "error", "errorText")
_STATES = ("status", "state", "outcome", "type")
_FAILED = frozenset(
    "error failed incomplete tool-error output-error output-denied error-text error-json execution-denied "
    "OUTCOME_FAILED OUTCOME_DEADLINE_EXCEEDED".split()
)
_NOT_RESULTS = METADATA_KEYS.union(_IDS, _NAMES, _ARGUMENTS, _STATES, ("is_error", "isError", "rawInput", "approval"))
_RUNNING = ("in_progress", "calling", "searching", "interpreting", "generating")
# Gemini's code may have no id, and its result must not answer another call.
_UNNAMED = dict.fromkeys(
    ("executable_code", "executableCode", "code_execution_result", "codeExecutionResult"), "code_execution"
)
_CITED = ("url", "uri", "image_url", "document_uri", "source", "title", "cited_text", "text", "filename", "file_name")


def read_call(part: Fields, kind: str = "") -> ToolCall:
    """A call with no name of its own is named after its kind, as in `web_search` for `web_search_call`."""
    tool = fields_of(first(part, ("function", "custom")) or part)
    name = text_at(tool, *_NAMES) or _UNNAMED.get(kind) or kind.removesuffix("_call")
    return ToolCall(name, data_text(first(tool, _ARGUMENTS)), id=id_of(part))


def read_hosted_call(part: Fields, kind: str) -> ToolCall:
    action = fields_of(part.get("action") or {})
    call = read_call({**part, "action": {key: action[key] for key in action if key != "sources"} or None}, kind)
    values = (*map(part.get, ("output", "outputs", "results", "error")), action.get("sources"))
    if part.get("status") in _RUNNING or not (part.get("status") or any(values)):
        return call
    return call._replace(result="\n".join(map(result_text, filter(None, values))), failed=_has_failed(part))


def read_invocation(part: Fields, kind: str) -> ToolCall:
    part = fields_of(part.get("toolInvocation") or part)
    call = read_call(part, kind.removeprefix("tool-"))
    if not text_at(part, "state").startswith(("output-", "result")):
        return call
    answer = read_result(part)
    return call._replace(result=answer.result, failed=answer.failed)


def read_result(part: Fields, kind: str = "") -> ToolCall:
    """A result, as a call that has no arguments."""
    value, failed = first(part, _RESULTS), _has_failed(part)
    if part.keys().isdisjoint(_RESULTS):  # A tool that we do not know has its own name for what it returns.
        value = {key: item for key, item in part.items() if item and key not in _NOT_RESULTS} or None
    elif isinstance(value, Mapping):
        # Anthropic's hosted tools, the Vercel AI SDK and MCP put the failure in the result's own envelope.
        envelope = str(value.get("type"))
        failed |= (
            envelope.endswith("_tool_result_error") or ("-" in envelope and envelope in _FAILED) or _is_flagged(value)
        )
        if "response" in part:  # Gemini's is always an object, with `output` or `error` by convention.
            failed |= bool(value.get("error"))
            if len(value) == 1 and (inner := first(value, ("output", "result", "content"))) is not None:
                value = inner
    return ToolCall(text_at(part, *_NAMES) or _UNNAMED.get(kind, ""), "", result_text(value), failed, None, id_of(part))


def cited(citations: object, depth: int = 6) -> Iterator[str]:
    """The address, the title and the quoted words of each source. Offsets and ids vouch for nothing."""
    if hasattr(citations, "model_dump"):
        citations = citations.model_dump()
    if depth and isinstance(citations, list | tuple):
        for each in citations:
            yield from cited(each, depth - 1)
    elif depth and isinstance(citations, Mapping):
        for key, value in citations.items():
            if not isinstance(value, str):
                yield from cited(value, depth - 1)
            elif key in _CITED and not value.startswith("data:"):
                yield data_text(value)


def id_of(part: Fields) -> str:
    return data_text(first(part, _IDS))


def _is_flagged(fields: Fields) -> bool:
    return fields.get("is_error") is True or fields.get("isError") is True


def _has_failed(part: Fields) -> bool:
    states = (part.get(key) for key in _STATES)
    is_in_failed_state = any(isinstance(state, str) and state in _FAILED for state in states)
    return is_in_failed_state or _is_flagged(part) or bool(part.get("error"))
