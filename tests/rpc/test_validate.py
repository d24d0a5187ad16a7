import pytest

from replycheck import Code, Outcome, Reason
from tests.support import codes, refused


async def test_every_fault_comes_at_once_with_its_bubble(client):
    verdict = await client.validate(["Fine.", "a promo", "😊😊"], persona_id="nora")
    assert verdict.outcome == Outcome.REVISE
    assert [(each.code, each.bubble) for each in verdict.findings] == [("BANWORD", 1), ("QUOTA_EMOJI", 2)]
    assert "message 2: " in verdict.feedback and "message 3: " in verdict.feedback


@pytest.mark.parametrize(
    ("text", "context", "outcome", "reason"),
    [
        ("a promo", {"corrections_made": 1}, Outcome.REVISE, Reason.UNSPECIFIED),
        ("a promo", {"corrections_made": 2}, Outcome.UNVALIDATED, Reason.OUT_OF_PASSES),
        ("a promo", {"max_validation_passes": 0}, Outcome.UNVALIDATED, Reason.OUT_OF_PASSES),
        ("I am an AI.", {}, Outcome.REVISE, Reason.UNSPECIFIED),
        ("I am an AI.", {"corrections_made": 2}, Outcome.DROP, Reason.UNSPECIFIED),
        ("I am an AI.", {"asked_if_ai": True}, Outcome.SEND, Reason.UNSPECIFIED),
    ],
)
async def test_the_caller_counts_corrections(client, text, context, outcome, reason):
    verdict = await client.validate(text, **context)
    assert (verdict.outcome, verdict.reason) == (outcome, reason)


async def test_with_no_llm_the_judges_codes_are_unchecked(client):
    verdict = await client.validate("Hello", persona={"codes": {"NO_FLOW": "off"}})
    unchecked = {each.code: each.reason for each in verdict.unchecked}
    assert verdict.outcome == Outcome.SEND
    assert unchecked["PERSONA"] == unchecked["REPEAT"] == Reason.LLM_OFF
    assert "NO_FLOW" not in unchecked and "BANWORD" not in unchecked


async def test_disabled_passes_everything_loudly(serve):
    _, client = await serve('enable = false\nwhen_asked_if_ai = "handoff"')
    verdict = await client.validate("promo, I am an AI.", asked_if_ai=True)
    assert (verdict.outcome, codes(verdict)) == (Outcome.SEND, [])
    assert {(each.code, each.reason) for each in verdict.unchecked} == {(code, Reason.DISABLED) for code in Code}


async def test_a_reply_with_no_bubble(client):
    verdict = await client.validate([])
    assert codes(verdict) == ["EMPTY_REPLY"] and not verdict.findings[0].HasField("bubble")


async def test_too_many_bubbles(client):
    with refused("INVALID_ARGUMENT", "101 bubbles in the reply, at most 100"):
        await client.validate(["hi"] * 101)
