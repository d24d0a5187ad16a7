"""What a stream holds back, and what a token costs."""

import re
from collections.abc import Iterator, Sequence
from statistics import mean, median
from time import perf_counter

from native_bench.report import Row, require
from native_bench.workload import Workload
from replycheck import Checker, Turn

_MAX_REPLIES = 800
Replies = Sequence[tuple[Turn, list[str]]]

# As a tokenizer cuts: a space goes with the word after it, and a long word is several tokens. About 4 characters.
_TOKEN = re.compile(r" ?\w{1,6}|\s*[^\w\s]{1,2}|\s+")
_MAX_REPLIES = 1_500


def _clean(turns_and_texts: Iterator[tuple[Turn, str]]) -> Replies:
    listed = [(turn, text) for turn, text in turns_and_texts if not any(each.acts for each in turn.check(text))]
    return [(turn, _TOKEN.findall(text)) for turn, text in listed[:_MAX_REPLIES]]


def _held(replies: Replies) -> list[int]:
    """After each token."""
    sizes = []
    for turn, tokens in replies:
        stream, pushed, shown = turn.stream(), "", ""
        for token in tokens:
            pushed, shown = pushed + token, shown + stream.push(token)
            sizes.append(len(pushed) - len(shown))
        require(shown + stream.close() == pushed, f"the stream of {pushed!r}")
    return sorted(sizes)


def _per_token(replies: Replies) -> float:
    spent = 0.0
    for turn, tokens in replies:
        push, started = turn.stream().push, perf_counter()
        for token in tokens:
            push(token)
        spent += perf_counter() - started
    return 1e6 * spent / sum(len(tokens) for _, tokens in replies)


def _per_bubble(bubbles: Sequence[tuple[Turn, str]]) -> float:
    started = perf_counter()
    for turn, text in bubbles:
        turn.check(text)
    return 1e6 * (perf_counter() - started) / len(bubbles)


def measure(workload: Workload) -> Iterator[Row]:
    checker = Checker.load(workload.config("streaming", workload.banwords(10_000)))
    turns = {language: checker.turn(**workload.context(language)) for language in workload.corpus}
    samples = [(turns[each.language], each.text) for each in workload.samples]
    usual = [(turn, text) for turn, text in samples if 55 <= len(text) <= 65]
    exchanges = [each for traffic in workload.traffic for each in traffic.exchanges()]
    exchanges = exchanges[:: 1 + len(exchanges) // _MAX_REPLIES]
    agent = _clean((checker.turn(**context), reply) for context, reply in exchanges)
    for name, replies in (("an agent's replies", agent), ("chat", _clean(iter(samples)))):
        held, size = _held(replies), mean(len(token) for _, tokens in replies for token in tokens)
        detail = f"{len(replies):,} replies, tokens of {size:.1f} characters"
        yield Row(f"{name}, streamed: characters held back, mean", mean(held), "", detail, at_most=20)
        yield Row("the same, p99", held[len(held) * 99 // 100], "", at_most=120)
        push, check = (
            median(each) for each in zip(*((_per_token(replies), _per_bubble(usual)) for _ in range(7)), strict=True)
        )
        detail = f"{push:.1f} µs ÷ {check:.1f} µs"
        yield Row("`push` ÷ `turn.check` of a 60-character bubble", push / check, "×", detail, at_most=2)
    yield _growth(checker, workload)


def _growth(checker: Checker, workload: Workload) -> Row:
    turn = checker.turn(persona={"codes": {"REPEAT": "off"}})  # a corpus says some things twice
    texts = [each.text for each in workload.samples if each.language == "en" and not turn.check(each.text)]
    whole = " ".join(texts)[:60_000]
    cut = {size: [whole[at : at + size] for at in range(0, len(whole) - 9_999, size)] for size in (100, 10_000)}
    short, long = (_clean((turn, text) for text in each) for each in cut.values())
    require(bool(long), "no clean text of 10,000 characters")
    at_100, at_10_000 = (
        median(each) for each in zip(*((_per_token(short), _per_token(long)) for _ in range(7)), strict=True)
    )
    detail = f"{at_10_000:.1f} µs ÷ {at_100:.1f} µs"
    return Row("a token at 10,000 characters ÷ at 100", at_10_000 / at_100, "×", detail, at_most=1.5)
