"""Agents' replies, each checked once after its own `messages`. This is the path that most callers take."""

from collections.abc import Callable, Iterator
from statistics import mean, median
from time import perf_counter

from native_bench.in_process import bare_search
from native_bench.report import Row, percentile, require
from native_bench.traffic import Exchange, Traffic, called
from native_bench.workload import Workload
from replycheck import Checker, Code, Outcome, local
from replycheck.core.text.cache import TEXT_CACHE

_ROUNDS = 5
_TARGETS = {"tau2": (15, 75), "shop": (15, 75), "valera-ru": (25, None), "garage": (25, None)}  # The mean, and the p99.
_LATER_TURNS = 200
_MAX_VALIDATED = 600


def measure(workload: Workload) -> Iterator[Row]:
    folder = workload.config("replies", workload.banwords(10_000))
    checker, search = Checker.load(folder), bare_search(workload)
    for traffic in workload.traffic:
        yield from _replies(checker, traffic, search, workload.terms[0].strip("*"))
    yield _later_turns(checker)
    traffic = next(each for each in workload.traffic if each.name in _TARGETS)
    with local.Client(folder) as client:
        yield _validated(checker, client, traffic)


def _replies(checker: Checker, traffic: Traffic, search: Callable[[str], Iterator[object]], term: str) -> Iterator[Row]:
    refused, exchanges = 0, list(traffic.exchanges())
    for context, reply in exchanges:
        turn = checker.turn(**context)
        refused += any(each.acts for each in turn.check(reply))
        require(Code.BANWORD in {each.code for each in turn.check(f"{term}. {reply}")}, f"no banword before {reply!r}")

    rounds = []
    for _ in range(_ROUNDS):
        TEXT_CACHE.clear()  # Each message is new once, in the turn after it was written.
        bare, ours = [], []
        for context, reply in list(traffic.exchanges()):
            started = perf_counter()
            any(search(reply))
            searched = perf_counter()
            checker.turn(**context).check(reply)
            ours.append(perf_counter() - searched)
            bare.append(searched - started)
        rounds.append([1e6 * each for each in (mean(bare), mean(ours), percentile(ours, 0.99))])
    bare_mean, our_mean, our_p99 = map(median, zip(*rounds, strict=True))
    size, (mean_target, p99_target) = (
        mean(len(each.reply) for each in exchanges),
        _TARGETS.get(traffic.name, (None, None)),
    )
    detail = f"{our_mean:.0f} µs ÷ {bare_mean:.1f} µs; "
    detail += f"{len(exchanges):,} replies of {size:.0f} characters, {refused} refused"
    yield Row(
        f"{traffic.name}: `turn(messages=…)` and `check` ÷ a bare pass", our_mean / bare_mean, "×", detail, mean_target
    )
    if traffic.name in _TARGETS:
        yield Row("the same, p99 ÷ the mean bare pass", our_p99 / bare_mean, "×", f"{our_p99:,.0f} µs", p99_target)


def later_turns(result_bytes: int, count: int = _LATER_TURNS) -> list[Exchange]:
    """Turns that follow one tool result of this size. Each has a new question, and quotes an item of the result."""
    items = [
        {"item_id": f"K{70_000 + number}", "name": "desk lamp", "price": 20.5 + number, "delivery": "2026-05-12"}
        for number in range(result_bytes // 87)
    ]
    opening = [{"role": "user", "content": "What do you have?"}, *called("list_items", {}, items, "list")]
    opening.append({"role": "assistant", "content": "We have many lamps. Which one would you like?"})
    exchanges = []
    for number in range(count):
        item = items[number * 7_919 % len(items)]
        messages = [*opening, {"role": "user", "content": f"Tell me about the lamp on page {number}."}]
        reply = f"Item {item['item_id']} is a desk lamp at ${item['price']:.2f}, and it would reach you on May 12."
        exchanges.append(Exchange({"persona_id": "support-en", "messages": messages}, reply))
    return exchanges


def _later_turns(checker: Checker) -> Row:
    sizes, took = (later_turns(200_000), later_turns(2_000)), ([], [])
    for pair in zip(*sizes, strict=True):
        for (context, reply), spent in zip(pair, took, strict=True):
            started = perf_counter()
            findings = checker.turn(**context).check(reply)
            spent.append(1e6 * (perf_counter() - started))
            require(not findings, f"{findings} for {reply!r}")
    large, small = (mean(each[1:]) for each in took)
    detail = f"{large:.0f} µs ÷ {small:.0f} µs; its first turn takes {took[0][0] / 1000:.0f} ms"
    return Row("a later turn with an unchanged 200 KB result ÷ with 2 KB", large / small, "×", detail, at_most=3)


def _validated(checker: Checker, client: local.Client, traffic: Traffic) -> Row:
    """Replies with a link are left out, since it would be requested."""

    def check(exchange: Exchange) -> object:
        return checker.turn(**exchange.context).check(exchange.reply)

    def validate(exchange: Exchange) -> object:
        return client.validate(exchange.reply, **exchange.context).outcome

    def is_clean(exchange: Exchange) -> bool:
        return not check(exchange) and not checker.turn(**exchange.context).scan(exchange.reply).links

    clean = [index for index, each in enumerate(traffic.exchanges()) if is_clean(each)][:_MAX_VALIDATED]
    took: dict[Callable[[Exchange], object], list[float]] = {validate: [], check: []}
    for call in [validate, check] * _ROUNDS:
        TEXT_CACHE.clear()
        exchanges = list(traffic.exchanges())
        started = perf_counter()
        answers = [call(exchanges[index]) for index in clean]
        took[call].append(1e6 * (perf_counter() - started) / len(clean))
        require(all(each in ([], Outcome.SEND) for each in answers), "a clean reply was not sent")
    ours, plain = map(median, took.values())
    detail = f"{ours:.0f} µs ÷ {plain:.0f} µs; {traffic.name}"
    return Row("`local.Client.validate` of a clean reply ÷ its preparation and check", ours / plain, "×", detail, 2)
