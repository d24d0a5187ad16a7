"""Real agents' replies, streamed by sentence: whether the stream gives what a check of the whole reply gives."""

import random
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, quantiles
from time import process_time
from typing import Any

from native_bench.accuracy.data import Measure, agent_replies
from replycheck import local

CHANNELS = ("markdown", "chat", "voice")
SAMPLE = 1_500
_TOKEN = re.compile(r" ?[^\W\d_]{1,5}| ?\d{1,3}|\s+| ?\S{1,2}")


class _Model:
    """It writes one reply, and nothing if it is asked again."""

    def __init__(self, reply: str) -> None:
        self._reply, self.drafts, self.written = reply, 0, 0

    def __call__(self, feedback: str) -> Iterator[str]:
        self.drafts += 1
        for token in _TOKEN.finditer(self._reply if self.drafts == 1 else ""):
            self.written = token.end()
            yield token[0]


def sample(data: Path, size: int = SAMPLE, seed: int = 0) -> list[tuple[str, list[Any], str]]:
    return random.Random(seed).sample(list(agent_replies(data)), size)


def compare(client: local.Client, channel: str, replies: list[tuple[str, list[Any], str]]) -> Iterator[Measure]:
    totals = {"written": 0, "mended": 0}
    wrong: dict[str, list[str]] = {"written": [], "mended": []}
    held: list[int] = []
    seconds = 0.0
    for language, messages, reply in replies:
        persona = {"language": language, "disclosed": True, "channel": channel}
        whole = client.reply(_once(reply), persona=persona, messages=messages, max_validation_passes=0)
        if whole.how not in totals:
            continue
        model, started, before = _Model(reply), process_time(), 0
        stream = client.reply_stream(model, persona=persona, messages=messages)
        for _ in stream:
            held.append(model.written - before)
            before = model.written
        seconds += process_time() - started
        assert stream.reply is not None
        totals[whole.how] += 1
        if model.drafts > 1 or _lines(stream.reply.text) != _lines(whole.text):
            wrong[whole.how].append(_difference(whole.text, stream.reply.text))
    for how, total in totals.items():
        if total:
            yield Measure(f"By sentence on {channel}, replies {how} whole: the stream differs", total, wrong[how])
    print(
        f"{channel}: {mean(held):.0f} characters are written between two releases on average, and "
        f"{quantiles(held, n=100)[-1]:.0f} at p99; {1e6 * seconds / len(held):.0f} µs of CPU for each release",
        file=sys.stderr,
    )


def _once(reply: str) -> Any:
    return lambda feedback: reply


def _lines(text: str) -> list[str]:
    """Blank lines and the space around a line do not change how it reads."""
    return [line.strip() for line in text.splitlines() if line.strip()]


def _difference(whole: str, streamed: str) -> str:
    whole, streamed = ("\n".join(_lines(each)) for each in (whole, streamed))
    same = next((at for at, (one, other) in enumerate(zip(whole, streamed, strict=False)) if one != other), None)
    start = max(0, (min(len(whole), len(streamed)) if same is None else same) - 50)
    return f"{whole[start : start + 140]} ≠ {streamed[start : start + 140]}"


def measure(data: Path) -> Iterator[Measure]:
    replies = sample(data)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "settings.toml").write_text('[codes]\nINVALID_LINK = "off"\n')  # No site is asked for anything.
        with local.Client(folder) as client:
            for channel in CHANNELS:
                yield from compare(client, channel, replies)
