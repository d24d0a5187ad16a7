"""Tests against llama.cpp. `make test-llm` names the server and the model; without it they are not collected."""

import os
import shutil
from dataclasses import dataclass

import pytest

from native_bench.llama import llama_server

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


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    """One llama-server on loopback for the whole run: `await serve(llama.settings())`."""
    named = os.environ.get("LLAMA_SERVER") or "llama-server"
    if not (program := shutil.which(named)) or not MODEL_FILE:
        pytest.fail(f"cannot run {named} with a model; use `make test-llm`", pytrace=False)
    options = "--host 127.0.0.1 --ctx-size 8192 --parallel 1 --threads 1".split()
    log = tmp_path_factory.mktemp("llama") / "server.log"
    with llama_server(lambda port: [program, "--model", MODEL_FILE, "--port", str(port), *options], log) as base_url:
        yield Llama(base_url)
