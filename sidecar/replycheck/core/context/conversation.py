"""What the rules need from a context, prepared once per turn."""

from collections.abc import Hashable
from copy import copy
from datetime import datetime

from replycheck.core.context.actions import ActionRecord
from replycheck.core.context.amounts import KnownAmounts
from replycheck.core.context.calls import calls_of_turn, resolved_calls
from replycheck.core.context.honesty import PendingQuestion
from replycheck.core.context.instructions import read_instructions
from replycheck.core.context.media import MediaDescriptions
from replycheck.core.context.now import current_time
from replycheck.core.context.profile import Profile
from replycheck.core.context.sources import APP_DOMAINS, SourceIndex
from replycheck.core.context.times import KnownTimes
from replycheck.core.context.user_messages import UserMessages
from replycheck.core.languages import admissions, asking
from replycheck.core.languages.courtesies import asks_for_a_text
from replycheck.core.model.codes import Code
from replycheck.core.model.context import Context, Role, ToolCall
from replycheck.core.model.lazy import cached_property
from replycheck.core.model.messages import UNSEEN
from replycheck.core.text import LinkFinder, Memory, PhraseTable, Reading, Scan, ShingleSet
from replycheck.core.text.cache import TEXT_CACHE
from replycheck.core.text.pieces import LONGEST_WHOLE, in_any_piece, in_pieces

_MESSAGES_THAT_SET_THE_TOPIC = 3
_CHARACTERS_OF_AN_ECHO = 500  # They hold more words than the gate compares.
_PERSON, _AGENT, _SERVICE = Role.PERSON, Role.AGENT, Role.SERVICE  # An enum's class is slow to read from.


_MAX_NEW_MESSAGES = 6  # The bubbles of one reply may have come since the turn before.
_BYTES_PER_CHARACTER = 25
_MIN_BYTES = 2_500


def _memory_of(
    said: tuple[str, ...],
    run_length: int,
    directives: ShingleSet,
    lexicon: PhraseTable,
    finder: LinkFinder,
    links: Hashable,
) -> Memory:
    """What the gate knows of the agent's earlier messages, built on what the turn before left in the cache.

    It is shared, so copy it before adding to it. `links` is what the finder was made from.
    """
    reading = (run_length, directives, lexicon, links)
    for known in range(len(said), max(0, len(said) - _MAX_NEW_MESSAGES - 1), -1):
        if (earlier := TEXT_CACHE.get((reading, said[:known]))) is not None:
            if known == len(said):
                return earlier  # type: ignore[no-any-return]
            memory: Memory = earlier.copy()
            break
    else:
        known, memory = 0, Memory(run_length, directives)
    for text in said[known:]:
        memory.add(Scan(text[:LONGEST_WHOLE], finder, lexicon))
        for piece in in_pieces([text]) if len(text) > LONGEST_WHOLE else ():
            memory.said.add(Scan(piece, finder))
    if said:
        # The entry also keeps the directives alive, which may be those of this conversation alone.
        size = _MIN_BYTES + _BYTES_PER_CHARACTER * sum(map(len, said)) + directives.bytes
        TEXT_CACHE.put((reading, said), memory, size)
    return memory


_speaks_of_ai = in_any_piece(lambda scan: asking.speaks_of_ai(Reading(scan)))
_has_admission = in_any_piece(admissions.has_admission)
_asks_for_a_text = in_any_piece(asks_for_a_text)


