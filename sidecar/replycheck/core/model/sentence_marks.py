"""Which tokens can end a sentence. The clients use it too, to spare the sidecar a round trip for each of the others."""

import re

_MARK = re.compile(r"[.!?…。！？\n]")
_LOOK_AHEAD = 12  # So many characters after a mark show whether it ends a sentence.


def may_end_a_sentence(before: str, token: str) -> bool:
    return bool(_MARK.search(token) or _MARK.search(before, len(before) - _LOOK_AHEAD))
