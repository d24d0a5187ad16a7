import json
import os
import select
import subprocess
import sys


def python(*arguments, **environment):
    return subprocess.run([sys.executable, *arguments], capture_output=True, env=os.environ | environment, timeout=60)


def test_the_python_api_imports_no_grpc():
    script = "import sys; from replycheck import Checker; Checker().turn().check('hi'); print(*sys.modules)"
    modules = python("-c", script).stdout.decode().split()
    assert "replycheck.core.checker" in modules
    assert [name for name in modules if name.startswith(("grpc", "google.protobuf"))] == []


def test_an_ascii_terminal_gets_escapes(folder):
    command = ["-m", "replycheck", "check", "--config", folder, "--persona", "lea", "déjà promo"]
    result = python(*command, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0", PYTHONIOENCODING="ascii")
    assert (result.returncode, result.stderr) == (1, b"")
    assert result.stdout.splitlines()[1:] == [rb"    d\xe9j\xe0 promo", b" " * 15 + b"^^^^^"]


def test_a_line_is_answered_before_the_next_is_sent(folder):
    command = [sys.executable, "-m", "replycheck", "check", "--config", folder, "--jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b'{"bubble": {"text": "promo"}}\n')
        assert select.select([process.stdout], [], [], 60)[0]
        assert json.loads(process.stdout.readline())["accepted"] is False
    assert process.returncode == 1


_START = """
import asyncio, sys
from replycheck.server.lifecycle import Options, Sidecar

async def main():
    sidecar = Sidecar(Options(listen=["127.0.0.1:0"], monitor="127.0.0.1:0"))
    sidecar.live.start = lambda: print(*sys.modules)  # the first thing that it does once it serves
    async with sidecar:
        pass

asyncio.run(main())
"""


def test_a_sidecar_serves_before_it_imports_what_it_may_never_need():
    modules = set(python("-c", _START).stdout.decode().split())
    assert "uvicorn" in modules
    assert not modules & {"httpx2", "openai", "starlette.routing", "prometheus_client", "tomlkit", "simplemma"}


def test_the_warm_up_keeps_no_workings_of_the_patterns():
    code = """
from replycheck import local
from replycheck.core.languages.patterns.tree import CACHES
with local.Client():
    print(sum(each.cache_info().currsize for each in CACHES))
"""
    assert python("-c", code).stdout.split() == [b"0"]


def test_unreadable_authorities_stop_the_start(tmp_path):
    (tmp_path / "empty.pem").write_text("no certificate")
    for name in ("missing.pem", "empty.pem"):
        result = python("-m", "replycheck", "serve", "--listen", "127.0.0.1:0", SSL_CERT_FILE=str(tmp_path / name))
        assert result.returncode == 2
        assert f"SSL_CERT_FILE: cannot load certificates from {tmp_path / name}" in result.stderr.decode()


def test_the_client_imports_no_rules():
    modules = python("-c", "import sys, replycheck.client; print(*sys.modules)").stdout.decode().split()
    assert "grpc" in modules
    assert "replycheck.core.rules" not in modules


_FIRST_CALLS = """
import re
from native_bench import traffic
from replycheck import local

def compile_noted(pattern, flags, usual=re._compiler.compile):
    if len(pattern) > 200:
        print(ascii(pattern[:60]))
    return usual(pattern, flags)

with local.Client() as client:
    re._compiler.compile = compile_noted
    for each in traffic.built_in(3):
        for context, reply in each.exchanges():
            client.check_bubble(reply, persona={"language": each.language}, messages=context["messages"])
"""


def test_a_client_that_is_ready_has_no_long_pattern_left_to_compile():
    result = python("-c", _FIRST_CALLS)
    assert (result.returncode, result.stdout) == (0, b""), result.stderr.decode()
