"""Changes to the configuration folder. Each blocks while it compiles, and is in force when it returns."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from replycheck.admin import settings_file
from replycheck.checker import Checker
from replycheck.checker.live import LiveChecker
from replycheck.config.decoding import decode
from replycheck.config.folder import BANWORDS, SETTINGS, Contents, split_name
from replycheck.config.writing import remove_stale_drafts, replace_file, why_read_only
from replycheck.model.errors import (
    ConfigError,
    FieldError,
    InvalidInputError,
    NotFoundError,
    PreconditionError,
    StaleRevisionError,
    shown,
    suggest,
)

log = logging.getLogger(__name__)

_NAME = re.compile(r"\w[\w-]*(?:\.[\w-]+)*")
_LONGEST_NAME = 60


def banword_text(checker: Checker, name: str) -> str:
    if name not in checker.config.banword_sets:
        raise _no_such_set(checker, name)
    return decode(checker.config.banword_sets[name].data).text


def _no_such_set(checker: Checker, name: str) -> NotFoundError:
    return NotFoundError(f"no banword set {shown(name)}; {suggest(name, checker.config.banword_sets)}")


@contextmanager
def _blaming_the_folder() -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        raise PreconditionError(f"the folder holds an edit that does not load; mend it first: {error}") from None


class Editor:
    """An empty `expected_revision` stands for whatever the folder holds."""

    def __init__(self, live: LiveChecker) -> None:
        self._live = live
        if live.folder:
            _tidy(live.folder)

    def update_settings(self, changes: Mapping[str, object], expected_revision: str = "") -> Checker:
        with self._editing(expected_revision) as (folder, before):
            levels = self._require_valid(before).rules.levels
            file = _file_of(before, "", SETTINGS)
            data = before.files.get(file)
            text = decode(data or b"").text
            if (written := settings_file.changed(text, changes, levels)) != text:
                data = (written.replace("\n", "\r\n") if b"\r" in (data or b"") else written).encode()
            return self._replace(folder, before, file, data)

    def reset_settings(self, expected_revision: str = "") -> Checker:
        return self.update_settings(settings_file.RESET, expected_revision)

    def put_banwords(self, name: str, text: str, expected_revision: str = "") -> Checker:
        with self._editing(expected_revision) as (folder, before):
            if (file := _file_of(before, name, BANWORDS)) not in before.files:
                _require_fit_name(name, before)
            data = (text if text.endswith("\n") or not text else text + "\n").encode()
            return self._replace(folder, before, file, data)

    def delete_banwords(self, name: str, expected_revision: str = "") -> Checker:
        with self._editing(expected_revision) as (folder, before):
            if (file := _file_of(before, name, BANWORDS)) not in before.files:
                raise _no_such_set(self._live.current, name)
            try:
                return self._replace(folder, before, file, None, deleted_sets=[name])
            except InvalidInputError:
                personas = self._live.current.config.personas
                if not (users := [each for each, persona in personas.items() if name in persona.banword_sets]):
                    raise
                raise InvalidInputError(
                    f"nothing was changed: {shown(name)} is among the banword_sets of {', '.join(users)}"
                ) from None

    @contextmanager
    def _editing(self, expected_revision: str) -> Iterator[tuple[Path, Contents]]:
        """The folder and what it holds, which may be ahead of the checker in force."""
        folder = self._live.folder
        if (reason := why_read_only(folder)) or folder is None:
            raise PreconditionError(reason)
        with self._live.lock, _blaming_the_folder():
            before = self._live.read()
            if expected_revision and expected_revision != before.revision:
                self._require_valid(before)  # or reading again would never help
                raise StaleRevisionError(f"the configuration is at revision {before.revision}; read it again")
            yield folder, before

    def _replace(
        self, folder: Path, before: Contents, file: str, data: bytes | None, deleted_sets: Sequence[str] = ()
    ) -> Checker:
        """Compile what the folder is about to hold, and only then write it. None deletes the file."""
        files = {each: held for each, held in sorted({**before.files, file: data}.items()) if held is not None}
        try:
            checker = self._live.compile(before._replace(files=files))
        except ConfigError as error:
            if all(problem.file != file for problem in error.problems):
                self._require_valid(before)
            raise InvalidInputError(f"nothing was changed: {error}") from None
        if self._live.read().revision != before.revision:  # a long list takes a while to compile
            raise StaleRevisionError("the folder changed meanwhile; read it again")
        if data != before.files.get(file):
            _tidy(folder)
            replace_file(folder, file, data)
            log.info("%s was %s through the admin service", file, "deleted" if data is None else "written")
        self._live.adopt(checker, deleted_sets)
        return checker

    def _require_valid(self, contents: Contents) -> Checker:
        return self._live.current if contents == self._live.current.contents else self._live.compile(contents)


def _tidy(folder: Path) -> None:
    for name in remove_stale_drafts(folder):
        log.info("removed %s, which an interrupted admin write had left", name)


def _file_of(contents: Contents, name: str, kind: str) -> str:
    """As the folder spells it, if it is there."""
    return next((file for file in contents.files if split_name(file) == (name, kind)), name + kind)


def _require_fit_name(name: str, contents: Contents) -> None:
    if len(name) > _LONGEST_NAME or not _NAME.fullmatch(name):
        problem = f"{shown(name)} is not a name of up to {_LONGEST_NAME} letters, digits, `_`, `-` and inner dots"
        raise FieldError("name", problem)
    for file in contents.files:
        # Where the file system ignores case, the new set would overwrite it.
        if file.casefold() == (name + BANWORDS).casefold():
            raise FieldError("name", f"{shown(name)} differs only in letter case from {file}")
