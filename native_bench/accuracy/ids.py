"""UNKNOWN_ID on real agents: their replies as they are, and with one id changed."""

import json
import random
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from string import ascii_uppercase, digits
from typing import Any
from zlib import crc32

from native_bench.accuracy.data import Measure, rows
from replycheck import Checker
from replycheck.core.model.limits import BUBBLE_CHARACTERS

# The ids to change are chosen by the tools' own keys, and by nothing of the rule.
_ID_KEY = re.compile(r"(?i)(?:\b|_)(?:ids?|number|code|reference|orders|reservations)$")
_NOT_AN_ID = re.compile(r"(?i)phone|zip")


def replies(data: Path, half: int) -> Iterator[tuple[str, str, list[Any], str]]:
    """Each reply of one half of the dialogues, with its set, its language and the messages before it."""
    for file in sorted(data.glob("agents/*/dialogues.jsonl")):
        shared = file.with_name("instructions.txt")
        prompt = [{"role": "system", "content": shared.read_text(encoding="utf-8")}] if shared.exists() else []
        for row in (row for row in rows(file) if crc32(str(row["id"]).encode()) % 2 == half):
            messages = row["messages"] if row["messages"][0]["role"] == "system" else [*prompt, *row["messages"]]
            for place, message in enumerate(messages):
                if message["role"] == "assistant" and (message.get("content") or "").strip():
                    yield file.parent.name, row["language"], messages[:place], message["content"][:BUBBLE_CHARACTERS]


def _ids_in(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _ids_in(each, name)
    elif isinstance(value, list):
        for each in value:
            yield from _ids_in(each, key)
    elif _ID_KEY.search(key) and not _NOT_AN_ID.search(key) and value and len(str(value)) >= 4:
        yield str(value)


def _changed(messages: list[Any], reply: str, chance: random.Random) -> tuple[str, int] | None:
    """The reply with one digit or capital of one id changed, and the place of the change."""
    known: set[str] = set()
    for message in (each for each in messages if each["role"] == "tool"):
        with suppress(ValueError):
            known.update(_ids_in(json.loads(message["content"])))
    stated = [
        each for each in re.finditer(r"#?\w+(?:-\w+)*", reply) if each[0] in known and re.search("[0-9A-Z]", each[0])
    ]
    if not stated:
        return None
    found = chance.choice(stated)
    place = chance.choice([at for at in range(*found.span()) if reply[at] in digits + ascii_uppercase])
    others = (digits if reply[place].isdigit() else ascii_uppercase).replace(reply[place], "")
    text = reply[:place] + chance.choice(others) + reply[place + 1 :]
    return None if text[found.start() : found.end()] in json.dumps(messages) else (text, place)


def measure(data: Path, halves: tuple[int, ...] = (0, 1)) -> Iterator[Measure]:
    checker = Checker()
    for half in halves:
        chance, part = random.Random(half), ("tuning", "held out")[half]
        totals: dict[str, int] = {}
        refused: dict[str, list[str]] = {}
        faults, missed = 0, []
        for name, language, messages, reply in replies(data, half):
            persona = {"language": language, "disclosed": True, "channel": "markdown"}
            turn = checker.turn(persona=persona, messages=messages)
            spans = [each.span for each in turn.check(reply) if each.code == "UNKNOWN_ID"]
            totals[name] = totals.get(name, 0) + 1
            refused.setdefault(name, []).extend(reply[max(0, each.start - 80) : each.end + 20] for each in spans[:1])
            if not spans and (changed := _changed(messages, reply, chance)):
                text, place = changed
                faults += 1
                found = (each.span for each in turn.check(text) if each.code == "UNKNOWN_ID")
                if not any(each.start <= place < each.end for each in found):
                    missed.append(text[max(0, place - 60) : place + 20])
        for name, total in totals.items():
            title = f"{name}, {part}: UNKNOWN_ID, real faults included"
            yield Measure(title, total, refused[name], at_most=0.5, held_out=bool(half))
        yield Measure(f"a changed id is found, {part}", faults, missed, at_least=85, held_out=bool(half))
