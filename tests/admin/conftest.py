import pytest

from tests.admin.support import Admin


@pytest.fixture
def start(serve):
    """With no watcher, so that only the call itself can have put a change in force."""

    async def start(settings="", **options):
        sidecar, client = await serve(settings, **options)
        sidecar.live.stop()
        return Admin(sidecar), client

    return start
