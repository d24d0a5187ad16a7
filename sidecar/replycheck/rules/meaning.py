"""PERSONA, NO_FLOW and UNCLEAR: faults of meaning, which only the judge can see."""

from replycheck.languages.messages import translated
from replycheck.model.codes import Code, Severity
from replycheck.rules.base import Rule

RULES = (
    Rule(
        Code.PERSONA,
        "Contradicts the persona: gender, age, body, way of life.",
        level=Severity.ERROR,
        criterion=(
            "The reply contradicts a fact in the persona's description: gender (grammatical agreement "
            "included), age, body, family, job or way of life. A detail that the description does not "
            "mention is fine, and so is telling a person who asks that this is an AI."
        ),
        advice=translated(
            "persona.advice", '"{quote}" contradicts your persona: make it agree with the description, or remove it'
        ),
    ),
    Rule(
        Code.NO_FLOW,
        "Words or ideas dropped side by side, with nothing linking them.",
        level=Severity.ERROR,
        criterion=(
            "Words or ideas are dropped side by side with nothing linking them to each other or to the "
            "conversation. Short, casual chat messages are fine."
        ),
        advice=translated("no_flow.advice", '"{quote}" does not flow: link the ideas in a natural sentence'),
    ),
    Rule(
        Code.UNCLEAR,
        "Incomprehensible, or broken syntax.",
        level=Severity.ERROR,
        criterion=(
            "The reply cannot be understood: its syntax is broken, a sentence is cut off, or it makes no "
            "sense. Slang, a typo and informal grammar are fine."
        ),
        advice=translated("unclear.advice", '"{quote}" is hard to understand: say it again, simply'),
    ),
)
