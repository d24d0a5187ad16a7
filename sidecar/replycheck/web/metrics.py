"""The metrics, in Prometheus's text format. They hold no text, name or address."""

from collections.abc import Iterator, Mapping
from itertools import accumulate

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from replycheck.model.verdict import LinkState
from replycheck.telemetry.metrics import Histogram
from replycheck.telemetry.output import dropped_lines
from replycheck.web.state import SidecarState

# Prometheus sees no increase in a series that is born at 1, so those that one alerts on are there from the start.
_AT_ZERO: dict[str, list[tuple[str, ...]]] = {
    "probes": [(state.name,) for state in LinkState],
    "errors": [("INTERNAL",), ("RESOURCE_EXHAUSTED",), ("UNAUTHENTICATED",)],
}


class Exposition:
    content_type = CONTENT_TYPE_PLAIN_0_0_4

    def __init__(self, state: SidecarState) -> None:
        self._registry = CollectorRegistry()
        self._registry.register(_SidecarCollector(state))
        ProcessCollector(registry=self._registry)

    def page(self) -> bytes:
        """Call it on the loop, which is what writes the numbers. It takes about a millisecond."""
        return generate_latest(self._registry)


class _SidecarCollector(Collector):
    def __init__(self, state: SidecarState) -> None:
        self._state = state

    def collect(self) -> Iterator[Metric]:
        live, resources = self._state.live, self._state.resources
        metrics, log, checker = resources.recorder.metrics, resources.recorder.log, live.current
        reloads = {(result,): count for result, count in live.reloads.items()}
        sets = checker.config.banword_sets.values()
        lost = {each.file for each in live.losses.warnings()} | {each.file for each in sets if not each.size}
        at_zero = _AT_ZERO | {"refusals": [(code,) for code in checker.rules]}
        for name, meaning, labels, counts in (
            ("findings", "Findings, shadow ones included.", ("code", "severity"), metrics.findings),
            ("refusals", "Bubbles and passes that a code refused.", ("code",), metrics.refusals),
            ("refused_bubbles", "Bubbles that were refused.", (), {(): metrics.refused_bubbles}),
            ("outcomes", "Verdicts, and results of Repair and Refine.", ("rpc", "outcome", "reason"), metrics.outcomes),
            ("errors", "Calls that ended with an error status.", ("status",), metrics.errors),
            ("probes", "Results of link probes, cached ones included.", ("state",), metrics.probes),
            ("judge_calls", "Calls to the judge, each with its retries.", ("result",), metrics.judge_calls),
            (
                "judge_unlocated",
                "Findings ignored because their quote is not in the reply.",
                (),
                {(): metrics.unlocated},
            ),
            ("judge_refuted", "Findings thrown away because code showed them to be wrong.", (), {(): metrics.refuted}),
            ("rule_failures", "Times that a rule written in Python raised.", ("code",), metrics.rule_failures),
            ("llm_tokens", "Tokens; the cached ones are among the input.", ("purpose", "kind"), metrics.tokens),
            ("reloads", "Reloads of the configuration.", ("result",), reloads),
            ("dropped_records", "Records that the decision log lacks.", (), {(): log.dropped if log else 0}),
            ("dropped_log_lines", "Lines that standard error or output did not take.", (), {(): dropped_lines()}),
        ):
            counter = CounterMetricFamily(f"replycheck_{name}", meaning, labels=labels)
            zeros = [(values, 0) for values in at_zero.get(name, ()) if values not in counts]
            for values, count in (*counts.items(), *zeros):
                counter.add_metric([str(value) for value in values], count)
            yield counter
        for name, meaning, value in (
            ("enabled", "0 if enable = false.", checker.settings.enable),
            ("config_broken", "1 while the folder holds an edit that does not load.", bool(live.last_error)),
            ("config_restless_files", "Files that change too often to be reloaded.", len(live.restless)),
            ("banword_lines", "Lines in all banword sets.", sum(each.size for each in sets)),
            ("banword_sets_lost", "Sets that are empty, or lately gone or cut by half.", len(lost)),
            ("llm_down", "1 while calls to the model keep failing.", resources.llm.is_down(checker.settings.llm)),
            ("open_calls", "Calls in flight, other than CheckBubble.", len(self._state.streams)),
        ):
            yield GaugeMetricFamily(f"replycheck_{name}", meaning, value)
        revision = GaugeMetricFamily("replycheck_config_info", "The revision in force.", labels=["revision"])
        revision.add_metric([checker.revision], 1)
        yield revision
        yield _histograms("bubble_seconds", "The local checks on one bubble.", (), {(): metrics.bubble_seconds})
        yield _histograms(
            "stage_seconds", "The stages that may wait on the network.", ("stage",), metrics.stage_seconds
        )


def _histograms(
    name: str, meaning: str, labels: tuple[str, ...], histograms: Mapping[tuple[str, ...], Histogram]
) -> Metric:
    family = HistogramMetricFamily(f"replycheck_{name}", meaning, labels=labels)
    for values, histogram in histograms.items():
        bounds = [*map(str, histogram.bounds), "+Inf"]
        family.add_metric(values, list(zip(bounds, accumulate(histogram.counts), strict=True)), histogram.total)
    return family
