"""Choose the judge's strategy and thresholds for your model, from labelled cases.

Half of the cases set the thresholds of the questions, and both strategies are compared on the other half. Answers are
kept on disk, so a run that stops goes on from there. Exits with 2 if a question could not be answered.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from replycheck.cli.evaluate import add_cases, load_cases, with_interval
from replycheck.cli.lines import progress
from replycheck.cli.options import Commands, add_command, add_config, load_checker, positive, share
from replycheck.cli.terminal import EXIT_CLEAN, EXIT_ERROR, complain, paint, safe
from replycheck.core.model.codes import Severity
from replycheck.core.model.errors import PreconditionError

if TYPE_CHECKING:
    from replycheck.cli.evaluation.calibration import Calibration, Fitted, Performance, Scored
    from replycheck.core.checker import Checker


def register(commands: Commands) -> None:
    parser = add_command(commands, "calibrate", __doc__)
    add_cases(parser)
    add_config(parser)
    parser.add_argument(
        "--false-alarms",
        type=share,
        default=0.05,
        metavar="SHARE",
        help="of clean replies that the judge may refuse, all codes together (default: 0.05)",
    )
    parser.add_argument("--write", action="store_true", help="save the better strategy and its thresholds")
    parser.add_argument("--strategy", choices=("questions", "report"), help="try only this one (default: both)")
    parser.add_argument(
        "--sample", type=positive, metavar="N", help="use a seeded sample of N cases, at least 20 clean"
    )
    parser.add_argument("--concurrency", type=positive, default=1, metavar="N", help="cases at a time (default: 1)")
    parser.add_argument("--cache", type=Path, metavar="FILE", help="the answers (default: in ~/.cache/replycheck)")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    import asyncio

    from replycheck.cli.evaluation import calibration
    from replycheck.server.admin.writing import why_read_only

    checker = load_checker(options.config, options.rules)
    if not checker.settings.llm.configured:
        raise PreconditionError("calibration needs a model: name a --config whose [llm] has base_url and model")
    if options.write and (reason := why_read_only(options.config)):
        raise PreconditionError(reason)
    # The starter's other cases are about the local checks.
    cases = calibration.usable(case for case in load_cases(options, checker) if case.full or not options.starter)
    if options.sample:
        cases = calibration.sample(cases, options.sample)
    calibration.require_enough(cases)
    fitted, results = None, dict[str, calibration.Performance]()
    if options.strategy != "report":
        scored = asyncio.run(_score(cases, "questions", options))
        if _complain_of_failures("error", scored, "questions"):
            complain("error", "nothing was fitted; run it again, which keeps the answers, or try --strategy report")
            return EXIT_ERROR
        fitted = calibration.Calibration(*calibration.halves(scored), options.false_alarms)
        results["questions"] = calibration.Performance(fitted.recall, fitted.false_alarms)
    if options.strategy != "questions":
        scored = asyncio.run(_score(calibration.halves(cases)[1], "report", options))
        if _complain_of_failures("note" if fitted else "error", scored, "report") and not fitted:
            return EXIT_ERROR
        results["report"] = calibration.Performance.of_reports(scored)
    best = max(results, key=lambda name: results[name].rank(options.false_alarms))
    if options.json:
        print(_as_json(fitted, results, best))
    else:
        if fitted:
            print(_table(fitted), end="\n\n")
        print(_comparison(results, best, options.false_alarms))
    if options.write:
        _write(fitted if best == "questions" else None, checker, options)
    return EXIT_CLEAN


async def _score(cases: "list[Scored]", strategy: str, options: argparse.Namespace) -> "list[Scored]":
    from replycheck.cli.evaluation import answer_cache, calibration

    llm = answer_cache.CachingLlm(options.cache or answer_cache.default_path())
    try:
        with progress(cases, "cases") as bar:
            return await calibration.score(llm, cases, options.concurrency, bar.update, strategy)
    finally:
        await llm.close()


def _complain_of_failures(level: Literal["error", "note"], scored: "list[Scored]", strategy: str) -> bool:
    failures = Counter(each.failure for each in scored if each.failure)
    for reason, count in failures.most_common(5):
        complain(level, f'{count} cases could not be run with "{strategy}": {reason}')
    return bool(failures)


def _comparison(results: "dict[str, Performance]", best: str, budget: float) -> str:
    row = "{:<31}{:>8}{:>19}{:>21}".format
    lines = [paint(row("strategy", "failed", "recall (95%)", "false alarms (95%)"), "bold")]
    lines += [
        row(name, each.failures, with_interval(each.recall), with_interval(each.false_alarms))
        for name, each in results.items()
    ]
    if len(results) > 1:
        lines.append(f'\nThe better strategy is "{best}".')
    if (rate := results[best].false_alarms.value or 0) > budget:
        lines.append(f'"{best}" refused {rate:.1%} of the clean cases, which is over the budget of {budget:.1%}.')
    return "\n".join(lines)


def _table(result: "Calibration") -> str:
    row = "{:<19} {:>11}{:>8}{:>19}{:>21}".format
    lines = [paint(row("code", "threshold", "faults", "recall (95%)", "false alarms (95%)"), "bold")]
    for code, each in result.by_code.items():
        threshold = "shadow" if each.in_shadow else f"{each.threshold:.9g}"
        lines.append(safe(row(code, threshold, each.recall.total, *map(with_interval, each[-2:]))))
    lines.append(row("all", "", result.recall.total, with_interval(result.recall), with_interval(result.false_alarms)))
    lines.append(f"\nThese are on the cases that were not fitted, {result.false_alarms.total} of them clean.")
    lines += [
        safe(f"{code}{' goes to shadow' if each.in_shadow else ''}: {each.note}.")
        for code, each in result.by_code.items()
        if each.note
    ]
    return "\n".join(lines)


def _as_json(fitted: "Calibration | None", results: "dict[str, Performance]", best: str) -> str:
    def rates(each: "Performance | Fitted") -> dict[str, object]:
        return {**each._asdict(), "recall": each.recall.as_json(), "false_alarms": each.false_alarms.as_json()}

    codes = {code: rates(each) for code, each in fitted.by_code.items()} if fitted else {}
    strategies = {name: rates(each) for name, each in results.items()}
    return json.dumps({"strategy": best, "codes": codes, **strategies[best], "strategies": strategies}, indent=2)


def _write(fitted: "Calibration | None", checker: "Checker", options: argparse.Namespace) -> None:
    """Saves the questions with their thresholds, or the report if there are none."""
    from replycheck.engine.reload.live import LiveChecker
    from replycheck.server.admin.editor import Editor

    editor, settings = Editor(LiveChecker(options.config, options.rules)), checker.settings
    if fitted:
        in_shadow = [code for code, each in fitted.by_code.items() if each.in_shadow]
        # A level under [codes] would silence a code's local half too.
        judge_only = [code for code in in_shadow if not checker.rules[code].check]
        others = [code for code in settings.llm.shadow_codes if code not in fitted.by_code]
        shadow_codes = [code.value for code in (*others, *in_shadow) if code not in judge_only]
        editor.update_settings(
            {
                "llm": {"strategy": "questions", "shadow_codes": shadow_codes},
                "codes": {code.value: "shadow" for code in judge_only},
                "thresholds": {code.value: each.threshold for code, each in fitted.by_code.items()},
            }
        )
        counted = [code for code in fitted.by_code if code not in in_shadow]
    else:
        editor.update_settings({"llm": {"strategy": "report"}})
        counted = list(checker.rules.judged)
    for code in counted:
        if settings.codes.get(code) is Severity.SHADOW:
            complain("note", f"{code} counts in these figures, but stays in shadow until you change [codes]")
        elif (
            code not in settings.codes and (own := checker.config.rules.get(code)) and own.keys.level is Severity.SHADOW
        ):
            complain("note", f"{code} counts in these figures, but stays in shadow until you change {own.file}")
        elif not fitted and code in settings.llm.shadow_codes:
            complain("note", f"{code} counts in these figures, but stays in shadow until you change llm.shadow_codes")
    complain("note", f"saved in {options.config}")
