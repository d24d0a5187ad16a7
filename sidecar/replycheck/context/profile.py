"""A persona with everything that follows from it and from the settings."""

from collections.abc import Mapping
from dataclasses import replace

from replycheck.languages.folders import repeat_run
from replycheck.languages.lexicon import lexicon_of
from replycheck.model.codes import Code, Severity
from replycheck.model.persona import Persona
from replycheck.model.settings import Settings
from replycheck.model.verdict import Reason, Unchecked
from replycheck.text.banwords import Banwords
from replycheck.text.tables import own_scripts


class Profile:
    def __init__(
        self, persona: Persona, settings: Settings, banwords: Banwords, levels: Mapping[Code, Severity]
    ) -> None:
        """`levels` are those of the rules themselves, which the settings and the persona override."""
        self.persona = persona
        overrides = {key: getattr(persona, key) for key in ("when_asked_if_ai", "use_llm_validation")}
        self.settings = replace(settings, **{key: value for key, value in overrides.items() if value is not None})
        self.known_texts = (*settings.known_texts, *persona.known_texts)
        self.banwords = banwords
        self.language = persona.primary_language
        self.scripts = own_scripts(persona)
        self.lexicon = lexicon_of(persona)
        severities = {**levels, **settings.codes, **persona.codes}
        if persona.disclosed and Code.AI_ADMIT in severities:  # its boilerplate gives nothing away
            severities[Code.AI_ADMIT] = min(severities[Code.AI_ADMIT], Severity.ERROR)
        self.active: Mapping[Code, Severity] = {code: level for code, level in severities.items() if level}
        self.disabled = () if settings.enable else tuple(Unchecked(code, Reason.DISABLED) for code in self.active)
        self.repeat_run = repeat_run(self.language)
