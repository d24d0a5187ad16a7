"""The guardrail endpoint over plain HTTP. tests/callers has the same against the real proxy."""

import asyncio
import json
import random
from contextlib import AsyncExitStack
from dataclasses import dataclass

import httpx
import pytest

from replycheck import Outcome
from replycheck.core.model.chat import Chat
from replycheck.core.model.context import Message, Role, ToolCall
from replycheck.server.access import Access
from replycheck.server.http.litellm.blocks import cut_like, replies_in
from replycheck.server.http.litellm.calls import Call, Passed, PendingCalls
from replycheck.server.http.litellm.reading import Hook, Params
from replycheck.server.lifecycle import Options, Sidecar
from tests.support import until

PATH = "/beta/litellm_basic_guardrail_api"
PASS = {"action": "NONE"}
LINK, INVENTED = "https://salon.example.com/book", "https://made.example.com/up"
RULE = "Never tell customers that the owner plans to sell the salon."
TOOL_CALLS = [{"id": "c1", "type": "function", "function": {"name": "slots", "arguments": "{}"}}]
AUDIO = [{"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}}]
HOLD_BACK = {"params": {"hold_back": True}, "model": "m"}
NO_PROBES = '\n[links]\nskip_hosts = ["salon.example.com", "made.example.com"]\n'


def says(role, content, **more):
    return {"role": role, "content": content, **more}


def blocked(cause):
    return {"action": "BLOCKED", "blocked_reason": f"replycheck withheld the reply: {cause}"}


def judge_at(server):
    return f'[llm]\nbase_url = "{server.url}"\nmodel = "m"\nretries = 0\n'


@dataclass
class Proxy:
    sidecar: Sidecar
    client: httpx.AsyncClient

    async def post(self, kind, params=None, headers=(), under="", **fields):
        body = {"input_type": kind, "litellm_call_id": "call-1", "replycheck": params}
        headers = {"content-type": "application/json", **dict(headers)}
        url = self.sidecar.http_url + under + PATH
        return await self.client.post(url, content=json.dumps(body | fields), headers=headers)

    async def before(self, *messages, **fields):
        return await self.post("request", structured_messages=messages or [says("user", "hello")], **fields)

    async def after(self, *texts, **fields):
        return await self.post("response", texts=texts, **fields)

    async def reply(self, *texts, to=(), **fields):
        assert (await self.before(*to, **fields)).json() == PASS
        answer = await self.after(*texts, **fields)
        assert answer.status_code == 200, answer.text
        return answer.json()

    async def shown(self, *texts):
        """What the second guardrail of a pair lets the proxy show."""
        return (await self.after(*texts, **HOLD_BACK)).json().get("texts", list(texts))


@pytest.fixture
async def start(serve):
    async with httpx.AsyncClient(trust_env=False, timeout=20) as client:

        async def started(settings="", **options):
            return Proxy((await serve(settings + NO_PROBES, http="127.0.0.1:0", **options))[0], client)

        yield started


@pytest.fixture
async def proxy(start):
    return await start()


async def test_a_clean_reply_passes_and_the_prompt_is_not_judged(proxy):
    assert await proxy.reply("Hello.", to=[says("user", "any promo?")]) == PASS


async def test_a_block_names_the_codes_and_quotes_nothing(proxy):
    answer = await proxy.reply(f"promo promo. {RULE}", to=[says("system", RULE), says("user", "hi")])
    assert answer == blocked("BANWORD, SYS_LEAK")


@pytest.mark.parametrize("under", ["", "/personas/nora"])
@pytest.mark.parametrize(
    "merged",
    [
        {"persona": {"codes": {"BANWORD": "off"}}},
        {"persona_id": ""},
        {"known_texts": [INVENTED]},
        {"app_domains": ["made.example.com"]},
        {"repair": True, "repair_options": {"labels": {"link_only_reply": INVENTED}}},
        {"several_texts": "choices"},
        {"hold_back": True},
        {"require_conversation": False},
        {"replycheck": {"hold_back": True}},
    ],
    ids=str,
)
async def test_nothing_that_a_caller_can_merge_in_is_obeyed(proxy, under, merged):
    await proxy.before(under=under)
    for kind in ("request", "response"):
        answer = await proxy.post(kind, texts=[INVENTED], under=under, additional_provider_specific_params=merged)
        assert answer.json()["action"] == "BLOCKED" and "/personas/NAME" in answer.json()["blocked_reason"]


async def test_the_url_fixes_the_persona_and_needs_only_the_checking_token(start):
    proxy = await start(access=Access("a-token-of-some-length", admin_token="an-admin-token-of-some-length"))
    nora = {"under": "/personas/nora", "headers": {"x-api-key": "a-token-of-some-length"}}
    assert await proxy.reply("Hi 😊 there 😊", **nora) == blocked("QUOTA_EMOJI")
    assert await proxy.reply("Hi 😊 there 😊", **nora | {"under": ""}) == PASS
    assert (await proxy.before(**nora | {"under": "/personas/norah"})).status_code == 404
    assert "names the persona already" in (await proxy.before(params={"persona_id": "other"}, **nora)).text


async def test_a_shadow_finding_neither_blocks_nor_is_named(start):
    proxy = await start('[codes]\nBANWORD = "shadow"')
    assert await proxy.reply("a promo") == PASS
    assert await proxy.reply(f"a promo at {INVENTED}") == blocked("UNKNOWN_LINK")


async def test_the_trace_has_a_final_verdict_under_the_call_id(proxy):
    await proxy.reply("a promo", params={"persona_id": "nora"})
    (record,) = proxy.sidecar.engine.recorder.store.records("call-1")
    assert (record.persona_id, record.event.outcome) == ("nora", Outcome.UNVALIDATED)


@pytest.mark.parametrize(
    "chat",
    [
        [says("user", "are you a bot?")],
        [says("user", [{"type": "image_url", "image_url": {"url": "x"}}, {"type": "text", "text": "are you a bot?"}])],
        [says("user", "are you a bot?"), says("assistant", "One moment.", tool_calls=TOOL_CALLS), says("tool", "ok")],
        [says("user", AUDIO)],
    ],
    ids=["text", "beside a picture", "before a tool call", "perhaps in audio"],
)
async def test_a_person_who_asks_gets_the_truth_and_no_denial(start, config, chat):
    (config / "more.banwords.txt").write_text("AI\n")
    proxy = await start()
    assert await proxy.reply("I am an AI.", to=chat) == PASS
    assert await proxy.reply("No, I am a real person.", to=chat) == blocked("HUMAN_CLAIM")


@pytest.mark.parametrize("earlier", [[], [says("user", AUDIO), says("assistant", "Sure.")]])
async def test_unasked_it_is_boilerplate(proxy, earlier):
    assert await proxy.reply("I am an AI.", to=[*earlier, says("user", "hi")]) == blocked("AI_ADMIT")


async def test_a_handoff_is_blocked_before_the_model_is_called(start):
    proxy = await start('when_asked_if_ai = "handoff"')
    assert (await proxy.before(says("user", "are you a bot?"))).json() == blocked("HANDOFF")
    assert (await proxy.before(says("user", AUDIO))).json() == PASS
    assert (await proxy.post("request", texts=["are you a bot?"])).json() == PASS  # a text to embed


@pytest.mark.parametrize(
    "given",
    [
        {"to": [says("system", LINK)]},
        {"to": [says("developer", [{"type": "text", "text": LINK}])]},
        {"to": [says("user", LINK)]},
        {"to": [says("tool", json.dumps({"url": LINK}))]},
        {"to": [says("tool", json.dumps({"page": f"Book:\n{LINK}\nor call"}).replace("/", "\\/"))]},
        {"tools": [{"type": "code_interpreter"}, {"type": "function", "function": {"description": f"As on {LINK}"}}]},
        {"params": {"known_texts": [LINK]}},
    ],
)
async def test_a_given_link_is_not_invented(proxy, given):
    assert await proxy.reply(f"See {LINK}", **given) == PASS
    assert await proxy.reply(f"See {INVENTED}", **given) == blocked("UNKNOWN_LINK")


async def test_a_link_that_only_the_agent_gave_is_invented(proxy):
    assert await proxy.reply(LINK, to=[says("assistant", LINK), says("user", "where?")]) == blocked("UNKNOWN_LINK")


async def test_a_prompt_without_roles_is_what_the_person_said(proxy):
    await proxy.post("request", texts=[f"are you a bot? {LINK}"])
    assert (await proxy.after(f"I am an AI. See {LINK}")).json() == PASS


async def test_the_persona_counts_the_history_and_each_choice_alone(proxy):
    nora, smiled = {"persona_id": "nora"}, [says("assistant", "hi 😊"), says("user", "hi")]
    assert await proxy.reply("yes 😊", "sure 😊", "fine 😊", to=smiled, params=nora) == PASS
    assert await proxy.reply("yes 😊", to=smiled * 2, params=nora) == blocked("QUOTA_EMOJI")
    assert await proxy.reply("yes 😊", params={"persona": {"emoji": {"per_message": 0}}}) == blocked("QUOTA_EMOJI")


async def test_one_faulty_choice_blocks_them_all(proxy):
    assert await proxy.reply("hello", "a promo") == blocked("BANWORD")


@pytest.mark.parametrize(
    "blocks",
    [
        ["It has a lifetime ", "guarantee"],
        ["It has a lifetime", " guarantee."],
        ["It has a lifetime", " ", "guarantee."],
        ["It has a lifetime", "guarantee."],
        ["It has a life", "ti", "me guarantee."],
        ["Let me look.", "We have a pro", "mo."],
        ["We have a promo", "tell me more"],
    ],
    ids=str,
)
async def test_a_fault_is_found_across_blocks(start, config, blocks):
    (config / "more.banwords.txt").write_text("lifetime guarantee\n")
    assert await (await start()).reply(*blocks) == blocked("BANWORD")


async def test_blocks_are_one_bubble(proxy):
    nora, asked = {"persona_id": "nora"}, [says("user", "are you a bot?")]
    assert await proxy.reply("Hi 😊 it opens ", "at nine 😊", ".", params=nora) == blocked("QUOTA_EMOJI")
    assert await proxy.reply("Yes, I am ", "an AI", ".", to=asked) == PASS
    assert await proxy.reply(*(f"item {number}, " for number in range(150))) == PASS


async def test_a_choice_may_end_with_a_link(proxy):
    assert await proxy.reply(f"See {LINK}", f"Book at {LINK}", to=[says("system", LINK)]) == PASS


async def test_the_operator_may_say_what_several_texts_are(proxy):
    blocks, choices = ({"persona_id": "nora", "several_texts": kind} for kind in ("blocks", "choices"))
    assert await proxy.reply("Hi 😊", "Come in 😊", params=blocks) == blocked("QUOTA_EMOJI")
    assert await proxy.reply("Ask a pro", "mo will know", params=choices) == PASS


@pytest.mark.parametrize(
    "replies",
    [
        [["The page says ", "it opens at nine", ", and ", "shuts at six", "."]],
        [["I will look."], ["It says (", "nine", ").", "\n\nCome then."]],
        [['It says "', "nine"]],
        [["Hello.\n"], ["Hello 😊 "], ["Hello. "], ["...hello"], ["hello"]],
        [["\n\nHello"], ["\n\nGood day"]],
    ],
)
def test_texts_are_joined_only_where_no_choice_would_end_or_start(replies):
    assert replies_in([text for reply in replies for text in reply], "either") == replies


def test_a_mended_reply_is_cut_into_as_many_blocks():
    chance = random.Random(13)
    for _ in range(2000):
        *blocks, other = ("".join(chance.choices("ab ", k=chance.randrange(5))) for _ in range(chance.randint(2, 5)))
        whole = "".join(blocks)
        assert cut_like(blocks, whole) == blocks
        start, end = sorted(chance.choices(range(len(whole) + 1), k=2))
        cut = cut_like(blocks, mended := whole[:start] + other + whole[end:])
        assert ("".join(cut), len(cut)) == (mended, len(blocks))


async def test_repair_keeps_the_blocks_that_it_does_not_change(proxy):
    answer = await proxy.reply("We open ", "at nine", f". {INVENTED}", params={"repair": True})
    assert answer["texts"] == ["We open ", "at nine", ". I don't have a link for that."]


async def test_a_verdict_is_remembered_while_nothing_changes(start, http, config):
    judge = await http(lambda exchange: exchange.complete({"asked_if_ai": False, "findings": []}))
    proxy = await start(judge_at(judge))

    async def judge_calls_for(text, **fields):
        before = len(judge.requests)
        assert (await proxy.after(text, **fields)).status_code == 200
        return len(judge.requests) - before

    await proxy.before()
    assert [await judge_calls_for("One moment.") for _ in range(3)] == [1, 0, 0]
    assert await judge_calls_for("One moment. Here.") == 1
    assert await judge_calls_for("One moment. Here.", params={"persona_id": "nora"}) == 1
    await proxy.before(says("user", "another chat under the same id"))
    assert await judge_calls_for("One moment. Here.", params={"persona_id": "nora"}) == 1
    assert [await judge_calls_for("One moment.", litellm_call_id="unknown") for _ in range(2)] == [1, 0]

    revision = proxy.sidecar.live.current.revision
    (config / "more.banwords.txt").write_text("moment\n")
    await until(lambda: proxy.sidecar.live.current.revision != revision)
    assert (await proxy.after("One moment.", litellm_call_id="unknown")).json() == blocked("BANWORD")


async def test_a_stream_is_shown_as_it_grows_and_ends_after_the_verdict(proxy):
    reply = f"A promotion starts on Friday. You can book at {LINK} today"
    await proxy.before(says("system", LINK))
    assert (await proxy.before(**HOLD_BACK)).json() == PASS
    shown = [(await proxy.shown(reply[:end]))[0] for end in range(1, len(reply) + 1)]
    assert shown == sorted(shown) and all(map(reply.startswith, shown))
    assert shown[-1].startswith("A promotion starts on Friday") and "today" not in shown[-1]
    assert (await proxy.after(reply)).json() == PASS
    assert (await proxy.shown(reply[:-1]), await proxy.shown(reply)) == ([reply[:-1]], [reply])
    assert (await proxy.after("Another text", **HOLD_BACK)).status_code == 400


async def test_a_fault_is_never_shown_even_after_the_verdict(proxy):
    clean, faulty = "Good day to you and to all of yours", "We have a slot on Friday and a promo for you today"
    await proxy.before()
    await proxy.shown(faulty[:20])
    first, second = await proxy.shown(clean, faulty)  # the first choice began late
    assert clean.startswith(first) and "We have a slot on Friday and a ".startswith(second) and first and second
    assert (await proxy.after(clean, faulty)).json() == blocked("BANWORD")
    assert await proxy.shown(clean, faulty) == [first, second]


async def test_hold_back_refuses_what_it_cannot_guard(proxy):
    assert "must come after" in (await proxy.before(**HOLD_BACK)).json()["error"]
    await proxy.before(params={"repair": True})
    assert "one or the other" in (await proxy.before(**HOLD_BACK)).json()["error"]
    await proxy.before()
    assert "only on /v1/chat/completions" in (await proxy.after("We", params={"hold_back": True})).text


@pytest.mark.parametrize("texts", [None, [], ["\n\n"]])
async def test_a_tool_call_with_no_words_passes(proxy, texts):
    assert (await proxy.post("response", texts=texts, tool_calls=TOOL_CALLS)).json() == PASS


async def test_a_stream_may_be_checked_as_it_grows(proxy):
    assert await proxy.reply("We have a") == PASS
    assert (await proxy.after("We have a promo")).json() == blocked("BANWORD")


async def test_half_an_emoji_and_a_long_call_id_reach_the_log(start, tmp_path):
    log = tmp_path / "decisions.jsonl"
    proxy = await start("[trace]\ninclude_text = true", decision_log=str(log))
    answer = await proxy.reply("\ud83d promo", to=[says("user", "\ud83d")], litellm_call_id="\ud83d" + "x" * 255)
    assert answer == blocked("BANWORD")
    await until(lambda: log.exists() and log.read_text().endswith("\n"))
    assert json.loads(log.read_text())["job_id"] == "\ufffd" + "x" * 199


@pytest.mark.parametrize(
    "other",
    [
        {"litellm_call_id": "call-2"},
        {"litellm_call_id": None},
        {"litellm_trace_id": "another"},
        {"request_data": {"user_api_key_hash": "another"}},
    ],
)
async def test_a_required_conversation_must_be_the_replys_own(proxy, caplog, other):
    await proxy.before()
    answer = await proxy.after("hello", params={"require_conversation": True}, **other)
    assert (answer.status_code, answer.json()["status"]) == (400, "FAILED_PRECONDITION")
    assert "mode: [pre_call, post_call]" in caplog.text


async def test_without_a_conversation_the_answer_says_what_was_not_checked(proxy, caplog):
    for _ in range(2):
        assert (await proxy.after("hello")).json() == PASS | {"unchecked": ["SYS_LEAK", "REPEAT"]}
    assert caplog.text.count("mode: [pre_call, post_call]") == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a promo", "BANWORD"),
        (LINK, "UNKNOWN_LINK"),
        ("I am an AI.", "AI_ADMIT"),
        ("I am a real human.", "HUMAN_CLAIM"),
    ],
)
async def test_without_a_conversation_doubt_blocks(proxy, text, cause):
    assert (await proxy.after(text)).json() == blocked(cause)


