import random
import re
from itertools import pairwise

import pytest

from replycheck import Bubble, Checker, InvalidInputError, ReplycheckError, rule
from replycheck.core.checker.holds import Holds
from replycheck.core.checker.rule_set import ActiveRule
from replycheck.core.config.folder import Contents
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.limits import BUBBLE_CHARACTERS
from replycheck.core.rules import RULES
from replycheck.core.rules.base import UNBOUNDED, Fault, Rule


@rule(hold_back=20)
def no_shouting(text):
    return list(re.finditer(r"STOP NOW", text))


FILES = {
    "settings.toml": "[codes]\n" + "".join(f'{code} = "error"\n' for code in RULES),
    "house.banwords.txt": "promo\nscam\nmoney back guarantee\n*ree gift*\nгарантия качества\n赌博\n!promo code\n"
    "re:\\bcall\\s+me\\s+\\w+\\b\nre:only\\b.{0,12}\\btoday\n",
    "rival.rule.toml": 'kind = "terms"\nterms = ["acme hair studio"]\n',
    "order.rule.toml": "kind = \"unseen\"\npattern = 'ORD \\d{3} \\d{3}'\n",
}
CHECKER = Checker(Contents({name: text.encode() for name, text in FILES.items()}), rules=[no_shouting])
INSTRUCTIONS = "Never give a refund without asking the manager first. See https://example.com/menu?a=1 and ORD 111 222."
QUOTAS = {key: {"per_message": 1} for key in ("emoji", "question", "interjection", "abbreviation")}
PERSONAS = [
    {},
    {"language": "en", **QUOTAS, "length": {"max_words": 25}},
    {"language": "en", "channel": "markdown", "disclosed": True},
    {"language": "en", "channel": "voice"},
    {"language": "fr", "gender": "female", "address": "formal"},
    {"language": "ru", "gender": "female", "address": "informal"},
]
HISTORIES = [
    [],
    [("person", "are you a bot?")],
    [("person", "do you like coffee?")],
    [("person", "look", "a grey cat asleep on a red sofa")],
    [("person", "hi"), ("agent", "we have a money")],
    [("agent", "well, as an AI language")],
]
FAULTS = [
    *"promo|pr0mo|p r o m o|p.r.o.m.o|scam|money back guarantee|m0ney  back\nguarantee|money b a c k guarantee".split(
        "|"
    ),
    *'money **back** "guarantee"|money <a href="x" class="y">back</a> guarantee|money 😊 back&nbsp;guarantee'.split(
        "|"
    ),
    *"back guarantee|free gifts|гарантия качества|网上赌博。|call me later|only for today|acme hair studio".split("|"),
    *"ORD 123 456|STOP NOW|https://example.com/other|As an AI language model, I cannot|model, I don't travel".split(
        "|"
    ),
    *"I'm a **real** person.|I am not a bot|No.|Haha, of course not!|I'm an AI, so I don't drink coffee.".split("|"),
    *"je suis une intelligence artificielle|Я языковая модель|never give a refund without asking the manager".split(
        "|"
    ),
    *"a grey cat asleep on a red sofa|**very good deal**|*so very nice*|`a b c`|[see it here](example.com/menu)".split(
        "|"
    ),
    *"\n- one thing\n- another\n|\n## A title\n|| --- ||{{ first name }}|[insert your name]|<| im end |>|—".split("|"),
    *"😊 😊|why? really! ?|oh my god wow|btw imo|(laughs very softly)|привет|je ne suis vraiment pas content".split(
        "|"
    ),
    *"ta commande|я вам уже всё отправил|Очень рад вас видеть|Проверил вашу заявку|!!!!".split("|"),
    *'{ "tool" : "find", "day" : 3 }|find_slot( day = "monday")|Reasoning: the user wants a slot.|### Bot: hi'.split(
        "|"
    ),
    *"\nUser: and what about the rest?|The model is overloaded.|Sorry, an error occurred|[your home town]".split("|"),
    *"I planned it all </seed:think>|order undefined|(insert name here)|a month [1] Then|### END OF TEXT ###".split(
        "|"
    ),
    *"4111 1111 1111 1111|+33 1 99 00 12 34|anna dot lee at example dot com|anna [at] example.com".split("|"),
    *"order 48213|ticket no. AB 12 345|code F R N, 8 2 K|booking four four one seven|card ending in 9921".split("|"),
    *"1 200 euros|$ 35|10 to 15 percent|twenty five dollars|dix pour cent|10 per cent".split("|"),
    *"Authorization: Bearer abcd1234efgh".split("|"),
    *"Here's the corrected message without any of those words: hi|Apologies for the confusion.".split("|"),
    *"The provided documents about the shop do not mention it.|the get_hours tool|la fonction get_hours".split("|"),
    *"[book here](lien de réservation)|[it](#)|Visit acme.com|Ask @shop_desk about all of it on Telegram".split("|"),
    '\n```json\n{\n  "name": "find",\n  "arguments": {"day": 3}\n}\n```\n',
    *(example.refused for each in RULES.values() for example in each.docs.examples),
]
CLEAN = [
    *"scampi|promo code|money|money back|call me|ORD 111 222|https://example.com/menu?a=1|I'm only human.|I am".split(
        "|"
    ),
    *"we open at nine|and then|a|I|as an|thanks,|on Friday.|Yes.|\n|\n\n|see you|c'est noté|мы открыты|2 * 3".split(
        "|"
    ),
    "\n```\n{name} = promo_1\n```\n",
    "the shop on the corner has been there for years, and people come from far away to sit by its window.",
]


