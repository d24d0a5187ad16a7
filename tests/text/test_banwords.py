import random

import pytest

from replycheck import Checker
from replycheck.core.config.folder import Contents
from replycheck.core.text import Scan, banwords
from replycheck.core.text.banwords import BanwordIndex, parse_line
from tests.text import oracle
from tests.text.support import compiled, hits, hostile_texts, marked

ENGLAND = "🏴\U000e0067\U000e0062\U000e0065\U000e006e\U000e0067\U000e007f"

# The lines of a set, and a text with its hits marked.
ROWS = [
    # Folding, of the text and of the term.
    ("promo", "⟦PROMO⟧ ⟦prômo⟧ ⟦promo\u0301⟧ ⟦ｐｒｏｍｏ⟧ ⟦𝐩𝐫𝐨𝐦𝐨⟧ ⟦ⓟⓡⓞⓜⓞ⟧ ⟦pro\u200bm\u00ado⟧"),
    ("ŒUF\nＥté", "⟦oeuf⟧ ⟦ete⟧"),
    ("мой", "⟦МОЙ⟧ мои ⟦мои\u0306⟧"),
    ("ёлка\nвсе", "⟦елка⟧ ⟦всё⟧"),
    ("promo", "⟦prоmо⟧ ⟦рrοmo⟧"),
    ("привет", "⟦пpивeт⟧ ⟦npивет⟧ ⟦прuвет⟧ ⟦ПPИBET⟧"),
    ("промо*\nsale", "⟦промоZone⟧ ⟦sа1e⟧"),
    ("сор", "cop ⟦coр⟧"),
    ("aujourd'hui", "⟦aujourd’hui⟧ ⟦aujourdʼhui⟧"),
    ("peut-être", "⟦peut‑être⟧ ⟦peut–être⟧ ⟦peut être⟧ peutêtre"),
    ("code  promo", "⟦code \t\n\u00a0promo⟧ code, promo codepromo"),
    # Disguises.
    ("promo", "⟦pr0mo⟧ (⟦PR0M0⟧) @⟦pr0mo⟧ ⟦pr0mo⟧! promo2"),
    ("ass", "A55 a$$ ⟦@ss⟧"),
    ("sale\nprix\nshit", "⟦sa1e⟧ ⟦pr1x⟧ ⟦sh!t⟧ ⟦$hit⟧"),
    ("заказ", "⟦3аказ⟧ ⟦з4каз⟧"),
    ("promo", "⟦prooomo⟧ proomo ⟦ppppromooo⟧"),
    ("baiser", "baisser ⟦baissser⟧"),
    ("baisser", "baiser ⟦baissser⟧"),
    ("crée", "créée"),
    ("promo", "⟦p r o m o⟧ ou ⟦p.r.o.m.o⟧. ou ⟦p-r-0-m-o⟧ ou y a ⟦p.r.o.m.o⟧ et à ⟦p r o m o⟧"),
    ("con", "c o n t a c t ou i c o n ou ⟦c o n⟧"),
    ("code promo", "⟦c o d e p r o m o⟧ ou ⟦c o d e  p r o m o⟧"),
    # Word edges.
    ("con", "contact flacon ⟦con⟧-sensus archi-⟦con⟧ _⟦con⟧_ 😀⟦con⟧😀"),
    ("eau\nil\nann", "l'⟦eau⟧ qu'⟦il⟧ ⟦Ann⟧'s '⟦eau⟧'"),
    ("hui\ndon", "aujourd'hui don't"),
    # Emoji.
    ("🖕", "a⟦🖕⟧⟦🖕🏽⟧ ⟦🖕\U000e0061⟧"),
    ("❤️\n👨", "⟦❤⟧ 👨‍👩‍👧"),
    ("🇫🇷", "🇨🇫🇷🇺 ⟦🇫🇷⟧"),
    (ENGLAND, f"🏴 ⟦{ENGLAND}⟧"),
    ("#️⃣\n*️⃣", "⟦#️⃣⟧ ⟦*️⃣⟧ # *"),
    # The syntax of a line.
    ("promo*", "⟦promo⟧ ⟦promotion⟧ ⟦promoo⟧ superpromo"),
    ("*promo", "promotion ⟦superpromo⟧"),
    ("*promo*", "⟦superpromotion⟧ prom"),
    ("code promo*", "⟦code promos⟧ barcode promos"),
    ("=marché", "⟦MARCHÉ⟧ marche ⟦marche\u0301⟧ marchè ⟦marchééé⟧"),
    ("=créée", "⟦créée⟧ créee creee"),
    ("=*é*", "⟦reé⟧ ⟦rée⟧ ree"),
    ("marche\n!bon marché", "bon marché, bon ⟦marche⟧"),
    ("con*\n!contact*", "contacter ⟦conne⟧"),
    (r"re:\d+ ?%", "-⟦50 %⟧"),
    ("promo\n!re:promo \\d+", "promo 2024, ⟦promo⟧"),
    ("# promo\n\n  solde  # why\nc#", "promo ⟦solde⟧ why ⟦c#⟧"),
    # Overlaps.
    ("code\ncode promo\npromo", "⟦code promo⟧ ⟦promo⟧"),
    ("code promo\n!promo", "⟦code promo⟧"),
    ("a\ud800", "⟦a\ud800⟧ a\ud801"),
]


