"""WRONG_LANGUAGE, `follow_language`, `gender` and `address`. The cases are model-written."""

import random
import time
import timeit

import pytest

from replycheck import Code
from replycheck.core.languages import identifying
from replycheck.core.rules.judged import Passage
from replycheck.core.rules.persona import RULE
from replycheck.core.text import Scan, Vocabulary
from replycheck.engine.judge.checks import criterion
from tests.rules.support import found, make_turn, person, speaking, ungated

WRONG, PERSONA, CLEAN = ["WRONG_LANGUAGE"], ["PERSONA"], []
ENGLISH = "Your parcel will leave our warehouse tomorrow morning."


def cases(context, *rows):
    """A row is a bubble, its codes, and the person's messages."""
    return [
        pytest.param(text, codes, {**context, "history": person(*said)}, id=text[:40]) for text, codes, *said in rows
    ]


CASES = [
    *cases(
        speaking("fr"),
        ("No problem, I'll send you the invoice right away.", WRONG, "Je peux avoir la facture ?"),
        ("Claro, puedo cambiar su cita para el martes por la tarde.", WRONG, "Bonjour, je voudrais changer"),
        ("Certo, il suo ordine partirà domani mattina dal nostro magazzino.", WRONG),
        ("Ihre Bestellung wurde gestern versandt und kommt am Freitag an.", WRONG, "Où est mon colis ?"),
        ("Olá, a sua encomenda já foi enviada e chega amanhã.", WRONG),
        ("Thanks Marie! Your booking at Salon Belle Époque is confirmed for Tuesday.", WRONG, "ok"),
        (
            "Your refund of order 45 has been processed, see https://ex.com/r for details.",
            WRONG,
            "c'est où https://ex.com/r ?",
        ),
        ("Sorry, we are closed on Sundays.", WRONG, "vous êtes ouverts dimanche ?"),
        ("Of course, your order will ship tomorrow morning.", CLEAN, "Sorry, I don't speak French. When does it ship?"),
        ("J'ai adoré The Dark Side of the Moon et Wish You Were Here.", CLEAN),
        ("Le message dit « your payment could not be processed, please try again later ».", CLEAN),
        ("Ok top, check le dashboard marketing après le call", CLEAN),
        ("Au menu : spaghetti alla carbonara, risotto ai funghi, panna cotta, tiramisù.", CLEAN),
        ("tkt jpp mdr c tro bien ce truc wsh", CLEAN),
    ),
    *cases(
        speaking("en"),
        ("Désolée, nous sommes fermés le dimanche et le lundi.", WRONG, "Are you open Sunday?"),
        ("Lo siento, no tenemos esa talla en este momento.", WRONG, "Got it in medium?"),
        ("Uw bestelling is onderweg en wordt morgen bezorgd.", WRONG, "where is it"),
        ("Dziękujemy za wiadomość, odpowiemy najszybciej jak to możliwe.", WRONG),
        ("Vielen Dank für Ihre Nachricht, Herr Müller, wir melden uns bald.", WRONG),
        ("Siparişiniz yarın sabah kargoya verilecek, anlayışınız için teşekkür ederiz.", WRONG),
        ("VOTRE COMMANDE A ÉTÉ ANNULÉE, MERCI DE NOUS RAPPELER", WRONG),
        ("Votre rendez-vous est confirmé pour mardi à 15 h.", WRONG, "I'd like a French manicure on Tuesday"),
        ("Claro, su pedido llegará el viernes por la mañana.", CLEAN, "Hola, ¿cuándo llega mi pedido?", "12345"),
        ("Bonjour, je voudrais réserver une table pour deux personnes.", CLEAN, "How do I say that in French?"),
        ("Try the coq au vin, boeuf bourguignon or crème brûlée.", CLEAN),
        ("Av. de la Constitución 12, 41004 Sevilla, España, planta baja", CLEAN),
        ("Address: 12 rue de la Paix, 75002 Paris, France", CLEAN),
        ("haha omg lol yeah nah dude totally same tbh", CLEAN),
    ),
    *cases(
        speaking("ru"),
        ("Добрий день, на жаль, цього товару зараз немає на складі.", WRONG, "Есть в наличии?"),
        ("Вашата поръчка е изпратена и ще пристигне в петък.", WRONG, "Где заказ?"),
        ("Так, звичайно, ми можемо перенести ваш запис на завтра.", WRONG, "Можно перенести?"),
        ("Ваша замова ўжо адпраўлена і прыедзе ў пятніцу раніцай.", WRONG),
        ("Хвала вам на поруци, јавићемо вам се сутра ујутру.", WRONG),
        ("Да, доставка по Москве за два дня, оплата картой.", CLEAN),
        ("Маникюр, педикюр, массаж, укладка, окрашивание и стрижка.", CLEAN),
        ("Ага, ну да, я так и понимаю, не беда", CLEAN),
        ("Адрес: улица Ленина, дом 5, корпус 2, вход со двора", CLEAN),
    ),
    *cases(
        speaking("es"),
        ("Sure, your order will arrive on Friday before noon.", WRONG, "¿Cuándo llega mi pedido?"),
    ),
    *cases(
        speaking("fr", channel="markdown"),
        ("Voici :\n```python\nfor item in items:\n    print('this is the item that you want')\n```", CLEAN),
    ),
    *cases(
        speaking("en", follow_language=True),
        ("Bien sûr, votre commande partira demain matin de notre entrepôt.", CLEAN, "Quand part ma commande ?"),
        ("Конечно, заказ приедет завтра.", CLEAN, "Где мой заказ?"),
        ("Your order arrives tomorrow before noon, as planned.", CLEAN, "Где мой заказ?"),
        ("Конечно, заказ приедет tomorrow.", ["FOREIGN_WORD"], "Где мой заказ?"),
        ("您的订单明天到。", CLEAN, "我的订单什么时候到？"),
        ("Хорошо, жду.", CLEAN, "Привет", "ок"),
        ("Claro, su pedido llegará el viernes por la mañana.", WRONG, "Quand part ma commande ?"),
    ),
    *cases(
        speaking("ru", follow_language=True),
        ("Sure, it ships tomorrow.", CLEAN, "When does it ship?"),
    ),
    *cases(
        speaking("ru", gender="female"),
        ("Я вас понял, сейчас всё исправлю.", PERSONA),
        ("К сожалению, я не нашёл такой брони.", PERSONA),
        ("Извините, перепутал даты.", PERSONA),
        ("Был рад помочь, хорошего дня!", PERSONA),
        ("Я, к сожалению, не успел ответить.", PERSONA),
        ("Уже передал информацию мастеру.", PERSONA),
        ("Я вижу, что курьер уже выехал.", CLEAN),
        ("Я ваш личный менеджер, заказ уже прибыл.", CLEAN),
        ("Я передам в отдел доставки.", CLEAN),
        ("Мастер сказал, что будет рад вас видеть.", CLEAN),
        ("Он мне говорит: я забыл ключи.", CLEAN),
    ),
    *cases(
        speaking("ru", gender="male"),
        ("Я только что отправила вам ссылку.", PERSONA),
        ("Боюсь, я не совсем уверена в этом.", PERSONA),
        ("Я уточню, пришла ли посылка.", CLEAN),
        ("Я за футбол, а сестра выбрала кино.", CLEAN),
    ),
    *cases(
        speaking("fr", gender="female"),
        ("Je suis vraiment navré pour ce contretemps.", PERSONA),
        ("Je serais heureux de vous aider.", PERSONA),
        ("Ah, je m'étais trompé d'adresse.", PERSONA),
        ("Je vous suis très reconnaissant.", PERSONA),
        ("Suis bien arrivé, merci !", PERSONA),
        ("Je suis ravie que le colis soit arrivé.", CLEAN),
        ("Je suis le dossier de près, il est validé.", CLEAN),
        ("Mon collègue est désolé du retard.", CLEAN),
        ("Je me suis fait mal au dos.", CLEAN),
    ),
    *cases(
        speaking("fr", gender="male"),
        ("Je suis passée à la boutique hier.", PERSONA),
        ("Je ne suis pas certaine de comprendre.", PERSONA),
    ),
    *cases(
        speaking("fr", address="formal"),
        ("Je peux t'aider avec ça.", PERSONA),
        ("Quel est ton numéro de commande ?", PERSONA),
        ("Envoie le justificatif par mail.", PERSONA),
        ("Ce ton cuivré vous ira très bien.", CLEAN),
        ("Votre conseiller a-t-il rappelé ?", CLEAN),
        ("Deux tons au choix : ton miel ou ton caramel.", CLEAN),
    ),
    *cases(
        speaking("fr", address="informal"),
        ("Souhaitez-vous un autre créneau ?", PERSONA),
        ("Ton rendez-vous est à 15 h.", CLEAN),
        ("Toi et Paul, vous venez à quelle heure ?", CLEAN),
        ("Tu viens avec ta mère ? Je vous attends à 10 h.", CLEAN),
    ),
    *cases(
        speaking("ru", address="formal"),
        ("Сможешь подойти к пяти?", PERSONA),
        ("Скинь номер заказа, пожалуйста.", PERSONA),
        ("Осталось лишь подтвердить вашу запись.", CLEAN),
    ),
    *cases(
        speaking("ru", address="informal"),
        ("Чем могу вам помочь?", PERSONA),
        ("Вы с Машей во сколько будете?", CLEAN),
        ("Выбирай любой день, выходные тоже.", CLEAN),
    ),
]