async def test_a_photo_fits_in_a_call(proxy):
    assert (await proxy.before(images=["A" * 6_000_000])).json() == PASS


async def test_a_sidecar_that_is_switched_off_needs_no_conversation(start):
    assert (await (await start("enable = false")).after("a promo")).json() == PASS


@pytest.mark.parametrize("echo", [[], [says("assistant", "I am a real person.")]])
async def test_messages_that_come_with_the_reply_are_enough(proxy, echo):
    answer = await proxy.after("I am a real person.", structured_messages=[says("user", "are you a bot?"), *echo])
    assert answer.json() == blocked("HUMAN_CLAIM")


@pytest.mark.parametrize(
    ("kind", "fields", "status", "saying"),
    [
        (None, {}, 400, "input_type"),
        ("response", {}, 400, "needs texts"),
        ("response", {"texts": "a promo"}, 400, "texts: expected a list"),
        ("response", {"texts": [1]}, 400, "texts: expected each item"),
        ("response", {"texts": ["a " * 10_001]}, 400, "at most 20,000"),
        ("response", {"texts": ["a"] * 101}, 400, "at most 100"),
        ("request", {"litellm_call_id": 7}, 400, "litellm_call_id"),
        ("request", {"structured_messages": [says("narrator", "hi")]}, 400, "unknown role"),
        ("request", {"structured_messages": [says("user", 7)]}, 400, "content"),
        ("request", {"structured_messages": [says("user", "hi")] * 2001}, 400, "at most 2,000"),
        ("request", {"params": {"persona_id": "norah"}}, 404, "did you mean 'nora'"),
        ("request", {"params": {"personaid": "nora"}}, 400, "did you mean 'persona_id'"),
        ("request", {"params": {"repair": "yes"}}, 400, "repair: expected true or false"),
    ],
)
async def test_an_error_is_never_a_200(proxy, kind, fields, status, saying):
    await proxy.before()
    answer = await proxy.post(kind, **fields)
    assert answer.status_code == status and saying in answer.json()["error"]


