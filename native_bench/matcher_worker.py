"""Runs in the peers' environment. A JSON line of terms, then one of texts per batch; a line back each."""

import json
import re
import sys
from time import perf_counter

import ahocorasick_rs
import hyperscan

terms = json.loads(sys.stdin.readline())
database = hyperscan.Database()
database.compile([re.escape(term).encode() for term in terms])
automaton = ahocorasick_rs.AhoCorasick(terms)


def with_hyperscan(text):
    found = []
    database.scan(text.encode(), lambda *match: found.append(match))
    return found


search = {"hyperscan": with_hyperscan, "ahocorasick-rs": automaton.find_matches_as_indexes}[sys.argv[1]]
for line in sys.stdin:
    texts = json.loads(line)
    started = perf_counter()
    results = [search(text) for text in texts]
    print(json.dumps([perf_counter() - started, list(map(bool, results))]), flush=True)
