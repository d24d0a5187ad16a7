"""One version of the text under repair, with all its faults: findings are capped, and a count must not be."""

import re
from collections import Counter

from replycheck.core.checker import Turn
from replycheck.core.model.codes import Code
from replycheck.core.rules.base import blanked
from replycheck.core.text import LinkKind
from replycheck.core.text.urls import Address

# For these, other words are another fault. A quota or a length is the same fault wherever it falls.
_KNOWN_BY_THEIR_WORDS = frozenset({Code.BANWORD, Code.UNKNOWN_LINK, Code.FOREIGN_WORD})
_FIGURE = re.compile(r"\d+")
_NEED_A_VALUE = (
    Code.ARTIFACT,
    Code.SYS_LEAK,
    Code.UNKNOWN_AMOUNT,
    Code.WRONG_AMOUNT,
    Code.UNKNOWN_CONTACT,
    Code.UNKNOWN_ID,
)


class Version:
    def __init__(self, turn: Turn, text: str) -> None:
        self.text = text
        scan = turn.scan(text)
        self._candour = turn.conversation.candour(scan)
        self._spans: dict[Code, list[tuple[int, int]]] = {}
        findings = turn.findings(scan, "", turn.conversation.memory, max_per_code=None)
        self.findings = [each for each in findings if each.acts]
        for finding in self.findings:
            if finding.span:
                self._spans.setdefault(Code(finding.code), []).append(finding.span[:2])
        unknown = set(self.spans(Code.UNKNOWN_LINK))
        self.other_links = [link for link in scan.links if (link.start, link.end) not in unknown]

    def spans(self, code: Code) -> list[tuple[int, int]]:
        return self._spans.get(code, [])

    def count(self, code: Code) -> int:
        return len(self.spans(code))

    def quotes(self, code: Code) -> list[str]:
        return [self.text[start:end] for start, end in self.spans(code)]

    def new_faults(self, original: "Version") -> set[Code]:
        return {code for code, _ in self._faults() - original._faults()}

    def loses_content(self, original: "Version") -> bool:
        """A real link, or the truthful answer to a person who asked whether this is an AI."""
        return self.loses_answer(original) or bool(original._links() - self._links())

    def loses_answer(self, original: "Version") -> bool:
        return original._candour > self._candour

    def may_have_guessed(self, original: "Version") -> bool:
        """It has a new figure; or a placeholder, an unknown amount or an unknown contact has made way for something."""
        is_filled_in = any(self.count(code) < original.count(code) for code in _NEED_A_VALUE)
        return is_filled_in or not self._figures() <= {*_FIGURE.findall(original.text)}

    def _figures(self) -> set[str]:
        links = [link[:2] for link in self.other_links]
        return {*_FIGURE.findall(blanked(self.text, sorted([*links, *self.spans(Code.UNKNOWN_LINK)])))}

    def _faults(self) -> Counter[tuple[Code, str]]:
        return Counter(
            (code, quote.casefold() if code in _KNOWN_BY_THEIR_WORDS else "")
            for code in self._spans
            for quote in self.quotes(code)
        )

    def _links(self) -> set[Address | str]:
        return {
            Address.of(self.text, link) if link.kind is LinkKind.WEB else self.text[link.start : link.end]
            for link in self.other_links
        }
