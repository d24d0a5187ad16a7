"""Words about how the reply was made: a draft that was corrected, or the passages and tools behind it."""

import re
from collections.abc import Iterator

from replycheck.core.languages.debris import GAP, any_of, has_any, pairs, words
from replycheck.core.rules.artifact.debris import (
    LOWER,
    OPEN_SENTENCE,
    Debris,
    DebrisKind,
    Finder,
    Lazy,
    at_cues,
    is_quoted,
    matches,
    sentence_around,
    shape,
    words_in,
)
from replycheck.core.rules.base import Subject
from replycheck.core.text.shapes import ShapeSet

_MAX_LEAD_IN = 6  # So many words may stand before the name of the new draft.
_MESSAGES_OF_A_TASK = 3  # A request to edit a text, or a document that the user sent, holds for so many messages.


def _beside(one: str, *others: str) -> tuple[str, ...]:
    return tuple(sorted({row for other in others for row in pairs(one, other) | pairs(other, one)}))


def _either_order(one: str, other: str) -> str:
    return rf"(?:{any_of(one)}{GAP}{any_of(other)}|{any_of(other)}{GAP}{any_of(one)})"


_CORRECTION_CUES = (
    *_beside("revised", "drafts"),
    *_beside("earlier", "drafts"),
    *sorted(pairs("drafts", "without") | pairs("removing", "checked_things")),
    *sorted(pairs("apologies", "confusions") | words("rewriting", "starting_over")),
)
_CORRECTION = Lazy(
    lambda: (
        rf"""(?P<draft> {_either_order("revised", "drafts")} | {any_of("drafts")}(?={GAP}{any_of("without")}) )
            (?: (?:[ ,]{{1,2}}\(?{any_of("draft_goes_on")} [^:.!?\n]{{0,120}}+)? \**+ \s?
                (?: (?P<colon>:)\**+ | [.!](?!\S) | (?=\n) ) )
        | (?P<earlier> {_either_order("earlier", "drafts")} )
        | (?P<rewriting> {any_of("rewriting")} | {any_of("removing")}{GAP}{any_of("checked_things")} )
        | (?: {any_of("apologies")}{GAP}{any_of("confusions")} (?:{GAP}{any_of("apology_endings")})?
            | {any_of("starting_over")} ) \s? (?: (?P<stop>[.!:]++) | ,(?!{GAP}{any_of("objections")})
                                               | (?=\n|\Z) )"""
    )
)
_APOLOGY_OPENER = Lazy(lambda: rf"(?:{any_of('apology_openers')}[ ,]{{0,2}}|[mM]['’]){{0,6}}")
_ARTICLE = Lazy(r"[\W_]*(?:\w{1,3}[ ])?")

_MACHINERY_CUES = (
    *_beside("supplied", "passages", "documents", "vague_documents"),
    *sorted(words("stores", "inner_workings", "no_replies")),
)
_MACHINERY = Lazy(
    lambda: (
        rf"""(?P<no_reply>{any_of("no_replies")}) | {any_of("inner_workings")} | {_either_order("supplied", "passages")}
        | (?P<document>{_either_order("supplied", "documents")})
        | (?P<vague>{_either_order("supplied", "vague_documents")} | {any_of("stores")})"""
    )
)
_TOOL_NAME = r"[a-z]{2,20}+(?:_[a-z]{2,20}+){1,5}+"
_TOOLS = ShapeSet.in_any_case(word.rstrip("*") for word in words("tools"))
_NAMED_TOOL = Lazy(
    lambda: rf"""\b(?: {_TOOL_NAME}[ ]{any_of("tools")} | {any_of("tools")}[ ](?P<name>{_TOOL_NAME}) )"""
)


def _is_unprompted(subject: Subject) -> bool:
    """Whether nothing that the person can see calls for an apology.

    An agent that has spoken and then had a tool's result may be taking back its own words.
    """
    conversation = subject.conversation
    may_take_back = conversation.sources.agent_has_spoken and (conversation.context.known_texts or conversation.calls)
    return bool(conversation.unanswered) and not may_take_back


def _is_whole_without(text: str, end: int) -> bool:
    """Whether a reply follows. One in quotation marks is still only being shown."""
    rest = text[end : end + 20].lstrip()
    return bool(rest) and rest[0] not in "\"«“„'>-"


