"""The checker in force, kept up to date with its folder."""

import logging
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from replycheck.core.checker.checker import Checker
from replycheck.core.config.folder import Contents
from replycheck.core.model.errors import ConfigError, Problem
from replycheck.core.rules.kinds.functions import RuleFunction
from replycheck.engine import offload
from replycheck.engine.reload.losses import Losses
from replycheck.engine.reload.sources import Sources
from replycheck.engine.reload.watcher import Watcher

log = logging.getLogger(__name__)


def _unstable_warning(name: str) -> Problem:
    return Problem(name, None, "keeps changing, so it is not reloaded until it stays still; the other files are")


class LiveChecker:
    """The checker in force. A reload compiles a new one in the watcher's thread, and swaps `current`."""

    def __init__(
        self, folder: Path | None, rule_modules: Sequence[str] = (), functions: Iterable[RuleFunction] = ()
    ) -> None:
        """Loads the folder, or the defaults if there is none. Raises ConfigError for a broken folder or module."""
        self.folder = folder
        self.sources = Sources(folder, rule_modules)
        self._watcher = Watcher(self.sources, self._on_change) if folder or rule_modules else None
        self.lock = threading.Lock()  # no reload runs while it is held
        self.current = Checker(self.sources.read(), rules=functions)
        self.max_lines = self.current.contents.lines  # of any configuration so far, from the start of its compiling
        self.max_forms = self.current.lists.form_count  # the terms that inflection has added to those lines
        self.losses = Losses()
        self.last_error = ""  # of the latest reload; empty if it worked
        self.broken_files: list[str] = []  # those that `last_error` is about
        self.reloads = Counter({"ok": 0, "failed": 0})
        self._warned_unstable: frozenset[str] = frozenset()
        self._announce()

    @property
    def unstable(self) -> frozenset[str]:
        return self._watcher.unstable if self._watcher else frozenset()

    @property
    def warnings(self) -> list[Problem]:
        return [*map(_unstable_warning, sorted(self.unstable)), *self.losses.warnings(), *self.current.config.warnings]

    def start(self) -> None:
        if self._watcher:
            self._watcher.start()

    def stop(self) -> None:
        if self._watcher:
            self._watcher.stop()

    def read(self, changing: Collection[str] = ()) -> Contents:
        """What the folder holds, but the version in force of a file that is changing. Raises ConfigError."""
        return self.sources.read_keeping({*changing, *self.unstable}, self.current.contents)

    def reload(self, changing: Collection[str] = ()) -> None:
        """Puts the folder in force. It never raises: a broken edit keeps the last good checker."""
        with self.lock:
            try:
                contents = self.read(changing)
                if contents != self.current.contents:
                    self.adopt(self.compile(contents))
                elif self.last_error:
                    log.info("the folder is valid again; revision %s stays in force", self.current.revision)
                self.note_problems(())
            except ConfigError as error:
                self.note_problems(error.problems)
                self.reloads["failed"] += 1
                for problem in error.problems:
                    log.error("%s (revision %s stays in force)", problem, self.current.revision)
            except Exception as error:
                self.last_error, self.broken_files = f"the reload failed: {type(error).__name__}", []
                self.reloads["failed"] += 1
                log.exception("%s (revision %s stays in force)", self.last_error, self.current.revision)

    def note_problems(self, problems: Sequence[Problem]) -> None:
        """What keeps the folder from coming into force."""
        self.broken_files = sorted({problem.file for problem in problems})
        self.last_error = "\n".join(map(str, problems))

    def compile(self, contents: Contents) -> Checker:
        """Builds the checker of these contents. Raises ConfigError. Call it, and `adopt`, with `lock` held."""
        contents = contents.with_cache()
        self.max_lines = max(self.max_lines, contents.lines)
        with offload.SWITCH_INTERVAL.shortened():
            checker = self.current.with_contents(contents)
        self.max_forms = max(self.max_forms, checker.lists.form_count)
        return checker

    def adopt(self, checker: Checker, deleted_sets: Collection[str] = ()) -> None:
        """Puts in force the checker of what the folder now holds. A set that was deleted by name is no loss."""
        self.note_problems(())
        if checker.contents != self.current.contents:
            lost = self.losses.note(self.current.config.banword_sets, checker.config.banword_sets, deleted_sets)
            self.current = checker
            self.reloads["ok"] += 1
            self._announce()
            for warning in lost:
                log.warning("%s", warning)

    def _on_change(self, changing: frozenset[str]) -> None:
        for name in sorted(self.unstable - self._warned_unstable):
            log.warning("%s", _unstable_warning(name))
        self._warned_unstable = self.unstable
        self.reload(changing)

    def _announce(self) -> None:
        config = self.current.config
        terms = sum(each.size for each in config.banword_sets.values())
        log.info("revision %s: %d personas, %d banword lines", config.revision, len(config.personas), terms)
        for warning in config.warnings:
            log.warning("%s", warning)