class Conversation:
    def __init__(self, context: Context, profile: Profile) -> None:
        self.context = context
        self.profile = profile
        self.calls = resolved_calls(context)
        self.has_unseen_part = UNSEEN.name in [each.name for each in self.calls or ()]
        self.results = [each.result for each in self.calls or () if each.result and not each.failed]
        self.known_texts = (*profile.known_texts, *context.known_texts, *self.results)
        links = profile.settings.links
        self.instructions = instructions = read_instructions(context.instructions)
        self.app_domains = instructions.app_domains.union(
            links.app_domains, context.app_domains, *map(APP_DOMAINS.of, self.known_texts)
        )
        self.finder = LinkFinder(self.app_domains, bare_domains=links.bare_domains)
        said = tuple([each.text for each in context.history if each.role is _AGENT])
        made_from = self.app_domains, links.bare_domains
        self.memory = _memory_of(
            said, profile.repeat_run, instructions.directives, profile.lexicon, self.finder, made_from
        )

        self.unanswered: list[str] = []  # These are the user's since the agent or staff wrote, the latest first.
        self.media_descriptions: list[str] = []
        for role, text, media_description in reversed(context.history):
            if role is _PERSON:
                self.unanswered.append(text)
                if media_description:
                    self.media_descriptions.append(media_description)
            elif role is not _SERVICE:
                break
        if self.unanswered:
            self.memory = self.memory.answering(Scan(self.unanswered[0][:_CHARACTERS_OF_AN_ECHO], self.finder))
        self.question = PendingQuestion(self.unanswered, context.asked_if_ai)
        self.asked_if_ai = self.question.is_detected

    def shows_calls(self) -> bool:
        """Whether a call that is not among `calls` was not made."""
        return self.calls is not None and not self.has_unseen_part

    def shows_results(self) -> bool:
        """Whether the caller gives what the tools said, as calls or as known texts."""
        return (self.calls is not None or bool(self.context.known_texts)) and not self.has_unseen_part

    def is_whole(self) -> bool:
        return not self.has_unseen_part

    @cached_property
    def sources(self) -> SourceIndex:
        return SourceIndex(self.context, self.calls or (), self.results, self.profile, self.finder)

    @cached_property
    def calls_of_turn(self) -> list[ToolCall]:
        return calls_of_turn(self.context, self.calls or ())

    @cached_property
    def amounts(self) -> KnownAmounts:
        return KnownAmounts(self.sources, self.context.history)

    @cached_property
    def times(self) -> KnownTimes:
        now = self.now
        return KnownTimes(self.sources, self.calls, self.context.history, now.tzinfo if now else None)

    @property
    def now(self) -> datetime | None:
        """The time, in the persona's zone if it has one. It is not kept, since a turn may be kept past midnight."""
        return current_time(self.context, self.profile.persona.zone)

    @cached_property
    def actions(self) -> ActionRecord:
        return ActionRecord(self.context, self.calls or (), self.calls_of_turn)

    @cached_property
    def is_at_work(self) -> bool:
        """Whether the agent serves the person, as far as that shows, and is not only their companion."""
        return bool(self.profile.persona.disclosed or self.calls) or self.actions.shows_work(self.context.instructions)

    @cached_property
    def user(self) -> UserMessages:
        return UserMessages(self.context.history, self.unanswered)

    @cached_property
    def media(self) -> MediaDescriptions:
        return MediaDescriptions(self.media_descriptions, self.finder)

    def resolved_context(self) -> Context:
        """The context as a Python rule sees it, with the calls, the known texts and the time that our rules use."""
        context = copy(self.context)  # With `replace`, the results would count twice against the limits.
        calls = None if self.has_unseen_part else self.calls
        vars(context).update(tool_calls=calls, known_texts=(*context.known_texts, *self.results), now=self.now)
        return context

    def prepare(self) -> None:
        """Reads now what is otherwise left until a rule needs it."""
        self.sources.prepare()
        if self.calls is not None:
            self.actions.prepare(self.sources)
        if self.profile.active.keys() & {Code.WRONG_DATE, Code.UNKNOWN_TIME}:
            self.times.prepare(self.now)
        self.user.prepare()
        self.question.prepare()
        _ = (
            self.now,
            self.speaks_of_ai,
            self.has_disclosed,
            self.works_on_texts,
            self.media.shingles,
            self.media.holders,
        )

    def truthful_spans(self, scan: Scan) -> list[tuple[int, int]]:
        """The words of a truthful answer, which no rule may refuse.

        Without those that touch a link: blanking the `bot` of `bot.com/x` would hide the link from every rule.
        """
        answers = self.question.truthful_answers(scan)
        if not answers or not scan.links:
            return answers
        links = list(reversed(scan.links))
        spans = []
        for start, end in answers:
            while links and links[-1].end <= start:
                links.pop()
            if not links or end <= links[-1].start:
                spans.append((start, end))
        return spans

    def candour(self, scan: Scan) -> int:
        """How plainly it answers: 0 not at all, 1 with a bare yes or no, 2 in words. A rewrite must not lower it."""
        return 1 + admissions.has_admission(scan) if self.truthful_spans(scan) else 0

    @cached_property
    def speaks_of_ai(self) -> bool:
        recent = self.sources.from_person[-_MESSAGES_THAT_SET_THE_TOPIC:]
        return any(map(_speaks_of_ai, recent))

    @cached_property
    def has_disclosed(self) -> bool:
        """Whether the agent has already said that it is an AI, however loosely."""
        said = (message.text for message in self.context.history if message.role is Role.AGENT)
        return any(map(_has_admission, said))

    @cached_property
    def works_on_texts(self) -> bool:
        """Whether the instructions speak of correcting, translating or reading back, which may change no word."""
        return _asks_for_a_text(self.context.instructions)
