"""A configuration, compiled. It never changes; a reload makes a new one."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import Unpack

from cachetools import FIFOCache

from replycheck.core.checker.examples import failing_examples
from replycheck.core.checker.lists import Lists
from replycheck.core.checker.rule_set import gather_rules
from replycheck.core.checker.rulebook import Rulebook
from replycheck.core.checker.turn import Turn
from replycheck.core.config.folder import PERSONA, Contents, ModuleSource, read_folder
from replycheck.core.config.parsing import Config, parse_config
from replycheck.core.model.codes import Severity, require_known
from replycheck.core.model.context import Context, ContextFields
from replycheck.core.model.errors import ConfigError, FieldError, NotFoundError, Problem, shown, suggest
from replycheck.core.model.persona import Persona, extended, given_keys
from replycheck.core.rules import RULES
from replycheck.core.rules.kinds.functions import FunctionRule, RuleFunction, functions_of

_CACHED_INLINE_PERSONAS = 256
_CACHED_INLINE_CHARACTERS = 500_000


class Checker:
    def __init__(
        self, contents: Contents | None = None, previous: "Checker | None" = None, *, rules: Iterable[RuleFunction] = ()
    ) -> None:
        """With no contents, it has the factory defaults. What `previous` has compiled is reused if unchanged."""
        self.contents = contents or Contents({})
        self._functions = tuple(rules)
        known_modules = previous._modules if previous else {}
        self._modules: dict[ModuleSource, list[FunctionRule]] = {
            module: known_modules.get(module) or [*map(FunctionRule, functions_of(module))]
            for module in self.contents.modules
        }
        functions = [*map(FunctionRule, self._functions), *chain.from_iterable(self._modules.values())]
        codes = [*RULES, *(each.rule.code for each in functions)]
        config = parse_config(self.contents, codes, previous.config if previous else None)
        self.rules, config = gather_rules(config, functions)
        self.lists: Lists = Lists(config, previous.lists if previous else None)
        self.config: Config = replace(config, warnings=(*config.warnings, *self.lists.warnings))
        self.revision = self.config.revision
        self.settings = self.config.settings
        # An entry is a rulebook and its size. Reading a FIFO changes nothing, so only writers take the lock.
        self._inline: FIFOCache[Persona, tuple[Rulebook, int]] = FIFOCache(_CACHED_INLINE_CHARACTERS, itemgetter(1))
        self._inline_lock = threading.Lock()
        self._named = {name: self._compile(persona, name) for name, persona in self.config.personas.items()}
        self._named[""] = self._compile(Persona())
        if problems := list(failing_examples(self.rules, self._named[""].profile.banwords, config.rules, functions)):
            raise ConfigError(problems)
        if faults := list(self._faulty_fallbacks()):
            self.config = replace(self.config, warnings=(*self.config.warnings, *faults))

    @classmethod
    def load(cls, folder: str | PathLike[str], rules: Iterable[RuleFunction] = ()) -> "Checker":
        """Each function of `rules` becomes a rule. Raises ConfigError, which lists problems with file and line."""
        return cls(read_folder(Path(folder)), rules=rules)

    def with_contents(self, contents: Contents) -> "Checker":
        """A checker for other contents, with the same functions as rules. Raises ConfigError."""
        return Checker(contents, self, rules=self._functions)

    def turn(self, **context: Unpack[ContextFields]) -> Turn:
        """Prepare a context once, to check any number of bubbles against it."""
        return self.prepare(Context.of(**context))

    def prepare(self, context: Context) -> Turn:
        return Turn(context, self._rulebook(context), self.revision)

    def _faulty_fallbacks(self) -> Iterator[Problem]:
        """A fallback is sent as it is, so it is checked here. The links and contacts in it are the operator's own."""
        for name, persona in self.config.personas.items():
            if text := persona.fallback:
                for finding in self.turn(persona_id=name, known_texts=[text]).out_of_shadow().check(text):
                    if finding.acts:
                        yield Problem(f"{name}{PERSONA}", None, f"fallback: [{finding.code}] {finding.message}")

    def _rulebook(self, context: Context) -> Rulebook:
        if context.persona is None:
            return self._named_rulebook(context.persona_id)
        try:
            return self._inline[context.persona][0]
        except KeyError:
            pass
        return self._compile_inline(context.persona)

    def _compile_inline(self, persona: Persona) -> Rulebook:
        try:
            rulebook = self._compile(self._resolved(persona), persona.extends)
        except FieldError as error:
            raise error.under("persona") from None
        # The floor on the size bounds how many are kept, and the ceiling lets the newest always stay.
        size = max(persona.characters, _CACHED_INLINE_CHARACTERS // _CACHED_INLINE_PERSONAS)
        with self._inline_lock:
            self._inline[persona] = rulebook, min(size, _CACHED_INLINE_CHARACTERS)
        return rulebook

    def forget_inline_personas(self) -> list[Rulebook]:
        """Empties their cache and returns the rulebooks, so that the caller chooses where they are freed."""
        with self._inline_lock:
            forgotten = [rulebook for rulebook, _ in self._inline.values()]
            self._inline.clear()
        return forgotten

    def _named_rulebook(self, name: str) -> Rulebook:
        if (rulebook := self._named.get(name)) is None:
            raise NotFoundError(f"no persona {shown(name)}; {suggest(name, self.config.personas)}")
        return rulebook

    def _resolved(self, inline: Persona) -> Persona:
        if not inline.extends:
            return inline
        return extended(self._named_rulebook(inline.extends).profile.persona, given_keys(inline))

    def _compile(self, persona: Persona, name: str = "") -> Rulebook:
        """`name` is that of the persona's file, or of the one that an inline persona extends."""
        for each in persona.banword_sets:
            if each not in self.config.banword_sets:
                raise NotFoundError(f"no banword set {shown(each)}; {suggest(each, self.config.banword_sets)}")
        require_known(persona.codes, self.rules, "codes")
        if others := self.config.rules_not_for(name):
            persona = replace(persona, codes={**persona.codes, **dict.fromkeys(others, Severity.OFF)})
        return Rulebook(self.rules, persona, self.settings, self.lists.select(persona.banword_sets))
