"""An operator who saves a new generation every second, and often gets it wrong."""

import random
import shutil
import threading
from collections.abc import Sequence
from pathlib import Path
from time import monotonic

from native_bench.soak.generations import File, Revisions, State, broken, files_of
from native_bench.soak.ledger import Ledger

_BROKEN_EVERY = 4


class Editor:
    def __init__(
        self, folder: Path, revisions: Revisions, ledger: Ledger, judge_url: str, site_hosts: Sequence[str]
    ) -> None:
        self._folder = folder
        self._revisions = revisions
        self._ledger = ledger
        self._peers = judge_url, site_hosts
        self._generation = 0
        self._files = files_of(0, *self._peers)
        self._published: Path | None = None
        folder.mkdir()
        revisions.add(self._files)
        for name, file in self._files.items():
            (folder / name).write_bytes(file.data)

    def edit(self, seconds: float, chance: random.Random, stop: threading.Event) -> None:
        """Blocks. A plain folder for the first half of the time, then a ConfigMap."""
        started = monotonic()
        while not stop.wait(1 - (monotonic() - started) % 1):
            self._generation += 1
            files = files_of(self._generation, *self._peers)
            if self._generation % _BROKEN_EVERY == 0:
                name = chance.choice(sorted(files))
                files[name] = broken(name, files[name], chance.randrange(6))
            if monotonic() - started > seconds / 2:
                style = "ConfigMap swap"
                self._swap(files)
            else:
                style = chance.choice(("in place", "by rename"))
                self._save(files, in_place=style == "in place")
            self._ledger.note("edits", style + ", broken" * any(file.broken for file in files.values()))

    def settle(self, llm_seconds: float) -> State:
        """One last generation, a valid one."""
        self._generation += 1
        return self._swap(files_of(self._generation, *self._peers, llm_seconds))

    def _save(self, files: dict[str, File], *, in_place: bool) -> None:
        # A fault goes in first and comes out last, so no state with a file of a broken edit is valid.
        for name in sorted(files, key=lambda name: self._files[name].broken - files[name].broken):
            path, data = self._folder / name, files[name].data
            if not in_place:
                (draft := self._folder / ".draft").write_bytes(data)
                self._announce(name, files[name])
                draft.replace(path)
                continue
            empties_first = name.endswith(".txt")
            if empties_first:
                self._announce(name, File(b"", None))
            self._announce(name, files[name])
            with path.open("wb" if empties_first else "r+b", buffering=0) as output:
                output.write(data)

    def _announce(self, name: str, file: File) -> None:
        self._files[name] = file
        self._revisions.add(self._files)

    def _swap(self, files: dict[str, File]) -> State:
        """As the kubelet does it."""
        self._files, state = files, self._revisions.add(files)
        (fresh := self._folder / f"..{self._generation}").mkdir()
        for name, file in files.items():
            (fresh / name).write_bytes(file.data)
        self._link("..data", fresh.name)
        if self._published:
            shutil.rmtree(self._published)
        else:
            for name in files:
                self._link(name, f"..data/{name}")
        self._published = fresh
        return state

    def _link(self, name: str, target: str) -> None:
        (draft := self._folder / "..data_tmp").symlink_to(target)
        draft.replace(self._folder / name)
