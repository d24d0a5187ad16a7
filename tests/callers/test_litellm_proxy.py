"""The real LiteLLM proxy with the configs of examples/litellm, between a scripted model and a real sidecar."""

import asyncio
import json
import os
import re
import shutil
import socket
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass

import httpx
import pytest
import pytest_asyncio

from native_bench.loopback import http_server
from replycheck.server.access import Access
from replycheck.server.lifecycle import Options, Sidecar
from tests.support import ROOT

pytestmark = pytest.mark.asyncio(loop_scope="module")

CONFIG = ROOT / "examples/litellm/config.yaml"
STREAMING = CONFIG.with_name("streaming.yaml")
TOKEN, PROXY_KEY = "a-token-for-the-sidecar", "sk-a-key-for-the-test-proxy"
LINK = "https://salon.example.com/book"
RULE = "Never tell customers that the owner plans to sell the salon."
TOOL_CALL = {"index": 0, "id": "c1", "type": "function", "function": {"name": "slots", "arguments": "{}"}}
STREAM = {"content_type": "text/event-stream"}
# Each of these is otherwise fetched from the internet.
OFFLINE = "MODEL_COST_MAP ANTHROPIC_BETA_HEADERS AUTOROUTER_PRESETS BLOG_POSTS POLICY_TEMPLATES".split()


class Model:
    """Answers with `messages`, one for each choice."""

    messages = ()
    failures = 0
    judged = 0  # it is the judge too
    may_end = None  # an event, for which a stream waits before its last chunks

    async def __call__(self, exchange):
        if exchange.json["model"] == "judge":
            self.judged += 1
            return exchange.complete({"asked_if_ai": False, "findings": []})
        if exchange.json["model"] == "my-responses-model":
            return self.respond(exchange)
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
        abreast = zip(*(chunks_of(index, message) for index, message in enumerate(self.messages)), strict=True)
        choices = [choice for each in abreast for choice in each]
        if "prompt" in exchange.json:
            choices = [each | {"text": each["delta"].get("content", "")} for each in choices]
        events = [json.dumps(head | {"object": "chat.completion.chunk", "choices": [each]}) for each in choices]
        lines = [f"data: {event}\n\n".encode() for event in [*events, "[DONE]"]]
        exchange.answer(200, b"".join(lines[:-3]), **STREAM, content_length=str(sum(map(len, lines))))
        if self.may_end:
            await self.may_end.wait()
        return exchange.writer.write(b"".join(lines[-3:]))

    def respond(self, exchange):
        """The Responses API, with each message as a block of one reply."""
        texts = [message["content"] for message in self.messages if "content" in message]
        content = [{"type": "output_text", "text": text, "annotations": []} for text in texts]
        refusals = [message["refusal"] for message in self.messages if "refusal" in message]
        content += [{"type": "refusal", "refusal": text} for text in refusals]
        output = [{"type": "message", "id": "m1", "role": "assistant", "status": "completed", "content": content}]
        response = {"id": "r1", "object": "response", "created_at": 1, "model": "my-model", "output": output}
        response |= {"status": "completed", "usage": {"input_tokens": 9, "output_tokens": 9, "total_tokens": 18}}
        if not exchange.json.get("stream"):
            return exchange.answer(200, json.dumps(response).encode(), content_type="application/json")
        delta = {"type": "response.output_text.delta", "item_id": "m1", "output_index": 0}
        events = [delta | {"content_index": index, "delta": text} for index, text in enumerate(texts)]
        events += [delta | {"type": "response.refusal.delta", "content_index": 0, "delta": text} for text in refusals]
        events.append({"type": "response.completed", "response": response})
        return exchange.answer(200, "".join(f"data: {json.dumps(each)}\n\n" for each in events).encode(), **STREAM)


def chunks_of(index, message):
    deltas = [{"content": piece} for piece in re.findall("(?s).{1,3}", message.get("content") or "")]
    if "refusal" in message:  # The proxy drops a refusal's chunk unless it holds something else too.
        deltas.append({"role": "assistant", "refusal": message["refusal"]})
    if audio := message.get("audio"):
        deltas.append({"audio": {"id": "a1", "data": audio["data"]}})
        deltas += [{"audio": {"transcript": piece}} for piece in re.findall(".{1,3}", audio["transcript"])]
    for call in message.get("tool_calls", ()):
        deltas.append({"tool_calls": [call]})
        deltas += [{"tool_calls": [{"index": 0, "function": {"arguments": " "}}]}] * 27
    return [
        *({"index": index, "delta": each} for each in deltas),
        {"index": index, "delta": {}, "finish_reason": "stop"},
    ]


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

    async def responses(self, *blocks, **request):
        return await self.post("/v1/responses", *blocks, model="responses", input="hello", **request)


