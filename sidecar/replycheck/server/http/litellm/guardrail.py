"""The endpoint. A proxy cannot send a reply back for correction, so whatever is not SEND is blocked."""

import asyncio
import logging
from dataclasses import replace
from typing import Any

from starlette.requests import Request
from starlette.routing import Route

from replycheck.core.checker import Turn
from replycheck.core.model import limits
from replycheck.core.model.chat import Chat
from replycheck.core.model.codes import Code
from replycheck.core.model.context import Amendment, Bubble, Context
from replycheck.core.model.errors import PreconditionError, ReplycheckError, shown
from replycheck.core.model.verdict import Outcome, Verdict
from replycheck.engine import offload
from replycheck.engine.engine import Engine
from replycheck.protocol.json_lines import json_line
from replycheck.server.http.json_calls import json_route, parsing_cost
from replycheck.server.http.litellm.blocks import cut_like, faulty_boundaries, replies_in
from replycheck.server.http.litellm.calls import Call, HeldStreams, Passed, PendingCalls
from replycheck.server.http.litellm.reading import Hook, Params
from replycheck.server.http.state import SidecarState

log = logging.getLogger(__name__)

PATH = "/beta/litellm_basic_guardrail_api"

Answer = dict[str, object]

_PASS: Answer = {"action": "NONE"}
_NEED_THE_CHAT = (Code.SYS_LEAK, Code.REPEAT)
_MAX_BYTES = 32 * 1024 * 1024  # the proxy sends each inline picture, twice
_NO_CHAT = (
    "no conversation is known for this reply: the guardrail needs `mode: [pre_call, post_call]`, "
    "and both calls must reach the same running sidecar"
)
_UNTRUSTED = (
    "replycheck takes no parameters from LiteLLM's generic guardrail, where a caller can change them: "
    "use `guardrail: replycheck_guardrail.ReplyCheck`, or only end `api_base` with /personas/NAME"
)
_NO_SHADOW = "replycheck takes no `shadow = true` from a request: set it in settings.toml or in a persona's file"
_NOT_SECOND = (
    "`hold_back` knows nothing of this call: its guardrail must come after one without it, "
    "each with `mode: [pre_call, post_call]`, and all calls must reach the same running sidecar"
)


def routes(state: SidecarState) -> list[Route]:
    answer = _Guardrail(state).answer
    return [json_route(state, path, answer, _MAX_BYTES, traced=True) for path in (PATH, "/personas/{persona}" + PATH)]


