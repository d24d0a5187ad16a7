"""What code measures in a text: the rubric's own checks, and the local codes."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import replace
from fractions import Fraction

from replycheck.core.checker import Checker, Turn
from replycheck.core.checker.rule_set import RuleSet
from replycheck.core.checker.rulebook import Rulebook
from replycheck.core.entities.addresses import ANY_DOTTED_NAME
from replycheck.core.entities.masking import masked_findings
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code, RubricCode, Severity, require_known
from replycheck.core.model.context import Amendment
from replycheck.core.model.errors import FieldError, InvalidInputError, NotFoundError, shown, suggest
from replycheck.core.model.findings import Finding
from replycheck.core.model.persona import Persona
from replycheck.core.model.rewriting import Assignment
from replycheck.core.model.rubric import Rubric
from replycheck.core.model.settings import Settings
from replycheck.core.rules import RULES
from replycheck.core.text import Link, LinkKind
from replycheck.core.text.urls import Address

MISSING = translated("refine.missing", '"{value}" ({name}) is missing: write it exactly so')

UNDISCLOSED = translated(
    "refine.undisclosed", "The person asked whether you are an AI, and the draft said so: say it again"
)

_LENGTH_CODES = (Code.LENGTH_TOO_SHORT, Code.LENGTH_TOO_LONG)
_RUBRIC_RULES = RuleSet(RULES[code] for code in (Code.BANWORD, *_LENGTH_CODES, Code.EMPTY_REPLY))
_ALWAYS_REPORTED = (Code.BANWORD, Code.UNKNOWN_LINK, Code.SECRET)
_MAX_MENTION_CHARACTERS = 2_000
_HYPHENS = str.maketrans("\u2010\u2011", "--")  # These are the typographic and the non-breaking hyphen.


class Checks:
    """The checks of one assignment. A fault in the assignment raises here, before any model is called."""

    def __init__(self, checker: Checker, assignment: Assignment) -> None:
        self.rubric = rubric = _rubric(checker, assignment.rubric)
        self.mentions = _mentions(rubric, assignment)
        seen = [assignment.brief, *self.mentions.values(), *assignment.references]
        context = assignment.context.amended(Amendment(seen))
        self.turn = checker.prepare(context)
        try:
            require_known(rubric.codes, checker.rules, "codes")
            forbidden = checker.lists.forbidden_by(rubric)
        except FieldError as error:
            raise error.under("rubric") from None
        # The rubric's words and length go through the same rules as a persona's.
        persona = Persona(
            language=self.turn.profile.persona.language, script=self.turn.profile.persona.script, length=rubric.length
        )
        self._rubric_turn = Turn(context, Rulebook(_RUBRIC_RULES, persona, Settings(), forbidden), checker.revision)
        self._local_turn = _with_levels(self.turn, rubric)
        self._min_candour = self._candour(assignment.draft)

    def findings(self, text: str) -> tuple[Finding, ...]:
        findings = self._rubric_turn.check(text)
        for name, value in self.mentions.items():
            if not is_mentioned(value, text):
                message = MISSING.say(self.turn.profile.language, name=name, value=value)
                findings.append(Finding(RubricCode.MISSING_MENTION, Severity.ERROR, message))
        if self._candour(text) < self._min_candour:
            message = UNDISCLOSED.say(self.turn.profile.language)
            findings.append(Finding(RubricCode.MISSING_MENTION, Severity.ERROR, message))
        found = {(each.code, each.span) for each in findings}
        findings += (each for each in self._local_turn.check(text) if (each.code, each.span) not in found)
        return tuple(masked_findings(findings, text))

    def _candour(self, text: str) -> int:
        return self.turn.conversation.candour(self.turn.scan(text))


def _with_levels(turn: Turn, rubric: Rubric) -> Turn:
    profile, context = turn.profile, turn.context
    levels = dict(profile.persona.codes)
    if not context.persona_id and context.persona is None:
        # Most codes are about chat. These are reported, and act only if the rubric says so.
        levels = dict.fromkeys(turn.rules, Severity.OFF)
        levels |= {code: Severity.SHADOW for code in _ALWAYS_REPORTED if code in profile.active}
    if rubric.bounds_length:  # a persona's length is that of a chat bubble, and could contradict the rubric's
        levels |= dict.fromkeys(_LENGTH_CODES, Severity.OFF)
    persona = replace(profile.persona, codes={**levels, **rubric.codes}, shadow=False)
    return Turn(context, Rulebook(turn.rules, persona, profile.settings, profile.banwords), turn.config_revision)


def _rubric(checker: Checker, rubric: str | Rubric) -> Rubric:
    if isinstance(rubric, Rubric):
        return rubric
    if rubric not in checker.config.rubrics:
        raise NotFoundError(f"no rubric {shown(rubric)}; {suggest(rubric, checker.config.rubrics)}")
    return checker.config.rubrics[rubric]


def _mentions(rubric: Rubric, assignment: Assignment) -> dict[str, str]:
    for name in assignment.mentions:
        if name not in rubric.required_mentions:
            choices = suggest(name, rubric.required_mentions)
            raise FieldError("mentions", f"the rubric requires no mention {shown(name)}; {choices}")
    mentions = {name: assignment.mentions.get(name, "").strip() for name in rubric.required_mentions}
    if lacking := [shown(name) for name, value in mentions.items() if not value]:
        raise FieldError("mentions", f"the rubric requires a value for {', '.join(lacking)}")
    if any(len(value) > _MAX_MENTION_CHARACTERS for value in mentions.values()):
        raise InvalidInputError(f"a mention has at most {_MAX_MENTION_CHARACTERS:,} characters")
    return mentions


def passes(rubric: Rubric, scores: Collection[int], findings: Iterable[Finding]) -> bool:
    """Whether a text meets the rubric. Code decides this, never a model."""
    # In fractions: 4.8 is meant as it is written, not as the nearest float.
    high_enough = sum(scores) >= Fraction(str(rubric.min_mean)) * len(scores)
    return (
        high_enough and all(score >= rubric.min_score for score in scores) and not any(each.acts for each in findings)
    )


def is_mentioned(value: str, text: str) -> bool:
    """Whether the text holds the value whole: `49 €` is not in `149 €`, nor a link in a longer link."""
    value, text = (unicodedata.normalize("NFC", each).translate(_HYPHENS) for each in (value.strip(), text))
    links = ANY_DOTTED_NAME.find(text)
    for link in ANY_DOTTED_NAME.find(value):
        if (link.start, link.end) == (0, len(value)):
            return _address(value, link) in {_address(text, each) for each in links}
    # A dotted name with no path may be two sentences that lack a space.
    whole_links = (link for link in links if link.kind is LinkKind.EMAIL or "/" in text[link.start : link.end])
    inside = {index for link in whole_links for index in range(link.start + 1, link.end)}
    return any(inside.isdisjoint(match.span()) for match in re.finditer(_pattern(value), text))


def _address(text: str, link: Link) -> Address | str:
    return Address.of(text, link) if link.kind is LinkKind.WEB else text[link.start : link.end].lower()


def _pattern(value: str) -> str:
    """A regex for the value, in which any space stands for any other, and one apostrophe for the other."""
    words = (re.sub("['’]", "['’]", re.escape(word)) for word in value.split())
    before = r"(?<![^\W_])(?<![^\W_]-)" if value[0].isalnum() else ""
    after = r"(?![^\W_]|-[^\W_])" if value[-1].isalnum() else ""
    if value[0].isdigit():
        before += r"(?<!\d[.,'’])"
    if re.match(r"\d{3}(?!\d)", value):
        before += r"(?<!\d[^\S\n])"
    if value[-1].isdigit():
        after += r"(?![.,'’]\d|[^\S\n]\d{3}(?!\d))"
    elif re.search(r"\d\s?\W$", value):
        after += r"(?!\d)"  # 49€50
    return before + r"\s+".join(words) + after
