"""REPEAT: the agent sounds stuck."""

from collections.abc import Iterator

from replycheck.core.context.resending import has_reason_to_resend
from replycheck.core.context.sources import shingles_of
from replycheck.core.languages.courtesies import is_courteous, opening_greeting, phrase_table
from replycheck.core.languages.messages import translated
from replycheck.core.languages.questions import is_question
from replycheck.core.languages.repetition import holds_facts, stems_of, wording_of
from replycheck.core.model.codes import Code
from replycheck.core.model.context import Role
from replycheck.core.rules.base import BLANK, Docs, Example, Fault, Remedy, Rule, Subject, Trigger
from replycheck.core.rules.judged import Judged, Passage, Question
from replycheck.core.text import Counter, Scan, loop_in
from replycheck.core.text.lazy_regex import LazyRegex

_SHARED_WORDS = 3
_MESSAGES_COMPARED = 10
_CHARACTERS_COMPARED = 2_000
_MAX_RETURNED_WORDS = 10  # A wish may be returned, and a figure read back, in so many words.
_MAX_ECHO_WORDS = 40  # The gate compares no more.
_SENTENCE_END = LazyRegex(r"[^\w.!?…\n,]{0,12}(?:[.!?…\n]|\Z)")
_LABEL_END = LazyRegex(r"[*_]{0,2}[ \xa0\u202f]?[:\]]")

MESSAGE = translated("repeat.message", 'You already wrote "{quote}": say something new, or leave it out')
LOOP = translated("repeat.loop", '"{quote}" goes round in a loop: say it once')
OPENER = translated("repeat.opener", 'You keep opening with "{quote}": start another way')
ECHO = translated("repeat.echo", '"{quote}" is what the person wrote: leave it out, and answer it')
GREETING = translated("repeat.greeting", 'You have already greeted the person: leave out "{quote}"')


def check(subject: Subject) -> Iterator[Fault]:
    scan, conversation = subject.scan, subject.conversation
    if loop := loop_in(scan):
        yield subject.fault(*loop, LOOP)
    elif echo := _echo(subject):
        yield subject.fault(*echo, ECHO)
    elif copies := _copies(subject):
        if not (conversation.user.asks_to_repeat or _is_called_for(subject, copies)):
            yield from (subject.fault(*span, MESSAGE) for span in copies)
    elif greeting := _second_greeting(subject):
        yield subject.fault(*greeting, GREETING)
    elif opener := _worn_opener(subject):
        yield subject.fault(*opener, OPENER)


def _is_called_for(subject: Subject, copies: list[tuple[int, int]]) -> bool:
    text = subject.scan.text
    copy = max((text[start:end] for start, end in copies), key=len)
    wording = wording_of(copy)
    if any(
        wording in wording_of(each[:_CHARACTERS_COMPARED]) for each in subject.earlier_bubbles[-_MESSAGES_COMPARED:]
    ):
        return False
    return has_reason_to_resend(subject.conversation, text, copy)


def _worn_opener(subject: Subject) -> tuple[int, int] | None:
    scan = subject.scan
    if subject.profile.persona.disclosed or not (words := subject.memory.recent.worn_opener(scan)):
        return None
    start, end = _span_of(scan, words)
    is_a_label = _LABEL_END.re.match(scan.text, end) and (
        scan.text[start:end].istitle() or subject.conversation.sources.has_words(scan.text, start, end)
    )
    return None if is_a_label else (start, end)


def _echo(subject: Subject) -> tuple[int, int] | None:
    scan, conversation = subject.scan, subject.conversation
    if not (words := subject.memory.echoed_by(scan)):
        return None
    start, end = _span_of(scan, words)
    mark = _SENTENCE_END.re.match(scan.text, end)
    if BLANK in scan.text[:end] or not (mark or words == _MAX_ECHO_WORDS):
        return None
    message, echo = conversation.unanswered[0], scan.text[start:end]
    has_more, asks = scan.count(Counter.WORDS) > words, bool(mark and "?" in mark[0])
    is_read_back = has_more and any(map(str.isdigit, echo))
    if words <= _MAX_RETURNED_WORDS and (is_read_back or is_courteous(Scan(echo))):
        return None
    # The same words may answer a question that only its mark made one, or ask back in surprise.
    is_turned_round = asks != message.rstrip().endswith("?") and (has_more or not asks)
    if mark and is_turned_round and not is_question(echo.replace("?", "")):
        return None
    return None if conversation.user.asks_for_a_text or conversation.works_on_texts else (start, end)


def _second_greeting(subject: Subject) -> tuple[int, int] | None:
    if not (match := opening_greeting(subject.scan)) or BLANK in subject.scan.text[: match.end()]:
        return None
    user = subject.conversation.user
    if not user.was_greeted or user.asks_to_repeat or user.asks_for_a_text:
        return None
    return None if match["name"] and user.is_new_name(match["name"]) else match.span("greeting")


def _copies(subject: Subject) -> list[tuple[int, int]]:
    scan, memory, conversation = subject.scan, subject.memory, subject.conversation
    is_resent = memory.recent.is_resent(scan)
    if not (is_resent or (memory.said.mostly_holds(scan) and not subject.profile.persona.disclosed)):
        return []
    whole = _span_of(scan, scan.count(Counter.WORDS))
    if is_resent:
        is_an_answer = holds_facts(scan.text) and stems_of(scan.text) & conversation.user.asked_stems
        return [] if is_an_answer or conversation.sources.has_words(scan.text, *whole) else [whole]
    copied = memory.said.copied(scan)
    spans = _without_facts(scan.text, copied)
    # Only now, since the seen texts may be long.
    if spans and (own := memory.said.copied(scan, unless=conversation.sources.repeatable(scan))) != copied:
        spans = _without_facts(scan.text, own)
    return spans if 2 * sum(end - start for start, end in spans) > whole[1] - whole[0] else []


