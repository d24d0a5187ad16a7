from datetime import UTC, datetime, timedelta

from replycheck.core.model.verdict import Outcome
from tests.admin.support import Admin
from tests.judge.support import answer, fault
from tests.llm.support import quick_retries_and_a_made_up_key, says  # noqa: F401
from tests.support import refused

SHADOW = 'codes.BANWORD = "shadow"\ncodes.UNCLEAR = "shadow"\n'


async def test_every_way_to_a_shadow_finding_counts_once(serve, http):
    judge = await http(says(answer(fault("UNCLEAR", "zebra"))))
    sidecar, client = await serve(f'{SHADOW}[llm]\nbase_url = "{judge.url}"\nmodel = "m"')
    admin = Admin(sidecar)

    async def counts():
        found = (await admin.status()).shadow_findings
        return found.get("BANWORD", 0), found.get("UNCLEAR", 0)

    await client.check_bubble("promo, promo", job_id="alone")
    assert await counts() == (1, 0)
    await client.validate(["A promo", "A zebra has a promo"], job_id="whole")
    assert await counts() == (3, 1)
    async with client.review(job_id="left") as review:
        await review.bubble("promo")
    assert await counts() == (4, 1)
    async with client.review(job_id="finished") as review:
        await review.bubble("A promo")
        await review.bubble("A zebra has a promo")
        await review.finish()
    assert await counts() == (6, 2)
    status = await admin.status()
    assert (status.bubbles_checked, dict(status.refusals)) == (6, {})
    assert {job.job_id: (job.codes, sorted(job.shadow_codes)) for job in await admin.jobs()} == {
        "alone": ([], ["BANWORD"]),
        "whole": ([], ["BANWORD", "UNCLEAR"]),
        "left": ([], ["BANWORD"]),
        "finished": ([], ["BANWORD", "UNCLEAR"]),
    }


async def test_jobs_are_filtered_before_the_limit_and_a_reused_id_hides_nothing(serve):
    sidecar, client = await serve('codes.BAD_CHAR = "shadow"')
    await client.validate("As an AI language model, I cannot do that.", job_id="again", max_validation_passes=0)
    await client.validate("promo", job_id="revised", persona_id="nora")
    await client.validate("**Hello**", job_id="shadowed")
    await client.validate("Hello", job_id="again")

    async def listed(limit=0, **filters):
        return [job.job_id for job in await Admin(sidecar).jobs(limit, **filters)]

    now, hour = datetime.now(UTC), timedelta(hours=1)
    assert await listed(since=now - hour, until=now + hour) == ["again", "shadowed", "revised", "again"]
    assert await listed(2) == ["again", "shadowed"]
    assert await listed(1, persona_id="nora") == await listed(1, code="BANWORD") == ["revised"]
    assert await listed(1, code="BAD_CHAR") == ["shadowed"]
    assert await listed(1, outcome=Outcome.DROP) == ["again"]
    assert await listed(since=now + hour) == await listed(until=now - hour) == []
    assert await listed(persona_id="nora", outcome=Outcome.SEND) == []
    with refused("INVALID_ARGUMENT"):
        await listed(outcome=99)
