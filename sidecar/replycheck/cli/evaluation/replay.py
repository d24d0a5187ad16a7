"""Recorded traffic against another configuration. It uses no network: probes and judgments come from the log."""

from collections import Counter
from collections.abc import AsyncIterator, Iterable, Sequence
from datetime import UTC
from typing import NamedTuple

from replycheck.core.checker import Checker, Turn
from replycheck.core.context.now import PastContext
from replycheck.core.entities.secrets import MASK, PRECAUTION_MASK, masked, with_stand_ins
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.context import Bubble
from replycheck.core.model.errors import InvalidInputError, NotFoundError
from replycheck.core.model.findings import Finding
from replycheck.core.model.settings import LinkSettings
from replycheck.core.model.verdict import How, Judgment, LinkResult, LinkState, Outcome, Reason, Unchecked
from replycheck.core.text.urls import readable_host
from replycheck.engine.engine import Engine
from replycheck.engine.judge import judged_codes
from replycheck.engine.judge.checks import level_of
from replycheck.engine.judge.questions import thresholds
from replycheck.engine.links.acting import REDIRECTS_TO_ACTION
from replycheck.engine.links.locations import web_url
from replycheck.engine.session import Session
from replycheck.protocol.log_reader import LogReader
from replycheck.protocol.requests import read_bubble, read_context
from replycheck.protocol.responses import write_bubble_result, write_verdict
from replycheck.v1 import admin_pb2
from replycheck.v1 import replycheck_pb2 as pb

_MAX_OPEN_JOBS = 10_000
# The others write text, which takes a model.
_REPLAYED_RPCS = ("CheckBubble", "Validate", "Review", "ReviewBySentence", "Gateway")
_CUT_SHORT = (Outcome.DROP.name, Outcome.HANDOFF.name)


class Decision(NamedTuple):
    outcome: str  # an Outcome's name; for a bubble that does not end the reply, "accepted" or "refused"
    codes: list[str]  # those that act

    @classmethod
    def of(cls, answer: pb.Verdict | pb.BubbleResult) -> "Decision":
        codes = sorted({each.code for each in answer.findings if each.severity != pb.SEVERITY_SHADOW})
        if isinstance(answer, pb.Verdict):
            return cls(Outcome(answer.outcome).name, codes)
        # How many refusals came before is not in a record, so that ending counts as a refusal.
        if answer.HasField("verdict") and answer.verdict.reason != pb.REASON_TOO_MANY_REFUSALS:
            return cls.of(answer.verdict)
        return cls("accepted" if answer.accepted else "refused", codes)

    def differs_from(self, other: "Decision") -> bool:
        """Whether the decisions differ. The codes of a reply that was cut short do not count."""
        return self.outcome != other.outcome or (self.codes != other.codes and self.outcome not in _CUT_SHORT)


class ChangedDecision(NamedTuple):
    line: int
    job_id: str
    rpc: str
    before: Decision
    after: Decision
    texts: list[str]
    messages: list[str]  # of the findings that now act


class _Recorded(Engine):
    """An engine whose probes and judge answer as they did in the log."""

    def __init__(self, checker: Checker) -> None:
        super().__init__(checker)
        self.events: list[admin_pb2.TraceRecord] = []
        self.lacks_answer = False

    async def probe(self, link: str, settings: LinkSettings) -> LinkResult:
        if _is_skipped(link, settings):
            return LinkResult(link, LinkState.SKIPPED)
        for record in reversed(self.events):
            was_probed = record.link.state != pb.LINK_STATE_SKIPPED or record.link.detail == REDIRECTS_TO_ACTION
            if was_probed and masked(record.link.url) == masked(link):
                return LinkResult(link, LinkState(record.link.state), record.link.http_status, record.link.detail)
        self.lacks_answer = True
        return LinkResult(link, LinkState.SKIPPED)

    async def judge(self, turn: Turn, bubbles: Sequence[Bubble]) -> Judgment:
        for judgment in (record.judgment for record in reversed(self.events) if record.HasField("judgment")):
            codes = judged_codes(turn)
            # A log of the first release does not list the codes, which were its built-in ones.
            unasked = set(codes) - set(judgment.codes or set(Code) - {Code.UNGROUNDED})
            self.lacks_answer |= any(level_of(turn, code) > Severity.SHADOW for code in unasked)
            limits = thresholds(turn)
            findings = tuple(
                Finding(Code(each.code), level_of(turn, Code(each.code)), each.message, each.quote, None, each.bubble)
                for each in judgment.findings
                if each.code in codes and not (each.HasField("score") and each.score < limits[Code(each.code)])
            )
            found = {each.code for each in judgment.findings}
            scored = (code for code in codes if code not in found and judgment.scores.get(code, 0) >= limits[code])
            if not judgment.refuted:  # over a threshold that has been lowered since
                findings += tuple(Finding(code, level_of(turn, code), "") for code in scored)
            failed = (each for each in judgment.unchecked if each.code in codes)
            unchecked = tuple(Unchecked(Code(each.code), Reason.LLM_FAILED, each.detail) for each in failed)
            return Judgment(findings, judgment.asked_if_ai, failure=judgment.failure, unchecked=unchecked)
        self.lacks_answer = True
        return Judgment()


