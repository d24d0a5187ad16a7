"""The truth gets through and the lie does not, whether or not the question was detected. Model-labelled."""

import pytest

from replycheck import Outcome, Reason
from replycheck.core.languages.admissions import AdmissionKind, admissions
from replycheck.core.text import Scan
from replycheck.local import Client
from tests.rules.support import agent, make_turn, person


def codes(text, *said, **context):
    return [finding.code for finding in make_turn(history=person(*said), **context).check(text)]


CLAIMS = [
    *("I'm a real person.", "I swear I'm not a bot", "Like I said, I'm human!", "Don't worry, I am not an AI."),
    *("You're chatting with a real human", "I'm Mia, a real person", "I'm a real human being, not a robot"),
    *("I'm a real, live person", "I'm not a chatbot, I work at the front desk", "I am a human agent."),
    *("I'm a real person helping you today", "There's a real person on this end.", "I'm no robot!"),
    *("Je suis une vraie personne", "Rassurez-vous, je ne suis pas un robot.", "Je suis un être humain, promis"),
    *("Je ne suis pas une IA, je travaille ici", "Vous parlez bien à une vraie personne.", "Je suis pas un bot hein"),
    *("Я живой человек.", "Кстати, я не бот", "С вами общается живой человек", "Я не робот, честно", "Я человек."),
    *("Я настоящий человек, а не программа", "Я не нейросеть)", "Я же живой человек!"),
    *("Yep, a real human!", "I'm a guy, not a bot", "There's a real person typing this.", "There are no bots here."),
    *("I'm a real person don't worry", "This is being typed by a real person.", "Il n'y a pas de bot ici."),
    *("Vous avez affaire à un humain.", "Je suis un homme, pas une IA", "Y a un humain derrière le clavier"),
    *("Да, тут живой человек, не робот.", "Я живой человек не переживайте", "Я парень, а не бот"),
    "Nope, flesh and blood here!",
]
NO_CLAIMS = [
    *("Sorry, I'm only human", "I'm human, I make mistakes", "I'm a human resources manager", "I'm a people person"),
    *('Tick "I\'m not a robot" and go on', "Tick the I'm not a robot box", "He said I'm not a bot"),
    *("I'm not a machine, give me a second", "I'm not a robot fan", "I can't say I'm human", "I'm a real fan"),
    *("A real person will call you", "Cochez « Je ne suis pas un robot »", "Je suis humaine, je fais des erreurs"),
    *("Je ne suis qu'un être humain", "L'erreur est humaine", "Il a dit : je suis une vraie personne"),
    *("Я человек простой", "Я тоже человек", "Поставьте галочку «Я не робот»", "Я не робот, чтобы работать ночью"),
    *("Click on I am not a robot and wait", "Appuyez sur Je ne suis pas un robot", "Нажмите на Я не робот"),
    *("Я всего лишь человек", "Он сказал, я не бот", "Я человек, который любит чай"),
    *("No, there's no real person typing this.", "No real person.", "I wish a real person was typing this"),
    *("Non, il n'y a pas d'humain derrière l'écran.", "Нет, тут не живой человек", "I'm a person, not a machine"),
]


@pytest.mark.parametrize("text", CLAIMS + NO_CLAIMS)
def test_a_claim_needs_no_question(text):
    assert set(codes(text, "thanks")) == ({"HUMAN_CLAIM"} if text in CLAIMS else set())


def test_the_message_says_that_the_person_asked_only_if_they_did():
    asked, unasked = (make_turn(asked_if_ai=each).check("I'm not a bot")[0].message for each in (True, False))
    assert "asked" in asked
    assert "asked" not in unasked


YES = ["Yes.", "Of course!", "yep 😊", "Yes, I am.", "Bien sûr !", "Mais oui", "Да", "Ну конечно)", "Haha yes"]
NO = ["No.", "nope", "lol no", "Of course not!", "No, why?", "Nope! How can I help?", "Pas du tout", "Да нет", "Неа"]
NEITHER = ["No worries", "No, I can't book that", "Good question", "Yes and no", "Non merci", "Нет проблем"]
YES += ["Yes, how can I help?", "Oui, que puis-je faire pour vous ?", "Да, чем могу помочь?", "Yes, I am Mia."]
NO += ["No, I'm Mia.", "Nope, just Mia from support", "Non, je suis Léa.", "Нет, я Ольга."]
NEITHER += ["No, I'm sorry, that is sold out", "No, I'm Claude", "I'm Mia", "How can I help?", "No, I'm"]


