"""UNCLEAR: a reply that is cut off, and what only ends casually. Model-labelled."""

import random

import pytest

from replycheck import Bubble, Code, Persona, Severity
from replycheck.core.model.verdict import Outcome
from replycheck.engine.engine import Engine
from tests.rules.support import checker, make_turn, ungated

FORMAL = {"disclosed": True, "channel": "markdown"}
LONG = "We open at nine on weekdays and at ten on Saturdays, and the car park is free. If you come by bus, "

CUT = [
    ("Your parcel should reach you by", "en", FORMAL),
    ("I have booked the table and", "en", {}),
    ("ok so i went to the", "en", {}),
    ("Thanks for waiting. The refund will be", "en", FORMAL),
    ("Pack the item. Then print the shipp", "en", FORMAL),
    ("Your parcel should arrive tomor", "en", FORMAL),
    (f"{LONG}take the northern ex", "en", {}),
    ("1. Pack the item.\n2. Print the shipp", "en", FORMAL),
    ("Do this:\n1. Pack the item\n2.", "en", FORMAL),
    ("You will need:\n- a box\n-", "en", FORMAL),
    ("That is all for returns.\n\n## Exchanges", "en", FORMAL),
    ("Keep your **receipt", "en", FORMAL),
    ("It is done. **", "en", FORMAL),
    ("It is all in [our guide", "en", FORMAL),
    ("We open at nine (except on Sunday", "en", {}),
    ("Run this:\n```sh\nls -l;", "en", FORMAL),
    ("Sure. **Here is the list:**", "en", FORMAL),
    ("We have it in red, green,", "en", FORMAL),
    (" . . . ", "en", {}),
    ("Vous recevrez le colis dans", "fr", {}),
    ("Merci. Il suffit de coller l’", "fr", FORMAL),
    ("C’est noté. Il suffit de coller l’étiq", "fr", FORMAL),
    ("Cliquez sur le bouton « Mes commandes", "fr", FORMAL),
    ("Заказ можно забрать завтра или", "ru", {}),
    ("Заказ готов. Заберите его до", "ru", FORMAL),
    ("Je te rappelle demain pour parler de", "", {}),
]
WHOLE = [
    ("that's what it's for", "en", {}),
    ("Sure. Let me know what you need help with", "en", FORMAL),
    ("Of course. Please hold on", "en", FORMAL),
    ("Good choice. You are on plan A", "en", FORMAL),
    ("Haha nice. That sounds like a blast", "en", {}),
    ("It has been booked", "en", FORMAL),
    ("It is sent. Have a lovely afternoon", "en", FORMAL),
    ("It is sent.\n\nKind regards,\nSam", "en", FORMAL),
    ("You will need:\n- a sturdy cardboard box\n- some strong packing tape", "en", FORMAL),
    ("Here it is.\n\nThe moon is on the river\nand the night begins to shiver", "en", FORMAL),
    ("Please give me:\n- First name:\n- Last name:", "en", FORMAL),
    ("The total is:\n42.", "en", FORMAL),
    ("It is light. The parcel weighs 2 kg", "en", FORMAL),
    ("One moment. Let me check your other bookings:", "en", FORMAL),
    ("ok so here is the plan:", "en", {}),
    ("oh no that is so sad :(", "en", {}),
    ("It is **done**", "en", FORMAL),
    ("Run this:\n```sh\nls -l\n```", "en", FORMAL),
    ("I wanted to, but...", "en", FORMAL),
    ("Il est là depuis un an", "fr", FORMAL),
    ("Si le colis est prêt, envoyez-le", "fr", FORMAL),
    ("Bonne idée. J’en ai justement un", "fr", FORMAL),
    ("Отлично. Я только за", "ru", FORMAL),
    ("Заказ готов. Хорошего вам вечера", "ru", FORMAL),
    ("Está listo. Puede recogerlo mañana temprano", "es", FORMAL),
]


def is_cut(findings):
    return any(each.code == "UNCLEAR" for each in findings)