class _Guardrail:
    def __init__(self, state: SidecarState) -> None:
        self._state = state
        self._engine = state.engine
        self._calls = PendingCalls()
        self._has_warned = False

    async def answer(self, fields: dict[str, Any], request: Request) -> str:
        # LiteLLM merges a caller's `extra_body` into these. An error would not do, since a proxy may fail open.
        if fields.get("additional_provider_specific_params"):
            return json_line({"action": "BLOCKED", "blocked_reason": _UNTRUSTED})
        try:
            with self._state.streams.admit():
                persona_id = request.path_params.get("persona", "")
                hook = await offload.run(Hook, fields, persona_id, cost=parsing_cost(request))
                return json_line(await self._answer(hook))
        except ReplycheckError as error:
            # The proxy reports our status and drops our words.
            log.warning("LiteLLM call %s refused: %s", shown(fields.get("litellm_call_id")), error)
            raise

    async def _answer(self, hook: Hook) -> Answer:
        if hook.params.persona and hook.params.persona.shadow:
            return {"action": "BLOCKED", "blocked_reason": _NO_SHADOW}
        if reason := hook.params.cannot_check:
            if not await self._is_in_shadow(hook, self._calls.recall(hook.key) if hook.key else None):
                return {"action": "BLOCKED", "blocked_reason": reason}
            log.warning("LiteLLM call %s passes unchecked in shadow mode: %s", shown(hook.job_id), shown(reason))
            return _PASS
        if hook.params.hold_back:
            return await self._hold_back(hook)
        return await (self._after_model(hook) if hook.is_reply else self._before_model(hook))

    async def _before_model(self, hook: Hook) -> Answer:
        """What is bound to fail, such as an unknown persona or a handoff, fails before the model is paid."""
        chat = await offload.run(hook.chat)
        turn = await self._turn(hook.job_id, hook.params, chat, calls_follow=False)
        if hook.has_messages:  # not a text to embed, say
            with self._engine.review(turn) as review:
                if review.verdict:
                    return _blocked(review.verdict)
        if hook.key:
            self._calls.keep(hook.key, Call(chat, hook.params))
        return _PASS

    async def _after_model(self, hook: Hook) -> Answer:
        limits.require_at_most(len(hook.texts), limits.LIST_ITEMS, "texts")
        call = (self._calls.recall(hook.key) if hook.key else None) or Call(None, hook.params)
        passed, asked = call.passed, (hook.texts, hook.params, self._engine.checker.revision)
        # With `incremental_diff`, the same text comes again with every chunk of a tool call.
        if not passed or passed[:3] != asked or (hook.has_messages and not call.chat):
            found = await self._review(hook, call.chat or (await offload.run(hook.chat) if hook.has_messages else None))
            if isinstance(found, Verdict):
                call.passed = None
                return _blocked(found)
            call.passed = passed = Passed(*asked, *found)
            call.streams = None
        if hook.key:
            self._calls.update(hook.key, call)
        answer = _PASS if passed.sent == hook.texts else _changed(passed.sent)
        return answer if passed.unchecked is None else {**answer, "unchecked": passed.unchecked}

    async def _review(self, hook: Hook, chat: Chat | None) -> tuple[list[str], list[Code] | None] | Verdict:
        """The texts to send and the codes that lacked the conversation, or the verdict that withholds them."""
        if not any(map(str.strip, hook.texts)):
            return hook.texts, None
        replies = replies_in(hook.texts, hook.params.several_texts)
        limits.require_at_most(len(replies), limits.BUBBLES_PER_REPLY, "texts")
        is_blind = chat is None and self._engine.checker.settings.enable
        turn = await self._turn(hook.job_id, hook.params, chat or Chat(), hook.calls_follow)
        if is_blind and hook.params.require_conversation and not turn.profile.settings.shadow:
            raise PreconditionError(_NO_CHAT)
        if is_blind and not self._has_warned:
            self._has_warned = True
            log.warning("%s. Such replies are checked without one", _NO_CHAT)
        texts = ["".join(blocks) for blocks in replies]
        for place, text in enumerate(texts):  # choices are alternatives, so they share no quota
            if text.strip():  # white space often comes before a tool call
                texts[place], verdict = await self._check(
                    hook, await _wary(self._engine, turn, text) if is_blind else turn, text
                )
                await asyncio.sleep(0)  # a hundred short ones add up
                if verdict.outcome is not Outcome.SEND:
                    return verdict
        if hook.params.several_texts == "either" and len(texts) > 1:
            for boundary in await offload.run(list, faulty_boundaries(turn, texts)):
                verdict = await self._engine.validate(turn, [_open_ended(boundary)])
                if verdict.outcome is not Outcome.SEND:
                    return verdict
        sent = [block for blocks, text in zip(replies, texts, strict=True) for block in cut_like(blocks, text)]
        return sent, [code for code in _NEED_THE_CHAT if code in turn.profile.active] if is_blind else None

    async def _hold_back(self, hook: Hook) -> Answer:
        """Answers a call of a held stream.

        Nothing marks the last call of a stream, so the end is known from the first guardrail's verdict.

        We cut the text instead of answering `stream_holdback_chars`, which the proxy ignores on that last call.
        """
        call = self._calls.recall(hook.key) if hook.key else None
        if await self._is_in_shadow(hook, call):
            return _PASS
        if not (hook.key and call and call.chat):
            raise PreconditionError(_NOT_SECOND)
        if call.params.repair:
            raise PreconditionError("`repair` cannot mend a text that `hold_back` has shown; use one or the other")
        if not (hook.is_reply and any(hook.texts)):
            return _PASS
        if call.passed and call.passed.sent == hook.texts:
            return _PASS
        limits.require_at_most(len(hook.texts), limits.BUBBLES_PER_REPLY, "texts")
        if call.passed:
            if all(any(sent.startswith(text) for sent in call.passed.sent) for text in hook.texts if text.strip()):
                return _PASS
            raise PreconditionError("the text to show is not the one that was checked")
        if not hook.has_model:  # the one sign of the other routes' streams, which would show all the text
            return {"action": "BLOCKED", "blocked_reason": "replycheck guards streams only on /v1/chat/completions"}
        streams = call.streams or HeldStreams(await self._turn(hook.job_id, call.params, call.chat, calls_follow=False))
        call.streams = streams
        cost = offload.reply_cost(streams.turn, [*map(Bubble, hook.texts)])
        safe = await offload.run(streams.safe_starts, hook.texts, cost=cost)
        self._calls.update(hook.key, call)
        return _changed(safe)

    async def _is_in_shadow(self, hook: Hook, call: Call | None) -> bool:
        if call and call.streams:
            return call.streams.turn.profile.settings.shadow
        turn = await self._turn(hook.job_id, call.params if call else hook.params, Chat(), calls_follow=False)
        return turn.profile.settings.shadow

    async def _check(self, hook: Hook, turn: Turn, text: str) -> tuple[str, Verdict]:
        job_id = hook.job_id
        if hook.params.repair and not turn.profile.settings.shadow:
            repaired = await self._engine.repair(turn, text, hook.params.repair_options)
            text, job_id = repaired.text, repaired.job_id
            if repaired.used_fallback:  # the operator's own phrase, whose link is no invention
                turn = await self._engine.with_context(turn, turn.context.amended(Amendment([text])))
        return text, await self._engine.validate(turn, [_open_ended(text)], job_id=job_id)

    async def _turn(self, job_id: str, params: Params, chat: Chat, calls_follow: bool) -> Turn:
        context = Context.of(
            job_id=job_id,
            persona_id=params.persona_id,
            persona=params.persona,
            history=chat.history,
            instructions=chat.instructions,
            known_texts=(*params.known_texts, *chat.known_texts),
            tool_calls=chat.tool_calls,
            calls_follow=calls_follow,
            app_domains=params.app_domains,
            max_validation_passes=0,
        )
        turn = await self._engine.turn(context)
        if chat.spoken and turn.profile.settings.when_asked_if_ai == "answer":
            # The audio may hold the question, and its truthful answer must get through.
            return await self._engine.with_context(turn, replace(context, asked_if_ai=True))
        return turn


