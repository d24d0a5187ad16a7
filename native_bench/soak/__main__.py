"""Runs a sidecar under mixed traffic and faults, on loopback. Prints a Markdown table; exits with 1 on a breach."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import uvloop

from native_bench.report import HEADER, machine
from native_bench.soak.remains import is_missed
from native_bench.soak.run import soak

_FEWEST_SECONDS, _FEWEST_CALLS = 30, 1_000  # less would leave some kinds of call or fault out


def main() -> None:
    parser = argparse.ArgumentParser(prog="native_bench.soak", description=__doc__)
    parser.add_argument("--seconds", type=int, default=600, help="of mixed traffic (default: 600)")
    parser.add_argument("--rate", type=int, default=40, help="new calls a second (default: 40)")
    parser.add_argument("--seed", type=int, default=1, help="of the calls, the faults and the edits (default: 1)")
    options = parser.parse_args()
    if options.seconds < _FEWEST_SECONDS or options.seconds * options.rate < _FEWEST_CALLS:
        parser.error(f"a run needs at least {_FEWEST_SECONDS} seconds and {_FEWEST_CALLS:,} calls")
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = "*"  # the sidecar must dial the scripted model itself
    print(f"{machine()}; {options.seconds} s at {options.rate} calls a second, seed {options.seed}\n", flush=True)
    folder = Path(tempfile.mkdtemp(prefix="replycheck-soak-"))
    rows = uvloop.run(soak(folder, options.seconds, options.rate, options.seed))
    print(HEADER, *rows, sep="\n", flush=True)
    if any(map(is_missed, rows)):
        raise SystemExit(f"\nThe soak failed. The sidecar's logs are in {folder}")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
