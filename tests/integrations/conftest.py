"""Tests with the real frameworks. Only `make test-integrations` has them; otherwise they are not collected."""

import os
from contextlib import AsyncExitStack

import pytest

from replycheck import client, local
from tests.integrations.scripted import Model

if not os.environ.get("REPLYCHECK_TEST_INTEGRATIONS"):
    collect_ignore_glob = ["test_real_*.py"]

QUIET = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "DO_NOT_TRACK": "1",
    "OPENAI_API_KEY": "not-a-key",
    "no_proxy": "*",
}
SETTINGS = 'max_validation_passes = 2\n[links]\nskip_hosts = ["salon.example.com", "made.example.com"]\n'


@pytest.fixture(autouse=True)
async def model(http, monkeypatch):
    """Every framework finds it through the environment, so no test can reach a hosted one."""
    scripted = Model()
    url = f"{(await http(scripted)).url}/v1"
    for name, value in (QUIET | {"OPENAI_BASE_URL": url, "OPENAI_API_BASE": url}).items():
        monkeypatch.setenv(name, value)
    return scripted


@pytest.fixture
async def connect(serve, config):
    async with AsyncExitStack() as stack:

        async def start(kind="local", settings=""):
            if kind.startswith("grpc"):
                sidecar, awaited = await serve(settings + SETTINGS)
                return awaited if kind == "grpc" else stack.enter_context(client.Client(sidecar.addresses[0]))
            (config / "settings.toml").write_text(settings + SETTINGS)
            if kind == "local":
                return await stack.enter_async_context(local.AsyncClient(config))
            return stack.enter_context(local.Client(config))

        yield start
