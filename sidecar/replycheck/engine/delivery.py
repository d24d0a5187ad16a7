"""From a draft to what the person receives: mend it, send it back, patch it, or fall back."""

from collections.abc import Sequence
from time import perf_counter

from replycheck.core.model.codes import Code
from replycheck.core.model.context import Bubble
from replycheck.core.model.verdict import How, Outcome, Reason, Verdict
from replycheck.core.rewriting.patch import fallback, patch_reply
from replycheck.engine import offload
from replycheck.engine.session import Session
from replycheck.engine.verdicts import answers_truthfully


async def deliver(session: Session, draft: Sequence[Bubble], *, must_answer: bool = False) -> Verdict:
    """One pass of the loop. The verdict is on the mended draft, and has `how` and `bubbles` if there is a reply.

    With `must_answer`, a persona that has no fallback gets the built-in one.
    """
    started = perf_counter()
    await session.take(draft, mends_critical=True)
    faults = session.acting_codes()
    mended = await session.mended()
    unmended = draft if mended and mended.bubbles != tuple(draft) else ()
    if mended and unmended:
        draft = mended.bubbles
        await session.take(draft, mends_critical=True)
    mended_codes = tuple(sorted(faults - session.acting_codes()))
    verdict = (await session.verdict())._replace(mended_codes=mended_codes)
    if verdict.outcome is Outcome.SEND:
        how = How.REWRITTEN if verdict.corrections_made else How.MENDED if unmended else How.WRITTEN
        verdict = await _with_the_truth(session, verdict._replace(how=how, bubbles=tuple(draft)))
    elif verdict.outcome in (Outcome.UNVALIDATED, Outcome.DROP):
        verdict = await _patched(session, draft, verdict) or await _fallen_back(session, verdict, must_answer)
    await session.record(verdict, started, draft, unmended)
    return verdict


async def _with_the_truth(session: Session, verdict: Verdict) -> Verdict:
    """A person who asked about an AI must not lose the answer because we refused a draft."""
    if session.turn.profile.settings.shadow or not (verdict.how is How.REWRITTEN and verdict.asked_if_ai):
        return verdict
    turn, (*earlier, last) = session.turn, verdict.bubbles or (Bubble(""),)
    if await offload.run(answers_truthfully, turn, verdict.bubbles, cost=offload.reply_cost(turn, verdict.bubbles)):
        return verdict
    text = f"{await offload.run(fallback, turn, True)} {last.text}".rstrip()
    return verdict._replace(how=How.PATCHED, bubbles=(*earlier, last._replace(text=text)))


async def _patched(session: Session, draft: Sequence[Bubble], verdict: Verdict) -> Verdict | None:
    """The patched draft must pass every check, and keep the truth for a person who asked about an AI."""
    if verdict.reason is not Reason.OUT_OF_PASSES:
        return None
    turn, cost = session.turn, offload.mend_cost(session.turn, draft)
    if not (patched := await offload.run(patch_reply, turn, draft, verdict.findings, cost=cost)):
        return None
    if verdict.asked_if_ai and not await offload.run(answers_truthfully, turn, patched, cost=cost):
        return None
    await session.take(patched, mends_critical=True)
    if not any(each.code == Code.REPEAT for each in verdict.findings):
        session.excuse(Code.REPEAT)  # A stock sentence is as true the second time.
    if (second := await session.verdict()).outcome is not Outcome.SEND:
        return None
    return verdict._replace(how=How.PATCHED, bubbles=tuple(patched), usage=verdict.usage + second.usage)


async def _fallen_back(session: Session, verdict: Verdict, must_answer: bool) -> Verdict:
    text = await offload.run(fallback, session.turn, verdict.asked_if_ai, must_answer)  # It may identify a language.
    return verdict._replace(how=How.FALLBACK, bubbles=(Bubble(text),)) if text else verdict
