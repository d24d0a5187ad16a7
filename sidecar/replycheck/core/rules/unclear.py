"""UNCLEAR: the reply cannot be understood."""

from collections.abc import Iterator

from replycheck.core.context.profile import Profile
from replycheck.core.languages.endings import Register, cut_off_span, open_end, open_fence
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code, Severity
from replycheck.core.rules.base import Docs, Example, Fault, Remedy, Rule, Subject, Trigger
from replycheck.core.rules.judged import Judged, Question
from replycheck.core.text import loop_in

CUT_OFF = translated("unclear.cut_off", "The message ran out of room before its end: write a shorter one")

QUESTION = Question(
    "You check one chat message. Is it gibberish: words in a scrambled order, or a sentence that breaks off, so that "
    "no one can tell what it means? Typos, slang and clumsy grammar are fine.",
    "Is it gibberish?",
    ("Message",),
    [
        ("The if your was for sending of when it the", True),
        ("lol ya me to . i has 3 dog , you ?", False),
        ("je suis travaille le nuit . c'est dur mais bon j'aime", False),
        ("Demain le que vous sans porte avons si de", True),
        ("Заказ бы который на если вашего когда и", True),
        ("да норм вроде, щас дома сижу", False),
    ],
)

BREAKS_OFF = translated("unclear.breaks_off", 'The message breaks off at "{quote}": write it to its end')
_ONE_MESSAGE = ("markdown", "voice")  # On these channels, a reply is seldom split into bubbles.


def _is_formal(profile: Profile) -> bool:
    return bool(profile.persona.disclosed) and profile.persona.channel in _ONE_MESSAGE


def check(subject: Subject) -> Iterator[Fault]:
    scan, profile = subject.scan, subject.profile
    if subject.media_description or subject.is_only_an_answer:
        return
    if subject.conversation.context.calls_follow:  # The model went on to a tool call, so it was not cut off.
        return
    is_whole = subject.is_last or profile.persona.channel in _ONE_MESSAGE
    register = Register(profile.language, _is_formal(profile), is_whole)
    span = open_fence(scan.text) or cut_off_span(scan, register, subject.conversation.sources.words_starting)
    # A loop runs until the tokens are spent, so its cut is no second fault.
    if span and not (profile.configured.get(Code.REPEAT, Severity.SHADOW) > Severity.SHADOW and loop_in(scan)):
        yield subject.fault(*span, BREAKS_OFF)


RULE = Rule(
    Code.UNCLEAR,
    "Cut off, incomprehensible, or in broken syntax.",
    check,
    lambda profile: Trigger(open_end=open_end(_is_formal(profile))),
    cues=["```"],
    last_bubble_only=True,
    is_local_for=lambda profile: False,  # Most of what is unclear takes the judge.
    needs_whole="More words may come.",
    remedy=Remedy(translated("unclear.guidance", "Keep it short and simple, and finish every sentence.")),
    judge=Judged(
        criterion=(
            "The reply cannot be understood: its syntax is broken, a sentence is cut off, or it makes no "
            "sense. Slang, a typo and informal grammar are fine."
        ),
        advice=translated("unclear.advice", '"{quote}" is hard to understand: say it again, simply'),
        question=QUESTION,
    ),
    docs=Docs(
        details="""\
The local half finds a reply that is plainly cut off. The reply is only dots, or it ends in one of these ways.

- **Inside markup**: an open code block, bold, link, bracket or quotation, a heading, or the bare marker of a list item.
- **On a word that asks for more**, such as "the" or « au ». A word that can end a sentence, such as "for", counts only
  in prose or from a formal persona, and not in an idiom ("hold on") or after a word such as "what".
- **On a colon, a comma or a dash.** A colon after "Let me check" leads to a tool call, and is no fault.
- **Mid-word**: prose stops with no sign, on a word that is neither a frequent one nor in the reply or a seen text.
  In a formal persona's first sentence, that word must be the start of a known one. Sign-offs, verse, terse lists,
  names, figures and links need no full stop.

A persona is formal if it is `disclosed` and its channel is `"markdown"` or `"voice"`. A text is prose if it has closed
a sentence, and either has 25 words or comes from a formal persona. Words are read in English, French and Russian.

Only a reply's last bubble can be cut off, since the next one may go on from any other. So a Review accepts the bubble,
and reports the fault at `finish`. A bubble that is checked alone counts as the last, but may end on a colon, a comma or
a dash unless its channel is one of those two. A bubble with `goes_on`, which says that a tool call or another bubble
follows, is never cut off, and neither is the caption of a media.""",
        examples=[
            Example("Put it in its box and take it to the", "it to the", "that's what friends are for"),
            Example(
                "Sure. Here are the steps:",
                "are the steps:",
                "Sure. Let me look that up:",
                {"persona": {"channel": "markdown"}},
            ),
        ],
    ),
)
