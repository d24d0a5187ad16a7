from tests.cli.test_processes import python

_SERVE = """
import asyncio, gc, signal
from replycheck.server.lifecycle import Options, Sidecar, serve

def look():
    print(gc.isenabled(), len(gc.get_objects()))
    signal.raise_signal(signal.SIGTERM)

Sidecar._announce = lambda _: asyncio.get_running_loop().call_soon(look)
serve(Options(listen=["127.0.0.1:0"]))
"""


def test_what_the_warm_up_makes_is_left_out_of_full_collections():
    result = python("-c", _SERVE)
    is_enabled, objects = result.stdout.split()
    assert (result.returncode, is_enabled) == (0, b"True"), result.stderr.decode()
    assert int(objects) < 5_000