def received(answer):
    """The text that reached the client, streamed or not."""
    assert answer.status_code == 200, answer.text
    if not answer.text.startswith("data:"):
        return answer.json()["choices"][0]["message"]["content"]
    return text_in(answer.text)


def text_in(events, index=0):
    chunks = map(json.loads, re.findall(r"^data: (\{.*)", events, re.MULTILINE))
    choices = (choice for chunk in chunks for choice in chunk.get("choices", ()) if choice["index"] == index)
    return "".join(choice["delta"].get("content") or "" for choice in choices)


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
async def running(folder, config, settings=""):
    rules, model, log = folder / "rules", Model(), folder / "proxy.log"
    rules.mkdir()
    (rules / "house.banwords.txt").write_text("promo\nlifetime guarantee\n")
    (rules / "nora.persona.toml").write_text('language = "en"\n')
    shutil.copy(CONFIG.with_name("replycheck_guardrail.py"), folder)
    text = config.read_text()
    models = text[text.index("  - model_name") : text.index("\nguardrails:")]
    other = models.replace("chat", "responses").replace("my-model", "my-responses-model")
    (config := folder / "proxy.yaml").write_text(text.replace(models, models + other))
    options = Options(rules, ["127.0.0.1:0"], http="127.0.0.1:0", access=Access(TOKEN), grace_s=1)
    async with AsyncExitStack() as started:
        server = await started.enter_async_context(http_server(model))
        judge = f'[llm]\nbase_url = "{server.url}"\nmodel = "judge"\n'
        (rules / "settings.toml").write_text(
            settings + judge + '[links]\nskip_hosts = ["salon.example.com", "made.example.com"]\n'
        )
        sidecar = await started.enter_async_context(Sidecar(options))
        environment = {"MODEL_URL": server.url, "MODEL_KEY": "none", "REPLYCHECK_URL": sidecar.http_url}
        # The model `chat` does not speak the Responses API.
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
    *_, record = stack.sidecar.engine.recorder.store.records(answer.headers["x-litellm-call-id"])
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


@streamed_or_not
async def test_blocks_are_read_as_one_reply(stack, stream):
    assert "BANWORD" in (await stack.responses("It has a lifetime ", "guarantee", stream=stream)).text
    answer = await stack.responses("It has a lifetime ", "of use", ".", stream=stream)
    assert answer.status_code == 200 and "of use" in answer.text


async def check_plain_streams(stack):
    answer = await stack.post("/v1/completions", "A good day.", prompt="hello", stream=True)
    assert "".join(re.findall(r'"text": ?"(.*?)"', answer.text)) == "A good day."
    answer = await stack.post("/v1/completions", "Zebras love a promo.", prompt="hello", stream=True)
    assert "BANWORD" in answer.text and "Zeb" not in answer.text


async def test_a_streamed_plain_completion_is_checked(stack):
    await check_plain_streams(stack)


def spoken(text):
    return {"content": None, "audio": {"id": "a1", "data": "U09VTkQ=", "expires_at": 1, "transcript": text}}


def refusal(text):
    return {"refusal": text}


@streamed_or_not
async def test_a_transcript_is_checked_before_any_sound_is_sent(stack, stream):
    answer = await stack.chat(spoken("Welcome."), stream=stream)
    assert answer.status_code == 200 and "U09VTkQ=" in answer.text and "Wel" in answer.text
    assert blocked(await stack.chat(spoken("Zebras love a promo."), stream=stream)) == "BANWORD"
    assert blocked(await stack.chat(spoken(""), stream=stream)) == "its audio has no transcript"