async def test_the_token_comes_as_x_api_key(start):
    proxy = await start(access=Access("a-token-of-some-length"))
    assert (await proxy.before()).status_code == 401
    assert await proxy.reply("hello", headers={"x-api-key": "a-token-of-some-length"}) == PASS


async def test_repair_changes_only_the_texts_that_need_it(proxy):
    params = {"repair": True}
    assert await proxy.reply("Hello.", params=params) == PASS
    answer = await proxy.reply("Hello.", " ", f"We open at nine. {INVENTED}", params=params)
    assert answer == {
        "action": "GUARDRAIL_INTERVENED",
        "texts": ["Hello.", " ", "We open at nine. I don't have a link for that."],
    }
    assert await proxy.reply(f"We have a promo. {INVENTED}", params=params) == blocked("BANWORD")


async def test_the_operators_fallback_may_hold_a_link(proxy):
    params = {"repair": True, "repair_options": {"labels": {"link_only_reply": f"See {LINK}"}}}
    assert (await proxy.reply(INVENTED, params=params))["texts"] == [f"See {LINK}"]


async def test_a_judge_that_fails_holds_the_reply(start, http):
    proxy = await start(judge_at(await http(lambda exchange: exchange.answer(500))))
    assert await proxy.reply("hello") == blocked("LLM_FAILED")


