"""Conversations checked on every core, in their order and a few at a time."""

import os
import signal
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from multiprocessing import get_context

from replycheck.cli.auditing.checking import Audited, AuditOptions, audit
from replycheck.cli.auditing.transcripts import Transcript
from replycheck.core.checker import Checker
from replycheck.core.config.folder import Contents
from replycheck.core.model.errors import PreconditionError

_MESSAGES_PER_BATCH = 500
_BATCHES_PER_WORKER = 3
_MIN_BATCHES = 4  # Fewer are checked sooner than a process starts.

_state: tuple[Checker, AuditOptions]  # It is set in each worker.


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def audit_all(
    checker: Checker, transcripts: Iterable[Transcript], options: AuditOptions, workers: int
) -> Iterator[tuple[Transcript, Audited]]:
    batches = _batches(transcripts)
    first = list(islice(batches, _MIN_BATCHES))
    if workers == 1 or len(first) < _MIN_BATCHES:
        yield from ((each, audit(checker, each, options)) for batch in chain(first, batches) for each in batch)
        return
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start, (checker.contents, options))
    waiting: deque[tuple[list[Transcript], Future[list[Audited]]]] = deque()
    unsent = chain(first, batches)
    try:
        while True:
            room = workers * _BATCHES_PER_WORKER - len(waiting)
            waiting += ((batch, pool.submit(_audit_batch, batch)) for batch in islice(unsent, room))
            if not waiting:
                return
            batch, results = waiting.popleft()
            yield from zip(batch, results.result(), strict=True)
    except BrokenProcessPool:
        raise PreconditionError("a worker process died, perhaps for lack of memory; try --workers 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(transcripts: Iterable[Transcript]) -> Iterator[list[Transcript]]:
    batch, messages = [], 0
    for each in transcripts:
        batch.append(each)
        messages += len(each.messages) + 1
        if messages >= _MESSAGES_PER_BATCH:
            yield batch
            batch, messages = [], 0
    if batch:
        yield batch


def _start(contents: Contents, options: AuditOptions) -> None:
    global _state
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The main process ends the workers.
    _state = Checker(contents), options


def _audit_batch(batch: list[Transcript]) -> list[Audited]:
    checker, options = _state
    return [audit(checker, each, options) for each in batch]
