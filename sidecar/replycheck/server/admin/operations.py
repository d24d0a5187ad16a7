"""The methods of AdminService. They raise the errors of the model, which each transport turns into its own."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence, Sized
from typing import Any, TypeVarTuple

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Struct

from replycheck.core.checker import Checker
from replycheck.core.config.folder import BANWORDS, PERSONA, RULE
from replycheck.core.config.parsing import Config
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.errors import FieldError, NotFoundError, shown
from replycheck.core.model.settings import Settings
from replycheck.core.model.trace import Record
from replycheck.core.rules import RULES
from replycheck.engine import offload
from replycheck.engine.engine import Engine
from replycheck.engine.reload.live import LiveChecker
from replycheck.engine.telemetry.jobs import JobFilter, JobSummary, Step, summaries
from replycheck.engine.telemetry.store import keep_latest
from replycheck.protocol.traces import read_job_filter, write_job_summary, write_record
from replycheck.server.admin import persona_file, settings_file
from replycheck.server.admin.editor import ConfigChange, Editor
from replycheck.server.admin.named_files import files_by_name, text_of
from replycheck.server.admin.writing import why_read_only
from replycheck.v1 import admin_pb2 as pb

SERVICE = pb.DESCRIPTOR.services_by_name["AdminService"]
_MAX_RECORDS = 500  # the latest of one job
_USUAL_JOBS, _MAX_JOBS = 50, 500

Method = Callable[[Any], Awaitable[Message]]
Arguments = TypeVarTuple("Arguments")

_RISKS = {
    Code.SECRET: "keys and card numbers can reach people",
    Code.AI_ADMIT: "assistant boilerplate can reach people",
    Code.SYS_LEAK: "the agent's instructions can reach people",
    Code.HUMAN_CLAIM: "the agent can deny being an AI to a person who asks",
}


def _version() -> str:
    from importlib.metadata import version  # slow to import

    return version("replycheck")


class Operations:
    def __init__(self, live: LiveChecker, engine: Engine, open_calls: Sized) -> None:
        self._live = live
        self._editor = Editor(live)
        self._engine = engine
        self._open_calls = open_calls
        self._started = time.time()
        self._changing = asyncio.Lock()  # so that waiting changes do not each take up a thread

    def methods(self) -> Iterator[tuple[str, type[Message], Method]]:
        """The name, the request's type and the function of each."""
        for method in SERVICE.methods:
            yield method.name, getattr(pb, method.input_type.name), getattr(self, method.name)

    async def GetStatus(self, request: pb.GetStatusRequest) -> pb.GetStatusResponse:
        installed, read_only = await offload.run(lambda: (_version(), why_read_only(self._live.folder)))
        config, metrics = self._live.current.config, self._engine.recorder.metrics
        response = pb.GetStatusResponse(
            version=installed,
            config_revision=config.revision,
            last_reload_error=_sendable(self._live.last_error),
            warnings=[_sendable(str(warning)) for warning in self._live.warnings],
            alerts=map(_sendable, alerts(config)),
            read_only=read_only,
            banword_sets=[
                pb.BanwordSetSummary(name=_sendable(name), lines=each.size, bytes=len(each.data))
                for name, each in config.banword_sets.items()
            ],
            personas=map(_sendable, config.personas),
            rules=map(_sendable, files_by_name(self._live.current.contents, RULE)),
            broken_files=map(_sendable, self._live.broken_files),
            rubrics=map(_sendable, config.rubrics),
            judge=self._judge_state(config.settings),
            judge_model=config.settings.llm.model,
            open_calls=len(self._open_calls),
            bubbles_checked=metrics.checked_bubbles,
            refusals={code: count for (code,), count in metrics.refusals.items()},
            shadow_findings=dict(metrics.shadow_findings),
        )
        response.started.FromSeconds(int(self._started))
        return response

    async def GetSettings(self, request: pb.GetSettingsRequest) -> pb.GetSettingsResponse:
        checker = self._live.current
        settings = settings_file.whole(checker.settings, checker.rules.levels)
        del settings["llm"]["params"]  # it may hold a secret of the provider's
        codes = [
            pb.CodeSwitch(
                code=code,
                level=settings["codes"][code],
                default_level=rule.level.name.lower(),
                summary=rule.summary,
                local=rule.check is not None,
                judged=bool(rule.judge),
            )
            for code, rule in checker.rules.items()
        ]
        response = pb.GetSettingsResponse(config_revision=checker.revision, codes=codes)
        response.settings.update(settings)
        return response

    async def UpdateSettings(self, request: pb.UpdateSettingsRequest) -> pb.UpdateSettingsResponse:
        changes = _changes("settings", request.settings)
        change = await self._change(self._editor.update_settings, changes, request.expected_revision)
        return pb.UpdateSettingsResponse(config_revision=change.revision)

    async def ResetSettings(self, request: pb.ResetSettingsRequest) -> pb.ResetSettingsResponse:
        change = await self._change(self._editor.reset_settings, request.expected_revision)
        return pb.ResetSettingsResponse(config_revision=change.revision)

    async def GetBanwordSet(self, request: pb.GetBanwordSetRequest) -> pb.GetBanwordSetResponse:
        revision, text = await self._read(self._live.current, BANWORDS, request.name, request.on_disk)
        return pb.GetBanwordSetResponse(config_revision=revision, text=text)

    async def PutBanwordSet(self, request: pb.PutBanwordSetRequest) -> pb.PutBanwordSetResponse:
        change = await self._change(self._editor.put, BANWORDS, request.name, request.text, request.expected_revision)
        lines = change.checker.config.banword_sets[request.name].size
        return pb.PutBanwordSetResponse(config_revision=change.revision, lines=lines, warnings=_warnings(change))

    async def DeleteBanwordSet(self, request: pb.DeleteBanwordSetRequest) -> pb.DeleteBanwordSetResponse:
        change = await self._change(self._editor.delete, BANWORDS, request.name, request.expected_revision)
        return pb.DeleteBanwordSetResponse(config_revision=change.revision, warnings=_warnings(change))

    async def GetPersona(self, request: pb.GetPersonaRequest) -> pb.GetPersonaResponse:
        checker = self._live.current
        revision, text = await self._read(checker, PERSONA, request.name, request.on_disk)
        response = pb.GetPersonaResponse(config_revision=revision, text=text)
        if not request.on_disk:
            persona = checker.config.personas[request.name]
            await offload.run(lambda: response.keys.update(persona_file.whole(persona, text)))
        return response

    async def PutPersona(self, request: pb.PutPersonaRequest) -> pb.PutPersonaResponse:
        change = await self._change(self._editor.put, PERSONA, request.name, request.text, request.expected_revision)
        warnings = _warnings(change)
        if not request.text.strip():  # as a failed export or pipe leaves it
            warnings.append(f"{request.name}{PERSONA}: is empty, so this persona has no limits")
        return pb.PutPersonaResponse(config_revision=change.revision, warnings=warnings)

    async def UpdatePersona(self, request: pb.UpdatePersonaRequest) -> pb.UpdatePersonaResponse:
        changes = await offload.run(_changes, "keys", request.keys)
        change = await self._change(self._editor.update_persona, request.name, changes, request.expected_revision)
        return pb.UpdatePersonaResponse(config_revision=change.revision, warnings=_warnings(change))

    async def DeletePersona(self, request: pb.DeletePersonaRequest) -> pb.DeletePersonaResponse:
        change = await self._change(self._editor.delete, PERSONA, request.name, request.expected_revision)
        return pb.DeletePersonaResponse(config_revision=change.revision, warnings=_warnings(change))

    async def GetRule(self, request: pb.GetRuleRequest) -> pb.GetRuleResponse:
        revision, text = await self._read(self._live.current, RULE, request.name, request.on_disk)
        return pb.GetRuleResponse(config_revision=revision, text=text)

    async def PutRule(self, request: pb.PutRuleRequest) -> pb.PutRuleResponse:
        change = await self._change(self._editor.put, RULE, request.name, request.text, request.expected_revision)
        return pb.PutRuleResponse(config_revision=change.revision, warnings=_warnings(change))

    async def DeleteRule(self, request: pb.DeleteRuleRequest) -> pb.DeleteRuleResponse:
        change = await self._change(self._editor.delete, RULE, request.name, request.expected_revision)
        return pb.DeleteRuleResponse(config_revision=change.revision, warnings=_warnings(change))

    async def _read(self, checker: Checker, kind: str, name: str, on_disk: bool) -> tuple[str, str]:
        """The revision, and the file's text."""

        def read() -> tuple[str, str]:
            contents = self._editor.on_disk() if on_disk else checker.contents
            return contents.revision, text_of(contents, kind, name)

        return await offload.run(read)

    async def _change(self, make: Callable[[*Arguments], ConfigChange], *arguments: *Arguments) -> ConfigChange:
        async with self._changing:
            return await offload.run(make, *arguments)

    async def ListJobs(self, request: pb.ListJobsRequest) -> pb.ListJobsResponse:
        wanted, limit = read_job_filter(request), min(request.limit or _USUAL_JOBS, _MAX_JOBS)
        with (recorder := self._engine.recorder).lock:
            histories = recorder.store.histories()
        jobs = await offload.run(latest_jobs, histories, wanted, limit)
        return await offload.run(lambda: pb.ListJobsResponse(jobs=map(write_job_summary, jobs)))

    async def GetTrace(self, request: pb.GetTraceRequest) -> pb.GetTraceResponse:
        if not (records := self._engine.recorder.store.records(request.job_id)):
            raise NotFoundError(
                f"no record of job {shown(request.job_id)}; only recent jobs are kept, and no clean bubble. "
                "For an older one, read the decision log: replycheck trace JOB --log FILE"
            )
        keep_latest(records, _MAX_RECORDS)
        return await offload.run(lambda: pb.GetTraceResponse(records=map(write_record, records)))

    def _judge_state(self, settings: Settings) -> "pb.JudgeState.ValueType":
        if not settings.llm.configured:
            return pb.JUDGE_STATE_NOT_CONFIGURED
        if not settings.uses_judge:
            return pb.JUDGE_STATE_OFF
        return pb.JUDGE_STATE_DOWN if self._engine.llm.is_down(settings.llm) else pb.JUDGE_STATE_ON


