import pytest
from playwright.async_api import expect

from tests.browser.support import PHONE, is_chosen, is_in_sight

HOUSE = "house.banwords.txt"
RULE = 'kind = "terms"\nterms = ["refund"]\n'
# The kind, the file, a text that loads, and a line that does not.
EACH_KIND = pytest.mark.parametrize(
    ("kind", "file", "good", "bad"),
    [
        ("Banwords", "x.banwords.txt", "sale\n", "re:("),
        ("Personas", "x.persona.toml", 'language = "fr"\n', "colour = 1"),
        ("Rules", "x.rule.toml", RULE, 'refused = ["hello"]'),
    ],
    ids=["banwords", "persona", "rule"],
)


@pytest.fixture
async def ui(console):
    opened = await console()
    await expect(opened["#file-text"]).to_have_value("promo\n")
    return opened


async def test_create_edit_and_delete(ui):
    file = ui.folder / "rivals.banwords.txt"
    await ui.button("New set").click()
    await ui.type("#file-name", "rivals")
    await ui.page.keyboard.press("Enter")
    await ui.type(ui.page.get_by_label("Lines of rivals"), "# why\nacme\nglobex")
    await ui.save()
    assert file.read_text() == "# why\nacme\nglobex\n"
    assert not (await ui.client.check_bubble("try acme")).accepted
    await expect(ui[".file .quiet"]).to_have_text(["1 line · 6 B", "2 lines · 18 B"])

    await ui.button("Delete", "#editor").click()
    await ui.page.keyboard.press("Escape")
    await expect(ui["#confirm"]).to_be_hidden()
    assert file.exists()
    await ui.button("Delete", "#editor").click()
    await ui.button("Delete", "#confirm").click()
    await expect(ui[".file bdi"]).to_have_text(["house"])
    assert not file.exists()


async def test_a_new_set_needs_a_free_and_plain_name(ui):
    ui.allow_failed_calls("400")
    await ui.button("New set").click()
    for name, cause in [("house", "exists already"), ("../up", "is not a name")]:
        await ui.type("#file-name", name)
        await ui.button("Create").click()
        await expect(ui["#file-notice"]).to_contain_text(cause)
    assert [(each.name, each.read_text()) for each in ui.folder.parent.rglob("*.txt")] == [(HOUSE, "promo\n")]


async def test_a_bad_line_is_pointed_at_and_the_edit_kept(ui):
    ui.allow_failed_calls("400")
    await ui.type("#file-text", "promo\nre:(\nsale")
    await ui.button("Save").click()
    await ui.button("Line 2").click()
    assert await ui.selection() == "re:("
    await expect(ui["#file-text"]).to_have_value("promo\nre:(\nsale")
    assert (ui.folder / HOUSE).read_text() == "promo\n"


async def test_an_untouched_set_follows_its_file(ui):
    await ui.edit_file(HOUSE, "theirs\r\n")
    await expect(ui["#file-text"]).to_have_value("theirs\n")
    await expect(ui.button("Save")).to_be_disabled()


async def test_edits_outlive_polls_and_other_sets_and_still_save(ui):
    await ui.type("#file-text", "mine\n")
    await ui.edit_file("other.banwords.txt", "theirs\n")
    await ui[".file:has-text('other')"].click()
    await expect(ui["#file-text"]).to_have_value("theirs\n")
    await ui[".file:has-text('unsaved')"].click()
    await expect(ui["#file-text"]).to_have_value("mine\n")
    await ui.save()
    assert (ui.folder / HOUSE).read_text() == "mine\n"


async def test_a_save_overtaken_by_another_file_goes_through_and_keeps_later_typing(ui):
    ui.allow_failed_calls("409")
    await ui.type("#file-text", "mine\n")
    async with ui.holding("PutBanwordSet") as arrival:
        await ui.button("Save").click()
        await arrival
        await ui.type("#file-text", "mine\nmore")
        await ui.edit_file("settings.toml", "max_bubble_refusals = 3\n")
    await expect(ui["#file-state"]).to_have_text("Unsaved")
    await expect(ui["#file-text"]).to_have_value("mine\nmore")
    assert (ui.folder / HOUSE).read_text() == "mine\n"


