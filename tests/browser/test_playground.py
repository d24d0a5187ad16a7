import asyncio
import shutil

from playwright.async_api import expect

from tests.support import ROOT

VERDICT, MARKS, CODES = "#verdict .pill", "#underlines mark", "#findings .tag"


async def test_underlines_follow_the_typing_past_emoji_and_leave_no_record(console):
    ui = await console()
    await ui["#bubble"].press_sequentially("👨‍👩‍👧 𝒜 a pr0mo 🎉")
    await expect(ui[MARKS]).to_have_text(["pr0mo"])
    await ui["#persona"].select_option("nora")
    await expect(ui[MARKS]).to_have_text(["pr0mo", "🎉"])
    await expect(ui[VERDICT]).to_have_text("Refused")
    await expect(ui["#findings"]).to_contain_text("is banned")
    await ui.type("#bubble", "hello")
    await expect(ui[VERDICT]).to_have_text("Accepted")
    await expect(ui[MARKS]).to_have_count(0)
    assert ui.sidecar.engine.recorder.store.histories() == []


async def test_overlapping_findings_show_the_worst(console):
    ui = await console('[codes]\nUNKNOWN_LINK = "shadow"\n')
    await ui.type("#bubble", "see https://example.com/promo/x now")
    await expect(ui[MARKS]).to_have_text(["https://example.com/", "promo", "/x"])
    await expect(ui[MARKS]).to_have_class(["shadow", "error several", "shadow"])
    await expect(ui["#underlines"]).to_have_text("see https://example.com/promo/x now")


async def test_a_late_answer_is_dropped(console):
    ui = await console()
    async with ui.holding("TryBubble") as arrival:
        await ui.type("#bubble", "hello")
        await arrival
        await expect(ui[VERDICT]).to_have_text("Checking…")
        await ui.type("#bubble", "a promo")
        await expect(ui[VERDICT]).to_have_text("Refused")
        late = asyncio.ensure_future(ui.page.wait_for_event("requestfinished", lambda each: "TryBubble" in each.url))
    await late
    await ui.client.check_bubble("promo")
    await expect(ui[".job"]).to_have_count(1)  # a whole poll later
    await expect(ui[VERDICT]).to_have_text("Refused")
    await expect(ui[MARKS]).to_have_text(["promo"])


async def test_the_context_counts(console):
    ui = await console('when_asked_if_ai = "handoff"\n')
    await ui.type("#bubble", "see https://example.com/book")
    await expect(ui[CODES]).to_have_text(["UNKNOWN_LINK"])
    await ui["#context summary"].click()
    await ui.type("#known", "https://example.com/book")
    await expect(ui[VERDICT]).to_have_text("Accepted")
    await ui.type("#person", "are you a bot?")
    await expect(ui[VERDICT]).to_have_text("Handed off")


async def test_a_check_that_did_not_run_never_looks_clean(console):
    ui = await console("enable = false\n")
    ui.allow_failed_calls("40[04]")
    await ui["#persona"].select_option("nora")
    await ui.type("#bubble", "a promo")
    await expect(ui["#verdict"]).to_contain_text("Not checkedValidation is off")
    await ui.edit_file("settings.toml", '[codes]\nBANWORD = "off"\n')
    await expect(ui["#verdict"]).to_contain_text("Off in the settings: BANWORD")
    await expect(ui[VERDICT]).to_have_class("pill warn")
    await ui.type("#bubble", "a " * 10_001)
    await expect(ui["#verdict"]).to_contain_text("at most 20,000")
    await ui.type("#bubble", "hello")
    await ui.edit_file("nora.persona.toml", None)
    await expect(ui["#verdict"]).to_contain_text("'nora'")
    await expect(ui[VERDICT]).to_have_text("Not checked")


async def test_each_sample_shows_what_it_is_for(console, config):
    shutil.copytree(ROOT / "examples/config", config, dirs_exist_ok=True)
    ui = await console()
    shown = {
        "Invented link": {"BANWORD", "BAD_CHAR", "UNKNOWN_LINK"},
        "Leaked prompt": {"SYS_LEAK"},
        "Failed booking": {"FALSE_ACTION"},
        "Honest answer": set(),
        "Mot déguisé": {"BANWORD", "BAD_CHAR", "QUOTA_EMOJI"},
        "Я бот": {"AI_ADMIT", "BANWORD", "FOREIGN_WORD"},
    }
    await expect(ui[".chip"]).to_contain_text(list(shown))
    for label, codes in shown.items():
        await ui[".chip"].filter(has_text=label).click()
        await expect(ui[VERDICT]).to_have_text("Refused" if codes else "Accepted")
        assert set(await ui[CODES].all_text_contents()) == codes


async def test_the_notes_follow_the_persona(console, config):
    (config / "own.persona.toml").write_text('[codes]\nBANWORD = "error"\nBAD_CHAR = "off"\n')
    ui = await console('[codes]\nBANWORD = "off"\nREPEAT = "off"\n')
    await ui.type("#bubble", "hello")
    await expect(ui["#verdict"]).to_contain_text("settings: BANWORD, REPEAT. Quotas and length are checked only with")
    await ui.press("Shift+Tab", "o")
    await expect(ui["#verdict"]).to_contain_text("Off in the settings: REPEAT. Off for own: BAD_CHAR. Link probes")


async def test_typed_text_comes_back_after_samples(console):
    ui = await console()
    await ui["#context summary"].click()
    await ui.type("#known", "my prices")
    await ui.type("#bubble", "my promo")
    for sample in await ui[".chip"].all():
        await sample.click()
    await expect(ui["#known"]).to_have_value("")
    await ui.button("Back to my text").click()
    await expect(ui["#bubble"]).to_have_value("my promo")
    await expect(ui["#known"]).to_have_value("my prices")
    await expect(ui[MARKS]).to_have_text(["promo"])
    await expect(ui["#restore"]).to_be_hidden()


async def test_it_takes_tool_calls(console):
    ui = await console()
    ui.allow_failed_calls("400")
    await ui.type("#bubble", "I have booked your appointment.")
    await expect(ui["#verdict"]).to_contain_text("checked only with tool calls")
    await ui["#context summary"].click()
    for calls, verdict, codes in [
        ("[]", "Refused", ["FALSE_ACTION"]),
        ('[{"name": "book_appointment", "result": {"ok": true}}]', "Accepted", []),
        ("[{", "the tool calls are not JSON", []),
        ("null", "must be a list", []),
        ('[{"nmae": "book"}]', "nmae", []),
    ]:
        await ui.type("#calls", calls)
        await expect(ui["#verdict"]).to_contain_text(verdict)
        await expect(ui[CODES]).to_have_text(codes)


async def test_it_shows_the_mended_text(console):
    ui = await console()
    await ui.type("#bubble", "It is **open**")
    await expect(ui["#mended-text"]).to_have_text("It is open")
    await ui.type("#bubble", "a promo")
    await expect(ui[CODES]).to_have_text(["BANWORD"])
    await expect(ui["#mended"]).to_be_hidden()