def _correction(subject: Subject, match: re.Match[str]) -> Debris | None:
    text, sources = subject.scan.text, subject.conversation.sources
    start, end = sentence_around(text, *match.span())
    lead, sentence = text[start : match.start()], text[start:end]
    if match["draft"]:
        is_presented = has_any("presenting", lead) and len(words_in(lead)) <= _MAX_LEAD_IN
        is_heading = match["colon"] and _ARTICLE.re.fullmatch(lead)
        if not (is_presented or is_heading) or has_any("you", lead):
            return None
        end, is_apart = match.end(), bool(match["colon"])
    elif match["earlier"]:
        is_first = bool(sources.from_person) and not sources.agent_has_spoken and not subject.earlier_bubbles
        is_at_fault = has_any("refusals", sentence) or (is_first and has_any("mistakes", sentence))
        if not is_at_fault or has_any("you", lead[-12:]):
            return None
        is_apart = False
    elif match["rewriting"]:
        is_apart = False
    elif _is_unprompted(subject):
        end, is_apart = match.end(), bool(match["stop"] and _APOLOGY_OPENER.re.fullmatch(lead))
    else:
        return None
    # A complaint may be about anything, so it excuses no word of the checks themselves.
    if sources.user_speaks_of("editing", _MESSAGES_OF_A_TASK) or (
        sources.user_speaks_of("complaints", len(subject.conversation.unanswered))
        and (sources.agent_has_spoken or not (match["draft"] or match["earlier"] or match["rewriting"]))
        and not has_any("checked_things", sentence)
    ):
        return None
    removable = is_apart and not text[:start].strip() and _is_whole_without(text, end)
    return Debris(start, end, DebrisKind.CORRECTION, removable, sentence, match.start())


def _corrections(subject: Subject) -> Iterator[Debris]:
    for match in at_cues(_CORRECTION, _CORRECTION_CUES, subject.scan):
        if not is_quoted(subject.scan.text, *match.span()) and (debris := _correction(subject, match)):
            yield debris


def _may_be_told(subject: Subject) -> bool:
    """A person may be told who asks how the agent works, or who speaks of code or of a text of their own."""
    conversation = subject.conversation
    if conversation.asked_if_ai or conversation.speaks_of_ai or conversation.sources.is_about_programming:
        return True
    return conversation.sources.user_speaks_of("own_documents", _MESSAGES_OF_A_TASK)


def _machinery(subject: Subject) -> Iterator[Debris]:
    text, sources = subject.scan.text, subject.conversation.sources
    for match in at_cues(_MACHINERY, _MACHINERY_CUES, subject.scan):
        start, end = sentence_around(text, *match.span())
        lead, sentence = text[start : match.start()], text[start:end]
        if match["no_reply"]:
            is_talk = not words_in(text[: match.start()]) and len(words_in(text[match.end() : end])) <= 1
            is_talk = is_talk and bool(sources.from_person) and not sources.user_speaks_of("replying", 1)
        elif match["document"] or match["vague"]:
            is_cited = match["document"] and (has_any("citing", lead) or has_any("not_found", sentence))
            is_talk = bool(is_cited) or has_any("silences", sentence)
        else:
            is_talk = True
        if not is_talk or has_any("not_machinery", sentence) or is_quoted(text, *match.span()):
            continue
        if _may_be_told(subject):
            return
        yield Debris(*match.span(), DebrisKind.MACHINERY, witness=sentence.rstrip(".!"))


def _named_tools(subject: Subject) -> Iterator[Debris]:
    """The name of a tool, beside a word that says it is one."""
    text = subject.scan.text
    for match in matches(_NAMED_TOOL, text) if _TOOLS.is_in(text) else ():
        if not _may_be_told(subject):
            start, end = sentence_around(text, *match.span())
            yield Debris(*match.span(), DebrisKind.MACHINERY, witness=text[start:end], telltale=match.start("name"))


FINDERS = (
    Finder(_named_tools, (), [shape(LOWER, "_", LOWER, LOWER)]),
    Finder(_corrections, _CORRECTION_CUES, undecided=OPEN_SENTENCE, joins_wraps=True),
    Finder(_machinery, _MACHINERY_CUES, undecided=OPEN_SENTENCE, joins_wraps=True),
)
