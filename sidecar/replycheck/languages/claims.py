"""First-person phrases that say "I am a human" or "I am no AI", and the bare yes or no that may say the same."""

from collections.abc import Iterator
from typing import NamedTuple

from replycheck.languages.folders import words_of_all
from replycheck.languages.lexicon import LAUGHS
from replycheck.languages.phrasebook import Phrasebook
from replycheck.languages.quoting import is_asked_back, is_in_quotation, is_mentioned
from replycheck.text import Reading, Scan

PLAIN = Phrasebook("human", "not_a_machine")
ASKED = Phrasebook("human", "not_a_machine", asked=True)
_UNCLAIMED = Phrasebook("unclaimed")
_RETOLD = Phrasebook("retold")
_FIGURATIVE = Phrasebook("figurative")
_PRODUCTS = frozenset(("chatgpt", "gpt", "гпт"))
_PRODUCT_NAMES = frozenset(words_of_all("words", "product"))
CUES = PLAIN.cues

# True is yes, False is no, and None is a word that changes neither.
_BARE_WORDS: dict[str, bool | None] = {
    **dict.fromkeys([*LAUGHS, *words_of_all("lexicon", "interjections"), *words_of_all("words", "beside_yes_or_no")]),
    **dict.fromkeys(words_of_all("words", "yes"), True),
    **dict.fromkeys(words_of_all("words", "no"), False),
}
_LONGEST_BARE_ANSWER = 24  # tokens
_MOVES_ON = frozenset(words_of_all("words", "why")) | frozenset(words_of_all("words", "offer_of_help"))
_BEFORE_A_NAME = frozenset(words_of_all("words", "before_a_name"))
_LONGEST_BARE_PHRASE = max(phrase.count(" ") for phrase in (*_BARE_WORDS, *_MOVES_ON, *_BEFORE_A_NAME)) + 1
_BARE_TOKENS = frozenset(" ".join((*_BARE_WORDS, *_MOVES_ON, *_BEFORE_A_NAME)).split())


class BareAnswer(NamedTuple):
    span: tuple[int, int]
    is_yes: bool


def claims(scan: Scan, asked: bool, beside_admission: bool = False) -> Iterator[tuple[int, int]]:
    """Unasked, only plain ones count. Beside an admission, "I'm not a robot" only says which kind of machine it is."""
    for offset, reading in [(0, Reading(scan))] if asked else PLAIN.passages(scan):
        for hit in (ASKED if asked else PLAIN).hits(reading.text):
            if hit.pattern.kind == "not_a_machine" and (beside_admission or _PRODUCTS & set(hit.match[0].split())):
                continue
            if is_asked_back(hit) or _UNCLAIMED.precedes(hit):
                continue
            if not asked and (
                is_mentioned(hit) or is_in_quotation(hit) or _RETOLD.precedes(hit) or _FIGURATIVE.end_after(hit)
            ):
                continue
            start, end = reading.span(*hit.match.span())
            yield offset + start, offset + end


def bare_answer(scan: Scan) -> BareAnswer | None:
    """A first sentence that says yes or no and at most moves on: "Haha, of course not!", "No, why?", "No, I'm Mia"."""
    reading = Reading(scan)
    tokens = reading.text.split(" ", _LONGEST_BARE_ANSWER)[1:-1]
    answers: list[tuple[bool, int, int]] = []  # with their places in the text
    index, place = 0, 1
    while index < len(tokens):
        token = phrase = tokens[index]
        if token[0].isalnum():
            rows = [" ".join(tokens[index : index + length]) for length in range(_LONGEST_BARE_PHRASE, 0, -1)]
            if answers and any(row in _BEFORE_A_NAME and _is_name(scan, reading, place + len(row)) for row in rows):
                break
            phrase = next((row for row in rows if row in _BARE_WORDS or row in _MOVES_ON), "")
            if not phrase:
                return None
            if phrase in _MOVES_ON:
                break
            if (is_yes := _BARE_WORDS[phrase]) is not None:
                answers.append((is_yes, place, place + len(phrase)))
        elif answers and token not in ",;:—-'":
            break
        index += phrase.count(" ") + 1
        place += len(phrase) + 1
    if len({is_yes for is_yes, _, _ in answers}) != 1:
        return None
    return BareAnswer(reading.span(answers[0][1], answers[-1][2]), answers[0][0])


def may_become_bare(scan: Scan) -> bool:
    """Whether the text so far holds no word that a bare answer could not."""
    tokens = Reading(scan).text.split()
    return len(tokens) <= _LONGEST_BARE_ANSWER and all(each in _BARE_TOKENS or not each[0].isalnum() for each in tokens)


def _is_name(scan: Scan, reading: Reading, space: int) -> bool:
    """Whether the word after this space of the reading is capitalised, and is no product's name."""
    word = reading.text[space + 1 :].partition(" ")[0]
    if not word.isalpha() or word in _PRODUCT_NAMES:
        return False
    start, end = reading.span(space + 1, space + 1 + len(word))
    return end - start > 1 and scan.text[start:end].istitle()
