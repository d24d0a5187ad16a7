"""A llama.cpp server on loopback."""

import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from native_bench.processes import free_port

_START_SECONDS = 180


def _is_ready(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False


@contextmanager
def llama_server(command: Callable[[int], Sequence[str]], log: Path) -> Iterator[str]:
    """Gives its base URL. `command` takes the port."""
    url = f"http://127.0.0.1:{(port := free_port())}"
    with log.open("wb") as output:
        server = subprocess.Popen(command(port), stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not _is_ready(url):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"llama-server did not start:\n{log.read_text(errors='replace')[-3000:]}")
            time.sleep(0.1)
        yield f"{url}/v1"
    finally:
        server.kill()
        server.wait()
