"""The callers that send one request."""

from google.protobuf.json_format import Parse

from native_bench.soak import checks
from native_bench.soak.generations import PASSES
from native_bench.soak.ledger import Breach, expect
from native_bench.soak.texts import SETS, Case, markers_in
from native_bench.soak.world import World, refused
from replycheck.v1 import admin_pb2
from replycheck.v1 import replycheck_pb2 as pb


async def check_bubble(world: World, case: Case) -> None:
    lines = (case.tracer(), case.clean(), case.admission(), case.linking(world.link(case), known=False))
    (line,) = case.chance.choices(lines, (10, 8, 1, 1))
    context = case.context()
    if case.chance.random() < 0.3:
        # Calls with the same context share a prepared turn, which must keep neither a text nor a revision.
        context = pb.Context(job_id=case.job_id, persona_id=case.language)
    answer = await world.stub.CheckBubble(pb.CheckBubbleRequest(context=context, bubble=line.bubble))
    checks.check_own_text(answer, case)
    checks.check_bubble(answer, line, case, world.revisions.named(answer.config_revision, case))


async def validate(world: World, case: Case, links: list[str] | None = None) -> None:
    """With `links`, a reply of those and of no local fault."""
    chance, reply = case.chance, [case.clean()]
    if links is None:
        links = [world.link(case) for _ in range(chance.choice((0, 0, 1, 3)))]
        reply += [case.tracer()] * (chance.random() < 0.3)
    reply += [case.linking(*links[start : start + 4]) for start in range(0, len(links), 4)]
    corrections = chance.randint(0, PASSES)
    request = pb.ValidateRequest(context=case.context(links, corrections), bubbles=[line.bubble for line in reply])
    verdict = (await world.stub.Validate(request)).verdict
    checks.check_own_text(verdict, case)
    checks.check_verdict(verdict, reply, corrections, case, world.revisions.named(verdict.config_revision, case))
    world.note_verdict(verdict, case)


async def repair(world: World, case: Case) -> None:
    rest = case.chance.choice((case.clean(), case.tracer()))
    request = pb.RepairRequest(context=case.context(), text=f"{rest.text}\n{world.link(case)}")
    answer = await world.stub.Repair(request)
    checks.check_own_text(answer, case)
    checks.check_repair(answer, rest, case, world.revisions.named(answer.config_revision, case))


async def refine(world: World, case: Case) -> None:
    brief, draft = case.clean(), case.chance.choice((None, case.tracer()))  # the writer answers with the brief
    context = pb.Context(job_id=case.job_id, persona_id=case.language)
    request = pb.RefineRequest(rubric_id="notice", brief=brief.text, draft=draft.text if draft else "", context=context)
    events = [event async for event in world.stub.Refine(request)]
    for event in events:
        checks.check_own_text(event, case)
    checks.check_refine(events, [draft or brief, brief], case, world.revisions)


async def bad_request(world: World, case: Case) -> None:
    request = pb.ValidateRequest(context=case.context(), bubbles=[case.clean().bubble])
    status = case.chance.choice(("NOT_FOUND", "INVALID_ARGUMENT"))
    if status == "NOT_FOUND":
        request.context.persona_id = "nobody"
    else:
        request.bubbles[0].text *= 2_000
    with refused(status):
        await world.stub.Validate(request)


async def admin_read(world: World, case: Case) -> None:
    match case.chance.randrange(4):
        case 0:
            response = await world.http.post(f"{world.console_url}/api/GetStatus", json={})
            status = Parse(response.raise_for_status().text, admin_pb2.GetStatusResponse())
            model = world.revisions.named(status.config_revision, case).model
            expect(status.judge_model == model, Breach.REVISION, f"expected {model}", status)
        case 1:
            settings = await world.admin.GetSettings(admin_pb2.GetSettingsRequest())
            model = world.revisions.named(settings.config_revision, case).model
            named = settings.settings.fields["llm"].struct_value["model"]
            expect(named == model, Breach.REVISION, f"expected {model}", named)
        case 2:
            name = case.chance.choice(SETS)
            words = await world.admin.GetBanwordSet(admin_pb2.GetBanwordSetRequest(name=name))
            banned = world.revisions.named(words.config_revision, case).banned("ru", [name])
            expect(words.text.split()[-1:] == banned, Breach.REVISION, f"expected {banned}", words.text[-40:])
        case _:
            for job in (await world.admin.ListJobs(admin_pb2.ListJobsRequest(limit=20))).jobs[:1]:
                trace = await world.admin.GetTrace(admin_pb2.GetTraceRequest(job_id=job.job_id))
                if owner := world.cases.get(job.job_id.removeprefix("job-")):
                    checks.check_own_text(trace, owner)
                else:  # The gateway names its own jobs.
                    expect(len(markers_in(trace.SerializeToString())) <= 1, Breach.TEXT, "a trace mixes calls", trace)


async def metrics(world: World, url: str = "") -> dict[str, float]:
    response = (await world.http.get(f"{url or world.monitor_url}/metrics")).raise_for_status()
    expect(not markers_in(response.content), Breach.TEXT, "the metrics hold a call's text")
    samples = (line.rpartition(" ") for line in response.text.splitlines() if line.startswith("replycheck_"))
    return {name.removeprefix("replycheck_"): float(value) for name, _, value in samples}


async def scrape(world: World, case: Case) -> None:
    samples = await metrics(world, case.chance.choice((world.monitor_url, world.console_url)))
    (revision,) = (name.split('"')[1] for name in samples if name.startswith("config_info"))
    world.revisions.named(revision, case)
