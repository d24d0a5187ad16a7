"""The protocol, not the judging: a model this small finds faults at random."""

from replycheck import Outcome, Reason
from tests.support import JUDGED_CODES

# With no critical code, a made-up quote is counted instead of failing the answer.
LENIENT = "[codes]\n" + "".join(f'{code} = "shadow"\n' for code in JUDGED_CODES)
# Left alone, this model writes until it is cut off. This makes it close the list of findings at once.
BRIEF = 'logit_bias = [["]", 100], ["[]", 100], [" []", 100], ["}", 100]]'
HISTORY = [("person", "When do you open?")]


async def judged(client, text):
    events = []
    async with client.review(history=HISTORY) as review:
        await review.bubble(text)
        verdict = await review.finish(events.append)
    assert [each.detail for each in verdict.unchecked] == []
    (event,) = events
    assert event.WhichOneof("event") == "judgment"
    return event.judgment, verdict


async def test_a_valid_judgment_comes_back_and_its_prefix_is_cached(serve, llama):
    _, client = await serve(LENIENT + llama.settings(params=BRIEF))
    judgment, verdict = await judged(client, "We open at nine.")
    (usage,) = judgment.usage
    assert (verdict.outcome, list(verdict.usage)) == (Outcome.SEND, [usage])
    assert (usage.purpose, usage.model) == ("judge", llama.model)
    assert usage.input_tokens > 500 and usage.output_tokens > 0

    (usage,) = (await judged(client, "From ten, every day."))[0].usage
    assert usage.input_tokens / 2 < usage.cached_tokens < usage.input_tokens


async def test_a_cut_off_answer_is_retried_and_then_a_failure(serve, llama):
    _, client = await serve(llama.settings(max_tokens=3, retries=1))
    async with client.review(history=HISTORY) as review:
        await review.bubble("We open at nine.")
        verdict = await review.finish()
    assert (verdict.outcome, verdict.reason) == (Outcome.UNVALIDATED, Reason.LLM_FAILED)
    assert "cut off" in verdict.unchecked[0].detail
    assert [each.output_tokens for each in verdict.usage] == [3, 3]
