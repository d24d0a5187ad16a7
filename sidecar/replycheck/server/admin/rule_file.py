"""A rule file's level belongs in that file. These edits keep settings.toml from holding a second one."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress

from replycheck.core.config.parsing import Config
from replycheck.core.model import schema
from replycheck.core.model.codes import Code, Severity, code_spelling
from replycheck.server.admin.toml_edits import with_value


def split_levels(changes: Mapping[str, object], config: Config) -> tuple[dict[str, object], dict[Code, Severity]]:
    """Valid changes of the settings, parted into those for settings.toml and the levels for rule files.

    A rule that is named like a built-in one shares that one's entry, so its level stays in the settings.
    """
    if not isinstance(codes := changes.get("codes"), Mapping):
        return dict(changes), {}
    own = {code.value: code for code, rule in config.rules.items() if rule.named == code}
    moved = {name: own[code_spelling(name)] for name in codes if code_spelling(name) in own and codes[name] is not None}
    levels = {code: schema.build(Severity, codes[name]) for name, code in moved.items()}
    return {**changes, "codes": {**codes, **dict.fromkeys(moved)}}, levels


def with_level(text: str, level: Severity) -> str:
    return with_value(text, ("level",), level.name.lower())


def stated_level(text: str) -> object:
    """None if the text has no `level`, or is not TOML."""
    with suppress(ValueError, RecursionError):
        return tomllib.loads(text).get("level")
    return None


def without_level(settings: str, code: Code) -> str:
    return with_value(settings, ("codes", code.value), None)


def without_rule(settings: str, code: Code) -> str:
    """The settings with no mention of the code."""
    settings = with_value(without_level(settings, code), ("thresholds", code.value), None)
    listed = tomllib.loads(settings).get("llm", {}).get("shadow_codes", [])
    others = [name for name in listed if code_spelling(name) != code]
    return settings if others == listed else with_value(settings, ("llm", "shadow_codes"), others)
