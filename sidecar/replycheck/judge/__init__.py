"""The judge: one structured call per pass, about what only a reader of meaning can see."""

from collections.abc import Sequence

from replycheck.checker import Turn
from replycheck.judge.answer import read_answer
from replycheck.judge.prompt import judge_prompt, judged_codes
from replycheck.llm.errors import LlmFailedError
from replycheck.llm.transport import Llm
from replycheck.model.context import Bubble
from replycheck.model.verdict import Judgment

__all__ = ["judge", "judged_codes"]


async def judge(llm: Llm, turn: Turn, bubbles: Sequence[Bubble]) -> Judgment:
    """Never raises: a judgment with a `failure` is no judgment."""
    try:
        judgment, usage = await llm.ask(
            turn.profile.settings.llm, judge_prompt(turn, bubbles), lambda text: read_answer(text, turn, bubbles)
        )
    except LlmFailedError as error:
        return Judgment(failure=str(error), usage=error.usage)
    return judgment._replace(usage=usage)