async def _wary(engine: Engine, turn: Turn, text: str) -> Turn:
    """The turn to check a text with.

    With no conversation the person may have asked, so a claim to be human is checked as if they had.
    """
    asked = await engine.with_context(turn, replace(turn.context, asked_if_ai=True))
    findings = (await engine.check_bubble(asked, Bubble(text), recorded=False)).findings
    return asked if any(each.code is Code.HUMAN_CLAIM and turn.profile.would_act(each) for each in findings) else turn


def _open_ended(text: str) -> Bubble:
    """LiteLLM does not say whether a text is whole or the start of a stream, so its end is not judged."""
    return Bubble(text, goes_on=True)


def _changed(texts: list[str]) -> Answer:
    return {"action": "GUARDRAIL_INTERVENED", "texts": texts}


def _blocked(verdict: Verdict) -> Answer:
    """The answer that blocks a reply.

    The end user may read this, so it has no quote: that would deliver the leak or the banned word.
    """
    causes = list(dict.fromkeys(str(finding.code) for finding in verdict.findings if finding.acts))
    cause = Outcome.HANDOFF.name if verdict.outcome is Outcome.HANDOFF else ", ".join(causes) or verdict.reason.name
    return {"action": "BLOCKED", "blocked_reason": f"replycheck withheld the reply: {cause}"}
