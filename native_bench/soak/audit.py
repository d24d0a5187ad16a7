"""What a Review stream is owed, event by event. No clock and no network."""

from collections import deque

from native_bench.soak import checks
from native_bench.soak.generations import REFUSALS, Revisions, State
from native_bench.soak.ledger import Breach, expect
from native_bench.soak.texts import Case, Line
from replycheck.v1 import replycheck_pb2 as pb


class Audit:
    """Made when `open` is sent. Tell it of each `bubble` and `finish` sent, and of each event that comes."""

    _state: State  # from `opened` on

    def __init__(self, case: Case, revisions: Revisions) -> None:
        self._case = case
        self._revisions = revisions
        self.owed: deque[Line | str] = deque(["opened"])
        self.final: pb.Verdict | None = None
        self._corrections = self._refused_in_all = 0
        self._begin_pass()

    def sent_bubble(self, line: Line) -> None:
        self.owed.append(line)

    def sent_finish(self) -> None:
        self.owed.append("verdict")

    def received(self, response: pb.ReviewResponse) -> None:
        checks.check_own_text(response, self._case)
        expect(self.owed and self.final is None, Breach.ANSWER, "an event that nothing asked for", response)
        match self.owed[0], response.WhichOneof("event"):
            case "opened", "opened":
                self._opened(response.opened)
            case Line() as line, "bubble":
                self._bubble(response.bubble, line)
            case "verdict", "verdict":
                self._verdict(response.verdict)
            case "verdict", "link":
                self._links.append(response.link)
                return
            case "verdict", "judgment":
                self._judgments.append(response.judgment)
                return
            case owed, _:
                expect(False, Breach.ANSWER, "an event out of order", owed, response)
        self.owed.popleft()

    def closed(self) -> None:
        """With status OK."""
        expect(not self.owed, Breach.ANSWER, "the stream ended while it owed an answer", self.owed)

    def _begin_pass(self) -> None:
        self._reply: list[Line] = []
        self._links: list[pb.LinkResult] = []
        self._judgments: list[pb.Judgment] = []
        self._refused = 0

    def _opened(self, opened: pb.Opened) -> None:
        self._state = self._revisions.named(opened.config_revision, self._case)
        expect(opened.job_id == self._case.job_id and not opened.HasField("verdict"), Breach.ANSWER, "wrong", opened)

    def _bubble(self, result: pb.BubbleResult, line: Line) -> None:
        self._refused += bool(line.faults)
        self._refused_in_all += bool(line.faults)
        checks.check_bubble(result, line, self._case, self._state, too_many=self._refused_in_all > REFUSALS)
        if result.accepted:
            expect(result.index == len(self._reply), Breach.ANSWER, f"expected index {len(self._reply)}", result)
            self._reply.append(line)
        elif result.HasField("verdict"):
            self.final = result.verdict

    def _verdict(self, verdict: pb.Verdict) -> None:
        checks.check_verdict(verdict, self._reply, self._corrections, self._case, self._state)
        expect(verdict.refused_bubbles == self._refused, Breach.ANSWER, f"{self._refused} were refused", verdict)
        links = sorted({link for line in self._reply for link in line.links})
        expect(sorted(each.url for each in self._links) == links, Breach.ANSWER, "not one event a link", self._links)
        for each in self._links:
            checks.check_link(each)
        dead = {each.url for each in self._links if each.state in checks.REFUSED_LINKS}
        refused = {each.quote for each in verdict.findings if each.code == "INVALID_LINK"}
        expect(dead == refused, Breach.ANSWER, "the verdict and the link events disagree", self._links, verdict)
        owed = 0 if checks.is_unchecked(verdict, pb.REASON_LLM_FAILED) else 1
        expect(len(self._judgments) == owed, Breach.ANSWER, f"expected {owed} judgment", self._judgments)
        if verdict.outcome == pb.OUTCOME_REVISE:
            self._corrections += 1
            self._begin_pass()
        else:
            self.final = verdict
