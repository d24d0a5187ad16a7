"""Noticing that the folder has changed, and that the change is complete.

It polls. File events miss ConfigMap swaps on some mounts and all changes on others, so a watcher needs a
poll behind it anyway; and one `stat` per file is all that a poll costs.
"""

import threading
import time
from collections.abc import Callable, Mapping

from replycheck.config.folder import Stamp

POLL_SECONDS = 0.05
QUIET_SECONDS = 0.2
# An editor that saves in place, or by delete and create, passes through these states.
QUIET_SECONDS_AFTER_LOSS = 0.6

Stamps = Mapping[str, Stamp | None]


def _may_be_half_saved(old: Stamp, new: Stamp | None) -> bool:
    """Gone, emptied, or shortened in place."""
    if new is None or not new.size:
        return old.size > 0
    return new.inode == old.inode and new.size < old.size


def _lost_content(before: Stamps, now: Stamps) -> bool:
    return any(old and _may_be_half_saved(old, now.get(name)) for name, old in before.items())


class Watcher:
    """Calls `on_change` from its own thread. Make it before the first read, so that no edit falls between."""

    def __init__(self, read_stamps: Callable[[], Stamps], on_change: Callable[[], None]) -> None:
        self._read_stamps = read_stamps
        self._on_change = on_change
        self._reported = read_stamps()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="config-watcher", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def _watch(self) -> None:
        latest, changed_at = self._reported, 0.0
        while not self._stopping.wait(POLL_SECONDS):
            now = self._read_stamps()
            if now != latest:
                latest, changed_at = now, time.monotonic()
            elif now != self._reported:
                quiet = QUIET_SECONDS_AFTER_LOSS if _lost_content(self._reported, now) else QUIET_SECONDS
                if time.monotonic() - changed_at >= quiet:
                    self._reported = now
                    self._on_change()
