"""A model's reasoning: between known marks, under a label, or bare and speaking of the person as "the user"."""

from collections.abc import Iterator

from replycheck.core.languages.debris import GAP, any_of, words
from replycheck.core.rules.artifact.debris import (
    Debris,
    DebrisKind,
    Finder,
    Lazy,
    at_cues,
    before,
    is_quoted,
    shape,
    starts_sentence,
)
from replycheck.core.rules.base import Subject
from replycheck.core.text.reasoning import first_mark, reasoning_blocks

_LABELS = ("private_labels", "reasoning_labels", "vague_labels")
_LABEL_CUES = (
    *(f"{label} {sign}" for label in words(*_LABELS) for sign in (":", "*", "]")),
    *(f"# {label}" for label in words("private_labels", "reasoning_labels")),
    "thinking ...",
    "thought for",
)
_TALK_CUES = tuple(words("the_user", "the_customer", "reply_plans"))
_FARTHEST = 600  # The signs of reasoning are looked for this far.

_LABEL = Lazy(
    lambda: (
        rf"""(?:\#[ ]*)? (?: (?P<private>{any_of("private_labels")}) | (?P<plain>{any_of("reasoning_labels")})
                           | {any_of("vague_labels")} )
        (?: [*\]]{{0,2}} \s?: \*{{0,2}} | [*\]]{{1,2}} | (?=\n) | (?:\.\.\.|…) \*{{0,2}} (?=\n)
          | [ ]for[ ]\d+[ ]?(?:s|seconds?)\b )"""
    )
)
_OPENING = Lazy(r"[#>*_(\[ ]{0,8}\Z")
_ANSWER = Lazy(
    lambda: rf"[\n\[] [\#*\[\ ]{{0,6}}+ (?P<name>{any_of('answer_labels')}) \*{{0,2}} (?:[ \xa0]?:\*{{0,2}}|\]|(?=\n))"
)
_PERSON = Lazy(lambda: rf"\b(?:{any_of('the_user', 'the_customer', 'person_roles', 'reply_plans')})")
_PLAN = Lazy(lambda: rf"\b{any_of('plans')}")
_YOU = Lazy(lambda: rf"\b{any_of('you')}")
_TALK = Lazy(
    lambda: (
        rf"""(?P<plan>{any_of("reply_plans")})
        | (?: (?P<user>{any_of("the_user")}) | {any_of("the_customer")} )
          (?: (?<=asks)|(?<=asking)|(?<=wants)|(?<=says) | (?:{GAP}[\w']{{1,12}}){{0,2}}? {GAP}{any_of("wishes")} )"""
    )
)
_FILLER = Lazy(r"(?:[\w'’]{2,9}[,.]?[^\S\n]{1,2}){0,2}[(\[*]{0,2}\Z", verbose=False)  # "Okay, so "
_SENTENCE = Lazy(r"[^.!?\n]{0,300}[.!?]?")


def _marked(subject: Subject) -> Iterator[Debris]:
    text = subject.scan.text
    for start, end, whole in reasoning_blocks(text):
        if not is_quoted(text, start, end) and not (text[start] == "<" and before(text, start).endswith("`")):
            yield Debris(start, end, DebrisKind.REASONING, whole, telltale=first_mark(text, start))


def _paragraph_end(text: str, position: int) -> int:
    end = text.find("\n\n", position + 2, position + 10 * _FARTHEST)
    return min(len(text), position + 10 * _FARTHEST) if end < 0 else end


def _labelled(subject: Subject) -> Iterator[Debris]:
    text, reached = subject.scan.text, 0
    for label in at_cues(_LABEL, _LABEL_CUES, subject.scan):
        if label.start() < reached:
            continue
        opening = _OPENING.re.search(text, max(0, label.start() - 8), label.start())
        assert opening  # It may be empty.
        start = label.start() - len(opening[0].lstrip())
        if not starts_sentence(text, start):
            continue
        end = _paragraph_end(text, label.end())
        closing = {"(": ")", "[": "]"}.get(text[start], "")
        closed = text.find(closing, label.end(), end) + 1 if closing and closing not in label[0] else 0
        reached = end = closed or end
        body = text[label.end() : min(end, label.end() + _FARTHEST)]
        opens_the_text = not text[:start].strip()
        answer = _ANSWER.re.search(text, label.end()) if opens_the_text else None
        is_heading = body[:1] == "\n" or label[0][-1] not in ":*]"
        if not (
            label["private"]
            or (label["plain"] and closing)
            or (label["plain"] and opens_the_text and (answer or is_heading))
            or (_PERSON.re.search(body) and (label["plain"] or opens_the_text) and not _YOU.re.search(body))
            or (label["plain"] and opens_the_text and _PLAN.re.search(body) and not _YOU.re.search(body))
        ):
            continue
        if answer and not closed and answer["name"].lower() != "action":
            reached = answer.end()
            yield Debris(start, reached, DebrisKind.REASONING, True)
        else:
            # With more paragraphs after it, no one can tell where the reasoning stops.
            rest = text[end:].strip()
            is_whole = bool(closed) or (opens_the_text and bool(rest) and "\n\n" not in rest and not answer)
            yield Debris(start, end, DebrisKind.REASONING, is_whole)


def _bare(subject: Subject) -> Iterator[Debris]:
    text, reached = subject.scan.text, 0
    for talk in at_cues(_TALK, _TALK_CUES, subject.scan):
        if talk.start() < reached:
            continue
        filler = _FILLER.re.search(text, max(0, talk.start() - 20), talk.start())
        assert filler
        has_pause = "," in filler[0] or "." in filler[0]
        start = filler.start() if has_pause and starts_sentence(text, filler.start()) else talk.start()
        if not starts_sentence(text, len(text[:start].rstrip("([*"))):
            continue
        sentence = _SENTENCE.re.match(text, talk.end())
        assert sentence
        reached = sentence.end()
        if _YOU.re.search(sentence[0]):
            continue
        plan = _PLAN.re.search(text, talk.end(), min(_paragraph_end(text, start), reached + 150))
        if plan and (planned := _SENTENCE.re.match(text, plan.end())):
            reached = max(reached, planned.end())
            if not _YOU.re.search(planned[0]):
                yield Debris(start, reached, DebrisKind.REASONING, telltale=talk.start())
                continue
        # Further in, a long answer may be about the users of some software.
        if (start <= 1 or subject.profile.persona.channel != "markdown") and (talk["user"] or talk["plan"]):
            yield Debris(start, sentence.end(), DebrisKind.REASONING, telltale=talk.start())


FINDERS = (
    Finder(
        _marked, ("◁", "think ]", "< |", "< /", "< think", "< thinking", "< thought", "< reasoning"), [shape(*"ntfin")]
    ),
    Finder(_labelled, _LABEL_CUES, undecided=r"(?s).{0,2000}\Z"),
    Finder(_bare, _TALK_CUES, undecided=r"(?s).{0,500}\Z", joins_wraps=True),
)
