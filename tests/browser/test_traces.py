"""The console says of a job only what happened, and finds it again."""

import re

import pytest
from playwright.async_api import expect

from native_bench.upstream import scripted_upstream
from replycheck.server.http.gateway.options import UpstreamOptions
from tests.browser.support import DESKTOP, PHONE
from tests.browser.test_jobs import STEPS, look_up
from tests.judge.support import answering
from tests.refine.support import RUBRIC
from tests.repair.support import llm_settings
from tests.rpc.test_own_rules import MODULE

WITH_TEXT = "[trace]\ninclude_text = true\n"
BODY = "#trace-body"


async def test_a_judge_that_answers_in_part_is_not_green(console, http):
    model = await http(answering(lambda code, text: 0.01 if code == "UNCLEAR" else "Perhaps"))
    ui = await console(
        f'[llm]\nbase_url = "{model.url}"\nmodel = "m"\nstrategy = "questions"\nretries = 0\non_failure = "send"\n'
    )
    await ui.client.validate("Hello.", job_id="j", persona_id="nora", history=[("person", "Hi")])
    await look_up(ui, "j")
    await expect(ui[STEPS]).to_contain_text(["Judge answered only in part", "Verdict SEND, not checked in full"])
    await expect(ui[".step"]).to_have_class(["step warn", "step warn"])


async def test_a_rule_that_raised_is_named(console, tmp_path):
    (module := tmp_path / "own_rules.py").write_text(MODULE)
    ui = await console(rules=[str(module)])
    await ui.type("#bubble", "boom promo")
    await expect(ui["#verdict"]).to_contain_text("Not checked in fullSHOUTING: the rule shouting raised KeyError")
    for level, headline, tone in [("error", "refused", "bad"), ("shadow", "accepted", "warn")]:
        await ui.client.check_bubble("boom", job_id=level, persona={"codes": {"SHOUTING": level}})
        await look_up(ui, level)
        await expect(ui[STEPS]).to_have_text([f"Bubble {headline}, not checked in full"])
        await expect(ui[f".step.{tone}"]).to_contain_text("the rule shouting raised KeyError): SHOUTING")


async def test_a_reused_id_gives_a_timeline_for_each_job(console):
    ui = await console()
    async with ui.client.review(job_id="j") as review:
        await review.bubble("As an AI language model, I cannot.")
    await ui.client.validate("Hello.", job_id="j")
    await expect(ui[".job .pill"]).to_have_text(["SEND", "DROP"])
    await ui[".job"].last.press("Enter")
    await expect(ui[".timeline h3"]).to_have_text(["Job 1 of 2", "Job 2 of 2"])
    await expect(ui[".timeline .pill"]).to_have_text(["DROP", "SEND"])
    await expect(ui[".timeline .notice"]).to_have_count(0)
    await ui.press("Escape")
    await expect(ui[".job"].last).to_be_focused()


async def test_a_running_or_partly_forgotten_trace_says_so(console):
    ui = await console()
    async with ui.client.review(job_id="j") as review:
        await review.bubble("a promo")
        await look_up(ui, "j")
        await expect(ui[".timeline .notice p"]).to_contain_text(["still running"])
        ui.sidecar.engine.recorder.store._room = 0
        await review.bubble("Hello.")
        await review.finish()
    await look_up(ui, "j")
    await expect(ui[STEPS]).to_have_text(["Verdict SEND"])
    await expect(ui[".timeline .notice p"]).to_contain_text(["The start of this job is missing"])
    await expect(ui[BODY]).not_to_contain_text("still running")


async def test_a_model_that_is_down_brings_no_false_promise_or_advice(console, http):
    model = await http(lambda exchange: exchange.answer(500))
    ui = await console(llm_settings(model) + WITH_TEXT)
    await ui.client.refine(rubric=RUBRIC, brief="An offer.", job_id="offer")
    await look_up(ui, "offer")
    await expect(ui[STEPS]).to_contain_text(["Not validated after 0 rounds"])
    await expect(ui[BODY]).not_to_contain_text("include_text")
    await ui.client.repair("Hello there. See https://example.com/x", job_id="mend")
    await look_up(ui, "mend")
    await expect(ui[BODY]).to_contain_text("1 -> 0: the model failed; ")
    await expect(ui[BODY]).not_to_contain_text("llm_failed")
    for _ in range(5):
        await ui.client.validate("Hello.")
    await expect(ui["#banners"]).to_contain_text("a reply that needs it tries it again")


