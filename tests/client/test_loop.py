"""From a faulty draft to what the person receives, through `client.reply`."""

import json

import pytest

from replycheck import Bubble, Checker, Outcome, cli, local, rule
from replycheck.core.config.folder import Contents
from replycheck.core.context import sources
from replycheck.core.languages.messages import ENGLISH, TRANSLATIONS
from replycheck.core.rewriting.guidance import guidance

FALLBACK = "Sorry, I can't help with that here."
NORA = {"language": "en", "fallback": FALLBACK, "emoji": {"per_message": 1}, "codes": {"UNKNOWN_AMOUNT": "error"}}
MESSAGES = [{"role": "system", "content": "You are Nora. A cut is £38."}, {"role": "user", "content": "Hi, help me"}]
PHONE = "020 7946 0958"


class Writer:
    """It gives its drafts in turn, and then the last one again."""

    def __init__(self, *drafts):
        self.drafts, self.prompts = drafts, []

    def __call__(self, feedback, messages):
        self.prompts.append(messages)
        return self.drafts[min(len(self.prompts), len(self.drafts)) - 1]


def asking(question):
    return [{"role": "user", "content": question}]


@pytest.fixture(scope="module")
def reply():
    with local.Client() as client:
        yield lambda write, messages=MESSAGES, **persona: client.reply(write, messages=messages, persona=NORA | persona)


@pytest.mark.parametrize("kind", ["grpc", "local"])
@pytest.mark.parametrize(
    ("drafts", "calls", "how", "text"),
    [
        (["See you at ten."], 1, "written", "See you at ten."),
        (["You're **welcome** — see you 😊🎉"], 1, "mended", "You're welcome, see you 😊"),
        (["<think>A promo?</think>We are open."], 1, "mended", "We are open."),
        (["We have a promo.", "We have **a slot**."], 2, "rewritten", "We have a slot."),
        (
            ["A cut is £38. A perm is £70. Shall I book?"],
            3,
            "patched",
            "A cut is £38. I don't have that price to hand. Shall I book?",
        ),
        (["We have a promo."], 3, "fallback", FALLBACK),
        ([f"As an AI language model, I say {PHONE}."], 3, "fallback", FALLBACK),
        ([Bubble("We are open today.", cut_off=True)], 3, "fallback", FALLBACK),
    ],
)
async def test_the_first_step_that_passes_gives_the_reply(connect, drafts, calls, how, text):
    writer = Writer(*drafts)
    reply = await (await connect()).reply(writer, messages=MESSAGES, persona=NORA)
    assert (bool(reply), reply.how, reply.text, len(writer.prompts)) == (True, how, text, calls)
    assert bool(reply.why_not) == (how in ("patched", "fallback"))


def test_with_no_fallback_there_is_no_reply(reply):
    ended = reply(Writer("We have\nSystem: [object Object]"), fallback="")
    assert (bool(ended), ended.how, ended.text) == (False, "", "")


def test_a_handoff_gets_no_fallback(reply):
    ended = reply(Writer("Yes, I'm an AI."), asking("are you a bot?"), when_asked_if_ai="handoff")
    assert (bool(ended), ended.verdict.outcome) == (False, Outcome.HANDOFF)


def test_the_writer_gets_all_the_guidance_so_far_and_none_of_its_drafts(reply):
    writer = Writer(f"Call {PHONE}.", "See https://salon.test/book", "I can help here.")
    assert reply(writer).how == "rewritten"
    first, second, third = map(json.dumps, writer.prompts)
    assert writer.prompts[0] == MESSAGES and len(MESSAGES) == 2
    assert "no phone number to give" in second and "no link" not in second
    assert "no phone number to give" in third and "no link to give" in third
    assert PHONE not in third and "salon.test" not in third and "For your next" not in first


@pytest.mark.parametrize(
    ("draft", "known", "guidance"),
    [
        (f"Call {PHONE}.", "Our number is 020 7946 0111.", "Copy one exactly"),
        ("Write to ann@salon.test.", "", "no e-mail address to give"),
        ("See https://salon.test/a", "https://salon.test/b", "Your only links are those written above"),
        ("A perm is £70.", "", "You do not know the price"),
        ("A cut is £38, and a perm is £71.", "", "only for what has one above"),
        ("You get 17% off.", "", "this rate or discount"),
    ],
)
def test_guidance_says_only_what_is_true(draft, known, guidance):
    with local.Client() as client:
        assert guidance in client.validate(draft, messages=MESSAGES, known_texts=[known], persona=NORA).guidance


