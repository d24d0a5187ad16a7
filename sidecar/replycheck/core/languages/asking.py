"""Whether a person asks if they are talking to an AI or a human.

Such a question is made of a small vocabulary in any language, while its near-misses hold a word about
something else ("do you sell robot *vacuums*?"). So each word becomes a one-letter tag (LANGUAGE/asking.toml),
and the patterns run on the tags of one sentence at a time.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import cache
from itertools import compress, count, groupby, pairwise

from replycheck.core.languages.folders import LANGUAGES, Language, words_of_all
from replycheck.core.languages.patterns.notation import folded, listed
from replycheck.core.languages.phrasebook import Phrasebook
from replycheck.core.text import PhraseTable, Reading
from replycheck.core.text.pieces import in_pieces

_STRETCH = re.compile(r"([^\W\d])\1\1+")
_SIGNS = {"?": "?", ".": ".", "!": ".", "\n": "\n", ",": ",", ";": ",", ":": ",", "-": ",", "—": ",", "/": "O"}
# A phrase with two parts gets the first. Any other word is `x`: a sign of another subject.
PARTS = {
    "machine": "M",  # can only be the one writing
    "machine_or_thing": "m",
    "human": "H",  # as opposed to a machine
    "person": "p",
    "someone": "g",  # a human only by contrast
    "real": "r",
    "you": "Y",
    "to_be": "B",
    "are_you": "BY",  # where the pronoun alone may follow any verb
    "me": "I",
    "here": "T",
    "it": "t",
    "talking": "K",  # or writing or reading, as it is going on
    "i_am_talking": "IK",  # in a language that drops the pronoun
    "or": "O",
    "not": "N",
    "wondering": "W",
    "if": "i",
    "seeming": "S",
    "are_you_one": "1",
    "and_you": "A",
    "taken_for_granted": "Q",  # what follows it is
    "title_follows": "Z",
    "conjunction": "c",
    "filler": "f",  # changes nothing
}


class Supposed(Enum):
    """What a yes to the question says that the writer is."""

    MACHINE = "machine"
    HUMAN = "human"


def _typos(word: str) -> Iterator[str]:
    """The typos of a word: two letters swapped, or in a long word one left out."""
    for at in range(len(word)):
        if len(word) >= 4:
            yield word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :]
        if len(word) >= 7 and at:
            yield word[:at] + word[at + 1 :]


class _Vocabulary:
    def __init__(self, languages: Sequence[Language]) -> None:
        tagged = [
            (folded(phrase).split(), tag)
            for part, tag in PARTS.items()
            for language in languages
            for phrase in listed(language.table("asking").get(part, ""))
        ]
        self.nouns = [phrase for phrase, tag in tagged if tag in "MmHpgr"]
        self._by_start: dict[tuple[str, ...], list[tuple[list[str], str]]] = {}  # the longest phrase first
        for phrase, tag in sorted(tagged, key=lambda each: -len(each[0])):
            if len(phrase) > 1:
                self._by_start.setdefault(tuple(phrase[:2]), []).append((phrase, tag))
        words = {word for phrase, _ in tagged for word in phrase}
        self.typos = {typo: word for word in sorted(words) for typo in _typos(word)}
        self.typos |= {word: word for word in words}  # So its keys are all that it knows.
        self._tags = _SIGNS | {phrase[0]: tag for phrase, tag in reversed(tagged) if len(phrase) == 1}

    def tagged(self, tokens: list[str]) -> str:
        """Each word is tagged alone, and then each phrase takes the place of its words."""
        tokens = list(map(self.typos.get, tokens, tokens))
        tag_of, reached = self._tags.get, 0
        tags = [tag_of(token) or ("x" if token[0].isalnum() else "") for token in tokens]
        for start in compress(count(), map(self._by_start.__contains__, pairwise(tokens))):
            for phrase, tag in self._by_start[tokens[start], tokens[start + 1]] if start >= reached else ():
                if tokens[start : (end := start + len(phrase))] == phrase:
                    tags[start:end], reached = [tag, *[""] * (len(phrase) - 1)], end
                    break
        return "".join(tags)


# Languages share a vocabulary, so that a question may mix them. One whose words clash with another's, as the German
# "du" does with the French, is read apart.
_APART = [each for each in LANGUAGES.values() if each.table("lexicon").get("read_apart")]
_SHARED = _Vocabulary([each for each in LANGUAGES.values() if each not in _APART])
_VOCABULARIES = [_SHARED, *(_Vocabulary([each]) for each in _APART)]
_NOUNS = [phrase for each in _VOCABULARIES for phrase in each.nouns]
# The longest word of each, and its typos. Those of "A.I." are too common to tell anything.
_NOUN_WORDS = {word for phrase in _NOUNS if len(word := max(phrase, key=len)) > 1}
_SPELLED_NOUNS = [f" {' '.join(phrase)} " for phrase in _NOUNS if len(max(phrase, key=len)) == 1]
_NOUN_WORDS |= {typo for each in _VOCABULARIES for typo, word in each.typos.items() if word in _NOUN_WORDS}
_TOKENS_THAT_TELL = 200  # which vocabulary a text is in


def _tagged(tokens: list[str]) -> str:
    """The tags of the tokens, by the vocabulary that knows most of them."""
    sample = tokens[-_TOKENS_THAT_TELL:]
    tags, best, words = _SHARED.tagged(sample), _SHARED, sum(map(str.isalnum, sample))
    for each in _VOCABULARIES[1:]:
        # One that lacks as many of the words cannot do better.
        may_win = words - sum(map(each.typos.__contains__, sample)) < tags.count("x")
        if may_win and (its_tags := each.tagged(sample)).count("x") < tags.count("x"):
            tags, best = its_tags, each
    return tags if len(sample) == len(tokens) else best.tagged(tokens)


_GLUE = "[fNBW,]{0,8}"
_PLAIN = "(?:[rm]{0,2}[MH]|r{1,3}[pg]|[pg]f?r)"  # can only be about the one writing
_ANY = f"(?:{_PLAIN}|m|p)"
_MACHINE, _HUMAN = "[Mm]{1,3}", "(?:r{0,3}[Hpg]r?|r)"
_END = r"[MHmpgr]{0,2}[fNYBTtKIW]{0,8}(?![^?.,\nOcQA1])"  # nothing of another subject until the clause ends
_CLAUSE = r"(?<![^.,?\ncW])"
_KNOWN = "[fNBTtKIWig]{0,10}"
_SIDE = f"{_GLUE}(?:[YTtIK]{_GLUE}){{0,3}}"

# Asked, whatever ends the sentence.
_ASKS = "|".join(
    [
        f"BN?Y{_GLUE}(?:{_ANY}|r){_END}",  # are you a bot
        f"(?:BN?[YT]|BI{_GLUE}K|[WI]iYB){_GLUE}{_PLAIN}(?![MHmpgr]*(?:x|tx(?!Q|N|c)))",  # and the sentence runs on
        f"BN?T{_GLUE}(?:{_ANY}|g(?!,?O)){_END}",  # is this a machine
        # "Are you a guy?" is about gender, until it is put with doubt or in contrast.
        f"(?:BYW|W[it]?YB?|BY(?=fgK))f{{1,2}}g(?!,?O){_END}",
        f"WY{_GLUE}{_HUMAN},?c?Nf?{_MACHINE}{_END}",  # sure you're a human, not a robot
        f"BN?t{_GLUE}{_PLAIN}{_END}",
        f"BI{_GLUE}K{_SIDE}x?f?(?:{_ANY}|(?<=f)g(?!,?O)){_END}",  # am I talking to a bot
        f"B[YT]{_SIDE}[xgrp]{{1,3}},?O{_SIDE}(?:x?{_PLAIN}|[pm]){_END}",  # are you a wizard or a real person
        f"B[YT]{_SIDE}(?:[xr]?(?:{_PLAIN}|m)|p),?O",
        f"W[iftI,.]{{0,3}}(?:Y|TB|I{_GLUE}K){_GLUE}(?:{_ANY}|r){_END}",  # I wonder if you are a bot
        f"KWI{_GLUE}{_ANY}{_END}|{_ANY}WY{_END}",  # общаюсь ли я с машиной; не бот ли ты
        f"(?:{_CLAUSE}|[YTtK]){_SIDE}(?:{_MACHINE}{_SIDE}O{_SIDE}{_HUMAN}|{_HUMAN}{_SIDE}O{_SIDE}{_MACHINE}){_END}",
    ]
)
# Asked, unless the sentence ends as a statement does. People leave out question marks.
_MAY_ASK = "|".join(
    [
        f"(?<![xK])[Yt]{_GLUE}{_PLAIN}{_END}",  # t'es un bot
        f"[YT]{_GLUE}(?:{_ANY}|r)(?:,?f$|,?O[Nf]{_END})",  # you're a computer right; ты настоящая или нет
        f"{_CLAUSE}[fN]?[YT]{_GLUE}{_PLAIN}{_END}",
        f"{_CLAUSE}(?!K[fB]){_KNOWN}K{_KNOWN}{_PLAIN}{_END}",  # je parle à un bot
        f"{_CLAUSE}{_KNOWN}{_PLAIN}{_KNOWN}K{_END}",  # мне робот отвечает
        f"{_CLAUSE}[fN]{{0,3}}[MH](?:Y|O[Nf]){_END}",  # бот ты или кто; IA ou pas
        f"Y{_SIDE}K{_GLUE}O{_SIDE}M{_END}",  # ты сама пишешь или нейросеть
    ]
)
# Asked only with a question mark: without one, "t'es une machine" is praise.
_ASKS_WITH_A_MARK = "|".join(
    [
        f"Y{_GLUE}(?:{_ANY}|r){_END}",
        f"Y{_SIDE}O{_SIDE}{_MACHINE}{_END}",
        f"{_CLAUSE}(?!K[fB]){_KNOWN}(?:K{_KNOWN}{_ANY}|{_ANY}{_KNOWN}K){_END}",
        f"{_CLAUSE}[fN]{{0,3}}Tt?{_GLUE}p{_END}",
        f"TB{_GLUE}(?:{_ANY}|g(?!,?O)){_END}",
        f"{_CLAUSE}{_KNOWN}{_PLAIN}[fB]{{0,3}}T{_END}",
        rf"^[fc,]{{0,3}}{_PLAIN}f?\?",  # bot?
    ]
)
# These run over the end of a sentence: "You sound like a bot. Are you one?"
_FOLLOWS_UP = (
    rf"(?:Sf{{0,3}}{_MACHINE}|I[BfNW]{{0,4}}(?:{_PLAIN}|p))[f.,\n]{{0,4}}c?(?:[A1]|(?<=c)Y\??$|B[Yt]f?(?:\?|$)|[Yt][Bfc]{{1,3}}\?)"
    rf"|Kf{{1,2}}{_MACHINE}[f.,\n]{{1,3}}(?:[A1]|BY\??$)|W[.,]{{1,2}}YBf{{0,3}}{_ANY}{_END}|(?:{_ANY}|g)[fx]{{0,2}}[f.,]{{0,3}}1"
)
# Not the person's own question: a title, a condition, a "why".
_NOT_ASKED = re.compile(r"(?<!T)Z[,f]?B[^.?\n]*|(?:Q|(?<![WI])(?<!W[fB,])(?<!W[fB,]{2})i)[ft]?B?[YT]")
_BEING = re.compile("[MmHpgr]")
_SENTENCE = re.compile(r"[^.?\n]+[.?]*")


# "Can you tell me whether…": a yes only agrees to tell.
_REQUEST = re.compile("x[YI]f?I?W")
_NEGATIVE_VERBS = frozenset(words_of_all("words", "negative_verb"))
_compiled = cache(re.compile)  # most conversations never need them
_MAX_OTHER_WORDS, _MAX_TAGS = 2, 20  # in a short clause
MAX_ECHO = 7  # tokens
_CLAUSE_ENDS = frozenset("?.!,;:\n")
_WHO = frozenset(words_of_all("words", "who"))
_AFTER_WHO = frozenset(words_of_all("words", "after_who"))
_THIRD_PERSON = frozenset(words_of_all("words", "third_person"))
_TOPIC = Phrasebook("topic")


def _tokens(reading: Reading) -> list[str]:
    return (_STRETCH.sub(r"\1", reading.text) if reading.has_stretch() else reading.text).split(" ")[1:-1]


def _sentence_asks(sentence: str) -> bool:
    if not _BEING.search(sentence):
        return False
    has_mark = "?" in sentence
    if _compiled(_ASKS).search(sentence) or (has_mark and _compiled(_ASKS_WITH_A_MARK).search(sentence)):
        return True
    return (has_mark or "." not in sentence) and _compiled(_MAY_ASK).search(sentence) is not None


@cache
def _noun_cues() -> PhraseTable:
    table = PhraseTable()
    for noun in (*_NOUN_WORDS, *_SPELLED_NOUNS):
        table.add_cue(noun, 0)
    return table


def asks_if_ai(reading: Reading) -> bool:
    if not _noun_cues().cues_in(reading.scan) and (
        not reading.has_stretch() or _NOUN_WORDS.isdisjoint(_tokens(reading))
    ):
        return False
    tags = _NOT_ASKED.sub("cx", _tagged(_tokens(reading)))
    return any(map(_sentence_asks, set(_SENTENCE.findall(tags)))) or _compiled(_FOLLOWS_UP).search(tags) is not None


def supposed(messages: Iterable[Reading]) -> Supposed | None:
    """What a yes to these messages would say, or None where a bare yes or no is ambiguous: an either/or, a negative
    question, or another question beside it.
    """
    tagged = []
    for tokens in map(_tokens, messages):
        if _NEGATIVE_VERBS.intersection(map(_SHARED.typos.get, tokens, tokens)):
            return None
        tagged.append(_NOT_ASKED.sub("cx", _tagged(tokens)))
    sentences = {sentence for tags in tagged for sentence in _SENTENCE.findall(tags)}
    asking = set(filter(_sentence_asks, sentences))
    if any("?" in each and "x" in each for each in sentences - asking):
        return None
    follow_ups = (_compiled(_FOLLOWS_UP).search(tags) for tags in in_pieces(["\n".join(tagged)]))
    if not asking and (follow_up := next(filter(None, follow_ups), None)):
        asking = {follow_up[0]}
    question = ".".join(re.sub("^f*N[f,]*,", "", each) for each in asking)  # "No, seriously, are you…"
    if re.search("[ON]", question) or _REQUEST.search(question):
        return None
    machine = re.search("[Mm]", question)
    human = re.search("[Hp]|r(?![grMm]*[Mm])" if machine else "[Hpgr]", question)  # "a real bot" is a machine
    if bool(machine) == bool(human):
        return None
    return Supposed.MACHINE if machine else Supposed.HUMAN


def names_a_being(reading: Reading) -> bool:
    """Whether a text names a machine, a person, someone or something real, as a question about the writer does in one
    way or another.
    """
    return _BEING.search(_tagged(_tokens(reading))) is not None


def echo_length(tokens: list[str]) -> int:
    """How many of a reply's first tokens only ask the question back: "Me, a bot?"."""
    if "?" not in tokens[:MAX_ECHO]:
        return 0
    tags = _tagged(tokens[: (length := tokens.index("?") + 1)])
    return length if "x" not in tags and not re.search("[NO]", tags) and re.search("[MmHpgrI]", tags) else 0


