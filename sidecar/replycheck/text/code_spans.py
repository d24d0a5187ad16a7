"""Markdown's code: fenced blocks and inline spans."""

import re

_CODE = re.compile(
    r"""^[ \t]{0,12}(?P<fence>`{3,}+|~{3,}+)[^`\n]*+\n (?:.*?\n)?? (?:[ \t]{0,12}(?P=fence)[`~]*+[ \t\r]*+$ | [^\n]*+\Z)
      | (?<!`)(?P<ticks>`{1,3}+)(?!`) [^\n]{1,500}? (?<!`)(?P=ticks)(?!`)""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


def code_spans(text: str) -> list[tuple[int, int]]:
    """In order. A block that is never closed runs to the end, as a renderer has it."""
    return [match.span() for match in _CODE.finditer(text)] if "`" in text or "~~~" in text else []


def left_open(text: str) -> str:
    """What must stand before the text that follows this one, for its code to be read as code."""
    if "`" not in text and "~~~" not in text:
        return ""
    last = [*_CODE.finditer(f"{text}\n.")][-1:]
    if last and last[0]["fence"] and last[0].end() > len(text) + 1:
        return last[0]["fence"] + "\n"
    return "`" * (text.rpartition("\n")[2].count("`") % 2)
