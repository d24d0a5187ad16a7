"""The languages: each folder here that holds a lexicon.toml is one, named by its code."""

import tomllib
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from replycheck.languages.patterns.notation import Notation, folded, listed

DEFAULT_REPEAT_RUN = 7
_SHARED = tomllib.loads((files(__package__) / "shared.toml").read_text(encoding="utf-8"))
SHARED_LEXICON: dict[str, str] = _SHARED["lexicon"]


class Language:
    """The tables of a folder's files, merged: which file holds an entry only matters to the reader."""

    def __init__(self, folder: Traversable) -> None:
        self.code = folder.name
        self._tables: dict[str, dict[str, Any]] = {"words": dict(_SHARED["words"])}
        for file in sorted(folder.iterdir(), key=lambda each: each.name):
            if file.name.endswith(".toml") and file.name != "messages.toml":
                try:
                    self._add(tomllib.loads(file.read_text(encoding="utf-8")))
                except ValueError as error:
                    raise ValueError(f"languages/{self.code}/{file.name}: {error}") from None
        self.notation = Notation(self.table("words"), self.table("parts"), self.table("endings"))

    def _add(self, tables: dict[str, dict[str, Any]]) -> None:
        for name, entries in tables.items():
            table = self._tables.setdefault(name, {})
            if twice := table.keys() & entries.keys():
                raise ValueError(f"{name}.{min(twice)} is defined twice")
            table.update(entries)

    @property
    def table_names(self) -> set[str]:
        return set(self._tables)

    def table(self, name: str) -> dict[str, Any]:
        return self._tables.get(name, {})


LANGUAGES = {
    folder.name: Language(folder)
    for folder in sorted(files(__package__).iterdir(), key=lambda each: each.name)
    if (folder / "lexicon.toml").is_file()
}


def words_of_all(table: str, name: str) -> list[str]:
    """One list as every language has it, folded."""
    return [folded(item) for each in LANGUAGES.values() for item in listed(each.table(table).get(name, ""))]


COMMON_WORDS = frozenset(words_of_all("lexicon", "common"))


def repeat_run(code: str) -> int:
    """How many words in a row make a repeat."""
    lexicon = LANGUAGES[code].table("lexicon") if code in LANGUAGES else {}
    return int(lexicon.get("repeat_run", DEFAULT_REPEAT_RUN))
