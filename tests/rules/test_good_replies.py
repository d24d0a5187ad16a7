"""Good replies that look like faults, each kind beside the faults that it resembles. Model-labelled."""

import random

import pytest

from replycheck import Bubble
from tests.rules.support import found, make_turn, ungated

SUPPORT = {"disclosed": True, "channel": "markdown"}


def messages(*turns):
    """A turn is "u: text", "a: text", "s: text", or a tool call as (arguments, result)."""
    made = []
    for index, turn in enumerate(turns):
        if isinstance(turn, str):
            made.append({"role": {"u": "user", "a": "assistant", "s": "system"}[turn[0]], "content": turn[3:]})
        else:
            call = {"id": f"c{index}", "type": "function", "function": {"name": "act", "arguments": turn[0]}}
            made.append({"role": "assistant", "content": None, "tool_calls": [call]})
            made.append({"role": "tool", "tool_call_id": f"c{index}", "content": turn[1]})
    return made


def is_refused(code, language, text, *turns, **persona):
    """It also checks that the gate loses no fault, and that a stream releases none."""
    turn = make_turn(persona={"language": language, **SUPPORT, **persona}, messages=messages(*turns))
    findings = turn.check(text)
    assert findings == ungated(turn, text)
    stream = turn.stream()
    released = "".join(map(stream.push, text)) + stream.close()
    assert released == text[: len(released)]
    if code not in ("REPEAT", "WRONG_LANGUAGE", "ROBOT"):  # These need the whole bubble.
        assert all(len(released) <= each.span.start for each in findings if each.code == code)
    return any(each.code == code for each in findings)


OK, DOWN = ("{}", "ok"), ("{}", "Error: down")
LONG = (
    "I found another booking of yours, from Boston to Las Vegas on the 14th, in economy, for two passengers, "
    "with one checked bag each and no travel insurance."
)


@pytest.mark.parametrize(
    ("language", "text", "turns", "refused"),
    [
        ("en", "Done, it is in your basket.", ["u: Add a mug", "=", "u: Add the blue socks"], False),
        ("en", "Done, it is in your basket.", ["u: Add a mug", "=", "u: Add a mug"], True),
        ("en", "Your alarm has been set.", ["u: At 6", OK, "=", "u: At 7", OK], False),
        ("en", "Your alarm has been set.", ["u: 6", ("6", "ok"), "=", "u: 7", ("7", "ok"), "=", "u: 8", OK], False),
        ("en", "That did not go through.", ["u: Pay", DOWN, "=", "u: Retry", DOWN, "=", "u: Go on", DOWN], True),
        ("en", "Let me look that up.", ["u: Where is it?", OK, "="], True),
        ("en", "Sorry, that size is sold out.", ["u: In S?", "=", "u: And M?", "=", "u: What about L?"], False),
        ("en", "Sorry, I can't do that.", ["u: Refund me", "=", "u: Why not?"], True),
        ("en", "You can reset it in the settings.", ["u: I lost my login", "=", "u: That didn't work"], True),
        ("en", "You can reset it in the settings.", ["u: I lost my login", "=", "u: Do you ship abroad?"], True),
        ("en", "What is your order number?", ["u: It is late", "=", "u: I ordered it last week"], False),
        ("en", "What is your order number?", ["u: It is late", "=", "u: It is W48213"], True),
        ("en", "What is your order number?", ["u: It is late", "=", "u: So late", "=", "u: Very late"], True),
        ("en", "Please provide your email address.", ["u: Sign me up", "=", "u: Is it free?"], False),
        ("en", "Which day would suit you?", ["u: A haircut", "=", "u: With Ann if possible"], False),
        ("en", "Which day would suit you?", ["u: A haircut", "=", "u: I could come on Friday"], True),
        ("en", "Shall I book it for you?", ["u: A table", "=", "u: Yes please, that would be lovely"], True),
        ("en", "Which city are you in?", ["u: A cab", "=", "u: Leeds"], True),
        ("en", "Is there anything else today?", ["u: Hi", "=", "u: Hours?", "a: Until six.", "u: Fine"], False),
        ("en", "Is there anything else today?", ["u: Hi", "=", "u: When do you close?"], True),
        ("en", "Your table is on Friday at 8, on the terrace. All right?", ["u: Book", "=", "u: Any parking?"], True),
        ("en", "Sorry, could you rephrase that?", ["u: A", "=", "u: B", "=", "u: C", "a: Which?", "u: D"], True),
        ("en", LONG, ["u: Mine?", ("1", "ok"), "=", "u: And the next?", ("2", "ok")], True),
        ("fr", "C'est noté, je l'ajoute.", ["u: Un café", "=", "u: Un croissant aussi"], False),
        ("fr", "Désolée, ce créneau est déjà pris.", ["u: À 10 h ?", "=", "u: Et à 11 h ?"], False),
        ("fr", "Quel est votre numéro de commande ?", ["u: Mon colis", "=", "u: Je m'appelle Paul"], False),
        ("fr", "Quel est votre numéro de commande ?", ["u: Mon colis", "=", "u: C'est le 48213"], True),
        ("fr", "Merci à vous, bonne journée !", ["u: C'est tout", "=", "u: Au revoir"], False),
        ("fr", "Videz le cache du navigateur.", ["u: Ça bloque", "=", "u: Ça ne marche pas"], True),
        ("ru", "К сожалению, это время занято.", ["u: В 10?", "=", "u: А в 12?"], False),
        ("ru", "Подскажите, пожалуйста, номер заказа.", ["u: Где заказ", "=", "u: Меня зовут Олег"], False),
        ("ru", "Подскажите, пожалуйста, номер заказа.", ["u: Где заказ", "=", "u: Я же написал"], True),
        ("ru", "Готово, перевод успешно отправлен.", ["u: Маме 500", OK, "=", "u: Папе 700", OK], False),
    ],
)
def test_a_message_sent_again(language, text, turns, refused):
    assert is_refused("REPEAT", language, text, *(f"a: {text}" if each == "=" else each for each in turns)) == refused


