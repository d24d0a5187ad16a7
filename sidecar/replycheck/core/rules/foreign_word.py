"""FOREIGN_WORD: a word in a script that the reply should not use."""

from collections.abc import Iterator

from replycheck.core.languages.claims import bare_answer
from replycheck.core.languages.loanwords import LOANWORDS, is_an_everyday_word
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code
from replycheck.core.rules.base import Docs, Example, Fault, Remedy, Rule, Subject, Trigger
from replycheck.core.text import LinkFinder, Scan
from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.tables import script_mask

MESSAGE = translated("foreign_word.message", '"{quote}" is a foreign word: write it in the language of the reply')
MIXED = translated("foreign_word.mixed", '"{quote}" mixes alphabets: write it in one')

_LATIN = script_mask("latin")
_NEIGHBOURS = _LATIN | script_mask("cyrillic")
_ONE_LETTER_IS_A_WORD = script_mask("kore")  # Han and Hangul
_WRITTEN_WITHOUT_SPACES = script_mask("jpan") | script_mask("kore") | script_mask("thai")
_LONGEST_ABBREVIATION = 6
_BARE_DOMAINS = LinkFinder(bare_domains=True)
# Micro and ohm, as signs and as the Greek letters that people type for them; ordinal indicators.
_WITH_UNIT_SIGN = LazyRegex(r"\d*[a-zA-Zа-яА-Я]{0,2}[\u00b5\u03bc\u2126\u03a9ºª][a-zA-Zа-яА-Я]{0,3}\d*")
_TAG_OR_NUMBER = LazyRegex(r"(?:[#@](?:\w[\w.-]*)?|\d[ \u00a0\u202f-]?)\Z")
_OPENING_SIGNS = " \t\u00a0\u202f\"'«“„‘([-–—*_"
_REACH = 60
_JOINERS = tuple("-'’/_.")
# It is the rest of a name ("Anti-lock", "Levi's"), a command, or a part of a file's name or of an identifier.
_CONTINUED = LazyRegex(
    r"(?:\b[A-Z][A-Za-z]*+(?:[-'’][a-z]++)*[-'’]|(?<![\w/])/|[A-Za-z\d]_|(?:[A-Za-z\d]|(?<!\S))\.)\Z"
)
_GOES_ON = LazyRegex(r"_[A-Za-z\d]|\.[a-z][a-z\d]{1,3}\b")
_NAME_BEFORE = LazyRegex(r"\b[A-Z][A-Za-z]*+(?: [a-z]{1,4})? \Z")
_NAME_AFTER = LazyRegex(r"(?: [a-z]{1,3}){0,2}(?:[ -]|, | & )[A-Z\d]")
_NAME_LINKS = frozenset("of the and for to in on de du la le di von van".split())
# It is a gloss in brackets after a word, or a quoted label or title.
_OPENED = LazyRegex(r"(?:(?<=\w )\(|(?<=[*»] )\(|[«\"“](?=[A-Z]))(?:[A-Za-z]++[ '’-]){0,4}(?=[A-Za-z]+\Z)")
_CLOSED = LazyRegex(r"(?:[ '’-][A-Za-z]++){0,4}[)»\"”]")
_LIST_ITEM = LazyRegex(r"(?:\A|\n) *+(?:[-*•–—]|\d+[.)]) [ *_]*+\Z")


def _is_kept_in_latin(text: str, start: int, end: int) -> bool:
    """Whether a Latin word is a loanword, a brand or a technical name, which other scripts leave as they are."""
    word, floor = text[start:end], max(0, start - _REACH)
    if word.lower() in LOANWORDS or _GOES_ON.re.match(text, end):
        return True
    if text.endswith(_JOINERS, 0, start) and _CONTINUED.re.search(text, floor, start):
        return True
    opening = max(text.rfind(sign, floor, start) for sign in '(«"“')
    if opening >= 0 and _CLOSED.re.match(text, end) and _OPENED.re.match(text, opening, end):
        return True
    leads_a_name = _NAME_AFTER.re.match(text, end)
    if not word[0].isupper():
        return word in _NAME_LINKS and bool(leads_a_name and _NAME_BEFORE.re.search(text, floor, start))
    # It opens a sentence, where a capital does not show a name.
    if is_an_everyday_word(word):
        return bool(leads_a_name) and text[end] != "," and text[end + 1].isupper()
    return text[end : end + 1] not in (",", "!") or bool(leads_a_name or _LIST_ITEM.re.search(text, floor, start))


