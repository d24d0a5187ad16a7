"""The rules of one checker (the built-in ones, the folder's, and Python functions), and the loop that runs them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from replycheck.core.config.parsing import Config
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.errors import ConfigError, Problem
from replycheck.core.rules import RULES
from replycheck.core.rules.base import Check, Fault, Rule, RuleFailedError, Subject
from replycheck.core.rules.kinds.files import rule_of
from replycheck.core.rules.kinds.functions import FunctionRule
from replycheck.core.text import PhraseTable


@lru_cache(maxsize=4)
def _cue_table(cues_of_each_rule: tuple[tuple[str, ...], ...]) -> PhraseTable:
    table = PhraseTable()
    for index, cues in enumerate(cues_of_each_rule):
        for cue in cues:
            table.add_cue(cue, index)
    return table


class RuleSet(Mapping[Code, Rule]):
    """The rules by code, in the order in which findings are reported."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules = {rule.code: rule for rule in rules}
        self.levels = {code: rule.level for code, rule in self._rules.items()}
        parts = (part for rule in self._rules.values() for part in (rule, rule.part))
        self.local = [part for part in parts if part and part.check]  # A rule's index here is its bit.
        self.judged = {code: rule.judge for code, rule in self._rules.items() if rule.judge}
        self.cues = _cue_table(tuple(tuple(rule.cues) for rule in self.local))

    def __getitem__(self, code: Code) -> Rule:
        return self._rules[code]

    def __iter__(self) -> Iterator[Code]:
        return iter(self._rules)

    def __len__(self) -> int:
        return len(self._rules)


def gather_rules(config: Config, functions: Iterable[FunctionRule]) -> tuple[RuleSet, Config]:
    """All the rules, and the configuration as it applies to them. Raises ConfigError if two have one code."""
    custom = [
        *((rule_of(code, each), each.named, Problem(each.file, None, "")) for code, each in config.rules.items()),
        *((each.rule, each.named, each.problem("")) for each in functions),
    ]
    rules = dict(RULES)
    problems: list[Problem] = []
    warnings = list(config.warnings)
    aliases = {}
    for rule, named, source in custom:
        if rules.setdefault(rule.code, rule) is not rule:
            problems.append(source._replace(message=f"{source.message}the code {rule.code} is taken; use another name"))
        elif named != rule.code:
            aliases[named] = rule.code
            advice = f"{named} is a built-in code, so this rule is reported as {rule.code}. Both are in force, "
            advice += f"and a level that is set for {named} applies to both; rename this rule"
            warnings.append(source._replace(message=source.message + advice))
    if problems:
        raise ConfigError(problems)
    return RuleSet(rules.values()), replace(config.with_aliases(aliases), warnings=tuple(warnings))


class ActiveRule(NamedTuple):
    """A local rule with the level that it has for one persona."""

    rule: Rule
    severity: Severity
    check: Check


def faults_of(
    rules: Mapping[int, ActiveRule], mask: int, subject: Subject, max_per_code: int | None = None
) -> Iterator[tuple[ActiveRule, Fault | RuleFailedError]]:
    """Runs the rules whose bits are in the mask, and gives each fault, or the error of a rule that could not run."""
    prose = subject.without_code()
    while mask:
        bit = mask & -mask
        mask ^= bit
        active = rules[bit]
        try:
            seen = prose if active.rule.prose_only else subject
            for fault in islice(active.check(seen.unwrapped() if active.rule.joins_wraps else seen), max_per_code):
                yield active, fault
        except RuleFailedError as error:
            yield active, error.with_traceback(None)
