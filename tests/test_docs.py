import asyncio
import re
import shlex
import shutil
from dataclasses import fields, is_dataclass

import pytest

from generators import reference
from replycheck import cli
from replycheck.core.model.persona import Persona
from replycheck.core.model.settings import Settings
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def keys_of(kind):
    for each in fields(kind):
        yield each.name
        yield from keys_of(each.default) if is_dataclass(each.default) else ()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", re.sub(r"`[^`\n]*`", "", prose(page)))
    targets = [(page.parent / path if path else page, anchor) for path, anchor in links]
    assert [each for each in targets if not each[0].exists() or (each[1] and each[1] not in anchors(each[0]))] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_shown_is_one_that_exists(page):
    for line in re.findall(r"^(?:\$ )?(?:\.venv/bin/)?replycheck (?!is |keeps |reads )(.*)", page.read_text(), re.M):
        arguments = shlex.split(re.split(r" [|>&]", line)[0], comments=True)
        assert cli._parser(arguments[0]).parse_args(arguments).run


@pytest.mark.parametrize("name", reference.PAGES)
def test_the_reference_is_not_stale(name):
    assert (reference.FOLDER / f"{name}.md").read_text(encoding="utf-8") == reference.text_of(name), "run `make docs`"


def test_the_reference_has_every_key():
    page = reference.text_of("keys")
    keys = [*keys_of(Settings), *keys_of(Persona)]
    assert [key for key in keys if not re.search(rf"(?m)^(# )?{key} =|[\[.]{key}\]", page)] == []


@pytest.mark.parametrize("page", ["start", "replies", "python", "streaming", "rules", "grounding"])
async def test_the_python_examples_run(serve, monkeypatch, tmp_path, page):
    shutil.copytree(ROOT / "examples/config", tmp_path / "work/examples/config")
    monkeypatch.chdir(tmp_path / "work")
    assert cli.main(["init", "config"]) == 0
    sidecar, _ = await serve(config=ROOT / "examples/config")
    examples = re.findall(r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)
    assert examples
    for example in examples:
        await asyncio.to_thread(exec, example.replace("127.0.0.1:50051", sidecar.addresses[0]), {})


def test_the_readme_shows_what_the_command_prints_and_a_tested_integration(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    readme = (ROOT / "README.md").read_text()
    command, shown = re.search(r"```console\n\$ \S+ (.*?)\n(.*?)```", readme, re.DOTALL).groups()
    assert cli.main(shlex.split(command)) == 1
    assert capsys.readouterr().out == shown
    assert re.search(r"```python\n.*?```", readme, re.DOTALL)[0] in (ROOT / "docs/agents.md").read_text()
