"""A configuration, compiled. It never changes; a reload makes a new one."""

import threading
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Unpack

from replycheck.checker.rulebook import Rulebook
from replycheck.checker.turn import Turn
from replycheck.config.folder import BANWORDS, Contents, read_folder
from replycheck.config.parsing import Config, parse_config
from replycheck.context.profile import Profile
from replycheck.model.context import Context, ContextFields
from replycheck.model.errors import ConfigError, FieldError, NotFoundError, Problem, shown, suggest
from replycheck.model.persona import Persona
from replycheck.text.banwords import BanwordIndex

_CACHED_INLINE_PERSONAS = 256


class Checker:
    def __init__(self, contents: Contents | None = None, previous: "Checker | None" = None) -> None:
        """With no contents, the factory defaults. What `previous` has compiled is reused if unchanged."""
        self.contents = contents or Contents({})
        self.config: Config = parse_config(self.contents, previous.config if previous else None)
        self.revision = self.config.revision
        self.settings = self.config.settings
        self._banwords: BanwordIndex = self._index_banwords(previous)
        self._inline: dict[Persona, Rulebook] = {}
        self._inline_lock = threading.Lock()
        self._named = {name: self._compile(persona) for name, persona in self.config.personas.items()}
        self._named[""] = self._compile(Persona())

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> "Checker":
        """Raises ConfigError, which lists every problem with its file and line."""
        return cls(read_folder(Path(folder)))

    def turn(self, **context: Unpack[ContextFields]) -> Turn:
        """Prepare a context once, to check any number of bubbles against it."""
        return self.prepare(Context.of(**context))

    def prepare(self, context: Context) -> Turn:
        return Turn(context, self._rulebook(context), self.revision)

    def _rulebook(self, context: Context) -> Rulebook:
        if context.persona is None:
            if (rulebook := self._named.get(context.persona_id)) is None:
                choices = suggest(context.persona_id, self.config.personas)
                raise NotFoundError(f"no persona {shown(context.persona_id)}; {choices}")
            return rulebook
        if (rulebook := self._inline.get(context.persona)) is None:
            try:
                rulebook = self._compile(context.persona)
            except FieldError as error:
                raise error.under("persona") from None
            with self._inline_lock:
                if len(self._inline) >= _CACHED_INLINE_PERSONAS:
                    del self._inline[next(iter(self._inline))]
                self._inline[context.persona] = rulebook
        return rulebook

    def _compile(self, persona: Persona) -> Rulebook:
        for name in persona.banword_sets:
            if name not in self.config.banword_sets:
                raise NotFoundError(f"no banword set {shown(name)}; {suggest(name, self.config.banword_sets)}")
        banwords = self._banwords.select(frozenset(persona.banword_sets) or None)
        return Rulebook(Profile(persona, self.settings, banwords))

    def _index_banwords(self, previous: "Checker | None") -> BanwordIndex:
        sets = self.config.banword_sets
        if previous and previous.config.banword_sets == sets:
            return previous._banwords
        try:
            return BanwordIndex(chain.from_iterable(each.entries for each in sets.values()))
        except ValueError as error:
            raise ConfigError([Problem(f"*{BANWORDS}", None, str(error))]) from None
