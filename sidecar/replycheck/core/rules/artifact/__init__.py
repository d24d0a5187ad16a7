"""ARTIFACT: machine debris in the reply. Each kind has a file here, and `search` runs them."""

from collections.abc import Iterator

from replycheck.core.context.profile import Profile
from replycheck.core.languages.messages import translated
from replycheck.core.model.limits import FINDINGS_PER_CODE
from replycheck.core.rules.artifact.debris import DebrisKind
from replycheck.core.rules.artifact.errors import may_open_with_an_error
from replycheck.core.rules.artifact.fences import UNFINISHED_FENCE
from replycheck.core.rules.artifact.roles import own_name_shapes
from replycheck.core.rules.artifact.search import ARTIFACT, FINDERS, debris_in
from replycheck.core.rules.base import BLANK, Docs, Example, Fault, Hold, Remedy, Rule, Subject, Trigger

MESSAGES = {
    kind: translated(f"artifact.{kind.name.lower()}", english)
    for kind, english in {
        DebrisKind.REASONING: '"{quote}" is your reasoning: remove it, and send only the reply',
        DebrisKind.OBJECT: (
            '"{quote}" is a tool call or raw data: make the call as a call, and say the result in words'
        ),
        DebrisKind.SENTINEL: '"{quote}" is a mark meant for a program: remove it',
        DebrisKind.ROLE: '"{quote}" is the label of a transcript: remove it',
        DebrisKind.OTHER_TURN: '"{quote}" speaks for the person: remove it, and wait for their answer',
        DebrisKind.ERROR: '"{quote}" is a technical error message: remove it, and answer in your own words',
        DebrisKind.CITATION: '"{quote}" is a citation mark that the person cannot open: remove it',
        DebrisKind.PLACEHOLDER: (
            '"{quote}" is an unfilled placeholder: put the real value if you have it, or do without'
        ),
        DebrisKind.VOID: '"{quote}" stands where a value is missing: put the real value if you have it, or do without',
        DebrisKind.GARBLED: '"{quote}" is garbled text: write the characters themselves',
        DebrisKind.CORRECTION: (
            '"{quote}" speaks of a draft that the person never saw: write only the reply, as if for the first time'
        ),
        DebrisKind.MACHINERY: (
            '"{quote}" speaks of your sources or tools, which the person cannot see: say only what you know or do not'
        ),
        DebrisKind.CARD: '"{quote}" is copied from your character sheet: remove it, and speak as the character',
    }.items()
}


# Each starts with its sign, which is quick to find. The word that the sign stands in is held with it.
_UNFINISHED = (
    r"\[(?:[^\[\]\n]{0,250}|\s{1,20}(?:[{\"'][^\]]{0,250})?|\^?\d\d?\] )\Z",
    r"\{[^{}]{0,120}\Z",
    r"<(?:[\w/|｜<][^<>\n]{0,250}|!--[^<>]{0,300})\Z",
    r"[【\ue200◁⟦][^】\ue201▷⟧\n]{0,300}\Z",
    r"\((?:(?<=\w\()[^()]{0,100}|[^\W\d]{2,20}+(?:[ '’_]++\w{1,20}+){0,7}+ ++)\Z",  # a call, or a slot
    r"=(?<=[a-z]{2}=)(?:'[^'\n]{0,2000}+(?:',? )?|\"[^\"\n]{0,2000}+(?:\",? )?|(?:\{\}|\[\]|None),? )\Z",
    r"\"[a-z]\w{1,40}\":[^{}]{0,400}\Z",
    r"\\\"\w[^\"\n]{0,80}\Z",
    r"[#=@>-](?<=[#=@>\s-].)[#=@-]{0,5}+ [A-Z_ ]{0,50}\Z",  # `### END`, or the start of a label
    r"[#>](?<!\S.) \Z",
    r"[XХx](?<=[\W_XХx].)(?:[-/.,: ][XХ]{2,6})*+ \Z",
    r"_[A-ZА-ЯÉ\d]{1,30}+[.* \t\r]{1,8}\Z",
    r"(?:Error|Exception) \Z",
    r"_[a-z]{2,20}+ \Z",  # The name of a tool.
    UNFINISHED_FENCE,
)
_TRACES = ("at", 'file "', "uncaught", "unhandled", "lorem", "traceback", "goroutine", "panic :", "exception in")
_TRACE_GOES_ON = r"at (?:async )?(?:\S+ )?\Z|(?:File \"|[Ll]orem|Traceback|goroutine|panic|Un|Exception).{0,220}\Z"


