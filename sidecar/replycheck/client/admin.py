"""The blocking client of AdminService."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from replycheck.client.sync import Connection
from replycheck.model import schema
from replycheck.model.errors import InvalidInputError
from replycheck.v1 import admin_pb2 as pb
from replycheck.v1.admin_pb2_grpc import AdminServiceStub


class AdminClient(Connection):
    """A change returns once it is in force. With `expected_revision`, it is refused if another came first."""

    @cached_property
    def _stub(self) -> AdminServiceStub:
        return AdminServiceStub(self.channel)

    def status(self) -> pb.GetStatusResponse:
        return self._stub.GetStatus(pb.GetStatusRequest(), **self._options)

    def settings(self) -> pb.GetSettingsResponse:
        return self._stub.GetSettings(pb.GetSettingsRequest(), **self._options)

    def update_settings(self, changes: Mapping[str, Any], *, expected_revision: str = "") -> pb.UpdateSettingsResponse:
        """`changes` is nested as settings.toml is: `{"codes": {"REPEAT": "shadow"}}`. None stands for a default."""
        request = pb.UpdateSettingsRequest(expected_revision=expected_revision)
        try:
            request.settings.update(schema.plain(changes))
        except (OverflowError, TypeError, ValueError):
            raise InvalidInputError("a setting is text, a number of usual size, a boolean, a list or None") from None
        return self._stub.UpdateSettings(request, **self._options)

    def reset_settings(self, *, expected_revision: str = "") -> pb.ResetSettingsResponse:
        return self._stub.ResetSettings(pb.ResetSettingsRequest(expected_revision=expected_revision), **self._options)

    def banword_set(self, name: str) -> pb.GetBanwordSetResponse:
        return self._stub.GetBanwordSet(pb.GetBanwordSetRequest(name=name), **self._options)

    def put_banword_set(self, name: str, text: str, *, expected_revision: str = "") -> pb.PutBanwordSetResponse:
        request = pb.PutBanwordSetRequest(name=name, text=text, expected_revision=expected_revision)
        return self._stub.PutBanwordSet(request, **self._options)

    def delete_banword_set(self, name: str, *, expected_revision: str = "") -> pb.DeleteBanwordSetResponse:
        request = pb.DeleteBanwordSetRequest(name=name, expected_revision=expected_revision)
        return self._stub.DeleteBanwordSet(request, **self._options)

    def jobs(self, limit: int = 0) -> list[pb.JobSummary]:
        return list(self._stub.ListJobs(pb.ListJobsRequest(limit=limit), **self._options).jobs)

    def trace(self, job_id: str) -> list[pb.TraceRecord]:
        return list(self._stub.GetTrace(pb.GetTraceRequest(job_id=job_id), **self._options).records)
