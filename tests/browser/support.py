import asyncio
import re
import tomllib
from contextlib import asynccontextmanager

from playwright.async_api import expect

DESKTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}

_LONGEST_TYPED = 60


class Console:
    """An open page. On the way out, it must have logged no error and asked nothing of another origin."""

    def __init__(self, page, sidecar, client):
        self.page, self.sidecar, self.client = page, sidecar, client
        self.folder = sidecar.options.config
        self._requests, self._errors, self._failures = [], [], []

    async def __aenter__(self):
        self.page.on("request", lambda request: self._requests.append(request.url))
        self.page.on("pageerror", lambda error: self._errors.append(str(error)))
        self.page.on("console", lambda line: line.type in ("error", "warning") and self._errors.append(line.text))
        await self.page.goto(self.sidecar.http_url)
        await expect(self["#connection"]).to_have_text("Connected")
        return self

    async def __aexit__(self, *_):
        await self.page.close()
        assert [url for url in self._requests if not url.startswith(f"{self.sidecar.http_url}/")] == []
        assert [line for line in self._errors if not any(re.match(each, line) for each in self._failures)] == []

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def allow_failed_calls(self, cause):
        """Chromium itself logs each request that fails."""
        self._failures.append(f"Failed to load resource: .*{cause}")

    def button(self, name, within="body"):
        return self[within].get_by_role("button", name=name, exact=True)

    def switch(self, name):
        return self.page.get_by_role("switch", name=name)

    def option(self, name, value):
        return self.page.get_by_role("toolbar", name=name, exact=True).get_by_role("button", name=value)

    def field(self, name):
        return self.page.get_by_role("spinbutton", name=name, exact=True)

    async def press(self, *keys):
        for key in keys:
            await self.page.keyboard.press(key)

    async def type(self, field, text):
        """Over what the field holds, key by key: `fill` sends no key, and would hide a field that takes none."""
        await (self[field] if isinstance(field, str) else field).click(position={"x": 12, "y": 12})
        await self.press("ControlOrMeta+a")
        keyboard = self.page.keyboard
        await (keyboard.type if len(text) <= _LONGEST_TYPED else keyboard.insert_text)(text)

    async def open(self, kind, name=None):
        await self["#kinds"].get_by_role("button", name=kind).click()
        if name:
            await self[f".file:has(bdi:text-is('{name}'))"].click()
            await expect(self.page.get_by_label(f"Lines of {name}")).to_be_visible()

    async def save(self, button="Save"):
        await self.button(button).click()
        await expect(self["#file-state"]).to_have_text("Saved")

    async def selection(self):
        return await self["#file-text"].evaluate("area => area.value.slice(area.selectionStart, area.selectionEnd)")

    def settings(self):
        return tomllib.loads((self.folder / "settings.toml").read_text())

    async def edit_file(self, name, text):
        """As someone else would; None deletes it. The sidecar has it on return, and the page at its next poll."""
        path = self.folder / name
        path.unlink() if text is None else path.write_text(text)
        await asyncio.to_thread(self.sidecar.live.reload)

    async def caught_up(self):
        await expect(self["#revision code"]).to_have_text(self.sidecar.live.current.revision)

    @asynccontextmanager
    async def holding(self, method):
        """Keeps back the next call of `method` until the block ends. Await what it gives to know that the call came."""
        arrived, released = asyncio.Event(), asyncio.Event()

        async def hold(route):
            if not arrived.is_set():
                arrived.set()
                await released.wait()
            await route.continue_()

        await self.page.route(f"**/api/{method}", hold)
        try:
            yield asyncio.wait_for(arrived.wait(), 20)
        finally:
            released.set()

    async def lose_answer(self, method, *, is_delivered=True):
        """The connection breaks during the next call of `method`."""

        async def lose(route):
            if is_delivered:
                await route.fetch()
            await route.abort("connectionreset")

        self.allow_failed_calls("ERR_CONNECTION_RESET")
        await self.page.route(f"**/api/{method}", lose, times=1)


async def is_in_sight(locator):
    await expect(locator).to_be_in_viewport(ratio=0.99)
    await locator.hover(trial=True)  # nothing covers it


async def is_chosen(option):
    await expect(option).to_have_attribute("aria-pressed", "true")
