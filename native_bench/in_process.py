"""`turn.check` against a bare automaton."""

from collections.abc import Callable, Iterator, Sequence
from statistics import median
from time import perf_counter

import ahocorasick

from native_bench.report import Row, require
from native_bench.workload import PATTERNS, Workload
from replycheck import Checker, Code, local

Calls = Sequence[tuple[Callable[[str], object], str]]

_BATCH = 200
_BUBBLES_PER_REVIEW = 5


def interleaved(contenders: dict[str, Calls], rounds: int = 9) -> dict[str, float]:
    """Mean microseconds per call, the median of the rounds. Contenders take turns, a batch at a time."""
    means: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        spent = dict.fromkeys(contenders, 0.0)
        for first in range(0, max(map(len, contenders.values())), _BATCH):
            for name, calls in contenders.items():
                batch = calls[first : first + _BATCH]
                started = perf_counter()
                for function, text in batch:
                    function(text)
                spent[name] += perf_counter() - started
        for name, calls in contenders.items():
            means[name].append(spent[name] / len(calls) * 1e6)
    return {name: median(values) for name, values in means.items()}


def checked_calls(workload: Workload, checker: Checker) -> tuple[Calls, float]:
    """A call for each sample, once its answer is known to be right; and the share that is refused."""
    turns = {language: checker.turn(**workload.context(language)) for language in workload.corpus}
    refused = 0
    for language, text, has_banword in workload.samples:
        codes = {finding.code for finding in turns[language].check(text)}
        require((Code.BANWORD in codes) == has_banword, f"{codes} for {text!r}")
        refused += bool(codes)
    return [(turns[each.language].check, each.text) for each in workload.samples], refused / len(workload.samples)


def bare_search(workload: Workload) -> Callable[[str], Iterator[object]]:
    automaton = ahocorasick.Automaton()
    for term in workload.terms:
        automaton.add_word(term.strip("*"), term)
    automaton.make_automaton()
    return automaton.iter


def _bare_calls(workload: Workload) -> Calls:
    search = bare_search(workload)
    for _, text, has_banword in workload.samples:
        require(any(search(text)) == has_banword, f"the bare automaton on {text!r}")
    # `any` drains the iterator from C, so the baseline pays for one Python call, as we do.
    return [(lambda text: any(search(text)), each.text) for each in workload.samples]


def measure(workload: Workload) -> Iterator[Row]:
    small = workload.banwords(10_000)
    checker = Checker.load(workload.config("small", small))
    ours, refused = checked_calls(workload, checker)
    with_patterns = Checker.load(workload.config("patterns", small + "\n".join(PATTERNS)))
    with_forms = Checker.load(workload.config("forms", small, forms=True))
    large = Checker.load(workload.config("large", workload.banwords(100_000)))
    with_rules = Checker.load(workload.with_rule_files(workload.config("rules", small), 50))
    took = interleaved(
        {
            "bare": _bare_calls(workload),
            "ours": ours,
            "patterns": checked_calls(workload, with_patterns)[0],
            "forms": checked_calls(workload, with_forms)[0],
            "large": checked_calls(workload, large)[0],
        }
    )
    detail = f"{took['ours']:.1f} µs ÷ {took['bare']:.2f} µs; {refused:.1%} of bubbles refused"
    yield Row("`turn.check` ÷ a bare pyahocorasick pass", took["ours"] / took["bare"], "×", detail, at_most=3)
    yield Row("the same with `forms`", took["forms"] / took["bare"], "×", f"{took['forms']:.1f} µs")
    yield Row("the same with 20 `re:` lines", took["patterns"] / took["bare"], "×", f"{took['patterns']:.1f} µs")
    ratio = took["large"] / took["ours"]
    yield Row("`turn.check` at 100,000 terms ÷ at 10,000", ratio, "×", f"{took['large']:.1f} µs", at_most=3)
    yield _cost_of_rule_files(ours, checked_calls(workload, with_rules)[0])
    yield _cost_per_character(workload, checker)
    yield from _cost_of_the_local_client(workload, ours)

    contexts = [workload.context(language) for language in workload.corpus]
    prepare = [(lambda _, context=context: checker.turn(**context), "") for context in contexts * 100]
    yield Row("preparing a turn, its instructions already seen", interleaved({"turn": prepare})["turn"], " µs")


def _cost_of_rule_files(without: Calls, with_files: Calls) -> Row:
    clean = [place for place, (check, text) in enumerate(with_files) if not check(text)]
    took = interleaved({"without": [without[each] for each in clean], "with": [with_files[each] for each in clean]})
    detail = f"{took['with']:.1f} µs ÷ {took['without']:.1f} µs; half are `terms`, half `unseen`"
    return Row("a clean bubble with 50 rule files ÷ without", took["with"] / took["without"], "×", detail, at_most=1.2)


def _cost_of_the_local_client(workload: Workload, plain: Calls) -> Iterator[Row]:
    language = next(iter(workload.corpus))
    context = workload.context(language)
    calls = [call for call, sample in zip(plain, workload.samples, strict=True) if sample.language == language]
    with local.Client(workload.config("small", workload.banwords(10_000))) as client:
        unary = [(lambda text: client.check_bubble(text, **context), text) for _, text in calls]
        took = interleaved({"turn": calls, "client": unary})
        detail = f"{took['client']:.1f} µs ÷ {took['turn']:.1f} µs"
        yield Row("`replycheck.local`: `check_bubble` ÷ `turn.check`", took["client"] / took["turn"], "×", detail, 2)
        spent = [0.0, 0.0]
        for first in range(0, len(calls), _BUBBLES_PER_REVIEW):
            with client.review(**context) as review:
                batch = calls[first : first + _BUBBLES_PER_REVIEW]
                for side in (0, 1) if first % 2 else (1, 0):
                    started = perf_counter()
                    for check, text in batch:
                        if review.verdict is None:
                            (check, review.bubble)[side](text)
                    spent[side] += 1e6 * (perf_counter() - started) / len(calls)
    detail = f"{spent[1]:.1f} µs ÷ {spent[0]:.1f} µs; {_BUBBLES_PER_REVIEW} to a reply"
    yield Row("`replycheck.local`: `review.bubble` ÷ `turn.check`", spent[1] / spent[0], "×", detail, 2)


def _cost_per_character(workload: Workload, checker: Checker) -> Row:
    contenders: dict[str, list[tuple[Callable[[str], object], str]]] = {"100": [], "1000": [], "10000": []}
    for language in workload.corpus:
        check = checker.turn(**workload.context(language)).check
        # The same characters at every size. Long texts go over their quotas, and pay for it.
        text = " ".join(each.text for each in workload.samples if each.language == language)[:100_000]
        for size, calls in contenders.items():
            calls += [(check, text[start : start + int(size)]) for start in range(0, len(text) - 9_999, int(size))]
    took = interleaved(contenders)
    each = {size: 1000 * took[size] / int(size) for size in contenders}
    detail = ", ".join(f"{cost:.0f} ns at {int(size):,}" for size, cost in each.items())
    return Row("cost per character at 10,000 ÷ at 100", each["10000"] / each["100"], "×", detail, at_most=1)
