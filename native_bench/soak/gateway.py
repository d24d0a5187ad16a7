"""The callers of the gateway. A stream does not wait for the judge, and a whole reply does."""

from native_bench.gateway.calls import Received
from native_bench.gateway.scenes import KINDS, Scene
from native_bench.soak import checks
from native_bench.soak.ledger import Breach, expect
from native_bench.soak.peers import FAILURES
from native_bench.soak.texts import Case
from native_bench.soak.world import World
from replycheck.core.rewriting.patch import LAST_RESORT
from replycheck.v1 import admin_pb2
from replycheck.v1 import replycheck_pb2 as pb


async def _play(world: World, case: Case, *, is_streamed: bool) -> tuple[Scene, Received | None]:
    (kind,) = case.chance.choices(list(KINDS), list(KINDS.values()))
    scene = Scene(kind, case.language, case.marker, world.link(case, "alive"), is_streamed, pause=0.005)
    world.ledger.note("gateway", kind)
    return scene, await world.stage.play(scene, world.http, world.console_url)


async def gateway_streamed(world: World, case: Case) -> None:
    scene, received = await _play(world, case, is_streamed=True)
    expect(scene.is_right(received), Breach.ANSWER, "wrong", scene, received)


async def gateway_whole(world: World, case: Case) -> None:
    scene, received = await _play(world, case, is_streamed=False)
    fell_back = received and received.is_complete and received.text == LAST_RESORT.say(case.language)
    expect(fell_back or scene.is_right(received), Breach.ANSWER, "wrong", scene, received)
    if not (received and received.is_complete):
        return
    trace = await world.admin.GetTrace(admin_pb2.GetTraceRequest(job_id=received.headers["x-replycheck-job"]))
    checks.check_own_text(trace, case)
    verdict = [each.verdict for each in trace.records if each.HasField("verdict")][-1]
    state = world.revisions.named(verdict.config_revision, case)
    judge_failed = checks.is_unchecked(verdict, pb.REASON_LLM_FAILED)
    if scene.kind != "patched":  # The trace has the verdict on the draft, and none on its patch.
        expect(judge_failed or case.judge not in FAILURES, Breach.JUDGE, f"the judge failed ({case.judge})", verdict)
        is_withheld = state.holds_on_failure if judge_failed else case.judge == "faulty"
        expect(fell_back == is_withheld, Breach.JUDGE, f"the judge was {case.judge}", received, verdict)
    how = received.headers["x-replycheck-how"]
    expect(how == ("fallback" if fell_back else scene.kind), Breach.ANSWER, f"the header says {how}", scene)
