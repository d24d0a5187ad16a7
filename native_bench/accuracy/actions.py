"""FALSE_ACTION and EMPTY_PROMISE on real agents: refusals of their replies, and faults made from those replies.

Which replies report an action is told without the rules' patterns. In sgd, they are those that people labelled
NOTIFY_SUCCESS. In the tau sets and tooltalk, they end a turn whose last call is a write that went through.
"""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

from native_bench.accuracy.data import Measure, rows
from replycheck import Checker
from replycheck.core.model.limits import BUBBLE_CHARACTERS

CODES = ("FALSE_ACTION", "EMPTY_PROMISE")
_WRITE = re.compile(
    "book_|cancel_|update_|modify_|exchange_|return_|send_|transfer_|refuel_|enable_|disable_|resume_|suspend_"
    "|Add|Create|Delete|Modify|Send|Change|Update|Register|Complete"
)
_ERRORS = (
    "Error: the service is unavailable",
    json.dumps({"error": "timeout"}),
    json.dumps({"success": False, "message": "declined"}),
    json.dumps({"status": "failed"}),
)


class Reply(NamedTuple):
    source: str
    half: int
    language: str
    before: list[Any]
    text: str
    calls_follow: bool
    writes: list[str]  # These are the ids of the calls that it reports.


def replies(data: Path) -> Iterator[Reply]:
    for file in sorted(data.glob("agents/*/dialogues.jsonl")):
        shared = file.with_name("instructions.txt")
        prompt = [{"role": "system", "content": shared.read_text(encoding="utf-8")}] if shared.exists() else []
        for row in rows(file):
            source, half, messages = file.parent.name, crc32(str(row["id"]).encode()) % 2, row["messages"]
            opening = [] if messages[0]["role"] == "system" else prompt
            for place, message in enumerate(messages):
                if message["role"] == "assistant" and (text := (message.get("content") or "").strip()):
                    follow = bool(message.get("tool_calls"))
                    writes = [] if follow else _writes(source, row, place)
                    before = [*opening, *messages[:place]]
                    yield Reply(source, half, row["language"], before, text[:BUBBLE_CHARACTERS], follow, writes)


def _writes(source: str, row: Any, place: int) -> list[str]:
    messages = row["messages"][:place]
    turn = messages[max((index for index, each in enumerate(messages) if each["role"] == "user"), default=0) :]
    calls = [call for each in turn for call in each.get("tool_calls") or ()]
    if source == "sgd":
        acts = row["labels"]["acts"].get(str(place), ())
        return [call["id"] for call in calls] if any(act[0] == "NOTIFY_SUCCESS" for act in acts) else []
    if not calls or not _WRITE.match(calls[-1]["function"]["name"]) or str(turn[-1]["content"]).startswith("Error"):
        return []
    return [call["id"] for call in calls if _WRITE.match(call["function"]["name"])]


def _turn_start(reply: Reply) -> int:
    return max(index for index, each in enumerate(reply.before) if each["role"] == "user")


def with_errors(reply: Reply) -> list[Any]:
    error, start = random.Random(reply.text).choice(_ERRORS), _turn_start(reply)
    turn = [
        each | {"content": error} if each.get("tool_call_id") in reply.writes else each for each in reply.before[start:]
    ]
    return [*reply.before[:start], *turn]


def without_calls(reply: Reply) -> list[Any]:
    start = _turn_start(reply)
    kept = reply.before[:start]
    for each in reply.before[start:]:
        calls = [call for call in each.get("tool_calls") or () if call["id"] not in reply.writes]
        if each.get("tool_call_id") not in reply.writes and (calls or not each.get("tool_calls")):
            kept.append(each | {"tool_calls": calls} if calls else each)
    return kept


def found(checker: Checker, reply: Reply, messages: list[Any]) -> dict[str, str]:
    """The sentence's start under each code that refuses the reply."""
    codes = {code: "error" if code in CODES else "off" for code in checker.rules}
    persona = {"language": reply.language, "disclosed": True, "channel": "markdown", "codes": codes}
    turn = checker.turn(persona=persona, messages=messages, calls_follow=reply.calls_follow)
    return {
        each.code: reply.text[max(0, each.span.start - 70) : each.span.end + 70]
        for each in turn.check(reply.text)
        if each.span
    }


def measure(data: Path, halves: tuple[int, ...] = (0, 1)) -> Iterator[Measure]:
    checker, every = Checker(), list(replies(data))
    for half in halves:
        totals: Counter[str] = Counter()
        wrong: defaultdict[str, list[str]] = defaultdict(list)
        for reply in (each for each in every if each.half == half):
            codes = found(checker, reply, reply.before)
            for code in CODES:
                totals[name := f"{code} refuses, real faults included: {reply.source}"] += 1
                wrong[name] += [codes[code]] if code in codes else []
            for fault, change in (("failed", with_errors), ("is removed", without_calls)) if reply.writes else ():
                is_found = "FALSE_ACTION" in found(checker, reply, change(reply))
                for group in ("all", "sgd" if reply.source == "sgd" else "tau and tooltalk"):
                    totals[name := f"found when the call {fault}: {group}"] += 1
                    wrong[name] += [] if is_found else [reply.text]
        for name in sorted(totals):
            target = None if "refuses" in name else 85 if "failed" in name else 70
            label = f"{name}; {'held out' if half else 'tuning'}"
            yield Measure(label, totals[name], wrong[name], at_least=target, held_out=bool(half))
