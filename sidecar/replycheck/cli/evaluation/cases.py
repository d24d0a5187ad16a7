"""Case files: one JSON object a line. docs/evaluation.md has the format."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import NamedTuple

from replycheck.core.checker import Checker, Turn
from replycheck.core.checker.rulebook import Rulebook
from replycheck.core.config.folder import BANWORDS
from replycheck.core.context.now import PastContext
from replycheck.core.model import limits, schema
from replycheck.core.model.codes import Code
from replycheck.core.model.context import Bubble, Context, to_time
from replycheck.core.model.errors import (
    ConfigError,
    FieldError,
    InvalidInputError,
    Problem,
    ReplycheckError,
    shown,
    suggest,
)
from replycheck.core.text.banwords import parse_line
from replycheck.protocol.json_lines import parse_message, parse_object
from replycheck.protocol.json_requests import parse_context
from replycheck.protocol.requests import read_bubble
from replycheck.v1 import replycheck_pb2 as pb

_MAX_PROBLEMS = 20
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")


@dataclass(frozen=True)
class _Row:
    expect: tuple[Code, ...] | None = None
    text: str | None = None
    bubbles: tuple[object, ...] | None = None
    media: str = ""
    ban: tuple[str, ...] | None = None
    context: Mapping[str, object] = field(default_factory=dict)
    recorded_at: str = ""
    quotes: tuple[str, ...] | None = None
    full: bool = False
    id: object = ""
    note: str = ""

    def __post_init__(self) -> None:
        if self.expect is None:
            raise FieldError("expect", "is missing; a clean case has []")
        if (self.text is None) == (self.bubbles is None) or self.bubbles == ():
            raise FieldError("text", "give either text or bubbles")
        limits.require_at_most(len(self.bubbles or ()), limits.BUBBLES_PER_REPLY, "bubbles in the reply")
        for bubble in self.reply():
            longest = max(len(bubble.text), len(bubble.media_description))
            limits.require_at_most(longest, limits.BUBBLE_CHARACTERS, "characters in the bubble")
        for line in self.ban or ():
            try:
                if _CONTROL.search(line):
                    raise ValueError("holds a line break or a control character; give one entry for each term")
                parse_line(line.encode().decode(), "")
            except ValueError as error:
                raise FieldError("ban", f"{shown(line)}: {error}") from None

    def reply(self) -> list[Bubble]:
        first, *others = map(_bubble, self.bubbles or (self.text or "",))
        return [first._replace(media_description=self.media or first.media_description), *others]

    def past_context(self) -> Context:
        """A case gives the same result on any day, so it never reads the clock."""
        try:
            recorded_at = to_time(self.recorded_at)
        except FieldError as error:
            raise FieldError("recorded_at", error.problem) from None
        return PastContext.like(parse_context(self.context), recorded_at)


def _bubble(given: object) -> Bubble:
    if isinstance(given, str):
        return Bubble(given)
    if not isinstance(given, dict):
        raise FieldError("bubbles", f"expected text or a Bubble, got {shown(given)}")
    return read_bubble(parse_message(given, pb.Bubble()))


class Case(NamedTuple):
    line: int
    id: str
    turn: Turn
    bubbles: list[Bubble]
    expect: frozenset[Code]
    quotes: tuple[str, ...] | None
    full: bool  # only a whole pass can get it right


def starter_lines() -> list[bytes]:
    return files(__package__).joinpath("starter.jsonl").read_bytes().splitlines()


def read_cases(name: str, lines: Iterable[bytes], checker: Checker) -> list[Case]:
    """The cases of a file. Raises ConfigError if any line is bad, since a score on the rest would mislead."""
    rows: dict[int, tuple[_Row, Context]] = {}
    problems = []
    for number, line in enumerate(lines, 1):
        if number == 1 and line.lstrip().startswith(b"["):
            raise ConfigError([Problem(name, 1, "is a JSON array; write one case a line, as `jq -c '.[]'` does")])
        try:
            if line.strip():
                row = schema.build(_Row, parse_object(line))
                for code in (code for code in row.expect or () if code not in checker.rules):
                    raise FieldError("expect", f"unknown value {shown(code)}; {suggest(code, checker.rules)}")
                rows[number] = row, row.past_context()
        except InvalidInputError as error:
            problems.append(Problem(name, number, str(error)))
    own_sets = {row.ban: f"case-{number}" for number, (row, _) in rows.items() if row.ban is not None}
    with_own_sets = _with_sets(checker, own_sets)
    cases = []
    for number, (row, context) in rows.items():
        # A pass is always left, so that a critical finding does not spare the judge its call.
        context = replace(context, corrections_made=0, max_validation_passes=1)
        try:
            turn = checker.prepare(context)
        except ReplycheckError as error:
            problems.append(Problem(name, number, str(error)))
            continue
        if row.ban is not None:
            persona = replace(turn.profile.persona, banword_sets=(own_sets[row.ban],))
            turn = with_own_sets.prepare(replace(context, persona=persona, persona_id=""))
        turn = _without_handoff(turn.out_of_shadow())
        name_in_file = "" if row.id is None else str(row.id)
        cases.append(Case(number, name_in_file, turn, row.reply(), frozenset(row.expect or ()), row.quotes, row.full))
    problems.sort()
    if len(problems) > _MAX_PROBLEMS:
        problems[_MAX_PROBLEMS:] = [Problem(name, None, f"{len(problems):,} bad lines in all")]
    if problems or not cases:
        raise ConfigError(problems or [Problem(name, None, "holds no case")])
    return cases


def _without_handoff(turn: Turn) -> Turn:
    """The turn with handoff turned off, since a handoff ends the pass before the judge has read the reply."""
    profile = turn.profile
    if not turn.asked_if_ai or profile.settings.when_asked_if_ai != "handoff":
        return turn
    persona = replace(profile.persona, when_asked_if_ai="answer")
    return Turn(turn.context, Rulebook(turn.rules, persona, profile.settings, profile.banwords), turn.config_revision)


def _with_sets(checker: Checker, sets: Mapping[tuple[str, ...], str]) -> Checker:
    added = {name + BANWORDS: "\n".join(lines).encode() for lines, name in sets.items()}
    return (
        checker.with_contents(checker.contents._replace(files={**checker.contents.files, **added}))
        if added
        else checker
    )
