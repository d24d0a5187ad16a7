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
    assert "replycheck.checker" in modules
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
