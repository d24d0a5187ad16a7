"""Noticing that the folder has changed.

The folder's own stamp shows any file that comes, goes or is replaced, and a notification shows a write in place.
Some mounts give neither, so every file is also swept with `stat`, as often as a small share of a core allows.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from replycheck.core.config.folder import is_ours
from replycheck.engine.reload.debounce import Debouncer
from replycheck.engine.reload.sources import Sources

if TYPE_CHECKING:
    from watchfiles._rust_notify import RustNotify

# With nothing going on, and while a change is debounced.
_IDLE_SECONDS, _BUSY_SECONDS = 0.1, 0.05
_IDLE_SHARE, _BUSY_SHARE = 0.002, 0.1  # of one core, for sweeps
_MAX_PAUSE_SECONDS = 5.0


class Notifications:
    """The system's notifications of writes in a folder. They are only a hint: with inotify exhausted, none comes.

    This is the backend that watchfiles documents for direct use. Its `watch` would log each write to any file of the
    folder, which may hold our own log, and lets environment variables turn on polling.
    """

    def __init__(self) -> None:
        self._backend: RustNotify | None = None

    @property
    def is_open(self) -> bool:
        return self._backend is not None

    def follow(self, folder: Path) -> None:
        """Watches the folder that the path now leads to."""
        from watchfiles._rust_notify import RustNotify

        self.close()
        with suppress(OSError, RuntimeError, UnicodeError):
            self._backend = RustNotify(
                [os.path.realpath(folder)],
                debug=False,
                force_polling=False,
                poll_delay_ms=int(_MAX_PAUSE_SECONDS * 1000),
                recursive=False,
                ignore_permission_denied=False,
            )

    def has_news(self) -> bool:
        """Whether a configuration file may have been written since the last call."""
        if self._backend is None:
            return False
        try:
            changes = self._backend.watch(debounce_ms=1, step_ms=1, timeout_ms=1, stop_event=None)
        except (OSError, RuntimeError):  # A file name that is not UTF-8 ends the watch.
            self.close()
            return True
        return isinstance(changes, set) and any(is_ours(Path(path).name or ".") for _, path in changes)

    def close(self) -> None:
        if self._backend is not None:
            self._backend.close()
            self._backend = None


class Watcher:
    """Calls `on_change` from its own thread, with the files that are still changing.

    Make it before the first read, so that no edit falls between.
    """

    def __init__(self, sources: Sources, on_change: Callable[[frozenset[str]], None]) -> None:
        self._sources = sources
        self._on_change = on_change
        self._debouncer = Debouncer(sources.stamps())
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="config-watcher", daemon=True)

    @property
    def unstable(self) -> frozenset[str]:
        """The files that never stay still for long enough to be read."""
        return self._debouncer.unstable

    def start(self) -> None:
        import watchfiles  # noqa: F401 (In the thread, the import would slow the first calls.)

        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        with closing(Notifications()) as notifications:
            self._watch(notifications)

    def _watch(self, notifications: Notifications) -> None:
        sources, debouncer = self._sources, self._debouncer
        swept_at_stamp, next_sweep = None, 0.0
        costs = deque([0.0], maxlen=3)  # the least counts, so that a garbage collection slows nothing
        while not self._stopping.wait(_BUSY_SECONDS if debouncer.is_waiting else _IDLE_SECONDS):
            folder_stamp = sources.folder_stamp()
            if not notifications.has_news() and folder_stamp == swept_at_stamp and time.monotonic() < next_sweep:
                continue
            if sources.folder and (folder_stamp != swept_at_stamp or not notifications.is_open):
                notifications.follow(sources.folder)
            swept_at_stamp, started = folder_stamp, time.thread_time()
            changing = debouncer.note(sources.stamps(), time.monotonic())
            costs.append(time.thread_time() - started)
            share = _BUSY_SHARE if debouncer.is_waiting else _IDLE_SHARE
            next_sweep = time.monotonic() + min(min(costs) / share, _MAX_PAUSE_SECONDS)
            if changing is not None:
                self._on_change(changing)
