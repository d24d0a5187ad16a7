"""The languages: each folder here that holds a lexicon.toml is one, named by its code."""

import json
import tomllib
from hashlib import sha256
from pathlib import Path
from typing import Any

from replycheck.core.languages.patterns.notation import Notation, folded, listed

Tables = dict[str, dict[str, Any]]

DEFAULT_REPEAT_RUN = 7
DERIVED = "derived.json"
_HERE = Path(__file__).parent
_SHARED_FILE = (_HERE / "shared.toml").read_bytes()
_SHARED = tomllib.loads(_SHARED_FILE.decode())
SHARED_LEXICON: dict[str, str] = _SHARED["lexicon"]
SHARED_GREETINGS: dict[str, str] = _SHARED["greetings"]


class Language:
    """The tables of a folder's files, merged: which file holds an entry only matters to the reader.

    `make languages` stores them in derived.json, with the cues of the patterns, since working both out would be a
    sixth of a sidecar's start. That file counts only while the files that it was made from are unchanged.
    """

    def __init__(self, folder: Path, use_derived: bool = True) -> None:
        self.folder, self.code = folder, folder.name
        files = {file.name: file.read_bytes() for file in sorted(folder.glob("*.toml")) if file.stem != "messages"}
        self.fingerprint = sha256(b"\0".join([_SHARED_FILE, *files.values()])).hexdigest()
        self.derived = self._read_derived() if use_derived else {}
        self.tables: Tables = self.derived.get("tables") or self._merged(files)
        self.notation = Notation(self.table("words"), self.table("parts"), self.table("endings"))

    def _read_derived(self) -> dict[str, Any]:
        try:
            derived: dict[str, Any] = json.loads((self.folder / DERIVED).read_bytes())
        except (FileNotFoundError, ValueError):  # a merge conflict must not stop `make languages`
            return {}
        if derived["fingerprint"] != self.fingerprint:
            return {}
        for pattern in derived["patterns"].values():
            pattern["cues"] = "\n".join(pattern["cues"])  # One string takes a fraction of the memory of many.
        return derived

    def _merged(self, files: dict[str, bytes]) -> Tables:
        merged: Tables = {"words": dict(_SHARED["words"])}
        for file, data in files.items():
            try:
                for name, entries in tomllib.loads(data.decode()).items():
                    table = merged.setdefault(name, {})
                    if twice := table.keys() & entries.keys():
                        raise ValueError(f"{name}.{min(twice)} is defined twice")
                    table.update(entries)
            except ValueError as error:
                raise ValueError(f"languages/{self.code}/{file}: {error}") from None
        return merged

    def table(self, name: str) -> dict[str, Any]:
        return self.tables.get(name, {})


LANGUAGES = {file.parent.name: Language(file.parent) for file in sorted(_HERE.glob("*/lexicon.toml"))}


def words_of_all(table: str, name: str) -> list[str]:
    """One list as every language has it, folded."""
    return [folded(item) for each in LANGUAGES.values() for item in listed(each.table(table).get(name, ""))]


COMMON_WORDS = frozenset(words_of_all("lexicon", "common"))


def repeat_run(code: str) -> int:
    """How many words in a row make a repeat."""
    lexicon = LANGUAGES[code].table("lexicon") if code in LANGUAGES else {}
    return int(lexicon.get("repeat_run", DEFAULT_REPEAT_RUN))


def has_honesty_phrases(code: str) -> bool:
    return code in LANGUAGES and all(map(LANGUAGES[code].table, ("asking", "identity", "human")))
