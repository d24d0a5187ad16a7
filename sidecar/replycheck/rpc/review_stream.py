"""The Review stream: which event may come when, and what it is owed."""

from time import monotonic

import grpc

from replycheck.checker import Checker
from replycheck.checker.live import LiveChecker
from replycheck.model import limits
from replycheck.model.errors import InvalidInputError, PreconditionError
from replycheck.model.verdict import Judgment, LinkResult, Outcome
from replycheck.review.resources import SharedResources
from replycheck.review.session import Session
from replycheck.rpc.statuses import Call
from replycheck.rpc.streams import Stream
from replycheck.rpc.turns import TurnCache, prepare
from replycheck.v1 import replycheck_pb2 as pb
from replycheck.wire.requests import read_bubble, read_history
from replycheck.wire.responses import write_bubble_result, write_judgment, write_link_result, write_verdict

_END = grpc.aio.EOF
_ACCEPTED = [
    pb.ReviewResponse(bubble=pb.BubbleResult(accepted=True, index=index)).SerializeToString()
    for index in range(limits.BUBBLES_PER_REPLY)
]


class ReviewStream:
    def __init__(self, call: Call, stream: Stream) -> None:
        self._call = call
        self._stream = stream

    async def run(self, live: LiveChecker, turns: TurnCache, resources: SharedResources) -> None:
        """Until a final verdict, or until the caller leaves."""
        self._stream.idle_since = monotonic()
        if (first := await self._call.read()) is _END:
            return
        if not first.HasField("open"):
            raise PreconditionError("a Review starts with `open`")
        checker = live.current  # kept from open to end
        turn, job_id = await turns.turn(checker, first.open.context)
        with Session(resources, turn, resources.job("Review", turn, job_id)) as session:
            if await self._open(session):
                await self._follow(session, checker)

    async def _open(self, session: Session) -> bool:
        """False if the reply ends here."""
        turn = session.turn
        verdict = session.opening_verdict()
        opened = pb.Opened(
            config_revision=turn.config_revision,
            asked_if_ai=turn.asked_if_ai,
            verdict=verdict and write_verdict(verdict),
            job_id=session.job.id,
        )
        await self._write(pb.ReviewResponse(opened=opened))
        return verdict is None

    async def _follow(self, session: Session, checker: Checker) -> None:
        call, stream = self._call, self._stream
        stream.idle_since = monotonic()
        while (request := await call.read()) is not _END:
            if request.HasField("bubble"):
                started = stream.idle_since = monotonic()
                bubble = request.bubble
                scan = None if bubble.media_description else session.draft.clean_scan(bubble.text)
                if scan is not None and (place := len(session.bubbles)) < len(_ACCEPTED):
                    # The answer goes first. Keeping the bubble can wait until the engine is busy again.
                    seconds = monotonic() - started
                    await call.write(_ACCEPTED[place])
                    session.add_clean(read_bubble(bubble), scan, seconds)
                    continue
                result = session.offer(read_bubble(bubble))
                await call.write(pb.ReviewResponse(bubble=write_bubble_result(result)).SerializeToString())
                if result.verdict:
                    return
                continue
            stream.idle_since = None
            event = request.WhichOneof("event")
            if event == "amend":
                amend = request.amend
                context = session.turn.context.amended(amend.known_texts, read_history(amend.history))
                session.amend(await prepare(checker, context))
            elif event == "finish":
                if await self._finish(session) is not Outcome.REVISE:
                    return
            elif event == "open":
                raise PreconditionError("`open` comes once; this Review is already open")
            else:
                raise InvalidInputError("the request holds no event that this sidecar knows")
            stream.idle_since = monotonic()

    async def _finish(self, session: Session) -> Outcome:
        verdict = await session.finish(self._announce)
        await self._write(pb.ReviewResponse(verdict=write_verdict(verdict)))
        return verdict.outcome

    async def _announce(self, event: LinkResult | Judgment) -> None:
        if isinstance(event, LinkResult):
            await self._write(pb.ReviewResponse(link=write_link_result(event)))
        else:
            await self._write(pb.ReviewResponse(judgment=write_judgment(event)))

    async def _write(self, response: pb.ReviewResponse) -> None:
        self._stream.idle_since = monotonic()  # a caller that has stopped reading is idle too
        await self._call.write(response.SerializeToString())
        self._stream.idle_since = None