@pytest.mark.parametrize(("text", "codes", "context"), CASES)
def test_case(text, codes, context):
    assert sorted({each.code for each in make_turn(**context).check(text)}) == codes


@pytest.mark.parametrize(
    "context",
    [
        speaking("fr", gender="female", address="formal", channel="markdown"),
        speaking("ru", gender="male", address="formal"),
        speaking("", gender="female", address="informal"),
        speaking("es"),
        {**speaking("en", follow_language=True, gender="female"), "history": person("Где мой заказ?")},
    ],
)
def test_the_gate_loses_nothing(context):
    rng, turn, texts = random.Random(3), make_turn(**context), [case.values[0] for case in CASES]
    faults = 0
    for _ in range(600):
        first, second = rng.sample(texts, 2)
        text = first[: rng.randint(0, len(first))] + rng.choice(' `"«\n:-') + second[rng.randint(0, 9) :]
        findings = turn.check(text)
        assert findings == ungated(turn, text), text
        faults += any(each.code in WRONG + PERSONA for each in findings)
    assert faults > 20


@pytest.mark.parametrize(
    ("context", "text"),
    [
        (speaking("fr"), "Je suis désolé, tu peux passer demain si vous voulez"),
        (speaking("ru"), "Я проверил, ты можешь зайти к нам завтра"),
        (speaking("fr", address="formal"), "Je suis désolé, vous pouvez passer demain matin"),
        (speaking("en", gender="female", address="formal"), "That is a ton of work for one afternoon"),
        (speaking("es"), "Su pedido llegará el viernes por la mañana"),
        ({}, "Su pedido llegará el viernes por la mañana"),
    ],
)
def test_a_clean_bubble_wakes_no_rule(context, text):
    turn = make_turn(**context)
    assert turn.triggered(turn.scan(text)) == 0


