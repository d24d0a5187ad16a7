import asyncio
import runpy
import subprocess
import sys

import pytest

from replycheck import Outcome
from replycheck.client import Client
from tests.support import ROOT


def example(name):
    return runpy.run_path(ROOT / "examples" / name)["reply"]


async def demo(*arguments):
    command = [sys.executable, ROOT / "examples/demo.py", *arguments]
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


async def test_the_demo_shows_a_refusal_a_dead_link_and_a_send():
    shown = await demo()
    for expected in ("3 emojis, at most 1: remove 2", "is DEAD", "verdict   REVISE", "Pass 2", "verdict   SEND"):
        assert expected in shown


async def test_the_demo_uses_the_judge_if_there_is_one(config, http):
    judge = await http(lambda exchange: exchange.complete({"asked_if_ai": False, "findings": []}))
    (config / "settings.toml").write_text(f'[links]\ntimeout_s = 3\n[llm]\nbase_url = "{judge.url}"\nmodel = "m"')
    shown = await demo(config)
    assert len(judge.requests) == 2 and "verdict   SEND" in shown and "unchecked" not in shown


async def test_the_v1_engine_corrects(serve):
    sidecar, _ = await serve()
    with Client(sidecar.addresses[0]) as client:
        write = lambda feedback: ["a gift" if "promo" in feedback else "a promo"]  # noqa: E731
        verdict, bubbles = await asyncio.to_thread(example("v1_engine.py"), client, write)
    assert (verdict.outcome, verdict.corrections_made, bubbles) == (Outcome.SEND, 1, ["a gift"])


@pytest.mark.parametrize("killed_before", ["two 😊", None])
def test_the_v2_engine_survives_a_restart(config, tmp_path, killed_before):
    address = f"unix:{tmp_path}/s"
    command = [sys.executable, "-m", "replycheck", "serve", "--config", config, "--listen", address]
    sidecars = [subprocess.Popen(command)]
    # An empty first pass, then a third emoji that is refused only if the first two were replayed.
    drafts = [None, "one 😊", "two 😊", "three 😊", "three", None]

    def write(accepted, feedback):
        if accepted and drafts[0] == killed_before:
            sidecars[0].kill()
            sidecars[0].wait()
            sidecars.append(subprocess.Popen(command))
        return drafts.pop(0)

    try:
        with Client(address, wait_for_ready=True) as client:
            verdict, bubbles = example("v2_engine.py")(client, write, persona_id="nora")
    finally:
        sidecars[-1].kill()
        sidecars[-1].wait()
    assert len(sidecars) == 2
    assert (verdict.outcome, verdict.corrections_made, bubbles) == (Outcome.SEND, 1, ["one 😊", "two 😊", "three"])
