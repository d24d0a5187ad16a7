"""The image, run with the arguments, the security settings and the ConfigMap that the API server holds."""

import os
import re
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from native_bench.upstream import scripted_upstream
from replycheck.client import AsyncClient
from tests.deploy.support import run, started
from tests.support import ROOT, codes


@pytest.fixture
def inside(image, applied, sidecar, tmp_path):
    """The start of a command that runs in the image, as the user and with the variables that the image names."""
    root, settings = image
    folder = tmp_path / "config"
    folder.mkdir()
    folder.chmod(0o755)
    for name, text in applied["ConfigMap"]["data"].items():
        (folder / name).write_text(text)
        (folder / name).chmod(0o644)
    [mount] = sidecar["volumeMounts"]
    return [ROOT / "tests/deploy/run-image", root, folder, mount["mountPath"], settings["User"], *settings["Env"]]


@pytest.fixture
def serve(inside, image, sidecar, tmp_path):
    """Starts the pod's sidecar, with each of its listeners on a free port of loopback."""
    arguments = [re.sub(r"^(--listen|--monitor)=.*", r"\1=127.0.0.1:0", each) for each in sidecar["args"]]
    command = [*inside, *image[1]["Entrypoint"], *arguments]
    with ExitStack() as stack:
        yield lambda *more: stack.enter_context(started(*command, *more, log=tmp_path / "log"))


async def test_the_sidecar_checks_a_reply_read_only_and_as_its_own_user(serve, inside, sidecar):
    process = serve()
    address, monitor = process.announced("listening"), process.announced("health and metrics")

    state = Path(f"/proc/{process.popen.pid}")
    ticks = sum(map(int, (state / "stat").read_text().rpartition(")")[2].split()[11:13]))
    status = dict(re.findall(r"^(\w+):\s+(\S+)", (state / "status").read_text(), re.MULTILINE))
    print(f"\nready after {ticks / os.sysconf('SC_CLK_TCK'):.1f} s of CPU, in {int(status['VmRSS']) // 1024} MiB")
    security = sidecar["securityContext"]
    assert (int(status["Uid"]), int(status["Gid"])) == (security["runAsUser"], security["runAsGroup"])
    assert (int(status["CapBnd"], 16), status["NoNewPrivs"]) == (0, "1")
    for path in ("tmp/file", "etc/replycheck/file"):
        with pytest.raises(OSError, match="Read-only file system"):
            (state / "root" / path).touch()

    async with httpx.AsyncClient(base_url=monitor, trust_env=False) as kubelet, AsyncClient(address) as engine:
        for kind in ("startup", "readiness", "liveness"):
            assert (await kubelet.get(sidecar[f"{kind}Probe"]["httpGet"]["path"])).status_code == 200
        assert (await engine.check_bubble("We open in the morning.", persona_id="nora")).accepted
        assert codes(await engine.check_bubble("A pr0mo, just for you", persona_id="nora")) == ["BANWORD"]
        french = "Bonjour, nous sommes ouverts tous les jours et je serai ravie de vous accueillir au salon."
        assert not (await engine.check_bubble(french, persona_id="nora")).accepted
        assert "replycheck_refused_bubbles_total" in (await kubelet.get("/metrics")).text

    assert "nora" in run(*inside, "replycheck", "status", "--server", address)
    assert process.stop() == 0
    assert not re.search(r"^(\S+ \S+ (WARNING|ERROR) |Traceback)", process.log.read_text(), re.MULTILINE)


async def test_the_gateway_has_a_faulty_draft_written_again(serve):
    async with scripted_upstream("We have a promo for you.", "We can help with that.") as upstream:
        process = serve("--http=127.0.0.1:0", f"--upstream={upstream.url}")
        process.announced("listening")
        async with httpx.AsyncClient(base_url=process.announced("console"), timeout=60, trust_env=False) as engine:
            request = {"model": "scripted", "messages": [{"role": "user", "content": "Hello, can you help?"}]}
            response = await engine.post("/personas/nora/v1/chat/completions", json=request)
    assert response.json()["choices"][0]["message"]["content"] == "We can help with that."
    assert response.headers["x-replycheck-how"] == "rewritten"
