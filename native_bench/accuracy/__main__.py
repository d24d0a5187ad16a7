"""Prints a Markdown table, and with --misses what went wrong."""

import argparse
from pathlib import Path

from native_bench.accuracy import banwords, conversations, links
from native_bench.accuracy.data import DICTIONARIES, RUSSIAN_TEXT
from native_bench.report import HEADER


def main() -> None:
    parser = argparse.ArgumentParser(prog="native_bench.accuracy", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of outside data; docs/accuracy.md has its layout")
    parser.add_argument("--misses", type=int, default=0, metavar="N", help="show up to N for each measure")
    options = parser.parse_args()
    for path in (options.data / "chat", RUSSIAN_TEXT, *DICTIONARIES.values()):
        if not path.exists():
            parser.error(f"{path} is missing; docs/accuracy.md says what is needed")
    print(HEADER)
    for part in (conversations, banwords, links):
        for measure in part.measure(options.data):
            print(measure.row(), flush=True)
            for miss in measure.wrong[: options.misses]:
                print("   ", repr(miss[:300]))


if __name__ == "__main__":
    main()
