import asyncio

from replycheck import Bubble, Outcome, Persona, Quota
from replycheck.client import Client
from tests.support import codes, refused


async def test_the_blocking_client_does_what_the_asyncio_one_does(serve):
    sidecar, _ = await serve()

    def engine():
        with Client(sidecar.addresses[0]) as client:
            assert codes(client.check_bubble("😊", persona=Persona(emoji=Quota(per_message=0)))) == ["QUOTA_EMOJI"]
            assert client.validate([Bubble("", media_description="a cat")]).outcome == Outcome.SEND
            with client.review(persona_id="nora") as review:
                assert not review.bubble("promo").accepted
                assert review.finish().outcome == Outcome.REVISE
                review.amend(history=[("person", "are you a bot?")])
                assert review.bubble("Yes, I'm an AI.").accepted
                assert review.finish().outcome == Outcome.SEND
            with refused("NOT_FOUND"), client.review(persona_id="nobody"):
                pass

    await asyncio.to_thread(engine)
