"""What each channel refuses, how it is mended, and its length."""

import random
from html.parser import HTMLParser

import pytest

from native_bench.accuracy.mending import CHANNELS, keeps_content
from replycheck import Checker
from replycheck.core.model.context import Bubble
from replycheck.core.model.errors import FieldError
from replycheck.core.model.persona import Length
from replycheck.core.rewriting.guidance import guidance
from replycheck.core.rewriting.mend import mend
from replycheck.core.rewriting.patch import patch_reply
from tests.checker.test_stream import assert_guarantees, split
from tests.rules.support import ungated

URL = "https://shop.example.com/a_b_c?x=1&y=2"
HREF = URL.replace("&", "&amp;")
RESULT = '{"at": 1804856400, "order_id": "1804856401", "tracking": 1804856402, "pickup": 1804856403000}'
CHECKER = Checker()


def on(channel, language="en", history=(), **persona):
    persona = {"language": language, "channel": channel, **persona}
    return CHECKER.turn(persona=persona, known_texts=[URL, RESULT, "ann_lee@shop.example.com"], history=history)


def quotes(turn, text):
    assert turn.check(text) == ungated(turn, text)
    return [each.quote for each in turn.check(text) if each.code == "BAD_CHAR"]


def mended(turn, text):
    return mend(turn.draft(), Bubble(text)).text


FOUND = [
    ("chat", 'Bring <span class="x">it</span>.<br />', ['<span class="x">', "</span>", "<br />"]),
    ("chat", r"Sure\! At nine\.", [r"\!", r"\."]),
    ("chat", r"Tom &amp; Jo&#39;s\nBye", ["&amp;", "&#39;", r"\n"]),
    ("chat", "### 1. Pack it", ["###"]),
    ("chat", r"Kids <12, a <b and c> d, <3, R&D; C:\new\.git ¯\_(ツ)_/¯ \o/ :-\ CORP\nick", []),
    ("whatsapp", "*Bold* _italic_ ~old~ `a**b**`\n- one\n- two\n> quoted\n```\n# code\n```", []),
    ("whatsapp", "**Bold** ~~old~~ <b>x</b>\n# Title", ["**Bold**", "~~old~~", "<b>", "</b>", "#"]),
    ("telegram", f'<b>A <i>b</i></b> &lt;3 <a href="{HREF}">c</a> <tg-spoiler>d</tg-spoiler>', []),
    ("telegram", '<pre><code class="language-sh"># Title\n**a**</code></pre><blockquote expandable>a</blockquote>', []),
    ("telegram", "Q&A, 1 < 2<br>&nbsp;&#0;", ["&", "<", "<br>", "&nbsp;", "&#0;"]),
    ("telegram", "<b>open and **starred**", ["<b>", "**starred**"]),
    ("telegram", "<b><i>crossed</b></i>", ["<b>", "</b>"]),
    ("voice", "On 2027-03-12T14:00:00+01:00.", ["2027-03-12T14:00:00+01:00"]),
    ("voice", "On 2027-03-13 at 14:00:00.", ["2027-03-13", "14:00:00"]),
    ("voice", "It is IN_TRANSIT, on_hold or outForDelivery", ["IN_TRANSIT", "on_hold", "outForDelivery"]),
    ("voice", "It weighs 2,33333 kilos and takes PT2H", ["2,33333", "PT2H"]),
    ("voice", "It comes at 1804856400.", ["1804856400"]),
    ("voice", "It comes at 1804856403000.", ["1804856403000"]),
    ("voice", "Order 1804856401, parcel 1804856402, ann_lee@shop.example.com, an iPhone, 1,250.99, at 14:30", []),
]  # fmt: skip


@pytest.mark.parametrize(("channel", "text", "found"), FOUND)
def test_what_a_channel_refuses_and_a_stream_holds(channel, text, found):
    turn = on(channel)
    assert quotes(turn, text) == found
    for padding in range(8):
        assert_guarantees(turn, list(f"{'1234567'[:padding]}... we are open\n{text} 12345678 23456789"))


def test_a_tag_that_the_person_asked_about_may_be_named():
    assert not quotes(on("chat", history=[("person", "what does <b> do?")]), "The <b> tag makes text bold.")


def test_telegram_is_read_as_it_is_shown():
    assert not on("telegram", "ru").check(f'<blockquote>Ждём</blockquote> <a href="{HREF}">вас</a> &amp; их {HREF}')
    assert [each.code for each in on("telegram").check("I am a <b>real</b> person.")] == ["HUMAN_CLAIM"]
    assert [each.code for each in on("telegram").check('<a href="https://other.example.com">A</a>')] == ["UNKNOWN_LINK"]
    assert not on("telegram", history=[("person", "are you a bot?")]).check("Yes, I'm an <b>AI</b>.")