@pytest.mark.parametrize(("theirs", "told"), [("theirs\n", "changed elsewhere"), (None, "deleted elsewhere")])
async def test_a_set_changed_elsewhere_is_overwritten_only_on_request(ui, theirs, told):
    file = ui.folder / HOUSE
    await ui.type("#file-text", "mine\n")
    await ui.edit_file(HOUSE, theirs)
    await ui.caught_up()
    await ui.button("Save").click()
    await expect(ui["#file-notice"]).to_contain_text(told)
    await expect(ui["#file-text"]).to_have_value("mine\n")
    assert (file.read_text() if file.exists() else None) == theirs
    await ui.save("Save mine anyway")
    assert file.read_text() == "mine\n"


async def test_leaving_or_discarding_edits_asks_first(ui):
    await ui["#file-text"].click()
    await ui.page.keyboard.type("mine")
    async with ui.page.expect_event("dialog") as asked:
        await ui.page.evaluate("setTimeout(() => location.reload())")
    dialog = await asked.value
    assert dialog.type == "beforeunload"
    await dialog.dismiss()
    await ui.button("Discard edits").click()
    await ui.button("Discard", "#confirm").click()
    await expect(ui["#file-text"]).to_have_value("promo\n")


@EACH_KIND
async def test_each_kind_is_created_refused_saved_and_deleted(ui, kind, file, good, bad):
    ui.allow_failed_calls("400")
    await ui.open(kind)
    await ui["#new-file"].click()
    await ui.page.keyboard.type("x\n")
    await expect(ui.page.get_by_label("Lines of x")).to_be_focused()
    first = (ui.folder / file).read_text()
    await ui.type("#file-text", good + bad)
    await ui.button("Save").click()
    await ui.button(f"Line {good.count(chr(10)) + 1}").click()
    assert await ui.selection() == bad
    assert (ui.folder / file).read_text() == first
    await ui.press("Backspace")
    await ui.save()
    assert (ui.folder / file).read_text() == good
    await ui.button("Delete", "#editor").click()
    await expect(ui["#confirm"]).to_contain_text(file)
    await ui.button("Delete", "#confirm").click()
    await expect(ui[".file bdi:text-is('x')"]).to_have_count(0)
    assert not (ui.folder / file).exists()


@EACH_KIND
@pytest.mark.parametrize("ever_loaded", [True, False])
async def test_a_file_broken_on_disk_is_mended_here(ui, kind, file, good, bad, ever_loaded):
    if ever_loaded:
        await ui.edit_file(file, good)
    await ui.edit_file(file, f"# theirs\n{good}{bad}\n")
    await ui.button(f"Open {file}", "#banners").click()
    await expect(ui["#kinds [aria-pressed=true]"]).to_have_text(kind)
    await expect(ui[".file[aria-pressed=true]"]).to_contain_text("broken")
    await ui.button(f"Line {good.count(chr(10)) + 2}").click()
    assert await ui.selection() == bad
    await ui.page.keyboard.type("# mended")
    await ui.save()
    await expect(ui["#banners"]).to_be_empty()
    await expect(ui["#file-notice"]).to_be_empty()
    assert (ui.folder / file).read_text() == f"# theirs\n{good}# mended\n"


async def test_two_broken_files_are_mended_in_turn_even_if_one_is_not_text(ui):
    ui.allow_failed_calls("400")
    (ui.folder / "nora.persona.toml").write_bytes(b"\xff\xfe\x00\xd8\x00")
    await ui.edit_file(HOUSE, "re:(\n")
    await expect(ui["#file-text"]).to_have_value("re:(\n")
    await ui.type("#file-text", "sale")
    await ui.save()
    await expect(ui["#file-notice"]).to_contain_text("not in force until you mend nora.persona.toml")
    await ui.open("Personas", "nora")
    await expect(ui["#file-notice"]).to_contain_text("Saving replaces all of it")
    await ui.type("#file-text", 'language = "en"')
    await ui.save()
    await expect(ui["#banners"]).to_be_empty()
    assert not (await ui.client.check_bubble("a sale", persona_id="nora")).accepted
    await ui.open("Banwords", "house")
    await expect(ui["#file-notice"]).to_be_empty()


