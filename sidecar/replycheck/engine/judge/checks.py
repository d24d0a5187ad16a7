"""What code knows before and after the model speaks, under either strategy."""

from collections.abc import Sequence

from replycheck.core.checker import Turn
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.context import Bubble
from replycheck.core.model.wording import excerpt
from replycheck.core.rules.judged import Passage


def judged_codes(turn: Turn) -> list[Code]:
    active, conversation = turn.profile.active, turn.conversation
    return [code for code, judged in turn.rules.judged.items() if code in active and judged.concerns(conversation)]


def passages(turn: Turn, bubbles: Sequence[Bubble], asked_if_ai: bool) -> list[Passage]:
    texts = [bubble.text for bubble in bubbles]
    return [Passage(text, turn.conversation, texts[:index], asked_if_ai) for index, text in enumerate(texts)]


def level_of(turn: Turn, code: Code) -> Severity:
    """The severity of the judge's findings of a code, which may be in shadow while its local check acts."""
    return Severity.SHADOW if code in turn.profile.settings.llm.shadow_codes else turn.profile.active[code]


def criterion(turn: Turn, code: Code) -> str:
    judged = turn.rules.judged[code]
    return f"{judged.criterion} {judged.note(turn.profile.persona)}".rstrip()


def advice(turn: Turn, code: Code, quote: str) -> str:
    wording = turn.rules.judged[code].advice
    return wording.say(turn.profile.language, quote=excerpt(quote))