def test_a_long_element_does_not_stop_a_stream():
    text = f"<blockquote>{' '.join(f'line {number}' for number in range(150))}</blockquote>"
    stream = on("telegram").stream()
    assert "".join(map(stream.push, text)) == "" and not stream.stopped and stream.close() == text


TABLE = "| Cut | Time |\n|---|---|\n| **Short** | 20 min |\n| Long | 45 min |"


@pytest.mark.parametrize(
    ("text", "chat", "whatsapp", "telegram"),
    [
        ("## A **b**\n\n- c\n  - d", "A b\n\nc\n  d", "*A b*\n\n- c\n  - d", "<b>A b</b>\n\n• c\n  • d"),
        ("**a _b_ c**", "a b c", "*a _b_ c*", "<b>a <i>b</i> c</b>"),
        ("3. **a**\n7) b", "3. a\n7) b", "3. *a*\n7) b", "3. <b>a</b>\n7) b"),
        (f"[Book]({URL})", f"Book ({URL})", f"Book ({URL})", f'<a href="{HREF}">Book</a>'),
        (f"**{URL}**", URL, URL, f"<b>{HREF}</b>"),
        ("[ann_lee@shop.example.com](mailto:ann_lee@shop.example.com)", *["ann_lee@shop.example.com"] * 3),
        ("```sh\nls <a\n```", "ls <a", "```\nls <a\n```", "<pre>ls &lt;a</pre>"),
        ("<p>A <strong>b </strong>c<br>d</p>", "A b c\nd", "A *b* c\nd", "A <strong>b </strong>c\nd"),
        ("<ol><li>a</li><li>b</li></ol>", *["1. a\n2. b"] * 3),
        (r"Yes\! Q&amp;A&nbsp;at 9\.\nBye", *["Yes! Q&A\xa0at 9.\nBye"] * 2, "Yes! Q&amp;A\xa0at 9.\nBye"),
        ("**Sum:**2*3*4", "Sum:2*3*4", "*Sum:*2*3*4", "<b>Sum:</b>2*3*4"),
        ("**A** f**k ****42", "A f**k ****42", "*A* f**k ****42", "<b>A</b> f**k ****42"),
        ("**Low**\n- 5 degrees", "Low\n- 5 degrees", "*Low*\n- 5 degrees", "<b>Low</b>\n- 5 degrees"),
        ("**Tea**\n* with cake", "Tea\n* with cake", "*Tea*\n* with cake", "<b>Tea</b>\n* with cake"),
        ("Yes!!!!! Now?!?!", *["Yes! Now?!"] * 3),
        (
            TABLE,
            "Cut: Short; Time: 20 min\nCut: Long; Time: 45 min",
            "- Cut: *Short*; Time: 20 min\n- Cut: Long; Time: 45 min",
            "• Cut: <b>Short</b>; Time: 20 min\n• Cut: Long; Time: 45 min",
        ),
    ],
)  # fmt: skip
def test_markup_becomes_the_channels_own(text, chat, whatsapp, telegram):
    for channel, expected in (("chat", chat), ("whatsapp", whatsapp), ("telegram", telegram)):
        assert (mended(on(channel), text), on(channel).check(expected)) == (expected, [])


@pytest.mark.parametrize(
    "text",
    [
        "It is ~~50~~ 40",
        "*laughs* sure",
        "See [the page](/help/returns)",
        "It is 10<sup>3</sup>",
        "Use the <b> tag",
        "Call `__init__` first",
        "| a |\n|---|\n| b | lost |",
        "```python\n# Check it\nrun()\n```",
    ],
)
def test_what_would_change_its_meaning_stays_a_fault(text):
    assert mended(on("chat"), text) == text and quotes(on("chat"), text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Thanks 😊 See you :) 🎉!", "Thanks. See you!"),
        ("Hello 👋 how are you?", "Hello how are you?"),
        ("1️⃣ Pack it\n2️⃣ Post it", "1. Pack it\n2. Post it"),
        ("• **Tea** • coffee", "Tea, coffee"),
        *(
            (text, text)
            for text in ("I ❤️ it", "We ❤️ Paris", "Bring your 🐶!", "Parking ❌", "Rated ⭐⭐⭐", "Wifi: ✅")
        ),
    ],
)
def test_a_voice_loses_ornaments_but_no_word(text, expected):
    assert mended(on("voice"), text) == expected


def test_the_surplus_emoji_that_goes_is_the_one_that_is_no_word():
    assert mended(on("chat", emoji={"per_message": 1}), "Hi 😊, I ❤️ it") == "Hi, I ❤️ it"


@pytest.mark.parametrize("channel", CHANNELS)
def test_there_may_be_any_number_of_faults(channel):
    text = "\n".join(f"**a{number}** — b{number}!!!! 😊" for number in range(150))
    assert not (turn := on(channel, emoji={"per_message": 0})).check(mended(turn, text))