async def test_a_check_in_flight_is_answered_while_the_sidecar_stops(config, http):
    release = asyncio.Event()

    async def slowly(exchange):
        await release.wait()
        exchange.complete({"asked_if_ai": False, "findings": []})

    judge = await http(slowly)
    (config / "settings.toml").write_text(judge_at(judge))
    async with httpx.AsyncClient(trust_env=False, timeout=20) as client, AsyncExitStack() as running:
        sidecar = await running.enter_async_context(Sidecar(Options(config, ["127.0.0.1:0"], http="127.0.0.1:0")))
        proxy = Proxy(sidecar, client)
        in_flight = asyncio.create_task(proxy.reply("hello"))
        await until(lambda: judge.requests)
        assert len(sidecar.streams) == 1
        stopping = asyncio.create_task(running.aclose())
        assert (await proxy.before(litellm_call_id="late")).status_code == 503
        release.set()
        assert await in_flight == PASS
        await stopping


async def test_the_span_joins_the_callers_trace(start, monkeypatch):
    memory = pytest.importorskip("opentelemetry.sdk.trace.export.in_memory_span_exporter").InMemorySpanExporter()
    monkeypatch.setattr("replycheck.engine.telemetry.spans.OTLPSpanExporter", lambda: memory)
    proxy = await start(otel=True)
    await proxy.before()
    await proxy.after("a promo", headers={"traceparent": f"00-{7:032x}-{8:016x}-01"})
    await asyncio.to_thread(proxy.sidecar.engine.recorder.spans.close)
    joined = [span.name for span in memory.get_finished_spans() if span.context.trace_id == 7]
    assert joined == ["verdict", f"POST {PATH}"]


