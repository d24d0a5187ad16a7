"""What a rule is made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from replycheck.core.context.conversation import Conversation
from replycheck.core.context.profile import Profile
from replycheck.core.languages.gaps import unwrapped
from replycheck.core.languages.phrasebook import Phrasebook
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.findings import Finding
from replycheck.core.model.wording import Wording, excerpt
from replycheck.core.rules.judged import Judged
from replycheck.core.text import Counter, Memory, OpenEnd, PhraseTable, Scan, Vocabulary
from replycheck.core.text.code_spans import code_spans
from replycheck.core.text.patterns import Pattern
from replycheck.core.text.shapes import Shape
from replycheck.core.text.spans import overwritten

UNBOUNDED = 2**40
BLANK = "\N{OBJECT REPLACEMENT CHARACTER}"  # It stands for each character that a rule must not see.
_WORDS_AROUND_AN_ANSWER = 1  # This allows the "Yes" of "Yes, I am an AI".


class RuleFailedError(Exception):
    """A rule could not run. The message holds nothing of the bubble."""


def blanked(text: str, spans: list[tuple[int, int]]) -> str:
    """The text with these spans, which are in order, blanked out. Offsets stay as they are."""
    return overwritten(text, spans, BLANK)


class CountRange(NamedTuple):
    """A range for a count over the last `window` messages. A count outside it triggers the rule."""

    counter: Counter
    min_count: int = 0
    max_count: int = UNBOUNDED
    window: int = 1
    dense: bool = False  # It triggers only if there is about one for every two words.


class Fit(NamedTuple):
    """A vocabulary that triggers a rule when a bubble of some length fits it, or when it does not."""

    vocabulary: Vocabulary
    fits: bool
    min_words: int

    def triggers(self, scan: Scan) -> bool:
        return scan.count(Counter.WORDS) >= self.min_words and self.vocabulary.fits(scan) == self.fits


class Trigger(NamedTuple):
    """The conditions under which a rule may find a fault, as data for the native gate. Any one triggers it."""

    bounds: Sequence[CountRange] = ()
    scripts_outside: int = 0  # A letter outside links is in none of these scripts.
    repeated_run: bool = False  # The text loops, has a worn opener, is mostly earlier words, or is an echo.
    directive_run: bool = False  # A run of words is in a directive of the instructions.
    terms: str | None = None  # The text has a term of this list of `Profile.banwords`.
    patterns: Sequence[Pattern] = ()  # The text holds a shape that any match must hold.
    fit: Fit | None = None
    phrases: Sequence[PhraseTable] = ()  # These are cues that depend on the persona.
    shapes: Sequence[Shape] = ()  # The text has one of these shapes of a `ShapeSet`.
    later_opening: PhraseTable | None = None  # The text opens with one of these, and the agent has written before.
    open_end: OpenEnd | None = None
    media: bool = False
    asked: bool = False
    always: bool = False
    cues: bool = True  # False: the rule's cues do not trigger it for this persona


class Holder(Protocol):
    def held_from(self, scan: Scan) -> int:
        """Where a fault may have started, or else the text's length."""


class Hold(NamedTuple):
    """What a stream holds back for a rule, besides the word that is being written: all that may become a fault."""

    unfinished: str = ""  # A regex for the start of a fault, up to \Z. The text that it sees ends after a whole word.
    cues: Sequence[tuple[Sequence[str], str]] = ()  # The start of a cue, and a whole one while its regex matches.
    characters: int = 0  # The last so many characters, whatever they are.
    phrases: Sequence[Phrasebook] = ()  # The start of a match of a named pattern.
    runs: Callable[[Conversation, str], Iterable[Holder]] | None = None  # It takes the media's description too.
    opening: Callable[[Scan], bool] | None = None  # Everything, as long as this is true of the bubble's start.
    partial_check: "Check | None" = None  # It runs in place of a check that needs the whole text.
    reread: "Check | None" = None  # If that finds a fault, this reads the bubble from its start, and has the last word.


class Fault(NamedTuple):
    start: int
    end: int
    message: str