def turn_for(language, persona, **context):
    return make_turn(persona={"language": language, **persona} if language else persona, **context)


@pytest.mark.parametrize(("text", "language", "persona"), CUT)
def test_cut_off(text, language, persona):
    assert is_cut(turn_for(language, persona).check(text))


@pytest.mark.parametrize(("text", "language", "persona"), WHOLE)
def test_whole(text, language, persona):
    assert not is_cut(turn_for(language, persona).check(text))


@pytest.mark.parametrize(("level", "code"), [("error", "REPEAT"), ("off", "UNCLEAR")])
def test_a_loop_that_breaks_off_is_one_fault(level, code):
    turn = make_turn(
        persona=Persona(language="en", disclosed=True, channel="markdown", codes={Code.REPEAT: Severity[level.upper()]})
    )
    assert [each.code for each in turn.check("Your parcel is in" + " the" * 12)] == [code]


def test_a_seen_word_is_whole():
    text = "Good news. We also offer balayage"
    assert is_cut(turn_for("en", FORMAL).check(text))
    assert not is_cut(turn_for("en", FORMAL, known_texts=["Balayage: 1 hour"]).check(text))


def test_a_caption_may_lead_to_its_media():
    assert not is_cut(turn_for("en", FORMAL).check("Here is the lamp:", "a brass lamp"))


@pytest.mark.parametrize("persona", [{}, FORMAL])
def test_the_gate_misses_no_cut_and_the_span_ends_the_text(persona):
    chance, turn, cuts = random.Random(0), make_turn(persona=persona), 0
    for _ in range(1500):
        text = chance.choice(["", " ", "\n"]).join(each[0] for each in chance.choices(CUT + WHOLE, k=2))
        text = text[: chance.randint(1, len(text))]
        findings = turn.check(text)
        assert findings == ungated(turn, text)
        for each in findings:
            if each.code == "UNCLEAR":
                cuts += 1
                assert each.quote.startswith("```") or (each.quote and text.rstrip().endswith(each.quote)), text
    assert cuts > 100


@pytest.mark.parametrize("text", ["It ships today.", "see you later", "Haha nice. See you soon", "Done 👍"])
def test_an_ordinary_end_calls_no_rule(text):
    turn = make_turn(history=[("person", "Hi"), ("agent", "Hello!"), ("person", "when does my order ship?")])
    assert turn.triggered(turn.scan(text)) == 0


@pytest.fixture
async def engine():
    async with Engine(checker()) as engine:
        yield engine


LEAD_IN, STEPS = Bubble("Here are the steps:"), Bubble("Pack it and post it.")


@pytest.mark.parametrize(
    ("bubbles", "faulty"),
    [
        ([LEAD_IN, STEPS], []),
        ([STEPS, LEAD_IN], [1]),
        ([Bubble("Take it to the"), Bubble("post office.")], []),
        ([LEAD_IN._replace(goes_on=True)], []),
        ([LEAD_IN._replace(cut_off=True)], [0]),
    ],
)
async def test_only_the_last_bubble_of_a_reply_is_cut_off(bubbles, faulty, engine):
    verdict = await engine.validate(checker().turn(), bubbles)
    assert [(each.code, each.bubble) for each in verdict.findings] == [("UNCLEAR", each) for each in faulty]


async def test_a_review_tells_at_finish(engine):
    with engine.review(checker().turn(persona=FORMAL)) as review:
        assert (await review.bubble(LEAD_IN)).accepted
        assert (await review.finish()).outcome is Outcome.REVISE
        assert (await review.bubble(LEAD_IN)).accepted
        assert (await review.bubble(STEPS)).accepted
        assert (await review.finish()).outcome is Outcome.SEND


async def test_a_mend_that_is_still_cut_off_is_not_offered(engine):
    verdict = await engine.validate(checker().turn(), [Bubble("Keep the **receipt** and take it to the")])
    assert ({each.code for each in verdict.findings}, verdict.mended) == ({"BAD_CHAR", "UNCLEAR"}, ())
