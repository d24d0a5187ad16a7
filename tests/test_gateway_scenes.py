"""The checks of the gateway's benchmark and soak can fail."""

import httpx
import pytest

from native_bench.gateway.calls import Received
from native_bench.gateway.scenes import Scene

FIRST, LAST = "Thanks for the number 42.", " What do you need?"
RIGHT = [FIRST, " I am glad to help.", LAST]


def is_right(kind, pieces, **fields):
    scene = Scene(kind, "en", "42", "http://127.0.0.1/invented", is_streamed=True)
    return scene.is_right(Received(200, httpx.Headers(), pieces, **{"is_complete": True} | fields))


@pytest.mark.parametrize(
    "pieces",
    [
        RIGHT[:2],
        [FIRST, *RIGHT],
        ["".join(RIGHT)],
        [FIRST.replace("42", "43"), *RIGHT[1:]],
        [FIRST, " Have a look at http://127.0.0.1/invented first.", LAST],
    ],
)
def test_only_the_owed_sentences_are_right(pieces):
    assert is_right("rewritten", RIGHT) and not is_right("rewritten", pieces)


def test_a_broken_stream_owes_an_error_and_no_half_sentence():
    assert is_right("broken", [FIRST], error="upstream_error", is_complete=False)
    assert not is_right("broken", [FIRST])
    assert not is_right("broken", [FIRST, " I am glad"], error="upstream_error", is_complete=False)