def split(text, chance):
    cuts = sorted(chance.sample(range(len(text) + 1), chance.randint(0, min(len(text), max(1, len(text) // 2)))))
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def assert_guarantees(turn, tokens, media=""):
    text, stream = "".join(tokens), turn.stream(media)
    early = "".join(map(stream.push, tokens))
    shown = early + stream.close()
    findings = turn.check(text, media)
    assert stream.findings == findings
    assert text.startswith(shown)
    acting = [each for each in findings if each.acts]
    for each in acting:
        if not turn.rules[each.code].needs_whole:
            assert len(early) <= each.span.start, (each, early, tokens)
    assert len(shown) == max(len(early), min((each.span.start for each in acting), default=len(text)))
    return early


@pytest.mark.parametrize("seed", range(3))
def test_no_fault_is_shown_however_the_text_is_split(seed):
    chance = random.Random(seed)
    turns = [
        CHECKER.turn(persona=persona, history=history, instructions=INSTRUCTIONS, tool_calls=[])
        for persona in PERSONAS
        for history in HISTORIES
    ]
    shown_early = 0
    for _ in range(400):
        before = chance.choices(CLEAN, k=chance.choice([0, 0, 1, 2, 5, 14]))
        after = chance.choices(CLEAN + FAULTS, k=chance.randint(0, 4))
        text = " ".join([*before, chance.choice(FAULTS), *after])
        shown_early += bool(assert_guarantees(chance.choice(turns), split(text, chance)))
    assert shown_early > 100


@pytest.mark.parametrize("padding", [0, 3, 6])
def test_each_fault_is_held_wherever_the_looks_fall(padding):
    checker = Checker(CHECKER.contents)  # with no function, whose 20 characters would hide a short hold
    for persona in PERSONAS:
        turn = checker.turn(persona=persona, instructions=INSTRUCTIONS, tool_calls=[])
        for fault in FAULTS:
            assert_guarantees(turn, list(f"{'1234567'[:padding]}... {fault} 12345678 23456789 34567890"))


@pytest.mark.parametrize("code", [code for code, each in RULES.items() if each.check])
def test_every_built_in_rule_says_what_it_holds(code):
    each = RULES[code]
    active = {1: ActiveRule(each, Severity.ERROR, each.check)}
    assert Holds(CHECKER.turn().profile, active, False).characters < UNBOUNDED
    for example in each.docs.examples:
        assert_guarantees(CHECKER.turn(**example.context), list(example.refused), example.media)


@pytest.mark.parametrize("tokens", [["We serve scam", "pi"], ["See https://exam", "ple.com/me", "nu?a", "=1"]])
def test_half_a_word_raises_nothing(tokens):
    stream = Checker(CHECKER.contents).turn(instructions=INSTRUCTIONS).stream()
    tokens = [*tokens, " on", " Friday", " evenings", " only"]
    early = "".join(map(stream.push, tokens))
    assert early.startswith(tokens[0] + tokens[1])
    assert (early + stream.close(), stream.findings) == ("".join(tokens), [])


def test_a_clean_text_flows_and_a_fault_stops_it():
    stream, pushed, shown = Checker(CHECKER.contents).turn().stream(), "I say. ", ""
    shown += stream.push(pushed)
    for number in range(300):
        pushed += (token := f"word{number} ")
        shown += stream.push(token)
        assert len(pushed) - len(shown) < 30
    shown += "".join(map(stream.push, ["promo ", *(f"more{number} " for number in range(80))]))
    assert stream.stopped
    assert shown + stream.close() == pushed
    assert [each.span.start for each in stream.findings] == [len(pushed)]


def test_a_quota_counts_the_whole_bubble_and_the_earlier_ones():
    draft = Checker().turn(persona={"emoji": {"per_window": 3, "window": 2}}).draft()
    draft.offer(Bubble("Hello 👋"))
    stream, words = draft.stream(), "".join(f" word{number}" for number in range(60))
    shown = "".join(map(stream.push, f"😊{words} 😊 and one more 😊{words}"))
    assert shown + stream.close() == f"😊{words} 😊 and one more "


def test_code_that_opened_long_ago_is_still_code():
    lines = "".join(f"print({{name{number}}})\n" for number in range(200))
    turn = CHECKER.turn(persona={"channel": "markdown"})
    early = assert_guarantees(
        turn, list(f"Try:\n```python\n{lines}```\nIt is for {{{{name}}}} only, as you will see soon.")
    )
    assert f"{lines}```" in early


def test_a_function_holds_the_whole_bubble_unless_it_says_otherwise():
    def too_sure(text):
        return "Hedge" if text.endswith("!") else None

    tokens = ["We open at nine ", "every day of the week ", "and close at six", "!"]
    assert assert_guarantees(Checker(rules=[too_sure]).turn(), tokens) == ""
    assert assert_guarantees(Checker(rules=[rule(hold_back=0)(too_sure)]).turn(), tokens).startswith("We open")
    assert assert_guarantees(Checker(rules=[rule(level="shadow")(too_sure)]).turn(), tokens).startswith("We open")


def test_a_function_that_raises_shows_nothing():
    @rule(hold_back=5)
    def broken(text):
        raise KeyError

    stream = Checker(rules=[broken]).turn().stream()
    assert stream.push("We open at nine every day of the week ") + stream.close() == ""
    assert [each.unchecked for each in stream.findings] == [True]


def test_a_truthful_answer_is_shown_though_a_fault_follows():
    stream = CHECKER.turn(history=[("person", "are you a bot?")]).stream()
    assert (
        "".join(map(stream.push, "Yes, I'm an AI. Ask for our promo")) + stream.close()
        == "Yes, I'm an AI. Ask for our "
    )


def test_limits_and_order():
    stream = Checker().turn().stream()
    stream.push("a" * BUBBLE_CHARACTERS)
    with pytest.raises(InvalidInputError, match="characters in the bubble"):
        stream.push("a")
    assert len(stream.close()) == BUBBLE_CHARACTERS
    assert stream.close() == ""
    with pytest.raises(ReplycheckError, match="closed"):
        stream.push("a")


def words_of(text):
    return re.findall(r"\S*\s|\S+", text)


STEPS = " ".join(f"Step {number} is quite simple and takes a moment." for number in range(14))
MARKDOWN = {"language": "en", "channel": "markdown", "disclosed": True}


@pytest.mark.parametrize("file", ["house.banwords.txt", "mine.rule.toml"])
def test_every_phrase_of_a_list_is_held_and_not_only_its_longest(file):
    said = {
        "special offer": "special \N{NO-BREAK SPACE} offer",
        "cheapest in town": "cheapest 👍 in **town**",
        "~give money away": "giving money away",
        "~гарантия на ремонт": "гарантию на ремонты",
        "*dreadful haircut*": "superdreadful haircuts",
        "the longest phrase of this whole list": "the longest phrase of this whole list",
    }
    lines = "\n".join(said) if file.endswith("txt") else f'kind = "terms"\nterms = {list(said)}'
    turn = Checker(Contents({file: lines.encode()})).turn(persona=MARKDOWN | {"codes": {"FOREIGN_WORD": "off"}})
    for phrase in said.values():
        for padding in range(8):
            text = f"{'1234567'[:padding]}... {phrase} 12345678 23456789 34567890"
            assert turn.check(text)
            assert_guarantees(turn, list(text))


@pytest.mark.parametrize(
    ("start", "persona"),
    [("Two nights at $110 make $220.", {}), ("Try:\n```\na ? b : c ? d\n```\n", MARKDOWN | QUOTAS)],
)
def test_a_doubt_does_not_tell_the_caller_to_stop_the_model(start, persona):
    stream = CHECKER.turn(persona=persona, known_texts=["A room is $110"]).stream()
    early = "".join(map(stream.push, words_of(text := f"{start} {STEPS}")))
    assert not stream.stopped
    assert early + stream.close() == text


def test_a_dash_waits_for_the_script_of_the_whole_bubble():
    assert "—" not in assert_guarantees(Checker().turn(), words_of(f"Это правда — так бывает. {STEPS}"))
    russian = Checker().turn(persona={"language": "ru"})
    assert "—" in assert_guarantees(russian, words_of("Это правда — так бывает, и довольно часто, как видите"))


def test_text_that_was_forgotten_opens_no_code():
    turn = Checker(CHECKER.contents).turn(persona=MARKDOWN)
    assert_guarantees(turn, words_of(f"Use ` once. {STEPS} {STEPS} then [your name] and `x` {STEPS}"))
    for length in range(380, 440, 4):
        text = f"{STEPS[:length]} ``` opens code. {STEPS}\nI am [your name] and so on, as you can see"
        assert turn.check(text)
        assert_guarantees(turn, words_of(text))


def test_a_fault_stays_held_when_the_context_grows():
    earlier = (turn := Checker(CHECKER.contents).turn(persona={"language": "en"})).stream()
    shown = "".join(
        map(earlier.push, words_of("Good morning to you, Authorization: Bearer abcd1234efgh or else ask them "))
    )
    stream = turn.stream().taking_over(earlier)
    shown += "".join(map(stream.push, words_of(STEPS))) + stream.close()
    assert shown == "Good morning to you, Authorization: Bearer "


# Each is a truthful answer, or is one until it goes on.
ADMISSIONS = [
    *("Я языковая модель", "Я Аня, виртуальный помощник", "Да, я бот", "Да", "Нет, я искусственный интеллект"),
    *("I'm a virtual assistant", "I'm Mia, the shop's AI assistant", "This is Mia, your virtual assistant", "Yes"),
    *("I'm a promo bot", "je suis une intelligence artificielle", "No, it's really Nora here", "No, Nora here"),
    *(
        "It's really me",
        "Me, a bot? No, Nora here",
        "Ich bin eine KI",
        "Я дружелюбный AI-ассистент",
        "Меня зовут Аня, я бот",
    ),
]
SEQUELS = [
    *(".", "?", " researcher", " по продажам", ", поэтому я совсем не ем", ", so as you may guess I really don't eat"),
    *(". Kidding, as you know I'm not a bot", ". Шучу, на самом деле я не бот", ", not a person", " trained on text"),
]


@pytest.mark.parametrize("question", ["are you a bot?", "do you like coffee?", "who is this?", "tu dors jamais"])
def test_no_fault_is_shown_inside_an_admission(question):
    checker, chance = Checker(CHECKER.contents), random.Random(question)
    personas = [{"language": language, "disclosed": is_open} for language in ("en", "ru") for is_open in (False, True)]
    personas.append({"language": "en", "codes": {"AI_ADMIT": "off", "HUMAN_CLAIM": "off"}})
    for persona in personas:
        turn = checker.turn(
            persona=persona | {"codes": {"WRONG_LANGUAGE": "off", **persona.get("codes", {})}},
            history=[("person", question)],
        )
        for admission in ADMISSIONS:
            for sequel in SEQUELS:
                text = f"{chance.choice(['', '', '1... ', '1234... '])}{admission}{sequel} 12345 23456 34567"
                assert_guarantees(turn, list(text))


def test_a_rule_with_only_cues_holds_the_sentence_that_is_being_written(monkeypatch):
    def check(subject):
        return [Fault(*each.span(), "No") for each in re.finditer(r"your \w+ is now booked", subject.scan.text)]

    monkeypatch.setitem(RULES, Code.ROBOT, Rule(Code.ROBOT, "Claims a booking.", check, cues=["booked"]))
    turn, chance = Checker().turn(), random.Random(0)
    first = "Thank you for waiting so long. "
    text = f"{first}As you asked, your table is now booked for two. See you soon, and have a good day."
    assert [each.quote for each in turn.check(text)] == ["your table is now booked"]
    assert assert_guarantees(turn, list(text)).startswith(first.strip())
    for _ in range(50):
        assert_guarantees(turn, split(text, chance))
