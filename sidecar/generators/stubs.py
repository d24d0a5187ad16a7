"""Write the gRPC stubs: `make proto`."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def generate(source_root: Path) -> None:
    outputs = [f"--{kind}_out={source_root}" for kind in ("python", "grpc_python", "mypy", "mypy_grpc")]
    protos = sorted(str(path) for path in (ROOT / "proto").rglob("*.proto"))
    # protoc looks for the mypy plug-ins on PATH.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'proto'}", *outputs, *protos]
    subprocess.run(command, check=True, env={**os.environ, "PATH": path})


if __name__ == "__main__":
    generate(ROOT / "sidecar")