async def test_a_file_that_another_needs_is_not_deleted(ui):
    ui.allow_failed_calls("400")
    await ui.edit_file("zoe.persona.toml", 'extends = "nora"\n')
    await ui.open("Personas", "nora")
    await ui.button("Delete", "#editor").click()
    await ui.button("Delete", "#confirm").click()
    await expect(ui["#file-notice"]).to_contain_text("extended by zoe.persona.toml")
    assert (ui.folder / "nora.persona.toml").exists()


async def test_a_draft_waits_while_another_kind_with_the_same_name_is_open(ui):
    await ui.edit_file("house.rule.toml", RULE)
    await ui.type("#file-text", "mine")
    await ui.open("Rules", "house")
    await expect(ui["#file-text"]).to_have_value(RULE)
    await ui["#kinds button:has-text('unsaved')"].click()
    await expect(ui["#file-text"]).to_have_value("mine")


async def test_undoing_an_edit_shows_the_file_as_it_is_now(ui):
    await ui["#file-text"].click()
    await ui.press("x")
    await ui.edit_file(HOUSE, "theirs\n")
    await expect(ui["#file-state"]).to_have_text("Unsaved, and changed elsewhere")
    await ui.press("ControlOrMeta+z")
    await expect(ui["#file-text"]).to_have_value("theirs\n")
    await expect(ui.button("Save")).to_be_disabled()


async def test_error_links_follow_their_lines(ui):
    ui.allow_failed_calls("400")
    await ui.type("#file-text", "re:(\npromo\nre:[\nsale\nre:*\n")
    await ui.button("Save").click()
    await ui.button("Line 1").click()
    await ui.press("Backspace", "Delete", "ControlOrMeta+End", "a", "Enter")
    await expect(ui["#file-notice button"]).to_have_text(["Line 2", "Line 4"])
    await expect(ui["#file-notice"]).to_contain_text("Edited since")
    await ui.button("Line 2").click()
    assert await ui.selection() == "re:["
    await ui.page.keyboard.type("one\ntwo\nthree")
    await ui.button("Line 6").click()
    assert await ui.selection() == "re:*"


async def test_a_save_whose_answer_was_lost_is_found_to_be_saved(ui):
    await ui.type("#file-text", "mine")
    await ui.lose_answer("PutBanwordSet")
    await ui.save()
    await expect(ui["#file-notice"]).to_be_empty()
    assert (ui.folder / HOUSE).read_text() == "mine\n"


async def test_a_save_with_no_answer_is_in_doubt_and_can_be_tried_again(ui):
    await ui.type("#file-text", "mine")
    await ui.lose_answer("PutBanwordSet", is_delivered=False)
    await ui.button("Save").click()
    await expect(ui["#file-notice strong"]).to_have_text("house may not have been saved")
    await ui.save()
    assert (ui.folder / HOUSE).read_text() == "mine\n"


async def test_a_conflict_shows_only_the_lines_that_differ(ui):
    common = "".join(f"word{number}\n" for number in range(3000))
    await ui.edit_file(HOUSE, common)
    await expect(ui["#file-text"]).to_have_value(common)
    await ui["#file-text"].click()
    await ui.press("ControlOrMeta+End", *"mine")
    await ui.edit_file(HOUSE, f"theirs\n{common}".replace("word7\n", ""))
    await ui.button("Save").click()
    await expect(ui[".diff > *"]).to_have_text(["1\N{MINUS SIGN} theirs", "8+ word7", "3001+ mine"])
    await ui.button("Keep theirs").click()
    await ui.button("Discard", "#confirm").click()
    await expect(ui["#file-text"]).to_have_value((ui.folder / HOUSE).read_text())
    await expect(ui["#file-notice"]).to_be_empty()


