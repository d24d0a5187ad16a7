import subprocess
import sys

import pytest

from tests.compatibility.support import RELEASE


@pytest.fixture(scope="session")
def released_stubs(tmp_path_factory):
    """A folder with a `replycheck` package of the released stubs alone, and their descriptors."""
    folder = tmp_path_factory.mktemp("released")
    protos = sorted(str(path) for path in (RELEASE / "proto").rglob("*.proto"))
    outputs = [f"--python_out={folder}", f"--grpc_python_out={folder}", f"--descriptor_set_out={folder}/descriptors"]
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", f"-I{RELEASE / 'proto'}", *outputs, *protos], check=True)
    (folder / "replycheck/__init__.py").touch()
    return folder
