"""Cutting links out of a text, and the spaces and punctuation that only served them."""

import re
from collections.abc import Sequence

Spans = Sequence[tuple[int, int]]

_NEAR = 60  # how far from a link its punctuation is looked for
_LONGEST_LABEL = 300
_GAP = " \t\u00a0\u202f"
_MARKDOWN_LABEL = re.compile(r"!?\[([^\[\]]*)\]\( ?<?\Z")
_MARKDOWN_END = re.compile(r""">?(?: +"[^"\n]{0,200}")? ?\)""")
_WRAPPERS = dict(zip("([<«“\"'`*_", ")]>»”\"'`*_", strict=True))
_AND = rf"[{_GAP}]*[,;/|]?[{_GAP}]*(?:(?:and|or|et|ou|и|или)[{_GAP}]+)?"
_IN_A_LIST = re.compile(_AND, re.IGNORECASE)
_LEAD_IN = re.compile(rf"(?:[{_GAP}]*(?::|[-=]+>|[—–→➡👉👇🔗]\ufe0f?|(?<=[{_GAP}])-))*[{_GAP}]*\Z")
_BULLET = re.compile(r"\s*(?:[-*•>]|\d{1,2}[.)])?\s*")
_CLOSING = re.compile(rf"[{_GAP}]*([.,;:!?…]+|[)\]»”])")


def keep_labels(text: str, links: Spans) -> str:
    """`[label](link)` becomes `label`."""
    limit = len(text)
    for start, end in reversed(links):
        closing = _MARKDOWN_END.match(text, end) if end <= limit else None
        if closing and (label := _MARKDOWN_LABEL.search(text, max(0, start - _LONGEST_LABEL), start)):
            text, limit = text[: label.start()] + label[1] + text[closing.end() :], label.start()
    return text


def cut_links(text: str, links: Spans, kept: Spans = ()) -> str:
    """`kept` are the text's other links: in a list of links, only the separator goes with the one that is cut."""
    listed = sorted([*((*span, True) for span in links), *((*span, False) for span in kept)])
    rows: list[list[tuple[int, int, bool]]] = []
    for link in listed:
        if rows and link[0] - rows[-1][-1][1] <= _NEAR and _IN_A_LIST.fullmatch(text, rows[-1][-1][1], link[0]):
            rows[-1].append(link)
        else:
            rows.append([link])
    for row in reversed(rows):
        left, right = text[: row[0][0]], text[row[-1][1] :]
        staying = [place for place, (_, _, is_cut) in enumerate(row) if not is_cut]
        pieces = (
            text[row[place][0] if place == staying[0] else row[place - 1][1] : row[place][1]] for place in staying
        )
        text = left + "".join(pieces) + right if staying else _joined(left, right)
    return text.strip()


def _joined(left: str, right: str) -> str:
    while (opening := left.rstrip(_GAP)) and right.lstrip(_GAP)[:1] == _WRAPPERS.get(opening[-1]):
        if opening[-1] in "\"'`*_" and (opening != left or right[0] in _GAP):
            break  # it closes the words before, and the other opens those after
        left, right = opening[:-1], right.lstrip(_GAP)[1:]
    lead_in = _LEAD_IN.search(left, max(0, len(left) - _NEAR))
    assert lead_in  # it may be empty
    left = left[: lead_in.start()]
    above, newline, line = left.rpartition("\n")
    closing = _CLOSING.match(right)
    if len(line) <= _NEAR and _BULLET.fullmatch(line):
        rest = (right[closing.end() :] if closing else right).lstrip(_GAP + "—–-")
        if rest[:1] not in "\r\n":
            return above + newline + line + " " * bool(line.strip()) + rest
        return _without_line(above, rest)
    if not closing:
        rest = right.lstrip(_GAP)
        if rest[:1] in "\r\n":
            return left.rstrip(",;") + rest
        return left + rest.lstrip(",; ") if left[-1] in "([«“" else f"{left} {rest}"
    if left[-1] in "([" and closing[1][0] in ",;:":
        return left + right[closing.end() :].lstrip(_GAP)
    if left[-1] in ".!?…" and closing[1][0] in ".,;:!?…":
        return left + right[closing.end() :]
    return left.rstrip(",;" + _GAP) + right


def _without_line(above: str, below: str) -> str:
    """Of the line breaks on the two sides, the wider stays."""
    head, tail = above.rstrip(), below.lstrip("\r\n")
    if not tail.strip():
        return head.removesuffix(":").rstrip()
    return (
        head + max(above[len(head) :] + "\n", below[: len(below) - len(tail)], key=lambda gap: gap.count("\n")) + tail
    )
