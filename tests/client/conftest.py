"""One suite for the four clients. The blocking ones are driven from a thread, behind the methods of the others."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager

import grpc
import pytest

from replycheck import InvalidInputError, NotFoundError, client, local


class Threaded:
    def __init__(self, blocking):
        self.blocking = blocking

    def __getattr__(self, name):
        found = getattr(self.blocking, name)
        return (lambda *more, **named: asyncio.to_thread(found, *more, **named)) if callable(found) else found

    @asynccontextmanager
    async def review(self, **context):
        manager = self.blocking.review(**context)
        try:
            yield Threaded(await asyncio.to_thread(manager.__enter__))
        finally:
            await asyncio.to_thread(manager.__exit__, None, None, None)

    async def stream(self, tokens, **options):
        for text in await asyncio.to_thread(lambda: list(self.blocking.stream(tokens, **options))):
            yield text


@pytest.fixture(params=["grpc", "grpc-blocking", "local", "local-blocking"])
def kind(request):
    return request.param


@pytest.fixture
async def connect(kind, serve, config):
    async with AsyncExitStack() as stack:

        async def start(settings=""):
            if kind.startswith("grpc"):
                sidecar, awaited = await serve(settings)
                return awaited if kind == "grpc" else Threaded(stack.enter_context(client.Client(sidecar.addresses[0])))
            (config / "settings.toml").write_text(settings)
            if kind == "local":
                return await stack.enter_async_context(local.AsyncClient(config))
            return Threaded(stack.enter_context(local.Client(config)))

        yield start


@contextmanager
def failing(error, saying):
    """As an error of the model, or as its status."""
    with pytest.raises((error, grpc.RpcError)) as caught:
        yield
    if isinstance(caught.value, grpc.RpcError):
        assert caught.value.code().name == {InvalidInputError: "INVALID_ARGUMENT", NotFoundError: "NOT_FOUND"}[error]
    assert saying in str(caught.value)


@pytest.fixture
def fails():
    return failing
