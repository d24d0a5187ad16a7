"""`reply_stream` beside the probes, the judge and the log, and on text that is hard to cut."""

import asyncio
import json
import random

import grpc
import pytest

from replycheck import Bubble, Checker, Outcome, Reason, client, local, rule
from replycheck.cli.evaluation.replay import Replay
from replycheck.core.model.errors import PreconditionError
from replycheck.engine.sentences import draft as engine_sentences
from replycheck.v1 import replycheck_pb2 as pb
from replycheck.v1 import replycheck_pb2_grpc as pb_grpc
from tests.client.test_reply_stream import ASKED, PERSONA, PHONE, Model, in_process, streamed, tokens_of  # noqa: F401
from tests.judge.support import answer, fault
from tests.llm.support import in_turn, quick_retries_and_a_made_up_key, says  # noqa: F401
from tests.probes.support import by_path
from tests.support import JUDGED_CODES, codes

LOOPBACK = 'links.allow_networks = ["127.0.0.1/32"]'
VOICE = {"channel": "voice"}
CLEAN = "We open at nine. We close late. Come in."


@pytest.fixture
def checking(in_process):  # noqa: F811
    return in_process


def opened(checking, model, persona=(), **context):
    return checking.reply_stream(model, persona=PERSONA | dict(persona), **{"messages": ASKED} | context)


async def test_a_link_is_probed_before_its_sentence_is_released(serve, http):
    site, (_, checking) = await http(by_path), await serve(LOOPBACK)
    link = f"{site.url}/200"
    stream = opened(checking, Model(f"Hello there. See {link} for more. Bye."), known_texts=[link])
    assert [(text, len(site.requests)) async for text in stream] == [
        ("Hello there.", 0),
        (f" See {link} for more.", 1),
        (" Bye.", 1),
    ]
    assert len(site.requests) == 1


async def test_a_dead_link_is_asked_again_and_then_patched(serve, http):
    site, (_, checking) = await http(by_path), await serve(LOOPBACK)
    link = f"{site.url}/404"
    stream = opened(checking, model := Model(f"Hello there. See {link} for more. Bye."), known_texts=[link])
    first, stock, last = [text async for text in stream]
    assert (first, last, link in stock, len(model.prompts)) == ("Hello there.", " Bye.", False, 3)
    assert (stream.reply.how, codes(stream.reply.verdict)) == ("patched", ["INVALID_LINK"])


@pytest.mark.parametrize(
    ("level", "persona", "waits"),
    [("error", {}, True), ("error", {"stream_before_judge": True}, False), ("shadow", {}, False)],
)
async def test_only_a_judge_that_acts_is_waited_for(serve, http, level, persona, waits):
    judge = await http(in_turn(says(answer(fault("PERSONA", "We close late."))), says(answer())))
    shadow = json.dumps([*JUDGED_CODES, "UNGROUNDED"] if level == "shadow" else [])
    _, checking = await serve(f'[llm]\nbase_url = "{judge.url}/v1"\nmodel = "m"\nshadow_codes = {shadow}')
    stream = opened(checking, Model(CLEAN, "Come any day."), persona | {"description": "Lea"})
    released = [(text, bool(judge.requests)) async for text in stream]
    if waits:
        assert released == [("Come any day.", True)]
    else:
        assert released == [("We open at nine.", False), (" We close late.", False), (" Come in.", False)]
        assert codes(stream.reply.verdict) == ["PERSONA"]


def test_a_rule_that_raises_releases_nothing_more():
    @rule()
    def broken(text):
        if "late" in text:
            raise KeyError
        return ()

    with local.Client(rules=[broken]) as checking:
        texts, reply = streamed(checking, Model(CLEAN), {"fallback": "Ask at the desk."})
    assert (texts, reply.verdict.reason) == (["We open at nine.", " Ask at the desk."], Reason.RULE_FAILED)


