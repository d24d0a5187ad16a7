import pytest
from playwright.async_api import expect

HOUSE = "house.banwords.txt"


@pytest.fixture
async def ui(console):
    opened = await console()
    await expect(opened["#set-text"]).to_have_value("promo\n")
    return opened


async def save(ui, button="Save"):
    await ui.button(button).click()
    await expect(ui["#set-state"]).to_have_text("Saved")


async def test_create_edit_and_delete(ui):
    file = ui.folder / "rivals.banwords.txt"
    await ui.button("New set").click()
    await ui["#set-name"].fill("rivals")
    await ui.page.keyboard.press("Enter")
    await ui.page.get_by_label("Lines of rivals").fill("# why\nacme\nglobex")
    await save(ui)
    assert file.read_text() == "# why\nacme\nglobex\n"
    assert not (await ui.client.check_bubble("try acme")).accepted
    await expect(ui[".set .quiet"]).to_have_text(["1 line · 6 B", "2 lines · 18 B"])

    await ui.button("Delete", "#editor").click()
    await ui.page.keyboard.press("Escape")
    await expect(ui["#confirm"]).to_be_hidden()
    assert file.exists()
    await ui.button("Delete", "#editor").click()
    await ui.button("Delete", "#confirm").click()
    await expect(ui[".set bdi"]).to_have_text(["house"])
    assert not file.exists()


async def test_a_new_set_needs_a_free_and_plain_name(ui):
    ui.allow_failed_calls("400")
    await ui.button("New set").click()
    for name, cause in [("house", "exists already"), ("../up", "is not a name")]:
        await ui["#set-name"].fill(name)
        await ui.button("Create").click()
        await expect(ui["#set-notice"]).to_contain_text(cause)
    assert [(each.name, each.read_text()) for each in ui.folder.parent.rglob("*.txt")] == [(HOUSE, "promo\n")]


async def test_a_bad_line_is_pointed_at_and_the_edit_kept(ui):
    ui.allow_failed_calls("400")
    await ui["#set-text"].fill("promo\nre:(\nsale")
    await ui.button("Save").click()
    await ui.button("Line 2").click()
    assert await ui["#set-text"].evaluate("area => area.value.slice(area.selectionStart, area.selectionEnd)") == "re:("
    await expect(ui["#set-text"]).to_have_value("promo\nre:(\nsale")
    assert (ui.folder / HOUSE).read_text() == "promo\n"


async def test_an_untouched_set_follows_its_file(ui):
    await ui.edit_file(HOUSE, "theirs\r\n")
    await expect(ui["#set-text"]).to_have_value("theirs\n")
    await expect(ui.button("Save")).to_be_disabled()


async def test_edits_outlive_polls_and_other_sets_and_still_save(ui):
    await ui["#set-text"].fill("mine\n")
    await ui.edit_file("other.banwords.txt", "theirs\n")
    await ui[".set:has-text('other')"].click()
    await expect(ui["#set-text"]).to_have_value("theirs\n")
    await ui[".set:has-text('unsaved')"].click()
    await expect(ui["#set-text"]).to_have_value("mine\n")
    await save(ui)
    assert (ui.folder / HOUSE).read_text() == "mine\n"


async def test_a_save_overtaken_by_another_file_goes_through_and_keeps_later_typing(ui):
    ui.allow_failed_calls("409")
    await ui["#set-text"].fill("mine\n")
    async with ui.holding("PutBanwordSet") as arrival:
        await ui.button("Save").click()
        await arrival
        await ui["#set-text"].fill("mine\nmore")
        await ui.edit_file("settings.toml", "max_bubble_refusals = 3\n")
    await expect(ui["#set-state"]).to_have_text("Unsaved")
    await expect(ui["#set-text"]).to_have_value("mine\nmore")
    assert (ui.folder / HOUSE).read_text() == "mine\n"


@pytest.mark.parametrize(("theirs", "told"), [("theirs\n", "changed elsewhere"), (None, "deleted elsewhere")])
async def test_a_set_changed_elsewhere_is_overwritten_only_on_request(ui, theirs, told):
    file = ui.folder / HOUSE
    await ui["#set-text"].fill("mine\n")
    await ui.edit_file(HOUSE, theirs)
    await ui.caught_up()
    await ui.button("Save").click()
    await expect(ui["#set-notice"]).to_contain_text(told)
    await expect(ui["#set-text"]).to_have_value("mine\n")
    assert (file.read_text() if file.exists() else None) == theirs
    await save(ui, "Save mine anyway")
    assert file.read_text() == "mine\n"


async def test_leaving_or_discarding_edits_asks_first(ui):
    await ui["#set-text"].click()
    await ui.page.keyboard.type("mine")
    async with ui.page.expect_event("dialog") as asked:
        await ui.page.evaluate("setTimeout(() => location.reload())")
    dialog = await asked.value
    assert dialog.type == "beforeunload"
    await dialog.dismiss()
    await ui.button("Discard edits").click()
    await ui.button("Discard", "#confirm").click()
    await expect(ui["#set-text"]).to_have_value("promo\n")
