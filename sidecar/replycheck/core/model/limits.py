"""Size limits, all well above real use. docs/reference/limits.md lists them for callers."""

from replycheck.core.model.errors import InvalidInputError

BUBBLE_CHARACTERS = 20_000
BUBBLES_PER_REPLY = 100
LINKS_PER_REPLY = 100
HISTORY_MESSAGES = 2_000
KNOWN_TEXTS = 2_000
TOOL_CALLS = 2_000
CONTEXT_CHARACTERS = 1_000_000
JOB_ID_CHARACTERS = 200
LIST_ITEMS = 2_000
MESSAGE_BYTES = 4 * 1024 * 1024
FINDINGS_PER_CODE = 20
CACHED_CONTEXTS = 128
CACHED_CONTEXT_CHARACTERS = 5_120_000
OPEN_STREAMS = 2_000
PENDING_CALLS = 10_000
MEMORY_MIB = 512
MIN_MEMORY_MIB = 256
STREAM_IDLE_SECONDS = 300.0
SHORTEST_TOKEN = 16
GATEWAY_REQUEST_BYTES = 16 * 1024 * 1024
GATEWAY_CHOICES = 16
UPSTREAM_BYTES = 32 * 1024 * 1024
UPSTREAM_SECONDS = 120.0
USAGE_SECONDS = 3.0
KEEP_ALIVE_SECONDS = 5.0


def require_at_most(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InvalidInputError(f"{size:,} {what}, at most {limit:,}")
