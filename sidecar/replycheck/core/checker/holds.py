"""What the acting rules of one rulebook make a stream hold back, gathered once."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from replycheck.core.checker.rule_set import ActiveRule
from replycheck.core.context.profile import Profile
from replycheck.core.languages.patterns.openings import Openings
from replycheck.core.languages.phrasebook import Phrasebook
from replycheck.core.model.codes import Severity
from replycheck.core.rules.base import UNBOUNDED, Hold, Trigger
from replycheck.core.text import Counter, PhraseTable, Scan
from replycheck.core.text.patterns import PatternHolder

Holder = Callable[[Scan], int]  # It gives where a fault may have started, or else the text's length.

_DECORATION = "#>*_([ "  # These may decorate a label, and are a part of its span.
_OPEN_SENTENCE = r"(?:\A|(?<=[.!?…]\s)|(?<=[\n。！？]))(?:(?![.!?…]\s)[^\n。！？])*+\Z"
_pattern_holder = lru_cache(maxsize=32)(PatternHolder)


@lru_cache(maxsize=16)
def _openings(phrasebooks: tuple[Phrasebook, ...]) -> Openings:
    return Openings(pattern.tree for each in phrasebooks for pattern in each.patterns)


class _CueHolder:
    def __init__(self, groups: tuple[tuple[tuple[str, ...], str], ...]) -> None:
        self._all = PhraseTable()
        self._groups = [(PhraseTable(), re.compile(is_open).match) for _, is_open in groups]
        for index, (cues, _) in enumerate(groups):
            for cue in cues:
                self._all.add_cue(cue, index)
                self._groups[index][0].add_cue(cue, 0)

    def held_from(self, scan: Scan) -> int:
        text, held = scan.text, self._all.held_from(scan)
        if triggered := self._all.cues_in(scan):
            for index, (table, is_open) in enumerate(self._groups):
                if triggered >> index & 1:
                    held = min([held, *(start for start in table.cue_starts(scan) if is_open(text, start))])
        return held if held == len(text) else held - len(text[len(text[:held].rstrip(_DECORATION)) : held].lstrip())


_cue_holder = lru_cache(maxsize=32)(_CueHolder)


def _derived_hold(trigger: Trigger, has_cues: bool) -> Hold:
    """The hold of a rule that declares none, besides the terms, patterns and counts that `Holds` takes as they are.

    A cue, a phrase or a shape may stand anywhere in a fault, so the sentence is held. The other triggers do not tell
    where a fault lies, so everything is.
    """
    is_anywhere = trigger.always or trigger.asked or trigger.media or trigger.repeated_run or trigger.directive_run
    is_at_an_end = trigger.later_opening or trigger.open_end
    if is_anywhere or is_at_an_end or trigger.fit or any(bound.min_count or bound.dense for bound in trigger.bounds):
        return Hold(characters=UNBOUNDED)
    return Hold(_OPEN_SENTENCE if has_cues or trigger.phrases or trigger.shapes else "")


class Holds:
    """The holds of all the acting rules, merged into as few searches as possible."""

    def __init__(self, profile: Profile, rules: Mapping[int, ActiveRule], asked_if_ai: bool) -> None:
        every: list[Hold] = []
        triggers: list[Trigger] = []  # Those from which a hold is derived.
        self.rules: dict[int, ActiveRule] = {}  # Those that are run on the text so far.
        self.rereads: dict[int, ActiveRule] = {}  # Those of them that may read the bubble from its start.
        for bit, (rule, severity, check) in rules.items():
            if severity <= Severity.SHADOW or rule.needs_whole:
                continue
            if rule.hold:
                every.append(hold := rule.hold(profile, asked_if_ai))
            else:
                triggers.append(trigger := rule.trigger_for(profile))
                every.append(hold := _derived_hold(trigger, bool(rule.cues)))
                if not rule.cues and hold == Hold() and trigger == Trigger(trigger.bounds):
                    continue  # The stream counts for itself, since a check would see only the text's end.
            self.rules[bit] = ActiveRule(rule, severity, hold.partial_check or check)
            if hold.reread:
                self.rereads[bit] = ActiveRule(rule, severity, hold.reread)
        self.mask = sum(self.rules)
        self.rereading = {each.rule.code: bit for bit, each in self.rereads.items()}
        bounds = [bound for each in triggers for bound in each.bounds if bound.max_count < UNBOUNDED]
        self.counts = [bound for bound in bounds if bound.counter is not Counter.CHARACTERS]
        self.max_length = min((each.max_count for each in bounds if each not in self.counts), default=UNBOUNDED)
        self.characters = max((hold.characters for hold in every), default=0)
        self.runs = list(dict.fromkeys(hold.runs for hold in every if hold.runs))
        self.openings = [hold.opening for hold in every if hold.opening]
        self.reads_markup = any(each.terms is not None for each in triggers)
        unfinished = "|".join(hold.unfinished for hold in every if hold.unfinished)
        self.unfinished = re.compile(unfinished).search if unfinished else None

        self.across: list[Holder] = []  # These are for faults that may start in the bubble before.
        if self.reads_markup:
            self.across.append(profile.banwords.holder.held_from)
        if phrasebooks := tuple(each for hold in every for each in hold.phrases):
            self.across.append(_openings(phrasebooks).held_from)
        patterns = (pattern for each in triggers for pattern in each.patterns)
        if beginnings := sorted({*filter(None, (each.beginnings() for each in patterns))}):
            self.across.append(_pattern_holder(tuple(beginnings)).held_from)
        self.within = list(self.across)
        if cues := tuple((tuple(cues), is_open) for hold in every for cues, is_open in hold.cues):
            self.within.append(_cue_holder(cues).held_from)
