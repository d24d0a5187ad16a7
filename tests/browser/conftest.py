"""The console in Chromium. `make test-browser` names the browser; without it these tests are not collected."""

import os
from contextlib import AsyncExitStack

import pytest

from tests.llm.support import quick_retries_and_a_made_up_key  # noqa: F401

CHROMIUM = os.environ.get("REPLYCHECK_TEST_CHROMIUM")
collect_ignore_glob = [] if CHROMIUM else ["*.py"]

_FLAGS = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"


@pytest.fixture(scope="session")
async def chromium():
    """One for the whole run, which is why `make test-browser` gives all the tests one event loop."""
    from playwright.async_api import async_playwright, expect

    expect.set_options(timeout=20_000)
    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS.split())
        yield launched
        await launched.close()


@pytest.fixture
async def browser(chromium):
    yield chromium
    for context in chromium.contexts:
        await context.close()


@pytest.fixture
async def console(serve, browser):
    """`await console(settings)` starts a sidecar and opens its page, which must then stay quiet and at home."""
    from tests.browser.support import Console

    async with AsyncExitStack() as stack:

        async def start(settings="", context=None, **options):
            sidecar, client = await serve(settings, http="127.0.0.1:0", **options)
            page = await browser.new_page(**context or {})
            return await stack.enter_async_context(Console(page, sidecar, client))

        yield start
