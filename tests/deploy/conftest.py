"""The image and the manifests. `make test-deploy` asks for these tests; otherwise they are not collected."""

import json
import os
import secrets
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import pytest
import trustme

from native_bench.processes import free_port
from tests.deploy.support import run, started
from tests.support import ROOT

KUBERNETES = os.environ.get("REPLYCHECK_TEST_KUBERNETES")
BASE = os.environ.get("REPLYCHECK_TEST_BASE")
STAND_IN = ROOT / ".venv-deploy/base"
collect_ignore_glob = [] if KUBERNETES else ["test_*.py"]


@pytest.fixture(scope="session")
def scratch():
    """Not tmp_path, which keeps what it held: the images add up to gigabytes."""
    with tempfile.TemporaryDirectory(prefix="replycheck-deploy-") as name:
        yield Path(name)


@pytest.fixture(scope="session")
def buildah(scratch):
    """The start of a command that stays away from the machine's own images."""
    return ["buildah", f"--root={scratch}/images", f"--runroot={scratch}/run", "--storage-driver=vfs"]


def has_real_base(buildah):
    if BASE == "stand-in":
        return False
    version = (ROOT / "Dockerfile").read_text().partition("ARG PYTHON_VERSION=")[2].split()[0]
    name = f"python:{version}-slim-bookworm"
    pull = subprocess.run([*buildah, "pull", "--quiet", name], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if pull.returncode and BASE == "real":
        pytest.fail(f"cannot pull {name}:\n{pull.stderr}", pytrace=False)
    print(f"\ncannot pull {name}: {pull.stderr}" if pull.returncode else f"\nbase: {name}")
    return not pull.returncode


@pytest.fixture(scope="session")
def image(buildah, sidecar):
    """The Dockerfile, built from the work tree: the folder of its files, and its settings."""
    options = []
    if not has_real_base(buildah):
        print("\nbase: a STAND-IN for python:3.11-slim-bookworm")
        if not STAND_IN.exists():
            STAND_IN.parent.mkdir(exist_ok=True)
            run(ROOT / "tests/deploy/make-base", STAND_IN)
        base = run(*buildah, "from", "scratch").strip()
        run(*buildah, "add", base, STAND_IN, "/")
        run(*buildah, "config", "--env=PATH=/usr/local/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin", base)
        run(*buildah, "commit", "--rm", base, "localhost/python:3.11-slim-bookworm")
        options = ["--build-arg=PYTHON_VERSION=3.11"]
    run(*buildah, "build", "--isolation=chroot", "--pull-never", *options, "--tag", sidecar["image"], ROOT)
    container = run(*buildah, "from", "--pull-never", sidecar["image"]).strip()
    return run(*buildah, "mount", container).strip(), json.loads(run(*buildah, "inspect", container))["OCIv1"]["config"]


@pytest.fixture(scope="session")
def kubectl(scratch):
    """Runs kubectl against an API server and an etcd of its own, on loopback. There is no node, so no pod starts."""
    programs, authority, token = Path(KUBERNETES).resolve(), trustme.CA(), secrets.token_hex()
    certificate, key, tokens, kubeconfig = (scratch / name for name in ("cert.pem", "key.pem", "tokens", "kubeconfig"))
    issued = authority.issue_cert("127.0.0.1")
    certificate.write_bytes(issued.cert_chain_pems[0].bytes() + authority.cert_pem.bytes())
    issued.private_key_pem.write_to_path(key)
    tokens.write_text(f"{token},tester,1,system:masters\n")
    etcd, peer, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    url = f"https://127.0.0.1:{port}"
    settings = {
        "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority": str(certificate)}}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    kubeconfig.write_text(json.dumps({"apiVersion": "v1", "kind": "Config", **settings}))
    command = [programs / "kubectl", f"--kubeconfig={kubeconfig}", f"--cache-dir={scratch}/kubectl"]
    with (
        started(
            programs / "etcd",
            f"--data-dir={scratch}/etcd",
            f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
            log=scratch / "etcd.log",
        ),
        started(
            programs / "kube-apiserver",
            f"--etcd-servers={etcd}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",  # The others refuse a loopback address.
            f"--secure-port={port}",
            f"--tls-cert-file={certificate}",
            f"--tls-private-key-file={key}",
            f"--token-auth-file={tokens}",
            "--authorization-mode=RBAC",
            f"--service-account-issuer={url}",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-cluster-ip-range=10.0.0.0/24",
            log=scratch / "kube-apiserver.log",
        ) as server,
    ):
        for path in ("/readyz", "/api/v1/namespaces/default"):
            ask = partial(subprocess.run, [*command, "get", "--raw", path], capture_output=True)
            server.wait_until(lambda ask=ask: ask().returncode == 0)
        print("\n" + run(programs / "kube-apiserver", "--version").strip())
        yield partial(run, *command)


@pytest.fixture(scope="session")
def applied(kubectl):
    """The manifests by kind, as the API server holds them."""
    options = ["--server-side", "--validate=strict", "--warnings-as-errors", "--output=json"]
    objects = json.loads(kubectl("apply", *options, "-f", ROOT / "deploy/kubernetes"))["items"]
    return {each["kind"]: each for each in objects}


@pytest.fixture(scope="session")
def pod(applied):
    return applied["Deployment"]["spec"]["template"]["spec"]


@pytest.fixture(scope="session")
def sidecar(pod):
    [container] = pod["initContainers"]
    return container
