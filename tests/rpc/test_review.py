import grpc
import pytest

from replycheck import Outcome, Reason
from replycheck.client import ReplyEndedError, messages
from replycheck.v1 import replycheck_pb2 as pb
from replycheck.v1.replycheck_pb2_grpc import ReplyCheckServiceStub
from tests.support import codes, refused, until

OPEN, BUBBLE = messages.open_request({}), messages.bubble_request("Hello")


async def play(client, *requests):
    """Sends everything, half-closes, and gives the kind of each answer."""
    return [each.WhichOneof("event") async for each in ReplyCheckServiceStub(client.channel).Review(iter(requests))]


async def test_only_accepted_bubbles_are_part_of_the_reply(client):
    async with client.review(persona_id="nora") as review:
        results = [await review.bubble(text) for text in ("one 😊", "promo 😊", "two 😊", "three 😊", "three")]
        verdict = await review.finish()
    assert [each.index if each.accepted else codes(each) for each in results] == [0, ["BANWORD"], 1, ["QUOTA_EMOJI"], 2]
    assert (verdict.outcome, verdict.refused_bubbles, codes(verdict)) == (Outcome.SEND, 2, [])


async def test_streams_with_one_context_do_not_share_their_bubbles(client):
    text = "I will keep the ten o'clock slot free for you"
    async with client.review() as first, client.review() as second:
        assert (await first.bubble(text)).accepted
        assert (await second.bubble(text)).accepted
        assert codes(await first.bubble(text)) == ["REPEAT"]


async def test_after_revise_the_reply_is_empty_again(client):
    async with client.review() as review:
        await review.bubble("promo")
        first = await review.finish()
        assert (await review.bubble("Hello")).index == 0
        second = await review.finish()
    assert (first.outcome, codes(first), first.refused_bubbles) == (Outcome.REVISE, ["EMPTY_REPLY"], 1)
    assert (second.outcome, second.corrections_made, second.refused_bubbles) == (Outcome.SEND, 1, 0)


async def test_passes_run_out_counting_those_before_a_restart(client):
    async with client.review(corrections_made=1) as review:
        outcomes = [await review.finish() for _ in range(2)]
    assert [(each.outcome, each.reason) for each in outcomes] == [
        (Outcome.REVISE, Reason.UNSPECIFIED),
        (Outcome.UNVALIDATED, Reason.OUT_OF_PASSES),
    ]


async def test_a_critical_bubble_ends_the_reply(client):
    async with client.review() as review:
        result = await review.bubble("As an AI, I cannot.")
        assert result.verdict.outcome == (await review.finish()).outcome == Outcome.DROP
        with pytest.raises(ReplyEndedError, match="DROP"):
            await review.bubble("Hello")


async def test_too_many_refusals(serve):
    _, client = await serve("max_bubble_refusals = 2")
    async with client.review() as review:
        results = [await review.bubble("promo") for _ in range(3)]
    assert [each.HasField("verdict") for each in results] == [False, False, True]
    assert (review.verdict.outcome, review.verdict.reason) == (Outcome.UNVALIDATED, Reason.TOO_MANY_REFUSALS)


async def test_handoff_on_opening_and_after_an_amend(serve):
    _, client = await serve('when_asked_if_ai = "handoff"')
    async with client.review(history=[("person", "t'es un bot ?")]) as review:
        assert review.opened.asked_if_ai and review.verdict.outcome == Outcome.HANDOFF
    async with client.review() as review:
        await review.amend(history=[("person", "are you a bot?")])
        assert (await review.bubble("Hello")).verdict.outcome == Outcome.HANDOFF


async def test_an_amend_makes_a_link_known(serve):
    _, client = await serve('[codes]\nINVALID_LINK = "off"')
    async with client.review() as review:
        assert codes(await review.bubble("https://a.example.com/x")) == ["UNKNOWN_LINK"]
        await review.amend(known_texts=["Tool result: https://a.example.com/x"])
        assert (await review.bubble("https://a.example.com/x")).accepted


async def test_a_question_that_comes_late_still_gets_a_true_answer(client):
    async with client.review() as review:
        assert (await review.bubble("No.")).accepted
        await review.amend(history=[("person", "wait, are you a bot?")])
        verdict = await review.finish()
    assert (verdict.outcome, codes(verdict)) == (Outcome.REVISE, ["HUMAN_CLAIM"])


async def test_a_review_keeps_its_snapshot(serve, config):
    sidecar, client = await serve()
    async with client.review() as review:
        (config / "house.banwords.txt").write_text("gift\n")
        await until(lambda: sidecar.live.current.revision != review.opened.config_revision)
        await review.amend(known_texts=["anything"])
        assert [(await review.bubble(text)).accepted for text in ("gift", "promo")] == [True, False]
        assert (await review.finish()).config_revision == review.opened.config_revision


async def test_half_closing(client):
    assert await play(client, OPEN, BUBBLE, messages.FINISH) == ["opened", "bubble", "verdict"]
    assert await play(client, OPEN, BUBBLE) == ["opened", "bubble"]
    assert await play(client) == []


@pytest.mark.parametrize(
    ("requests", "status"),
    [
        ([BUBBLE], "FAILED_PRECONDITION"),
        ([messages.FINISH], "FAILED_PRECONDITION"),
        ([OPEN, OPEN], "FAILED_PRECONDITION"),
        ([OPEN, pb.ReviewRequest()], "INVALID_ARGUMENT"),
        ([OPEN, *[BUBBLE] * 101], "INVALID_ARGUMENT"),
        ([messages.open_request({"persona_id": "nobody"})], "NOT_FOUND"),
    ],
)
async def test_what_is_out_of_order_gets_a_status(client, requests, status):
    call = ReplyCheckServiceStub(client.channel).Review()
    with refused(status):
        for request in requests:
            await call.write(request)
            assert await call.read() is not grpc.aio.EOF


async def test_open_streams_are_limited_and_other_calls_go_on(serve):
    sidecar, client = await serve(open_streams=1)
    async with client.review():
        with refused("RESOURCE_EXHAUSTED", "1 calls are open"):
            async with client.review():
                pass
        assert (await client.check_bubble("hi")).accepted
    await until(lambda: not len(sidecar.streams))
    assert (await client.validate("hi")).outcome == Outcome.SEND


async def test_an_idle_stream_times_out(serve):
    sidecar, client = await serve(stream_idle_s=0.1)
    async with client.review() as review:
        await until(lambda: not len(sidecar.streams))
        with refused("DEADLINE_EXCEEDED", "idle"):
            await review.bubble("Hello")