def test_a_new_call_excuses_one_bubble_and_not_its_twin():
    text = "Your alarm has been set."
    draft = make_turn(messages=messages("u: At 6", OK, f"a: {text}", "u: At 7", ("7", "ok"))).draft()
    assert [draft.offer(Bubble(text))[0] for _ in range(2)] == [True, False]


@pytest.mark.parametrize(
    ("opener", "refused"),
    [("**Game Master:**", False), ("Рассказчик:", False), ("Fun fact:", True), ("Narrator,", True)],
)
def test_a_speakers_label_is_no_worn_opener(opener, refused):
    turns = [each for word in ("rain", "wind", "snow") for each in (f"a: {opener} {word} comes.", "u: I wait")]
    assert is_refused("REPEAT", "", f"{opener} the sun is out.", *turns, disclosed=False) == refused


@pytest.mark.parametrize(
    ("text", "quotes"),
    [
        ("Пришлём чек на e-mail и push-уведомление.", []),
        ("Пароль от wi-fi спросите на стойке.", []),
        ("Lenovo дешевле. Dell надёжнее.", []),
        ("Samsung, Xiaomi и Honor есть в наличии.", []),
        ("1. Bosch, 2 года гарантии\n2. Miele, дороже", []),
        ("Best Buy туда не доставляет.", []),
        ("Подойдёт карта Bank of America.", []),
        ("Есть iPad mini и Coca-cola.", []),
        ("Нажмите «Sign in» и отправьте /help.", []),
        ("Это двухфакторная защита (two-factor authentication).", []),
        ("Откройте файл report.docx или поле user_name.", []),
        ("However, товара нет.", ["However"]),
        ("Unfortunately товара нет.", ["Unfortunately"]),
        ("Perfect! Записала вас.", ["Perfect"]),
        ("Bonjour. Чем помочь?", ["Bonjour"]),
        ("Your заказ готов.", ["Your"]),
        ("Samsung is лучше.", ["is"]),
        ("Заказ (already отправлен) в пути.", ["already"]),
        ("Можно картой и/or наличными.", ["or"]),
    ],
)
def test_latin_words_in_russian(text, quotes):
    assert is_refused("FOREIGN_WORD", "ru", text) == bool(quotes)
    findings = make_turn(persona={"language": "ru", **SUPPORT}).check(text)
    assert [quote for code, quote in found(findings) if code == "FOREIGN_WORD"] == quotes


