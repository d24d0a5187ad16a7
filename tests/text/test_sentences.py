import random

import pytest

from replycheck.core.text.sentences import sentence_spans


def sentences(text):
    return [text[start:end] for start, end in sentence_spans(text)]


@pytest.mark.parametrize(
    "marked",
    [
        "It is 3.50 €.| Shall I book?| Great!",
        "Dr. Lee sees you at 9 a.m. on Friday.| Bring ID, forms, etc.| Thanks.",
        "Ask J. R. Smith, e.g. by mail.| So do I.| Call me.| Or not",
        "hi.| call us later.| ok",
        "We need a plan B.| Take gate C.| It is 20 °C.| Нужен план Б.| Prenez la taille M.| Ask John F. Lee.",
        "See https://shop.test/a.b?c=d.| Or write to ann.lee@shop.test.| Bye",
        "Steps:|\n1. Pack it.|\n2. Post it|\n\n- Done",
        "We are at Baker St.| See St. Mary.| Rooms: 12.| It is 50 mm.| Ask my ex.| C'est à 200 m.| Передам им.| Да",
        "It costs 40.| Tel. 555 is ours.",
        "Sure! 😊| See you :)",
        "Well... maybe.| **Really.**| He said “why?” and left.",
        "M. Dupont arrive av. Foch.| C'est 3,50 € !| « Ça va ? »| Oui.",
        "Это 1800 р. за стрижку, т. е. дёшево.| Ждём на ул. Ленина, д. 5, в г. Твери.| Цена 900 руб.| Придёте?",
        "В 2027 г.| Потом А. С. Пушкин и т. д.| Всё.",
    ],
)
def test_where_sentences_end(marked):
    assert sentences(marked.replace("|", "")) == [each.strip() for each in marked.split("|")]


def test_the_sentences_hold_all_but_white_space():
    chance = random.Random(1)
    pieces = ["Dr", "a", "B", "5", "руб", "😊", ":)", *'.!?…»"*', " ", " ", " ", "\n", "\xa0"]
    for _ in range(3_000):
        text = "".join(chance.choices(pieces, k=chance.randint(0, 14)))
        found = sentences(text)
        assert all(each and each == each.strip() and "\n" not in each for each in found), text
        assert "".join("".join(found).split()) == "".join(text.split()), text


def test_a_run_of_emoji_and_marks_is_one_sentence():
    assert len(sentences("😀! " * 6_000)) == 1
