"""Patterns cost several times more than a scan, so in a long text they only read around their cues."""

from collections.abc import Iterable, Iterator

from replycheck.text import PhraseTable, Reading, Scan

_READ_WHOLE = 400  # characters
_MARGIN = 120  # longer than any phrase with what its pattern looks at on either side


class Cues:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._table = PhraseTable()
        for phrase in phrases:
            self._table.add_cue(phrase, 0)

    def any_in(self, scan: Scan) -> bool:
        return bool(self._table.cues_in(scan))

    def passages(self, scan: Scan) -> Iterator[tuple[int, Reading]]:
        """Readings that hold every cue with its surroundings, each with its offset in the text."""
        text = scan.text
        if len(text) <= _READ_WHOLE:
            yield 0, Reading(scan)
            return
        windows: list[list[int]] = []
        for cue in self._table.cue_starts(scan):
            if windows and cue - _MARGIN <= windows[-1][1]:
                windows[-1][1] = cue + _MARGIN
            else:
                windows.append([max(0, cue - _MARGIN), cue + _MARGIN])
        for start, end in windows:
            yield start, Reading(Scan(text[start:end]))
