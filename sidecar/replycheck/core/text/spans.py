"""Changes to a text that leave its offsets as they are."""

from collections.abc import Iterable


def overwritten(text: str, spans: Iterable[tuple[int, int]], filler: str) -> str:
    """The text with `filler` for each character of these spans, which are in order and may overlap."""
    pieces, position = [], 0
    for start, end in spans:
        start = max(start, position)
        pieces += [text[position:start], filler * (end - start)]
        position = max(end, position)
    return "".join(pieces) + text[position:]
