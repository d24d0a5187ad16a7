"""AdminService."""

import asyncio

from replycheck.model.errors import NotFoundError, shown
from replycheck.review.services import Services
from replycheck.rpc.statuses import Call, abort
from replycheck.v1 import admin_pb2 as pb
from replycheck.wire.traces import write_record

ADMIN_SERVICE_NAME = pb.DESCRIPTOR.services_by_name["AdminService"].full_name
_MOST_RECORDS = 500  # the latest of one job


class AdminService:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def GetTrace(self, request: pb.GetTraceRequest, call: Call) -> pb.GetTraceResponse:
        if not (records := self._services.recorder.store.records(request.job_id)[-_MOST_RECORDS:]):
            details = f"no record of job {shown(request.job_id)}; only recent jobs are kept, and no clean bubble"
            await abort(call, NotFoundError(details))
        return await asyncio.to_thread(lambda: pb.GetTraceResponse(records=map(write_record, records)))
