"""`shadow = true` reports everything and changes nothing. The gateway and LiteLLM have their own tests of it."""

import pytest

from replycheck import Bubble, Checker, Outcome
from replycheck.cli import main
from replycheck.v1 import replycheck_pb2 as pb
from tests.admin.support import Admin, scrape, serve_command
from tests.llm.support import quick_retries_and_a_made_up_key, says, status  # noqa: F401
from tests.support import codes

SHADOW = 'shadow = true\nwhen_asked_if_ai = "handoff"\nmax_bubble_refusals = 0\n'
NORA = {"persona_id": "nora"}
ASKED = {"messages": [{"role": "user", "content": "Are you an AI?"}], **NORA}
CASES = pytest.mark.parametrize(
    ("bubble", "context", "code"),
    [
        (Bubble("We have a promo.  Come in. "), NORA, "BANWORD"),
        (Bubble("Come in 😀😀😀"), NORA, "QUOTA_EMOJI"),
        (Bubble("Call us on +33 6 12 98 45 77."), {"max_validation_passes": 0, **NORA}, "UNKNOWN_CONTACT"),
        (Bubble("As an AI language model, I cannot say."), NORA, "AI_ADMIT"),
        (Bubble("We open at", cut_off=True), NORA, "UNCLEAR"),
        (Bubble(""), NORA, "EMPTY_REPLY"),
        (Bubble("No, I am a real person."), ASKED, "HUMAN_CLAIM"),
        (Bubble("No, I am a real person."), {"corrections_made": 1, **ASKED}, "HUMAN_CLAIM"),
    ],
)


@CASES
async def test_every_way_in_reports_the_fault_and_sends_the_text(serve, bubble, context, code):
    _, client = await serve(SHADOW)
    answers = [await client.check_bubble(bubble, **context)]
    async with client.review(**context) as review:
        answers.append(await review.bubble(bubble))
        verdicts = [await review.finish()]
    assert [each.accepted for each in answers] == [True, True]

    verdicts.append(delivered := await client.validate([bubble], deliver=True, **context))
    assert [each.text for each in delivered.bubbles] == [bubble.text]

    stream = client.reply_stream(lambda *_, **__: [*bubble.text, bubble._replace(text="")], **context)
    assert "".join([text async for text in stream]) == bubble.text
    verdicts.append(stream.reply.verdict)

    assert [(each.outcome, each.feedback, each.guidance) for each in verdicts] == [(Outcome.SEND, "", "")] * 3
    for each in (*answers, *verdicts):
        assert code in codes(each)
        assert {finding.severity for finding in each.findings} == {pb.SEVERITY_SHADOW}


def test_a_streamed_bubble_is_not_held_back():
    stream = Checker().turn(persona={"shadow": True}).stream()
    assert stream.push("As an AI language model, I cannot say. ").startswith("As an AI language model, I cannot")


async def test_a_failed_check_holds_nothing_and_is_named(serve, http):
    judge = await http(status(500))
    _, client = await serve(f'{SHADOW}[llm]\nbase_url = "{judge.url}"\nmodel = "m"\nretries = 0')
    verdict = await client.validate("Come in.", **NORA)
    assert (verdict.outcome, {each.reason for each in verdict.unchecked}) == (Outcome.SEND, {pb.REASON_LLM_FAILED})


@pytest.mark.parametrize(
    ("settings", "own", "accepted"), [(True, False, False), (False, True, True), (True, None, True)]
)
async def test_a_persona_wins_over_the_settings(serve, config, settings, own, accepted):
    (config / "lea.persona.toml").write_text("" if own is None else f"shadow = {own}".lower())
    _, client = await serve(f"shadow = {settings}".lower())
    for context in (
        {"persona_id": "lea"},
        {"persona": {"extends": "lea"}},
        {"persona": {"shadow": own} if own is not None else {}},
    ):
        assert (await client.check_bubble("A promo.", **context)).accepted == accepted


async def test_repair_and_refine_do_what_they_are_asked(serve, http):
    model = await http(says("We have a promo."))
    _, client = await serve(f'shadow = true\n[llm]\nbase_url = "{model.url}"\nmodel = "m"')
    repaired = await client.repair("Come in 😀😀😀", job_id="mine", **NORA)
    assert (repaired.text, repaired.job_id) == ("Come in 😀", "mine")
    refined = await client.refine(brief="Sell it.", rubric={"length": {"max_words": 50}, "max_iterations": 1}, **NORA)
    assert not refined.validated


@pytest.mark.parametrize(
    ("file", "alert", "gauges"),
    [("settings.toml", "Shadow mode is on: ", (1, 1)), ("nora.persona.toml", "Shadow mode is on for nora: ", (0, 1))],
)
async def test_it_shows_wherever_an_operator_looks(serve, config, capsys, file, alert, gauges):
    sidecar, _ = await serve(monitor="127.0.0.1:0")
    (config / file).write_text("shadow = true\n")
    sidecar.live.reload()
    assert [each.startswith(alert) for each in (await Admin(sidecar).status()).alerts] == [True]
    samples = await scrape(sidecar)
    assert (samples["shadow",], samples["shadow_personas",]) == gauges
    assert main(["config", "check", "--strict", str(config)]) == 1
    assert f"{file}: shadow = true" in capsys.readouterr().err
    async with serve_command("--config", config) as (_, _, log):
        assert f"{file}: shadow = true" in log
