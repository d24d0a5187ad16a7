"""The counts of an audit, and a few examples of each code."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from replycheck.cli.auditing.checking import Audited, FlaggedTurn
from replycheck.core.model.codes import Code
from replycheck.core.model.findings import Finding


class Example(NamedTuple):
    conversation: str
    turn: FlaggedTurn
    finding: Finding


class Totals:
    """A code counts once in a turn: as refused if one of its findings acts, and otherwise as shadow."""

    def __init__(self, max_examples: int, code: str) -> None:
        self._max_examples, self._code = max_examples, code
        self.conversations = self.turns = self.refused_turns = self.problems = 0
        self._without_calls = self._without_instructions = self._without_turns = 0
        self._has_calls = False
        self.refused, self.shadow = Counter[str](), Counter[str]()
        self.examples: defaultdict[str, list[Example]] = defaultdict(list)

    def add(self, name: str, audited: Audited) -> None:
        self.conversations += bool(audited.turns)
        self._without_turns += not (audited.turns or audited.problems)
        self.turns += audited.turns
        self._without_calls += audited.without_calls
        self._without_instructions += audited.without_instructions
        self._has_calls |= audited.has_calls
        for turn in audited.flagged:
            findings = [each for each in turn.findings if self._code in ("", each.code)]
            refused = {str(each.code) for each in findings if each.acts}
            self.refused_turns += bool(refused)
            self.refused.update(refused)
            self.shadow.update({str(each.code) for each in findings} - refused)
            for finding in findings:
                examples = self.examples[str(finding.code)]
                if len(examples) < self._max_examples and all(each.conversation != name for each in examples):
                    examples.append(Example(name, turn, finding))

    def codes(self) -> list[str]:
        """The codes that were found, with those that refuse the most first."""
        return sorted({*self.refused, *self.shadow}, key=lambda code: (-self.refused[code], -self.shadow[code], code))

    def rate(self, turns: int) -> float | None:
        return turns / self.turns if self.turns else None

    def caveats(self) -> list[str]:
        """What a reader must know before trusting the rates."""
        said = ["Only the local checks ran: no link was probed and no judge was asked."]
        if self._code:
            said.append(f"Only {self._code} is counted.")
        if self.problems:
            said.append(f"Files, lines or turns that could not be checked, and are in no count: {self.problems:,}.")
        if self._without_turns:
            said.append(f"Conversations in which no text of the agent was found: {self._without_turns:,}.")
        if self._without_instructions:
            said.append(
                f"Turns with no system prompt: {self._without_instructions:,}. "
                "A link or a price that it gave looks invented; give it with --instructions-file."
            )
        if self._without_calls:
            said.append(
                f"Turns whose tool calls are unknown: {self._without_calls:,}. "
                "FALSE_ACTION and EMPTY_PROMISE do not apply to them, and a value from a tool may look invented."
            )
        elif not self._has_calls and self.refused.keys() & {Code.FALSE_ACTION, Code.EMPTY_PROMISE}:
            said.append("No conversation has a tool call. If the export left them out, give --tool-calls missing.")
        return said

    def as_json(self) -> dict[str, Any]:
        return {
            "conversations": self.conversations,
            "turns": self.turns,
            "refused": self.refused_turns,
            "refused_rate": self.rate(self.refused_turns),
            "problems": self.problems,
            "conversations_without_turns": self._without_turns,
            "turns_without_instructions": self._without_instructions,
            "turns_without_tool_calls": self._without_calls,
            "codes": {code: {"refused": self.refused[code], "shadow": self.shadow[code]} for code in self.codes()},
        }