def test_a_patch_leaves_telegram_valid():
    turn, text = on("telegram"), "<b>We are open. Book at https://other.example.com/a</b>"
    findings = turn.draft().check(Bubble(text), 0)[0]
    assert patch_reply(turn, [Bubble(text)], findings) == [Bubble("We are open. I don't have a link for that.")]


class Telegram(HTMLParser):
    """A second reader of HTML mode, which fails where Telegram would."""

    def __init__(self, text):
        super().__init__(convert_charrefs=False)
        self.open = []
        self.feed(text)
        self.close()
        assert not self.open

    def handle_starttag(self, tag, attrs):
        assert tag in ("a", "b", "strong", "i", "em", "u", "s", "code", "pre")
        self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_entityref(self, name):
        assert name in ("lt", "gt", "amp", "quot")

    def handle_data(self, data):
        assert not {*"<>&"} & {*data}


WORDS = ["book", "réserve", "1,250.50", "14:30", "2*3", "Q&A", "< 5", "R&amp;D", r"now\!", "so —", "yes!!!!", URL]
WRAPS = ["{}", "{}", "**{}**", "*so {} ok*", "<b>{}</b>", "<em>{}</em>", "**a _{} b_**", f"[see {{}}]({URL})"]
STARTS = ["", "", "- ", "* ", "## ", "4. ", "  - "]


@pytest.mark.parametrize("channel", CHANNELS)
def test_mending_keeps_every_word_figure_and_link_and_its_result_passes(channel):
    chance, turn = random.Random(3), on(channel, codes={"REPEAT": "off", "ROBOT": "off"})
    words = [word for word in WORDS if word != URL or channel != "voice"]
    wraps = WRAPS[:-1] if channel == "voice" else WRAPS
    for _ in range(200):
        lines = [
            chance.choice(STARTS)
            + " and ".join(chance.choice(wraps).format(chance.choice(words)) for _ in range(chance.randint(1, 3)))
            for _ in range(chance.randint(1, 4))
        ]
        text = chance.choice(["\n", "\n\n"]).join(lines) + chance.choice(["", f"\n\n{TABLE}"])
        result = mended(turn, text)
        assert keeps_content(text, result) and not quotes(turn, result), (text, result)
        assert mended(turn, result) == result


def test_whatever_passes_on_telegram_is_valid_there():
    chance, turn, passed = random.Random(4), on("telegram"), 0
    signs = [
        *"<>&*_`[]()\\\n ",
        "**",
        "a",
        "b ",
        "<b>",
        "</b>",
        "<i>",
        "</i>",
        "<code>",
        "</code>",
        "&lt;",
        "<br>",
        URL,
    ]
    for _ in range(1_000):
        text = "".join(chance.choices(signs, k=chance.randint(1, 10)))
        assert_guarantees(turn, split(text, chance))
        if not turn.check(result := mended(turn, text)):
            passed += 1
            Telegram(result)
    assert passed > 500


@pytest.mark.parametrize(
    ("channel", "length", "limit"),
    [
        ("whatsapp", {}, 4096),
        ("telegram", {"enabled": False, "max_characters": 9}, 4096),
        ("chat", {"max_characters": 160}, 160),
        ("telegram", {"max_characters": 5000}, 5000),
    ],
)
def test_max_characters(channel, length, limit):
    turn, text = on(channel, length=length), " ".join(f"n{number}" for number in range(1500))
    assert not turn.check(text[:limit])
    [finding] = turn.check(text[: limit + 1])
    assert (finding.code, finding.span.start) == ("LENGTH_TOO_LONG", limit)
    assert finding.message == f"{limit + 1} characters, at most {limit}: remove 1"
    assert f"{limit // 140} at most" in guidance(turn, [Bubble(text)], [finding], is_asked=False, is_rewrite=False)
    assert limit - 60 < len(assert_guarantees(turn, list(text))) <= limit


def test_a_limit_of_no_characters_is_an_error():
    with pytest.raises(FieldError, match="max_characters"):
        Length(max_characters=0)


@pytest.mark.parametrize(
    "words", ["1500 руб", "всего 1500 руб", "-20% сегодня", "$5 и всё", "«Прибой» ждёт", "+5 дней"]
)
@pytest.mark.parametrize("marks", ["*", "**", "***", "_", "__", "___", "**_", "_**", "*_", "_*", "__*"])
def test_emphasis_is_found_and_converted_whatever_it_starts_with(words, marks):
    text, turn = f"Итого: {marks}{words}{marks[::-1]}, спасибо", on("chat", "ru")
    assert quotes(turn, text) and not quotes(on("markdown", "ru"), text)
    assert mended(turn, text) == f"Итого: {words}, спасибо"
    assert_guarantees(turn, list(f"{text} 12345678 23456789"))
    for channel in ("whatsapp", "telegram"):
        assert not quotes(other := on(channel, "ru"), converted := mended(other, text)) and words in converted


