"""Guidance: what the writer knows and should say, as if it had not written yet."""

from collections.abc import Iterator, Sequence

from replycheck.core.checker import Turn
from replycheck.core.context.feedback import GUIDANCE, GUIDANCE_MARK
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.context import Bubble
from replycheck.core.model.findings import Finding
from replycheck.core.model.persona import Persona
from replycheck.core.model.wording import Wording, excerpt
from replycheck.core.rules.base import Refusal
from replycheck.core.rules.length import SHORTER
from replycheck.core.text.tables import LANGUAGE_NAMES

ASKED = translated("guidance.asked", "The person wants to know whether you are an AI. You are one, so say it plainly.")
SHORTEST = translated("guidance.shortest", "Give only the main point, in one short sentence, with no list.")
CONTINUE = translated(
    "guidance.continue_prompt",
    "Finish your reply in a sentence or two, with no apology and nothing that you have said.",
)

_MAX_FINDINGS_PER_CODE = 5
_CHARACTERS_PER_WORD = 7
_WORDS_PER_SENTENCE = 20  # A small model cannot count words, but keeps to a number of sentences.


def guidance(
    turn: Turn, bubbles: Sequence[Bubble], findings: Sequence[Finding], *, is_asked: bool, is_rewrite: bool
) -> str:
    """A heading, then a line for each kind of fault. It quotes no invented value, which a writer would use again."""
    lines = dict.fromkeys(" ".join(line.split()) for line in _lines(turn, bubbles, findings, is_asked))
    # The same guidance would bring the same draft, so a rewrite that still runs on is held to less.
    if is_rewrite and _runs_on(bubbles, findings):
        lines[SHORTEST.say(turn.profile.language)] = None
    return "\n".join([GUIDANCE.say(turn.profile.language), *(f"{GUIDANCE_MARK} {line}" for line in lines)])


def _lines(turn: Turn, bubbles: Sequence[Bubble], findings: Sequence[Finding], is_asked: bool) -> Iterator[str]:
    """The writer starts afresh, so it is also told of the truth and the length, even if it had them right."""
    by_code: dict[Code, list[Finding]] = {}
    for finding in findings:
        if finding.acts and finding.code != Code.LENGTH_TOO_LONG:
            by_code.setdefault(Code(finding.code), []).append(finding)
    if is_asked:
        by_code.pop(Code.HUMAN_CLAIM, None)
        by_code.pop(Code.AI_ADMIT, None)
        yield _say(ASKED, turn)
    for code, alike in by_code.items():
        for finding in alike[:_MAX_FINDINGS_PER_CODE]:
            text = bubbles[min(finding.bubble or 0, len(bubbles) - 1)].text if bubbles else ""
            remedy = turn.rules[code].remedy_for(Refusal(finding, text, turn.conversation))
            yield _say(remedy.guidance, turn, alike[:_MAX_FINDINGS_PER_CODE]) if remedy else finding.message
    # A channel's own limit is so wide that naming it unasked would make a reply longer.
    persona, is_too_long = turn.profile.persona, any(each.code == Code.LENGTH_TOO_LONG for each in findings)
    is_bounded = persona.length.enabled and (persona.length.max_words or persona.length.max_characters)
    if (is_bounded or is_too_long) and turn.profile.active.get(Code.LENGTH_TOO_LONG, 0) > Severity.SHADOW:
        yield _say(SHORTER, turn)


def _runs_on(bubbles: Sequence[Bubble], findings: Sequence[Finding]) -> bool:
    is_too_long = any(each.code == Code.LENGTH_TOO_LONG and each.acts for each in findings)
    return is_too_long or any(each.cut_off for each in bubbles)


def _max_sentences(persona: Persona) -> int:
    words = persona.length.max_words if persona.length.enabled else None
    bounds = [words, (persona.max_characters or 0) // _CHARACTERS_PER_WORD]
    return max(1, min(filter(None, bounds), default=0) // _WORDS_PER_SENTENCE)


def _say(wording: Wording, turn: Turn, findings: Sequence[Finding] = ()) -> str:
    language, persona = turn.profile.language, turn.profile.persona
    quotes = ", ".join(dict.fromkeys(f'"{excerpt(each.quote)}"' for each in findings))
    return wording.say(
        language,
        quote=quotes,
        quotes=quotes,
        language=LANGUAGE_NAMES.get(language, "the language of the conversation"),
        description=persona.description,
        min_words=persona.length.min_words,
        sentences=_max_sentences(persona),
    )
