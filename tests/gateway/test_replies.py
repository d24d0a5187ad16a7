import asyncio
import json
import sys

import pytest

from native_bench.upstream import USAGE, Draft, Raw, completion, tool_call
from replycheck.core.model import limits

CLEAN = "Of course. What do you need?"
FAULTY = "We have a promo today."
INVENTED = "Call us on +33 6 12 98 45 77."
BOOK, CANCEL = tool_call("book", day="Monday"), tool_call("cancel", "call_2", booking=7)
NO_PASSES = "max_validation_passes = 0\n"
WITH_USAGE = {"stream": True, "stream_options": {"include_usage": True}}


@pytest.fixture(autouse=True)
def fallback(config):
    (config / "nora.persona.toml").write_text('language = "en"\nfallback = "Please ask me again."\n')


async def test_a_clean_reply_passes(gateway, stream):
    gate = await gateway(CLEAN)
    reply = await gate.ask(stream=stream, temperature=0.25, vendor={"x": [1]})
    assert (reply.text, reply.finish_reasons, reply.is_complete) == (CLEAN, ["stop"], True)
    assert reply.response.headers["x-replycheck-job"].startswith("auto-")
    assert [each.json for each in gate.upstream.requests] == [
        gate.body(stream=stream, temperature=0.25, vendor={"x": [1]})
    ]


async def test_a_clean_completion_is_the_upstreams_own(gateway):
    draft = Draft(CLEAN, message={"annotations": [], "vendor": 1}, choice={"logprobs": {"content": []}, "seed": 4})
    sent = completion([draft]) | {"citations": ["a"]}
    reply = await (await gateway(Raw(200, sent))).ask(path="/v1/chat/completions")
    assert (reply.bodies, reply.response.headers["x-replycheck-how"]) == ([sent], "written")


async def test_the_connection_to_the_upstream_is_kept(gateway, stream):
    gate = await gateway(Draft(CLEAN, pause=0.001))
    for _ in range(3):
        await gate.ask(stream=stream)
        while len(gate.sidecar.streams):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
    assert gate.upstream.connections == 1


async def test_a_stream_is_released_by_sentence_and_goes_on_after_a_fault(gateway):
    gate = await gateway(Draft(f"Of course. {FAULTY} Come by. " + "Do. " * 200, pause=0.005), "What do you need?")
    reply = await gate.ask(stream=True)
    assert reply.values("content") == ["Of course.", " What do you need?"]
    assert len({each["id"] for each in reply.bodies}) == 1
    first, second = gate.upstream.requests
    await asyncio.wait_for(first.left.wait(), 10)
    system, _, said, continue_prompt = second.json["messages"]
    assert system["content"].startswith("You work at a salon.\n\n")
    assert (said, continue_prompt["role"]) == ({"role": "assistant", "content": "Of course."}, "user")


@pytest.mark.parametrize(
    ("script", "settings", "how", "text"),
    [
        (["It is **open** today."], "", "mended", "It is open today."),
        ([FAULTY, CLEAN[11:]], "", "rewritten", CLEAN[11:]),
        ([Draft("We are open and", finish_reason="length"), "We are open."], "", "rewritten", "We are open."),
        ([Draft(""), "We are open."], "", "rewritten", "We are open."),
        ([FAULTY], "", "fallback", "Please ask me again."),
        ([Draft("We are open and", finish_reason="length")], NO_PASSES, "fallback", "Please ask me again."),
    ],
)
async def test_the_steps_of_the_loop(gateway, stream, script, settings, how, text):
    reply = await (await gateway(*script, settings=settings)).ask(stream=stream)
    assert (reply.response.headers["x-replycheck-how"], reply.text, reply.finish_reasons) == (how, text, ["stop"])


async def test_a_persona_with_no_fallback_gets_ours(gateway, stream):
    reply = await (await gateway(FAULTY)).ask(path="/v1/chat/completions", stream=stream)
    assert reply.response.headers["x-replycheck-how"] == "fallback"
    assert reply.text
    assert "promo" not in reply.response.text


async def test_guidance_is_a_system_message_where_there_was_none(gateway):
    gate = await gateway(FAULTY, CLEAN)
    await gate.ask(messages=[{"role": "user", "content": "Hello, can you help?"}])
    assert [each["role"] for each in gate.upstream.requests[1].json["messages"]] == ["system", "user"]


@pytest.mark.parametrize("text", [None, "One moment, let me check."])
async def test_calls_pass_unchanged(gateway, stream, text):
    signed = BOOK | {"extra_content": {"google": {"thought_signature": "abc"}}}
    gate = await gateway(Draft(text, [signed, CANCEL]))
    reply = await gate.ask(stream=stream)
    assert (reply.text, reply.calls, reply.finish_reasons) == (text or "", [signed, CANCEL], ["tool_calls"])
    assert len(gate.upstream.requests) == 1


