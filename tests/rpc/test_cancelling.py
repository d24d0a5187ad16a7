import asyncio
import random
from contextlib import suppress

from tests.support import until


async def test_cancelled_streams_leave_no_task_and_no_socket(serve, http):
    server = await http(lambda exchange: exchange.hang())
    settings = '[links]\ntimeout_s = 600\nallow_networks = ["127.0.0.1/32"]\n[llm]\ntimeout_s = 600\nmodel = "m"\n'
    sidecar, client = await serve(f'{settings}base_url = "{server.url}"')
    await client.check_bubble("ready")
    await asyncio.sleep(0.05)
    idle_tasks, chance = len(asyncio.all_tasks()), random.Random(1)

    async def reply(link):
        async with client.review(known_texts=[link]) as review:
            await review.bubble(link)
            await review.finish()

    async def abandon(number):
        with suppress(TimeoutError):
            await asyncio.wait_for(reply(f"{server.url}/{number % 7}"), chance.uniform(0, 0.15))

    for rounds in range(1, 200):  # on a busy machine, few get as far as the judge in time
        await asyncio.gather(*map(abandon, range(20)))
        if rounds >= 10 and len({request.method for request in server.requests}) == 2:
            break
    assert {request.method for request in server.requests} == {"GET", "POST"}
    await until(lambda: not server.open_connections and not len(sidecar.streams))
    await until(lambda: len(asyncio.all_tasks()) <= idle_tasks)
