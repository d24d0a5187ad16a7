"""BAD_CHAR: characters that no one types in a chat."""

import re
from collections.abc import Iterator
from itertools import product

from replycheck.model.codes import Code
from replycheck.model.wording import Wording
from replycheck.rules.base import Fault, Rule, Subject
from replycheck.rules.markers import outside_links
from replycheck.text.tables import script_mask

EM_DASH = Wording(
    en="No one types an em dash (—) in a chat: use a comma or a full stop",
    fr="Personne ne tape de tiret cadratin (—) dans un chat : mets une virgule ou un point",
    ru="Длинное тире (—) здесь неуместно: поставь запятую или точку",
)
MARKDOWN = Wording(
    en='"{quote}" is markdown, which a chat does not show: write plain text',
    fr="« {quote} » est du markdown, qu'un chat n'affiche pas : écris en texte simple",
    ru="«{quote}» — разметка markdown, чат её не отображает: пиши обычным текстом",
)
SHOUTING = Wording(
    en='"{quote}" is too many signs in a row: keep one or two',
    fr="« {quote} », c'est trop de signes à la suite : gardes-en un ou deux",
    ru="«{quote}» — слишком много знаков подряд: оставь один или два",
)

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
    advice=Wording(
        en='"{quote}" has characters that no one types in a chat: write plain text',
        fr="« {quote} » contient des caractères que personne ne tape dans un chat : écris en texte simple",
        ru="В «{quote}» есть символы, которых не набирают в чате: пиши обычным текстом",
    ),
)
