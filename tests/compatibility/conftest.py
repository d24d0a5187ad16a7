import pytest

from tests.compatibility.support import RELEASE, stubs_of


@pytest.fixture(scope="session")
def released_stubs(tmp_path_factory):
    return stubs_of(RELEASE, tmp_path_factory.mktemp("released"))
