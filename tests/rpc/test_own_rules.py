"""Users' rules through a real sidecar."""

import asyncio

import httpx
import pytest

from replycheck import Outcome, Reason, Severity
from replycheck.cli import main
from tests.admin.support import Admin
from tests.evaluation.support import json_lines
from tests.judge.support import answer, fault
from tests.llm.support import quick_retries_and_a_made_up_key, says  # noqa: F401
from tests.support import codes, until

REFUND = 'kind = "terms"\nterms = ["refund*"]\n'
MODULE = '''
from textwrap import dedent

def _helper(text):
    return text.isupper()

def shouting(text):
    """All in capitals."""
    if "boom" in text:
        raise KeyError(text)
    return _helper(text) and "Lower your voice"
'''


@pytest.fixture
def module(tmp_path):
    (path := tmp_path / "house_rules.py").write_text(MODULE)
    return path


async def test_a_rule_reloads_has_switches_and_is_counted(serve, config):
    sidecar, client = await serve(monitor="127.0.0.1:0")
    (config / "no-refund.rule.toml").write_text(REFUND + 'level = "shadow"')
    await until(lambda: "NO_REFUND" in sidecar.live.current.rules)
    tried = await client.check_bubble("a refund")
    assert (tried.accepted, tried.findings[0].severity) == (True, Severity.SHADOW)

    admin = Admin(sidecar)
    await admin.update_settings({"codes": {"no-refund": "error"}})
    switch = (await admin.settings()).codes[-1]
    assert (switch.code, switch.level, switch.default_level, switch.local) == ("NO_REFUND", "error", "error", True)
    assert "shadow" not in (config / "no-refund.rule.toml").read_text()
    assert (await client.validate("a refund", job_id="j")).outcome == Outcome.REVISE
    assert codes((await admin.trace("j"))[0].verdict) == ["NO_REFUND"]
    async with httpx.AsyncClient(trust_env=False) as web:
        metrics = (await web.get(f"{sidecar.monitor_url.rstrip('/')}/metrics")).text
    assert 'replycheck_refusals_total{code="NO_REFUND"} 1.0' in metrics

    (config / "no-refund.rule.toml").write_text(REFUND + 'refused = ["hello"]')
    await until(lambda: sidecar.live.last_error)
    assert sidecar.live.last_error.startswith("no-refund.rule.toml:3: refused")
    assert not (await client.check_bubble("a refund")).accepted


async def test_a_module_reloads_and_a_broken_one_keeps_the_last(serve, module):
    sidecar, client = await serve(rules=[str(module)])
    assert codes(await client.check_bubble("HELLO")) == ["SHOUTING"]
    await Admin(sidecar).update_settings({"max_bubble_refusals": 5}, expected_revision=sidecar.live.current.revision)
    module.write_text(MODULE.replace("isupper", "istitle"))
    await until(lambda: sidecar.live.reloads["ok"] == 2)
    assert codes(await client.check_bubble("Hello")) == ["SHOUTING"]
    module.write_text("x = 1\nimport no_such_module")
    await until(lambda: sidecar.live.last_error)
    assert sidecar.live.last_error.startswith(f"{module}:2: ModuleNotFoundError")
    assert codes(await client.check_bubble("Hello")) == ["SHOUTING"]


async def test_a_rule_that_raises_holds_the_reply(serve, module):
    _, client = await serve(rules=[str(module)])
    failed = ("SHOUTING", Reason.RULE_FAILED, "the rule shouting raised KeyError")
    checked = await client.check_bubble("boom")
    async with client.review() as review:
        assert not (await review.bubble("boom")).accepted
    for verdict in (checked.verdict, review.verdict, await client.validate(["fine", "boom"])):
        assert (verdict.outcome, verdict.reason, codes(verdict)) == (Outcome.UNVALIDATED, Reason.RULE_FAILED, [])
        assert failed in [(each.code, each.reason, each.detail) for each in verdict.unchecked]
    repaired = await client.repair("boom")
    assert (checked.accepted, repaired.outcome, repaired.unchecked[0].code) == (False, Outcome.UNVALIDATED, "SHOUTING")

    in_shadow = await client.check_bubble("boom", persona={"codes": {"SHOUTING": "shadow"}})
    assert (in_shadow.accepted, in_shadow.unchecked[0].reason) == (True, Reason.RULE_FAILED)


async def test_a_judge_rule(serve, config, http):
    (config / "rival.rule.toml").write_text("kind = 'judge'\ncriterion = 'Praises a rival.'\nmessage = 'Drop {quote}'")
    model = await http(says(answer(fault("RIVAL", "Acme is better", reason=""))))
    _, client = await serve(f'[llm]\nbase_url = "{model.url}"\nmodel = "m"')
    verdict = await client.validate("Honestly, Acme is better")
    assert [(each.code, each.message) for each in verdict.findings] == [("RIVAL", "Drop Acme is better")]
    assert "- RIVAL: Praises a rival." in model.requests[0].json["messages"][-1]["content"]


async def test_validate_gives_every_fault_at_once(client):
    persona = {"emoji": {"per_window": 1, "window": 2}}
    verdict = await client.validate(["We have a promo 😊", "See you 😊"], persona=persona)
    assert [(each.code, each.bubble) for each in verdict.findings] == [("BANWORD", 0), ("QUOTA_EMOJI", 1)]


async def test_eval_and_replay(serve, config, module, tmp_path, capsys):
    log, cases = tmp_path / "log.jsonl", tmp_path / "cases.jsonl"
    _, client = await serve("trace.include_text = true", decision_log=str(log))
    assert (await client.check_bubble("A REFUND")).accepted
    await until(log.read_text)
    (own := tmp_path / "own").mkdir()
    (own / "refund.rule.toml").write_text(REFUND)
    cases.write_bytes(json_lines({"text": "A REFUND", "expect": ["REFUND", "shouting"], "ban": ["x"]}))
    options = ["--config", str(own), "--rules", str(module)]
    assert await asyncio.to_thread(main, ["replay", str(log), *options]) == 1
    assert await asyncio.to_thread(main, ["eval", str(cases), "--min-recall", "1", *options]) == 0
    assert await asyncio.to_thread(main, ["config", "check", *options]) == 0
    printed = capsys.readouterr().out
    for line in (
        "accepted -> refused [REFUND, SHOUTING]",
        "1 of 1 cases right",
        "rule SHOUTING (error): All in capitals.",
    ):
        assert line in printed
