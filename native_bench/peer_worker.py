"""Runs in the peer's own environment. A JSON line of terms, then one of texts per batch; a line back each."""

import json
import sys
from time import perf_counter

from guardrails.checks.text.keywords import KeywordCfg, match_keywords

config = KeywordCfg(keywords=json.loads(sys.stdin.readline()))
match_keywords("warm up", config, "bench")  # compiles and caches its pattern
for line in sys.stdin:
    texts = json.loads(line)
    started = perf_counter()
    results = [match_keywords(text, config, "bench") for text in texts]
    seconds = perf_counter() - started
    print(json.dumps([seconds, [result.tripwire_triggered for result in results]]), flush=True)
