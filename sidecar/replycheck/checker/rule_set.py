"""The rules of one checker: the built-in ones, the folder's, and Python functions."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from replycheck.config.user_rules import UserRule
from replycheck.model.codes import Code, RubricCode, Severity
from replycheck.model.errors import ConfigError, Problem
from replycheck.rules import RULES
from replycheck.rules.base import Rule
from replycheck.rules.kinds.files import rule_of
from replycheck.rules.kinds.functions import FunctionRule
from replycheck.text import PhraseTable


@lru_cache(maxsize=4)
def _cue_table(cues_of_each_rule: tuple[tuple[str, ...], ...]) -> PhraseTable:
    table = PhraseTable()
    for place, cues in enumerate(cues_of_each_rule):
        for cue in cues:
            table.add_cue(cue, place)
    return table


class RuleSet(Mapping[Code, Rule]):
    """In the order in which findings are reported."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules = {rule.code: rule for rule in rules}
        self.levels = {code: rule.level for code, rule in self._rules.items()}
        self.local = [rule for rule in self._rules.values() if rule.check]  # a rule's place here is its bit
        self.judged = [code for code, rule in self._rules.items() if rule.criterion]
        self.cues = _cue_table(tuple(tuple(rule.cues) for rule in self.local))

    def __getitem__(self, code: Code) -> Rule:
        return self._rules[code]

    def __iter__(self) -> Iterator[Code]:
        return iter(self._rules)

    def __len__(self) -> int:
        return len(self._rules)


def gather_rules(files: Mapping[Code, UserRule], functions: Iterable[FunctionRule]) -> tuple[RuleSet, list[Problem]]:
    """With the warnings. Raises ConfigError if two rules have one code."""
    own = [
        *((rule_of(code, source), Problem(source.file, None, "")) for code, source in files.items()),
        *((each.rule, each.problem("")) for each in functions),
    ]
    rules = dict(RULES)
    problems: list[Problem] = []
    warnings: list[Problem] = []
    for rule, place in own:
        taken = rules.get(rule.code)
        # A code that a later release adds is in shadow. It gives way, so that the folder still loads.
        if taken and taken is RULES.get(rule.code) and taken.level is Severity.SHADOW:
            warnings.append(place._replace(message=f"{place.message}takes the place of the built-in {rule.code}"))
        elif taken or rule.code in RubricCode.__members__:
            problems.append(place._replace(message=f"{place.message}the code {rule.code} is taken; use another name"))
        rules[rule.code] = rule
    if problems:
        raise ConfigError(problems)
    return RuleSet(rules.values()), warnings
