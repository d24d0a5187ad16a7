"""What each generation of the configuration says, and which state of the folder each revision stands for."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from native_bench.soak.ledger import Breach, expect
from native_bench.soak.texts import LANGUAGES, LOWEST_LIMIT, SETS, WHEEL, Case, banned_word
from replycheck.core.config.folder import Contents

PASSES = 2
REFUSALS = 3
SETTINGS = "settings.toml"
_TOML_BYTES = 1024  # always, so that a save in place is one write
_OTHER_TERMS = 2_000  # in each set, to make a reload real work
_INFLECTED_EVERY = 40  # Inflecting the sets takes seconds, in which the edits that follow would never be read.
_LETTERS = str.maketrans("0123456789", "bcdfgjkmnp")


class File(NamedTuple):
    data: bytes
    generation: int | None  # None: emptied, in the middle of a save
    broken: bool = False


def model(generation: int | None) -> str:
    return f"generation-{generation}"


def _on_failure(generation: int) -> str:
    return "send" if generation % 3 == 2 else "hold"


def _limit(generation: int) -> int:
    return LOWEST_LIMIT + generation % WHEEL


def files_of(generation: int, judge_url: str, site_hosts: Sequence[str], llm_seconds: float = 2) -> dict[str, File]:
    tables = {
        SETTINGS: f"""\
max_validation_passes = {PASSES}
max_bubble_refusals = {REFUSALS}
codes = {{ NO_FLOW = "shadow" }}
trace = {{ include_text = {"true" if generation % 2 else "false"} }}
banwords = {{ forms = {"false" if generation % _INFLECTED_EVERY else "true"} }}
[links]
timeout_s = 1.5
allow_networks = {[f"{host}/32" for host in site_hosts]}
[llm]
base_url = "{judge_url}/v1"
model = "{model(generation)}"
timeout_s = {llm_seconds}
on_failure = "{_on_failure(generation)}"
""",
        "notice.rubric.toml": f'# {generation}\nmax_iterations = 2\ncriteria = {{ clear = "Is it clear?" }}\n',
    }
    for language in LANGUAGES:
        persona = f'# {generation}\nlanguage = "{language}"\nlength = {{ max_words = {_limit(generation)} }}\n'
        tables[f"{language}.persona.toml"] = persona + "stream_before_judge = true\n"
    texts = {name: text.ljust(_TOML_BYTES, "\n") for name, text in tables.items()}
    for name in SETS:
        others = (f"{name}{generation:05}x{number}".translate(_LETTERS) for number in range(_OTHER_TERMS))
        own = (banned_word(name, generation, language) for language in ("en", "ru"))
        texts[f"{name}.banwords.txt"] = "\n".join([*others, *own, ""])
    return {name: File(text.encode(), generation) for name, text in texts.items()}


def broken(name: str, file: File, fault: int) -> File:
    """The rest of the file stays valid, so a loader that skipped the bad line would show."""
    faults = (b"enable = = 1\n", b"no_such_key = 1\n", b"\xff\x00\xfe\n") if name.endswith(".toml") else (b"re:(\n",)
    line = faults[fault % len(faults)]
    return File((line + file.data)[: _TOML_BYTES if name.endswith(".toml") else None], file.generation, broken=True)


class State(NamedTuple):
    """The folder at one moment."""

    revision: str
    order: int
    generations: Mapping[str, int | None]  # of each file
    broken: bool

    @property
    def is_whole(self) -> bool:
        return len(set(self.generations.values())) == 1

    @property
    def model(self) -> str:
        return model(self.generations[SETTINGS])

    @property
    def holds_on_failure(self) -> bool:
        return _on_failure(self.generations[SETTINGS] or 0) == "hold"

    def limit(self, language: str) -> int:
        return _limit(self.generations[f"{language}.persona.toml"] or 0)

    def banned(self, language: str, sets: Sequence[str] = SETS) -> list[str]:
        generations = ((name, self.generations[f"{name}.banwords.txt"]) for name in sets)
        return [banned_word(name, each, language) for name, each in generations if each is not None]


class Revisions:
    """Every state that the folder has been in, also those between two files of one save."""

    def __init__(self) -> None:
        self._states: dict[str, State] = {}
        self.in_force: dict[str, State] = {}  # those that an answer has named
        self.newest = 0

    def add(self, files: Mapping[str, File]) -> State:
        revision = Contents({name: file.data for name, file in files.items()}).revision
        generations = {name: file.generation for name, file in files.items()}
        state = State(revision, len(self._states), generations, any(file.broken for file in files.values()))
        return self._states.setdefault(revision, state)

    def named(self, revision: str, case: Case | None = None) -> State:
        """The state that an answer claims to come from."""
        expect(revision in self._states, Breach.REVISION, "the folder never held this revision", revision)
        state = self._states[revision]
        expect(not state.broken, Breach.REVISION, "a broken edit is in force", state)
        expect(case is None or state.order >= case.oldest, Breach.REVISION, "an older revision came back", state)
        self.in_force[revision] = state
        self.newest = max(self.newest, state.order)
        return state
