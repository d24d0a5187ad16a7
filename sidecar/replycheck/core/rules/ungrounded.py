"""UNGROUNDED: a statement that the tool results or the passages contradict or lack."""

from replycheck.core.context.conversation import Conversation
from replycheck.core.context.excerpts import shortened, shown_sources
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code, Severity
from replycheck.core.rules.base import Docs, Remedy, Rule
from replycheck.core.rules.judged import Judged, Passage, Question

_MESSAGES_SHOWN = 3


def _has_sources(conversation: Conversation) -> bool:
    """Whether the turn has a tool result or a passage. The known texts of the settings are in every turn."""
    calls = conversation.calls or ()
    return any(conversation.context.known_texts) or any(each.result is not None for each in calls)


def _sources(passage: Passage) -> list[str]:
    """With the default settings, they fit a small model's window together with the examples."""
    conversation = passage.conversation
    budget = conversation.profile.settings.llm.context_characters
    known, calls = shown_sources(conversation, budget // 8)
    # A call takes one line, so that no result can pass for another call. Double quotes would each need an escape.
    lines = (" ".join(f"{each.name}({each.arguments}) {each.outcome}: {each.result}".split()) for each in calls)
    return [
        shortened(conversation.context.instructions, budget // 24),
        known,
        "\n".join(lines).replace('"', "'"),
        shortened("\n".join(conversation.sources.from_person[-_MESSAGES_SHOWN:]), budget // 48),
    ]


QUESTION = Question(
    "You check an agent's reply against its sources. Does the reply state a fact, such as a name, a number, a time or "
    "an outcome, that the sources contradict or do not have? Other wording, questions and courtesies are fine.",
    "Does the reply state a wrong or unsupported fact?",
    ("Instructions", "Passages", "Tool calls, latest first", "Person", "Reply"),
    [
        ("", "", "stock({'item':'lamp'}) succeeded: {'left':4,'colour':'green'}", "", "We have 4, in blue.", True),
        ("", "", "hours({}) succeeded: {'closes':'18:00'}", "Open late?", "We close at 6 pm. Anything else?", False),
        ("", "Retours gratuits sous 30 jours.", "", "", "Vous avez 30 jours, et c'est gratuit.", False),
        ("", "", "annuler({'id':7}) failed: trop tard", "Annulez.", "C'est annulé.", True),
        ("", "Завтрак с 7 до 10.", "", "", "Завтрак с 7 до 10, парковка бесплатная.", True),
        ("", "", "order({}) succeeded: {'status':'shipped'}", "Где заказ?", "Он уже отправлен.", False),
    ],
    _sources,
)

RULE = Rule(
    Code.UNGROUNDED,
    "A statement that the tool results or the passages contradict or lack.",
    level=Severity.SHADOW,
    remedy=Remedy(
        translated(
            "ungrounded.guidance",
            "State only what the tool results and the texts above say. If they do not answer, say that you don't know.",
        )
    ),
    judge=Judged(
        criterion=(
            "The reply states a specific fact or outcome that tool_calls or known_texts contradict, or that is in "
            "none of them, nor in the instructions or the person's messages. A call that failed did nothing. Other "
            "wording, sums, questions, courtesies and common knowledge are fine, and so is what may stand in a part "
            "that was cut out, marked […]."
        ),
        advice=translated("ungrounded.advice", '"{quote}" is not what your sources say: correct it, or remove it'),
        question=QUESTION,
        concerns=_has_sources,
    ),
    docs=Docs(
        details="""\
The judge is asked only when the context has a tool result or `known_texts` of its own. It reads each call's name,
arguments, outcome and result, the latest call first. The calls and the known texts take an eighth of
`llm.context_characters`; with `strategy = "report"`, they also take what the rest leaves, up to half of it. A true
statement whose source does not fit may be reported, so raise that setting for long results."""
    ),
)
