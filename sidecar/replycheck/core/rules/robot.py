"""ROBOT: a list of words instead of a sentence."""

from collections.abc import Iterator

from replycheck.core.languages.folders import COMMON_WORDS
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code
from replycheck.core.rules.base import CountRange, Docs, Example, Fault, Remedy, Rule, Subject, Trigger
from replycheck.core.rules.judged import Judged, Passage, Question
from replycheck.core.text import Counter, Reading, Scan
from replycheck.core.text.lazy_regex import LazyRegex

LONE_WORDS = 5

MESSAGE = translated("robot.message", '"{quote}" is a list of words: make it a sentence')

_SEPARATOR = LazyRegex(r"[,;:/|•·\n]| [-–+] |[.!](?= \S{1,20}[.!])")
_WORD = r"[^\W\d_]++(?:['’-][^\W\d_]++)*+"
# It starts where no word stands before it, and ends where none follows.
_LIST = LazyRegex(rf"(?:^|[^\w\s'’-]|\n)[^\S\n]*+({_WORD}(?:\s*+,\s*+{_WORD}(?![^\S\n]*+\w))++)")
# The list goes on from a clause: "We do cuts, colour, ..." or "We offer: cuts, ...".
_LEAD_IN = LazyRegex(r"[\w'’] [\w'’-]++[^\S\n]?[,:]\s*+\Z")
_LEAD_REACH = 40


def check(subject: Subject) -> Iterator[Fault]:
    words = subject.scan.count(Counter.WORDS)
    if 2 * (subject.scan.count(Counter.COMMAS) + 1) <= words:
        return
    for match in _LIST.re.finditer(subject.scan.text):
        items = match[1].lower().split(",")
        # Distinct, because "no, no, no, no, no" is a human thing to say.
        if 2 * len(items) > words and len(set(map(str.strip, items))) >= LONE_WORDS:
            if subject.conversation.user.asks_for_a_list:
                return
            if _LEAD_IN.re.search(subject.scan.text, max(0, match.start() - _LEAD_REACH), match.start(1)):
                continue
            yield subject.fault(*match.span(1), MESSAGE)


def _may_be_a_list(passage: Passage) -> bool:
    """Whether it has separators, or several words and none of those that hold a sentence together."""
    if passage.conversation.profile.persona.channel == "markdown":  # Lists are the way to write there.
        return False
    words = [token for token in Reading(Scan(passage.text)).text.split() if token.isalpha()]
    return len(_SEPARATOR.re.findall(passage.text)) >= 3 or (
        len(words) >= LONE_WORDS and COMMON_WORDS.isdisjoint(words)
    )


QUESTION = Question(
    "You check one chat message. Is it a mechanical list of keywords or form fields, instead of sentences that a "
    "person would say? A list inside a natural sentence is fine.",
    "Is it a mechanical list?",
    ("Message",),
    [
        ("Size: large. Colour: red. Stock: yes. Price: low.", True),
        ("oh , lots , i like jazz , rock , and some rap", False),
        ("oui, bien sûr, on a du thé, du café et des jus", False),
        ("vélo pas cher / vélo ville / achat vélo / promo vélo", True),
        ("Пункт 1: вход. Пункт 2: оплата. Пункт 3: выход.", True),
        ("Ну, смотри: можно утром, днём или вечером", False),
    ],
)


RULE = Rule(
    Code.ROBOT,
    "A robotic enumeration: five lone words in a comma list that is most of the bubble.",
    check,
    lambda profile: Trigger([CountRange(Counter.COMMAS, max_count=LONE_WORDS - 2, dense=True)]),
    prose_only=True,
    needs_whole="It weighs the list against the rest of the bubble.",
    sentences="wait",
    remedy=Remedy(translated("robot.guidance", "Write whole sentences, not a list of words.")),
    judge=Judged(
        criterion="The reply is a mechanical enumeration or a list of keywords, not something a person would say.",
        advice=MESSAGE,
        question=QUESTION,
        may_apply=_may_be_a_list,
    ),
    docs=Docs(
        details="The local half finds 5 different lone words between commas that make up over half of the bubble. "
        "A list that goes on from a clause, that answers a question, or that the person asked for, is no fault.",
        examples=[
            Example(
                "Fast, cheap, simple, safe, modern", "Fast, cheap, simple, safe, modern", "It's fast, cheap and simple"
            )
        ],
    ),
)
