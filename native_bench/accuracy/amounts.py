"""UNKNOWN_AMOUNT and WRONG_AMOUNT on the `agents` sets: alarms on real replies, and changed prices that are found."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zlib import crc32

from native_bench.accuracy.data import Measure, rows
from native_bench.accuracy.values import wrong_amount
from replycheck import Checker
from replycheck.core.model.limits import BUBBLE_CHARACTERS

# These are not the rule's own reading, so that an amount which it overlooks counts as a miss.
_FIGURES = r"\d+(?:[, ]\d{3})*"
_PRICE = re.compile(rf"(?<=[$€£]){_FIGURES}|(?<![\d.,]){_FIGURES}(?=(?:[.,]\d+)? ?(?:€|₽|руб|dollar|buck|euro|yuan))")
_PERCENTAGE = re.compile(r"\d ?(?:%|percent)")
_TARGETS = {"sgd": 85, "tau2": 50}


def replies(folder: Path, half: int) -> Iterator[tuple[str, list[Any], str]]:
    """Each reply of one half of a set, with its language and the messages before it."""
    shared = folder / "instructions.txt"
    prompt = [{"role": "system", "content": shared.read_text(encoding="utf-8")}] if shared.exists() else []
    for row in rows(folder / "dialogues.jsonl"):
        if crc32(str(row["id"]).encode()) % 2 == half:
            messages = row["messages"] if row["messages"][0]["role"] == "system" else [*prompt, *row["messages"]]
            for index, message in enumerate(messages):
                if message["role"] == "assistant" and (message.get("content") or "").strip():
                    yield row["language"], messages[:index], message["content"][:BUBBLE_CHARACTERS]


def _changed(reply: str, price: re.Match[str], chance: random.Random) -> str:
    wrong = wrong_amount(int(re.sub(r"\D", "", price[0])), chance)
    return f"{reply[: price.start()]}{wrong}{reply[price.end() :]}"


def measure_half(folder: Path, half: int) -> Iterator[Measure]:
    checker = Checker()
    codes = dict.fromkeys(checker.rules, "off") | {"UNKNOWN_AMOUNT": "shadow", "WRONG_AMOUNT": "error"}
    total = with_amount = changed = 0
    alarms: dict[str, list[str]] = {"UNKNOWN_AMOUNT": [], "WRONG_AMOUNT": []}
    missed = []
    for language, messages, reply in replies(folder, half):
        persona = {"language": language, "disclosed": True, "channel": "markdown", "codes": codes}
        turn, prices = checker.turn(persona=persona, messages=messages), list(_PRICE.finditer(reply))
        total += 1
        with_amount += bool(prices or _PERCENTAGE.search(reply))
        for code, each in {each.code: each for each in reversed(turn.check(reply))}.items():
            start, end = (each.span.start, each.span.end) if each.span else (0, 0)
            alarms[code].append(f"{each.quote}: {reply[max(0, start - 170) : end + 70]}")
        if prices:
            chance = random.Random(reply)
            text = _changed(reply, price := chance.choice(prices), chance)
            spans = [each.span for each in turn.check(text) if each.code == "WRONG_AMOUNT" and each.span]
            changed += 1
            if not any(span.start <= price.start() < span.end for span in spans):
                missed.append(f"{price[0]}: {text[max(0, price.start() - 80) : price.end() + 30]}")
    if changed:
        name, held_out = f"{folder.name}, {'held out' if half else 'tuning'}", bool(half)
        target = _TARGETS.get(folder.name.partition("-")[0])
        title = f"{name}: WRONG_AMOUNT, real faults included"
        yield Measure(title, total, alarms["WRONG_AMOUNT"], held_out=held_out)
        title = f"{name}: UNKNOWN_AMOUNT on replies with an amount, real faults included"
        yield Measure(title, with_amount, alarms["UNKNOWN_AMOUNT"], held_out=held_out)
        title = f"{name}: a changed price is WRONG_AMOUNT"
        yield Measure(title, changed, missed, at_least=target, counts_wrong=False, held_out=held_out)


def measure(data: Path) -> Iterator[Measure]:
    for file in sorted(data.glob("agents/*/dialogues.jsonl")):
        for half in (0, 1):
            yield from measure_half(file.parent, half)
