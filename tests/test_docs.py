import asyncio
import re

import pytest

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/streaming.md", "docs/own-rules.md"])
async def test_the_python_examples_run(serve, monkeypatch, page):
    monkeypatch.chdir(ROOT)
    sidecar, _ = await serve(config=ROOT / "examples/config")
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert examples
    for example in examples:
        await asyncio.to_thread(exec, example.replace("127.0.0.1:50051", sidecar.addresses[0]), {})
