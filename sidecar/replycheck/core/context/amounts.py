"""The amounts of a conversation."""

from collections.abc import Sequence

from replycheck.core.context.sources import SourceIndex, ValueKind
from replycheck.core.entities.derived_amounts import MessageAmounts, message_amounts_in
from replycheck.core.entities.source_amounts import SourceAmounts, Values, source_amounts_in, union_of
from replycheck.core.model.context import Message
from replycheck.core.model.lazy import cached_property

LAST_MESSAGES = 6  # The amounts of so many messages may be worked from, whoever wrote them.
MESSAGE_END = 4_000  # Of a longer message, only so many characters are.
AMOUNTS = ValueKind(source_amounts_in)


class KnownAmounts:
    def __init__(self, sources: SourceIndex, history: Sequence[Message]) -> None:
        self._sources, self._history = sources, history

    def prepare(self) -> None:
        _ = self.values

    @cached_property
    def given(self) -> list[SourceAmounts]:
        return list(map(AMOUNTS.of, self._sources.written(AMOUNTS.origins)))

    @cached_property
    def recent(self) -> list[MessageAmounts]:
        return [message_amounts_in(each.text[-MESSAGE_END:]) for each in self._history[-LAST_MESSAGES:]]

    @cached_property
    def values(self) -> Values:
        return union_of([*(each.values for each in self.given), *(each.values for each in self.recent)])