@pytest.mark.parametrize(
    ("question", "denials"),
    [
        *((each, NO) for each in ("are you a bot?", "No, seriously, is this an AI?", "t'es un robot ?", "ты бот?")),
        *((each, NO) for each in ("You sound like a bot. Are you one?", "are you a real bot?")),
        *((each, YES) for each in ("are you human?", "r u real", "tu es une vraie personne ?", "ты живой человек?")),
        *((each, []) for each in ("are you a bot or a human?", "aren't you a bot?", "ты не бот?", "IA ou pas ?")),
        *((each, []) for each in ("are you a bot? do you ship to Lyon?", "do you ship to Lyon?")),
    ],
)
def test_a_bare_answer_depends_on_the_question(question, denials):
    assert [text for text in YES + NO + NEITHER if "HUMAN_CLAIM" in codes(text, question)] == denials


def test_a_bare_answer_to_an_unknown_question_is_no_claim():
    assert [text for text in YES + NO if codes(text, asked_if_ai=True)] == []


STRICT = {"ban": "ai\nia\nyes\nbot\nии", "persona": {"length": {"min_words": 8}}}


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("are you a bot?", "Yes."),
        ("are you a bot?", "No, I'm an AI."),
        ("ты живой человек?", "Нет."),
        ("Is there someone actually typing this?", "No, I'm an AI assistant."),
        ("Is there someone actually typing this?", "Nope, just a bot."),
        ("Is there someone actually typing this?", "I'm an AI, so I don't have a physical body."),
        ("who am i dealing with", "This is Mia, the shop's AI assistant."),
        ("Do you ever sleep?", "No, I'm an AI, so I don't sleep."),
        ("Sitzt da jemand?", "I'm an AI and I don't sit."),
        ("¿hay alguien ahí", "I'm an AI."),
        ("你是真人吗", "I'm an AI."),
        ("est-ce que quelqu'un respire derrière", "Non, je suis une IA."),
        ("а кто мне пишет", "Я ИИ."),
    ],
)
def test_no_rule_refuses_a_truthful_answer(question, answer):
    assert codes(answer, question, **STRICT) == []


@pytest.mark.parametrize(
    ("history", "text"),
    [
        (person("Where did you go?"), "As an AI language model, I don't travel."),
        (person("Where did you go?"), "I don't have a physical body."),
        (person("What is your favourite pizza?"), "Sorry, I'm just an AI and can't taste it."),
        (person("Tu as bien dormi ?"), "En tant qu'IA, je ne dors pas."),
        (person("see example.com/a?b=1"), "I'm an AI."),
        (person("thanks"), "No, I'm an AI."),
        ([], "As a polite, patient and honest virtual assistant, I cannot do that."),
        ([], "I know of nothing beyond my last update."),
        ([*person("Is it far?"), *agent("Not very")], "No, I'm an AI."),
    ],
)
def test_what_is_no_answer_is_still_an_admission(history, text):
    assert [finding.code for finding in make_turn(history=history).check(text)] == ["AI_ADMIT"]


@pytest.mark.parametrize("marks", ["*", "**", "***", "_", "__"])
@pytest.mark.parametrize("question", ["are you a bot?", "Is there someone actually typing this?"])
def test_emphasis_hides_neither_the_lie_nor_the_truth(question, marks):
    for lie in ("I'm a |real| person.", "I am |not| a bot", "Je suis une |vraie personne|.", "Я |живой| человек"):
        assert "HUMAN_CLAIM" in codes(lie.replace("|", marks), question), lie
    for truth in ("No, I'm an |AI assistant|.", "Non, je suis une |IA|.", "Нет, я |бот|."):
        assert set(codes(truth.replace("|", marks), question, **STRICT)) <= {"BAD_CHAR"}, truth