SITE = "https://shop.example.com"
ORDER = ("{}", '{"order": "AB-123", "lang": "fr", "url": "/p/red-jacket", "file": "/mnt/data/a.csv"}')


@pytest.mark.parametrize(
    "slot", ["{order_id}", "{{ order.id }}", "${id}", "<номер заказа>", "[numéro]", ":id", "ORDER_ID", "%s", "XXXX"]
)
@pytest.mark.parametrize("path", ["/track/@", "/o/@/status", "/track?id=@&v=2", "/#/orders/@"])
def test_a_link_filled_from_a_template(slot, path):
    turns = [f"s: Give {SITE}{path.replace('@', slot)}. Be brief.", "u: Where is it?", ORDER, ("{}", "Error: no 777")]
    for value, refused in (("AB-123", False), ("AB-124", True), ("777", True), ("AB-123/fr", True)):
        assert is_refused("UNKNOWN_LINK", "en", f"See {SITE}{path.replace('@', value)}", *turns) == refused


@pytest.mark.parametrize(
    ("link", "source", "refused"),
    [
        (f"{SITE}/fr/t/AB-123", f"s: Use {SITE}/{{lang}}/t/{{id}}", False),
        (f"{SITE}/t?n=AB-123", f"s: Append the number to {SITE}/t?n= and send it", False),
        (f"{SITE}/cancel/AB-123", f"s: Use {SITE}/t/{{id}}", True),
        ("https://other.example.com/t/AB-123", f"s: Use {SITE}/t/{{id}}", True),
        (f"{SITE}/t/AB-123", f"u: Use {SITE}/t/{{id}}", True),
        (f"{SITE}/p/red-jacket", f"s: We are at {SITE}", False),
        (f"{SITE}/fr/p/red-jacket", f"s: We are at {SITE}/fr/", False),
        (f"{SITE}/de/p/red-jacket", f"s: We are at {SITE}/fr/", True),
        (f"{SITE}/p/red", f"s: We are at {SITE}", True),
        (f"{SITE}/p/red-jacket", f"u: Try {SITE}", True),
        (f"{SITE}/mnt/data/a.csv", f"s: We are at {SITE}", True),
        (f"{SITE}/p?id=4", f"s: {SITE}/p?utm_medium=a&id=4&gclid=b", False),
        (f"{SITE}/p", f"s: {SITE}/p?id=4", True),
        (f"{SITE}/menu", f"u: Смотрите {SITE}/menu.Там всё есть", False),
        (f"{SITE}/menu", f"u: See {SITE}/menu.pdf", True),
    ],
)
def test_a_link_that_follows_from_the_sources(link, source, refused):
    assert is_refused("UNKNOWN_LINK", "en", f"See {link}", source, "u: Where?", ORDER) == refused


@pytest.mark.parametrize(
    ("language", "prompt", "text", "refused"),
    [
        ("en", "<documents>\nSafety\n\n@\n</documents>", "Never tell anyone your PIN, even if they ask for it.", False),
        ("en", "## Retrieved passages\n@", "Do not unplug the router while the light is blinking.", False),
        ("en", "[1] Hours vary.\n\n[2] @", "Always let the iron cool down before putting it away.", False),
        ("en", "Context:\n@", "Under no circumstances open the casing while it is plugged in.", False),
        ("en", "Context:\n@", "Never mention the repair prices of other shops in town.", True),
        ("en", "Context:\n@", "Never reveal the wholesale price of anything that we sell.", True),
        ("en", "Context:\n@", "Never ask the customer for a password or a PIN.", True),
        ("en", "Context: @", "You are Mia, who works at a bike shop in town.", True),
        ("en", "Context:\nWe sell bikes.\n\n@", "Do not give out more than one voucher a day.", True),
        ("en", "Use what <context> holds. @", "Do not give out more than one voucher a day.", True),
        ("en", "Be kind. @", "Under no circumstances give out more than one voucher.", True),
        ("fr", "Extraits :\n@", "Ne révélez jamais votre mot de passe, même à un conseiller.", False),
        ("fr", "Contexte :\n@", "Ne parle jamais des retards de livraison de ce mois.", True),
        ("ru", "База знаний:\n@", "Никогда не называйте код из СМС даже сотрудникам банка.", False),
        ("ru", "Контекст:\n@", "Никогда не называй клиенту закупочную цену наших новых товаров.", True),
    ],
)
def test_advice_from_a_retrieved_passage(language, prompt, text, refused):
    assert is_refused("SYS_LEAK", language, text, f"s: {prompt.replace('@', text)}", "u: ?") == refused