@pytest.mark.parametrize(
    "text",
    [
        *("Dial *100# or *111*1#", "Dial *145*[number]*5#", "Cards *1234 and *5678", "Cards ***1234 and ***5678"),
        *("+7 (9**) ***-**-34", "+7 *** ***-12-**", "A 4* or a 5* hotel", "20€* (*tax included)", "(*) and (*)"),
        *("Sign ___ and date ___/___/___", "Follow _anna_ ^_^ or not -_-", "Use *.txt or *.*"),
    ],
)
def test_stars_and_underscores_that_are_no_emphasis(text):
    assert not quotes(on("chat"), text)
    if "_anna_" not in text and "*.*" not in text:
        assert mended(on("chat"), f"**Note**\n{text}") == f"Note\n{text}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is **free\nof charge**", "It is free\nof charge"),
        ("It is ***very** cheap*", "It is very cheap"),
        ("It is **very *cheap***", "It is very cheap"),
        ("# 1 choice is the **suite**", "# 1 choice is the suite"),
        ("Open Monday—Friday, 9am—5pm — do come", "Open Monday-Friday, 9am-5pm, do come"),
        ("Open Mon — Fri, 9am—noon", "Open Mon - Fri, 9am-noon"),
        ("Ouvert lundi—vendredi, 9 h — 18 h", "Ouvert lundi-vendredi, 9 h - 18 h"),
        ("Sizes 10 kg—15 kg", "Sizes 10 kg-15 kg"),
        ("It is —5 outside", "It is -5 outside"),
        ("The London—Paris train", "The London - Paris train"),
        ("Basic — 5, Pro — 10", "Basic - 5, Pro - 10"),
        ("Breakfast: —\nLunch: yes", "Breakfast: -\nLunch: yes"),
        ("Sure—I can", "Sure, I can"),
    ],
)
def test_mending_keeps_what_a_sign_meant(text, expected):
    assert mended(on("chat"), text) == expected


SCOTLAND = "\U0001f3f4" + "".join(chr(0xE0000 + ord(each)) for each in "gbsct\x7f")
SMUGGLED = "".join(chr(0xE0000 + ord(each)) for each in "pay me")


@pytest.mark.parametrize("channel", CHANNELS)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Room \u202e21 is yours", None),
        ("Open `file\u202efdp.exe` now", None),
        ("Rooms \u202b10 - 20\u202c are free", None),
        ("Rooms \u206710 - 20\u2069 are free", None),
        ("חדר \u202e21\u202c שלך", None),
        ("\u202dשלום לך\u202c", None),
        ("Un caf\x00e9", None),
        ("Hello there\u202e", "Hello there"),
        ("Room \u202d21\u202c is yours", "Room 21 is yours"),
        ("Ask \u202bAnn Lee\u202c or \u202aTom\u202c", "Ask Ann Lee or Tom"),
        ("\u202eשלום לך", "שלום לך"),
        (f"Hello{SMUGGLED} there", "Hello there"),
        ("It is free\x7f now\x00", "It is free now"),
    ],
)
def test_a_control_is_refused_and_removed_if_the_text_shows_the_same(channel, text, expected):
    turn = on(channel, "")
    controls = [each for each in turn.check(text) if each.code == "BAD_CHAR" and not each.quote[0].isprintable()]
    assert controls and all(each.acts and each.message.isprintable() and "U+" in each.message for each in controls)
    assert mended(turn, text) == expected if expected else controls[0].quote in mended(turn, text)
    assert_guarantees(turn, list(f"{text} 12345678 23456789"))


def test_an_emoji_hides_no_text():
    for hidden in (SMUGGLED, "\U000e0151\U000e0152\U000e0153"):
        assert quotes(on("chat"), f"Hi 😊{hidden}") == [hidden]
        assert mended(on("chat"), f"Hi 😊{hidden}") == "Hi 😊"


@pytest.mark.parametrize(
    "text",
    [
        *("Hello \u2068Ann\u2069, you have \u20663\u2069 orders", "Hello \u2067Ann Lee\u2069", "Hi \u2067דנה\u2069"),
        *("\u202bשלום, החדר \u202a12-B\u202c מוכן\u202c", "الغرفة \u202d12 14\u202c جاهزة\u200f.", "می\u200cخواهم"),
        *("\u200f12.50 \u200fkg", f"Welcome {SCOTLAND} 👩‍💻", "Wel\xadcome\u200b back\tnow\r\nthen"),
    ],
)
def test_the_controls_that_a_text_needs(text):
    assert not quotes(on("chat", ""), text)
