"""Prints a Markdown table, and with --misses what went wrong."""

import argparse
from pathlib import Path

from native_bench.accuracy import (
    actions,
    admissions,
    agents,
    amounts,
    artifacts,
    banwords,
    conversations,
    dates,
    delivery,
    forms,
    ids,
    languages,
    links,
    mending,
    phones,
    streaming,
    values,
)
from native_bench.accuracy.data import DICTIONARIES, RUSSIAN_TEXT
from native_bench.report import HEADER

_PARTS = {
    "actions": actions,
    "agents": agents,
    "amounts": amounts,
    "artifacts": artifacts,
    "conversations": conversations,
    "delivery": delivery,
    "admissions": admissions,
    "banwords": banwords,
    "forms": forms,
    "ids": ids,
    "languages": languages,
    "links": links,
    "mending": mending,
    "phones": phones,
    "streaming": streaming,
    "values": values,
    "dates": dates,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="native_bench.accuracy", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of outside data; docs/accuracy.md has its layout")
    parser.add_argument("--misses", type=int, default=0, metavar="N", help="show up to N for each measure")
    parser.add_argument("--held-out-misses", action="store_true", help="also those of the held-out admissions")
    parser.add_argument("--only", choices=_PARTS, metavar="PART", help=f"one of {', '.join(_PARTS)}")
    options = parser.parse_args()
    parts = [options.only] if options.only else list(_PARTS)
    needs = {
        "actions": [options.data / "agents"],
        "agents": [options.data / folder for folder in ("tau-airline", "mt-bench", "ru-arena", "agents")],
        "amounts": [options.data / "agents"],
        "artifacts": [options.data / folder for folder in artifacts.FOLDERS],
        "conversations": [options.data / "chat", RUSSIAN_TEXT],
        "delivery": [options.data / name for name in ("agents", "chat", "mt-bench", "ru-arena")],
        "admissions": [options.data / file for file in admissions.FILES],
        "banwords": [options.data / "chat", RUSSIAN_TEXT, *DICTIONARIES.values()],
        "forms": [options.data / folder for folder in forms.TREEBANKS.values()],
        "languages": [*(options.data / name for name in languages.FOLDERS), *languages.FILES],
        "dates": [options.data / "agents"],
        "values": [options.data / "tau-airline", options.data / "chat", RUSSIAN_TEXT],
        "ids": [options.data / "agents"],
        "streaming": [options.data / "agents"],
        "mending": [options.data / "agents"],
        "phones": [*(options.data / name for name in ("chat", "mt-bench", "ru-arena")), RUSSIAN_TEXT],
        "links": [options.data / "linkify-it", options.data / "unicode"],
    }
    for path in (path for part in parts for path in needs[part]):
        if not path.exists():
            parser.error(f"{path} is missing; docs/accuracy.md says what is needed")
    print(HEADER)
    for part in parts:
        for measure in _PARTS[part].measure(options.data):
            print(measure.row(), flush=True)
            if options.held_out_misses or not measure.held_out:
                for miss in measure.wrong[: options.misses]:
                    print("   ", repr(miss if part == "admissions" else miss[:300]))  # one may be far into a reply


if __name__ == "__main__":
    main()
