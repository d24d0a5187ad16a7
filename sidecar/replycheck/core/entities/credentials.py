"""Secrets known by what surrounds them: private keys, and credentials in a URL, a header or a connection string."""

import re
from collections.abc import Iterator
from functools import cache

from replycheck.core.entities.keys import is_filled_in
from replycheck.core.entities.words import words

_PASSWORD_NAMES = ("password", "passwd", "pwd", "pgpassword")
_AS_A_FIELD = [name + sign for name in _PASSWORD_NAMES for sign in "\"'\\"]
CUES = ("@", "private key", "bearer", "authorization:", *_AS_A_FIELD, *(f"{name}=" for name in _PASSWORD_NAMES))

# It matches the start of a key that may go on.
UNFINISHED = r"--+ \Z|--* ?BEGIN (?s:.){0,400}\Z|BEGIN (?s:.){0,400}\Z"
BEFORE_A_TOKEN = ("bearer", "authorization: basic", "authorization: token", *_AS_A_FIELD)
_STAND_INS = frozenset(words("password_stand_ins"))
_compiled = cache(re.compile)

# A line of the body may end in a break, or in the `\n` of JSON. The header alone is only a mention.
_PRIVATE_KEY = r"""(?x) BEGIN[ ](?:[A-Z0-9]{1,12}[ ]){0,2}PRIVATE[ ]KEY(?:[ ]BLOCK)?[ ]?-{2,5}
    (?: (?:\s|\\[rn]){1,8}+ [A-Za-z-]{4,12}:[ ][^\n\\]{1,80}+ ){0,4}+
    (?: (?:\s|\\[rn]){0,16}+
        (?: [A-Za-z0-9+/=]{16,}+ | (?=[a-z]*+[A-Z0-9+/=]{2}|[A-Za-z0-9+/]++=)[A-Za-z0-9+/=]{4,}+) )++
    (?: [A-Za-z0-9+/=\s\\.…]{0,80}+ -{2,5}[ ]?END[ ][A-Z0-9 ]{1,40}+-{2,5} )?"""
_IN_URL = (
    r":(?:\\{0,3}/|\\u002[fF]){2}[^\s:/@]{0,100}+:((?:\\/|[^\s/?#\"]){1,200})@(?=[\w\[])"  # JSON may escape a slash
)
_IN_HEADER = r"(?i)(?<![^\W_])(?:bearer|authorization: ?(?:basic|token)) ([A-Za-z0-9_+/.~-]{11,}[A-Za-z0-9_]=*)"
_ASSIGNED = rf"""(?ix) (?<![^\W_]) (?:{"|".join(_PASSWORD_NAMES)}) (?: =(?:\\?["'])? | \\?["']:[ ]?\\?["'] )
    ([^\s;&"'`]{{5,200}}[^\s;&"'`.,)\\])"""
_VARIABLE = r"^[$<{%\[]|^[A-Z_]+\Z|^[*•∗xX.…]+\Z|^[A-Za-z_][\w.]*[(\[]|^[a-z_]+(?:\.[A-Za-z_]+)+\Z"


def private_key_spans(text: str) -> Iterator[tuple[int, int]]:
    for match in _compiled(_PRIVATE_KEY).finditer(text) if "PRIVATE KEY" in text else ():
        lead = text[max(0, match.start() - 6) : match.start()]
        dashes = len(lead) - len(lead.removesuffix(" ").rstrip("-"))
        yield match.start() - (dashes if "-" in lead[-2:] else 0), match.end()


def _is_password(value: str) -> bool:
    plain = value.lower().replace("_", "").replace("-", "")
    return not (plain in _STAND_INS or plain.startswith(("your", "votre")) or _compiled(_VARIABLE).search(value))


def credential_spans(text: str) -> Iterator[tuple[int, int]]:
    if "@" in text:
        yield from (each.span(1) for each in _compiled(_IN_URL).finditer(text) if _is_password(each[1]))
    lowered = text.lower()
    if "bearer " in lowered or "authorization:" in lowered:
        for match in _compiled(_IN_HEADER).finditer(text):
            is_a_word = _compiled(r"[A-Z]?[a-z_./-]+|[A-Z_-]+").fullmatch(match[1])
            if is_filled_in(match[1]) and not is_a_word:
                yield match.span(1)
    if "passw" in lowered or "pwd" in lowered:
        for match in _compiled(_ASSIGNED).finditer(text):
            # In code, a plain word after `password=` is a variable. In a connection string it is the password.
            is_listed = ";" in text[max(0, match.start() - 2) : match.start()]
            if _is_password(match[1]) and (is_listed or not match[1].replace("_", "").isalpha()):
                yield match.span(1)
