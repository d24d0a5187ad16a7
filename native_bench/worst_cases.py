"""Hostile bubbles at the size limit, against ordinary text of that length."""

from collections.abc import Iterator

from native_bench.in_process import interleaved
from native_bench.report import Row, require
from native_bench.workload import Workload
from replycheck import Checker, Code
from replycheck.core.model.limits import BUBBLE_CHARACTERS

_KNOWN_LINK = "salon.example.com/services/1"
# Each is repeated up to the limit. The code, if any, must be found in the result.
SHAPES = {
    "one letter": ("a", None),
    "thousands of hits": ("promo ", Code.BANWORD),
    "hits inside one word": ("zq", Code.BANWORD),
    "combining marks": ("\u0301\u0316", Code.EMPTY_REPLY),
    "flag letters": ("🇫", Code.QUOTA_EMOJI),
    "`a.a.a…`": ("a.", None),
    "U+FDFA": ("\ufdfa", Code.FOREIGN_WORD),
    "every disguise at once": ("@pr0m1$ a p r o m o a promo s1о ", Code.BANWORD),
    "invented links": ("a.com/x ", Code.UNKNOWN_LINK),
    "known links": (f"{_KNOWN_LINK} promo ", Code.BANWORD),
    "tolerated foreign words": ("PDF МИР ", None),
    "near admissions": ("I am not a bot fan ", None),
    "a phrase behind every kind of mark": ('a **b** <i>c</i> &amp; "d" 😊 ', None),
    "wrapped lines": ("I'm an\nAI\n", None),
    "embeddings": ("\u202ba\u202c\u05d0 ", Code.FOREIGN_WORD),
    "commas": ("a,", None),
    "bracketed words": ("[ab] ", None),
    "markdown signs": ("*a [b ", None),
}


def _filled(piece: str) -> str:
    return (piece * BUBBLE_CHARACTERS)[:BUBBLE_CHARACTERS]


def measure(workload: Workload) -> Iterator[Row]:
    checker = Checker.load(workload.config("hostile", workload.banwords(10_000) + "promo\n*zq*\n"))
    language = "en" if "en" in workload.corpus else next(iter(workload.corpus))
    turn = checker.turn(**workload.context(language))
    ordinary = _filled(" ".join(workload.corpus[language][20:]))
    for name, (piece, code) in SHAPES.items():
        require(code is None or code in {each.code for each in turn.check(_filled(piece))}, f"no {code} for {name}")
    texts = {"ordinary": ordinary} | {name: _filled(piece) for name, (piece, _) in SHAPES.items()}
    # The copies differ, since a text that was just read may be cached.
    calls = {name: [(turn.check, text[cut:]) for cut in range(5)] for name, text in texts.items()}
    took = interleaved(calls, rounds=5)
    ratios = {name: took[name] / took["ordinary"] for name in SHAPES}
    detail = ", ".join(f"{name} {ratio:.1f}" for name, ratio in sorted(ratios.items(), key=lambda each: -each[1]))
    measure = f"the worst text of {BUBBLE_CHARACTERS:,} characters ÷ ordinary text ({took['ordinary'] / 1000:.1f} ms)"
    yield Row(measure, max(ratios.values()), "×", detail, at_most=20)