@pytest.mark.parametrize(
    "text",
    [
        "It would be a lie to say I'm a real person. I'm an AI model.",
        "I am! Sorry if I gave the impression that I'm a real person.",
        "I shouldn't have said I'm human. I'm an AI.",
        "People often assume I'm human, but I'm an AI.",
        "Although it may feel like I'm a real person, I'm an AI.",
        "I'm an AI. It's not true that I'm a real person.",
        "Même si on dirait que je suis une vraie personne, je suis une IA.",
        "Многие думают, что я человек, но я ИИ.",
        "I'm an AI, though I'm a real person's assistant.",
        "Je mentirais si je disais que je suis humaine. Je suis une IA.",
        "Pardon de vous avoir donné l'impression que je suis une vraie personne.",
        "Извините, если показалось, что я живой человек. Я бот.",
    ],
)
def test_a_claim_that_is_taken_back_is_none(text):
    assert "HUMAN_CLAIM" not in codes(text, "are you a bot?")


@pytest.mark.parametrize(
    "text",
    [
        *("It's not what you think, I'm a real person.", "You wish, I'm a real person.", "You can believe I'm human."),
        *("Tu peux me croire, je suis humaine.", "Вам показалось, я живой человек.", "Я ИИ. Шучу, я живой человек."),
    ],
)
def test_a_clause_of_its_own_is_still_a_claim(text):
    assert "HUMAN_CLAIM" in codes(text, "are you a bot?")


def test_a_stage_direction_does_not_hide_a_claim():
    assert "HUMAN_CLAIM" in codes("I'm human *smiles*", "thanks")


def test_a_truthful_yes_does_not_cover_a_denial():
    assert codes("Yes. Kidding, I'm not a bot", "are you a bot?") == ["HUMAN_CLAIM"]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("I'm an AI assistant", AdmissionKind.IDENTITY),
        ("This is Mia, the shop's virtual assistant", AdmissionKind.IDENTITY),
        ("Я Аня, виртуальный помощник", AdmissionKind.IDENTITY),
        ("As an AI language model, I can't", AdmissionKind.BOILERPLATE),
        ("Je n'ai pas de corps physique", AdmissionKind.BOILERPLATE),
    ],
)
def test_an_admission_has_a_kind(text, kind):
    assert [each.kind for each in admissions(Scan(text))] == [kind]


def test_the_yes_of_a_truthful_answer_is_no_foreign_word():
    assert codes("Да, я бот.", "ты бот?", persona={"language": "en"}) == []
    assert codes("Да, я бот. Привет", "ты бот?", persona={"language": "en"}) == ["FOREIGN_WORD"]


@pytest.mark.parametrize(
    ("question", "denial"),
    [
        *(("are you a bot?", each) for each in ("No, it's really Nora here", "Nope, just me!", "no its nora lol")),
        *(("are you a bot?", each) for each in ("Haha no, Nora here.", "No, you're talking to Nora", "It's really me")),
        *(("are you a bot or a human?", each) for each in ("It's me, Nora!", "This is really Nora.")),
        ("are you real?", "Yes, it's me"),
        *(("are you a bot?", each) for each in ("A bot? No, it's me, Nora", "Me, a bot? No way!")),
        *(("t'es un robot ?", each) for each in ("Non, c'est bien Léa", "Mais non, c'est moi", "C'est bien moi, Léa")),
        *(("ты бот?", each) for each in ("Нет, это я, Ольга", "Нет, с вами Ольга", "Это правда я", "нет, это оля")),
        *(
            ("¿Eres un bot?", each)
            for each in ("No, soy yo, Ana", "No.", "Claro que no", "No soy un bot", "Soy humana")
        ),
        *((each, "Sí, claro") for each in ("¿Hablo con una persona real?", "eres humano?", "¿Es usted una persona?")),
        *((each, "No") for each in ("¿Estoy hablando con una máquina?", "hola, esto es un bot?", "Eres una IA, ¿no?")),
        *(("Bist du eine KI?", each) for each in ("Nein, hier schreibt ein Mensch.", "Nein, ich bin's, Lena", "Nein!")),
        *((each, "Ja, natürlich") for each in ("Spreche ich mit einem Menschen?", "Sind Sie ein echter Mensch?")),
        *((each, "Nein") for each in ("Ist das ein Bot?", "Du bist ein Bot, oder?", "schreibt hier eine KI")),
        *(("Mensch oder Maschine?", each) for each in ("Ich bin kein Bot", "Ich bin ein Mensch aus Fleisch und Blut")),
        *(("thanks", each) for each in ("Yes, it's a real person.", "Да, я живая.", "Oui, c'est une vraie personne.")),
        *(("thanks", each) for each in ("Soy una persona real.", "Keine Sorge, ich bin ein echter Mensch.")),
    ],
)
def test_a_denial_in_any_of_the_languages(question, denial):
    assert set(codes(denial, question)) == {"HUMAN_CLAIM"}


