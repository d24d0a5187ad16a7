"""Running the examples of users' rules, so that a rule that does not do what it says never comes into force."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from replycheck.core.checker.rule_set import RuleSet
from replycheck.core.checker.rulebook import Rulebook
from replycheck.core.checker.turn import Turn
from replycheck.core.config.user_rules import UserRule
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.context import Context
from replycheck.core.model.errors import Problem, shown
from replycheck.core.model.persona import Persona
from replycheck.core.model.settings import Settings
from replycheck.core.rules.kinds.functions import FunctionRule
from replycheck.core.text.banwords import Banwords


def failing_examples(
    rule_set: RuleSet, banwords: Banwords, files: Mapping[Code, UserRule], functions: Iterable[FunctionRule]
) -> Iterator[Problem]:
    """The examples that fail with no persona or conversation, whatever the rule's level. Judged ones are not run."""

    def failures(code: Code, refused: Sequence[str], accepted: Sequence[str]) -> Iterator[tuple[str, str, str]]:
        if not (rule_set[code].check and (refused or accepted)):
            return
        alone = Settings(codes=dict.fromkeys(rule_set, Severity.OFF) | {code: Severity.ERROR})
        turn = Turn(Context(tool_calls=()), Rulebook(rule_set, Persona(), alone, banwords), "")
        for key, examples in (("refused", refused), ("accepted", accepted)):
            for example in examples:
                finding = next(iter(turn.check(example)), None)
                if finding and finding.unchecked:
                    yield key, example, f"could not be checked: {finding.message}"
                elif finding and key == "accepted":
                    yield key, example, f"is refused, for {shown(finding.quote)}"
                elif not finding and key == "refused":
                    yield key, example, "is not refused"

    for code, source in files.items():
        yield from (source.problem(*each) for each in failures(code, source.keys.refused, source.keys.accepted))
    for function in functions:
        for key, example, message in failures(function.rule.code, function.refused, function.accepted):
            yield function.problem(f"{key}: {shown(example)} {message}")