async def test_on_a_phone_a_refusal_is_shown_wherever_the_operator_is(console):
    ui = await console(context=PHONE)
    ui.allow_failed_calls("400")
    await ui.type("#file-text", "re:(")
    await ui.button("Save").evaluate("button => button.scrollIntoView({block: 'end'})")
    await ui.button("Save").tap()
    await is_in_sight(ui["#file-notice .notice"])
    async with ui.holding("PutBanwordSet") as arrival:
        await ui.button("Save").tap()
        await arrival
        await ui.option("UNCLEAR", "off").scroll_into_view_if_needed()
    await is_in_sight(ui["#error .notice"])
    await expect(ui.option("UNCLEAR", "off")).to_be_in_viewport()
    await ui.button("Show", "#error").tap()
    await is_in_sight(ui["#file-notice .notice"])


async def test_a_conflict_with_a_whole_other_list_shows_its_start(ui):
    await ui.type("#file-text", "first\nmine\nlast")
    await ui.edit_file(HOUSE, "\n".join(["first", *(f"word{number}" for number in range(3000)), "last\n"]))
    await ui.button("Save").click()
    await expect(ui[".diff del"]).to_have_count(200)
    await expect(ui[".diff"]).to_contain_text("word199and 2,801 more lines")


@pytest.mark.parametrize(("keys", "left"), [(["Backspace"], ""), (["x"], "x"), (["ArrowLeft", "Delete"], "romo\n")])
async def test_undo_brings_nothing_over_from_another_file(ui, keys, left):
    await ui.edit_file("rivals.banwords.txt", "acme\n")
    await ui["#file-text"].click()
    await ui.press("ControlOrMeta+a", *keys)
    await ui.open("Banwords", "rivals")
    await expect(ui["#file-text"]).to_have_value("acme\n")
    await ui["#file-text"].click()
    for key in ("ControlOrMeta+z", "ControlOrMeta+z", "ControlOrMeta+Shift+z"):
        await ui.press(key)
        await expect(ui["#file-text"]).to_have_value("acme\n")
    await ui.open("Banwords", "house")
    await expect(ui["#file-text"]).to_have_value(left)


async def test_typing_stays_in_a_set_that_was_deleted_elsewhere(ui):
    await ui.edit_file("rivals.banwords.txt", "acme\n")
    await ui["#file-text"].click()
    await ui.edit_file(HOUSE, None)
    await expect(ui["#file-notice"]).to_contain_text("house was deleted elsewhere")
    await ui.press("ControlOrMeta+End", "x", "Backspace", "y")
    await expect(ui.page.get_by_label("Lines of house")).to_have_value("promo\ny")
    await ui.button("Save").click()
    await ui.save("Save mine anyway")
    await expect(ui["#file-notice"]).to_be_empty()
    assert [(ui.folder / name).read_text() for name in (HOUSE, "rivals.banwords.txt")] == ["promo\ny\n", "acme\n"]


async def test_the_warnings_of_a_new_file_are_shown(ui):
    await ui.button("New set").click()
    await ui.type("#file-name", "rivals")
    await ui.button("Create").click()
    await expect(ui["#file-notice"]).to_contain_text("rivals was created, with warnings")
    await expect(ui["#file-notice"]).to_contain_text("holds no term")


async def test_a_rules_level_is_the_same_in_its_file_and_in_the_settings(ui):
    await ui.edit_file("refund.rule.toml", RULE)
    await ui.option("REFUND", "shadow").click()
    await ui.open("Rules", "refund")
    await expect(ui["#file-text"]).to_have_value(f'{RULE}level = "shadow"\n')
    await ui.type("#file-text", f'{RULE}level = "error"\n')
    await ui.save()
    await is_chosen(ui.option("REFUND", "error"))
    assert not (await ui.client.check_bubble("a refund")).accepted
    await ui.button("Delete", "#editor").click()
    await ui.button("Delete", "#confirm").click()
    await expect(ui.option("REFUND", "error")).to_have_count(0)


async def test_a_limit_per_message_above_its_window_is_not_said_to_be_in_force(ui):
    await ui.open("Personas", "nora")
    for limit, told in (("5", "per_message = 5 has no effect"), ("2", "Saved, and in force.")):
        await ui.type(ui.field("Emojis per message"), limit)
        await ui.press("Enter")
        await expect(ui["#limits-state"]).to_contain_text(told)
