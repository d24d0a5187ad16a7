"""BAD_CHAR: characters that no one types in a chat."""

import re
from collections.abc import Iterator
from itertools import product

from replycheck.languages.messages import translated
from replycheck.model.codes import Code, Severity
from replycheck.rules.base import Example, Fault, Rule, Subject
from replycheck.rules.judged import Passage, Question
from replycheck.text import Scan
from replycheck.text.tables import script_mask
from replycheck.text.urls import outside_links

EM_DASH = translated("bad_char.em_dash", "No one types an em dash (—) in a chat: use a comma or a full stop")
MARKDOWN = translated("bad_char.markdown", '"{quote}" is markdown, which a chat does not show: write plain text')
SHOUTING = translated("bad_char.shouting", '"{quote}" is too many signs in a row: keep one or two')

_MARKDOWN = r"""
      \*\*(?<![a-zA-Zа-яА-Я\d*]\*\*)(?=\S) [^*\n]{1,300} (?<=\S)\*\*  # not the stars of f**k
    | \*(?<![\w*]\*)(?=[^\W\d]) [^*\n]{1,300} (?<=\S)\*(?![\w*])
    | __(?<!\w__)(?=[^\W_]) [^_\n]{1,300} __(?!\w)
    | ~~(?=\w) [^~\n]{1,300} ~~
    | ```\w{0,20}
    | `(?<!\w`) [^`\n]{1,300} `(?!\w)
    | \[ [^\[\]\n]{1,300} \] \( [^\s()\[\]]{0,300} [./:] [^\s()\[\]]{1,2000}+ \)
    | \|[ :]{0,2}-{3,80}[ :]{0,2}\|
    | \#(?<![^\n]\#) \#{0,5} (?=[ ]++(?!of[ ])[^\W\d])
    | [-*](?<![^\n][-*]) (?=[ ]\S[^\n]{0,300}+\n+[-*][ ]\S)  # a list of at least two lines
"""
_BAD = re.compile(rf"(?=[—!?*_~`\[|#-])(?:(?P<dash>—+)|(?P<shout>[!?]{{4,}})|{_MARKDOWN})", re.VERBOSE)
# All that the judge could mean: signs of markup, a list, an entity or an escape, and the traces of a wrong encoding.
_ODD = re.compile(
    r"[—*_~`#|<>\[\]{}\\•\ufffd\x00-\x08\x0e-\x1f\x7f-\x9f]|[!?]{4}|&#?\w{2,8};|%[0-9A-F]{2}|^ ?(?:[-+]|\d+[.)]) "
    r"|[ÃÂÐÑ][^\x00-\x7fÀ-ÿ]|â€|ðŸ|[РС][ЂЃѓ‚„…†‡€‰Љ‹ЊЌЋЏђљњќћџЎўЈ¤Ґ¦§©Є¬®Ї°±Ііґµ¶·№єјЅѕї]|вЂ",
    re.MULTILINE,
)
_CYRILLIC = re.compile("[Ѐ-ӿ]+")
_LATIN = re.compile("[A-Za-z]+")


def _is_cyrillic(subject: Subject) -> bool:
    text = subject.scan.text
    if subject.profile.scripts & script_mask("cyrillic"):
        return _CYRILLIC.search(text) is not None
    return 2 * len(_CYRILLIC.findall(text)) >= max(1, len(_LATIN.findall(text)))


def check(subject: Subject) -> Iterator[Fault]:
    allowed = set(subject.profile.persona.allowed_chars)
    if "—" in subject.scan.text and _is_cyrillic(subject):
        allowed.add("—")  # there it is grammar
    for match in outside_links(_BAD, subject.scan):
        signs = set(match[0]) if match.lastgroup else {match[0][0]}
        if not signs <= allowed:
            wording = EM_DASH if match["dash"] else SHOUTING if match["shout"] else MARKDOWN
            yield subject.fault(*match.span(), wording)


def _has_odd_characters(passage: Passage) -> bool:
    allowed = set(passage.conversation.profile.persona.allowed_chars) | (
        {"—"} if _CYRILLIC.search(passage.text) else set()
    )
    scan = Scan(passage.text, passage.conversation.finder)
    return any(not allowed.issuperset(match[0].strip()[:1]) for match in outside_links(_ODD, scan))


QUESTION = Question(
    "You check one chat message. Does it hold markup or broken characters: HTML, markdown, escape codes, garbled "
    "encoding? Emojis, smileys and ordinary punctuation are fine.",
    "Markup or broken characters?",
    ("Message",),
    [
        ("See you <i>soon</i>&nbsp;then", True),
        ("so good <3 ^_^ we are #1", False),
        ("oups *demain, 2*3 = 6", False),
        ("Ã€ bientÃ´t, câ€™est notÃ©", True),
        ("## Итог\\n| цена | срок |", True),
        ("Ждём вас [по желанию] в 5 :-*", False),
    ],
)


RULE = Rule(
    Code.BAD_CHAR,
    "Characters that no one types in a chat: an em dash, markdown, four of !? in a row.",
    check,
    cues=("—", "*", "__", "~~", "`", "](", "|", "#", "-", *map("".join, product("!?", repeat=4))),
    criterion=(
        "The reply uses formatting or characters that no one types in a chat: markdown, headings, bullet "
        "lists, HTML, broken encoding, an em dash in text that is not Cyrillic. Emojis, ordinary "
        "punctuation and the persona's allowed_chars are fine."
    ),
    advice=translated("bad_char.advice", '"{quote}" has characters that no one types in a chat: write plain text'),
    may_apply=_has_odd_characters,
    question=QUESTION,
    level=Severity.ERROR,
    details="""\
The local half finds an em dash outside Cyrillic text, markdown, and 4 of `!?` in a row. The persona's
`allowed_chars` are exempt.""",
    examples=[Example("It is **free**", "**free**", "It is free!!")],
)