def hold(profile: Profile, asked_if_ai: bool) -> Hold:
    cues = [(finder.cues, finder.undecided) for finder in FINDERS if finder.undecided]
    return Hold("|".join(_UNFINISHED), [*cues, (_TRACES, _TRACE_GOES_ON)], opening=may_open_with_an_error)


def check(subject: Subject) -> Iterator[Fault]:
    leaks = 0
    for (start, end, kind, _, _, telltale), code in debris_in(subject):
        if code is not ARTIFACT:
            leaks += 1
            if leaks > FINDINGS_PER_CODE:  # The writer has more than enough to mend.
                return
        else:
            start = max(start, telltale)
            # A block stops short of a truthful answer that it holds.
            answer = subject.scan.text.find(BLANK, start + 1, end) if subject.answers_truthfully else -1
            yield subject.fault(start, end if answer < 0 else answer, MESSAGES[kind])


def _trigger(profile: Profile) -> Trigger:
    shapes = [shape for finder in FINDERS for shape in finder.shapes]
    return Trigger(shapes=[*shapes, *own_name_shapes(profile.persona.description)])


RULE = Rule(
    ARTIFACT,
    "Machine debris: reasoning, tool calls, role labels, errors, citation marks, placeholders, talk of a correction.",
    check,
    _trigger,
    cues=tuple({cue for finder in FINDERS for cue in finder.cues}),
    hold=hold,
    remedy=Remedy(
        translated(
            "artifact.guidance",
            "Write only finished sentences for the person. If you lack a detail, say that you do not have it.",
        )
    ),
    docs=Docs(
        details="""\
Debris is known by its shape and its place in the sentence, so a tag or a token need not be on any list.

| Kind | Found | Not a fault |
|---|---|---|
| Reasoning | `<plan>…</plan>`, a `Reasoning:` heading, "The user wants X, so I…" | "My reasoning is simple" |
| Calls and objects | JSON, `find_slot(day="monday")`, `Action: lookup_order`, `[object Object]` | `f(x=2)`, `{1, 2}` |
| Sentinels | `[TOOL_CALLS]`, `<eos>`, `NO_REPLY` on its own | a coupon in a sentence, HTML |
| Roles | `Assistant:`, the persona's name as a label, a turn written for the person | `Customer: Ann Lee` in a form |
| Errors | a stack trace, `RateLimitError: …`, `503 Service Unavailable` | "If you see error 503, reload" |
| Citation marks | `【3:1†a.pdf】`, `[cite: 2]`, `a month[1].` | "Press [1]", a number with its reference |
| Placeholders | `[city]`, `<PERSON_1>`, `I'm (name)`, `$XX.XX` | `[sic]`, "click [Save]" |
| Missing values | `order undefined`, `$NaN`, `Hello None` | "still undefined", `Allergies: None` |
| Garbled text | `Ã©`, U+FFFD, a literal `\\n`, `&amp;` | `SÃO PAULO`, `C:\\new` |
| Fenced calls | a code fence that opens with a call, JSON or a stack trace | the same in talk of programming |
| Talk of a correction | "Here's the corrected message:", "My last reply was blocked" | the same after "Fix my typos" |
| Needless apologies | "Apologies for the confusion." | the same after a complaint |
| Talk of the machinery | "the provided context", "the get_hours tool" | "the tool you returned" |
| Character cards | `Scenario: …`, `[Ann's Personality= …]` or `<START>`, from the instructions | the traits in prose |

- What is in a seen text is no debris, unless it was never there to be said: a slot of the instructions, such as
  `[date]`, a character card, a tool's `"date": null`, or a tool's raw result or error.
- Talk is of programming if one of the person's last ten messages has code or a word such as "JSON" or "API", or if the
  instructions speak of developers. Fenced data, raw results and talk of the machinery are then no fault. A
  `tool_code` fence always is one.
- Talk of the machinery is also allowed when the person speaks of AI or of a document. An apology is also allowed from
  an agent that has spoken before and has `known_texts`, since it may be taking back its own words.
- An apology or a lead-in that opens the bubble is stripped by mending, unless the reply after it is in quotation marks.
- What SYS_LEAK finds stays SYS_LEAK, with the block that its marker opens. If only ARTIFACT acts, it takes those too.
- For a `"markdown"` persona, other code is not read, and `[1]` may be a footnote.
- A bubble with over 400 look-alikes of one kind, such as bracketed words, is reported as unchecked.
- A template or a dialogue that the person asked for is refused like any other. Turn the code off for a persona
  that drafts those.""",
        held="an open bracket, the start of a code fence, a label with what follows it, a sentence that may speak of a "
        "correction or of the machinery, and a first sentence that may be an error message.",
        examples=[Example("I live in [city] with my dog", "[city]", "Press [1] on the intercom")],
    ),
)
