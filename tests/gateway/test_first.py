async def test_a_clean_reply_passes(gateway, stream):
    gate = await gateway("Of course. What do you need?")
    reply = await gate.ask(stream=stream)
    assert (reply.text, reply.finish_reasons, reply.is_complete) == ("Of course. What do you need?", ["stop"], True)


async def test_a_refused_draft_is_written_again(gateway, stream):
    gate = await gateway("Of course. We have a promo today. Come by.", "What do you need?")
    reply = await gate.ask(stream=stream)
    assert reply.text == ("Of course. What do you need?" if stream else "What do you need?")
