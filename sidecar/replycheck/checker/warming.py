"""Patterns compile at their first use, which takes up to 30 ms each. A server makes that use itself, in a thread."""

import threading

from replycheck.checker.snapshot import Checker
from replycheck.checker.turn import Turn
from replycheck.languages.agreement import forms_of
from replycheck.languages.folders import LANGUAGES
from replycheck.languages.identifying import load_model
from replycheck.languages.phrasebook import compile_all
from replycheck.model.context import Context
from replycheck.model.persona import Persona
from replycheck.rules import RULES
from replycheck.rules.artifact.debris import LAZY_PATTERNS
from replycheck.rules.persona import FORM_KINDS
from replycheck.sharing import sharing_the_interpreter

_QUESTIONS = [("person", "You sound like a bot. A person, me"), ("person", "so a bot? is the robot there?")]


def _exercise() -> None:
    """The examples of the built-in rules."""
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


def _warm_up() -> None:
    with sharing_the_interpreter():
        compile_all()
        load_model()
        _exercise()


_THREAD = threading.Thread(target=_warm_up, name="warm-up", daemon=True)
_STARTING = threading.Lock()
is_warming = _THREAD.is_alive  # until it ends, even a short bubble may have several patterns to compile


def start_warming() -> None:
    """Once for a process."""
    with _STARTING:
        if _THREAD.ident is None:
            _THREAD.start()