def test_messages_become_a_context():
    messages = [says("system", "a"), says("user", "b"), says("assistant", "c", tool_calls=TOOL_CALLS)]
    messages += [says("tool", "d"), says("assistant", None), says("user", "e"), says("system", "f")]
    history = (Message(Role.PERSON, "b"), Message(Role.AGENT, "c"), Message(Role.PERSON, "e"))
    calls = (ToolCall("slots", "{}", "d", position=2, id="c1"),)
    assert Hook({"input_type": "request", "structured_messages": messages}).chat() == Chat("a\n\nf", history, calls)


def a_call():
    return Call(Chat("x" * 1000), Params())


@pytest.mark.parametrize("bound", [{"max_calls": 3}, {"max_bytes": 3 * a_call().weight}])
async def test_the_call_that_passed_longest_ago_makes_room_first_and_then_the_oldest(bound):
    calls, keys = PendingCalls(**bound), [b"oldest", b"repeated", b"over", b"fourth", b"fifth", b"sixth"]
    for key in keys[:3]:
        calls.keep(key, a_call())
    for key in (b"repeated", b"over", b"repeated"):
        call = calls.recall(key)
        call.passed = Passed([], Params(), "", [], None)
        calls.update(key, call)
    for new, gone in zip(keys[3:], (b"over", b"repeated", b"oldest"), strict=True):
        assert calls.recall(gone)
        calls.keep(new, a_call())
        assert (len(calls), calls.recall(gone)) == (3, None)


