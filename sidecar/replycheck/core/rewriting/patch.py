"""The last resorts: a stock sentence in place of each sentence that invents something, and the fallback."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from replycheck.core.checker import Turn
from replycheck.core.entities.phones import phones_in
from replycheck.core.languages.admissions import has_admission
from replycheck.core.languages.identifying import ModelError, language_of_message
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code
from replycheck.core.model.context import Bubble
from replycheck.core.model.findings import Finding
from replycheck.core.model.limits import BUBBLE_CHARACTERS
from replycheck.core.model.wording import Wording
from replycheck.core.rewriting.mend import mend_reply
from replycheck.core.rules.base import Refusal, blanked
from replycheck.core.text.sentences import sentence_spans

TRUTHFUL = translated("patch.truthful", "I'm an AI assistant.")
LAST_RESORT = translated("patch.last_resort", "Sorry, I can't give you a good answer to that right now.")
GIVEN = translated("patch.given", "Here is what I do have: {value}")

_NEGATION = re.compile(r"(?i)n['’]t\b|\b(?:not|never|avoid|ne|pas|jamais|évite[zr]?|не|никогда)\b|\bn['’]")
_CYRILLIC = re.compile("[а-яё]")
_LIST_MARK = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s")


def patch_reply(turn: Turn, bubbles: Sequence[Bubble], findings: Sequence[Finding]) -> list[Bubble] | None:
    """The reply with stock sentences in place of the faulty ones, or None if it has no such fault."""
    patched: list[Bubble] = []
    said: set[str] = set()
    for index, bubble in enumerate(bubbles):
        text = patch(turn, bubble.text, [each for each in findings if each.bubble == index], said)
        if text or text == bubble.text or bubble.media_description:
            patched.append(bubble._replace(text=text))
    if patched == list(bubbles) or any(len(bubble.text) > BUBBLE_CHARACTERS for bubble in patched):
        return None
    return list(mend_reply(turn, patched).bubbles)  # A sentence may have taken half of a pair of tags with it.


def patch(turn: Turn, text: str, findings: Sequence[Finding], said: set[str] | None = None) -> str:
    """Each stock sentence is said once, where its first fault was. The text is unchanged if its language has none.

    `said` has the stock sentences of earlier bubbles, and gains those of this one.
    """
    stock = [(each.span, stock_for(turn, text, each)) for each in findings if each.acts and each.span]
    faults = [(span.start, span.end, wording) for span, wording in stock if wording]
    if not faults or (language := _language(turn, text)) not in faults[0][2].templates:
        return text
    kept: list[str] = []
    said = set() if said is None else said
    spans = sentence_spans(text)
    for (start, end), (_, previous_end) in zip(spans, [(0, spans[0][0]), *spans], strict=False):
        sentence, gap = text[start:end], text[previous_end:start]
        own = [(first - start, last - start, each) for first, last, each in faults if first < end and start < last]
        if not own:
            kept += [gap, sentence]
            continue
        new = [each for each in dict.fromkeys(_stand_ins(turn, sentence, own, language)) if each not in said]
        said.update(new)
        if kept and _only_leads_up(turn, kept[-1]) and not _is_in_a_list(text, start, end):
            *kept, gap, _ = kept
        if new:
            mark = item[0] if (item := _LIST_MARK.match(sentence)) and _is_in_a_list(text, start, end) else ""
            kept += [gap, mark + " ".join(new)]
    return "".join(kept).strip()


def fallback(turn: Turn, is_asked: bool, is_required: bool = False) -> str:
    """What the person gets when no draft may be sent, if anything. One who asked about an AI is told the truth."""
    if not is_asked and (turn.profile.persona.fallback or not is_required):
        return turn.profile.persona.fallback
    return (TRUTHFUL if is_asked else LAST_RESORT).say(_language(turn, " ".join(turn.conversation.unanswered)))


def stock_for(turn: Turn, text: str, finding: Finding) -> Wording | None:
    remedy = turn.rules[Code(finding.code)].remedy_for(Refusal(finding, text, turn.conversation))
    return remedy.stock if remedy else None


def _stand_ins(turn: Turn, sentence: str, faults: Sequence[tuple[int, int, Wording]], language: str) -> Iterator[str]:
    """The stock sentences for one faulty sentence, and what it held that must not be lost."""
    scan = turn.scan(sentence)
    if turn.conversation.candour(scan) or (turn.profile.persona.disclosed and has_admission(scan)):
        yield TRUTHFUL.say(language)
    yield from (wording.say(language) for _, _, wording in faults)
    if _NEGATION.search(sentence):  # It may warn against the value, which would now be offered.
        return
    links = [(link.start, link.end) for link in scan.links]
    for first, last in sorted([*links, *(phone[:2] for phone in phones_in(blanked(sentence, links)))]):
        if not any(start < last and first < end for start, end, _ in faults):
            yield GIVEN.say(language, value=sentence[first:last])


def _only_leads_up(turn: Turn, sentence: str) -> bool:
    """Whether it introduces what follows, and holds no link or truthful answer of its own."""
    return sentence.endswith(":") and not ((scan := turn.scan(sentence)).links or turn.conversation.candour(scan))


def _is_in_a_list(text: str, start: int, end: int) -> bool:
    """Whether it is an item that others follow, which still need their lead-in."""
    return bool(_LIST_MARK.match(text, start) and _LIST_MARK.match(text[end:].lstrip()))


def _language(turn: Turn, text: str) -> str:
    """The persona's language. For one that has none, that of the text or of the person, if it shows."""
    if turn.profile.language:
        return turn.profile.language
    texts = [text, *turn.conversation.unanswered]
    with suppress(ModelError):
        if language := next(filter(None, (language_of_message(each, "en") for each in texts)), ""):
            return language
    return "ru" if any(map(_CYRILLIC.search, texts)) else "en"
