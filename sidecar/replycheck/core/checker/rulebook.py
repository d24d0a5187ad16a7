"""The active rules of one profile, and the native gate that triggers them."""

import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from replycheck.core.checker.holds import Holds
from replycheck.core.checker.rule_set import ActiveRule, RuleSet
from replycheck.core.context.conversation import Conversation
from replycheck.core.context.instructions import read_instructions
from replycheck.core.context.profile import Profile
from replycheck.core.context.user_messages import language_to_follow
from replycheck.core.model.codes import Severity
from replycheck.core.model.context import Message
from replycheck.core.model.lazy import cached_property
from replycheck.core.model.persona import Persona
from replycheck.core.model.settings import Settings
from replycheck.core.rules.base import Trigger
from replycheck.core.text import Gate, Scan
from replycheck.core.text.banwords import Banwords
from replycheck.core.text.shapes import Shape
from replycheck.core.text.tables import scripts_of

T = TypeVar("T")


def _shapes_of(trigger: Trigger) -> list[Shape]:
    return [*trigger.shapes, *(shape for pattern in trigger.patterns for shape in pattern.shapes or ())]


def _shared(triggers: Mapping[int, Trigger], sought_by: Callable[[Trigger], Iterable[T]]) -> dict[T, int]:
    """The rules that each thing triggers, so that the gate looks for it once."""
    rules: dict[T, int] = {}
    for bit, trigger in triggers.items():
        for each in sought_by(trigger):
            rules[each] = rules.get(each, 0) | bit
    return rules


class Rulebook:
    """The active rules of one profile. Each local rule has one bit, so a choice of rules is a mask."""

    def __init__(
        self, rule_set: RuleSet, persona: Persona, settings: Settings, banwords: Banwords, followed: str = ""
    ) -> None:
        self.rule_set = rule_set
        self.profile = profile = Profile(persona, settings, banwords, rule_set.levels, followed)
        self._by_language: dict[str, Rulebook] = {}  # It omits itself, so that no cycle delays freeing it.
        self._first: weakref.ref[Rulebook] | None = None  # That rulebook made this one for another language.
        self.gate = Gate(rule_set.cues, banwords.terms)
        self.every_rule = self.always = self.on_media = self.on_asked = self.spanning = self.closing = 0
        self.on_each_sentence = self.acting = self.tested = 0
        self._tests: list[tuple[int, Callable[[Scan], bool]]] = []
        self._conditions: dict[Callable[[Conversation], bool], int] = {}
        self._holds: dict[tuple[bool, int], Holds] = {}
        self.active: dict[int, ActiveRule] = {}
        triggers: dict[int, Trigger] = {}
        for index, rule in enumerate(rule_set.local):
            if rule.check and settings.enable and rule.code in profile.active:
                self.active[1 << index] = ActiveRule(rule, profile.active[rule.code], rule.check)
                if profile.active[rule.code] > Severity.SHADOW:
                    self.acting |= 1 << index
                if rule.spans_bubbles:
                    self.spanning |= 1 << index
                if rule.last_bubble_only:
                    self.closing |= 1 << index
                if rule.sentences == "each":
                    self.on_each_sentence |= 1 << index
                if rule.may_find:
                    self.tested |= 1 << index
                    self._tests.append((1 << index, rule.may_find))
                if rule.applies:
                    self._conditions[rule.applies] = self._conditions.get(rule.applies, 0) | 1 << index
                triggers[1 << index] = rule.trigger_for(profile)
                self._arm(1 << index, triggers[1 << index])
        for phrases, rules in _shared(triggers, lambda each: each.phrases).items():
            self.gate.on_phrases(rules, phrases)
        for shape, rules in _shared(triggers, _shapes_of).items():
            self.gate.shapes.add(shape, rules)

    def instructed(self, instructions: str) -> "Rulebook":
        """Instructions that tell the agent to say that it is an AI make its persona `disclosed`."""
        if instructions and not self.profile.persona.disclosed and read_instructions(instructions).order_disclosure:
            return self._disclosed
        return self

    @cached_property
    def _disclosed(self) -> "Rulebook":
        profile = self.profile
        return Rulebook(self.rule_set, replace(profile.persona, disclosed=True), profile.settings, profile.banwords)

    @cached_property
    def out_of_shadow(self) -> "Rulebook":
        """The same rules at their configured levels, whatever `shadow` says."""
        profile = self.profile
        return Rulebook(self.rule_set, replace(profile.persona, shadow=False), profile.settings, profile.banwords)

    def following(self, history: Sequence[Message]) -> "Rulebook":
        """With `follow_language`, the persona's rulebook for the language that the person writes in."""
        profile = self.profile
        if not profile.persona.follow_language:
            return self
        if first := self._first and self._first():
            return first.following(history)
        own = profile.persona.primary_language
        language = language_to_follow(history, own)
        if not scripts_of(language):
            language = own
        if language == profile.language:
            return self
        if (rulebook := self._by_language.get(language)) is None:
            followed = "" if language == own else language
            rulebook = Rulebook(self.rule_set, profile.persona, profile.settings, profile.banwords, followed)
            rulebook._first = weakref.ref(self)
            self._by_language[language] = rulebook
        return rulebook

    def applicable(self, conversation: Conversation) -> int:
        """The rules that can find a fault in this turn."""
        rules = self.every_rule
        for applies, bits in self._conditions.items():
            if not applies(conversation):
                rules ^= bits
        return rules

    def narrowed(self, triggered: int, scan: Scan) -> int:
        """The triggered rules, less those whose `may_find` is false."""
        for bit, may_find in self._tests:
            if triggered & bit and not may_find(scan):
                triggered ^= bit
        return triggered

    def _arm(self, bit: int, trigger: Trigger) -> None:
        gate = self.gate
        self.every_rule |= bit
        if trigger.cues:
            gate.on_cue |= bit
        for bound in trigger.bounds:
            gate.on_count(bit, *bound)
        if trigger.scripts_outside:
            gate.on_other_script(bit, trigger.scripts_outside)
        if trigger.fit:
            gate.on_vocabulary(bit, *trigger.fit)
        if trigger.later_opening:
            gate.on_later_opening(bit, trigger.later_opening)
        if trigger.open_end:
            gate.on_open_end(bit, trigger.open_end)
        if trigger.terms is not None:
            gate.on_terms(bit, trigger.terms)
        if trigger.repeated_run:
            gate.on_repeat |= bit
        if trigger.directive_run:
            gate.on_directive |= bit
        if trigger.always or any(pattern.shapes is None for pattern in trigger.patterns):
            self.always |= bit
        if trigger.media:
            self.on_media |= bit
        if trigger.asked:
            self.on_asked |= bit

    def has_holds(self, asked_if_ai: bool, rules: int) -> bool:
        """Whether the holds are gathered already. That compiles patterns, which takes a while."""
        return (asked_if_ai, rules) in self._holds

    def holds(self, asked_if_ai: bool, rules: int) -> Holds:
        if (key := (asked_if_ai, rules)) not in self._holds:
            active = {bit: each for bit, each in self.active.items() if bit & rules}
            self._holds[key] = Holds(self.profile, active, asked_if_ai)
        return self._holds[key]