def test_a_context_in_fields_is_given_as_messages():
    writer = Writer("Hello")
    with local.Client() as client:
        client.reply(writer, instructions="Be brief.", history=[("person", "Hi"), ("staff", "Hello")])
    assert [(each["role"], each["content"]) for each in writer.prompts[0]] == [
        ("system", "Be brief."),
        ("user", "Hi"),
        ("assistant", "Hello"),
    ]


@pytest.mark.parametrize("kind", ["text", "input_text"])
def test_guidance_ends_the_system_prompt_or_else_the_messages(reply, kind):
    part, hello = {"type": kind, "text": "Be brief."}, asking("Hello")
    for system in ("Be brief.", [part], None):
        writer = Writer("[object Object]", "Hello")
        reply(writer, [{"role": "developer", "content": system}, *hello] if system else hello)
        first, last = (writer.prompts[1][index] for index in (0, -1))
        if system is None:
            assert (first, last["role"], last["content"][:13]) == (hello[0], "user", "For your next")
        elif isinstance(system, str):
            assert first["content"].startswith("Be brief.\n\nFor your next message:\n→ ") and last == hello[0]
        else:
            assert [(each["type"], each["text"][:8]) for each in first["content"]] == [
                (kind, "Be brief"),
                (kind, "For your"),
            ]


def test_a_tool_result_that_the_writer_appends_is_a_source(reply):
    def write(feedback, messages):
        messages.append({"role": "tool", "content": f"Phone: {PHONE}"})
        return f"Call {PHONE}."

    assert reply(write).how == "written"


def test_your_own_rules_have_guidance(tmp_path):
    @rule(guidance="Use {no} capitals.")
    def shouting(text):
        return text.isupper() and "Lower your voice"

    (tmp_path / "refund.rule.toml").write_text('kind = "terms"\nterms = ["refund"]\nguidance = "A manager decides."')
    (tmp_path / "sale.rule.toml").write_text('kind = "terms"\nterms = ["sale"]\nmessage = "Say offer"')
    with local.Client(tmp_path, rules=[shouting]) as client:
        lines = client.validate("A REFUND IN THE SALE").guidance.split("\n")[1:]
    assert sorted(lines) == ["→ A manager decides.", "→ Say offer", "→ Use {no} capitals."]


@pytest.mark.parametrize(
    ("persona", "draft", "text"),
    [
        ({}, f"Call {PHONE}. Or {PHONE[:-1]}9!", "I don't have a phone number for that, but I can help here."),
        (
            {},
            "Our prices:\n1. Perm £70\n2. Cut £38",
            "Our prices:\n1. Cut £38\n\nI don't have the other details to hand.",
        ),
        ({}, "Sure. Here it is:\nhttps://a.test/x\nBye!", "Sure. I don't have a link for that.\nBye!"),
        (
            {"language": "fr", "address": "informal"},
            "Avec le Dr. Roy, c'est 73,50 €. À demain !",
            "Je n'ai pas ce prix sous la main. À demain !",
        ),
        ({"language": "ru", "gender": "male"}, "Это 700 руб. за час. Ждём!", "Точной цены у меня сейчас нет. Ждём!"),
        ({"language": ""}, "Vous pouvez réserver sur https://a.test/x dès ce soir.", "Je n'ai pas de lien pour ça."),
    ],
)
def test_the_patch_replaces_whole_sentences(reply, persona, draft, text):
    ended = reply(Writer(draft), **persona)
    assert (ended.how, ended.text) == ("patched", text)


def test_a_price_that_is_still_unknown_is_patched_again_in_the_next_turn(reply):
    said = {"role": "assistant", "content": "I don't have that price to hand."}
    assert reply(Writer("A perm is £70."), [*MESSAGES, said, *asking("And a perm?")]).how == "patched"


@pytest.mark.parametrize("draft", ["We are open all week, so come by when you like.", Bubble("We are", cut_off=True)])
def test_a_rewrite_that_still_runs_on_gets_stricter_guidance(reply, draft):
    writer = Writer(draft, draft, "We are open.")
    assert reply(writer, length={"max_words": 5}).how == "rewritten"
    assert ["in one short sentence" in prompt[0]["content"] for prompt in writer.prompts] == [False, False, True]