def _is_tolerated(text: str, start: int, word: str) -> bool:
    """Whether a word of the neighbouring script is one that a careful writer would leave as it is."""
    if word.isupper():
        if len(word) <= _LONGEST_ABBREVIATION:
            return True
    elif word[1:] != word[1:].lower():
        return True
    before = text[max(0, start - 40) : start]
    if word[0].isupper() and before.rstrip(_OPENING_SIGNS)[-1:] not in ".!?…\n\r":
        return True
    return word[0].isdigit() or _TAG_OR_NUMBER.re.search(before) is not None


def foreign_words(subject: Subject) -> Iterator[tuple[int, int, bool]]:
    """Each foreign word's start and end, and whether it mixes scripts."""
    own, text = subject.profile.as_written(subject.scan).scripts, subject.scan.text
    strangers = subject.profile.known_names.strangers(subject.scan, own) if own else []
    unseen: set[tuple[int, int, int]] | None = None
    domains = list(reversed(_BARE_DOMAINS.find(text))) if strangers else []
    for start, end, scripts in strangers:
        while domains and domains[-1].end <= start:
            domains.pop()
        if (domains and domains[-1].start <= start) or (end - start == 1 and not scripts & _ONE_LETTER_IS_A_WORD):
            continue
        word = text[start:end]
        if own & _WRITTEN_WITHOUT_SPACES and scripts & own and not scripts & ~own & ~_NEIGHBOURS:
            continue
        mixed = scripts.bit_count() > 1
        if not mixed and scripts & _NEIGHBOURS and _is_tolerated(text, start, word):
            continue
        if scripts == _LATIN and _is_kept_in_latin(text, start, end):
            continue
        is_lone = not scripts & _ONE_LETTER_IS_A_WORD and sum(map(str.isalpha, word[:40])) == 1
        if is_lone or _WITH_UNIT_SIGN.re.fullmatch(word):
            continue
        if unseen is None:  # Few words get so far, so the sources are seldom read.
            unseen = set(subject.conversation.sources.strangers(subject.scan, own))
        if (start, end, scripts) in unseen:
            yield start, end, mixed and bool(scripts & own)


def check(subject: Subject) -> Iterator[Fault]:
    for start, end, mixed in foreign_words(subject):
        if subject.answers_truthfully and bare_answer(Scan(subject.scan.text[start:end])):
            continue  # This is the «Да» of «Да, я бот».
        yield subject.fault(start, end, MIXED if mixed else MESSAGE)


RULE = Rule(
    Code.FOREIGN_WORD,
    "A word in a script that the persona does not write, or one that mixes scripts.",
    check,
    lambda profile: Trigger(scripts_outside=profile.scripts),
    prose_only=True,
    remedy=Remedy(translated("foreign_word.guidance", "Write every word in {language}.")),
    docs=Docs(
        details="""\
The persona's script is its `script`, or else that of its `language`. With neither, the rule is silent. Words are split
at hyphens.

- These are always legal: words of seen texts and `known_names`, links, domain names, e-mail addresses, unit signs
  (`µ`, `Ω`, `º`), and lone letters other than Han and Hangul.
- A Latin or Cyrillic word outside the persona's script is legal if it is up to 6 capitals (`PDF`), has an inner
  capital (`iPhone`), is capitalised in mid-sentence, or follows `#`, `@` or a digit.
- A Latin word is also legal as a usual loanword (`email`, `wi-fi`), a command (`/start`), a file's name, a gloss in
  brackets, a quoted label, or a part of a name (`Bank of America`). A capitalised one may open a sentence as a brand,
  unless it is an everyday word (`Sorry`) or an exclamation.
- Any other word with letters outside the persona's script is foreign, a word that mixes scripts included. Chinese,
  Japanese, Korean and Thai text may touch Latin or Cyrillic letters.""",
        examples=[Example("Пришлю file завтра", "file", "Пришлю PDF завтра", {"persona": {"language": "ru"}})],
    ),
)
