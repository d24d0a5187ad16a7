from playwright.async_api import expect

from replycheck.rules import RULES
from tests.browser.support import is_chosen


async def test_each_code_says_what_it_does_and_where(console):
    ui = await console()
    await expect(ui["#codes .setting p"]).to_have_text([rule.summary for rule in RULES.values()])
    for code, places in [("BANWORD", ["local"]), ("SYS_LEAK", ["local", "judge"]), ("INVALID_LINK", ["probe"])]:
        await expect(ui[f"#codes .setting:has(code:text-is('{code}')) .place"]).to_have_text(places)
    await is_chosen(ui.option("AI_ADMIT", "critical"))


async def test_quick_changes_all_reach_the_file_and_the_checks(console):
    ui = await console("# mine\n")
    async with ui.holding("UpdateSettings") as arrival:
        await ui.option("BANWORD", "off").click()
        await arrival
        await ui.switch("Use LLM validation").click()
        await ui.option("When asked if it is an AI", "handoff").click()
        await ui.page.get_by_label("Correction passes").fill("5")
        await ui.page.keyboard.press("Enter")
        await is_chosen(ui.option("BANWORD", "error"))  # not yet true, so not yet shown
    await expect(ui["#settings-state"]).to_contain_text("Saved")
    assert ui.settings() == {
        "codes": {"BANWORD": "off"},
        "use_llm_validation": False,
        "when_asked_if_ai": "handoff",
        "max_validation_passes": 5,
    }
    assert "# mine" in (ui.folder / "settings.toml").read_text()
    assert (await ui.client.check_bubble("promo")).accepted


async def test_switching_a_protection_off_raises_a_warning(console):
    ui = await console()
    for code in ("AI_ADMIT", "SYS_LEAK"):
        await ui.option(code, "off").click()
        await expect(ui["#banners .alarm"]).to_contain_text(f"{code} is off")
        await expect(ui["#settings .alarm"]).to_contain_text(f"{code} is off")
    await ui.switch("Enable").click()
    await expect(ui["#banners .alarm"]).to_contain_text("Validation is off")
    assert ui.settings()["enable"] is False


async def test_reset_asks_first_and_keeps_what_it_says(console):
    ui = await console('enable = false\n[codes]\nREPEAT = "off"\n[links]\ntimeout_s = 9.0\n')
    await ui.button("Reset to Default").click()
    await expect(ui["#confirm"]).to_contain_text("[llm], [links] and [trace] settings stay")
    await ui.button("Cancel", "#confirm").click()
    await expect(ui["#confirm"]).to_be_hidden()
    assert ui.settings()["enable"] is False
    await ui.button("Reset to Default").click()
    await ui.button("Reset", "#confirm").click()
    await expect(ui.switch("Enable")).to_be_checked()
    await is_chosen(ui.option("REPEAT", "error"))
    assert ui.settings().get("enable", True)
    assert ui.settings()["links"] == {"timeout_s": 9.0}


async def test_a_stale_change_is_refused_and_the_true_state_shown(console):
    ui = await console()
    ui.allow_failed_calls("409")
    async with ui.holding("UpdateSettings") as arrival:
        await ui.option("UNCLEAR", "off").click()
        await arrival
        await ui.edit_file("settings.toml", '[codes]\nUNCLEAR = "shadow"\n')
    await expect(ui["#settings-notice"]).to_contain_text("Someone else changed")
    await expect(ui["#settings-notice"]).to_be_in_viewport()
    await is_chosen(ui.option("UNCLEAR", "shadow"))
    assert ui.settings() == {"codes": {"UNCLEAR": "shadow"}}
    await expect(ui["#settings-state"]).not_to_have_text("Saving…")
    await ui.option("UNCLEAR", "off").click()
    await is_chosen(ui.option("UNCLEAR", "off"))
    await expect(ui["#settings-notice"]).to_be_empty()


async def test_a_number_outlives_a_poll_but_not_a_refusal(console):
    ui = await console()
    ui.allow_failed_calls("400")
    field = ui.page.get_by_label("Bubble refusals")
    await field.fill("7")
    await ui.edit_file("house.banwords.txt", "sale\n")
    await ui.caught_up()
    await expect(field).to_have_value("7")
    (ui.folder / "settings.toml").chmod(0o444)
    await field.press("Enter")
    await expect(ui["#settings-notice"]).to_contain_text("settings.toml is read-only")
    await expect(field).to_have_value("20")
