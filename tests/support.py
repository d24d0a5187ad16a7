import asyncio
from contextlib import contextmanager
from pathlib import Path

import grpc
import pytest

import replycheck
from replycheck import Checker

ROOT = Path(__file__).resolve().parents[1]
IMPORT_PATH = Path(replycheck.__path__[0]).parent  # for a child process to get this replycheck, installed or not
LEVELS = Checker().rules.levels
# These are judged in a turn that has no tool result and no passage.
JUDGED_CODES = [code for code in Checker().rules.judged if code != "UNGROUNDED"]


def codes(answer):
    return [finding.code for finding in answer.findings]


@contextmanager
def refused(status, saying=""):
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert caught.value.code().name == status, caught.value.details()
    assert saying in caught.value.details()


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
