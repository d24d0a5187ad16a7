"""The cases and the decision log of each release open whole. The fixtures are frozen: never edit them."""

import json
import shutil

import pytest

from tests.evaluation.support import FIXTURES
from tests.support import ROOT

LOG = FIXTURES / "decisions.release-1.1.jsonl"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "tests/config/fixtures/release-1.1", tmp_path / "stored")


def test_every_case_is_read_and_right(run, folder):
    status, out, _ = run("eval", FIXTURES / "cases.release-1.1.jsonl", "--config", folder)
    assert status == 0 and "4 of 4 cases right" in out


def test_every_decision_replays_as_it_was_made(run, folder):
    with (folder / "settings.toml").open("a") as settings:
        settings.write('base_url = "http://127.0.0.1:1/v1"\nmodel = "never-called"\n')
    status, out, _ = run("replay", LOG, "--config", folder, "--json")
    totals = json.loads(out)["totals"]
    assert (status, totals["replayed"], totals["changed"], totals["unreadable"], totals["incomplete"]) == (
        0,
        5,
        0,
        0,
        0,
    )


def test_every_job_is_listed_and_traced(run):
    status, out, err = run("jobs", "--log", LOG, "--json")
    jobs = {job["jobId"]: job for job in map(json.loads, out.splitlines())}
    assert (status, err, sorted(jobs)) == (0, "", ["judged", "own-rules", "repaired", "secret", "streamed"])
    assert (jobs["own-rules"]["codes"], jobs["own-rules"]["shadowCodes"]) == (["ORDER_NUMBER"], ["NO_REFUND"])
    traced = [json.loads(line) for job in jobs for line in run("trace", job, "--log", LOG, "--json")[1].splitlines()]
    written = [json.loads(line) for line in LOG.read_text(encoding="utf-8").splitlines()]
    assert sorted(traced, key=lambda each: each["time"]) == written


def test_the_files_of_2_0_open_whole(run):
    folder, log = ROOT / "tests/config/fixtures/release-2.0", FIXTURES / "decisions.release-2.0.jsonl"
    status, out, _ = run("eval", FIXTURES / "cases.release-2.0.jsonl", "--config", folder, "--strict")
    assert status == 0 and "4 of 4 cases right" in out
    status, out, _ = run("replay", log, "--config", folder, "--json")
    totals = json.loads(out)["totals"]
    assert (status, totals["replayed"], totals["changed"], totals["unreadable"]) == (0, 7, 0, 0)
    jobs = [json.loads(line)["jobId"] for line in run("jobs", "--log", log, "--json")[1].splitlines()]
    assert sorted(jobs) == ["mended", "patched", "shadowed", "streamed"]