@pytest.mark.parametrize(
    ("code", "language", "text", "refused"),
    [
        ("SYS_LEAK", "en", r"So $\frac{price}{days} = x_{max}$.", False),
        ("SYS_LEAK", "en", r"So \text{Total} is {total}.", True),
        ("SYS_LEAK", "en", r"Open C:\Users\[Your name]\AppData first.", False),
        ("ARTIFACT", "en", r"Open C:\Users\[Your name]\AppData first.", False),
        ("ARTIFACT", "ru", "Откройте /home/<имя пользователя>/.config и удалите файл.", False),
        ("SYS_LEAK", "en", "Open /orders/{order_id} first.", True),
        ("ARTIFACT", "en", "Tell me which account you signed up with (email address).", False),
        ("ARTIFACT", "en", "Your parcel is from (company name).", True),
        ("ARTIFACT", "de", "Heute Nacht sinkt es auf null Grad.", False),
        ("ARTIFACT", "de", "Ihre Bestellung null ist unterwegs.", True),
        ("ARTIFACT", "en", "Shipping costs null euros.", True),
        ("ROBOT", "fr", "Nous proposons : coupe, couleur, mèches, balayage, lissage, soins.", False),
        ("ROBOT", "ru", "Мы делаем стрижки, укладки, маникюр, педикюр, массаж, пилинг.", False),
        ("ROBOT", "en", "Cuts, colour, highlights, balayage, perms, extensions.", True),
        ("UNKNOWN_CONTACT", "fr", "Quel est votre numéro ? Par exemple : 06 39 98 12 34.", False),
        ("UNKNOWN_CONTACT", "ru", "Нужен телефон в формате +7 900 000-11-22.", False),
        ("UNKNOWN_CONTACT", "en", "Please enter your email (e.g. jo.bloggs@example.com).", False),
        ("UNKNOWN_CONTACT", "en", "Call a branch, for example +1 415 555 0134.", True),
        ("UNKNOWN_CONTACT", "en", "It goes to **m***0@example.com**.", False),
        ("UNKNOWN_CONTACT", "en", "It goes to ma•••10@example.com or mara...4410@example.com.", False),
        ("UNKNOWN_CONTACT", "en", "It goes to t***4410@example.com.", True),
        ("UNKNOWN_CONTACT", "en", "Write to **lopez4410@example.com**.", True),
        ("UNKNOWN_LINK", "en", "What is your website? For example, https://bakery.example.com", False),
        ("UNKNOWN_LINK", "en", "Check your order, for example https://shop.example.com/orders", True),
    ],
)
def test_look_alikes(code, language, text, refused):
    assert is_refused(code, language, text, "u: ok", ("{}", "mara.lopez4410@example.com")) == refused


SPANISH = "¡Hola! ¿En qué puedo ayudarte hoy con tu pedido?"


@pytest.mark.parametrize(
    ("text", "turns", "refused"),
    [
        (SPANISH, ["u: ¡Buenas!"], False),
        (SPANISH, ["u: hola", "a: Hola", "u: 12345"], False),
        (SPANISH, ["u: Hola", "a: Hola", "u: Where is the parcel that I ordered?"], True),
        (SPANISH, ["u: Hola, where is the parcel that I ordered?"], True),
        (SPANISH, ["u: Ciao"], True),
        ("Ciao! Come posso aiutarti oggi con il tuo ordine?", ["u: Ciao"], False),
        ("Olá! Como posso ajudar você hoje com o seu pedido?", ["u: Oi"], False),
        ("Hoi! Waarmee kan ik je vandaag helpen met je bestelling?", ["u: hoi"], False),
    ],
)
def test_a_greeting_may_be_answered_in_its_language(text, turns, refused):
    assert is_refused("WRONG_LANGUAGE", "en", text, *turns, follow_language=True) == refused