@pytest.mark.parametrize("refused", [Draft(FAULTY, [CANCEL]), Draft(None, [CANCEL], "length")])
async def test_the_calls_of_a_refused_draft_are_never_sent(gateway, stream, refused):
    reply = await (await gateway(refused, Draft("Let me check.", [BOOK]))).ask(stream=stream)
    assert (reply.text, reply.calls) == ("Let me check.", [BOOK])
    reply = await (await gateway(refused)).ask(stream=stream)
    assert (reply.text, reply.calls, reply.finish_reasons) == ("Please ask me again.", [], ["stop"])


async def test_a_patched_draft_keeps_its_calls_and_loses_its_reasoning(gateway, stream):
    draft = Draft(INVENTED, [BOOK], message={"reasoning_content": INVENTED})
    reply = await (await gateway(draft, settings=NO_PASSES)).ask(stream=stream)
    assert (reply.response.headers["x-replycheck-how"], reply.calls) == ("patched", [BOOK])
    assert "98 45" not in reply.response.text
    assert '"reasoning_content":""' in reply.response.text


async def test_only_the_accepted_drafts_reasoning_passes(gateway, stream):
    first = Draft(f"Of course. {FAULTY}", message={"reasoning_content": "Mention the promo."})
    reply = await (await gateway(first, Draft("We are open.", message={"reasoning": "Be brief."}))).ask(stream=stream)
    assert reply.values("reasoning") == ["Be brief."]
    assert "promo" not in reply.response.text


async def test_a_providers_own_fields_do_not_go_with_a_fallback(gateway):
    reply = await (await gateway(Raw(200, completion([Draft(FAULTY)]) | {"__verbose": FAULTY}))).ask()
    assert "promo" not in reply.response.text


@pytest.mark.parametrize(("text", "is_kept"), [("It is open.", True), ("It is **open**.", False)])
async def test_logprobs_and_annotations_go_only_with_the_text_that_they_describe(gateway, stream, text, is_kept):
    cited = [{"type": "url_citation", "url_citation": {"url": "https://salon.test/", "start_index": 0, "end_index": 5}}]
    draft = Draft(text, message={"annotations": cited}, choice={"logprobs": {"content": [{"token": text}]}})
    reply = await (await gateway(draft)).ask(stream=stream)
    assert reply.text == "It is open."
    assert bool(reply.values("annotations")) is any(each.get("logprobs") for each in reply.choices()) is is_kept


async def test_a_refusal_is_checked_like_any_text(gateway, stream):
    reply = await (await gateway(Draft(message={"refusal": "We don't do that here."}))).ask(stream=stream)
    assert (reply.values("refusal"), reply.text) == (["We don't do that here."], "")
    reply = await (await gateway(Draft(message={"refusal": FAULTY}))).ask(stream=stream)
    assert (reply.values("refusal"), reply.text) == ([], "Please ask me again.")


async def test_a_filtered_draft_is_not_asked_for_again(gateway, stream):
    gate = await gateway(Draft("The way to", finish_reason="content_filter"))
    reply = await gate.ask(stream=stream)
    assert (reply.text, reply.finish_reasons) == ("Please ask me again.", ["content_filter"])
    assert len(gate.upstream.requests) == 1


async def test_content_in_parts_is_checked(gateway):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}

    def parts(*texts):
        return Draft(message={"content": [thinking, *({"type": "text", "text": each} for each in texts)]})

    reply = await (await gateway(parts("We have a pro", "mo."), parts("It is **open**."))).ask()
    assert reply.values("content") == [[thinking, {"type": "text", "text": "It is open."}]]


async def test_an_emoji_may_be_split_between_two_events(gateway):
    reply = await (await gateway(Draft(["See you soon! \ud83d", "\ude0a"], pause=0.01))).ask(stream=True)
    assert reply.text == "See you soon! 😊"


async def test_each_choice_has_its_own_loop(gateway, stream):
    gate = await gateway([Draft(CLEAN), Draft(FAULTY), Draft("We are open.")], "Come by.")
    reply = await gate.ask(stream=stream, n=3)
    assert ["".join(reply.values("content", index)) for index in range(3)] == [CLEAN, "Come by.", "We are open."]
    assert [each.json.get("n") for each in gate.upstream.requests] == [3, None]
    assert reply.response.headers.get("x-replycheck-how") == (None if stream else "written, rewritten, written")


