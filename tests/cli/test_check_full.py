import asyncio

import pytest

from replycheck.cli import main


@pytest.mark.parametrize(
    ("page", "judge_status", "status", "shown"),
    [(200, 200, 0, "verdict SEND"), (404, 200, 1, "INVALID_LINK"), (200, 400, 2, "UNVALIDATED LLM_FAILED")],
)
async def test_a_whole_pass(config, http, capsys, page, judge_status, status, shown):
    clean = {"asked_if_ai": False, "findings": []}
    site = await http(lambda exchange: exchange.answer(page))
    judge = await http(lambda each: each.complete(clean) if judge_status == 200 else each.answer(judge_status))
    settings = f'[links]\nallow_networks = ["127.0.0.1/32"]\n[llm]\nbase_url = "{judge.url}"\nmodel = "m"'
    (config / "settings.toml").write_text(settings)
    arguments = ["check", "--full", "--config", str(config), "--known", site.url, "--person", "Where?", site.url]
    assert await asyncio.to_thread(main, arguments) == status
    assert shown in capsys.readouterr().out
    assert b"Where?" in judge.requests[0].body
