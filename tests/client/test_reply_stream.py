"""`reply_stream`: whole sentences, each checked before it is released, through every client."""

import asyncio
import random
import re

import pytest

from replycheck import Bubble, Checker, InvalidInputError, Outcome, client, local
from replycheck.core.text.sentence_buffer import SentenceBuffer
from replycheck.core.text.sentences import sentence_spans

ASKED = [{"role": "system", "content": "You help at a salon."}, {"role": "user", "content": "When are you open?"}]
PERSONA = {"language": "en", "disclosed": True}
PHONE = "We open at nine. You can call us on 020 7946 0123. See you soon."


def tokens_of(text):
    return re.findall(r"\s*\S{1,4}|\s+", text)


class Model:
    """It writes its drafts in turn, the last one again and again, and notes what it was sent and how far it got."""

    def __init__(self, *drafts):
        self.drafts, self.prompts, self.written, self.closed = drafts, [], [], 0

    def __call__(self, feedback, messages):
        draft = self.drafts[min(len(self.prompts), len(self.drafts) - 1)]
        self.prompts.append(list(messages))
        self.written.append("")
        try:
            for token in tokens_of(draft) if isinstance(draft, str) else draft:
                self.written[-1] += token if isinstance(token, str) else ""
                yield token
        finally:
            self.closed += 1


@pytest.fixture(scope="module")
def in_process(tmp_path_factory):
    folder = tmp_path_factory.mktemp("config")
    (folder / "house.banwords.txt").write_text("promo\nlast chance\n")
    with local.Client(folder) as each:
        yield each


def streamed(checking, model, persona=(), **context):
    stream = checking.reply_stream(model, persona=PERSONA | dict(persona), **{"messages": ASKED} | context)
    return list(stream), stream.reply


@pytest.mark.parametrize(
    "sentences",
    [
        ["It costs 3.50 € with Dr. Lee.", " Shall I go on?"],
        ["See https://a.example.com/x.html?id=2.", " It has more."],
        ["Voyez M. Durand, p. ex. demain.", " Ça vous va ?", " Dites-le-moi !"],
        ["Это дорого, т. е. не для всех.", " Мы на ул. Ленина, д. 5.", " Ждём!"],
        ["We have:\n1. Cuts.", "\n2. Colours.", "\n\nWhich one?"],
        ["Sure! 😊", " Come in."],
        ["Sure :) come in.", " Bye."],
        ["**Good news. It is open.**", " Come in."],
        ['She said "Wait. Not yet." and left.', " Odd."],
        ["Look:\n```\na. B\nc. D\n```", "\nThat is all."],
        ["| a | b |\n|---|---|\n| c | d |", "\n\nThat is all."],
        ["<think>They ask. I answer.</think> We are open.", " Come in."],
        ["<speak>Hello. <break time='1s'/> Come in.</speak>"],
        ["We are open on\nmost days.", " Come in."],
    ],
)
@pytest.mark.parametrize("size", [1, 3, 1000])
def test_sentences_end_in_the_same_places_however_the_text_is_split(sentences, size):
    text, buffer, taken = "".join(sentences), SentenceBuffer(), []
    for start in range(0, len(text), size):
        if buffer.push(text[start : start + size]):
            ends = buffer.ends()
            taken += [buffer.take(end - before) for before, end in zip([0, *ends], ends, strict=False)]
    assert [*taken, buffer.text] == sentences


def test_a_clean_reply_is_released_sentence_by_sentence_as_it_is_written(in_process):
    model = Model("We open at nine. We close late, and we are glad to see you. Come in!")
    stream = in_process.reply_stream(model, persona=PERSONA, messages=ASKED)
    assert (next(stream), model.written) == ("We open at nine.", ["We open at nine. We"])
    assert list(stream) == [" We close late, and we are glad to see you.", " Come in!"]
    assert (stream.reply.how, stream.reply.text) == ("written", model.drafts[0])


def test_after_a_fault_the_model_is_stopped_and_asked_to_go_on(in_process):
    model = Model(PHONE, "Just write to me here.")
    texts, reply = streamed(in_process, model)
    assert texts == ["We open at nine.", " Just write to me here."]
    assert (reply.how, model.closed) == ("rewritten", 2)
    assert "soon" not in model.written[0]
    system, _, said, continue_prompt = model.prompts[1]
    assert "no phone number" in system["content"]
    assert said == {"role": "assistant", "content": "We open at nine."}
    assert (continue_prompt["role"], "7946" in str(model.prompts[1])) == ("user", False)


