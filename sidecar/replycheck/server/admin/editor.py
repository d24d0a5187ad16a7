"""Changes to the configuration folder. Each blocks while it compiles, and is in force when it returns.

The exception is the mending of one among several broken files, which is in force once they all load.
"""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from replycheck.core.checker import Checker
from replycheck.core.config.decoding import decode
from replycheck.core.config.folder import BANWORDS, PERSONA, RULE, SETTINGS, Contents, split_name
from replycheck.core.config.parsing import parse_settings
from replycheck.core.model.codes import Code
from replycheck.core.model.errors import ConfigError, InvalidInputError, PreconditionError, Problem, StaleRevisionError
from replycheck.engine.reload.live import LiveChecker
from replycheck.server.admin import persona_file, rule_file, settings_file
from replycheck.server.admin.named_files import existing_file, files_by_name, new_file, why_needed
from replycheck.server.admin.writing import remove_stale_drafts, replace_file, why_read_only

log = logging.getLogger(__name__)

_MEND_IT_FIRST = "the folder holds an edit that does not load; mend it first"

Files = Mapping[str, bytes | None]  # They are written in this order, and None deletes one.


class ConfigChange(NamedTuple):
    revision: str  # in force
    warnings: list[Problem]  # about the file, or new
    checker: Checker  # that the change was validated with


class _Edit(NamedTuple):
    folder: Path
    before: Contents  # which may be ahead of the checker in force
    has_revision: bool  # the caller named that of `before`


class Editor:
    """An empty `expected_revision` stands for whatever the folder holds. A `kind` is BANWORDS, PERSONA or RULE."""

    def __init__(self, live: LiveChecker) -> None:
        self._live = live
        if live.folder:
            _tidy(live.folder)

    def on_disk(self) -> Contents:
        try:
            return self._live.read()
        except ConfigError as error:
            raise PreconditionError(f"{_MEND_IT_FIRST}: {error}") from None

    def update_settings(self, changes: Mapping[str, object], expected_revision: str = "") -> ConfigChange:
        with self._editing(expected_revision) as edit:
            checker, file = self._require_valid(edit.before), _settings_file(edit.before)

            def settings_with(keys: Mapping[str, object]) -> Files:
                return _rewritten(
                    edit.before, file, lambda text: settings_file.changed(text, keys, checker.rules.levels)
                )

            files = dict(settings_with(changes))  # This also validates them.
            others, levels = rule_file.split_levels(changes, checker.config)
            if levels:
                files = {}
                for code, level in levels.items():
                    if (rule := checker.config.rules[code]).keys.level is not level:
                        files |= _rewritten(edit.before, rule.file, partial(rule_file.with_level, level=level))
                files |= settings_with(others)
            return self._replace(edit, file, files)

    def reset_settings(self, expected_revision: str = "") -> ConfigChange:
        return self.update_settings(settings_file.RESET, expected_revision)

    def update_persona(self, name: str, changes: Mapping[str, object], expected_revision: str = "") -> ConfigChange:
        with self._editing(expected_revision) as edit:
            file = existing_file(edit.before, PERSONA, name)
            codes = self._require_valid(edit.before).rules
            files = _rewritten(edit.before, file, lambda text: persona_file.changed(text, changes, codes))
            return self._replace(edit, file, files)

    def put(self, kind: str, name: str, text: str, expected_revision: str = "") -> ConfigChange:
        with self._editing(expected_revision) as edit:
            file = files_by_name(edit.before, kind).get(name) or new_file(edit.before, kind, name)
            files: Files = {file: (text if text.endswith("\n") or not text else text + "\n").encode()}
            if kind != RULE or not (code := self._own_code(file)):
                return self._replace(edit, file, files)
            # Only an edit of the level itself may undo the one in the settings.
            if rule_file.stated_level(text) != rule_file.stated_level(self._live.current.config.rules[code].text):
                files = {**files, **_settings_edit(edit.before, partial(rule_file.without_level, code=code))}
            change = self._replace(edit, file, files)
            return change._replace(warnings=[*change.warnings, *_overruled(change.checker, code)])

    def delete(self, kind: str, name: str, expected_revision: str = "") -> ConfigChange:
        with self._editing(expected_revision) as edit:
            file = existing_file(edit.before, kind, name)
            code = self._own_code(file)
            files = _settings_edit(edit.before, partial(rule_file.without_rule, code=code)) if code else {}
            return self._replace(edit, file, {**files, file: None}, lambda error: why_needed(kind, name, error))

    def _own_code(self, file: str) -> Code | None:
        """The code of a rule file in force, unless a built-in rule has its name."""
        rules = self._live.current.config.rules
        return next((code for code, rule in rules.items() if rule.file == file and rule.named == code), None)

    @contextmanager
    def _editing(self, expected_revision: str) -> Iterator[_Edit]:
        folder = self._live.folder
        if (reason := why_read_only(folder)) or folder is None:
            raise PreconditionError(reason)
        with self._live.lock:
            before = self.on_disk()
            if expected_revision and expected_revision != before.revision:
                if expected_revision == self._live.current.revision:
                    self._require_valid(before)  # or reading again would never help
                raise StaleRevisionError(f"the configuration is at revision {before.revision}; read it again")
            yield _Edit(folder, before, bool(expected_revision))

    def _replace(
        self, edit: _Edit, file: str, files: Files, explain: Callable[[ConfigError], str] = str
    ) -> ConfigChange:
        """Compile what the folder is about to hold, and only then write it. `file` is the one that was asked for."""
        try:
            checker, still_broken = self._compile(edit, file, files)
        except ConfigError as error:
            raise InvalidInputError(f"nothing was changed: {explain(error)}") from None
        if self.on_disk().revision != edit.before.revision:  # a long list takes a while to compile
            raise StaleRevisionError("the folder changed meanwhile; read it again")
        _write(edit, {name: data for name, data in files.items() if data != edit.before.files.get(name)})
        if still_broken:
            self._live.note_problems(still_broken)
            waiting = f"the change is saved, but not in force until you mend {', '.join(self._live.broken_files)}"
            return ConfigChange(self._live.current.revision, [Problem(file, None, waiting), *still_broken], checker)
        earlier = self._live.warnings
        name, kind = split_name(file) or ("", "")
        self._live.adopt(checker, deleted_sets=[name] if files[file] is None and kind == BANWORDS else [])
        warnings = [each for each in self._live.warnings if each.file == file or each not in earlier]
        return ConfigChange(checker.revision, warnings, checker)

    def _compile(self, edit: _Edit, file: str, files: Files) -> tuple[Checker, tuple[Problem, ...]]:
        """The checker, with the problems of the files that stay broken.

        Raises ConfigError if the change is at fault.
        """
        try:
            return self._live.compile(_with(edit.before, files)), ()
        except ConfigError as error:
            if any(problem.file == file for problem in error.problems):
                raise
            if (loadable := self._loadable(edit.before)) == edit.before:
                raise
            others = error
        if loadable.files.get(file) == edit.before.files.get(file):  # it is not among the broken ones
            self._require_valid(edit.before)
        checker = self._live.compile(_with(loadable, files))
        if not edit.has_revision:  # this caller takes success to mean that the change is in force
            raise _broken(edit.before, others)
        return checker, others.problems

    def _loadable(self, contents: Contents) -> Contents:
        """The contents with each broken file as it is in force, or left out if it never was."""
        in_force = self._live.current.contents
        while contents != in_force:
            try:
                self._live.compile(contents)
                break
            except ConfigError as error:
                restored = _with(contents, {each.file: in_force.files.get(each.file) for each in error.problems})
                contents = in_force if restored == contents else restored
        return contents

    def _require_valid(self, contents: Contents) -> Checker:
        try:
            return self._live.current if contents == self._live.current.contents else self._live.compile(contents)
        except ConfigError as error:
            raise _broken(contents, error) from None


