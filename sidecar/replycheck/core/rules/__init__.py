"""The built-in rules. A file holds a rule's trigger, check, message, level, explanation and examples."""

from collections.abc import Mapping
from importlib import import_module

from replycheck.core.model.codes import Code
from replycheck.core.rules.base import Rule

# Each file defines RULE, or RULES for a family. Findings are reported in this order.
_FILES = (
    "banword",
    "quotas",
    "length",
    "alt_leak",
    "foreign_word",
    "wrong_language",
    "unknown_link",
    "invalid_link",
    "unknown_contact",
    "unknown_id",
    "unknown_amount",
    "dates",
    "false_action",
    "empty_promise",
    "secret",
    "empty_reply",
    "bad_char",
    "ai_admit",
    "human_claim",
    "sys_leak",
    "artifact",
    "repeat",
    "robot",
    "persona",
    "no_flow",
    "unclear",
    "ungrounded",
)

RULES: Mapping[Code, Rule] = {
    rule.code: rule
    for module in (import_module(f"{__name__}.{name}") for name in _FILES)
    for rule in getattr(module, "RULES", None) or [module.RULE]
}