async def test_a_code_in_the_chart_leads_to_all_its_jobs(console):
    ui = await console('[codes]\nBAD_CHAR = "shadow"\n')
    for number in range(100):
        await ui.client.validate("Hello." if number % 10 else "**Hello**", job_id=f"j{number}")
    await expect(ui[".job bdi"].first).to_have_text("j99")
    await expect(ui["#job-count"]).to_have_text("The latest 50 jobs")
    await ui.button("Show more").click()
    await expect(ui["#job-count"]).to_have_text("100 jobs in memory")
    await ui.button("Jobs with BAD_CHAR").click()
    await expect(ui[".job bdi"]).to_have_text([f"j{number}" for number in range(90, -1, -10)])
    await expect(ui["#job-code"]).to_have_value("BAD_CHAR")
    await ui["#job-outcome"].select_option("DROP")
    await expect(ui["#job-list"]).to_contain_text("No recent job matches")


async def test_the_focus_stays_under_traffic(console):
    ui = await console()
    await ui.client.check_bubble("promo", job_id="mine")
    await ui.button("Jobs with BANWORD").focus()
    await ui.client.check_bubble("promo", job_id="other")
    await expect(ui["#chart tbody tr"]).to_have_text(["BANWORD2"])
    await expect(ui.button("Jobs with BANWORD")).to_be_focused()
    mine = ui[".job:has(bdi:text-is('mine'))"]
    await mine.focus()
    for keys in (["Enter"], ["Escape"]):
        for number in range(55):
            await ui.client.check_bubble("promo", job_id=f"{keys[0]}-{number}")
        await expect(ui[".job bdi"].first).to_have_text(f"{keys[0]}-54")
        await ui.press(*keys)
    await expect(mine).to_be_focused()


async def test_a_right_to_left_override_is_shown_as_a_character(console):
    ui = await console(WITH_TEXT)
    text = "Pay \u202eat the promo desk"
    await ui.type("#bubble", text)
    await expect(ui["#underlines mark"]).to_contain_text(["promo"])
    assert await ui["#underlines"].text_content() == f"{text} "
    await ui.client.validate(text, job_id="a\u202eb")
    await expect(ui[".job bdi"]).to_have_text("a<U+202E>b")
    await ui[".job"].click()
    await expect(ui[".step blockquote"]).to_have_text("Pay <U+202E>at the promo desk")
    for part in ("#trace", ".result", "#jobs"):
        assert "\u202e" not in await ui[part].text_content()


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_long_codes_and_ids_are_shown_whole(console, config, screen):
    name = "never-promise-a-refund-before-the-manager-agrees"
    (config / f"{name}.rule.toml").write_text('kind = "terms"\nterms = ["refund"]\n')
    ui = await console(context=screen)
    await ui.client.validate("A refund.", job_id="conversation-0b9f6a52-7c1e-4d0a-9d55-3f1c2a7e8b64-turn-12")
    for part in ("#chart button", "#chart", ".job bdi", ".job .tags", "#job-list", "html"):
        await expect(ui["#chart code"]).to_have_text(name.upper().replace("-", "_"))
        assert await ui[part].evaluate("each => each.scrollWidth <= each.clientWidth"), part


async def test_each_reply_shows_how_it_came_about(console, config):
    (config / "desk.persona.toml").write_text('language = "en"\nfallback = "Please ask at the desk."\n')
    async with scripted_upstream("A promo for you.", "We open at nine.") as upstream:
        ui = await console(WITH_TEXT, upstream=UpstreamOptions(upstream.url, "", 20))
        body = {"model": "m", "messages": [{"role": "user", "content": "Hello"}]}
        answer = await ui.page.request.post(f"{ui.sidecar.http_url}/personas/desk/v1/chat/completions", data=body)
    drafts = {"written": "Hello", "mended": "It is **open**", "patched": "Call 020 7946 0958", "fallback": "A promo"}
    for how, draft in drafts.items():

        async def write(feedback, draft=draft):
            return draft

        await ui.client.reply(write, persona_id="desk", job_id=how)
    await expect(ui[".job .how"]).to_have_text(["fallback", "patched", "mended", "rewritten"])
    await expect(ui[".job"].last).to_contain_text("Gateway")
    for job_id, how, sent in [
        (answer.headers["x-replycheck-job"], "the model wrote the reply again", "We open at nine."),
        ("mended", "mended: BAD_CHAR", "It is open"),
        ("patched", "code replaced the sentences", re.compile(r"^\D+$")),
        ("fallback", "the fallback was sent", "Please ask at the desk."),
    ]:
        await look_up(ui, job_id)
        await expect(ui[".step"].last).to_contain_text(how)
        await expect(ui[".label:text-is('Sent') + blockquote"]).to_have_text(sent)
        written = ui[".label:text-is('As written') + blockquote"]
        await expect(written).to_have_text([drafts["mended"]] if job_id == "mended" else [])
