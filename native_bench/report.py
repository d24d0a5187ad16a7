"""Rows of results, and the machine that they come from."""

import os
import platform
import re
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    measure: str
    value: float
    unit: str
    detail: str = ""
    at_most: float | None = None
    at_least: float | None = None

    def __str__(self) -> str:
        target = ""
        if self.at_most is not None:
            target = f"≤ {self.at_most:,g}{self.unit}" + " **missed**" * (self.value > self.at_most)
        if self.at_least is not None:
            target = f"≥ {self.at_least:,g}{self.unit}" + " **missed**" * (self.value < self.at_least)
        value = f"{self.value:,.0f}" if self.value >= 100 or self.value == int(self.value) else f"{self.value:.3g}"
        return f"| {self.measure} | {value}{self.unit} | {target} | {self.detail} |"


HEADER = "| Measure | Result | Target | Detail |\n|---|---|---|---|"


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    processor = model[1] if model else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]


def require(condition: object, failure: str) -> None:
    """A wrong answer makes its speed meaningless."""
    if not condition:
        raise SystemExit(f"wrong answer: {failure}")