def test_what_a_model_says_again_is_not_released_again(in_process):
    texts, _ = streamed(in_process, Model(PHONE, "We open at nine! Just write to me here."))
    assert texts == ["We open at nine.", " Just write to me here."]


def test_with_no_pass_left_the_sentence_is_patched_and_the_rest_follows(in_process):
    texts, reply = streamed(in_process, Model(PHONE))
    assert "".join(texts) == "We open at nine. I don't have a phone number for that, but I can help here. See you soon."
    assert (reply.how, reply.text, reply.verdict.findings[0].code) == ("patched", "".join(texts), "UNKNOWN_CONTACT")


def test_a_model_that_adds_nothing_has_its_refused_sentence_patched(in_process):
    texts, reply = streamed(in_process, Model(PHONE, ""))
    assert (texts[1:], reply.how) == ([" I don't have a phone number for that, but I can help here."], "patched")


@pytest.mark.parametrize(
    ("fallback", "rest", "how"), [("Ask at the desk.", [" Ask at the desk."], "fallback"), ("", [], "")]
)
def test_a_fault_with_no_stock_sentence_ends_in_the_fallback(in_process, fallback, rest, how):
    texts, reply = streamed(in_process, Model("We open at nine. Try our promo. Bye."), {"fallback": fallback})
    assert (texts, reply.how) == (["We open at nine.", *rest], how)


def test_an_emoji_or_markup_on_voice_is_mended_and_ends_nothing(in_process):
    model = Model("Sure! 😊 We open at **nine**. Come in.")
    texts, reply = streamed(in_process, model, {"channel": "voice"})
    assert (texts, reply.how, len(model.prompts)) == (["Sure!", " We open at nine.", " Come in."], "mended", 1)


def test_ssml_is_no_fault_on_voice(in_process):
    text = '<speak>We open at nine.<break time="300ms"/> Say <say-as interpret-as="characters">OK</say-as>.</speak>'
    texts, reply = streamed(in_process, Model(text), {"channel": "voice"})
    assert ("".join(texts), reply.how) == (text, "written")


def test_a_quota_counts_across_sentences(in_process):
    texts, _ = streamed(in_process, Model("Hello there 😊. Come in 🎉. Bye."), {"emoji": {"per_message": 1}})
    assert "".join(texts) == "Hello there 😊. Come in. Bye."


def test_each_sentence_is_judged_for_its_language(in_process):
    english = "We are open all week, and you can come in at any time that you like."
    texts, _ = streamed(in_process, Model(f"{english} Nous sommes ouverts tous les jours de la semaine. Bye.", "Bye."))
    assert texts == [english, " Bye."]


def test_a_reply_that_grows_too_long_ends_after_its_last_whole_sentence(in_process):
    persona = {"length": {"max_words": 6}, "fallback": "Ask at the desk."}
    texts, reply = streamed(in_process, Model("We open at nine. We are glad to see you."), persona)
    assert (texts, reply.how) == (["We open at nine."], "patched")


def test_a_minimum_length_holds_the_first_sentence_and_costs_no_pass(in_process):
    texts, reply = streamed(in_process, Model("Sure. We open at nine. Come in."), {"length": {"min_words": 4}})
    assert (texts, reply.how) == (["Sure. We open at nine.", " Come in."], "written")


def test_half_a_sentence_is_never_released(in_process):
    model = Model([*tokens_of("We open at nine. You can come"), Bubble("", cut_off=True)], "Come any day.")
    assert streamed(in_process, model)[0] == ["We open at nine.", " Come any day."]


def test_a_model_that_never_ends_is_stopped(in_process):
    model = Model(iter(lambda: " and on", None), "We open at nine.")
    assert streamed(in_process, model)[0] == ["We open at nine."]


def test_an_answer_about_being_an_ai_is_checked_whole(in_process):
    model = Model("Yes. Just kidding, I am a real person.")
    texts, reply = streamed(in_process, model, messages=[{"role": "user", "content": "Are you a bot?"}])
    assert (texts, reply.how) == (["I'm an AI assistant."], "fallback")