@pytest.mark.parametrize(("lines", "row"), ROWS, ids=ascii)
def test_rows(lines, row):
    text, spans = marked(row)
    assert hits(compiled(lines.split("\n")), text) == spans


def test_hits_that_only_overlap_are_both_reported():
    assert hits(compiled(["un code", "code promo"]), "un code promo") == [(0, 7), (3, 13)]


def test_a_shielded_link_hides_what_is_inside_it():
    assert list(compiled(["promo"]).find(Scan("a.com/promo promo"), [(0, 11)])) == [(12, 17)]


def test_only_the_selected_sets_apply():
    lines = [("un", "a"), ("re:deux", "a"), ("trois", "b"), ("!un", "b")]
    index = BanwordIndex(entry for line, source in lines for entry in parse_line(line, source))
    assert hits(index.select(frozenset("a")), "un deux trois") == [(0, 2), (3, 7)]
    assert hits(index.select(frozenset("b")), "un deux trois") == [(8, 13)]


@pytest.mark.parametrize("line", ["*", "**", "!", "=", "\u200b"])
def test_an_empty_term_is_refused(line):
    with pytest.raises(ValueError, match="nothing is left"):
        parse_line(line, "test")


def test_a_long_line_is_refused():
    with pytest.raises(ValueError, match="one term a line"):
        parse_line("a" * 1001, "test")


def test_many_terms_may_share_one_key():
    assert hits(compiled(["=pâte"] * 5000 + ["patte"]), "pâte pate patte") == [(0, 4), (10, 15)]


def random_word(rng):
    """Few letters, so that terms hit often; two or more, so that nothing is spelled out."""
    return "".join(rng.choices(rng.choice(["aeéE", "eéb", "иий", "中文"]), k=rng.randint(2, 4)))


def random_line(rng):
    body = " ".join(random_word(rng) for _ in range(rng.choice([1, 1, 1, 2])))
    return rng.choice(["", "", "=", "!"]) + rng.choice(["{}", "{}*", "*{}", "*{}*"]).format(body)


def random_text(rng):
    return "".join(
        random_word(rng)
        + rng.choice([" ", " ", "-", ", ", "\n", "😀", " l'", " **", "** ", " « ", '" ', "<b>", "&nbsp;", "中", ". "])
        for _ in range(8)
    )


def test_terms_equal_the_oracle():
    rng = random.Random(1)
    total = 0
    for _ in range(400):
        lines, text = [random_line(rng) for _ in range(5)], random_text(rng)
        expected = oracle.banwords(lines, text)
        assert hits(compiled(lines), text) == expected, (lines, text)
        total += len(expected)
    assert total > 200


def test_hits_far_apart_and_long_terms_equal_the_oracle():
    """The automata read only the stretches that the Bloom filter marks."""
    rng = random.Random(4)
    total = 0
    for _ in range(150):
        long_term = " ".join(random_word(rng) for _ in range(rng.randint(2, 25)))
        lines = [random_line(rng), rng.choice(["{}", "{}*", "*{}", "*{}*"]).format(long_term)]
        pieces = [rng.choice([long_term, random_word(rng)]) + " xyz" * rng.randint(0, 60) for _ in range(6)]
        expected = oracle.banwords(lines, text := " ".join(pieces))
        assert hits(compiled(lines), text) == expected, (lines, text)
        total += len(expected)
    assert total > 300


