"""A persona with everything that follows from it and from the settings."""

from collections.abc import Mapping
from dataclasses import replace

from replycheck.core.languages.folders import has_honesty_phrases, repeat_run
from replycheck.core.languages.lexicon import lexicon_of
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.findings import Finding
from replycheck.core.model.lazy import cached_property
from replycheck.core.model.persona import Persona
from replycheck.core.model.settings import Settings
from replycheck.core.model.verdict import Reason, Unchecked
from replycheck.core.text import Scan, WordSet
from replycheck.core.text.banwords import Banwords
from replycheck.core.text.pieces import in_pieces
from replycheck.core.text.tables import own_scripts

_EVERY_SCRIPT = 2**64 - 1


class Profile:
    def __init__(
        self,
        persona: Persona,
        settings: Settings,
        banwords: Banwords,
        levels: Mapping[Code, Severity],
        followed: str = "",
    ) -> None:
        """`levels` are those of the rules themselves, which the settings and the persona override.

        `followed` is the person's language, where it takes the place of the persona's.
        """
        self.persona = persona
        overrides = {key: getattr(persona, key) for key in ("when_asked_if_ai", "use_llm_validation", "shadow")}
        self.settings = replace(settings, **{key: value for key, value in overrides.items() if value is not None})
        self.known_texts = (*settings.known_texts, *persona.known_texts)
        self.banwords = banwords
        speaking = replace(persona, language=followed, script="") if followed else persona
        self.language = speaking.primary_language
        self.scripts = own_scripts(speaking)
        self.lexicon = lexicon_of(speaking)
        self._unfollowed = Profile(persona, settings, banwords, levels) if followed else None
        severities = {**levels, **settings.codes, **persona.codes}
        if persona.disclosed and Code.AI_ADMIT in severities:  # Its boilerplate gives nothing away.
            severities[Code.AI_ADMIT] = min(severities[Code.AI_ADMIT], Severity.ERROR)
        # Rules share out a fault by these levels, so that shadow mode reports the codes that would have acted.
        self.configured: Mapping[Code, Severity] = {code: level for code, level in severities.items() if level}
        self.active = dict.fromkeys(self.configured, Severity.SHADOW) if self.settings.shadow else self.configured
        self.disabled = () if settings.enable else tuple(Unchecked(code, Reason.DISABLED) for code in self.active)
        self.unsupported = self._unsupported() if settings.enable else ()
        self.unchecked = self.disabled or self.unsupported  # These are unchecked whatever the text.
        self.repeat_run = repeat_run(self.language)

    @cached_property
    def known_names(self) -> WordSet:
        words = WordSet()
        for text in in_pieces(self.persona.known_names):
            words.add(Scan(text))
        return words

    def would_act(self, finding: Finding) -> bool:
        """Whether a local finding refuses its text, or would with `shadow = false`."""
        return self.configured.get(Code(finding.code), Severity.OFF) > Severity.SHADOW

    def _unsupported(self) -> tuple[Unchecked, ...]:
        """The honesty codes, in a language whose phrases are unknown."""
        if not self.language or has_honesty_phrases(self.language):
            return ()
        detail = f'there are no honesty phrases for the language "{self.language}"'
        codes = (code for code in (Code.AI_ADMIT, Code.HUMAN_CLAIM) if code in self.active)
        return tuple(Unchecked(code, Reason.INCONCLUSIVE, detail) for code in codes)

    def as_written(self, scan: Scan) -> "Profile":
        """A persona that follows the person may still write in its own script, and is then checked as itself."""
        if (own := self._unfollowed) is None:
            return self
        strangers = WordSet().strangers
        return own if len(strangers(scan, own.scripts or _EVERY_SCRIPT)) < len(strangers(scan, self.scripts)) else self
