import re

import pytest
from playwright.async_api import expect

from replycheck.core.rules import RULES
from tests.judge.support import answer, fault
from tests.refine.support import MIDDLING, PERFECT, RUBRIC
from tests.repair.support import llm_settings, script

STEPS = ".step > .line > strong"


async def look_up(ui, job_id):
    await ui.page.keyboard.press("Escape")
    await ui.type("#job-id", job_id)
    await ui.button("Find").click()


@pytest.mark.parametrize("has_text", [False, True])
async def test_a_review_opens_into_its_timeline(console, http, has_text):
    model = await http(script(answer(fault("UNCLEAR", "glorp")), answer()))
    site = await http(lambda exchange: exchange.answer(404))
    ui = await console(
        f'{llm_settings(model)}[links]\nallow_networks = ["127.0.0.1/32"]\n'
        f"[trace]\ninclude_text = {str(has_text).lower()}\n"
    )
    async with ui.client.review(job_id="chat-1", persona_id="nora", known_texts=[f"{site.url}/a"]) as review:
        await review.bubble("🎉 a promo")
        await review.bubble(f"glorp {site.url}/a")
        await review.finish()
        await review.bubble("See you.")
        await review.finish()
    await expect(ui["#judge"]).to_have_text("Judge on")
    await expect(ui[".job .name .quiet"]).to_have_text("Review · nora · 1 refusal · 2 passes")
    await expect(ui[".job .pill"]).to_have_text("SEND")
    assert set(await ui[".job .tag"].all_text_contents()) == {"BANWORD", "UNCLEAR", "INVALID_LINK"}

    await ui[".job"].press("Enter")
    await expect(ui[STEPS]).to_have_count(6)
    first, *at_finish, revise, judged, send = await ui[STEPS].all_text_contents()
    link = f"{site.url}/a" if has_text else site.url.removeprefix("http://")
    assert set(at_finish) == {f"Link DEAD (HTTP 404): {link}", "Judge found 1 fault"}
    assert (first, judged) == ("Bubble refused", "Judge found no fault")
    assert (revise, send) == ("Verdict REVISE", "Verdict SEND")
    await expect(ui[".step mark"]).to_have_text(["promo", "glorp", f"{site.url}/a"] if has_text else [])
    await expect(ui[".step .meaning"].first).to_have_text(RULES["BANWORD"].summary)
    await expect(ui.page.get_by_text("texts were not recorded")).to_have_count(int(not has_text))
    await ui.page.keyboard.press("Escape")
    await expect(ui[".job"]).to_be_focused()


async def test_lookup_finds_a_repair_a_refine_and_a_failed_judge(console, http):
    model = await http(script("Hello there.", MIDDLING, "Better.", PERFECT, lambda exchange: exchange.answer(500)))
    ui = await console(f"{llm_settings(model)}[trace]\ninclude_text = true\n")
    ui.allow_failed_calls("404")
    await ui.client.repair("Hello there. See https://example.com/x", job_id="mend")
    await ui.client.refine(rubric=RUBRIC, draft="First.", job_id="offer")
    await ui.client.validate("Hello.", job_id="held")
    for job_id, steps, detail in [
        ("mend", ["Repair SEND"], "UNKNOWN_LINK 1 -> 0: rewritten"),
        ("offer", [re.compile("^Round 1: "), re.compile("^Round 2: "), "Validated in 2 rounds"], "a 4"),
        ("held", [re.compile("^Judge failed: "), "Verdict UNVALIDATED LLM_FAILED"], "unchecked (LLM_FAILED"),
        ("nope", [], "No such job"),
    ]:
        await look_up(ui, job_id)
        await expect(ui["#trace-body"]).to_contain_text(detail)
        await expect(ui[STEPS]).to_have_text(steps)


async def test_the_chart_ranks_codes_while_the_list_is_paused(console):
    ui = await console()
    await ui.client.check_bubble("**bold**", job_id="first")
    await expect(ui[".job bdi"]).to_have_text(["first"])
    await ui.button("Pause").click()
    for _ in range(10):
        await ui.client.check_bubble("promo", job_id="second")
    await ui.client.check_bubble("**bold**", job_id="second")
    await expect(ui["#chart tbody tr"]).to_have_text(["BANWORD10", "BAD_CHAR2"])
    long, short = [(await bar.bounding_box())["width"] for bar in await ui[".track .bar"].all()]
    assert long / short == pytest.approx(5, rel=0.05)
    await expect(ui[".job bdi"]).to_have_text(["first"])
    await ui.button("Resume").click()
    await expect(ui[".job bdi"]).to_have_text(["second", "first"])


async def test_shadow_findings_show_apart_from_refusals(console, config):
    (config / "lax.persona.toml").write_text('codes.BANWORD = "shadow"\n')
    ui = await console('[codes]\nBAD_CHAR = "shadow"\n')
    await ui.client.validate(["a promo", "hello"], job_id="lax", persona_id="lax")
    await ui.client.check_bubble("a **promo**", job_id="strict")
    await ui.client.check_bubble("a promo", job_id="strict")
    await expect(ui["#totals dd"].first).to_have_text("4")
    await expect(ui["#chart tbody code"]).to_have_text(["BANWORD", "BAD_CHAR"])
    await expect(ui["#chart tbody td:not(.track)"]).to_have_text(["2", "1", "", "1"])
    await expect(ui[".track .bar"]).to_have_class(["bar refused", "bar shadow", "bar shadow"])
    await expect(ui[".job .tag"]).to_have_text(["BANWORD", "BAD_CHAR shadow", "BANWORD shadow"])
