"""Where the sentences of a text end, in English, French and Russian."""

import re
from collections.abc import Iterator

from replycheck.core.text import Counter, Scan
from replycheck.core.text.lazy_regex import LazyRegex

# These stand before what they qualify, so their full stop ends no sentence. A title counts only with its capital.
_TITLES = frozenset("Mr Mrs Ms Dr Prof St Mt M MM Mme Mlle Me Pr Ste".split())
_LEADING = frozenset(
    "vs e.g i.e cf approx incl excl av bd env p.ex c.-à-d ул просп пер пл наб т.е т.к т.ч напр проф".split()
)
_SPACED = tuple(each.replace(" ", space) for each in ("т. е", "т. к", "т. ч", "p. ex", "par ex") for space in " \xa0")
# These may end a sentence, which they do only before a capital. So does any word of one letter.
_TRAILING = frozenset(
    "etc no nr tel ext min max ref inc ltd co a.m p.m jan feb aug sept oct nov dec mon tue thu fri "
    "tél réf qté janv févr avr juil déc "
    "руб коп тыс млн млрд шт мин кв стр корп тел доб гг др пр т.д т.п см ок".split()
)
# A capital after one of these is a label or a unit and no initial: "plan B", "20 °C".
_LETTERED = LazyRegex(
    r"""(?ix) (?: ° | [/&] | \b(?:
        plan|option|type|size|class|grade|group|zone|gate|terminal|row|seat|block|building|hall|room|wing|level|section
      | part|appendix|category|series|model|vitamin|platform|entrance|lot|point|tier|line|usb|hepatitis
      | taille|classe|groupe|porte|rang|bâtiment|salle|niveau|partie|annexe|catégorie|série|modèle|vitamine|quai|voie
      | entrée|escalier|permis|formule|ligne
      | (?:план|вариант|тип|размер|класс|групп|зон|выход|терминал|ряд|блок|корпус|зал|сектор|пункт|категори|сери|модел
          |витамин|литер|подъезд|тариф)[а-я]{0,2}
    )[ \xa0] ) \Z"""
)
_NAME_BEFORE = re.compile(r"\w [A-Z]\w+ \Z")
# It starts with a plain class, which the engine skips to quickly.
_END = re.compile(
    r"[.!?…。！？\n](?:(?<=\n)|(?<=[。！？])[。！？]*+[」』”）]*+"
    r"""|(?<=[.!?…])(?P<marks>[.!?…]*+)(?:[*_"'’”)\]]|[ \xa0\u202f]?»|</\w{1,12}>)*+(?=\s))"""
)
_LAST_WORD = re.compile(r"[\w.-]{1,12}\Z")
_SPACE = re.compile(r"\s*+")
_NEXT_WORD = re.compile(r"[^\S\n]++(\S++)")
_LIST_NUMBER = re.compile(r"(?:\A|\n)[ \t>*_#-]{0,8}\w{1,2}\Z")
SMILEY = re.compile(r"[:;]-?[()DP]|<3|\)+")
_LOOK_BACK = 24


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The sentences in order, without the white space between them. A line break always ends one."""
    spans, start = [], _after_space(text, 0)
    for end in (*_ends(text), len(text)):
        if (end := start + len(text[start:end].rstrip())) > start:
            spans.append((start, end))
            start = _after_space(text, end)
    return spans


def _ends(text: str) -> Iterator[int]:
    end = 0
    for match in _END.finditer(text):
        has_mark = match["marks"] is not None
        if match.start() < end or (has_mark and not _ends_a_sentence(text, match)):
            continue
        end = match.start() if match[0] == "\n" else match.end()
        # An emoji or a smiley after the mark belongs to the sentence before it.
        while has_mark and (word := _NEXT_WORD.match(text, end)) and _is_ornament(word[1]):
            end = word.end()
        yield end


def _ends_a_sentence(text: str, match: re.Match[str]) -> bool:
    start, after = match.start(), _after_space(text, match.end())
    following = text[after : after + 1]
    if match[0] != ".":
        # A sentence may go on after an ellipsis, or after a question that it quotes.
        is_soft = match.end() > match.end("marks") or match[0][-1] in ".…"
        return not (is_soft and following.islower())
    floor = max(0, start - _LOOK_BACK)
    word = found[0] if (found := _LAST_WORD.search(text, floor, start)) else ""
    if word.isdecimal():
        return not _LIST_NUMBER.search(text, floor, start)
    if word[-1:].isupper() and _LETTERED.re.search(text, floor, start - 1):
        return following.isupper()
    if word == "St" and _NAME_BEFORE.search(text, floor, start - len(word)):  # It is a street, and no saint.
        return following.isupper()
    if word in _TITLES or word.lower() in _LEADING or text.endswith(_SPACED, 0, start):
        return False
    if len(word) == 1 and word.isalpha():
        is_initial = word.isupper() and word != "I"
        is_town = word == "г" and not text[floor : start - 1].rstrip()[-1:].isdigit()
        return following.isupper() and not (is_initial or is_town)
    return following.isupper() or word.lower() not in _TRAILING


def _is_ornament(word: str) -> bool:
    if SMILEY.fullmatch(word):
        return True
    return not word.isascii() and (scan := Scan(word[:100])).count(Counter.EMOJI) > 0 and not scan.count(Counter.WORDS)


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    assert space
    return space.end()
