"""Where a text holds secrets, and the text without them."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from replycheck.text.pieces import placed_pieces
from replycheck.text.remembering import per_text
from replycheck.values import cards, credentials, keys

CUES = credentials.CUES
SHAPES = (*keys.SHAPES.shapes, *cards.SHAPES.shapes)

MASK = "\N{ASTERISK OPERATOR}"  # not `*`, which is markdown
_WIDE_MASK = "\N{MATHEMATICAL BOLD SMALL X}"  # two UTF-16 units, as the character that it hides
_MASKED = re.compile(f"[{MASK}{_WIDE_MASK}]{{2,}}")
_SHORTEST_TEXT = len("://:p@h")
_REST_OF_A_KEY = re.compile(r"(?a)[\w+/.~=-]+")  # of one so long that the end of a piece cuts it
_LAST_SIGNS = 2
_STAND_IN = "AKIA" + "0123456789ABCDEF"

Kind = Literal["private_key", "credentials", "key", "card"]


class Secret(NamedTuple):
    start: int
    end: int
    kind: Kind


@per_text(bytes_per_character=5)
def secrets_in(text: str) -> Sequence[Secret]:
    """In order. Those that overlap are one."""
    found = [Secret(*span, "private_key") for span in credentials.private_key_spans(text)]  # longer than an overlap
    for offset, piece in placed_pieces(text):
        for start, end in keys.key_spans(piece):
            rest = _REST_OF_A_KEY.match(text, offset + end) if end >= len(piece) - _LAST_SIGNS else None
            is_cut = rest and rest.end() > offset + len(piece)
            found.append(Secret(offset + start, rest.end() if rest and is_cut else offset + end, "key"))
        found += (
            Secret(offset + start, offset + end, "credentials") for start, end in credentials.credential_spans(piece)
        )
        found += (Secret(offset + start, offset + end, "card") for start, end in cards.card_spans(piece))
    merged: list[Secret] = []
    for secret in sorted(found, key=lambda each: each.start):
        if merged and secret.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, secret.end))
        else:
            merged.append(secret)
    return tuple(merged)


def masked(text: str) -> str:
    """Offsets stay as they are, in code points and in UTF-16."""
    if len(text) < _SHORTEST_TEXT:
        return text
    pieces, position = [], 0
    for start, end, _ in secrets_in(text):
        hidden = text[start:end]
        mask = MASK * len(hidden) if hidden.isascii() else "".join(_WIDE_MASK if c > "\uffff" else MASK for c in hidden)
        pieces += [text[position:start], mask]
        position = end
    return "".join(pieces) + text[position:] if pieces else text


def with_stand_ins(text: str) -> str:
    """A made-up key wherever a secret was masked, so that a recorded text is judged as it was."""
    return _MASKED.sub(_STAND_IN, text)
