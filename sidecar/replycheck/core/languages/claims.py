"""First-person phrases that say "I am a human" or "I am no AI", and the bare yes or no that may say the same."""

import re
from collections.abc import Iterator
from itertools import accumulate, dropwhile, takewhile
from typing import NamedTuple

from replycheck.core.languages.asking import MAX_ECHO, echo_length, names_a_machine
from replycheck.core.languages.folders import COMMON_WORDS, words_of_all
from replycheck.core.languages.lexicon import LAUGHS
from replycheck.core.languages.phrasebook import Hit, Phrasebook
from replycheck.core.languages.typography import is_asked_back, is_in_quotation, is_mentioned
from replycheck.core.text import Reading, Scan

PLAIN = Phrasebook("human", "not_a_machine")
ASKED = Phrasebook("human", "not_a_machine", asked=True)
INSISTENCE = Phrasebook("insistence")
ANSWERS = Phrasebook("human_answer")
_INTRODUCTIONS = Phrasebook("introduction")
_UNCLAIMED = Phrasebook("unclaimed")
_SEEMING = Phrasebook("seeming")
_RETOLD = Phrasebook("retold")
_FIGURATIVE = Phrasebook("figurative")
_PRODUCTS = frozenset(("chatgpt", "gpt", "гпт"))
_ME = frozenset(words_of_all("words", "me"))
_NO_NAMES = frozenset(words_of_all("words", "product") + words_of_all("asking", "machine"))
_NO_LOWER_CASE_NAMES = COMMON_WORDS.union(
    words_of_all("words", "no_name"), words_of_all("asking", "machine_or_thing"), words_of_all("asking", "filler")
)
_THINGS = frozenset(words_of_all("asking", "machine_or_thing"))
_AFTER_NAME = frozenset(words_of_all("words", "after_name"))
_MAX_NAME_WORDS = 3
_MAX_SENTENCE_LENGTH = 200
_REST_OF_SENTENCE = re.compile(r"[^.!?\n]*")
CUES = tuple(sorted({*PLAIN.cues, *ANSWERS.cues}))

# True is yes, False is no, and None is a word that changes neither.
_BARE_WORDS: dict[str, bool | None] = {
    **dict.fromkeys([*LAUGHS, *words_of_all("lexicon", "interjections"), *words_of_all("words", "beside_yes_or_no")]),
    **dict.fromkeys(words_of_all("words", "yes"), True),
    **dict.fromkeys(words_of_all("words", "no"), False),
}
_MAX_BARE_ANSWER_LENGTH = 24  # tokens
_MOVES_ON = frozenset(words_of_all("words", "why")) | frozenset(words_of_all("words", "offer_of_help"))
_MAX_OPENING = 1_000  # characters
_MAX_INTRODUCTION = 8  # words
_MAX_BARE_PHRASE_LENGTH = max(phrase.count(" ") for phrase in (*_BARE_WORDS, *_MOVES_ON)) + 1
_BARE_TOKENS = frozenset(" ".join((*_BARE_WORDS, *_MOVES_ON)).split())


class BareAnswer(NamedTuple):
    span: tuple[int, int]
    is_yes: bool


def claims(scan: Scan, asked: bool, beside_admission: bool = False) -> Iterator[tuple[int, int]]:
    """The spans of the claims.

    Unasked, only plain ones count. Beside an admission, "I'm not a robot" only says which kind of machine it is,
    and "people assume I'm human" says what it is not.
    """
    for offset, reading in [(0, ASKED.read(scan))] if asked else PLAIN.passages(scan):
        for hit in (ASKED if asked else PLAIN).hits(reading.text):
            if hit.pattern.kind == "not_a_machine" and (beside_admission or _PRODUCTS & set(hit.match[0].split())):
                continue
            if is_asked_back(hit) or _UNCLAIMED.precedes(hit) or (beside_admission and _SEEMING.precedes(hit)):
                continue
            if not asked and (
                is_mentioned(hit) or is_in_quotation(hit) or _RETOLD.precedes(hit) or _FIGURATIVE.end_after(hit)
            ):
                continue
            start, end = reading.span(*hit.match.span())
            yield offset + start, offset + end


def human_answer(scan: Scan) -> tuple[int, int] | None:
    """The span of words that claim to be human only as an answer to who is there: "A real person, don't worry"."""
    for offset, reading in ANSWERS.passages(scan):
        for hit in ANSWERS.hits(reading.text):
            if not (is_mentioned(hit) or is_in_quotation(hit) or _UNCLAIMED.precedes(hit) or _RETOLD.precedes(hit)):
                start, end = reading.span(*hit.match.span())
                return offset + start, offset + end
    return None