@pytest.mark.parametrize(
    ("rest", "text"), [("c'est ouvert.", "C'est ouvert."), ("iPhone ou non, venez.", "iPhone ou non, venez.")]
)
def test_what_follows_a_removed_lead_in_opens_the_reply(reply, rest, text):
    assert reply(Writer(f"Voici la réponse corrigée : {rest}"), language="fr").text == text


def test_an_invented_handle_is_not_called_an_address(reply):
    assert reply(Writer("Message @velvet_leeds on Telegram.")).text.startswith("I don't have an account name")


def test_a_stock_sentence_is_said_once_in_all_the_bubbles(reply):
    ended = reply(Writer(["A perm is £70.", "A tint is £55.", "A cut is £38."]))
    assert (ended.text, len(ended.bubbles)) == ("I don't have that price to hand.\n\nA cut is £38.", 2)


def test_the_patch_keeps_a_real_link():
    persona = NORA | {"known_texts": ["https://salon.test/book"], "codes": {"INVALID_LINK": "off"}}
    with local.Client() as client:
        ended = client.reply(Writer(f"Call {PHONE} or use https://salon.test/book."), persona=persona)
    assert ended.text.endswith("help here. Here is what I do have: https://salon.test/book")


@pytest.mark.parametrize(
    ("draft", "ending"),
    [
        (f"Call 020 7946 0111 or {PHONE}.", "help here. Here is what I do have: 020 7946 0111"),
        (f"Don't call 020 7946 0111, call {PHONE}.", "help here."),
    ],
)
def test_the_patch_keeps_a_real_number_unless_it_was_warned_against(reply, draft, ending):
    assert reply(Writer(draft), known_texts=["020 7946 0111"]).text.endswith(ending)


def test_the_patch_keeps_a_disclosure(reply):
    assert reply(Writer(f"I'm an AI assistant, call {PHONE}."), disclosed=True).text.startswith("I'm an AI assistant. ")


def test_with_no_language_the_stock_sentence_is_in_that_of_the_person(reply):
    messages = asking("Bonjour, je voudrais vous appeler pour mon rendez-vous")
    assert reply(Writer("Appelez le 01 23 45 67 89."), messages, language="").text.startswith("Je n'ai pas de numéro")
    assert reply(Writer("Звоните +7 495 123-45-67"), asking("?"), language="").text.startswith("Номера")


@pytest.mark.parametrize("first", ["Yes, I'm an AI. [object Object]", "No, I'm a real person!"])
def test_a_rewrite_that_leaves_the_question_out_still_tells_the_truth(reply, first):
    ended = reply(Writer(first, "We have a slot on Friday."), asking("Are you a bot?"))
    assert (ended.how, ended.text) == ("patched", "I'm an AI assistant. We have a slot on Friday.")


def test_an_introduction_in_a_refused_draft_is_no_sign_of_a_question(reply):
    writer = Writer("I'm an AI assistant. [object Object]", "We have a slot.")
    assert reply(writer, asking("Any offers?"), when_asked_if_ai="handoff").text == "We have a slot."


def test_the_tools_of_a_refused_draft_need_not_run_again(reply):
    bookings = []

    def write(feedback, messages):
        if not any(each["role"] == "tool" for each in messages):
            bookings.append(1)
            messages += [{"role": "assistant", "tool_calls": [{"id": "1"}]}, {"role": "tool", "content": "booked"}]
        assert [each["role"] for each in messages] == ["system", "user", "assistant", "tool"]
        messages.append({"role": "assistant", "content": "[object Object]"})
        return "[object Object]"

    assert (reply(write).how, bookings) == ("fallback", [1])


def test_a_language_with_no_stock_sentence_falls_back(reply):
    assert reply(Writer("Reserva en https://a.test/x"), language="es", fallback="Lo siento.").text == "Lo siento."


