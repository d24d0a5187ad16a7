import asyncio
import signal
import stat
import subprocess
import sys

import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from replycheck import InvalidInputError, Outcome
from replycheck.client import AsyncClient
from replycheck.server import SERVICE_NAME
from tests.support import refused

SERVING, NOT_SERVING = health_pb2.HealthCheckResponse.SERVING, health_pb2.HealthCheckResponse.NOT_SERVING


async def test_health_and_reflection(client):
    for service in ("", SERVICE_NAME):
        answer = await health_pb2_grpc.HealthStub(client.channel).Check(health_pb2.HealthCheckRequest(service=service))
        assert answer.status == SERVING
    request = reflection_pb2.ServerReflectionRequest(list_services="")
    [listed] = [
        each async for each in reflection_pb2_grpc.ServerReflectionStub(client.channel).ServerReflectionInfo([request])
    ]
    assert SERVICE_NAME in [service.name for service in listed.list_services_response.service]


async def test_an_address_has_one_owner(serve, tmp_path):
    path = tmp_path / "s"
    sidecar, client = await serve(listen=[f"unix:{path}", "127.0.0.1:0"])
    assert stat.S_IMODE(path.stat().st_mode) == 0o660
    for address in sidecar.addresses:
        with pytest.raises(InvalidInputError, match="cannot listen"):
            await serve(listen=[address])
    assert (await client.check_bubble("hi")).accepted


@pytest.mark.parametrize("address", ["50051", "127.0.0.1:99999", "unix:", "unix:{config}/house.banwords.txt"])
async def test_a_bad_address_is_refused(serve, config, address):
    with pytest.raises(InvalidInputError):
        await serve(listen=[address.format(config=config)])
    assert (config / "house.banwords.txt").read_text() == "promo\n"


def test_a_broken_folder_stops_the_start(config):
    (config / "settings.toml").write_text("\nenabel = true\n")
    command = [sys.executable, "-m", "replycheck", "serve", "--config", config, "--listen", "127.0.0.1:0"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert "settings.toml:2: enabel: unknown key; did you mean 'enable'?" in done.stderr


async def test_sigterm_lets_a_reply_finish_and_ends_idle_streams(config, tmp_path):
    address = f"unix:{tmp_path}/s"
    arguments = ["-m", "replycheck", "serve", "--config", config, "--listen", address, "--grace", "600"]
    process = await asyncio.create_subprocess_exec(sys.executable, *arguments)
    try:
        async with (
            AsyncClient(address, wait_for_ready=True) as client,
            client.review(timeout=60) as busy,
            client.review(timeout=60) as idle,
        ):
            watch = health_pb2_grpc.HealthStub(client.channel).Watch(health_pb2.HealthCheckRequest())
            assert (await watch.read()).status == SERVING
            process.send_signal(signal.SIGTERM)
            assert (await watch.read()).status == NOT_SERVING
            assert (await busy.bubble("Hello")).accepted
            assert (await busy.finish()).outcome == Outcome.SEND
            assert await asyncio.wait_for(process.wait(), 60) == 0
            with refused("UNAVAILABLE", "stopping"):
                await idle.bubble("Hello")
    finally:
        if process.returncode is None:
            process.kill()
