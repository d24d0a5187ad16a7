"""Tests against llama.cpp. `make test-llm` names the server and the model; without it they are not collected."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

import httpx
import pytest

MODEL_FILE = os.environ.get("REPLYCHECK_TEST_GGUF")
collect_ignore_glob = [] if MODEL_FILE else ["*.py"]


@dataclass(frozen=True)
class Llama:
    base_url: str
    model: str = "smollm2"

    def settings(self, max_tokens=100, retries=0, params=""):
        """The [llm] tables of settings.toml. Other tables may come before or after."""
        return (
            f'[llm]\nbase_url = "{self.base_url}"\nmodel = "{self.model}"\ntimeout_s = 240\nretries = {retries}\n'
            f"[llm.params]\ntemperature = 0\nmax_tokens = {max_tokens}\n{params}\n"
        )


def is_ready(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    """One llama-server on loopback for the whole run: `await serve(llama.settings())`."""
    named = os.environ.get("LLAMA_SERVER") or "llama-server"
    if not (program := shutil.which(named)) or not MODEL_FILE:
        pytest.fail(f"cannot run {named} with a model; use `make test-llm`", pytrace=False)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", tmp_path_factory.mktemp("llama") / "server.log"
    options = f"--host 127.0.0.1 --port {port} --ctx-size 8192 --parallel 1 --threads 1".split()
    with log.open("wb") as output:
        server = subprocess.Popen([program, "--model", MODEL_FILE, *options], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while server.poll() is None and not is_ready(url) and time.monotonic() < deadline:
            time.sleep(0.1)
        if server.poll() is not None or not is_ready(url):
            pytest.fail(f"llama-server did not start:\n{log.read_text(errors='replace')[-3000:]}", pytrace=False)
        yield Llama(f"{url}/v1")
    finally:
        server.kill()
        server.wait()