def _changes(field: str, keys: Struct) -> dict[str, Any]:
    try:
        changes = MessageToDict(keys)
    except ValueError:
        raise FieldError(field, "holds a number that is not finite") from None
    except RecursionError:  # protobuf 5 parses a Struct of any depth
        raise FieldError(field, "is nested too deeply") from None
    if not changes:
        raise FieldError(field, "names no key to change")
    return changes


def _warnings(change: ConfigChange) -> list[str]:
    return [_sendable(str(each)) for each in change.warnings]


def _sendable(text: str) -> str:
    """A file's name need not be valid UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def alerts(config: Config) -> list[str]:
    """The protections that are off, in plain words."""
    settings = config.settings
    if not settings.enable:
        return ["Validation is off: every reply is sent unchecked."]
    found = []
    shadowed, effect = config.personas_in_shadow, "faults are only reported, and replies are sent as they were written"
    if settings.shadow:
        others = ", ".join(name for name in config.personas if name not in shadowed)
        found.append(f"Shadow mode is on{f', except for {others}' if others else ''}: {effect}.")
    elif shadowed:
        found.append(f"Shadow mode is on for {', '.join(shadowed)}: {effect}.")
    if not settings.use_llm_validation:
        found.append("LLM validation is off: nothing checks the meaning of a reply.")
    for code, risk in _RISKS.items():
        level = settings.codes.get(code, RULES[code].level)
        lax = [name for name, each in config.personas.items() if each.codes.get(code, Severity.ERROR) < Severity.ERROR]
        if level < Severity.ERROR:
            found.append(f"{code} is {'off' if level is Severity.OFF else 'in shadow, so it refuses nothing'}: {risk}.")
        elif lax:
            found.append(f"{code} refuses nothing for {', '.join(lax)}: {risk}.")
    return found


def latest_jobs(histories: Iterable[Sequence[Record]], wanted: JobFilter, limit: int) -> list[JobSummary]:
    """The latest jobs that match. `histories` are the records of each job id, the most recently active first."""
    found: list[JobSummary] = []
    newer_than_the_rest = 0
    for records in histories:
        uses = summaries(map(Step.of, list(records)))  # a copy, as the store goes on changing
        found += filter(wanted.matches, reversed(uses))
        newer_than_the_rest += any(map(wanted.matches, uses[-1:]))
        if newer_than_the_rest == limit:
            break
    return sorted(found, key=lambda job: -job.time)[:limit]
