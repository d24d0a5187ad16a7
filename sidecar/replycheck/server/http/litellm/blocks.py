"""Several `texts` are the content blocks of one reply, or the choices of a call with `n`. The proxy does not say."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from os.path import commonprefix

from replycheck.core.checker import Turn
from replycheck.core.checker.boundary import REACH
from replycheck.core.model.codes import Code
from replycheck.server.http.litellm.reading import SeveralTexts

# No choice ends or starts like this. Each has a word edge, so joining there hides no word.
_LEFT_OPEN = re.compile(r"""(?:[\w,;:)%»”"*–—-][ \xa0]+["*]*|[(«“])\Z""").search
_CLOSES = re.compile(r"[,;:!?)»”]|\.(?![.\w])").match
_ENOUGH = 16  # characters, to see how a text ends


def replies_in(texts: Sequence[str], several: SeveralTexts) -> list[list[str]]:
    """The texts in their order, grouped into replies."""
    if several == "blocks" or not texts:
        return [list(texts)]
    replies = [[texts[0]]]
    # After reasoning or a plain prompt, every choice may start with white space.
    starts_bare = not texts[0][:1].isspace()
    for before, text in pairwise(texts):
        goes_on = _LEFT_OPEN(before[-_ENOUGH:]) or _CLOSES(text) or (starts_bare and text[:1].isspace())
        if several == "either" and goes_on:
            replies[-1].append(text)
        else:
            replies.append([text])
    return replies


def faulty_boundaries(turn: Turn, replies: Sequence[str]) -> Iterator[str]:
    """The text around each phrase that is a fault if these were blocks after all, glued or set apart."""
    for gap in ("", " "):
        whole = gap.join(replies)
        for end in accumulate(len(reply) + len(gap) for reply in replies[:-1]):
            start = max(0, end - REACH)
            around, cut = whole[start : end + REACH], end - start
            # A link or a number that ends one choice would run into the next, so only phrases count.
            faults = filter(turn.profile.would_act, turn.check(around))
            phrases = (each for each in faults if turn.rules[Code(each.code)].spans_bubbles)
            if any(each.span and each.span.start < cut - len(gap) and cut < each.span.end for each in phrases):
                yield around


def cut_like(blocks: Sequence[str], mended: str) -> list[str]:
    """The mended reply in as many blocks. Those before its first change and after its last stay as they were."""
    whole = "".join(blocks)
    head = len(commonprefix([whole, mended]))  # noqa: RUF071
    tail = len(commonprefix([whole[head:][::-1], mended[head:][::-1]]))  # noqa: RUF071
    ends = accumulate(map(len, blocks[:-1]))
    cuts = [end if end <= head else len(mended) - min(tail, len(whole) - end) for end in ends]
    return [mended[start:end] for start, end in pairwise([0, *cuts, len(mended)])]
