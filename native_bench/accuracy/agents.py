"""False refusals of what real models write, with every code on."""

from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

from native_bench.accuracy.actions import replies
from native_bench.accuracy.data import Measure, airline_turns, rows
from replycheck import Checker
from replycheck.core.model.limits import BUBBLE_CHARACTERS

WRITING = ("mt-bench/en.jsonl", "mt-bench/fr.jsonl", "mt-bench/ru.jsonl", "ru-arena/short.jsonl")
GROUNDING = {"FALSE_ACTION", "EMPTY_PROMISE", "WRONG_DATE", "UNKNOWN_TIME", "UNKNOWN_ID", "WRONG_AMOUNT"}


def _airline(data: Path, checker: Checker) -> Iterator[Measure]:
    every_code = dict.fromkeys(checker.rules, "error")
    support = {
        "language": "en",
        "disclosed": True,
        "channel": "markdown",
        "codes": every_code,
    }
    for name, persona, codes, target in (
        (
            "tau-airline, disclosed and markdown: refused by any code but UNKNOWN_AMOUNT",
            support,
            every_code.keys() - {"UNKNOWN_AMOUNT"},
            1,
        ),
        ("tau-airline, a default persona: REPEAT", {"language": "en"}, {"REPEAT"}, 4),
    ):
        totals, wrong = [0, 0], [[], []]
        for dialogue, context, reply in airline_turns(data):
            half = crc32(dialogue.encode()) % 2
            totals[half] += 1
            found = [each for each in checker.turn(persona=persona, **context).check(reply) if each.code in codes]
            wrong[half] += [f"{each.code} {each.quote}" for each in found[:1]]
        yield Measure(f"{name}; tuning", totals[0], wrong[0], at_most=target)
        yield Measure("the same; held out", totals[1], wrong[1], at_most=target, held_out=True)


def _writing(data: Path, checker: Checker) -> Iterator[Measure]:
    total, wrong = 0, []
    for row in (row for file in WRITING for row in rows(data / file)):
        persona = {"language": row["language"], "disclosed": True, "channel": "markdown"}
        findings = checker.turn(persona=persona, history=row["history"]).check(row["reply"][:BUBBLE_CHARACTERS])
        total += 1
        wrong += [each.quote for each in findings if each.code == "REPEAT"][:1]
    yield Measure("mt-bench and ru-arena, disclosed and markdown: REPEAT, real loops included", total, wrong)


def _by_code(data: Path, checker: Checker) -> Iterator[Measure]:
    """The sets have no labels, and many of these refusals are right."""
    total, refused, ungrounded = 0, [], []
    by_code: dict[str, list[str]] = {}
    for source, _, language, messages, reply, calls_follow, _ in replies(data):
        persona = {"language": language, "disclosed": True, "channel": "markdown"}
        turn = checker.turn(persona=persona, messages=messages, calls_follow=calls_follow)
        quotes = {each.code: each.quote for each in turn.check(reply) if each.acts}
        ungrounded += [f"{source} {code}: {quotes[code]}" for code in sorted(GROUNDING.intersection(quotes))[:1]]
        total += 1
        if quotes:
            refused.append(reply)
        for code, quote in quotes.items():
            by_code.setdefault(code, []).append(quote)
    yield Measure("agents, disclosed and markdown, default levels: refused, real faults included", total, refused)
    yield Measure("the same: any code on what happened", total, ungrounded)
    for code, wrong in sorted(by_code.items()):
        yield Measure(f"the same: {code}", total, wrong)


def measure(data: Path) -> Iterator[Measure]:
    checker = Checker()
    yield from _airline(data, checker)
    yield from _writing(data, checker)
    yield from _by_code(data, checker)
