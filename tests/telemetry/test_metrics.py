import re

from tests.admin.support import Admin, fetch, scrape
from tests.judge.support import answer, fault
from tests.llm.support import in_turn, quick_retries_and_a_made_up_key, says, status  # noqa: F401
from tests.support import ROOT, refused, until

MONITOR = {"monitor": "127.0.0.1:0"}


def counted(samples, name):
    return {key[1:]: value for key, value in samples.items() if key[0] == name and value}


async def test_a_review_counts_each_thing_once(serve, http):
    site = await http(status(404))
    judge = await http(in_turn(says(answer(fault("UNCLEAR", "zebra"), fault("NO_FLOW", "absent"))), says(answer())))
    settings = 'codes.BAD_CHAR = "shadow"\nlinks.allow_networks = ["127.0.0.1/32"]\n'
    sidecar, client = await serve(f'{settings}[llm]\nbase_url = "{judge.url}"\nmodel = "m"', **MONITOR)
    async with client.review(job_id="zebra", persona_id="nora", known_texts=[site.url]) as review:
        await review.bubble("promo, promo")
        await review.bubble(f"**zebra** {site.url}")
        await review.finish()
        await review.bubble("Hello")
        assert (await scrape(sidecar))["open_calls",] == 1
        await review.finish()
    samples = await scrape(sidecar)
    for name, expected in {
        "findings_total": {
            ("BANWORD", "error"): 2,
            ("BAD_CHAR", "shadow"): 1,
            ("UNCLEAR", "error"): 1,
            ("INVALID_LINK", "error"): 1,
        },
        "refusals_total": {("BANWORD",): 1, ("UNCLEAR",): 1, ("INVALID_LINK",): 1},
        "refused_bubbles_total": {(): 1},
        "outcomes_total": {("REVISE", "", "Review"): 1, ("SEND", "", "Review"): 1},
        "probes_total": {("DEAD",): 1},
        "judge_calls_total": {("answered",): 2},
        "judge_unlocated_total": {(): 1},
        "llm_tokens_total": {("input", "judge"): 1800, ("cached", "judge"): 1600, ("output", "judge"): 40},
        "bubble_seconds_count": {(): 3},
        "stage_seconds_count": {("probe",): 1, ("judge",): 2, ("finish",): 2},
        "errors_total": {},
    }.items():
        assert counted(samples, name) == expected, name
    assert samples["bubble_seconds_bucket", "2e-06"] <= samples["bubble_seconds_bucket", "+Inf"] == 3
    assert not re.search(r"zebra|promo|nora|127\.0", str(list(samples)))


async def test_unary_calls_and_early_endings(serve):
    sidecar, client = await serve('codes.BAD_CHAR = "shadow"', **MONITOR)
    await client.check_bubble("Hello")
    await client.check_bubble("**Hello**")
    await client.validate(["promo", "promo"], corrections_made=2)
    await client.repair("Hello 你好 there", persona_id="nora")
    async with client.review() as review:
        await review.bubble("As an AI language model, I cannot do that.")
    with refused("NOT_FOUND"):
        await client.check_bubble("Hello", persona_id="none")
    samples = await scrape(sidecar)
    assert counted(samples, "findings_total") == {
        ("BAD_CHAR", "shadow"): 1,
        ("BANWORD", "error"): 2,
        ("FOREIGN_WORD", "error"): 1,
        ("AI_ADMIT", "critical"): 1,
    }
    assert counted(samples, "refusals_total") == {("BANWORD",): 2, ("AI_ADMIT",): 1}
    assert counted(samples, "outcomes_total") == {
        ("UNVALIDATED", "OUT_OF_PASSES", "Validate"): 1,
        ("SEND", "", "Repair"): 1,
        ("DROP", "", "Review"): 1,
    }
    assert counted(samples, "errors_total") == {("NOT_FOUND",): 1}


async def test_a_failing_judge_shows(serve, http):
    judge = await http(status(503))
    sidecar, client = await serve(f'[llm]\nbase_url = "{judge.url}"\nmodel = "m"\nretries = 1', **MONITOR)
    for _ in range(5):
        await client.validate("Hello")
    samples = await scrape(sidecar)
    assert (samples["judge_calls_total", "failed"], samples["llm_down",]) == (5, 1)
    assert counted(samples, "outcomes_total") == {("UNVALIDATED", "LLM_FAILED", "Validate"): 5}


async def test_a_change_is_one_reload_and_a_broken_edit_shows(serve, config):
    sidecar, _ = await serve(**MONITOR)
    revision = (await Admin(sidecar).update_settings({"enable": False})).config_revision
    sidecar.live.reload()  # as the watcher does, on seeing the new file
    (config / "bad.persona.toml").write_text("?")
    await until(lambda: sidecar.live.reloads["failed"])
    samples = await scrape(sidecar)
    assert counted(samples, "reloads_total") == {("ok",): 1, ("failed",): 1}
    assert (samples["enabled",], samples["config_broken",], samples["config_info", revision]) == (0, 1, 1)


async def test_what_one_alerts_on_starts_at_zero_and_every_metric_is_documented(serve):
    sidecar, _ = await serve(**MONITOR)
    samples = await scrape(sidecar)
    assert samples["refusals_total", "SYS_LEAK"] == samples["errors_total", "INTERNAL"] == 0
    assert samples["probes_total", "UNCHECKED"] == samples["judge_calls_total", "failed"] == 0
    served = re.findall(r"# TYPE (replycheck_\w+)", (await fetch(f"{sidecar.monitor_url}/metrics")).text)
    assert set(re.findall(r"replycheck_\w+", (ROOT / "docs/reference/metrics.md").read_text())) == set(served)
    alerted = re.findall(r"replycheck_\w+", (ROOT / "deploy/alerts.yaml").read_text())
    assert {name.removesuffix("_count") for name in alerted} < set(served)


async def test_the_share_of_refused_bubbles_counts_validate(serve):
    sidecar, client = await serve('codes.BAD_CHAR = "shadow"', **MONITOR)
    await client.validate(["promo, promo", "**Hello**", "A promo"])
    await client.check_bubble("Hello")
    samples = await scrape(sidecar)
    alert = (ROOT / "deploy/alerts.yaml").read_text().partition("ManyBubblesAreRefused")[2].splitlines()[1]
    assert [samples[name,] for name in re.findall(r"replycheck_(\w+)", alert)] == [2, 4]