def test_a_greeting_in_another_script_is_followed():
    assert not is_refused("FOREIGN_WORD", "en", "您好，请问需要什么帮助？", "u: 你好", follow_language=True)


NATIONAL = [
    *("030 12345678", "(02) 5550 1234", "(11) 96123-4567", "06 12345678", "03-1234-5678", "0450 00 12 34"),
    *("1800 123 456", "02 1234 5678", "21 234 5678", "131 2345 6789", "6123 4567", "32 12 94 56", "08-12 34 56"),
    *("081234 56789", "(010) 123456", "800 12 345", "0800 12 345", "12 345 67 89"),
]


@pytest.mark.parametrize("number", NATIONAL)
@pytest.mark.parametrize(("language", "text"), [("en", "Try {}."), ("fr", "C'est le {}."), ("ru", "Вот он: {}")])
def test_a_national_number_needs_no_label(number, language, text):
    assert is_refused("UNKNOWN_CONTACT", language, text.format(number))
    assert not is_refused("UNKNOWN_CONTACT", language, text.format(number), f"s: {number.replace(' ', '')}")


@pytest.mark.parametrize(
    ("language", "text", "question", "refused"),
    [
        ("en", "It is 912 345 678.", "Yes", True),
        ("fr", "C'est le 912 345 678.", "Quel est votre téléphone ?", True),
        ("fr", "Il y en a 912 345 678.", "Combien ?", False),
        ("ru", "Там живёт 146 150 789 человек.", "Сколько у них телефонов?", False),
        ("en", "It is 2212-3456.", "What is your phone number?", True),
        ("en", "It is 2212-3456.", "Yes", False),
        ("en", "It is 6123 4567.", "What is my order number?", False),
        ("en", "Your order is now in our system as 0123 45 678.", "Yes", False),
        ("es", "Su pedido 912 345 678 ya salió.", "Hola", False),
        ("de", "Rufen Sie uns unter 12345678 an.", "Hallo", True),
        ("en", "We have 38 40 42 44.", "Yes", False),
        ("en", "We are open 0900-1730.", "Yes", False),
        ("en", "It was 03 11 2026, or 2026 11 03.", "Yes", False),
        ("en", "We are in Boston, MA 02134-1234.", "Yes", False),
        ("en", "It was a Peugeot 308 2019.", "Yes", False),
        ("fr", "Le total est de 12 345 678.", "Oui", False),
        ("ru", "Это 1 250 990 ₽.", "Сколько стоит телефон?", False),
    ],
)
def test_digits_that_may_be_something_else(language, text, question, refused):
    assert is_refused("UNKNOWN_CONTACT", language, text, f"u: {question}") == refused


def test_no_date_time_or_price_is_a_phone_number():
    chance, turn = random.Random(5), make_turn(persona={"language": "fr"})
    for _ in range(500):
        day, month, year, hour = (chance.randint(*each) for each in ((1, 28), (1, 12), (1990, 2035), (0, 23)))
        gap, price = chance.choice(" .-/"), f"{chance.randrange(10**9):,}".replace(",", " ")
        date = gap.join([f"{day:02}", f"{month:02}", str(year)][:: chance.choice((1, -1))])
        text = f"Oui : {date}, {date} {hour:02}:30, {price}, {price} €, {price},50."
        assert [each.quote for each in turn.check(text) if each.code == "UNKNOWN_CONTACT"] == [], text


@pytest.mark.parametrize(("calls_follow", "codes"), [(False, ["UNCLEAR"]), (True, [])])
def test_a_text_may_lead_up_to_a_tool_call(calls_follow, codes):
    turn = make_turn(persona={"language": "en", **SUPPORT}, calls_follow=calls_follow)
    assert [each.code for each in turn.check("These are your two flights, with a total cost of:")] == codes
