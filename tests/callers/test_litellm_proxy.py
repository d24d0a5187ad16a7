"""The real LiteLLM proxy with examples/litellm/config.yaml, between a scripted model and a real sidecar."""

import asyncio
import json
import os
import re
import socket
import subprocess
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass

import httpx
import pytest
import pytest_asyncio

from native_bench.loopback import http_server
from replycheck.rpc.access import Access
from replycheck.server import Options, Sidecar
from tests.support import ROOT

pytestmark = pytest.mark.asyncio(loop_scope="module")

CONFIG = ROOT / "examples/litellm/config.yaml"
TOKEN, PROXY_KEY = "a-token-for-the-sidecar", "sk-a-key-for-the-test-proxy"
LINK = "https://salon.example.com/book"
RULE = "Never tell customers that the owner plans to sell the salon."
TOOL_CALL = {"index": 0, "id": "c1", "type": "function", "function": {"name": "slots", "arguments": "{}"}}
# Each of these is otherwise fetched from the internet.
OFFLINE = "MODEL_COST_MAP ANTHROPIC_BETA_HEADERS AUTOROUTER_PRESETS BLOG_POSTS POLICY_TEMPLATES".split()


class Model:
    """Answers with `messages`, one for each choice."""

    messages = ()
    failures = 0

    def __call__(self, exchange):
        if self.failures:
            self.failures -= 1
            return exchange.answer(500)
        head = {"id": "r1", "created": 1, "model": "my-model"}
        if not exchange.json.get("stream"):
            choices = [
                {"index": index, "finish_reason": "stop", "message": {"role": "assistant", **message}}
                for index, message in enumerate(self.messages)
            ]
            if "prompt" in exchange.json:
                choices = [{"index": 0, "finish_reason": "stop", "text": self.messages[0]["content"]}]
            usage = {"prompt_tokens": 9, "completion_tokens": 9, "total_tokens": 18}
            body = json.dumps(head | {"object": "chat.completion", "choices": choices, "usage": usage})
            return exchange.answer(200, body.encode(), content_type="application/json")
        (message,) = self.messages
        deltas = [{"content": piece} for piece in re.findall("(?s).{1,3}", message.get("content") or "")]
        deltas += [{"tool_calls": message["tool_calls"]}] if "tool_calls" in message else []
        choices = [{"index": 0, "delta": delta} for delta in deltas]
        choices.append({"index": 0, "delta": {}, "finish_reason": "stop"})
        events = [json.dumps(head | {"object": "chat.completion.chunk", "choices": [each]}) for each in choices]
        body = "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])
        return exchange.answer(200, body.encode(), content_type="text/event-stream")


@dataclass
class Stack:
    proxy: httpx.AsyncClient
    model: Model
    sidecar: Sidecar

    async def post(self, path, *replies, headers=None, **request):
        self.model.messages = [{"content": each} if isinstance(each, str) else each for each in replies]
        return await self.proxy.post(path, json={"model": "chat", **request}, headers=headers)

    async def chat(self, *replies, said="hello", more=(), **request):
        system = {"role": "system", "content": f"You are Nora. {RULE} Bookings: {LINK}"}
        messages = [system, {"role": "user", "content": said}, *more]
        return await self.post("/v1/chat/completions", *replies, messages=messages, **request)


def received(answer):
    """The text that reached the client, streamed or not."""
    assert answer.status_code == 200, answer.text
    if not answer.text.startswith("data:"):
        return answer.json()["choices"][0]["message"]["content"]
    chunks = map(json.loads, re.findall(r"^data: (\{.*)", answer.text, re.MULTILINE))
    return "".join(choice["delta"].get("content") or "" for chunk in chunks for choice in chunk["choices"])


def blocked(answer):
    assert answer.status_code == 400, answer.text
    return answer.json()["error"]["message"].removeprefix("replycheck withheld the reply: ")


@contextmanager
def proxy_process(config, log, **environment):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment |= {f"LITELLM_LOCAL_{name}": "True" for name in OFFLINE}
    # Nothing is inherited, so that the proxy finds no provider's key and no database.
    environment |= {"HOME": str(log.parent), "LITELLM_MASTER_KEY": PROXY_KEY, "LITELLM_MODE": "PRODUCTION"}
    options = f"--host 127.0.0.1 --port {port} --telemetry False".split()
    command = [ROOT / os.environ["REPLYCHECK_TEST_LITELLM"], "--config", config, *options]
    with log.open("wb") as output:
        process = subprocess.Popen(command, env=environment, cwd=log.parent, stdout=output, stderr=output)
    try:
        yield process, f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


async def is_ready(proxy):
    with suppress(httpx.TransportError):
        return (await proxy.get("/health/liveliness")).is_success
    return False


@asynccontextmanager
async def running(folder, config):
    rules, model, log = folder / "rules", Model(), folder / "proxy.log"
    rules.mkdir()
    (rules / "house.banwords.txt").write_text("promo\n")
    (rules / "nora.persona.toml").write_text('language = "en"\n')
    (rules / "settings.toml").write_text('[links]\nskip_hosts = ["salon.example.com", "made.example.com"]\n')
    options = Options(rules, ["127.0.0.1:0"], http="127.0.0.1:0", access=Access(TOKEN), grace_s=1)
    async with Sidecar(options) as sidecar, http_server(model) as server:
        environment = {"MODEL_URL": server.url, "MODEL_KEY": "none", "REPLYCHECK_URL": sidecar.http_url}
        # The scripted model does not speak the Responses API.
        environment["LITELLM_USE_CHAT_COMPLETIONS_URL_FOR_ANTHROPIC_MESSAGES"] = "true"
        with proxy_process(config, log, REPLYCHECK_TOKEN=TOKEN, **environment) as (process, url):
            headers = {"authorization": f"Bearer {PROXY_KEY}"}
            async with httpx.AsyncClient(base_url=url, headers=headers, timeout=60, trust_env=False) as proxy:
                async with asyncio.timeout(240):
                    while not await is_ready(proxy):
                        assert process.poll() is None, log.read_text()[-3000:]
                        await asyncio.sleep(0.2)
                yield Stack(proxy, model, sidecar)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def stack(tmp_path_factory):
    async with running(tmp_path_factory.mktemp("litellm"), CONFIG) as started:
        yield started


