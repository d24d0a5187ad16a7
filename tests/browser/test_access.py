import pytest
from playwright.async_api import expect

from replycheck.server.access import Access

TOKEN = "made-up-0123456789"
HOSTILE = "<img src=x onerror=alert(1)>"

# Every way that a page has to post to another origin.
ATTEMPTS = """async (url) => {
  const body = JSON.stringify({settings: {enable: false}});
  const headers = {"Content-Type": "application/json"};
  await Promise.allSettled([
    fetch(url, {method: "POST", body, headers, credentials: "include"}),
    fetch(url, {method: "POST", body, headers, mode: "no-cors"}),
    fetch(url, {method: "POST", body: new Blob([body], {type: "application/json"}), mode: "no-cors"}),
  ]);
  const form = Object.assign(document.createElement("form"), {action: url, method: "POST", enctype: "text/plain"});
  form.append(Object.assign(document.createElement("input"), {name: body.slice(0, -1) + ',"x":"', value: '"}'}));
  document.body.append(form);
  setTimeout(() => form.submit());
}"""


async def test_hostile_text_stays_text(console, config):
    (config / f"{HOSTILE}.banwords.txt").write_text(f"{HOSTILE}\nre:<img.*>\n")
    (config / f"{HOSTILE}.persona.toml").write_text('codes = { SYS_LEAK = "off" }\n')
    ui = await console("[trace]\ninclude_text = true\n")
    ui.allow_failed_calls("400")
    await ui.client.validate(HOSTILE, job_id=HOSTILE, persona_id=HOSTILE)
    await ui["#persona"].select_option(HOSTILE)
    await ui.type("#bubble", HOSTILE)
    await expect(ui["#file-text"]).to_have_value(f"{HOSTILE}\nre:<img.*>\n")
    await ui.type("#file-text", f"re:({HOSTILE}")
    await ui.button("Save").click()
    for place in ("#alarm", "#underlines", "#findings", "#file-list", "#file-notice", "#job-list"):
        await expect(ui[place]).to_contain_text(HOSTILE)
    await ui.button("Delete", "#editor").click()
    await expect(ui["#confirm"]).to_contain_text(HOSTILE)
    await ui.page.keyboard.press("Escape")
    await ui[".job"].click()
    for place in ("#trace-title", ".timeline > .line", "#trace blockquote"):
        await expect(ui[place]).to_contain_text(HOSTILE)
    await expect(ui["img:not([src='icon.svg']), [onerror]"]).to_have_count(0)


async def test_the_token_is_the_password(console, browser):
    ui = await console(access=Access(TOKEN), context={"http_credentials": {"username": "any", "password": TOKEN}})
    await ui.switch("Enable").click()
    await expect(ui.switch("Enable")).not_to_be_checked()
    assert ui.settings() == {"enable": False}

    stranger = await browser.new_page(http_credentials={"username": "any", "password": "wrong"})
    assert (await stranger.goto(ui.sidecar.http_url)).status == 401
    await expect(stranger.get_by_role("heading")).to_have_text("Sign in")
    await expect(stranger.locator("body")).to_contain_text("it is the password")

    bookmarked = await browser.new_page()
    await bookmarked.goto(ui.sidecar.http_url.replace("//", f"//any:{TOKEN}@"))
    await expect(bookmarked.locator("#connection")).to_have_text("Connected")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"], ids=["same site", "another site"])
async def test_another_origin_can_neither_change_a_setting_nor_frame_the_page(serve, browser, http, config, host):
    sidecar, _ = await serve(http="127.0.0.1:0")
    markup = f'<!doctype html><iframe src="{sidecar.http_url}/"></iframe><a href="{sidecar.http_url}/">console</a>'
    other = await http(lambda exchange: exchange.answer(200, markup.encode(), content_type="text/html"))
    page = await browser.new_page()
    await page.goto(f"http://{host}:{other.port}/")
    _, frame = page.frames
    assert await frame.locator("#settings").count() == 0

    await page.evaluate(ATTEMPTS, f"{sidecar.http_url}/api/UpdateSettings")
    await expect(page.locator("body")).to_contain_text("another site's page")
    assert (config / "settings.toml").read_text() == ""
    assert sidecar.live.current.settings.enable

    await page.goto(f"http://{host}:{other.port}/")
    await page.get_by_role("link").click()
    await expect(page.locator("#connection")).to_have_text("Connected")
