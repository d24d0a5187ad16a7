"""The blocking client of AdminService."""

from functools import cached_property

from replycheck.client.sync import Connection
from replycheck.v1 import admin_pb2 as pb
from replycheck.v1.admin_pb2_grpc import AdminServiceStub


class AdminClient(Connection):
    @cached_property
    def _stub(self) -> AdminServiceStub:
        return AdminServiceStub(self.channel)

    def trace(self, job_id: str) -> list[pb.TraceRecord]:
        return list(self._stub.GetTrace(pb.GetTraceRequest(job_id=job_id), **self._options).records)