def _broken(contents: Contents, error: ConfigError) -> PreconditionError:
    return PreconditionError(
        f"{_MEND_IT_FIRST}: {error}\nEdit the folder, or put or delete one broken set, persona or rule at a time, "
        f"giving the revision on disk, which is now {contents.revision}"
    )


def _settings_file(contents: Contents) -> str:
    return files_by_name(contents, SETTINGS).get("", SETTINGS)


def _rewritten(contents: Contents, file: str, changed: Callable[[str], str]) -> dict[str, bytes | None]:
    """The file keeps its line ends, and its very bytes if nothing changes."""
    data = contents.files.get(file)
    text = decode(data or b"").text
    if (written := changed(text)) != text:
        data = (written.replace("\n", "\r\n") if b"\r" in (data or b"") else written).encode()
    return {file: data}


def _settings_edit(contents: Contents, changed: Callable[[str], str]) -> Files:
    """Settings that do not load are left alone."""
    try:
        parse_settings(contents)
    except ConfigError:
        return {}
    return _rewritten(contents, _settings_file(contents), changed)


def _overruled(checker: Checker, code: Code) -> Iterator[Problem]:
    rule, level = checker.config.rules[code], checker.settings.codes.get(code)
    if level not in (None, rule.keys.level):
        advice = "change the level here or with `replycheck settings set`, which removes that entry"
        yield Problem(rule.file, None, f"its level has no effect, since settings.toml sets one for {code}; {advice}")


def _write(edit: _Edit, files: Files) -> None:
    """If one file cannot be written, those before it are put back."""
    if files:
        _tidy(edit.folder)
    written: list[str] = []
    try:
        for file, data in files.items():
            replace_file(edit.folder, file, data)
            written.append(file)
    except PreconditionError:
        for file in reversed(written):
            with suppress(PreconditionError):
                replace_file(edit.folder, file, edit.before.files.get(file))
        raise
    for file, data in files.items():
        log.info("%s was %s through the admin service", file, "deleted" if data is None else "written")


def _with(contents: Contents, changes: Files) -> Contents:
    files = sorted({**contents.files, **changes}.items())
    return contents._replace(files={file: data for file, data in files if data is not None})


def _tidy(folder: Path) -> None:
    for name in remove_stale_drafts(folder):
        log.info("removed %s, which an interrupted admin write had left", name)