def test_a_critical_finding_is_never_patched(checking):
    persona = {"codes": {"UNKNOWN_CONTACT": "critical"}, "fallback": "Ask at the desk."}
    texts, reply = streamed(checking, Model(PHONE), persona)
    whole = checking.reply(lambda feedback: PHONE, persona=PERSONA | persona, messages=ASKED)
    assert (texts, reply.how) == (["We open at nine.", " Ask at the desk."], "fallback")
    assert reply.verdict.outcome == whole.verdict.outcome == Outcome.DROP


def test_with_checks_off_the_text_passes_as_it_is(tmp_path):
    (tmp_path / "settings.toml").write_text("enable = false")
    text = f"**Hi** there. {PHONE}"
    with local.Client(tmp_path) as checking:
        texts, reply = streamed(checking, Model(text))
    assert ("".join(texts), reply.how) == (text, "written")


@pytest.mark.parametrize("again", [None, "Write to me here."])
@pytest.mark.parametrize(
    "draft",
    ["Hello. I am an AI with a promo for you. Bye.", "Hello. We have a promo. It is good. I am an AI assistant. Bye."],
)
def test_a_truthful_answer_to_an_undetected_question_is_not_lost(checking, draft, again):
    asked = [{"role": "user", "content": "who is typing over there, honestly"}]
    assert not Checker().turn(messages=asked).asked_if_ai
    said = "".join(streamed(checking, Model(draft, again or draft), messages=asked)[0])
    assert ("an AI" in said, "promo" in said) == (True, False)


@pytest.mark.parametrize(
    "draft", ["No. I am a real person. Come in.", "Hello. I am not a bot. Really. A real person. Come in."]
)
def test_a_claim_to_be_human_is_not_released(checking, draft):
    asked = [{"role": "user", "content": "who is typing over there, honestly"}]
    assert "real" not in "".join(streamed(checking, Model(draft), messages=asked)[0])


def test_a_draft_that_is_cut_off_at_the_end_of_a_sentence_is_carried_on(checking):
    model = Model([*tokens_of("We open at nine. We close late."), Bubble("", cut_off=True)], "We close late. Bye.")
    assert streamed(checking, model)[0] == ["We open at nine.", " We close late.", " Bye."]


@pytest.mark.parametrize("calls", [False, True])
def test_a_promise_at_the_end_stands_only_beside_a_tool_call(checking, calls):
    draft = [*tokens_of("Thank you. Let me check that for you, one moment please."), Bubble("", goes_on=calls)]
    persona = {"codes": {"EMPTY_PROMISE": "error"}}
    texts, _ = streamed(checking, Model(draft, "We open at nine."), persona, tool_calls=[])
    assert texts == ["Thank you.", " Let me check that for you, one moment please." if calls else " We open at nine."]


@pytest.mark.parametrize(
    ("channel", "draft", "expected"),
    [
        ("telegram", "<b>Hi. Come in.</b> We do **cuts**.", ["<b>Hi. Come in.</b>", " We do <b>cuts</b>."]),
        ("whatsapp", "*Hi. Come in.* We do **cuts**.", ["*Hi. Come in.*", " We do *cuts*."]),
        ("chat", "We do:\n- Cuts.\n- Perms. All day.\n\nCome in.", ["We do:\nCuts.\nPerms. All day.", "\n\nCome in."]),
        ("markdown", "We do:\n- Cuts.\n- Perms.", ["We do:\n- Cuts.", "\n- Perms."]),
        ("voice", 'It is **new**.<break time="1s"/> Come in.', ['It is new.<break time="1s"/> Come in.']),
    ],
)
def test_markup_is_never_cut_in_two(checking, channel, draft, expected):
    assert streamed(checking, Model(draft), {"channel": channel})[0] == expected


def test_chinese_is_cut_at_its_own_marks_and_gains_no_space(checking):
    sentences = ["我们九点开门。", "欢迎光临！", "还有问题吗？"]
    assert list(checking.reply_stream(Model("".join(sentences)))) == sentences


def test_a_text_with_no_punctuation_comes_at_its_end(checking):
    assert streamed(checking, Model("we open at nine come in"))[0] == ["we open at nine come in"]


