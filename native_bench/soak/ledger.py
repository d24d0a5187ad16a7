"""What a run has seen, and which promises were broken."""

import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum

_SHOWN = 5  # of each kind


class Breach(Enum):
    ANSWER = "answers missing, extra, out of order or wrong"
    STATUS = "statuses that the protocol does not give"
    HANG = "calls that hung"
    JUDGE = "failed judges or probes read as clean"
    TEXT = "texts seen by another call"
    REVISION = "answers that mix revisions, or use a broken or outdated one"
    LOG = "tracebacks and unexpected errors in the log"
    SOAK = "failures of the soak itself"


class BreachError(Exception):
    def __init__(self, kind: Breach, detail: str) -> None:
        super().__init__(detail)
        self.kind = kind


def expect(condition: object, kind: Breach, what: str, *evidence: object) -> None:
    if not condition:
        raise BreachError(kind, " | ".join(" ".join(str(each).split())[:1500] for each in (what, *evidence)))


class Ledger:
    def __init__(self) -> None:
        self.breaches: Counter[Breach] = Counter()
        self.seen: Counter[tuple[str, str]] = Counter()  # by topic, then by name

    def note(self, topic: str, name: str) -> None:
        self.seen[topic, name] += 1

    def about(self, topic: str) -> dict[str, int]:
        return {name: count for (each, name), count in self.seen.most_common() if each == topic}

    @contextmanager
    def watching(self, who: str) -> Iterator[None]:
        """Counts what the block raises, and lets the run go on."""
        try:
            yield
        except BreachError as error:
            self._add(error.kind, f"{who}: {error}")
        except Exception:
            self._add(Breach.SOAK, f"{who}: {traceback.format_exc()}")

    def _add(self, kind: Breach, detail: str) -> None:
        self.breaches[kind] += 1
        if self.breaches[kind] <= _SHOWN:
            print(f"BREACH {kind.name}, {detail}", file=sys.stderr, flush=True)