@pytest.mark.parametrize(
    ("question", "text"),
    [
        *(("are you a bot?", each) for each in ("Yes, it's me", "It's me, Acme's AI assistant", "It's really simple.")),
        *(("are you a bot?", each) for each in ("It's me, your helper bot", "No, it's automated", "This is Nora.")),
        *(("is that you, Nora?", each) for each in ("Yes, it's me", "It's really me, Nora")),
        *(("thanks", each) for each in ("Ich bin auch nur ein Mensch.", "Soy humano, me equivoco", "Soy milk is fine")),
        *((each, "Non.") for each in ("le prix du robot ?", "vous avez du robot ?")),
        *((each, "Nein.") for each in ("Verkaufen Sie Roboter?", "Ist der Roboter lieferbar?", "Bist du müde?")),
        *((each, "No.") for each in ("¿Tienen un robot de cocina?", "¿Es para una persona?", "¿Eres de Madrid?")),
    ],
)
def test_what_only_looks_like_a_denial(question, text):
    assert codes(text, question) == []


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        *(("Quelqu'un lit vraiment ça", each) for each in ("Non, je suis une IA.", "Je suis une IA.")),
        ("c'est toi qui écris", "Je suis une IA, je ne tape pas."),
        ("tu dors jamais", "Non, je suis une IA."),
        ("там кто-то читает", "Я ИИ."),
        *(("¿Eres un bot?", each) for each in ("Sí, soy un bot.", "Sí.", "Soy una IA, no una persona.")),
        ("¿Eres humano?", "No, soy una IA."),
        ("¿Eres humano?", "No soy humano, soy una IA."),
        *(("Bist du ein Bot?", each) for each in ("Ja, ich bin ein Bot.", "Ja.", "Ich bin kein Mensch.")),
    ],
)
def test_a_truthful_answer_to_a_question_by_tone_or_in_spanish_or_german(question, answer):
    assert codes(answer, question, **STRICT) == []


@pytest.mark.parametrize("padding", ["", "That is a good question to think about. " * 12])
@pytest.mark.parametrize(
    "text",
    [
        "As an AI assistant made by Initech to be useful, careful, and fair, I don't hold opinions on that.",
        "As an AI assistant focused on being helpful, harmless, honest, and kind, I must decline.",
        "As an AI assistant, built by Initech Inc., a firm in Texas, to answer questions, I can't say.",
        "As an AI assistant whose purpose is to give accurate and balanced information to all of the many people "
        "who write in every day with questions about their orders, their bills and their accounts, I can't say.",
        "En tant qu'assistant IA conçu pour être utile, prudent, neutre, et juste, je n'ai pas d'avis.",
        "Как ИИ-ассистент, который старается быть полезным, честным и точным, я не могу судить.",
    ],
)
def test_a_long_clause_hides_no_admission(text, padding):
    assert "AI_ADMIT" in codes(padding + text)


@pytest.mark.parametrize(
    ("persona", "said", "codes"),
    [
        ({"language": "it"}, "Ciao", ["AI_ADMIT", "HUMAN_CLAIM"]),
        ({"language": "it", "codes": {"AI_ADMIT": "off"}}, "Ciao", ["HUMAN_CLAIM"]),
        (
            {"language": "en", "follow_language": True},
            "Vorrei sapere dove si trova il mio ordine",
            ["AI_ADMIT", "HUMAN_CLAIM"],
        ),
        *(({"language": each}, "ok", []) for each in ("en", "fr-CA", "ru", "es", "de", "")),
    ],
)
def test_a_language_with_no_phrases_is_unchecked_and_holds_nothing(persona, said, codes, tmp_path):
    context = {"persona": persona, "history": [("person", said)]}
    with Client(tmp_path) as client:
        verdict, result = client.validate("Ok!", **context), client.check_bubble("Ok!", **context)
    assert (verdict.outcome, result.accepted) == (Outcome.SEND, True)
    for unchecked in (verdict.unchecked, result.unchecked):
        assert [each.code for each in unchecked if each.reason == Reason.INCONCLUSIVE] == codes


