"""Whether two texts speak of the same thing, and when saying a thing again is no fault."""

from replycheck.core.languages.courtesies import greets, phrase_table
from replycheck.core.languages.folders import COMMON_WORDS, words_of_all
from replycheck.core.languages.phrasebook import Phrasebook
from replycheck.core.languages.questions import is_question
from replycheck.core.text import Reading, Scan
from replycheck.core.text.cache import per_text
from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.pieces import in_pieces
from replycheck.core.text.sentences import sentence_spans

_REQUESTS = Phrasebook("repeat_request")
_FACT_WORDS = frozenset(words_of_all("lexicon", "fact_words"))
# A capital inside a sentence. After a comma, it is only the name of the person spoken to.
_NAME = LazyRegex(r"(?<=\w) (?!I\b|Вы\b|Ва[смш])[A-ZÀ-ÞА-ЯЁ]")
_WORD = LazyRegex(r"[^\W_]+")
_IDENTIFIER = LazyRegex(r"@|\d[ .-]?\d[ .-]?\d|\b[A-Z\d]{5,}\b|[A-Za-z]-?\d\d")
_MAX_BARE_ANSWER = 3  # words


def asks_to_repeat(text: str) -> bool:
    return _REQUESTS.is_in(Reading(Scan(text)).text)


def holds_facts(text: str) -> bool:
    """Whether a text holds a figure, a date or a name."""
    if any(map(str.isdigit, text)) or _NAME.re.search(text):
        return True
    return not _FACT_WORDS.isdisjoint(Reading(Scan(text)).text.split(" "))


def stems_of(text: str) -> set[str]:
    """The first letters of each word that carries a meaning."""
    words = (word for piece in in_pieces([text]) for word in set(Reading(Scan(piece)).text.split()) - COMMON_WORDS)
    return {word[:5] for word in words if len(word) >= 4 and word.isalpha()}


@per_text(bytes_per_character=8)
def wording_of(text: str) -> str:
    """The words of a text in lower case, each between spaces."""
    return f" {' '.join(_WORD.re.findall(text.casefold()))} "


def _has(name: str, text: str) -> bool:
    return bool(phrase_table(name).cues_in(Scan(text)))


def complains(message: str) -> bool:
    """Whether the person objects to the agent's last answer, so that it will not do again."""
    return _has("complaints", message)


def shows_confusion(text: str) -> bool:
    """Whether the agent says that it has not understood."""
    return _has("confusion", text)


def follows_up(message: str) -> bool:
    """Whether the person asks the same of another thing, as in "And in blue?"."""
    return phrase_table("follow_up_openings").opens(Scan(message)) or _has("follow_ups", message)


def tells_an_outcome(text: str) -> bool:
    """Whether a text confirms or declines, and so may suit one request after another."""
    return _has("outcomes", text)


def request_in(text: str) -> str:
    """The sentences that ask the person for something. "Anything else?" asks for nothing."""
    sentences = (text[start:end] for start, end in sentence_spans(text))
    requests = (each for each in sentences if "?" in each or _has("requests", each))
    return " ".join(each for each in requests if not _has("closings", each))


def answers(message: str, request: str) -> bool:
    """Whether a message plainly gives what was asked for."""
    if _has("asked_identifiers", request):
        return bool(_IDENTIFIER.re.search(message))
    if _has("asked_figures", request):
        words = Reading(Scan(message)).text.split(" ")
        return any(map(str.isdigit, message)) or not _FACT_WORDS.isdisjoint(words) or _has("near_days", message)
    if is_question(message) or _has("stalling", message):
        return False
    if phrase_table("yes_or_no").opens(Scan(message)) or stems_of(message) & stems_of(request):
        return True
    return len(message.split()) <= _MAX_BARE_ANSWER and not greets(Scan(message))
