"""Changes to the configuration folder. Each blocks while it compiles, and is in force when it returns."""

import logging
import re
from collections.abc import Callable, Mapping

from replycheck.admin import settings_file
from replycheck.checker import Checker
from replycheck.checker.live import LiveChecker
from replycheck.config.decoding import decode
from replycheck.config.folder import BANWORDS, SETTINGS, Contents, read_folder, split_name
from replycheck.config.parsing import parse_config
from replycheck.config.writing import replace_file, why_read_only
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
        raise NotFoundError(f"no banword set {shown(name)}; {suggest(name, checker.config.banword_sets)}")
    return decode(checker.config.banword_sets[name].data).text


class Editor:
    """An empty `expected_revision` stands for whatever the folder holds."""

    def __init__(self, live: LiveChecker) -> None:
        self._live = live

    def update_settings(self, changes: Mapping[str, object], expected_revision: str = "") -> Checker:
        def edit(data: bytes | None) -> bytes | None:
            text = decode(data or b"").text
            if (written := settings_file.changed(text, changes)) == text:
                return data
            return (written.replace("\n", "\r\n") if b"\r" in (data or b"") else written).encode()

        return self._change("", SETTINGS, edit, expected_revision, reads_the_file=True)

    def reset_settings(self, expected_revision: str = "") -> Checker:
        return self.update_settings(settings_file.RESET, expected_revision)

    def put_banwords(self, name: str, text: str, expected_revision: str = "") -> Checker:
        is_safe = len(name) <= _LONGEST_NAME and _NAME.fullmatch(name)
        if not is_safe and name not in self._live.current.config.banword_sets:
            problem = f"{shown(name)} is not a name of up to {_LONGEST_NAME} letters, digits, `_`, `-` and inner dots"
            raise FieldError("name", problem)
        data = (text if text.endswith("\n") or not text else text + "\n").encode()
        return self._change(name, BANWORDS, lambda _: data, expected_revision)

    def delete_banwords(self, name: str, expected_revision: str = "") -> Checker:
        def edit(data: bytes | None) -> None:
            if data is None:
                raise NotFoundError(
                    f"no banword set {shown(name)}; {suggest(name, self._live.current.config.banword_sets)}"
                )

        return self._change(name, BANWORDS, edit, expected_revision)

    def _change(
        self,
        name: str,
        kind: str,
        edit: Callable[[bytes | None], bytes | None],
        expected_revision: str,
        reads_the_file: bool = False,
    ) -> Checker:
        folder = self._live.folder
        if (reason := why_read_only(folder)) or folder is None:
            raise PreconditionError(reason)
        before, file, data = Contents({}), name + kind, b"" if name else None

        def plan() -> Contents:
            nonlocal before, file, data
            before = read_folder(folder)
            if expected_revision and expected_revision != before.revision:
                self._require_valid(before)
                raise StaleRevisionError(f"the configuration is at revision {before.revision}; read it again")
            if reads_the_file:
                self._require_valid(before)
            file = next((each for each in before.files if split_name(each) == (name, kind)), file)
            data = edit(before.files.get(file))
            files = {each: held for each, held in {**before.files, file: data}.items() if held is not None}
            return Contents(dict(sorted(files.items())), before.misnamed)

        def write() -> None:
            if read_folder(folder) != before:  # a long list takes a while to compile
                raise StaleRevisionError("the folder changed meanwhile; read it again")
            if data != before.files.get(file):
                replace_file(folder, file, data)
                log.info("%s was %s through the admin service", file, "deleted" if data is None else "written")

        try:
            return self._live.change(plan, write)
        except ConfigError as error:
            if not before.files or all(problem.file != file for problem in error.problems):
                self._require_valid(None)
            raise InvalidInputError(f"nothing was changed: {error}") from None

    def _require_valid(self, contents: Contents | None) -> None:
        """None reads the folder."""
        assert self._live.folder
        try:
            contents = contents or read_folder(self._live.folder)
            if contents != self._live.current.contents:
                parse_config(contents, self._live.current.config)
        except ConfigError as error:
            raise PreconditionError(f"the folder holds an edit that does not load; mend it first: {error}") from None