def _without_facts(text: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    return [(start, end) for start, end in spans if not holds_facts(text[start:end])]


def _span_of(scan: Scan, words: int) -> tuple[int, int]:
    return scan.spans(Counter.WORDS, maximum=1)[0][0], scan.spans(Counter.WORDS, skip=words - 1, maximum=1)[0][1]


def _may_sound_stuck(passage: Passage) -> bool:
    conversation = passage.conversation
    if conversation.profile.persona.disclosed or conversation.user.asks_to_repeat:
        return False
    return bool(_most_alike(passage))


def _most_alike(passage: Passage) -> list[str]:
    """Up to two of the agent's last messages, if they share words with it."""
    scan = Scan(passage.text)
    length = max(1, min(_SHARED_WORDS, scan.count(Counter.WORDS)))

    def shared(earlier: str) -> int:
        return sum(end - start for start, end in shingles_of([earlier], length).copied(scan))

    ranked = sorted(((shared(each), each) for each in passage.said_by(Role.AGENT)[-_MESSAGES_COMPARED:]), reverse=True)
    return [text for size, text in ranked[:2] if size]


QUESTION = Question(
    "You compare a chat message with what the same writer said earlier. Does the writer sound stuck, using the same "
    "sentence or catchphrase again? Sharing a few common words or a topic is fine.",
    "Does the writer repeat itself?",
    ("Earlier", "Message"),
    [
        ("Awesome sauce, friend! It ships today.", "Awesome sauce, friend! We close at six.", True),
        ("i like to swim . do you like sports ?", "do you like music ? i like to sing", False),
        ("je suis prof et j'ai un chien", "je suis prof de maths, oui, depuis dix ans", False),
        ("Tu fais quoi ce week-end ?", "Et ce week-end, tu fais quoi ?", True),
        ("Спасибо за ваш вопрос! Доставка завтра.", "Спасибо за ваш вопрос! Цена та же.", True),
        ("Мы работаем до восьми", "Да, до восьми, приходите", False),
    ],
    lambda passage: ["\n".join(_most_alike(passage))],
)


RULE = Rule(
    Code.REPEAT,
    "Sounds stuck: a bubble that is mostly an earlier one, a worn opener, a loop, an echo or a second greeting.",
    check,
    lambda profile: Trigger(repeated_run=True, later_opening=phrase_table("greetings")),
    prose_only=True,
    needs_whole="It weighs the repeated words against all the others.",
    sentences="wait",
    remedy=Remedy(
        translated("repeat.guidance", "Say something new, in words that neither you nor the person has used.")
    ),
    judge=Judged(
        criterion=(
            "The reply repeats a sentence, an opening or a verbal tic from the agent's earlier messages, so that "
            "it sounds stuck. Giving a fact again because the person asked for it is fine."
        ),
        advice=MESSAGE,
        question=QUESTION,
        may_apply=_may_sound_stuck,
    ),
    docs=Docs(
        details="""\
The local half finds six things. Case, punctuation and emojis are ignored.

- **A loop** inside the bubble: a word 8 times in a row, two words 5 times, a longer phrase 3 times, or 10 words twice.
- **A resent message**: the same 4 words or more as one of the agent's last 5 messages or bubbles.
- **An echo**: the bubble is the person's last message, of 5 words or more, or opens with it as a sentence of its own.
  A wish may be returned, a figure read back, and a question answered in its own words. There is no echo when the person
  or the instructions ask for a text to be corrected, translated or read back.
- **A second greeting**: the bubble opens with a greeting, and the agent has already greeted and answered the person. It
  may greet when they greet again, after a goodbye, by a name that they have just given, with "again", or as a letter
  does.
- **Mostly a copy**: two thirds of the bubble are runs of 7 words (10 in French) from earlier ones. A run that holds a
  figure, a date or a name restates a fact, and does not count.
- **A worn opener**: the words before the first sign, up to 4, also opened 3 of the last 5. One short word is no opener,
  and neither is a speaker's label such as "Narrator:".

What is in a seen text may be said again, and so may anything when the person asks for it, or a fact that they ask
about. A `disclosed` persona's service formulas are no fault, so it gets only the first four, and not the judge.

Once the person has written again, a message may also be resent or copied in these cases:

- The turn has a tool call with a new name, new arguments or a new result. A message of over 25 words must also hold no
  figure or name, and the call must not have failed.
- It asks a second time for what the person has not given. A third time in a row is a fault.
- It is a short confirmation or refusal with no figure or name, and the person has asked for another thing ("And in
  blue?"). A goodbye may be returned once more.
- It is a short formula of a `disclosed` persona, which has said something else since.

Only the first of these holds when the person objects ("I already told you").""",
        examples=[
            Example(
                "Done! Let me know if you need anything",
                "Let me know if you need anything",
                "Done! Let me know how it goes",
                {"history": [("agent", "Let me know if you need anything else")]},
            ),
            Example(
                "I will check. I will check. I will check.", "I will check. I will check", "No no no, I will check."
            ),
            Example(
                "My lamp came with a crack. What is the order number?",
                "My lamp came with a crack",
                "Sorry about the crack. What is the order number?",
                {"history": [("person", "my lamp came with a crack")]},
            ),
            Example(
                "Hello! It takes an hour.",
                "Hello",
                "It takes an hour.",
                {"history": [("person", "Hi"), ("agent", "Hello!"), ("person", "How long is a cut?")]},
            ),
        ],
    ),
)
