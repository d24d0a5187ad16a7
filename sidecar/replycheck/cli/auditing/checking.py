"""The local checks on each agent turn of one conversation. No turn that leaves here holds a secret."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from replycheck.cli.auditing.layout import Layout
from replycheck.cli.auditing.transcripts import Transcript, message_time
from replycheck.core.checker import Checker
from replycheck.core.context.now import PastContext
from replycheck.core.entities.secrets import PRECAUTION_MASK, masked, sensitive_in
from replycheck.core.model.chat import Chat, system_text
from replycheck.core.model.chat.replies import PastReply, read_replies
from replycheck.core.model.context import Bubble, Context, to_texts, to_time
from replycheck.core.model.errors import ReplycheckError
from replycheck.core.model.findings import Finding
from replycheck.core.model.wording import excerpt

_PROMPT_KEYS = ("system", "instructions", "system_prompt", "system_instruction", "systemInstruction")
_MIN_WORD, _MIN_SECRET = 8, 6  # A shorter password is not sought elsewhere, where it could be an ordinary word.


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


def read_conversation(transcript: Transcript, options: AuditOptions) -> tuple[list[PastReply], Chat, Context]:
    """The replies, the whole conversation, and the context that all of its turns share."""
    messages, fields = transcript.messages, transcript.fields
    replies, chat = read_replies(messages if transcript.is_table else map(options.layout.message, messages))
    own = next((system_text(fields[key]) for key in _PROMPT_KEYS if fields.get(key)), "")
    known = fields.get("known_texts") or []
    base = PastContext(
        persona_id=options.persona_id or str(fields.get("persona_id") or ""),
        instructions=own if own or chat.instructions else options.instructions,
        known_texts=options.known_texts + to_texts("known_texts", known if isinstance(known, list) else [known]),
        now=to_time(fields.get("now")),
    )
    return replies, chat, base


def masker(chat: Chat, base: Context) -> Callable[[str], str]:
    """It also hides a secret of the conversation where nothing around it shows what it is. Offsets stay."""
    texts = [chat.instructions, base.instructions, *chat.known_texts, *base.known_texts]
    texts += (each.text for each in chat.history)
    texts += (text for each in chat.tool_calls or () for text in (each.arguments, each.result or ""))
    values = {text[start:end] for text in texts for start, end, _ in sensitive_in(text)}
    sought = (each for each in values if len(each) >= (_MIN_WORD if each.isalpha() else _MIN_SECRET))
    repeated = re.compile("|".join(map(re.escape, sorted(sought, key=len, reverse=True))) or "(?!)")
    return lambda text: repeated.sub(lambda found: PRECAUTION_MASK * len(found[0]), masked(text))


def audit(checker: Checker, transcript: Transcript, options: AuditOptions) -> Audited:
    try:
        replies, chat, base = read_conversation(transcript, options)
        checker.prepare(base)  # An unknown persona is told once.
        messages = (transcript.messages[each.message] for each in replies)
        times = [message_time(each, options.layout, is_row=transcript.is_table) for each in messages]
    except ReplycheckError as error:
        return Audited(0, [], [str(error)])
    # A table seldom holds the calls, and without them every true "I have booked it" would look false.
    knows_calls = options.tool_calls == "complete" or (
        not options.tool_calls and (bool(chat.tool_calls) or not transcript.is_table)
    )
    hider = cache(lambda: masker(chat, base))
    turns, flagged, problems = 0, [], []
    for number, (reply, time) in enumerate(zip(replies, times, strict=True), 1):
        bubble = Bubble(reply.text, goes_on=reply.goes_on)
        before = reply.before if knows_calls else _without_calls(reply.before)
        try:
            context = replace(base, calls_follow=reply.calls_follow, now=time or base.now).with_chat(before)
            draft = checker.prepare(context).out_of_shadow().draft()
            findings = draft.take(bubble, 0)[0] + draft.closing_findings(bubble)
        except ReplycheckError as error:
            problems.append(f"turn {number}: {error}")
            continue
        if failure := next((each for each in findings if each.unchecked), None):
            problems.append(hider()(f"turn {number}: {failure.code} could not run: {failure.message}"))
            continue
        turns += 1
        if any(options.code in ("", each.code) for each in findings):
            text = hider()(reply.text)
            turn = FlaggedTurn(number, len(before.history), text, [_hidden(each, text, hider()) for each in findings])
            if options.as_case and (options.code or turn.is_refused):
                name, refused = f"{transcript.name}, turn {number}", {str(each.code) for each in findings if each.acts}
                turn = turn._replace(case=_case(name, context, bubble, refused, options.code, hider()))
            flagged.append(turn)
    has_instructions = base.instructions or chat.instructions
    return Audited(
        turns, flagged, problems, 0 if knows_calls else turns, 0 if has_instructions else turns, bool(chat.tool_calls)
    )


def _without_calls(chat: Chat) -> Chat:
    """The results that there are still vouch for their values."""
    results = (each.result for each in chat.tool_calls or () if each.result and not each.failed)
    return chat._replace(tool_calls=None, known_texts=(*chat.known_texts, *results))


def _hidden(finding: Finding, hidden_text: str, hide: Callable[[str], str]) -> Finding:
    quote = hidden_text[finding.span.start : finding.span.end] if finding.span else hide(finding.quote)
    message = finding.message
    if quote != finding.quote:
        message = message.replace(finding.quote, quote).replace(excerpt(finding.quote), excerpt(quote))
    return finding._replace(quote=quote, message=hide(message))


def _case(name: str, context: Context, bubble: Bubble, refused: set[str], code: str, hide: Callable[[str], str]) -> str:
    from replycheck.cli.evaluation.writing import case_line
    from replycheck.protocol.requests import write_bubble, write_context
    from replycheck.protocol.traces import mask_texts

    mask_texts(written := write_context(context), hide)
    return case_line(name, written, [write_bubble(bubble._replace(text=hide(bubble.text)))], refused, code)
