"""The wheel on the lowest version that pyproject.toml allows of each dependency, and on the first of PYTHONS."""

import json
import re
import tomllib

import pytest

from tests.install.support import Venv, run

# These use our dependencies; the other tests are mostly about text.
SUITES = "admin client llm probes rpc telemetry web test_server.py text/test_patterns.py".split()
TEST_TOOLS = "pytest pytest-asyncio regex trustme".split()
IMPORT_THE_STUBS = "from replycheck.v1 import admin_pb2_grpc, replycheck_pb2_grpc"


def plain(version):
    return re.sub(r"(\.0)+$", "", version)


@pytest.fixture(scope="module")
def floors(repository):
    project = tomllib.loads((repository / "pyproject.toml").read_text())["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["otel"]]
    return dict(re.match(r"([\w-]+)[>=]=([\d.]+)", each).groups() for each in wanted)


@pytest.fixture(scope="module")
def lowest(scratch, build, floors, oldest_python):
    (folder := scratch / "lowest").mkdir()
    venv = Venv(oldest_python, folder)
    pins = [f"{name}=={version}" for name, version in floors.items()]
    wheel = build(oldest_python, "wheel")
    venv.run("pip", "install", f"{wheel}[otel]", *pins, *TEST_TOOLS)
    return venv


def test_the_floors_install_together(lowest, floors):
    listed = json.loads(lowest.run("pip", "list", "--format=json").stdout)
    versions = {each["name"].lower().replace("_", "-"): plain(each["version"]) for each in listed}
    assert {name: versions[name] for name in floors} == {name: plain(version) for name, version in floors.items()}
    assert lowest.run("python", "-W", "error", "-c", IMPORT_THE_STUBS).stderr == ""


def test_the_suites_pass_on_the_floors(lowest, repository):
    # Without `sidecar` on the path, the tests import the installed package.
    options = ["-o", "pythonpath=.", "-p", "no:cacheprovider", "--tb=short", *(f"tests/{name}" for name in SUITES)]
    done = run(lowest.root / "bin/python", "-m", "pytest", *options, cwd=repository)
    print("\non the floors:", summary := done.stdout.splitlines()[-1])
    assert "passed" in summary and "skipped" not in summary