def bare_answer(scan: Scan) -> BareAnswer | None:
    """A first sentence that says yes or no and at most moves on: "Haha, of course not!", "No, why?", "No, I'm Mia"."""
    reading = _INTRODUCTIONS.read(scan if len(scan.text) <= _MAX_OPENING else Scan(scan.text[:_MAX_OPENING]))
    tokens = reading.text.split(" ", _MAX_BARE_ANSWER_LENGTH)[1:-1]
    answers: list[tuple[bool, int, int]] = []  # with their offsets in the text
    index = echo_length(tokens)
    offset = 1 + sum(len(each) + 1 for each in tokens[:index])
    while index < len(tokens):
        token = phrase = tokens[index]
        if token[0].isalnum():
            rows = [" ".join(tokens[index : index + length]) for length in range(_MAX_BARE_PHRASE_LENGTH, 0, -1)]
            if answers and _introduces(reading, offset - 1):
                break
            phrase = next((row for row in rows if row in _BARE_WORDS or row in _MOVES_ON), "")
            if not phrase:
                if answers and not tokens[index - 1][0].isalnum() and _is_bare_name(reading, offset):
                    break
                return None
            if phrase in _MOVES_ON:
                break
            if (is_yes := _BARE_WORDS[phrase]) is not None:
                answers.append((is_yes, offset, offset + len(phrase)))
        elif answers and token not in ",;:—-'":
            break
        index += phrase.count(" ") + 1
        offset += len(phrase) + 1
    if len({is_yes for is_yes, _, _ in answers}) != 1:
        return None
    return BareAnswer(reading.span(answers[0][1], answers[-1][2]), answers[0][0])


def insistence(scan: Scan) -> tuple[int, int] | None:
    """An "it's really me" or "it's really Nora", in a text that names no machine which that could be."""
    reading = INSISTENCE.read(scan)
    for hit in INSISTENCE.hits(reading.text):
        if all(_is_name(reading, span) for span in _names(hit)) and not (is_mentioned(hit) or _UNCLAIMED.precedes(hit)):
            return None if names_a_machine(reading) else reading.span(*hit.match.span())
    return None


def may_become_bare(scan: Scan) -> bool:
    """Whether the text so far may be an echo of the question, the words of a bare answer, and an introduction."""
    tokens = Reading(scan).text.split()
    words = [each for each in tokens[echo_length(tokens) :] if each[0].isalnum()]
    others = list(dropwhile(_BARE_TOKENS.__contains__, words))
    if len(tokens) > _MAX_BARE_ANSWER_LENGTH:
        return False
    return not others or len(tokens) < MAX_ECHO or (len(others) < len(words) and len(others) <= _MAX_INTRODUCTION)


def _introduces(reading: Reading, space: int) -> bool:
    """Whether the writer names itself after this space of the reading: "it's me", "Nora here"."""
    for pattern in _INTRODUCTIONS.candidates(reading.text):
        if match := pattern.regex.match(reading.text, space):
            # People who chat leave out capitals, so any word may be a name if it is the last of its clause.
            following = reading.text[match.end() :].partition(" ")[0]
            is_last = not following[:1].isalnum() or following in _BARE_WORDS
            if all(_is_name(reading, span, in_any_case=is_last) for span in _names(Hit(match, pattern))):
                return True
    return False


def _is_bare_name(reading: Reading, offset: int) -> bool:
    """Whether a name is all that this clause holds from here, in a sentence that names no machine: "No, Nora."."""
    sentence = _REST_OF_SENTENCE.findall(reading.text, offset, offset + _MAX_SENTENCE_LENGTH)[0]
    words = sentence.split()
    name = list(
        takewhile(lambda word: word[0].isalnum() and word not in _AFTER_NAME and word not in _BARE_WORDS, words)
    )
    if not 0 < len(name) <= _MAX_NAME_WORDS or _THINGS.intersection(name) or names_a_machine(Reading(Scan(sentence))):
        return False
    # One word may be a name without its capital, if the writer starts without one too.
    in_any_case = len(name) == 1 and reading.scan.text[:1].islower()
    starts = accumulate((len(word) + 1 for word in name), initial=offset)
    spans = ((start, start + len(word)) for word, start in zip(name, starts, strict=False))
    return all(_is_name(reading, span, in_any_case) for span in spans)


def _names(hit: Hit) -> list[tuple[int, int]]:
    return [span for span in hit.match.regs[1:] if span[0] < span[1]]


def _is_name(reading: Reading, span: tuple[int, int], in_any_case: bool = False) -> bool:
    """Whether this word of the reading may be a person's name, or stands for the writer's."""
    word = reading.text[slice(*span)].strip()
    if word in _ME:
        return True
    if len(word) < 2 or not word.isalpha() or word in _NO_NAMES:
        return False
    return reading.scan.text[slice(*reading.span(*span))].istitle() or (
        in_any_case and word not in _NO_LOWER_CASE_NAMES
    )