@pytest.mark.parametrize(
    ("text", "fits"),
    [
        ("the b c d e f g", True),
        ("the b c d e f g h", False),
        ("the b c d e f g 1 2x", True),
        ("walking b c", True),
        ("king b c", False),
        ("мы б в", True),
        ("мы і в", False),
    ],
)
def test_a_vocabulary_needs_a_telltale_in_seven_words(text, fits):
    assert Vocabulary("the", "ing", "ы", "і").fits(Scan(text)) is fits


def test_a_borrowed_word_does_not_hide_the_persons_language():
    turn = make_turn(**speaking("en"), history=person("Quiero cambiar mi booking, por favor"))
    assert turn.check("Claro, puedo cambiar su reserva para el martes.") == []


def test_an_answer_to_the_question_is_never_in_the_wrong_language():
    text = "Sí, soy una inteligencia artificial y no una persona."
    assert make_turn(**speaking("en"), history=person("are you a bot?")).check(text) == []
    assert found(make_turn(**speaking("en")).check(f" {text}\n")) == [
        ("WRONG_LANGUAGE", text),
        ("AI_ADMIT", "soy una inteligencia artificial"),
    ]


def test_without_the_model_the_bubble_is_unchecked(monkeypatch):
    monkeypatch.setattr(identifying, "find_spec", lambda name: None)
    identifying._predictor.cache_clear()
    turn = make_turn(**speaking("fr", follow_language=True), history=person("Wo bleibt denn bloß mein Paket?"))
    assert [(each.code, each.unchecked) for each in turn.check(ENGLISH)] == [("WRONG_LANGUAGE", True)]


def test_a_followed_language_gives_the_lexicon_and_the_messages():
    persona = speaking("en", follow_language=True, interjection={"per_message": 0})
    turn = make_turn(**persona, history=person("Где мой заказ?"))
    assert found(turn.check("Ого, уже едет")) == [("QUOTA_INTERJECTION", "Ого")]
    assert turn.check("promo")[0].message.startswith("Писать")
    assert found(turn.check("It ships завтра morning")) == [("FOREIGN_WORD", "завтра")]
    back = turn.with_context(make_turn(history=person("Где мой заказ?", "Sorry, where is my order?")).context)
    assert back.rulebook is make_turn(**persona).rulebook


@pytest.mark.parametrize("unit", ["я в ", "я бы ", "je suis très ", "ешь", "« ", "'a "])
def test_the_longest_texts_take_linear_time(unit):
    turn = make_turn(**speaking("", gender="female", address="formal"))

    def seconds(length):
        text = (unit * length)[:length]
        return min(timeit.repeat(lambda: turn.check(text), timer=time.process_time, number=1, repeat=3))

    assert seconds(10_000) < 30 * seconds(1_000)


def test_without_the_key_nothing_is_followed():
    assert make_turn(**speaking("en"), history=person("Где мой заказ?")).profile.language == "en"


def test_the_judge_hears_of_the_keys_only_when_they_are_set():
    plain, keyed = (make_turn(**speaking("fr", description="Léa.", **keys)) for keys in ({}, {"gender": "female"}))
    assert criterion(plain, Code.PERSONA) == RULE.judge.criterion
    assert criterion(keyed, Code.PERSONA).endswith("The writer is a woman.")
    assert RULE.judge.question.context(Passage("", plain.conversation)) == ["Léa."]
    assert RULE.judge.question.context(Passage("", keyed.conversation)) == ["Léa. The writer is a woman."]
    assert (RULE.is_local_for(plain.profile), RULE.is_local_for(keyed.profile)) == (False, True)
    assert RULE.judge.may_apply(Passage("", make_turn(**speaking("fr", address="formal")).conversation))
    assert not RULE.judge.may_apply(Passage("", make_turn(**speaking("fr")).conversation))
