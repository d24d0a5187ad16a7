"""Installs of the committed tree. `make test-install` asks for them; otherwise they are not collected."""

import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

import pytest

from tests.install.support import Venv, find_python, run
from tests.support import ROOT

PYTHONS = os.environ.get("REPLYCHECK_TEST_PYTHONS", "").split()
KINDS = ("wheel", "sdist", "git")
collect_ignore_glob = [] if PYTHONS else ["test_*.py"]


@pytest.fixture(scope="session")
def scratch():
    """Not tmp_path, which keeps what it held: these environments add up to a gigabyte."""
    with tempfile.TemporaryDirectory(prefix="replycheck-install-") as name:
        folder = Path(name).resolve()
        assert not folder.is_relative_to(ROOT), "TMPDIR must be outside the checkout"
        yield folder


@pytest.fixture(scope="session")
def repository(scratch):
    """A clone of HEAD, in which nothing is ever built."""
    run("git", "clone", "--quiet", ROOT, scratch / "repository", cwd=scratch)
    print("\ncommit", run("git", "rev-parse", "--short", "HEAD", cwd=scratch / "repository").stdout.strip())
    return scratch / "repository"


@pytest.fixture(scope="session")
def build(scratch, repository):
    """`build(python, "wheel")` or `"sdist"`, each from a copy of its own, so that no build feeds another."""

    @cache
    def build(python, kind):
        folder = Path(tempfile.mkdtemp(dir=scratch))
        shutil.copytree(repository, folder / "source", ignore=shutil.ignore_patterns(".git"))
        tools = Venv(python, folder)
        tools.run("pip", "install", "build")
        tools.run("python", "-m", "build", f"--{kind}", "--outdir", "dist", "source")
        [built] = (folder / "dist").iterdir()
        return built

    return build


@pytest.fixture(scope="session")
def oldest_python():
    return find_python(PYTHONS[0])


@pytest.fixture(scope="session")
def sdist(build, oldest_python):
    return build(oldest_python, "sdist")


@pytest.fixture(scope="session", params=[(name, kind) for name in PYTHONS for kind in KINDS], ids="-".join)
def installed(request, scratch, repository, build):
    """A fresh environment, with the newest dependencies that pyproject.toml allows, as a user gets them."""
    name, kind = request.param
    python = find_python(name)
    if kind == "wheel":
        source = build(python, "wheel")
    else:
        source = request.getfixturevalue("sdist") if kind == "sdist" else f"git+{repository.as_uri()}"
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        venv = Venv(python, Path(folder))
        venv.run("pip", "install", "--compile", source)
        yield venv