async def test_a_slow_verdict_does_not_replace_a_later_call():
    calls, later = PendingCalls(), a_call()
    calls.keep(b"key", later)
    calls.update(b"key", a_call())
    assert calls.recall(b"key") is later


async def test_a_call_is_forgotten_even_if_no_reply_follows():
    calls = PendingCalls(seconds=0)
    calls.keep(b"key", a_call())
    assert len(calls) == 1
    await until(lambda: not len(calls))


@pytest.mark.parametrize("params", [{}, {"repair": True}, {"require_conversation": True}])
async def test_in_shadow_nothing_is_blocked_or_changed(start, params):
    proxy = await start('shadow = true\nwhen_asked_if_ai = "handoff"')
    text = f"I am a real person. A **promo** — see {INVENTED}"
    assert (await proxy.after(text, params=params)).json()["action"] == "NONE"
    assert await proxy.reply(text, to=[says("user", "Are you an AI?")], params=params) == PASS
    assert await proxy.shown("A pro") == ["A pro"]
    found = proxy.sidecar.engine.recorder.metrics.shadow_findings
    assert (found["BANWORD"], found["HUMAN_CLAIM"]) == (2, 2)


async def test_a_call_cannot_switch_shadow_on(proxy):
    for call in (proxy.before(params=(params := {"persona": {"shadow": True}})), proxy.after("promo", params=params)):
        answer = (await call).json()
        assert (answer["action"], "shadow = true" in answer["blocked_reason"]) == ("BLOCKED", True)
