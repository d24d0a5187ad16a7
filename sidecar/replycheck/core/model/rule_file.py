"""A user's own rule: the keys of NAME.rule.toml."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from replycheck.core.model.codes import Severity
from replycheck.core.model.errors import FieldError, shown
from replycheck.core.model.wording import Wording

_KEY_OF_KIND = {"terms": "terms", "unseen": "pattern", "judge": "criterion", "claim": "terms"}
_LONGEST_TEXT = 2_000
_MAX_EXAMPLES = 100
_MAX_TOOLS = 100
_TOOL = re.compile(r"\S(?:.{0,198}\S)?")
_LANGUAGE = re.compile("[a-z]{2,3}")
_PLACEHOLDER = re.compile(r"\{\s*\w+\s*\}")


@dataclass(frozen=True, slots=True)
class RuleFile:
    kind: Literal["terms", "unseen", "judge", "claim"]
    terms: tuple[str, ...] = ()  # banword lines
    pattern: str = ""
    criterion: str = ""
    requires_tool: object = field(default=(), hash=False)  # It is a name, or a list of names of which one will do.
    personas: tuple[str, ...] | None = None  # With None, it applies to every persona.
    message: object = field(default="", hash=False)  # text, or a table by language
    guidance: object = field(default="", hash=False)  # likewise
    level: Severity = Severity.ERROR
    refused: tuple[str, ...] = ()
    accepted: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for kind, key in _KEY_OF_KIND.items():
            if key != _KEY_OF_KIND[self.kind] and getattr(self, key):
                raise FieldError(key, f'belongs to kind = "{kind}"; this rule takes `{_KEY_OF_KIND[self.kind]}`')
        if not (self.terms or self.pattern.strip() or self.criterion.strip()):
            raise FieldError("kind", f'"{self.kind}" needs `{_KEY_OF_KIND[self.kind]}`')
        if self.kind == "claim" and not self.tools:
            raise FieldError("kind", '"claim" needs `requires_tool`, the name of the tool that does the action')
        if self.kind != "claim" and self.tools:
            raise FieldError("requires_tool", 'belongs to kind = "claim"')
        if self.personas == ():
            raise FieldError("personas", "names no persona; leave it out for a rule that applies to all")
        for key, texts in (("terms", self.terms), ("pattern", [self.pattern])):
            if any(char < " " for text in texts for char in text):
                advice = "write one term an item, and a pattern in 'single quotes', where \\b is no backspace"
                raise FieldError(key, f"holds a control character; {advice}")
        for key in ("pattern", "criterion"):
            if len(getattr(self, key)) > _LONGEST_TEXT:
                raise FieldError(key, f"has over {_LONGEST_TEXT:,} characters")
        for key in ("refused", "accepted"):
            examples = getattr(self, key)
            if len(examples) > _MAX_EXAMPLES or any(len(each) > _LONGEST_TEXT for each in examples):
                raise FieldError(key, f"holds at most {_MAX_EXAMPLES} examples of {_LONGEST_TEXT:,} characters")
        self.wording("message")
        self.wording("guidance")

    @property
    def tools(self) -> tuple[str, ...]:
        """The names of `requires_tool`."""
        names = self.requires_tool if isinstance(self.requires_tool, list | tuple) else [self.requires_tool]
        if len(names) > _MAX_TOOLS or not all(isinstance(each, str) and _TOOL.fullmatch(each) for each in names):
            expected = f"a tool's name in quotes, or a list of up to {_MAX_TOOLS}"
            raise FieldError("requires_tool", f"expected {expected}, got {shown(self.requires_tool)}")
        return tuple(map(str, names))

    def wording(self, key: str) -> Wording | None:
        """A language that the table lacks gets the English, or else the first."""
        given = getattr(self, key)
        if given in ("", {}):
            return None
        if not isinstance(given, Mapping):
            return Wording({"en": _template(given, key)})
        templates = {}
        for language, text in given.items():
            if not _LANGUAGE.fullmatch(language.lower()):
                raise FieldError((key, language[:80]), "unknown key; expected a language such as en, fr or ru")
            templates[language.lower()] = _template(text, key, language)
        return Wording({"en": next(iter(templates.values())), **templates})


def _template(text: object, *path: str) -> str:
    """Any brace but those of {quote} is plain text."""
    if not isinstance(text, str) or not text.strip() or len(text) > _LONGEST_TEXT:
        raise FieldError(path, f"expected 1 to {_LONGEST_TEXT:,} characters in quotes, got {shown(text)}")
    parts = text.strip().split("{quote}")
    if other := _PLACEHOLDER.search(" ".join(parts)):
        raise FieldError(path, f"{other[0]} stands for nothing; only {{quote}} is filled in")
    return "{quote}".join(part.replace("{", "{{").replace("}", "}}") for part in parts)