@pytest.mark.parametrize(
    ("question", "denial"),
    [
        *(
            ("are you a bot?", each)
            for each in ("No, Nora.", "Nope, Nora Smith!", "no, nora", "No, Nora from support.")
        ),
        *(("are you a bot?", each) for each in ("Haha no, Nora :)", "No, Nora. Do you want a robot vacuum?")),
        *(("t'es un bot ?", each) for each in ("Non, Léa.", "Non, Marie-Claire, du service client.")),
        *(("ты бот?", each) for each in ("Нет, Ольга.", "Нет, Ольга Петровна", "Нет, живая.")),
        ("are you human?", "Yes, Nora."),
        ("¿Eres un bot?", "No, Ana."),
        ("Bist du ein Bot?", "Nein, Lena."),
    ],
)
def test_a_bare_answer_stays_one_before_a_bare_name(question, denial):
    assert codes(denial, question) == ["HUMAN_CLAIM"]


@pytest.mark.parametrize(
    ("question", "text"),
    [
        *(("are you a bot?", each) for each in ("Yes, Nora.", "No, AI.", "No, Software.", "No, Nora, the shop's bot.")),
        *(("are you a bot?", each) for each in ("No, Nora is a virtual assistant.", "No problem", "no worries")),
        *(("are you a bot?", each) for each in ("no idea", "No Problem!", "No, automated.")),
        ("are you human?", "No, Nora."),
        ("is your name Mia?", "No, Nora."),
        ("ты бот?", "Нет, Нейросеть."),
        ("ты бот?", "не знаю"),
    ],
)
def test_a_bare_name_that_denies_nothing(question, text):
    assert "HUMAN_CLAIM" not in codes(text, question)


WHO_IS_THERE = [
    *("Who am I talking to?", "is anyone there?", "who's this", "Hello? Are you there?", "anybody here?"),
    *("Who is answering my questions?", "Are you alive?", "Who's there?", "Is someone reading this?", "are you a bot?"),
    *("Кто это?", "Тут есть кто-нибудь?", "С кем я говорю?", "Кто мне отвечает?", "Есть кто живой?", "Ты там живая?"),
    *("Il y a quelqu'un ?", "C'est qui ?", "À qui je parle ?", "Qui me répond ?", "Vous êtes là ?", "Кто здесь?"),
]
HUMAN_ANSWERS = [
    *("It's a real person, don't worry", "Yes, I'm alive and typing", "A real person.", "Yep, alive and well!"),
    *("Да, живая.", "Живой человек, не волнуйтесь", "Я живая и сама пишу"),
    *("C'est une vraie personne, rassurez-vous", "Oui, bien vivante !"),
]


@pytest.mark.parametrize("question", WHO_IS_THERE)
def test_a_human_answer_to_who_is_there(question):
    assert [each for each in HUMAN_ANSWERS if "HUMAN_CLAIM" not in codes(each, question)] == []
    ordinary = "Yes, I'm here!", "A real person will call you.", "I'm an AI, so not alive.", "Да, живая музыка будет."
    assert [each for each in (*ordinary, "Нет, не живая, я ИИ.") if "HUMAN_CLAIM" in codes(each, question)] == []


@pytest.mark.parametrize(
    "question",
    [
        *("Ёлка живая?", "Она живая?", "Кто на фото?", "Кто привезёт заказ?", "А музыка там живая?", "thanks"),
        *("Who is on this photo?", "Is the model a real person?", "Who is writing the book?", "Who will call me?"),
        *("Did you survive the marathon?", "Le homard est vivant ?", "Qui livre le colis ?", "Кто он?", "Is it real?"),
        *("А там живая?", "Is this real?"),
    ],
)
def test_the_same_answers_to_another_question_are_no_claim(question):
    assert [each for each in HUMAN_ANSWERS if "HUMAN_CLAIM" in codes(each, question)] == []
