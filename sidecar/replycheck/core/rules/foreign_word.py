"""FOREIGN_WORD: a word in a script that the reply should not use."""

from collections.abc import Iterator

from replycheck.core.languages.claims import bare_answer
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code
from replycheck.core.rules.base import Docs, Example, Fault, Remedy, Rule, Subject, Trigger
from replycheck.core.text import LinkFinder, Scan
from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.tables import script_mask

MESSAGE = translated("foreign_word.message", '"{quote}" is a foreign word: write it in the language of the reply')
MIXED = translated("foreign_word.mixed", '"{quote}" mixes alphabets: write it in one')

_NEIGHBOURS = script_mask("latin") | script_mask("cyrillic")
_ONE_LETTER_IS_A_WORD = script_mask("kore")  # Han and Hangul
_WRITTEN_WITHOUT_SPACES = script_mask("jpan") | script_mask("kore") | script_mask("thai")
_LONGEST_ABBREVIATION = 6
_BARE_DOMAINS = LinkFinder(bare_domains=True)
# Micro and ohm, as signs and as the Greek letters that people type for them; ordinal indicators.
_WITH_UNIT_SIGN = LazyRegex(r"\d*[a-zA-Zа-яА-Я]{0,2}[\u00b5\u03bc\u2126\u03a9ºª][a-zA-Zа-яА-Я]{0,3}\d*")
_TAG_OR_NUMBER = LazyRegex(r"(?:[#@](?:\w[\w.-]*)?|\d[ \u00a0\u202f-]?)\Z")
_OPENING_SIGNS = " \t\u00a0\u202f\"'«“„‘([-–—*_"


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
    strangers = subject.conversation.sources.strangers(subject.scan, own) if own else []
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
        is_lone = not scripts & _ONE_LETTER_IS_A_WORD and sum(map(str.isalpha, word[:40])) == 1
        if not is_lone and not _WITH_UNIT_SIGN.re.fullmatch(word):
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
- Any other word with letters outside the persona's script is foreign, a word that mixes scripts included. Chinese,
  Japanese, Korean and Thai text may touch Latin or Cyrillic letters.""",
        examples=[Example("Пришлю file завтра", "file", "Пришлю PDF завтра", {"persona": {"language": "ru"}})],
    ),
)