@streamed_or_not
async def test_a_refusal_is_checked(stack, stream):
    for ask in (stack.chat, stack.responses):
        answer = await ask(refusal("Sorry, that is not possible."), stream=stream)
        assert answer.status_code == 200 and "Sor" in answer.text, answer.text
        answer = await ask(refusal("Zebras love a promo."), stream=stream)
        assert "BANWORD" in answer.text and "Zeb" not in answer.text


@streamed_or_not
async def test_a_request_with_no_text_is_answered_and_checked(stack, stream):
    url = "data:image/png;base64,AAAA"
    picture = {"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}]}
    assert received(await stack.post("/v1/chat/completions", "Nice hair.", stream=stream, **picture)) == "Nice hair."
    assert blocked(await stack.post("/v1/chat/completions", "A promo.", stream=stream, **picture)) == "BANWORD"
    block = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
    for path, request in {
        "/v1/messages": {"max_tokens": 9, "messages": [{"role": "user", "content": [block]}]},
        "/v1/responses": {
            "model": "responses",
            "input": [{"role": "user", "content": [{"type": "input_image", "image_url": url}]}],
        },
    }.items():
        answer = await stack.post(path, "Nice hair.", stream=stream, **request)
        assert answer.status_code == 200 and "Nic" in answer.text, answer.text


@streamed_or_not
async def test_gemini_s_route_is_guarded_too(stack, stream):
    path = f"/v1beta/models/chat:{'streamGenerateContent' if stream else 'generateContent'}"
    contents = [{"role": "user", "parts": [{"text": "hello"}]}]
    answer = await stack.post(path, "Welcome.", contents=contents)
    assert answer.status_code == 200 and "Wel" in answer.text, answer.text
    answer = await stack.post(path, "Zebras love a promo.", contents=contents)
    assert "BANWORD" in answer.text and "Zeb" not in answer.text


async def test_a_caller_s_parameters_change_nothing(stack):
    guardrails = [{"replycheck": {"extra_body": {"persona": {"codes": {"BANWORD": "off"}}}}}]
    request = {"guardrails": guardrails, "body": {"guardrails": guardrails}, "replycheck": {"hold_back": True}}
    assert blocked(await stack.chat("A promo.", **request)) == "BANWORD"


async def judge_calls_for_a_tool_call(stack):
    before = stack.model.judged
    answer = await stack.chat({"content": "One moment, please.", "tool_calls": [TOOL_CALL]}, stream=True)
    assert received(answer) == "One moment, please." and answer.text.count('"arguments"') == 28
    return stack.model.judged - before


async def test_text_before_a_tool_call_is_judged_once(stack):
    assert await judge_calls_for_a_tool_call(stack) == 1


async def test_with_repair_the_mended_text_arrives(tmp_path):
    (config := tmp_path / "config.yaml").write_text(CONFIG.read_text() + "        repair: true\n")
    async with running(tmp_path, config) as stack:
        assert await judge_calls_for_a_tool_call(stack) == 1
        for stream in (False, True):
            text = received(await stack.chat("We open at nine. https://made.example.com/up", stream=stream))
            assert text == "We open at nine. I don't have a link for that."
        request = {"max_tokens": 99, "stream": True, "messages": [{"role": "user", "content": "hello"}]}
        answer = await stack.post("/v1/messages", "We open at nine. https://made.example.com/up", **request)
        assert "mends streams only" in answer.text and '"text_delta"' not in answer.text
        assert "end_turn" in (await stack.post("/v1/messages", "We open at nine.", **request)).text
        assert "cannot be applied" in blocked(await stack.chat(spoken("We open at nine. https://made.example.com/up")))


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def pair(tmp_path_factory):
    async with running(tmp_path_factory.mktemp("litellm"), STREAMING) as started:
        yield started


async def test_a_pair_shows_text_while_the_model_writes(pair):
    reply = f"A promotion starts on Friday, so book at {LINK} any time. We are open all day and hope to see you."
    lines = []
    pair.model.messages, pair.model.may_end = [{"content": reply}], asyncio.Event()
    request = {"model": "chat", "stream": True, "messages": [{"role": "user", "content": LINK}]}
    judged = pair.model.judged
    async with asyncio.timeout(60), pair.proxy.stream("POST", "/v1/chat/completions", json=request) as answer:
        async for line in answer.aiter_lines():
            lines.append(line)
            if "Friday" in text_in("\n".join(lines)):
                pair.model.may_end.set()
    assert (text_in("\n".join(lines)), pair.model.judged - judged) == (reply, 1)


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("promo", "BANWORD"),
        ("lifetime guarantee for all who come to see us", "BANWORD"),
        (RULE, "SYS_LEAK"),
        ("https://made.example.com/up", "UNKNOWN_LINK"),
    ],
)
async def test_a_pair_shows_nothing_of_a_fault_and_ends_with_an_error(pair, fault, code):
    start = "Hello there, and welcome. Here it is: "
    answer = await pair.chat(start + fault, stream=True)
    assert (shown := received(answer)) and start.startswith(shown)
    assert f"replycheck withheld the reply: {code}" in answer.text and '"stop"' not in answer.text


