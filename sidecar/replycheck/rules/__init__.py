"""One file per rule: its trigger, its check, its messages and what the judge looks for."""

from collections.abc import Mapping

from replycheck.model.codes import Code
from replycheck.rules import (
    ai_admit,
    alt_leak,
    bad_char,
    banword,
    empty_reply,
    foreign_word,
    human_claim,
    invalid_link,
    length,
    meaning,
    quotas,
    repeat,
    robot,
    sys_leak,
    unknown_link,
)
from replycheck.rules.base import Rule

RULES: Mapping[Code, Rule] = {
    rule.code: rule
    for rule in (
        banword.RULE,
        *quotas.RULES,
        *length.RULES,
        alt_leak.RULE,
        foreign_word.RULE,
        unknown_link.RULE,
        invalid_link.RULE,
        empty_reply.RULE,
        bad_char.RULE,
        ai_admit.RULE,
        human_claim.RULE,
        sys_leak.RULE,
        repeat.RULE,
        robot.RULE,
        *meaning.RULES,
    )
}
JUDGED_CODES = tuple(code for code, rule in RULES.items() if rule.criterion)
