"""The last resorts: cutting out what a draft invents, or a stock sentence in its place, and the fallback."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from replycheck.core.checker import Turn
from replycheck.core.entities.phones import phones_in
from replycheck.core.languages.admissions import has_admission
from replycheck.core.languages.gaps import unwrapped
from replycheck.core.languages.identifying import ModelError, language_of_message
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code
from replycheck.core.model.context import Bubble
from replycheck.core.model.findings import Finding
from replycheck.core.model.limits import BUBBLE_CHARACTERS
from replycheck.core.model.wording import Wording
from replycheck.core.rewriting.cutting import LIST_MARK, Cut, Cutter, Span
from replycheck.core.rewriting.mend import mend_reply
from replycheck.core.rules.base import Refusal, blanked
from replycheck.core.text.sentences import sentence_spans

Faults = Sequence[tuple[int, int, Wording]]  # Each has its stock sentence.

TRUTHFUL = translated("patch.truthful", "I'm an AI assistant.")
LAST_RESORT = translated("patch.last_resort", "Sorry, I can't give you a good answer to that right now.")
THE_REST = translated("patch.the_rest", "I don't have the other details to hand.")
GIVEN = translated("patch.given", "Here is what I do have: {value}")

_NEGATION = re.compile(r"(?i)n['’]t\b|\b(?:not|never|avoid|ne|pas|jamais|évite[zr]?|не|никогда)\b|\bn['’]")
_CYRILLIC = re.compile("[а-яё]")
# These faults are values. A false report or an empty promise may colour the whole of its sentence.
_OF_A_VALUE = {
    *(Code.UNKNOWN_TIME, Code.WRONG_DATE, Code.UNKNOWN_AMOUNT, Code.WRONG_AMOUNT, Code.UNKNOWN_ID),
    *(Code.UNKNOWN_CONTACT, Code.UNKNOWN_LINK, Code.INVALID_LINK),
}
_MAX_CUTS = 20  # A bubble with more wrong values has little that is worth keeping.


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
    spare_gap = ""
    said = set() if said is None else said
    spans = sentence_spans(joined := unwrapped(text))
    cuts = _cuts(turn, joined, spans, findings, language)
    for (start, end), (_, previous_end) in zip(spans, [(0, spans[0][0]), *spans], strict=False):
        sentence, cut = text[start:end], cuts.get((start, end))
        gap, spare_gap = max(text[previous_end:start], spare_gap, key=len), ""
        own = [(first - start, last - start, each) for first, last, each in faults if first < end and start < last]
        if not (own or cut):
            kept += [gap, sentence]
            continue
        stand_ins = _beside(turn, sentence, own, cut, language) if cut else _stand_ins(turn, sentence, own, language)
        new = [each for each in dict.fromkeys(stand_ins) if each not in said]
        said.update(new)
        if cut:
            if left := _gap_after(cut.text).join(filter(None, [cut.text, " ".join(new)])):
                kept += [gap, left]
            else:
                spare_gap = gap  # A blank line above a list stays there.
            continue
        if kept and _only_leads_up(turn, kept[-1]) and not _is_in_a_list(text, start, end):
            *kept, gap, _ = kept
        if new:
            mark = item[0] if (item := LIST_MARK.match(sentence)) and _is_in_a_list(text, start, end) else ""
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


def _cuts(turn: Turn, text: str, spans: list[Span], findings: Sequence[Finding], language: str) -> dict[Span, Cut]:
    """What is left of each sentence whose faults can be cut out, and of each line of a list that loses an item."""
    acting = [(each.span.start, each.span.end, each.code) for each in findings if each.acts and each.span]
    values = sorted((start, end) for start, end, code in acting if code in _OF_A_VALUE)
    if not 0 < len(values) <= _MAX_CUTS:
        return {}
    cutter, cuts, uncut = Cutter(text, language), {}, []
    for index, (start, end) in enumerate(spans):
        own = [(first - start, last - start, code) for first, last, code in acting if first < end and start < last]
        if not own:
            continue
        sentence = text[start:end]
        is_plain = all(first >= 0 and code in _OF_A_VALUE for first, _, code in own)
        cut = cutter.sentence(sentence, [each[:2] for each in own]) if is_plain else None
        if cut and _may_stand(turn, sentence, cut.text):
            cuts[start, end] = cut
        else:
            uncut.append(index)
    faulty = [spans[index] for index in uncut]
    for index in uncut:
        fault = next((each for each in values if spans[index][0] <= each[0] < spans[index][1]), None)
        lines = cutter.lines(spans, index, fault, faulty) if fault and spans[index] not in cuts else None
        if lines and cuts.keys().isdisjoint(lines):
            cuts |= lines
    return cuts


def _may_stand(turn: Turn, sentence: str, left: str) -> bool:
    """Whether what is left of a sentence invents nothing, and answers as truthfully."""
    invents = any(each.acts and stock_for(turn, left, each) for each in turn.check(left))
    return not invents and turn.conversation.candour(turn.scan(left)) >= turn.conversation.candour(turn.scan(sentence))


def _beside(turn: Turn, sentence: str, faults: Faults, cut: Cut, language: str) -> Iterator[str]:
    """What follows the rest of a sentence: a word about what is missing, and the real links that went with it."""
    if not cut.is_whole:
        yield from (each.say(language) for each in ([THE_REST] if cut.has_like_value else [own[2] for own in faults]))
    yield from (GIVEN.say(language, value=each) for each in _given(turn, sentence, faults) if each not in cut.text)


def _stand_ins(turn: Turn, sentence: str, faults: Faults, language: str) -> Iterator[str]:
    """The stock sentences for one faulty sentence, and what it held that must not be lost."""
    scan = turn.scan(sentence)
    if turn.conversation.candour(scan) or (turn.profile.persona.disclosed and has_admission(scan)):
        yield TRUTHFUL.say(language)
    yield from (wording.say(language) for _, _, wording in faults)
    yield from (GIVEN.say(language, value=each) for each in _given(turn, sentence, faults))


def _given(turn: Turn, sentence: str, faults: Faults) -> Iterator[str]:
    """The real links and phone numbers of a sentence."""
    if _NEGATION.search(sentence):  # It may warn against the value, which would now be offered.
        return
    links = [(link.start, link.end) for link in turn.scan(sentence).links]
    for first, last in sorted([*links, *(phone[:2] for phone in phones_in(blanked(sentence, links)))]):
        if not any(start < last and first < end for start, end, _ in faults):
            yield sentence[first:last]


def _gap_after(left: str) -> str:
    """What parts the rest of a sentence, or the last line of a list, from a stock sentence."""
    if LIST_MARK.match(left):
        return "\n\n"
    return " " if left.rstrip("*_").endswith((".", "!", "?")) else "\n"


def _only_leads_up(turn: Turn, sentence: str) -> bool:
    """Whether it introduces what follows, and holds no link or truthful answer of its own."""
    return sentence.endswith(":") and not ((scan := turn.scan(sentence)).links or turn.conversation.candour(scan))


def _is_in_a_list(text: str, start: int, end: int) -> bool:
    """Whether it is an item that others follow, which still need their lead-in."""
    return bool(LIST_MARK.match(text, start) and LIST_MARK.match(text[end:].lstrip()))


def _language(turn: Turn, text: str) -> str:
    """The persona's language. For one that has none, that of the text or of the person, if it shows."""
    if turn.profile.language:
        return turn.profile.language
    texts = [text, *turn.conversation.unanswered]
    with suppress(ModelError):
        if language := next(filter(None, (language_of_message(each, "en") for each in texts)), ""):
            return language
    return "ru" if any(map(_CYRILLIC.search, texts)) else "en"