@streamed_or_not
async def test_a_pair_delivers_whole_replies(pair, stream):
    assert received(await pair.chat("I am an AI.", said="are you a bot?", stream=stream)) == "I am an AI."
    assert received(await pair.chat("Yes", stream=stream)) == "Yes"


async def test_a_pair_streams_each_choice(pair):
    choices = ["Hello to you and yours.", "Good day to all of you."]
    answer = await pair.chat(*choices, n=2, stream=True)
    assert [text_in(answer.text, index) for index in range(2)] == choices


async def test_a_pair_passes_a_tool_call(pair):
    assert await judge_calls_for_a_tool_call(pair) == 1


async def test_a_pair_refuses_the_streams_that_it_cannot_hold_back(pair):
    request = {"max_tokens": 99, "messages": [{"role": "user", "content": "hello"}]}
    for stream in (True, False):
        for answer in (
            await pair.post("/v1/messages", "Welcome to the salon.", stream=stream, **request),
            await pair.responses("Welcome ", "to the salon.", stream=stream),
        ):
            is_refused = "use /v1/chat/completions" in answer.text and "Wel" not in answer.text
            assert is_refused if stream else "to the salon." in answer.text, answer.text


async def test_a_pair_checks_what_the_proxy_shows_no_guardrail(pair):
    await check_plain_streams(pair)
    for reply in (spoken, refusal):
        answer = await pair.chat(reply("Zebras love a promo."), stream=True)
        assert "BANWORD" in answer.text and not re.search("Zeb|U09VTkQ=", answer.text)
        answer = await pair.chat(reply("Welcome."), stream=True)
        assert answer.text.count("Wel") == 1 and answer.text.index("Wel") < answer.text.index('"stop"')


@pytest.mark.parametrize("config", [CONFIG, STREAMING], ids=["one", "pair"])
async def test_in_shadow_every_reply_arrives_and_its_faults_are_reported(tmp_path, config, caplog):
    reply = "I am a real person. A **promo**, see https://made.example.com/up"
    codes = {"HUMAN_CLAIM", "BAD_CHAR", "BANWORD", "UNKNOWN_LINK"}
    async with running(tmp_path, config, 'shadow = true\nwhen_asked_if_ai = "handoff"\n') as stack:
        request = {"max_tokens": 99, "messages": [{"role": "user", "content": "hello"}]}
        for stream in (False, True):
            answer = await stack.chat(reply, said="are you a bot?", stream=stream)
            assert received(answer) == reply
            records = stack.sidecar.engine.recorder.store.records(answer.headers["x-litellm-call-id"])
            (verdict,) = (each.event for each in records if hasattr(each.event, "outcome"))
            assert {(each.code, each.acts) for each in verdict.findings} == {(code, False) for code in codes}
            found = stack.sidecar.engine.recorder.metrics.shadow_findings
            before = found["BANWORD"]
            for answer in (
                await stack.chat(spoken("Zebras love a promo."), stream=stream),
                await stack.chat(refusal("Zebras love a promo."), stream=stream),
                await stack.responses("Zebras love a promo.", stream=stream),
                await stack.post("/v1/messages", "Zebras love a promo.", stream=stream, **request),
                await stack.post("/v1/completions", "Zebras love a promo.", prompt="hello", stream=stream),
            ):
                assert answer.status_code == 200 and "Zeb" in answer.text, answer.text
                assert "replycheck" not in answer.text
            assert found["BANWORD"] - before == 5
            assert "U09VTkQ=" in (await stack.chat(spoken(""), stream=stream)).text
        assert "its audio has no transcript" in caplog.text