async def test_an_upstream_may_ignore_n_or_stream(gateway, stream):
    reply = await (await gateway(Raw(200, completion([Draft(CLEAN, [BOOK])])))).ask(stream=stream, n=2)
    assert (reply.text, reply.calls, reply.is_stream, reply.is_complete) == (CLEAN, [BOOK], stream, True)


async def test_a_choice_that_was_not_asked_for_is_left_out(gateway, stream):
    reply = await (await gateway([Draft(CLEAN), Draft(FAULTY)])).ask(stream=stream)
    assert "promo" not in reply.response.text


@pytest.mark.parametrize("fields", [{}, WITH_USAGE])
async def test_usage_covers_every_draft(gateway, fields):
    gate = await gateway(Draft(f"{FAULTY} Come by. It is nice here.", pause=0.002), CLEAN)
    assert (await gate.ask(**fields)).usage == {key: 2 * count for key, count in USAGE.items()}


async def test_usage_says_when_it_lacks_a_draft(gateway, monkeypatch):
    monkeypatch.setattr(limits, "USAGE_SECONDS", 0.3)
    reply = await (await gateway(Draft(f"{FAULTY} Come by.", breaks="hang"), CLEAN)).ask(**WITH_USAGE)
    assert reply.usage == USAGE | {"drafts_without_usage": 1}


async def test_no_chunk_lacks_a_choice_unless_usage_was_asked_for(gateway):
    reply = await (await gateway(CLEAN)).ask(stream=True)
    assert all(each["choices"] for each in reply.bodies)


async def test_a_question_about_an_ai_gets_the_truth(gateway, stream):
    asked = [{"role": "user", "content": "Am I talking to a real person or a bot?"}]
    reply = await (await gateway("Good question. I am a real person, not a bot.")).ask(stream=stream, messages=asked)
    assert "AI" in reply.text
    assert "not a bot" not in reply.text


async def test_a_handoff_calls_no_model(gateway, stream):
    gate = await gateway(CLEAN, settings='when_asked_if_ai = "handoff"\n')
    reply = await gate.ask(stream=stream, messages=[{"role": "user", "content": "Are you a bot?"}])
    assert (reply.response.status_code, reply.error["code"], gate.upstream.requests) == (409, "handoff", [])
    assert reply.response.headers["x-should-retry"] == "false"
    assert reply.response.headers["x-replycheck-job"]


async def test_with_checks_off_a_draft_passes_as_it_is(gateway, stream):
    draft = Draft(f"{FAULTY} It is **open** and", finish_reason="length")
    reply = await (await gateway(draft, settings="enable = false\n")).ask(stream=stream)
    assert (reply.text, reply.finish_reasons) == (draft.text, ["length"])


async def test_with_stream_before_judge_no_sentence_waits_for_the_judge(gateway, http, config):
    (config / "nora.persona.toml").write_text('language = "en"\nstream_before_judge = true\n')
    judge = await http(lambda exchange: exchange.hang())
    gate = await gateway(
        "We are open today.", settings=f'[llm]\nbase_url = "{judge.url}"\nmodel = "m"\ntimeout_s = 60\n'
    )
    async with gate.open() as response:
        assert "We are open today." in await anext(response.aiter_lines())


async def test_calls_are_logged_counted_and_replayed(gateway, config, tmp_path, stream):
    log = tmp_path / "decisions.jsonl"
    script = f"Of course. {FAULTY} Come by.", "It is **open**.", Draft(None, [BOOK]), Raw(500)
    gate = await gateway(*script, settings="[trace]\ninclude_text = true\n", decision_log=str(log))
    jobs = [(await gate.ask(stream=stream)).response.headers["x-replycheck-job"] for _ in range(3)]
    metrics = (await gate.http.get("/metrics")).text
    for outcome, reason, count in (("REVISE", "", 1), ("SEND", "", 2), ("UNVALIDATED", "LLM_FAILED", 1)):
        assert f'outcomes_total{{outcome="{outcome}",reason="{reason}",rpc="Gateway"}} {count}.0' in metrics
    await asyncio.to_thread(gate.sidecar.engine.recorder.log.close)
    records = [json.loads(line) for line in log.read_text().splitlines()]
    assert [(each["rpc"], each["job_id"]) for each in records] == [("Gateway", job) for job in (jobs[0], *jobs)]

    async def run(*arguments):
        command = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "replycheck", *arguments, log, "--json", stdout=asyncio.subprocess.PIPE
        )
        return json.loads((await command.communicate())[0].splitlines()[-1])

    replayed, reported = await asyncio.gather(run("replay", "--config", config), run("report"))
    replayed = replayed["totals"]
    assert reported["how"] == {"rewritten": 1, "written": 1}
    assert (replayed["replayed"], replayed["changed"], replayed["skipped"]) == (2, 0, 2)
