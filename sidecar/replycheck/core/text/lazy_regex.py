"""Regular expressions that are compiled when first used, so that importing stays quick."""

import re
from collections.abc import Callable

from replycheck.core.model.lazy import cached_property


class LazyRegex:
    def __init__(self, source: str | Callable[[], str], flags: re.RegexFlag = re.NOFLAG) -> None:
        self._source, self._flags = source, flags
        LAZY_PATTERNS.append(self)

    @cached_property
    def re(self) -> re.Pattern[str]:
        return re.compile(self._source if isinstance(self._source, str) else self._source(), self._flags)


LAZY_PATTERNS: list[LazyRegex] = []  # The warm-up compiles them all.
