"""The active rules of one profile, and the native gate that wakes them."""

from collections.abc import Iterator
from functools import lru_cache

from replycheck.context.profile import Profile
from replycheck.model.codes import Severity
from replycheck.rules import RULES
from replycheck.rules.base import Rule, Trigger
from replycheck.text import Gate, PhraseTable

_LOCAL_RULES = [rule for rule in RULES.values() if rule.check]


@lru_cache(maxsize=1)
def _cues() -> PhraseTable:
    table = PhraseTable()
    for place, rule in enumerate(_LOCAL_RULES):
        for cue in rule.cues:
            table.add_cue(cue, place)
    return table


class Rulebook:
    """A set of rules is a mask: each local rule has one bit."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.gate = Gate(_cues())
        self.every_rule = self.on_media = self.on_asked = 0
        self._by_bit: dict[int, tuple[Rule, Severity]] = {}
        for place, rule in enumerate(_LOCAL_RULES):
            if profile.settings.enable and rule.code in profile.active:
                self._by_bit[1 << place] = rule, profile.active[rule.code]
                self._arm(1 << place, rule.trigger(profile))

    def _arm(self, bit: int, trigger: Trigger) -> None:
        gate = self.gate
        self.every_rule |= bit
        gate.on_cue |= bit
        for bound in trigger.bounds:
            gate.on_count(bit, *bound)
        if trigger.scripts_outside:
            gate.on_other_script(bit, trigger.scripts_outside)
        if trigger.test:
            gate.on_test(bit, trigger.test)
        gate.on_repeat |= bit * trigger.repeated_run
        gate.on_directive |= bit * trigger.directive_run
        self.on_media |= bit * trigger.media
        self.on_asked |= bit * trigger.asked

    def rules(self, mask: int) -> Iterator[tuple[Rule, Severity]]:
        while mask:
            lowest = mask & -mask
            yield self._by_bit[lowest]
            mask ^= lowest