def test_a_handoff_asks_no_model(in_process):
    model, asked = Model("Hi."), [{"role": "user", "content": "Are you a bot?"}]
    texts, reply = streamed(in_process, model, {"when_asked_if_ai": "handoff"}, messages=asked)
    assert (texts, model.prompts, reply.verdict.outcome) == ([], [], Outcome.HANDOFF)


def test_a_tool_that_write_runs_vouches_for_its_result(in_process):
    def write(feedback, messages):
        yield "Let me see. "
        call = {"id": "c", "type": "function", "function": {"name": "contacts", "arguments": "{}"}}
        messages += [{"role": "assistant", "tool_calls": [call]}]
        messages += [{"role": "tool", "tool_call_id": "c", "content": "Phone: 020 7946 0123"}]
        yield from tokens_of("Call us on 020 7946 0123. Bye.")

    texts, reply = streamed(in_process, write)
    assert ("".join(texts), reply.how) == ("Let me see. Call us on 020 7946 0123. Bye.", "written")


def test_a_write_with_one_parameter_is_told_what_was_said(in_process):
    feedbacks = []

    def write(feedback):
        feedbacks.append(feedback)
        return "Write to me here." if feedback else PHONE

    assert streamed(in_process, write)[0] == ["We open at nine.", " Write to me here."]
    assert feedbacks[1].endswith('\n"We open at nine."')


def test_closing_the_stream_stops_the_model(in_process):
    model = Model("We open at nine. We close late. Come in.")
    stream = in_process.reply_stream(model, persona=PERSONA)
    next(stream)
    stream.close()
    assert (model.closed, stream.reply) == (1, None)


def test_a_token_that_is_no_text_is_refused(in_process):
    with pytest.raises(InvalidInputError, match="a token is text"):
        streamed(in_process, lambda feedback: [{"delta": "Hi"}])


async def test_the_other_clients_release_the_same(serve):
    expected = ["We open at nine.", " Just write to me here."], "rewritten"
    address = (await serve())[0].addresses[0]

    def blocking():
        with client.Client(address) as checking:
            texts, reply = streamed(checking, Model(PHONE, "Just write to me here."))
        return texts, reply.how

    assert await asyncio.to_thread(blocking) == expected
    for checking in (client.AsyncClient(address), local.AsyncClient()):
        model = Model(PHONE, "Just write to me here.")

        async def write(feedback, messages, model=model):
            for token in model(feedback, messages):
                yield token

        async with checking:
            stream = checking.reply_stream(write, persona=PERSONA, messages=ASKED)
            assert ([text async for text in stream], stream.reply.how) == expected


GOOD = [
    "We open at nine.",
    "Dr. Lee is in today!",
    "Would you like a cut, e.g. a short one?",
    "The salon (it is small. Very small) is upstairs.",
    "Bring a photo if you have one.",
    "Parking is easy to find.",
    "That is no trouble at all.",
]
BAD = {
    "Ask about our promo today.": "promo",
    "This is your last chance to come.": "last chance",
    "You can call us on 020 7946 0123.": "7946",
    "Book at https://invented.example.com/book now.": "invented",
    "Write to desk@invented.example.com for more.": "desk@",
    "Dear [CUSTOMER_NAME], come in.": "CUSTOMER",
}


@pytest.mark.parametrize("seed", range(60))
def test_no_character_of_a_fault_is_released_and_only_whole_sentences_are(in_process, seed):
    chance = random.Random(seed)

    def draft():
        sentences = chance.sample(GOOD, chance.randint(1, 4)) + chance.sample(sorted(BAD), chance.randint(0, 2))
        chance.shuffle(sentences)
        text = "".join(each + chance.choice([" ", " ", "\n", "\n\n"]) for each in sentences)
        cuts = sorted(chance.sample(range(len(text)), chance.randint(1, len(text) // 2)))
        return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]

    fallback = "Ask at the desk."
    texts, reply = streamed(in_process, Model(*(draft() for _ in range(5))), {"fallback": fallback})
    released = "".join(texts)
    assert reply.text == released != ""
    assert not any(fault in released for fault in BAD.values())
    assert not any(each.acts for each in Checker().turn(persona=PERSONA, messages=ASKED).check(released))
    rest = released
    for sentence in (*GOOD, fallback):
        rest = rest.replace(sentence, "")
    assert all(rest[start:end].startswith("I don't have") for start, end in sentence_spans(rest))
    assert all(text.endswith((".", "!", "?")) for text in texts)
