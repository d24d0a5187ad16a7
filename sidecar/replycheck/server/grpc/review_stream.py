"""The Review stream: each request becomes an event of the engine's Review, and each answer a response."""

from time import monotonic

import grpc

from replycheck.core.model import limits
from replycheck.core.model.errors import InvalidInputError, PreconditionError
from replycheck.engine.engine import Engine
from replycheck.engine.review import Review
from replycheck.engine.sentences.review import ONLY_PIECES, SentenceReview
from replycheck.protocol.requests import read_amendment, read_bubble
from replycheck.protocol.responses import write_bubble_result, write_opened, write_stage_event, written_verdict
from replycheck.server.grpc.admission import AdmissionControl, turn_of
from replycheck.server.statuses import Call
from replycheck.server.streams import OpenStream
from replycheck.v1 import replycheck_pb2 as pb

_ACCEPTED: dict[int | None, pb.ReviewResponse] = {
    index: pb.ReviewResponse(bubble=pb.BubbleResult(accepted=True, index=index))
    for index in range(limits.BUBBLES_PER_REPLY)
}


class ReviewStream:
    def __init__(self, engine: Engine, call: Call, stream: OpenStream) -> None:
        self._engine = engine
        self._call = call
        self._stream = stream
        self._review: Review | SentenceReview | None = None

    async def run(self, admission: AdmissionControl) -> None:
        """Serves the stream until a final verdict, or until the caller leaves."""
        try:
            while not (self._review and self._review.verdict):
                self._stream.idle_since = monotonic()
                request = await (self._call.read() if self._review else admission.read(self._call))
                if request is grpc.aio.EOF:
                    return
                self._stream.idle_since = None
                if not self._engine.budget.has_room():
                    await self._engine.budget.require()
                answering = self._answer(request)
                del request  # It may be large, and a Review may wait for memory or stay idle.
                if (response := await answering) is not None:
                    await self._write(response)
        finally:
            if self._review:
                self._review.close()

    async def _answer(self, request: pb.ReviewRequest) -> pb.ReviewResponse | None:
        event, review = request.WhichOneof("event"), self._review
        if review is None:
            if event != "open":
                raise PreconditionError("a Review starts with `open`")
            turn = await turn_of(self._engine, request.open.context)
            self._review = review = (self._engine.sentences if request.open.by_sentence else self._engine.review)(turn)
            return pb.ReviewResponse(opened=write_opened(turn, review.verdict, review.job_id, request.open.by_sentence))
        match event:
            case "bubble":
                if isinstance(review, SentenceReview):
                    raise PreconditionError(ONLY_PIECES)
                checked = await review.check(read_bubble(request.bubble))
                if checked.findings or not checked.result.accepted:
                    return pb.ReviewResponse(bubble=write_bubble_result(await review.commit(checked)))
                # The answer goes first. Keeping a clean bubble can wait until the caller is busy again.
                await self._write(_ACCEPTED[checked.result.place])
                await review.commit(checked)
                return None
            case "piece":
                text, stopped = await review.piece(read_bubble(request.piece))
                return pb.ReviewResponse(released=pb.Released(text=text, stopped=stopped))
            case "end_of_bubble":
                text, result = await review.end_of_bubble()
                return pb.ReviewResponse(streamed=pb.Streamed(text=text, result=write_bubble_result(result)))
            case "amend":
                amendment = read_amendment(request.amend)
                del request
                await review.amend(amendment)
                return None
            case "finish":
                verdict = await review.finish(lambda event: self._write(write_stage_event(event)))
                return pb.ReviewResponse(verdict=await written_verdict(verdict))
            case "open":
                raise PreconditionError("`open` comes once; this Review is already open")
            case _:
                raise InvalidInputError("the request holds no event that this sidecar knows")

    async def _write(self, response: pb.ReviewResponse) -> None:
        self._stream.idle_since = monotonic()  # A caller that has stopped reading is idle too.
        await self._call.write(response)
        self._stream.idle_since = None