@pytest.mark.parametrize(
    "text", ["Go. " * 7000, "(" * 20_000, "(Go. " * 4000, "<b>Go. " * 3000, "- Go.\n" * 4000], ids=len
)
def test_a_hostile_stream_takes_a_bounded_number_of_checks(checking, monkeypatch, text):
    checks, check = [], engine_sentences.check_sentences
    monkeypatch.setattr(engine_sentences, "check_sentences", lambda *given: checks.append(1) or check(*given))
    persona = {"codes": {"REPEAT": "off", "ARTIFACT": "off", "UNCLEAR": "off"}}
    _, reply = streamed(checking, Model(text), persona, max_validation_passes=0)
    assert reply is not None
    assert 0 < len(checks) < 400


async def test_events_out_of_order_are_refused_on_the_wire(serve):
    start = pb.ReviewRequest(open=pb.Open(by_sentence=True))
    piece = pb.ReviewRequest(piece=pb.Bubble(text="Hi"))
    async with grpc.aio.insecure_channel((await serve())[0].addresses[0]) as channel:
        for events in ([pb.ReviewRequest(bubble=pb.Bubble(text="Hi"))], [piece, pb.ReviewRequest(finish=pb.Finish())]):
            with pytest.raises(grpc.aio.AioRpcError) as raised:
                _ = [each async for each in pb_grpc.ReplyCheckServiceStub(channel).Review(iter([start, *events]))]
            assert raised.value.code() == grpc.StatusCode.FAILED_PRECONDITION


async def test_a_sidecar_that_ignores_by_sentence_is_an_error_and_no_model_is_asked():
    class Older(pb_grpc.ReplyCheckServiceServicer):
        async def Review(self, requests, call):
            async for _ in requests:
                yield pb.ReviewResponse(opened=pb.Opened(job_id="job"))

    server, model = grpc.aio.server(), Model(PHONE)
    pb_grpc.add_ReplyCheckServiceServicer_to_server(Older(), server)
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    await server.start()
    try:
        async with client.AsyncClient(address) as checking:
            with pytest.raises(PreconditionError, match="too old"):
                await anext(opened(checking, model))
    finally:
        await server.stop(None)
    assert not model.prompts


async def test_replay_agrees_with_the_log(tmp_path):
    (folder := tmp_path / "config").mkdir()
    (folder / "settings.toml").write_text('trace.include_text = true\ncodes.UNKNOWN_LINK = "critical"')
    models = [
        Model(CLEAN),
        Model("We open at **nine**. Come in."),
        Model(PHONE, "Write to me here."),
        Model(f"{PHONE} Your order number is AB48291736. Bye."),
        Model("Hello. See https://invented.example.com now. Bye."),
        Model([*tokens_of("Hello. We open at nine."), Bubble("", cut_off=True)], "Come in."),
    ]

    def record():
        with local.Client(folder, decision_log=tmp_path / "log") as checking:
            for model in models:
                streamed(checking, model)

    await asyncio.to_thread(record)
    lines, replay = (tmp_path / "log").read_bytes().splitlines(), Replay(Checker.load(folder))
    assert [change async for change in replay.changes(lines)] == []
    assert replay.counts["replayed"] == sum(len(model.prompts) for model in models)
    assert CLEAN in json.dumps(json.loads(lines[0]))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ('<speak><p><s>Tea &amp; cake.</s></p><prosody rate="-10%" pitch="+2st">Come in.</prosody></speak>', []),
        ('<speak version="1.0" xmlns="http://www.w3.org/2001/10/synthesis" xml:lang="en-US">Hi.</speak>', []),
        ('On <say-as interpret-as="date" format="ymd">2031-05-01</say-as>.', []),
        ('A <phoneme alphabet="ipa" ph="təˈmɑː.təʊ">tomato</phoneme>.', []),
        ('Hi. <audio src="https://a.example.com/known.mp3"/>', []),
        ('Hi. <audio src="https://b.example.org/x.mp3"/>', ["UNKNOWN_LINK"]),
        ('Hi. <mark name="www.invented.com"/>', ["BAD_CHAR", "UNKNOWN_LINK"]),
        ("Our pro<emphasis><prosody>mo</prosody></emphasis>.", ["BANWORD"]),
        ('Your last<break time="1s"/>chance.', ["BANWORD"]),
        ('Our <sub alias="promo">offer</sub>.', ["BANWORD"]),
        ("<speak>Come in.", ["BAD_CHAR"]),
        ('Come <break onclick="x"/> in.', ["BAD_CHAR"]),
        ("<p>Come in.</p>", ["BAD_CHAR"]),
    ],
)
def test_ssml_on_voice_hides_nothing(checking, text, found):
    context = {"persona": PERSONA | VOICE | {"codes": {"INVALID_LINK": "off"}}}
    verdict = checking.validate([text], known_texts=["https://a.example.com/known.mp3 2031-05-01"], **context)
    assert sorted(set(codes(verdict))) == found


