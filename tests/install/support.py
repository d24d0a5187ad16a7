import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from time import monotonic, sleep
from typing import NamedTuple

import pytest

# Nothing of the developer's may lead back to the checkout or change what the sidecar does.
_OURS = ("PYTHON", "REPLYCHECK_", "VIRTUAL_ENV", "OTEL_", "OPENAI_", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(_OURS)}


def run(*command, cwd, status=0):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, timeout=900)
    if done.returncode != status:
        output = (done.stdout + done.stderr)[-4000:]
        pytest.fail(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{output}", pytrace=False)
    return done


def find_python(name):
    """`3.12` is python3.12 on PATH or in pyenv; anything else is a command or a path."""
    is_version = re.fullmatch(r"3\.\d+", name)
    candidates = [shutil.which(f"python{name}" if is_version else name)]
    if is_version and shutil.which("pyenv"):
        root = Path(run("pyenv", "root", cwd="/").stdout.strip())
        candidates += sorted(root.glob(f"versions/{name}.*/bin/python{name}"))
    for candidate in filter(None, candidates):
        # A pyenv shim is on PATH even when it refuses to run, and Debian's Python may lack ensurepip.
        done = subprocess.run([candidate, "-c", "import ensurepip, sys; print(sys.executable)"], capture_output=True)
        if done.returncode == 0:
            return os.fsdecode(done.stdout.strip())
    message = f"no Python {name} that can make a venv, on PATH or in pyenv; install it, or set PYTHONS"
    return pytest.fail(message, pytrace=False)


class Size(NamedTuple):
    files: int  # the sum of the files' lengths
    bytecode: int  # the part of that in .pyc files
    on_disk: int  # in whole blocks, folders included, as du counts


class Venv:
    """A virtual environment in `folder`, where its commands run too."""

    def __init__(self, python, folder):
        self.folder, self.root = folder, folder / "venv"
        run(python, "-m", "venv", self.root, cwd=folder)
        self._at_first = set(self.root.rglob("*"))

    def run(self, program, *arguments, status=0):
        return run(self.root / "bin" / program, *arguments, cwd=self.folder, status=status)

    def added(self):
        """All that the new environment did not hold: pip and Python itself are left out."""
        paths = {path: path.lstat() for path in set(self.root.rglob("*")) - self._at_first}
        return Size(
            sum(status.st_size for path, status in paths.items() if not path.is_dir()),
            sum(status.st_size for path, status in paths.items() if path.suffix == ".pyc"),
            sum(status.st_blocks * 512 for status in paths.values()),
        )

    @contextmanager
    def serving(self, *arguments):
        """Gives the gRPC address and the console's URL, and expects a clean exit on SIGTERM."""
        log = self.folder / "serve.log"
        command = [self.root / "bin/replycheck", "serve", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]
        with log.open("wb") as output:
            server = subprocess.Popen(
                [*command, *arguments], cwd=self.folder, env=ENVIRONMENT, stdout=output, stderr=output
            )
        try:
            deadline = monotonic() + 60
            while not (found := re.search(r"console on (\S+).*listening on (\S+)\n", log.read_text(), re.DOTALL)):
                assert server.poll() is None and monotonic() < deadline, log.read_text()
                sleep(0.05)
            yield found[2], found[1]
            server.terminate()
            assert server.wait(30) == 0, log.read_text()
        finally:
            server.kill()
            server.wait()
