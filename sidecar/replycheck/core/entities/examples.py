"""A contact or a link that only shows the person how to write their own."""

import re
from functools import cache

from replycheck.core.entities.words import any_of, words

_LEAD_REACH = 40
_REACH = 140  # A stream still sees so much of the text that it has released.


@cache
def _lead() -> re.Pattern[str]:
    example, form = any_of(words("sample_leads")), any_of(words("format_leads"))
    return re.compile(rf"(?i)\b(?:{example}|(?P<format>{form}))[\s,:*_`«\"“(—-]{{1,6}}\Z")


@cache
def _request(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)\b{any_of(words('of_the_reader'))},?(?: [\w'’-]++,?){{0,2}} {any_of(words(name))}\b")


def is_an_example(text: str, start: int, asked: str) -> bool:
    """Whether "for example" leads to this place, after a request for a thing of the `asked` list."""
    if not (lead := _lead().search(text, max(0, start - _LEAD_REACH), start)):
        return False
    return bool(lead["format"] or _request(asked).search(text, max(0, start - _REACH), start))
