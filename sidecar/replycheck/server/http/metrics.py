"""The metrics, in Prometheus's text format. They hold no text, name or address."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from replycheck.core.model.verdict import LinkState
from replycheck.engine.telemetry.metrics import Histogram, Tally
from replycheck.engine.telemetry.output import dropped_lines
from replycheck.server.http.state import SidecarState

Reading = int | Mapping[tuple[str, ...], int]  # by the values of its labels, if it has any

# By name: the meaning, then the labels.
COUNTERS: dict[str, tuple[str, ...]] = {
    "findings": ("Findings, shadow ones included; those of a Review's accepted bubbles at finish.", "code", "severity"),
    "refusals": ("Bubbles that a code refused, once each. A fault of the whole reply counts as one.", "code"),
    "checked_bubbles": ("Bubbles of CheckBubble, Review and Validate, and drafts of the gateway.",),
    "refused_bubbles": ("Those that were refused; in a Validate, those with a finding that acts.",),
    "outcomes": ("Verdicts, one for each pass, and results of Repair and Refine.", "rpc", "outcome", "reason"),
    "replies": ("Replies of the loop that people were given, by how they came about.", "how"),
    "errors": ("Calls over gRPC or HTTP that ended with an error, by gRPC status.", "status"),
    "probes": ("Results of link probes, cached ones included.", "state"),
    "judge_calls": ("Calls to the judge, answered or failed, each with its retries.", "result"),
    "judge_unlocated": ("Findings of the judge that were ignored because their quote is not in the reply.",),
    "judge_refuted": ("Findings of the judge that were thrown away because code showed them to be wrong.",),
    "rule_failures": ("Times that a rule written in Python raised.", "code"),
    "llm_tokens": ("Tokens: input, cached (among the input) or output (with reasoning).", "purpose", "kind"),
    "reloads": ("Reloads and admin changes, ok or failed.", "result"),
    "dropped_records": ("Records that the decision log lacks.",),
    "dropped_log_lines": ("Other lines that standard error or output did not take.",),
}
GAUGES: dict[str, tuple[str, ...]] = {
    "enabled": ("0 if enable = false.",),
    "shadow": ("1 if shadow = true in the settings.",),
    "shadow_personas": ("Persona files that are in shadow mode, by their own key or by the settings.",),
    "config_broken": ("1 while the folder holds an edit that does not load.",),
    "config_restless_files": ("Files that change too often to be reloaded.",),
    "config_info": ("1, with the revision in force.", "revision"),
    "banword_lines": ("Lines in all banword sets.",),
    "banword_sets_lost": ("Sets that are empty, or lately gone or cut by half.",),
    "llm_down": ("1 while calls to the model keep failing.",),
    "open_calls": ("Calls in flight, other than CheckBubble.",),
}
HISTOGRAMS: dict[str, tuple[str, ...]] = {
    "bubble_seconds": ("The local checks on one bubble of CheckBubble or Review, without gRPC.",),
    "stage_seconds": ("One probe, one call to the judge, or a whole finish, repair or refine.", "stage"),
}


class Exposition:
    content_type = CONTENT_TYPE_PLAIN_0_0_4

    def __init__(self, state: SidecarState) -> None:
        self._registry = CollectorRegistry()
        self._registry.register(_SidecarCollector(state))
        ProcessCollector(registry=self._registry)

    def page(self) -> bytes:
        """The metrics page. Call it on the loop, which is what writes the numbers. It takes about a millisecond."""
        return generate_latest(self._registry)


class _SidecarCollector(Collector):
    def __init__(self, state: SidecarState) -> None:
        self._state = state

    def collect(self) -> Iterator[Metric]:
        for family_type, table, readings in (
            (CounterMetricFamily, COUNTERS, self._counts()),
            (GaugeMetricFamily, GAUGES, self._gauges()),
        ):
            for name, (meaning, *labels) in table.items():
                family = family_type(f"replycheck_{name}", meaning, labels=labels)
                reading = readings[name]
                for values, value in reading.items() if isinstance(reading, Mapping) else [((), reading)]:
                    family.add_metric([str(each) for each in values], value)
                yield family
        metrics = self._state.engine.recorder.metrics
        yield _histograms("bubble_seconds", {(): metrics.bubble_seconds})
        yield _histograms("stage_seconds", metrics.stage_seconds)

    def _counts(self) -> dict[str, Reading]:
        live, recorder = self._state.live, self._state.engine.recorder
        metrics = recorder.metrics
        return {
            "findings": metrics.findings,
            "refusals": _from_zero(live.current.rules, metrics.refusals),
            "checked_bubbles": metrics.checked_bubbles,
            "refused_bubbles": metrics.refused_bubbles,
            "outcomes": metrics.outcomes,
            "replies": metrics.replies,
            "errors": _from_zero(("INTERNAL", "RESOURCE_EXHAUSTED", "UNAUTHENTICATED"), metrics.errors),
            "probes": _from_zero(LinkState.__members__, metrics.probes),
            "judge_calls": metrics.judge_calls,
            "judge_unlocated": metrics.unlocated,
            "judge_refuted": metrics.refuted,
            "rule_failures": metrics.rule_failures,
            "llm_tokens": metrics.tokens,
            "reloads": {(result,): count for result, count in live.reloads.items()},
            "dropped_records": recorder.log.dropped if recorder.log else 0,
            "dropped_log_lines": dropped_lines(),
        }

    def _gauges(self) -> dict[str, Reading]:
        live = self._state.live
        checker = live.current
        sets = checker.config.banword_sets.values()
        lost = {each.file for each in live.losses.warnings()} | {each.file for each in sets if not each.size}
        return {
            "enabled": checker.settings.enable,
            "shadow": checker.settings.shadow,
            "shadow_personas": len(checker.config.personas_in_shadow),
            "config_broken": bool(live.last_error),
            "config_restless_files": len(live.unstable),
            "config_info": {(checker.revision,): 1},
            "banword_lines": sum(each.size for each in sets),
            "banword_sets_lost": len(lost),
            "llm_down": self._state.engine.llm.is_down(checker.settings.llm),
            "open_calls": len(self._state.streams),
        }


def _from_zero(values: Iterable[str], counts: Tally) -> Reading:
    """Prometheus sees no increase in a series that is born at 1, so those that one alerts on are there at once."""
    return {(value,): 0 for value in values} | counts


def _histograms(name: str, histograms: Mapping[tuple[str, ...], Histogram]) -> Metric:
    meaning, *labels = HISTOGRAMS[name]
    family = HistogramMetricFamily(f"replycheck_{name}", meaning, labels=labels)
    for values, histogram in histograms.items():
        bounds = [*map(str, histogram.bounds), "+Inf"]
        family.add_metric(values, list(zip(bounds, accumulate(histogram.counts), strict=True)), histogram.total)
    return family
