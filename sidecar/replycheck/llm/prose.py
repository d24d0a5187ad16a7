"""Reading an answer that should be a plain text for a person."""

import re

from replycheck.llm.answers import BadAnswerError
from replycheck.model.limits import BUBBLE_CHARACTERS
from replycheck.text.reasoning import reasoning_blocks

_FENCED = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)
_ECHOED_DATA = re.compile(r'(?:Data:\s*)?\{\s*"\w+"\s*:')
_QUOTED = re.compile(r'"([^"]+)"')


def prose(answer: str) -> str:
    """Without the fence or the quotes that a model may put around all of it."""
    text = answer.strip()
    if wrapped := _FENCED.fullmatch(text) or _QUOTED.fullmatch(text):
        text = wrapped[1].strip()
    if len(text) > BUBBLE_CHARACTERS:
        raise BadAnswerError(f"the answer has over {BUBBLE_CHARACTERS:,} characters")
    if not text or _ECHOED_DATA.match(text) or any(reasoning_blocks(text)):
        raise BadAnswerError("the answer is not a plain text")
    return text
