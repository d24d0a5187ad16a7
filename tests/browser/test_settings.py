import pytest
from playwright.async_api import expect

from replycheck.core.rules import RULES
from tests.browser.support import DESKTOP, PHONE, is_chosen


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
        await ui.type(ui.page.get_by_label("Correction passes"), "5")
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


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_switching_a_protection_off_warns_in_sight_and_moves_nothing(console, screen):
    ui = await console(context=screen)
    await ui.page.evaluate("document.body.style.overflowAnchor = 'none'")  # as in Safari
    await ui.type("#bubble", "a **promo** at https://example.com/x")  # its findings go when validation does
    await expect(ui["#findings li"]).not_to_have_count(0)
    for control, warning, verdict in [
        (ui.option("SYS_LEAK", "off"), "SYS_LEAK is off", "Refused"),
        (ui.switch("Enable"), "Validation is off", "Not checked"),
    ]:
        await control.evaluate("each => each.scrollIntoView({block: 'center'})")
        box = await control.bounding_box()
        pointer = [box["x"] + box["width"] / 2, box["y"] + box["height"] / 2]
        await ui.page.mouse.click(*pointer)
        await expect(ui["#alarm"]).to_contain_text(warning)
        await expect(ui["#alarm .notice"]).to_be_in_viewport(ratio=0.99)
        await expect(ui["#settings-state"]).to_contain_text("Saved")
        await expect(ui["#verdict .pill"]).to_have_text(verdict)
        await ui.page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        assert await control.bounding_box() == pytest.approx(box, abs=2)
    await ui.page.mouse.click(*pointer)
    await expect(ui.switch("Enable")).to_be_checked()
    assert ui.settings() == {"enable": True, "codes": {"SYS_LEAK": "off"}}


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
    await expect(ui["#error"]).to_contain_text("Someone else changed")
    await expect(ui["#error"]).to_be_in_viewport()
    await is_chosen(ui.option("UNCLEAR", "shadow"))
    assert ui.settings() == {"codes": {"UNCLEAR": "shadow"}}
    await expect(ui["#settings-state"]).not_to_have_text("Saving…")
    await ui.option("UNCLEAR", "off").click()
    await is_chosen(ui.option("UNCLEAR", "off"))
    await expect(ui["#error"]).to_be_empty()


async def test_a_change_made_while_a_set_is_being_saved_is_not_stale(console):
    ui = await console()
    await ui.type("#file-text", "mine")
    async with ui.holding("PutBanwordSet") as arrival:
        await ui.button("Save").click()
        await arrival
        await ui.option("REPEAT", "off").click()
    await is_chosen(ui.option("REPEAT", "off"))
    assert (ui.folder / "house.banwords.txt").read_text() == "mine\n"
    await expect(ui["#error"]).to_be_empty()


async def test_a_change_that_someone_undid_can_be_made_again(console):
    ui = await console()
    for _ in range(2):
        await ui.option("REPEAT", "off").click()
        await is_chosen(ui.option("REPEAT", "off"))
        await ui.edit_file("settings.toml", "")
        await is_chosen(ui.option("REPEAT", "error"))


async def test_shadow_mode_raises_the_alarm(console):
    ui = await console()
    await ui.switch("Shadow mode").click()
    await expect(ui["#alarm"]).to_contain_text("Shadow mode is on")
    assert ui.settings() == {"shadow": True}
    assert (await ui.client.check_bubble("a promo")).accepted