def test_no_plain_hit_is_lost_in_hostile_text():
    lines = ["été", "=ça", "*ив*", "eau*", "*être", "👍", "ann", "мой", "?"]
    index = compiled(lines)
    for text in hostile_texts(2, 300):
        found = hits(index, text)
        assert all(0 <= start < end <= len(text) for start, end in found)
        for first, last in oracle.banwords(lines, text):
            assert any(start <= first and last <= end for start, end in found), ascii(text)


def test_several_automata_agree_with_one(monkeypatch):
    rng = random.Random(3)
    lines = [random_line(rng) for _ in range(60)]
    whole = compiled(lines)
    monkeypatch.setattr(banwords, "KEYS_PER_AUTOMATON", 4)
    index = BanwordIndex(entry for line in lines for entry in parse_line(line, "test"))
    assert len(index._automata) > 3
    for text in [random_text(rng) for _ in range(300)]:
        assert hits(index.select(), text) == hits(whole, text), text


def swap_one(rng, word, swaps):
    index = rng.choice([index for index, letter in enumerate(word) if letter in swaps])
    return word[:index] + rng.choice(swaps[word[index]]) + word[index + 1 :]


LOOK_ALIKES = dict("aа oо eе pр cс аa оo еe рp сc кk иu".split())
STAND_INS = {"a": "4@", "o": "0", "e": "3€", "i": "1", "s": "5$", "l": "1", "а": "@4", "о": "0", "е": "3"}
DISGUISES = {
    "case": lambda rng, word: "".join(rng.choice([letter, letter.upper()]) for letter in word),
    "accent": lambda rng, word: swap_one(rng, word, {letter: [letter + "\u0301"] for letter in word}),
    "wide": lambda rng, word: "".join(chr(ord(letter) + 0xFEE0) if letter.isascii() else letter for letter in word),
    "invisible": lambda rng, word: rng.choice("\u200b\u200d\u00ad\u2060\ufeff").join(word),
    "look-alike": lambda rng, word: swap_one(rng, word, LOOK_ALIKES),
    "stand-in": lambda rng, word: swap_one(rng, word, STAND_INS),
    "stretched": lambda rng, word: swap_one(rng, word, {letter: [letter * rng.randint(3, 9)] for letter in word}),
    "spelled": lambda rng, word: rng.choice([" ", ".", "-", "_", "*", ". ", " - "]).join(word),
}


@pytest.mark.parametrize("name", DISGUISES)
def test_a_disguised_term_is_found_with_its_span(name):
    rng = random.Random(name)
    terms = "promo casino soldes illegal arnaque скидка казино реклама".split()
    index = compiled(terms)
    for _ in range(300):
        before = rng.choice(["", "Voilà ", "😀", "ﬁn… (", "это\n", "mp3, ", "\ud800 "])
        word = DISGUISES[name](rng, rng.choice(terms))
        text = before + word + rng.choice(["", " ici", "!", ") да", "👍🏽", " ?", "..."])
        assert hits(index, text) == [(len(before), len(before) + len(word))], ascii(text)


def test_a_large_set_is_not_compiled_again_for_an_edit_of_another(monkeypatch):
    monkeypatch.setattr("replycheck.core.checker.lists._LARGE", 3)
    files = {"big.banwords.txt": b"one\ntwo\nthree\nre:fo+ur\n", "small.banwords.txt": b"five\n"}
    before = Checker(Contents(files))
    after = before.with_contents(Contents(files | {"small.banwords.txt": b"re:si+x\n!two days\n"}))
    assert after.lists._indexes["big",] is before.lists._indexes["big",]
    text = "one, two days, four, five, six"
    assert [each.quote for each in after.turn().check(text)] == ["one", "four", "six"]
    assert [each.quote for each in after.turn(persona={"banword_sets": ["big"]}).check(text)] == ["one", "two", "four"]


@pytest.mark.parametrize("term", ["ПромоZone", "СПАsalon", "iPhoneПро", "спаsalon*"])
def test_a_term_that_mixes_scripts_is_found_in_any_case(term):
    word = term.rstrip("*")
    for line in (term, term.lower(), term.upper()):
        for text in (word, word.lower(), word.upper(), word.swapcase()):
            assert hits(compiled([line]), f"a {text} b") == [(2, 2 + len(word))], (line, text)
