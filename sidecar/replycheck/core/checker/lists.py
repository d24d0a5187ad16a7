"""The banword lines of a configuration, inflected and compiled: its sets, its rules' terms and its rubrics' words."""

from collections.abc import Iterable, Mapping
from itertools import chain

from replycheck.core.checker.inflecting import Inflected, inflect_lists
from replycheck.core.config.decoding import decode
from replycheck.core.config.folder import BANWORDS, RULE
from replycheck.core.config.lint import cancellations
from replycheck.core.config.parsing import BanwordSet, Config, forbidden_entries, forbidden_words
from replycheck.core.config.user_rules import UserRule
from replycheck.core.model.errors import ConfigError, Problem, shown
from replycheck.core.model.rubric import Rubric
from replycheck.core.text.banwords import BanwordIndex, Banwords
from replycheck.core.text.typed_lines import numbered_lines

_LARGE = 20_000  # A set of so many lines is compiled alone, so that an edit of another does not recompile it.
_MAX_CAUTIONS = 20  # This applies to each list.


class Lists:
    def __init__(self, config: Config, previous: "Lists | None" = None) -> None:
        """Raises ConfigError. What `previous` has compiled is reused if unchanged."""
        self._every_term: bool = config.settings.banwords.forms
        self._sets: Mapping[str, BanwordSet] = config.banword_sets
        previous = previous if previous and previous._every_term == self._every_term else None
        kept = {
            name: previous._inflected[name]
            for name, each in self._sets.items()
            if previous and previous._sets.get(name) == each
        }
        lines = {name: self._lines(each) for name, each in self._sets.items() if name not in kept}
        rules = {code.value: rule for code, rule in config.rules.items()}
        terms = {code: rule.keys.terms for code, rule in rules.items()}
        earlier = [previous._inflected, previous._of_rules] if previous else []
        new, of_rules = inflect_lists([lines, terms], self._every_term, earlier)
        self._of_rules: dict[str, Inflected] = of_rules
        self._inflected: dict[str, Inflected] = kept | new
        self.form_count = sum(len(each.entries) for each in (*self._inflected.values(), *of_rules.values()))
        large = [(name,) for name, each in self._sets.items() if each.size >= _LARGE]
        self._indexes: dict[tuple[str, ...], BanwordIndex] = {}
        for names in (tuple(name for name in self._sets if (name,) not in large), *large):
            index = previous._indexes.get(names) if previous and kept.keys() >= set(names) else None
            sets = {name: self._sets[name] for name in names}
            self._indexes[names] = index or _index(f"*{BANWORDS}", sets, self._inflected)
        self._rule_terms = _index(f"*{RULE}", rules, of_rules)
        self.warnings = list(cancellations(self._sets, [*self._indexes.values()]))
        self._cautions: dict[str, list[Problem]] = {
            name: previous._cautions[name] if previous and name in kept else _cautions(each, new[name])
            for name, each in self._sets.items()
        }
        self.warnings += chain.from_iterable(self._cautions.values())
        for code, rule in rules.items():
            self.warnings += [rule.problem("terms", *each) for each in of_rules[code].cautions[:_MAX_CAUTIONS]]
        # A rubric's words are compiled at its first use, so that only Refine waits for their dictionaries.
        compiled = previous._forbidden if previous else {}
        self._forbidden: dict[tuple[str, ...], Banwords | None] = {
            each.forbidden: compiled.get(each.forbidden) for each in config.rubrics.values()
        }

    def select(self, sets: Iterable[str]) -> Banwords:
        """The named sets, or all for none, beside the terms of every rule."""
        chosen = frozenset(sets)
        indexes = [index for names, index in self._indexes.items() if not chosen or chosen.intersection(names)]
        return Banwords(indexes, chosen or None, beside=self._rule_terms)

    def forbidden_by(self, rubric: Rubric) -> Banwords:
        """Raises FieldError. It may read a dictionary, so call it in a thread."""
        if banwords := self._forbidden.get(rubric.forbidden):
            return banwords
        [inflected] = inflect_lists([{"": rubric.forbidden}], self._every_term)
        banwords = forbidden_words([*forbidden_entries(rubric), *inflected[""].entries]).select()
        if rubric.forbidden in self._forbidden:
            self._forbidden[rubric.forbidden] = banwords
        return banwords

    def _lines(self, banwords: BanwordSet) -> Iterable[str]:
        may_inflect = self._every_term or b"~" in banwords.data
        return (line for _, line in numbered_lines(decode(banwords.data).text)) if may_inflect else ()


def _cautions(banwords: BanwordSet, inflected: Inflected) -> list[Problem]:
    if not (cautions := inflected.cautions[:_MAX_CAUTIONS]):
        return []
    lines = {line for line, _ in cautions}
    numbers = {line: number for number, line in numbered_lines(decode(banwords.data).text) if line in lines}
    return [Problem(banwords.file, numbers[line], f"{shown(line)} {why}") for line, why in cautions]


def _index(files: str, lists: Mapping[str, BanwordSet | UserRule], inflected: Mapping[str, Inflected]) -> BanwordIndex:
    """The terms as written come first, so that a hit on one is not told as a form of another."""
    try:
        return BanwordIndex(
            chain.from_iterable(each.entries for each in (*lists.values(), *map(inflected.__getitem__, lists)))
        )
    except ValueError as error:
        raise ConfigError([Problem(files, None, str(error))]) from None
