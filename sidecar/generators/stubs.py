"""Write the gRPC stubs: `make proto`."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# protoc makes the stubs refuse any runtime older than itself, though they call nothing new. Without those checks the
# floors are the ones in pyproject.toml, and `make test-install` runs the stubs on them.
_VERSION_CHECKS = {
    "*_pb2.py": (
        r"^from google\.protobuf import runtime_version .*?\n",
        r"^_runtime_version\.ValidateProtobufRuntimeVersion\(.*?^\)\n",
    ),
    "*_pb2_grpc.py": (r"^import warnings\n", r"^GRPC_GENERATED_VERSION = .*?^    \)\n\n"),
}


def generate(source_root: Path) -> None:
    outputs = [f"--{kind}_out={source_root}" for kind in ("python", "grpc_python", "mypy", "mypy_grpc")]
    protos = sorted(str(path) for path in (ROOT / "proto").rglob("*.proto"))
    # protoc looks for the mypy plug-ins on PATH.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'proto'}", *outputs, *protos]
    subprocess.run(command, check=True, env={**os.environ, "PATH": path})
    for files, checks in _VERSION_CHECKS.items():
        for stub in (source_root / "replycheck/v1").glob(files):
            stub.write_text(_without(checks, stub))


def _without(checks: tuple[str, ...], stub: Path) -> str:
    source = stub.read_text()
    for check in checks:
        source, count = re.subn(check, "", source, flags=re.MULTILINE | re.DOTALL)
        if count != 1:
            raise SystemExit(f"{stub.name}: protoc's version check has changed; {check!r} matched {count} times")
    return source


if __name__ == "__main__":
    generate(ROOT / "sidecar")
