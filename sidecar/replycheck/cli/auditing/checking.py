"""The local checks on each agent turn of one conversation. Nothing that leaves here holds a secret."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from replycheck.cli.auditing.layout import Layout
from replycheck.cli.auditing.transcripts import Transcript, message_time
from replycheck.core.checker import Checker
from replycheck.core.context.now import PastContext
from replycheck.core.entities.masking import secret_values, without
from replycheck.core.entities.secrets import masked
from replycheck.core.model.chat import Chat, system_text
from replycheck.core.model.chat.replies import PastReply, read_replies
from replycheck.core.model.context import Bubble, Context, to_texts, to_time
from replycheck.core.model.errors import ReplycheckError
from replycheck.core.model.findings import Finding
from replycheck.core.model.wording import excerpt

_PROMPT_KEYS = ("system", "instructions", "system_prompt", "system_instruction", "systemInstruction")


class AuditOptions(NamedTuple):
    layout: Layout
    persona_id: str = ""
    instructions: str = ""  # They are for a conversation that has none.
    known_texts: tuple[str, ...] = ()
    tool_calls: str = ""  # It is "complete" or "missing". If it is empty, the format decides.
    code: str = ""  # Only the turns with a finding of this code are kept.
    as_case: bool = False


class FlaggedTurn(NamedTuple):
    number: int  # It counts the agent's turns from 1.
    position: int  # So many messages of the history came before it.
    text: str
    findings: list[Finding]
    case: str = ""

    @property
    def is_refused(self) -> bool:
        return any(each.acts for each in self.findings)


class Audited(NamedTuple):
    turns: int  # These were checked.
    flagged: list[FlaggedTurn]
    problems: list[str]
    without_calls: int = 0  # The tool calls of so many turns are unknown.
    without_instructions: int = 0
    has_calls: bool = False


def read_conversation(transcript: Transcript, layout: Layout) -> tuple[list[PastReply], Chat]:
    return read_replies(transcript.messages if transcript.is_table else map(layout.message, transcript.messages))


def masker(chat: Chat) -> Callable[[str], str]:
    """It also hides a secret of the conversation where nothing around it shows what it is. Offsets stay."""
    results = (each.result or "" for each in chat.tool_calls or ())
    values = secret_values([*(each.text for each in chat.history), chat.instructions, *results])
    return lambda text: without(values, masked(text))


def audit(checker: Checker, transcript: Transcript, options: AuditOptions) -> Audited:
    try:
        replies, chat = read_conversation(transcript, options.layout)
        base = _base_context(transcript, chat, options)
        checker.prepare(base)  # An unknown persona is told once.
        messages = (transcript.messages[each.message] for each in replies)
        times = [message_time(each, options.layout, is_row=transcript.is_table) for each in messages]
    except ReplycheckError as error:
        return Audited(0, [], [masked(str(error))])
    # A table seldom holds the calls, and without them every true "I have booked it" would look false.
    knows_calls = options.tool_calls == "complete" or (
        not options.tool_calls and (bool(chat.tool_calls) or not transcript.is_table)
    )
    hider = cache(lambda: masker(chat))
    turns, flagged, problems = 0, [], []
    for number, (reply, time) in enumerate(zip(replies, times, strict=True), 1):
        bubble = Bubble(reply.text, goes_on=reply.goes_on)
        before = reply.before if knows_calls else _without_calls(reply.before)
        try:
            context = replace(base, calls_follow=reply.calls_follow, now=time or base.now).with_chat(before)
            draft = checker.prepare(context).out_of_shadow().draft()
            findings = draft.take(bubble, 0)[0] + draft.closing_findings(bubble)
        except ReplycheckError as error:
            problems.append(masked(f"turn {number}: {error}"))
            continue
        if failure := next((each for each in findings if each.unchecked), None):
            problems.append(hider()(f"turn {number}: {failure.code} could not run: {failure.message}"))
            continue
        turns += 1
        if any(options.code in ("", each.code) for each in findings):
            text = hider()(reply.text)
            turn = FlaggedTurn(number, len(before.history), text, [_hidden(each, text, hider()) for each in findings])
            if options.as_case and (options.code or turn.is_refused):
                name = f"{transcript.name}, turn {number}"
                turn = turn._replace(case=_case(name, context, bubble._replace(text=text), findings, options, hider()))
            flagged.append(turn)
    has_instructions = base.instructions or chat.instructions
    return Audited(
        turns, flagged, problems, 0 if knows_calls else turns, 0 if has_instructions else turns, bool(chat.tool_calls)
    )


def _without_calls(chat: Chat) -> Chat:
    """The results that there are still vouch for their values."""
    results = (each.result for each in chat.tool_calls or () if each.result and not each.failed)
    return chat._replace(tool_calls=None, known_texts=(*chat.known_texts, *results))


def _base_context(transcript: Transcript, chat: Chat, options: AuditOptions) -> Context:
    fields = transcript.fields
    own = next((system_text(fields[key]) for key in _PROMPT_KEYS if fields.get(key)), "")
    known = fields.get("known_texts") or []
    return PastContext(
        persona_id=options.persona_id or str(fields.get("persona_id") or ""),
        instructions=own if own or chat.instructions else options.instructions,
        known_texts=options.known_texts + to_texts("known_texts", known if isinstance(known, list) else [known]),
        now=to_time(fields.get("now")),
    )


def _hidden(finding: Finding, hidden_text: str, hide: Callable[[str], str]) -> Finding:
    quote = hidden_text[finding.span.start : finding.span.end] if finding.span else hide(finding.quote)
    message = finding.message
    if quote != finding.quote:
        message = message.replace(finding.quote, quote).replace(excerpt(finding.quote), excerpt(quote))
    return finding._replace(quote=quote, message=hide(message))


def _case(
    name: str,
    context: Context,
    bubble: Bubble,
    findings: Iterable[Finding],
    options: AuditOptions,
    hide: Callable[[str], str],
) -> str:
    from replycheck.cli.evaluation.writing import case_line
    from replycheck.protocol.requests import write_bubble, write_context

    calls = context.tool_calls and tuple(
        each._replace(arguments=hide(each.arguments), result=each.result and hide(each.result))
        for each in context.tool_calls
    )
    context = replace(
        context,
        instructions=hide(context.instructions),
        history=tuple(each._replace(text=hide(each.text)) for each in context.history),
        known_texts=tuple(map(hide, context.known_texts)),
        tool_calls=calls,
    )
    refused = {str(each.code) for each in findings if each.acts}
    return case_line(name, write_context(context), [write_bubble(bubble)], refused, options.code)
