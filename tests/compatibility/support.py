import subprocess
import sys
from pathlib import Path

RELEASE = Path(__file__).with_name("fixtures") / "release-1.0"
RELEASES = sorted(RELEASE.parent.glob("release-*"))


def stubs_of(release, folder):
    """Fills the folder with a `replycheck` package of the released stubs alone, and their descriptors."""
    protos = sorted(str(path) for path in (release / "proto").rglob("*.proto"))
    outputs = [f"--python_out={folder}", f"--grpc_python_out={folder}", f"--descriptor_set_out={folder}/descriptors"]
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", f"-I{release / 'proto'}", *outputs, *protos], check=True)
    (folder / "replycheck/__init__.py").touch()
    return folder
