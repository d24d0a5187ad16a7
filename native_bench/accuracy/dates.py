"""WRONG_DATE and UNKNOWN_TIME on real agents' replies, as they are and with a seeded change."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any
from zlib import crc32

from native_bench.accuracy.data import Measure, rows
from replycheck import Checker
from replycheck.core.model.limits import BUBBLE_CHARACTERS

CODES = ("WRONG_DATE", "UNKNOWN_TIME")
_MONTHS = {
    "en": "January February March April May June July August September October November December".split(),
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre".split(),
}
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_TIME = re.compile(r"(?<![\d:])\d\d?(?=:\d\d|\s?[ap]\.?m\b|\s?h\s?\d\d)", re.IGNORECASE)
_NAMED_DATE = re.compile(rf"\b({'|'.join(_MONTHS['en'])}) (\d\d?)(?:st|nd|rd|th)?\b")
_DAY = re.compile(
    rf"(?:{'|'.join(f'(?<={each} )' for each in _MONTHS['en'])}|(?<=\d{{4}}-\d\d-))\d\d?(?:st|nd|rd|th)?\b"
    rf"|\b\d\d?(?= (?:{'|'.join(_MONTHS['fr'])}))"
)


def replies(data: Path, half: int) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Each reply of one half of the dialogues, with its set and its context."""
    for file in sorted(data.glob("agents/*/dialogues.jsonl")):
        shared = file.with_name("instructions.txt")
        prompt = [{"role": "system", "content": shared.read_text(encoding="utf-8")}] if shared.exists() else []
        for row in (each for each in rows(file) if crc32(str(each["id"]).encode()) % 2 == half):
            messages = row["messages"] if row["messages"][0]["role"] == "system" else [*prompt, *row["messages"]]
            persona = {"language": row["language"], "disclosed": True, "channel": "markdown"}
            for place, message in enumerate(messages):
                if message["role"] == "assistant" and (reply := message.get("content") or "").strip():
                    context = {"persona": persona, "messages": messages[:place]}
                    yield (
                        file.parent.name,
                        context | {"calls_follow": bool(message.get("tool_calls"))},
                        reply[:BUBBLE_CHARACTERS],
                    )


def _changed(reply: str, context: dict[str, Any], rng: random.Random) -> Iterator[tuple[str, str, int]]:
    """The kind of each change, the changed reply, and the place of the change."""
    if found := list(_TIME.finditer(reply)):
        hour = int((one := rng.choice(found))[0])
        hours = range(1, 13) if hour <= 12 else range(13, 24)
        other = rng.choice([each for each in hours if 0 < abs(each - hour) <= 3])
        yield "time", f"{reply[: one.start()]}{other:0{2 if one[0][0] == '0' else 1}}{reply[one.end() :]}", one.start()
    if found := list(_DAY.finditer(reply)):
        day = int((one := rng.choice(found))[0].rstrip("stndrh"))
        other = rng.choice([each for each in range(1, 29) if 0 < abs(each - min(day, 28)) <= 5])
        width = 2 if reply[one.start() - 1] == "-" else 1
        yield "date", f"{reply[: one.start()]}{other:0{width}}{reply[one.end() :]}", one.start()
    # These agents hardly ever name a weekday, so one is put before a date whose year a tool or the prompt gave.
    if named := _NAMED_DATE.search(reply):
        month, day = _MONTHS["en"].index(named[1]) + 1, int(named[2])
        if year := re.search(rf"(\d{{4}})-{month:02}-{day:02}", str(context["messages"])):
            right = date(int(year[1]), month, day).weekday()
            for kind, weekday in (("right weekday", right), ("weekday", (right + rng.randint(1, 6)) % 7)):
                yield kind, f"{reply[: named.start()]}{_WEEKDAYS[weekday]}, {reply[named.start() :]}", named.start()


def measure_half(data: Path, half: int) -> Iterator[Measure]:
    checker, label = Checker(), "held out" if half else "tuning"
    totals: dict[str, int] = defaultdict(int)
    wrong: dict[str, list[str]] = defaultdict(list)
    sets: dict[str, None] = {}
    for name, context, reply in replies(data, half):
        turn = checker.turn(**context)
        sets[name] = None
        totals[name] += 1
        found = {each.code: each for each in turn.check(reply) if each.code in CODES}
        for code, each in found.items():
            wrong[f"{name} {code}"].append(
                reply[max(0, each.span.start - 80) : each.span.end + 40] + f" [{each.quote}]"
            )
        for kind, text, place in () if found else _changed(reply, context, random.Random(reply)):
            spans = [each.span for each in checker.turn(**context).check(text) if each.code in CODES and each.span]
            totals[kind] += 1
            if any(each.start <= place < each.end for each in spans) == (kind == "right weekday"):
                wrong[kind].append(f"{name}: {text[max(0, place - 60) : place + 40]}")
    for name in sets:
        for code in CODES:
            title = f"{name}: refused by {code}, real faults included; {label}"
            yield Measure(title, totals[name], wrong[f"{name} {code}"], held_out=bool(half))
    title = f"a right weekday put before a date: refused; {label}"
    yield Measure(title, totals["right weekday"], wrong["right weekday"], at_most=0.5, held_out=bool(half))
    for kind, target in (("weekday", 95), ("time", 70), ("date", 70)):
        yield Measure(
            f"a changed {kind}: found; {label}", totals[kind], wrong[kind], at_least=target, held_out=bool(half)
        )


def measure(data: Path) -> Iterator[Measure]:
    for half in (0, 1):
        yield from measure_half(data, half)
