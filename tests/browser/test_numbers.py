"""The number fields of Settings and of a persona, which behave alike."""

import tomllib
from functools import reduce
from operator import getitem
from typing import NamedTuple

import pytest
from playwright.async_api import expect

NORA = "nora.persona.toml"


class Number(NamedTuple):
    label: str
    file: str
    key: str
    first: int
    line: str  # the one that tells of its saving
    next_label: str

    def saved(self, ui):
        return reduce(getitem, self.key.split("."), tomllib.loads((ui.folder / self.file).read_text()))


@pytest.fixture(params=["setting", "quota"])
def number(request):
    return {
        "setting": Number(
            "Correction passes", "settings.toml", "max_validation_passes", 2, "#settings-state", "Bubble refusals"
        ),
        "quota": Number("Emojis per message", NORA, "emoji.per_message", 1, "#limits-state", "Emojis window"),
    }[request.param]


@pytest.fixture
async def ui(console, config):
    # The window has room for every limit that is typed here.
    (config / NORA).write_text('language = "en"\nemoji = { per_message = 1, per_window = 9, window = 3 }\n')
    opened = await console("max_validation_passes = 2\n")
    await opened.open("Personas", "nora")
    await expect(opened.field("Emojis per message")).to_have_value("1")
    return opened


async def test_it_takes_keys_and_lets_the_focus_go(ui, number):
    before = ui.sidecar.live.current.revision
    async with ui.holding("Update*") as arrival:
        await ui.type(ui.field(number.label), "49")
        await ui.press("Backspace", "ArrowUp", "Tab")
        await arrival
        await expect(ui.field(number.next_label)).to_be_focused()
        await ui.press("7")
    await expect(ui["#revision code"]).not_to_have_text(before)
    await ui.press("Enter")  # it began before the first was saved
    await expect(ui[number.line]).to_have_text("Saved, and in force.")
    assert number.saved(ui) == 5
    await expect(ui.field(number.label)).to_have_value("5")
    await expect(ui.field(number.next_label)).to_have_value("7")


async def test_a_pending_number_never_overwrites_another_save(ui, number):
    ui.allow_failed_calls("409")
    await ui.type(ui.field(number.label), "7")
    await ui.edit_file(number.file, f"{number.key} = 4\n")
    await ui.caught_up()
    await ui.client.check_bubble("promo")
    await expect(ui[".job"]).to_have_count(1)  # a whole poll later
    await expect(ui.field(number.label)).to_have_value("7")
    await ui.press("Enter")
    await expect(ui["#error"]).to_contain_text(f"{number.label} was not changedSomeone else")
    await expect(ui.field(number.label)).to_have_value("4")
    assert number.saved(ui) == 4


async def test_a_spinner_value_is_not_called_saved(ui, number):
    field = ui.field(number.label)
    await ui.type(field, "3\n")
    await expect(ui[number.line]).to_have_text("Saved, and in force.")
    box = await field.bounding_box()
    await ui.page.mouse.click(box["x"] + box["width"] - 18, box["y"] + box["height"] / 2 - 4)
    await expect(field).to_have_value("4")
    await expect(ui[number.line]).to_contain_text("Not saved yet")
    await ui.press("Escape")
    await expect(field).to_have_value("3")
    await expect(ui[number.line]).not_to_contain_text("Not saved yet")
    assert number.saved(ui) == 3


async def test_what_is_no_whole_number_is_refused_without_holding_the_focus(ui, number):
    for text in ("-1", "1.5", "e"):
        await ui.type(ui.field(number.label), text)
        await ui.press("Tab")
        await expect(ui.field(number.next_label)).to_be_focused()
        await expect(ui.field(number.label)).to_have_value(str(number.first))
        await expect(ui["#error"]).to_contain_text("It takes a whole number")
        await ui.button("Dismiss").click()
    assert number.saved(ui) == number.first


async def test_a_refused_number_goes_back(ui, number):
    ui.allow_failed_calls("400")
    (ui.folder / number.file).chmod(0o444)
    await ui.type(ui.field(number.label), "5\n")
    await expect(ui["#error"]).to_contain_text(f"{number.file} is read-only")
    await expect(ui.field(number.label)).to_have_value(str(number.first))


async def test_limits_reach_the_text_and_the_checks_and_an_empty_one_is_none(ui):
    await ui.type(ui.field("Words at most"), "2\n")
    await ui.type(ui.field("Emojis per message"), "")
    await ui.press("Backspace", "Enter")
    await expect(ui["#limits-state"]).to_have_text("Saved, and in force.")
    await expect(ui["#file-text"]).to_have_value((ui.folder / NORA).read_text())
    result = await ui.client.check_bubble("one two three 🎉🎉", persona_id="nora")
    assert [each.code for each in result.findings] == ["LENGTH_TOO_LONG"]
    await ui.type("#file-text", "# mine")
    await expect(ui.field("Words at most")).to_be_disabled()


async def test_a_pending_limit_goes_to_its_own_persona(ui):
    await ui.edit_file("zoe.persona.toml", 'extends = "nora"\nemoji.per_message = 0\n')
    await ui.open("Personas", "zoe")
    await expect(ui.field("Emojis per message")).to_have_value("0")
    await expect(ui.field("Emojis window")).to_have_value("3")
    await expect(ui["#limits-state"]).to_contain_text("takes the limit of nora")
    before = (ui.folder / NORA).read_text()
    await ui.type(ui.field("Emojis per message"), "6")
    async with ui.page.expect_response("**/UpdatePersona"):
        await ui.open("Personas", "nora")
    await expect(ui.field("Emojis per message")).to_have_value("1")
    assert (ui.folder / NORA).read_text() == before
    assert "per_message = 6" in (ui.folder / "zoe.persona.toml").read_text()
