"""Patterns compile at their first use, which takes up to 30 ms each. A server makes that use itself, in a thread."""

from functools import cache

from replycheck.checker.snapshot import Checker
from replycheck.checker.turn import Turn
from replycheck.languages.agreement import forms_of
from replycheck.languages.folders import LANGUAGES
from replycheck.model.context import Context
from replycheck.model.persona import Persona
from replycheck.rules import RULES
from replycheck.rules.artifact.debris import LAZY_PATTERNS
from replycheck.rules.persona import FORM_KINDS

_QUESTIONS = [("person", "You sound like a bot. A person, me"), ("person", "so a bot? is the robot there?")]


@cache
def exercise() -> None:
    """The examples of the built-in rules. Once for a process."""
    for pattern in LAZY_PATTERNS:
        _ = pattern.re
    checker = Checker()
    for language in LANGUAGES:
        persona = Persona(language=language, gender="female", address="formal")
        rulebook = checker.turn(persona=persona).rulebook
        for kind in FORM_KINDS:
            _ = [form.regex for form in forms_of(language, kind).each]
        Turn(Context.of(history=_QUESTIONS, asked_if_ai=True), rulebook, "").prepare()
        for example in (each for rule in RULES.values() for each in rule.examples):
            turn = Turn(Context.of(**example.context), rulebook, "")  # type: ignore[arg-type]
            turn.prepare()
            turn.run_rules(rulebook.every_rule, turn.scan(example.refused), example.media, turn.conversation.memory)