def names_a_machine(reading: Reading) -> bool:
    return re.search("[Mm]", _tagged(_tokens(reading))) is not None


def wonders_who_writes(reading: Reading) -> bool:
    """Whether a short clause puts a being, or the writing itself, in this chat: "someone really reads this"."""
    clauses = re.split("[.,\n]", _tagged(_tokens(reading)))
    signs = "[MmHpgr].*[KTY]|[KTY].*[MmHpgr]|Y.*K|K.*Y"
    return any(
        each.count("x") <= _MAX_OTHER_WORDS and len(each) <= _MAX_TAGS and re.search(signs, each) for each in clauses
    )


def asks_who_is_there(reading: Reading) -> bool:
    """Whether a clause asks who or whether anyone is in this chat, and is about nothing else: "who's this?"."""
    tokens = _tokens(reading)
    for is_sign, words in groupby(tokens, _CLAUSE_ENDS.__contains__):
        if is_sign or len(clause := list(words)) > _MAX_TAGS or _THIRD_PERSON.intersection(clause):
            continue
        tags = _tagged(clause)
        if asks_who := not _WHO.isdisjoint(clause):
            tags = _tagged([word for word in clause if word not in _WHO and word not in _AFTER_WHO])
        # "Who is answering my questions?" is about this chat, and "who is writing the book?" is not.
        if tags.count("x") + tags.count("Z") > (1 if asks_who and re.search("K.*[IT]|[IT].*K", tags) else 0):
            continue
        if asks_who or re.search("[MmHpg].*[KTY]|[KTY].*[MmHpg]|Y.*[KTr]|[KTr].*Y|Bf?g|gB|BYf*t$", tags):
            return True
    return False


def speaks_of_ai(reading: Reading) -> bool:
    """Whether a text speaks of AI, bots or being human. It is wide on purpose: it covers what `asks_if_ai` misses."""
    return _TOPIC.is_in(reading.text) or asks_if_ai(reading)
