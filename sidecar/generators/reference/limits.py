"""The limits and timings, from the constants that enforce them."""

from replycheck.core.checker import checker, inflecting
from replycheck.core.config import folder
from replycheck.core.model import limits
from replycheck.core.text import banwords, patterns
from replycheck.engine import budget, offload
from replycheck.engine.links import probe, prober, request, resolver
from replycheck.engine.llm import breaker, endpoint
from replycheck.engine.refine import checks
from replycheck.engine.reload import debounce
from replycheck.engine.telemetry import decision_log, output, store
from replycheck.server import memory
from replycheck.server.admin import operations
from replycheck.server.grpc import admission
from replycheck.server.http.gateway import upstream
from replycheck.server.http.litellm import calls, guardrail


def _mib(size: int) -> str:
    return f"{size // memory.MIB} MiB"


def page() -> str:
    return f"""\
## Requests

A request past a size limit gets INVALID_ARGUMENT. One past the limit of messages, open calls or memory gets
RESOURCE_EXHAUSTED (429 over HTTP), and may be sent again.

| What | At most |
|---|---|
| Characters in a bubble, its media description, or a text to repair or refine | {limits.BUBBLE_CHARACTERS:,} |
| Bubbles in a reply | {limits.BUBBLES_PER_REPLY} |
| History messages; known texts; items of any other list | {limits.HISTORY_MESSAGES:,}; {limits.KNOWN_TEXTS:,}; \
{limits.LIST_ITEMS:,} |
| Tool calls | {limits.TOOL_CALLS:,} |
| Characters in a context, with its tool calls and an inline persona's `known_texts` | {limits.CONTEXT_CHARACTERS:,} |
| Characters in `job_id`; in a mention | {limits.JOB_ID_CHARACTERS}; {checks._MAX_MENTION_CHARACTERS:,} |
| A message, and so a file sent through the admin service | {_mib(limits.MESSAGE_BYTES)} |
| Open calls other than `CheckBubble` | {limits.OPEN_STREAMS:,} |
| Calls that wait to be taken up; gRPC cancels further ones | {limits.PENDING_CALLS:,} |
| Time that a stream may be idle or unread | {limits.STREAM_IDLE_SECONDS:g} s |
| Findings for one code in one bubble; further ones are left out | {limits.FINDINGS_PER_CODE} |
| Prepared contexts kept between calls | {limits.CACHED_CONTEXTS}, and {limits.CACHED_CONTEXT_CHARACTERS:,} characters |
| Inline personas kept between calls | {checker._CACHED_INLINE_PERSONAS}, and \
{checker._CACHED_INLINE_CHARACTERS:,} characters |

## Memory

The [budget](../deployment.md#memory) is {limits.MEMORY_MIB} MiB by default, and at least {limits.MIN_MEMORY_MIB}. \
Work in a thread first reserves its worst
case: {budget.BYTES_PER_ASCII} bytes for each character of a context ({budget.BYTES_PER_OTHER} outside ASCII), \
up to {_mib(memory.LARGEST_CLAIM)}. It waits for other reservations for up to
{memory._PATIENCE_SECONDS:g} s. gRPC requests are taken in {admission.AT_ONCE} at a time, since their size shows only \
once they have arrived. If those that wait are what leaves no room, the later ones are refused, and the earlier served.

| What | Is refused if it would leave less than |
|---|---|
| A request that may take over {_mib(memory._SMALL)} | {_mib(memory.SPARE_FOR_LARGE)} |
| A smaller request | {_mib(memory.SPARE_FOR_SMALL)} |
| Work in a thread, when there is no other; the next event of an open `Review` | {_mib(memory.SPARE_FOR_OPEN)} |

## Work that goes to a thread

Threads share one core, so long requests slow each other down. Instructions, known texts and tool results that a recent
turn has read do not count towards a context's characters and digits.

| What | Above |
|---|---|
| A bubble, a reply or a stream's held text | {offload.MAX_TEXT_CHARACTERS:,} characters, \
and fewer beside a large context |
| A context | {offload.MAX_CONTEXT_CHARACTERS:,} characters, {offload.MAX_CONTEXT_DIGITS:,} digits or \
{offload.MAX_CONTEXT_ITEMS} items |
| A verdict | {offload.MAX_FINDINGS} findings |
| A JSON body | {offload.MAX_JSON_BYTES:,} bytes |

## The configuration folder

| What | Limit |
|---|---|
| A file | {_mib(folder.LARGEST_FILE)} |
| A banword line | {banwords.LONGEST_LINE:,} characters |
| Matches of a pattern in a bubble. The next is a fault, since the rest were not checked | {patterns.MAX_MATCHES:,} |
| Forms of a line, in each language. Past that, its last word matches by its stem, and then its last words change \
only one at a time, with a warning | {inflecting.MAX_FORMS_PER_LINE:,} |
| Inflected lines of a list; their forms. Later lines are banned as written, with a warning | \
{inflecting.MAX_LINES_PER_LIST:,}; {inflecting.MAX_FORMS_PER_LIST:,} |
| Time that the files must be still before a reload | {debounce.QUIET_SECONDS} s |
| The same after a file was removed or shortened, since a save may be under way | \
{debounce.QUIET_SECONDS_AFTER_LOSS} s |
| Time that a file which keeps changing holds up the others; many that change by turns | \
{debounce.UNSTABLE_SECONDS:g} s; {debounce.MAX_WAIT_SECONDS:g} s |

## Link probes

| What | At most |
|---|---|
| Distinct links probed in a reply; the rest are unchecked | {limits.LINKS_PER_REPLY} |
| Redirects | {probe._MAX_REDIRECTS} |
| Cookies kept from one answer | {request._MAX_PER_ANSWER}, of {request._MAX_BYTES_PER_ANSWER:,} bytes in all |
| Addresses tried for a host, IPv4 first | {probe._MAX_ADDRESSES} |
| Open requests; DNS lookups | {prober.REQUESTS_IN_ALL:,}; {resolver._LOOKUPS_AT_ONCE} |
| Cached results | {prober.CACHED_RESULTS:,}, for links of up to {prober._MAX_CACHED_LINK_LENGTH:,} characters |

## The model

| What | Limit |
|---|---|
| An answer | {_mib(endpoint.MAX_RESPONSE_BYTES)} |
| Failed calls in a row that mark the endpoint down | {breaker.FAILURES_TO_OPEN} |
| Time within which overlapping calls count as one | {breaker.OVERLAP_SECONDS} s |
| Time between trial calls while it is down | {breaker.COOLDOWN_SECONDS:g} s |

## The gateway

Its calls count among the open calls and against the memory budget.

| What | Limit |
|---|---|
| A request, with its inline pictures | {_mib(limits.GATEWAY_REQUEST_BYTES)} |
| Choices (`n`) | {limits.GATEWAY_CHOICES} |
| Characters in a draft; a longer one counts as cut off | {limits.BUBBLE_CHARACTERS:,} |
| One answer of the upstream | {_mib(limits.UPSTREAM_BYTES)} |
| Time to connect to the upstream | {upstream.CONNECT_SECONDS:g} s |
| Time for one answer of the upstream, unless `--upstream-timeout` sets it | {limits.UPSTREAM_SECONDS:g} s |
| Time that a refused stream is read on for its `usage`, if the caller asks for that | {limits.USAGE_SECONDS:g} s |
| Time between keep-alive comments | {limits.KEEP_ALIVE_SECONDS:g} s |

## LiteLLM

| What | At most |
|---|---|
| A call. LiteLLM puts each inline picture in it twice | {_mib(guardrail._MAX_BYTES)} |
| Conversations kept; those with a verdict make room first | {calls.MAX_CALLS:,} and {_mib(calls.MAX_BYTES)}, for \
{calls.KEPT_SECONDS / 60:g} minutes |

## Logs

| What | At most |
|---|---|
| The trace in memory; the oldest records go first | {_mib(store.MAX_BYTES)} |
| Jobs listed from memory; records of one job | {operations._MAX_JOBS}; {operations._MAX_RECORDS} |
| Records that wait for the decision log; further ones are dropped and counted | \
{_mib(decision_log.MAX_QUEUED_BYTES)} |
| The same for other lines of standard output or error | {_mib(output.MAX_QUEUED_BYTES)} |
"""