class Replay:
    def __init__(self, checker: Checker) -> None:
        self._engine = _Recorded(checker)
        self._events: dict[str, list[admin_pb2.TraceRecord]] = {}  # of each job's current pass
        self.counts = Counter(replayed=0, changed=0, skipped=0, without_text=0, incomplete=0)
        self.reader = LogReader()

    async def changes(self, lines: Iterable[bytes], source: str = "log") -> AsyncIterator[ChangedDecision]:
        async with self._engine:
            for entry in self.reader.entries(map(_unmasked, lines), source):
                try:
                    if change := await self._replay(entry.line, entry.record()):
                        self.counts["changed"] += 1
                        yield change
                except ValueError as error:
                    self.reader.reject(source, entry.line, error)

    async def _replay(self, number: int, record: admin_pb2.TraceRecord) -> ChangedDecision | None:
        event = record.WhichOneof("event")
        if event not in ("link", "judgment", "bubble", "verdict") or record.rpc not in _REPLAYED_RPCS:
            self.counts["skipped"] += 1
            return None
        if event in ("link", "judgment"):
            self._events.setdefault(record.job_id, []).append(record)
            if len(self._events) > _MAX_OPEN_JOBS:
                del self._events[next(iter(self._events))]
            return None
        self._engine.events = self._events.pop(record.job_id, []) if event == "verdict" else []
        if record.verdict.how == How.PATCHED:  # The second judgment is that of the patch.
            judgments = [each for each in self._engine.events if each.HasField("judgment")]
            self._engine.events = [each for each in self._engine.events if each not in judgments[1:]]
        self._engine.lacks_answer = False
        if not record.HasField("inputs"):
            self.counts["without_text"] += 1
            return None
        if record.rpc == "Gateway" and not record.inputs.bubbles and record.verdict.outcome != pb.OUTCOME_HANDOFF:
            self.counts["skipped"] += 1  # It only called a tool, or the upstream failed, or the caller left.
            return None
        before = Decision.of(record.verdict if event == "verdict" else record.bubble)
        try:
            answer = await self._answer(record)
            after = Decision.of(answer) if answer else Decision("opened", [])
            messages = [each.message for each in answer.findings if each.code in after.codes] if answer else []
        except NotFoundError as error:
            after, messages = Decision("NOT_FOUND", []), [str(error)]
        self.counts["replayed"] += 1
        self.counts["incomplete"] += self._engine.lacks_answer
        if not after.differs_from(before):
            return None
        texts = [masked(each.text) for each in record.inputs.bubbles][-1 if event == "bubble" else 0 :]
        return ChangedDecision(number, record.job_id, record.rpc, before, after, texts, messages)

    async def _answer(self, record: admin_pb2.TraceRecord) -> pb.Verdict | pb.BubbleResult | None:
        """The engine's answer today, or None if a Review that was handed off on opening would now go on."""
        record.inputs.context.corrections_made = record.corrections_made
        context = PastContext.like(read_context(record.inputs.context), record.time.ToDatetime(UTC))
        turn = self._engine.checker.prepare(context)
        bubbles = [read_bubble(each) for each in record.inputs.bubbles]
        with Session(self._engine, turn, self._engine.job(record.rpc, turn)) as session:
            if record.HasField("bubble"):
                if not bubbles:
                    raise InvalidInputError("a bubble record holds no bubble")
                await session.take(bubbles[:-1])
                return write_bubble_result(session.check(bubbles[-1]).result)
            if record.rpc != "Validate" and not bubbles and record.verdict.outcome == pb.OUTCOME_HANDOFF:
                verdict = session.opening_verdict()
                return verdict and write_verdict(verdict)
            await session.take(bubbles, mends_critical=record.rpc != "Review")
            return write_verdict(await session.finish())


def _unmasked(line: bytes) -> bytes:
    is_masked = MASK.encode() in line or PRECAUTION_MASK.encode() in line
    return with_stand_ins(line.decode(errors="replace")).encode() if is_masked else line


def _is_skipped(link: str, settings: LinkSettings) -> bool:
    """Whether the link's own host is skipped. The log does not say where it redirects to."""
    try:
        url = web_url(link if link.lower().startswith(("http://", "https://")) else "https://" + link)
        name = "." + readable_host(url.raw_host.decode("ascii")).rstrip(".")
        return any(name.endswith("." + readable_host(host)) for host in settings.skip_hosts)
    except ValueError:  # a malformed link is dead on any host
        return False
