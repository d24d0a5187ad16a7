"""Patterns compile at their first use, which takes up to 30 ms each. What serves calls makes that use beforehand."""

import gc
import sys
from contextlib import suppress
from functools import cache
from inspect import signature
from itertools import islice

from replycheck.core.checker.checker import Checker
from replycheck.core.checker.turn import Turn
from replycheck.core.languages.agreement import forms_of
from replycheck.core.languages.folders import LANGUAGES
from replycheck.core.languages.identifying import ModelError, load_model
from replycheck.core.languages.phrasebook import compile_all, forget_workings
from replycheck.core.model.context import Context
from replycheck.core.model.persona import Persona
from replycheck.core.rewriting.markup import parser
from replycheck.core.rules import RULES
from replycheck.core.rules.persona import FORM_KINDS
from replycheck.core.text.lazy_regex import LAZY_PATTERNS

_CACHED = type(cache(int))
_PACKAGES_WITH_TABLES = ("replycheck.core.entities", "replycheck.core.languages", "replycheck.core.rules")
_MAX_PERSONAS = 32  # Each further one is set up at its first call.
_QUESTIONS = ("You sound like a bot. A person, me", "so a bot? is the robot there?", "My robot broke, you see")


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
        for question in _QUESTIONS:
            Turn(Context.of(history=[("person", question)], asked_if_ai=True), rulebook, "").prepare()
            Turn(Context.of(history=[("person", question)]), rulebook, "").prepare()
        for example in (each for rule in RULES.values() for each in rule.docs.examples):
            turn = Turn(Context.of(**example.context), rulebook, "")  # type: ignore[arg-type]
            turn.prepare()
            turn.run_rules(rulebook.every_rule, turn.scan(example.refused), example.media, turn.conversation.memory)


def _build_tables() -> None:
    """Calls each cached function that takes no argument, since such a function builds a table at its first use."""
    for name, module in list(sys.modules.items()):
        if name.startswith(_PACKAGES_WITH_TABLES):
            for each in list(vars(module).values()):
                if isinstance(each, _CACHED) and not signature(each).parameters:
                    with suppress(ModelError):  # WRONG_LANGUAGE reports it.
                        each()


@cache
def _warm_up_process() -> None:
    compile_all()
    forget_workings()  # What follows takes their place in memory.
    load_model()
    parser()
    _build_tables()
    _exercise()
    forget_workings()
    gc.collect()  # So many new objects would soon set off a full collection, in the middle of a call.


def warm_up(checker: Checker) -> None:
    """Does what the first calls would wait for. It takes seconds the first time in a process, and runs no own rule."""
    _warm_up_process()
    for persona_id in ("", *islice(checker.config.personas, _MAX_PERSONAS)):
        checker.turn(persona_id=persona_id, tool_calls=[]).stream()