@pytest.mark.parametrize(
    ("language", "question", "drafts"),
    [
        ("en", "are you a bot?", ["No, I'm a real person."]),
        ("en", "are you a bot?", [f"Call {PHONE}."]),
        ("en", "are you a bot?", [f"Yes, I'm an AI, so call {PHONE}."]),
        ("en", "is this Nora?", ["No, I'm an AI. [object Object]", "[object Object]"]),
        ("fr", "t'es un robot ?", ["Non, je suis une vraie personne."]),
        ("ru", "ты бот?", ["Нет, я живой человек."]),
        ("es", "¿eres un bot?", ["No, soy una persona real."]),
        ("de", "Bist du ein Bot?", ["Nein, ich bin ein echter Mensch."]),
    ],
)
@pytest.mark.parametrize("fallback", [FALLBACK, ""])
def test_a_person_who_asked_is_told_the_truth_whatever_the_drafts(reply, language, question, drafts, fallback):
    ended = reply(Writer(*drafts), asking(question), language=language, fallback=fallback)
    truthful = TRANSLATIONS["patch.truthful"].get(language, ENGLISH["patch.truthful"])
    assert ended.text.startswith(truthful) and (language == "en" or truthful != ENGLISH["patch.truthful"])
    with local.Client() as client:
        assert (
            client.validate(ended.text, messages=asking(question), persona={"language": language}).outcome
            == Outcome.SEND
        )


async def test_an_engine_with_its_own_loop_finds_the_mended_text(client):
    verdict = await client.validate(["It is **free**", "Come"])
    assert (verdict.outcome, list(verdict.mended), verdict.how) == (Outcome.REVISE, ["It is free", "Come"], "")
    assert (await client.check_bubble("Yes — today")).mended == "Yes, today"
    assert not (await client.validate(["It is **free**", "A promo"])).mended
    async with client.review(persona_id="nora") as review:
        assert (await review.bubble("Hi 😊")).accepted
        assert (await review.bubble("Yes 😊")).accepted
        assert (await review.bubble("Bye 😊")).mended == "Bye"
        assert not (await review.bubble("A **promo**")).mended


@pytest.mark.parametrize("place", ["user", "system", "joined"])
async def test_guidance_that_comes_back_in_the_messages_is_no_part_of_the_chat(client, place):
    messages = asking("are you a bot?")
    guidance = (await client.validate("A promo", messages=messages)).guidance
    added = {"role": place, "content": guidance}
    messages = asking(f"are you a bot?\n\n{guidance}") if place == "joined" else [*messages, added]
    assert [each.code for each in (await client.validate("No!", messages=messages)).findings] == ["HUMAN_CLAIM"]


def test_a_faulty_fallback_is_reported():
    files = {"a.persona.toml": b'fallback = "Our promo line is 020 7946 0958"', "a.banwords.txt": b"promo"}
    [warning] = Checker(Contents(files)).config.warnings
    assert (warning.file, warning.message[:19]) == ("a.persona.toml", "fallback: [BANWORD]")


async def test_the_trace_the_report_and_the_metrics_show_how(serve, tmp_path, capsys):
    log = tmp_path / "decisions.jsonl"
    sidecar, client = await serve(decision_log=str(log))
    for job_id, draft in (("a", "Hello"), ("b", "It is **free**"), ("c", f"Call {PHONE}"), ("d", "A promo")):
        await client.reply(Writer(draft), persona=NORA, job_id=job_id)
    counts = {"written": 1, "mended": 1, "patched": 1, "fallback": 1}
    assert +sidecar.engine.recorder.metrics.replies == {(how,): count for how, count in counts.items()}
    sidecar.engine.recorder.log.close()
    assert not any(text in log.read_text() for text in ("free", PHONE, "promo", FALLBACK, "phone number"))
    assert cli.main(["report", str(log), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["how"] == counts
    assert cli.main(["trace", "b", "--log", str(log)]) == cli.main(["trace", "c", "--log", str(log)]) == 0
    shown = capsys.readouterr().out
    assert "reply: mended" in shown and "mended: BAD_CHAR" in shown and "OUT_OF_PASSES; reply: patched" in shown


def test_guidance_reads_no_source_again(monkeypatch):
    """It is worded on the event loop, and a large source is in no cache."""
    turn = Checker().turn(known_texts=["https://salon.test/book, 020 7946 0111, a@salon.test"])
    turn.conversation.sources.prepare()
    findings = turn.check(text := f"See https://other.test/x, b@other.test or {PHONE}.")
    for kind in (sources.LINKS, sources.PHONES, sources.EMAILS):
        monkeypatch.setattr(kind, "of", pytest.fail)
    assert guidance(turn, [Bubble(text)], findings, is_asked=False, is_rewrite=False).count("written above") == 2
