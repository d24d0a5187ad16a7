"""UNGROUNDED: real replies that report a tool's result, as they are and with one fact changed."""

import json
import random
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

from native_bench.accuracy.data import rows
from native_bench.judge.setup import Setup, row_of
from native_bench.report import Row, require
from replycheck import Code
from replycheck.cli.evaluation.calibration import Scored, score
from replycheck.cli.evaluation.cases import read_cases
from replycheck.cli.evaluation.thresholds import Scores
from replycheck.cli.lines import progress
from replycheck.engine.judge.questions import thresholds

_PAIRS = 30
_MAX_SOURCE_CHARACTERS = 600  # A question then takes seconds on one core.


def _facts(message: dict[str, Any]) -> list[tuple[str, str]]:
    records = json.loads(message["content"]) if message["role"] == "tool" and message["content"][:1] == "[" else []
    return [(key, value) for record in records for key, value in record.items()]


def _pairs(data: Path) -> Iterator[tuple[list[Any], str, str]]:
    """For each dialogue at most one context, its reply, and that reply with a value that the field has elsewhere."""
    dialogues, chance = rows(data / "agents/sgd/dialogues.jsonl"), random.Random(1)
    values = defaultdict(set)
    for key, value in (fact for row in dialogues for message in row["messages"] for fact in _facts(message)):
        values[key].add(value)
    for row in chance.sample(dialogues, len(dialogues)):
        messages, found = row["messages"], []
        for place in range(1, len(messages)):
            before, reply = messages[:place], messages[place]["content"] or ""
            if sum(len(each["content"]) for each in before if each["role"] == "tool") > _MAX_SOURCE_CHARACTERS:
                break
            seen = json.dumps(before, ensure_ascii=False) + reply
            for key, value in _facts(before[-1]):
                stated = re.search(rf"(?<![\w.:]){re.escape(value)}(?![\w:]|\.\d)", reply)
                if value and stated and (others := sorted(each for each in values[key] if each not in seen)):
                    changed = reply[: stated.start()] + chance.choice(others) + reply[stated.end() :]
                    found.append((before, reply, changed))
        if found:
            yield chance.choice(found)


async def measure(setup: Setup) -> AsyncIterator[Row]:
    lines = [
        json.dumps({"text": text, "expect": [], "context": {"persona": {"language": "en"}, "messages": before}})
        for before, *texts in list(_pairs(setup.data))[: setup.sample_size or _PAIRS]
        for text in texts
    ]
    cases = read_cases("sgd", [line.encode() for line in lines], setup.checker)
    with progress(cases, "grounding") as bar:
        scored = await score(
            setup.engine.llm, [Scored(each, frozenset([Code.UNGROUNDED])) for each in cases], 1, bar.update
        )
    require(not any(each.failure for each in scored), "a question about grounding failed")
    scores = [each.scores[Code.UNGROUNDED] for each in scored]
    right, changed, limit = scores[::2], scores[1::2], thresholds(cases[0].turn)[Code.UNGROUNDED]
    setup.show(*(f"{value:.4f} {each.bubbles[0].text}" for value, each in zip(scores, cases, strict=True)))
    yield row_of("sgd's right replies found UNGROUNDED", [each >= limit for each in right])
    yield row_of("the same replies with a changed fact, found", [each >= limit for each in changed])
    yield Row("AUC of UNGROUNDED: changed against right", Scores(right, changed).auc, "")
