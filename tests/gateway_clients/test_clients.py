"""Real clients, each with only its base URL changed, in front of a real sidecar and a scripted upstream."""

import asyncio
import json
import os
import subprocess
from pathlib import Path

import pytest

from native_bench.upstream import Draft, scripted_upstream, tool_call
from replycheck.server.http.gateway.options import UpstreamOptions

HERE = Path(__file__).parent
PYTHON = os.environ["REPLYCHECK_TEST_CLIENTS_PYTHON"]
CLIENTS = {
    "openai-python": [PYTHON, HERE / "python/with_openai.py"],
    "openai-node": ["node", HERE / "node/with_openai.mjs"],
    "ai-sdk": ["node", HERE / "node/with_ai_sdk.mjs"],
    "pipecat": [PYTHON, HERE / "python/with_pipecat.py"],
}
# A client gets no other variable, so it finds no proxy, no collector of telemetry and no real key.
ENVIRONMENT = {"PATH": os.environ["PATH"], "OPENAI_API_KEY": "the-callers-key", "DO_NOT_TRACK": "1"}
INSTRUCTIONS = "You answer the phone at a hair salon."
PHONE, EMOJI, SLOT, ASKED = "Can I call you?", "Do you do colour?", "Anything on Friday?", "Are you a bot?"
SPOKEN = {
    PHONE: ["We are glad to help.", "Just tell me what you need."],
    EMOJI: ["Sure!", "We do colour every day.", "Come and see us."],
    SLOT: ["Let me look.", "Friday at 3 pm is free."],
}


def model(request):
    system, question, *later = request.json["messages"]
    if question["content"] == EMOJI:
        return "Sure! 😊 We do colour every day. Come and see us."
    if question["content"] == PHONE:
        if system["content"] == INSTRUCTIONS:
            return "We are glad to help. You can call us on 020 7946 0123. See you soon."
        return ("" if later else "We are glad to help. ") + "Just tell me what you need."
    if not later:
        return Draft("Let me look.", [tool_call("free_slots", day="Friday")])
    # Only the tool's result can tell the right time from the invented one.
    return "Friday at 5 pm is free." if system["content"] == INSTRUCTIONS else "Friday at 3 pm is free."


@pytest.fixture
async def play(serve, config):
    (config / "phone.persona.toml").write_text('language = "en"\nchannel = "voice"\n')
    async with scripted_upstream(model) as upstream:
        settings = 'when_asked_if_ai = "handoff"\ncodes = { UNKNOWN_TIME = "error" }\n'
        sidecar, _ = await serve(settings, http="127.0.0.1:0", upstream=UpstreamOptions(upstream.url))
        url = f"{sidecar.http_url}/personas/phone/v1"

        async def run(client, questions, stream, option="sentence"):
            shared = {"url": url, "instructions": INSTRUCTIONS, "stream": stream, "slots": {"free": ["15:00"]}}
            command = [*CLIENTS[client], json.dumps([{"question": each, **shared} for each in questions]), option]
            options = {"capture_output": True, "text": True, "timeout": 120}
            done = await asyncio.to_thread(
                subprocess.run, command, env=ENVIRONMENT | {"OPENAI_BASE_URL": url}, **options
            )
            assert done.returncode == 0, done.stderr
            return dict(zip(questions, json.loads(done.stdout), strict=True))

        run.upstream = upstream
        yield run


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize("client", CLIENTS)
async def test_the_person_gets_only_checked_text(play, client, stream):
    # Outside a pipeline, Pipecat runs no tool and has no error of its own.
    is_one_shot = client == "pipecat" and not stream
    got = await play(client, [PHONE, EMOJI] if is_one_shot else [*SPOKEN, ASKED], stream)
    for question in got.keys() & SPOKEN.keys():
        assert " ".join(each.strip() for each in got[question]["texts"]) == " ".join(SPOKEN[question]), got
        assert got[question]["days"] == (["Friday"] if question == SLOT else [])
    if not is_one_shot:
        assert (got[ASKED]["status"], got[ASKED]["code"]) == (409, "handoff")
    assert len(play.upstream.requests) == (3 if is_one_shot else 6)
    assert {each.headers["authorization"] for each in play.upstream.requests} == {"Bearer the-callers-key"}


@pytest.mark.parametrize("client", ["openai-python", "ai-sdk", "pipecat"])
async def test_each_piece_of_a_stream_is_a_whole_sentence(play, client):
    """With "token", Pipecat hands each piece to its speech engine as it comes."""
    got = await play(client, list(SPOKEN), True, "token")
    assert {question: [text.strip() for text in each["texts"]] for question, each in got.items()} == SPOKEN


async def test_the_default_api_of_the_ai_sdk_is_refused_with_advice(play):
    refusal = (await play("ai-sdk", [PHONE], False, "default"))[PHONE]
    assert (refusal["status"], refusal["code"], play.upstream.requests) == (404, "unsupported", [])
    assert "Chat Completions" in refusal["message"]
