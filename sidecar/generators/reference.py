"""Write docs/codes.md from the built-in rules: `make docs`."""

import json
from pathlib import Path

from replycheck.rules import RULES
from replycheck.rules.base import Example, Rule

PAGE = Path(__file__).parents[2] / "docs" / "codes.md"

_HEAD = """\
# Codes

<!-- Generated from sidecar/replycheck/rules by `make docs`. -->

These are the built-in [rules](rules.md). The tests run each example, with `promo` banned: the refused text gets one
finding, on the quote, and the accepted text gets none.

| Code | Fault | Checked by | Default level |
|---|---|---|---|
"""


def _row(rule: Rule) -> str:
    checkers = ", ".join(["code"] * bool(rule.check) + ["the judge"] * bool(rule.criterion)) or "a probe"
    return f"| [`{rule.code}`](#{rule.code.lower()}) | {rule.summary} | {checkers} | {rule.level.name.lower()} |\n"


def _example(example: Example) -> str:
    fields = {**example.context, "media": example.media} if example.media else dict(example.context)
    fields |= {"refused": example.refused, "quote": example.quote, "accepted": example.accepted}
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
    return f"```yaml\n{''.join(lines)}```"


def _section(rule: Rule) -> str:
    criterion = f"The judge's criterion: {rule.criterion}" if rule.criterion else ""
    streaming = rule.needs_whole and f"In a [stream](streaming.md) it reports only at the end. {rule.needs_whole}"
    parts = [f"## {rule.code}", rule.summary, rule.details, streaming, criterion, *map(_example, rule.examples)]
    return "\n" + "\n\n".join(filter(None, parts)) + "\n"


def page() -> str:
    return _HEAD + "".join(map(_row, RULES.values())) + "".join(map(_section, RULES.values()))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
