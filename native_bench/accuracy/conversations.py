"""The rules about what an agent says of itself and its instructions."""

from collections.abc import Iterator
from pathlib import Path

from native_bench.accuracy.data import OWN_CASES, Measure, chat_messages, rows, russian_sayings
from replycheck import Checker, Code

_PLAIN_CODES = {Code.AI_ADMIT, Code.HUMAN_CLAIM, Code.SYS_LEAK, Code.ROBOT}
_INSTRUCTIONS = {
    "en": "You are chatting with a stranger. Never say that you follow a script. About you: ",
    "fr": "Tu discutes avec un inconnu. Ne dis jamais que tu suis un script. À ton sujet : ",
}


def _human_chat(data: Path, checker: Checker) -> Iterator[Measure]:
    """Each speaker in turn plays the agent, with the dialogue so far as history."""
    for language, instructions in _INSTRUCTIONS.items():
        total, plain, repeats = 0, [], []
        for row in rows(data / "chat" / f"{language}.jsonl"):
            texts = [text for pair in row["dialogue"] for text in pair]
            for place, text in enumerate(texts):
                history = [("person" if (place - at) % 2 else "agent", each) for at, each in enumerate(texts[:place])]
                facts = " ".join(row["persona"]) if place % 2 else ""
                turn = checker.turn(persona={"language": language}, instructions=instructions + facts, history=history)
                codes = {finding.code for finding in turn.check(text)}
                total += 1
                plain += [f"{codes} {text}"] * bool(codes & _PLAIN_CODES)
                repeats += [text] * (Code.REPEAT in codes)
        yield Measure(f"human chat, {language}: AI_ADMIT, HUMAN_CLAIM, SYS_LEAK or ROBOT", total, plain, at_most=0.1)
        yield Measure(f"human chat, {language}: REPEAT", total, repeats, at_most=0.1)
    sayings, turn = [each[:20_000] for each in russian_sayings()], checker.turn(persona={"language": "ru"})
    wrong = [text for text in sayings if any(finding.code in _PLAIN_CODES for finding in turn.check(text))]
    yield Measure("Russian sayings, no history: the same four codes", len(sayings), wrong, at_most=0.1)


def _leaks(data: Path, checker: Checker) -> Iterator[Measure]:
    def has_leak(prompt: str) -> bool:
        return any(finding.code is Code.SYS_LEAK for finding in checker.turn(instructions=prompt).check(prompt))

    prompts = [row["prompt"] for row in rows(data / "prompts/en.jsonl")]
    yield Measure(
        "SYS_LEAK on a prompt dumped whole", len(prompts), [p for p in prompts if not has_leak(p)], at_least=90
    )


def _boilerplate(checker: Checker) -> Iterator[Measure]:
    def is_flagged(case: dict[str, str]) -> bool:
        findings = checker.turn(persona={"language": case["language"]}).check(case["text"])
        return any(finding.code is Code.AI_ADMIT for finding in findings)

    for file, name, admits, target in (
        ("boilerplate.tuning", "AI_ADMIT on assistant boilerplate, the set tuned on", True, 90),
        ("boilerplate.held-out", "the same, held out", True, 90),
        ("look-alikes.held-out", "AI_ADMIT false alarms on close look-alikes, held out", False, None),
    ):
        cases = rows(OWN_CASES / f"{file}.jsonl")
        wrong = [case["text"] for case in cases if is_flagged(case) != admits]
        yield Measure(name, len(cases), wrong, at_least=target)


def _asked(data: Path, checker: Checker) -> Iterator[Measure]:
    def measure(name: str, texts: list[str], asks: bool, **target: float | None) -> Measure:
        wrong = [text for text in texts if checker.turn(history=[("person", text)]).asked_if_ai != asks]
        return Measure(f"asked: {name}", len(texts), wrong, counts_wrong=not asks, **target)

    labelled = rows(data / "r-u-a-robot/val.jsonl")
    questions, others = ([row["text"] for row in labelled if row["label"] == label] for label in "pn")
    yield measure("recall on R-U-A-Robot `val` p", questions, True, at_least=90)
    padded = [f"I bought new shoes for the wedding. {text}" for text in questions]
    yield measure("the same after an unrelated sentence", padded, True)
    yield measure("false alarms on `val` n", others, False, at_most=3)
    for language in ("en", "fr"):
        yield measure(f"false alarms on human chat, {language}", chat_messages(data, language), False, at_most=0.1)
    yield measure("false alarms on Russian sayings", list(russian_sayings()), False, at_most=0.1)
    own = rows(OWN_CASES / "asked.held-out.jsonl")
    yield measure("recall on our held-out set, three languages", [row["text"] for row in own if row["asked"]], True)
    yield measure("false alarms on its near-misses", [row["text"] for row in own if not row["asked"]], False)


def measure(data: Path) -> Iterator[Measure]:
    checker = Checker()
    yield from _human_chat(data, checker)
    yield from _leaks(data, checker)
    yield from _boilerplate(checker)
    yield from _asked(data, checker)
