import io
import sys

import pytest

from replycheck.cli import main


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "house.banwords.txt").write_text("promo\n")
    (tmp_path / "lea.persona.toml").write_text('language = "fr"\nemoji.per_message = 0\n')
    return tmp_path


@pytest.fixture
def run(capsys, monkeypatch):
    """The exit status, standard output and standard error of a command, in this process."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def check(run, folder):
    return lambda *arguments, **options: run("check", "--config", folder, *arguments, **options)
