"""The part of a rule that a model judges."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from replycheck.core.context.conversation import Conversation
from replycheck.core.model.context import Role
from replycheck.core.model.persona import Persona
from replycheck.core.model.wording import Wording


class Passage(NamedTuple):
    """The reply, one bubble or a quote, with what came before it."""

    text: str
    conversation: Conversation
    earlier_bubbles: Sequence[str] = ()
    asked_if_ai: bool = False  # Detection or the judge may tell so.

    def said_by(self, role: Role) -> list[str]:
        said = [each.text for each in self.conversation.context.history if each.role is role and each.text.strip()]
        return [*said, *self.earlier_bubbles] if role is Role.AGENT else said


class Question(NamedTuple):
    """A yes-or-no prompt for `strategy = "questions"`. Its threshold is fitted to its exact words."""

    task: str
    ending: str  # It puts the question in a few words, and yes means a fault.
    labels: Sequence[str]  # They name the texts that the model reads. The last is the passage's.
    examples: Sequence[Sequence[str | bool]]  # Each has a text for each label, then the answer.
    context: Callable[[Passage], Sequence[str]] = lambda passage: ()  # It fills each label but the last.
    threshold: float = 0.9
    spares: Callable[[Passage], bool] = lambda passage: False  # If true, small models err too often to be asked.
    note: Callable[[Persona], str] = lambda persona: ""  # It tells what the persona's keys change in the task.

    def shown(self, texts: Sequence[str | bool]) -> Mapping[str, str]:
        return {label: str(text) for label, text in zip(self.labels, texts, strict=False) if text}


class Judged(NamedTuple):
    """What the judge needs to look for a rule's fault."""

    criterion: str
    advice: Wording  # The message of a fault that the judge finds. It takes {quote}.
    question: Question
    may_apply: Callable[[Passage], bool] = lambda passage: True  # If false, the judge is not asked, nor believed.
    note: Callable[[Persona], str] = lambda persona: ""  # What the persona's keys change in the criterion.
    concerns: Callable[[Conversation], bool] = lambda conversation: True  # If false, the turn has nothing to check.
