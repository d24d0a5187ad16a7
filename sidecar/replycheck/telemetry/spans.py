"""OpenTelemetry spans that join the caller's trace. They never hold message text. Imported only with --otel."""

import logging
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from opentelemetry import propagate, trace
from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.util.types import AttributeValue

from replycheck.model.trace import Record
from replycheck.model.verdict import LinkResult, Verdict
from replycheck.telemetry.redaction import without_text

log = logging.getLogger(__name__)

_CLOSING_SECONDS = 2.0  # with the collector down, a shutdown would take 30 s
_NAMES = {"BubbleResult": "bubble", "LinkResult": "probe", "Judgment": "judge", "Repaired": "repair"}


class Spans:
    """The exporter and the sampler follow the standard OTEL_* variables."""

    def __init__(self) -> None:
        protocol = os.environ.get("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or os.environ.get("OTEL_EXPORTER_OTLP_PROTOCOL")
        if protocol and protocol != "grpc":
            log.warning("spans are exported by OTLP over gRPC, not %s; name the collector's gRPC port", protocol)
        resource = Resource.create()
        if str(resource.attributes.get("service.name")).startswith("unknown_service"):
            resource = resource.merge(Resource({"service.name": "replycheck"}))
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("replycheck")

    @contextmanager
    def call(self, name: str, headers: Iterable[tuple[str, str | bytes]]) -> Iterator[trace.Span]:
        """The span of one call. What is recorded inside it, in any task, becomes its child."""
        parent = propagate.extract({key: value for key, value in headers if isinstance(value, str)})
        # An exception's message may quote the caller's text.
        with self._tracer.start_as_current_span(
            name, parent, trace.SpanKind.SERVER, record_exception=False, set_status_on_exception=False
        ) as span:
            try:
                yield span
            except Exception:
                span.set_status(trace.StatusCode.ERROR)
                raise

    def add(self, record: Record) -> None:
        if not (call := trace.get_current_span()).is_recording():
            return
        event, ended = without_text(record.event), int(record.time * 1e9)
        attributes: dict[str, AttributeValue] = {"job_id": record.job_id, "config_revision": record.config_revision}
        if outcome := getattr(getattr(event, "verdict", event), "outcome", None):
            attributes["outcome"] = outcome.name
        call.set_attributes({f"replycheck.{key}": value for key, value in attributes.items()})
        attributes["codes"] = sorted({str(each.code) for each in getattr(event, "findings", ())})
        attributes |= {key: getattr(event, key) for key in ("accepted", "validated") if hasattr(event, key)}
        if isinstance(event, LinkResult):
            attributes |= {"host": event.url, "state": event.state.name}
        # A verdict repeats the usage of its judgment.
        if not isinstance(event, Verdict) and (usage := getattr(event, "usage", ())):
            attributes["input_tokens"] = sum(each.input_tokens for each in usage)
            attributes["output_tokens"] = sum(each.output_tokens for each in usage)
        kind = type(event).__name__
        span = self._tracer.start_span(
            _NAMES.get(kind, kind.lower()),
            attributes={f"replycheck.{key}": value for key, value in attributes.items()},
            start_time=ended - int(record.seconds * 1e9),
        )
        if failure := getattr(event, "failure", ""):
            span.set_status(trace.StatusCode.ERROR, failure)
        span.end(ended)

    def close(self) -> None:
        closing = threading.Thread(target=self._provider.shutdown, name="span-exporter", daemon=True)
        closing.start()
        closing.join(_CLOSING_SECONDS)