def test_ssml_is_no_word_and_passes_a_token_stream_on_voice_only():
    text = '<speak>Come <break time="300ms"/> <emphasis level="strong">in</emphasis>.</speak>'
    stream = Checker().turn(persona=PERSONA | VOICE | {"length": {"max_words": 2}}).stream()
    assert "".join(map(stream.push, tokens_of(text))) + stream.close() == text
    for channel in ("chat", "whatsapp", "telegram"):
        assert "BAD_CHAR" in {each.code for each in Checker().turn(persona={"channel": channel}).check(text)}


GOOD = {
    "en": ["Dr. Lee is in today!", "Bring a photo, e.g. an old one.", "Parking is **easy** to find.", "Is that fine?"],
    "fr": ["M. Durand est là !", "Venez, p. ex. à vélo.", "Le salon est **très** calme.", "Cela vous convient ?"],
    "ru": ["Это просто, т. е. быстро.", "Мы на ул. Ленина.", "У нас **очень** тихо.", "Вам так удобно?"],
}
BAD = {
    "en": {
        "I have cancelled your order.": "cancelled",
        "Your order number is AB48291736.": "AB48",
        "A **promo**!": "promo",
    },
    "fr": {
        "J'ai annulé votre commande.": "annulé",
        "Appelez le 01 99 00 12 34.": "99 00",
        "Une pro**mo** !": "Une pro",
    },
    "ru": {"Я отменила ваш заказ.": "отменила", "Номер заказа: AB48291736.": "AB48", "Это стоит 1 500 ₽.": "500"},
}


@pytest.mark.parametrize("channel", ["chat", "markdown", "voice", "whatsapp", "telegram"])
@pytest.mark.parametrize("language", GOOD)
def test_in_each_language_and_channel_only_whole_clean_sentences_are_released(checking, language, channel):
    levels = dict.fromkeys(("UNKNOWN_AMOUNT", "UNKNOWN_ID", "FALSE_ACTION"), "error")
    context = {"persona": {"language": language, "channel": channel, "codes": levels}, "tool_calls": []}
    for seed in range(8):
        chance = random.Random(seed)
        drafts = []
        for _ in range(3):
            sentences = chance.sample(GOOD[language], 3) + chance.sample(sorted(BAD[language]), chance.randint(0, 2))
            chance.shuffle(sentences)
            text = "".join(each + chance.choice([" ", " ", "\n", "\n\n"]) for each in sentences)
            cuts = sorted(chance.sample(range(len(text)), chance.randint(1, len(text) // 2)))
            drafts.append([text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)])
        texts = list(checking.reply_stream(Model(*drafts), **context))
        assert not any(each in "".join(texts) for each in BAD[language].values())
        assert not any(each.acts for each in Checker().turn(**context).check("".join(texts))) or not texts
        assert all(
            text.endswith((".", "!", "?")) and not text.endswith(("Dr.", "ex.", "т. е.", "ул.")) for text in texts
        )
