import json
from pathlib import Path

# Frozen: every later release must open these as they are. Add new files rather than editing them.
FIXTURES = Path(__file__).with_name("fixtures")
FROZEN_CASES, FROZEN_LOG = FIXTURES / "cases.jsonl", FIXTURES / "decisions.format-1.jsonl"


def json_lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()