class Subject(NamedTuple):
    """The bubble under check, and all that it is checked against."""

    scan: Scan
    media_description: str
    profile: Profile
    conversation: Conversation
    memory: Memory  # It covers the history, and this reply's accepted bubbles.
    answers_truthfully: bool  # Its words "I am an AI" have been blanked out of `scan`.
    earlier_bubbles: Sequence[str] = ()  # They belong to this reply.
    is_last: bool = False  # The reply is known to end with this bubble.
    written: str = ""  # The text with its markup, if `scan` has what that markup shows.

    @property
    def is_only_an_answer(self) -> bool:
        return self.answers_truthfully and self.scan.count(Counter.WORDS) <= _WORDS_AROUND_AN_ANSWER

    def without_code(self) -> "Subject":
        """The subject with its code blanked out, if the persona writes markdown."""
        text = self.scan.text
        if self.profile.persona.channel != "markdown" or not (spans := code_spans(text)):
            return self
        return self._replace(scan=Scan(blanked(text, spans), self.conversation.finder, self.profile.lexicon))

    def unwrapped(self) -> "Subject":
        """The subject with spaces for the line breaks of a hard wrap."""
        if (text := unwrapped(self.scan.text)) == self.scan.text:
            return self
        return self._replace(scan=Scan(text, self.conversation.finder, self.profile.lexicon))

    def fault(self, start: int, end: int, wording: Wording, **values: object) -> Fault:
        quote = excerpt(self.scan.text[start:end])
        return Fault(start, end, wording.say(self.profile.language, quote=quote, **values))


class Example(NamedTuple):
    """A pair of texts. With `promo` banned, `refused` gets one finding, on `quote`, and `accepted` gets none."""

    refused: str
    quote: str
    accepted: str
    context: Mapping[str, object] = {}  # These are keywords of `Checker.turn`.
    media: str = ""


class Docs(NamedTuple):
    """A rule's section of docs/reference/codes.md. The tests run its examples."""

    details: str = ""  # In Markdown.
    held: str = ""  # What a stream holds back, in words, if it is more than the word that is being written.
    examples: Sequence[Example] = ()


class Remedy(NamedTuple):
    """What leads to a good reply once a rule has refused a draft."""

    guidance: Wording  # What the writer knows and should say, as if it had not written yet. It may use {quotes}.
    # What the patch puts in place of the faulty sentence. It marks no gender and no address, so it suits any persona.
    stock: Wording | None = None


class Refusal(NamedTuple):
    """A finding that acts, with the text of its bubble and what that was checked against."""

    finding: Finding
    text: str
    conversation: Conversation


Check = Callable[[Subject], Iterable[Fault]]


class Rule(NamedTuple):
    """One kind of fault and how to find it. The usual rule needs only a code, a summary, a check and cues."""

    code: Code
    summary: str  # What it finds, for an operator.
    check: Check | None = None  # A rule without one is left to the judge or the probes.
    trigger: Callable[[Profile], Trigger] | None = None  # With neither trigger nor cues, it runs on every bubble.
    cues: Sequence[str] = ()  # Rows of tokens that trigger it, whatever the persona.
    # In a turn for which this is false, it is never called, and a stream holds nothing for it.
    applies: Callable[[Conversation], bool] | None = None
    # A quick test of a bubble that triggered it, for a fault that takes two things. If it is false, it is not called.
    may_find: Callable[[Scan], bool] | None = None
    defers: bool = False  # Where an operator's own rule reports the same words as severely, only that one does.
    level: Severity = Severity.ERROR  # It is SHADOW if the rule wrongly refuses over 0.5% of real replies.
    prose_only: bool = False  # For a markdown persona, it does not see code.
    joins_wraps: bool = False  # It reads sentences, so it sees no line break of a hard wrap.
    spans_bubbles: bool = False  # Its fault may start in the bubble before.
    last_bubble_only: bool = False  # In a reply, it runs once the reply is finished, on its last bubble.
    part: "Rule | None" = None  # More of the rule, under the same code, which runs under other conditions.
    is_local_for: Callable[[Profile], bool] = lambda profile: True  # If false, a case of this code needs the judge.
    hold: Callable[[Profile, bool], Hold] | None = None  # It replaces the hold that is derived from the trigger.
    needs_whole: str = ""  # Why it cannot tell before the bubble ends. If set, a stream holds nothing for it.
    # In a stream of sentences, it also judges each sentence alone, or it waits for later ones, which may explain it.
    sentences: Literal["each", "wait"] | None = None
    remedy: Remedy | Callable[[Refusal], Remedy | None] | None = None  # With none, the finding's message guides.
    judge: Judged | None = None
    docs: Docs = Docs()

    def remedy_for(self, refusal: Refusal) -> Remedy | None:
        return self.remedy(refusal) if callable(self.remedy) else self.remedy

    def trigger_for(self, profile: Profile) -> Trigger:
        return self.trigger(profile) if self.trigger else Trigger(always=not self.cues)


def phrase_rule(code: Code, summary: str, check: Callable[[Subject, bool], Iterable[Fault]], book: Phrasebook) -> Rule:
    """A rule on the phrases of a book in prose. Its check is told whether the text may go on."""
    hold = Hold(phrases=[book], partial_check=lambda subject: check(subject, True))
    rule = Rule(code, summary, lambda subject: check(subject, False), cues=book.cues, hold=lambda *_: hold)
    return rule._replace(prose_only=True, joins_wraps=True)