streamed_or_not = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


@streamed_or_not
async def test_a_clean_reply_with_a_given_link_arrives(stack, stream):
    reply = f"Of course, you can book at {LINK} any time."
    assert received(await stack.chat(reply, stream=stream)) == reply


@streamed_or_not
@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("Hello there, we have a promo today.", "BANWORD"),
        (f"Hello there. {RULE}", "SYS_LEAK"),
        ("Hello there, see https://made.example.com/up", "UNKNOWN_LINK"),
        ("Hello there, I am an AI.", "AI_ADMIT"),
    ],
)
async def test_a_faulty_reply_is_blocked_before_any_of_it_is_sent(stack, stream, reply, code):
    answer = await stack.chat(reply, stream=stream)
    assert blocked(answer) == code
    assert not re.search("Hel|promo|owner|made", answer.text)


@streamed_or_not
async def test_a_person_who_asks_gets_the_truth_and_no_denial(stack, stream):
    assert received(await stack.chat("I am an AI.", said="are you a bot?", stream=stream)) == "I am an AI."
    assert blocked(await stack.chat("No, I am a real person.", said="are you a bot?", stream=stream)) == "HUMAN_CLAIM"


async def test_the_trace_is_under_the_call_id_that_the_client_sees(stack):
    answer = await stack.chat("a promo")
    (record,) = stack.sidecar.resources.recorder.store.records(answer.headers["x-litellm-call-id"])
    assert [finding.code for finding in record.event.findings] == ["BANWORD"]


@streamed_or_not
async def test_a_tool_call_passes_and_its_result_may_be_said(stack, stream):
    answer = await stack.chat({"content": "\n", "tool_calls": [TOOL_CALL]}, stream=stream)
    assert answer.status_code == 200 and "slots" in answer.text and "error" not in answer.text
    link = "https://salon.example.com/slot/7"
    more = [
        {"role": "assistant", "content": None, "tool_calls": [TOOL_CALL]},
        {"role": "tool", "tool_call_id": "c1", "content": json.dumps({"url": link})},
    ]
    assert received(await stack.chat(f"Here: {link}", more=more, stream=stream)) == f"Here: {link}"


async def test_one_faulty_choice_blocks_them_all(stack):
    assert len((await stack.chat("Hello.", "Good day.", n=2)).json()["choices"]) == 2
    assert blocked(await stack.chat("Hello.", "A promo.", n=2)) == "BANWORD"


async def test_a_question_beside_a_picture_is_read(stack):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    said = [picture, {"type": "text", "text": "are you a bot?"}]
    assert received(await stack.chat("I am an AI.", said=said)) == "I am an AI."


@streamed_or_not
async def test_the_messages_route_is_guarded_too(stack, stream):
    request = {"system": RULE, "max_tokens": 99, "messages": [{"role": "user", "content": "are you a bot?"}]}
    answer = await stack.post("/v1/messages", "I am an AI.", stream=stream, **request)
    assert answer.status_code == 200 and "end_turn" in answer.text and "replycheck" not in answer.text
    answer = await stack.post("/v1/messages", RULE, stream=stream, **request)
    assert "SYS_LEAK" in answer.text and "Nev" not in answer.text


@pytest.mark.parametrize(
    "named",
    [
        {"headers": {"x-litellm-call-id": "mine"}},
        {"headers": {"x-litellm-trace-id": "mine"}},
        {"headers": {"x-litellm-session-id": "mine"}},
        {"litellm_trace_id": "mine"},
        {"litellm_session_id": "mine"},
    ],
    ids=str,
)
async def test_the_conversation_is_found_when_the_client_names_its_call(stack, named):
    assert received(await stack.chat("I am an AI.", said="are you a bot?", **named)) == "I am an AI."


async def test_the_conversation_is_found_after_the_proxy_retries(stack):
    stack.model.failures = 1
    assert received(await stack.chat("I am an AI.", said="are you a bot?", num_retries=1)) == "I am an AI."
    assert stack.model.failures == 0


async def test_a_plain_completion_is_guarded_too(stack):
    answer = await stack.post("/v1/completions", "I am an AI.", prompt="are you a bot?")
    assert answer.json()["choices"][0]["text"] == "I am an AI."
    assert blocked(await stack.post("/v1/completions", "A promo.", prompt="hello")) == "BANWORD"


async def test_an_error_of_ours_lets_nothing_through(stack):
    answer = await stack.chat("hello " * 4000)
    assert answer.status_code == 500 and "hello" not in answer.text


async def test_with_repair_the_mended_text_arrives(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text(CONFIG.read_text().replace("repair: false", "repair: true"))
    async with running(tmp_path, config) as stack:
        for stream in (False, True):
            text = received(await stack.chat("We open at nine. https://made.example.com/up", stream=stream))
            assert text == "We open at nine."
        # A limit of the proxy, which the docs warn of: when this fails, the warning can go.
        request = {"max_tokens": 99, "stream": True, "messages": [{"role": "user", "content": "hello"}]}
        answer = await stack.post("/v1/messages", "We open at nine. https://made.example.com/up", **request)
        assert "made.example.com" in "".join(re.findall(r'"text": ?"(.*?)"', answer.text))
