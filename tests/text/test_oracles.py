"""Links, repetition and holds equal their oracles on seeded random texts."""

import random
import re
from itertools import cycle, islice

import pytest

from replycheck.core.entities.dates import FIGURES
from replycheck.core.text import (
    Allowance,
    Counter,
    LinkFinder,
    Memory,
    OpenEnd,
    PhraseTable,
    Scan,
    ShingleHolder,
    ShingleSet,
    WordSet,
    loop_in,
    split_tokens,
)
from tests.text import oracle, oracle_links
from tests.text.support import compiled, hostile_texts

LINK_PIECES = [
    *"http:// HTTPS:// www. a.com/ a.com b.fr é.рф x.shop.app asp.net pars.De Node.js 1.25 [::1] bob@ :80 a 7".split(),
    *"..//@?#-_+%,;|:!*\\()[]{}\"'’<«😀  \n",
]


@pytest.mark.parametrize("options", [{}, {"bare_domains": True}, {"any_domain": True}, {"app_domains": ["shop.app"]}])
def test_links(options):
    finder, total = LinkFinder(**options), 0
    for text in hostile_texts(1, 4000, LINK_PIECES, 16):
        for each in (text, f"https://a.com/{text}"):
            assert list(finder.find(each)) == oracle_links.links(each, **options), each
        total += len(finder.find(text))
    assert total > 1000


def test_a_row_of_words_is_a_loop_exactly_when_the_oracle_says_so():
    rng, total = random.Random(2), 0
    for _ in range(300):
        initial = rng.choice("www1")  # The figures of a table are no loop.
        row = [f"{initial}{n}" for n in range(rng.randint(1, 12))]
        looped = islice(cycle(row), rng.randint(1, 3 * len(row) + 8))
        words = [*(f"x{n}" for n in range(rng.randint(0, 3))), *looped, *(f"y{n}" for n in range(rng.randint(0, 2)))]
        text = "".join(rng.choice([word, word.upper()]) + rng.choice([" ", ", ", " 😀 "]) for word in words)
        assert loop_in(Scan(text)) == next(iter(oracle.loops(text)), None), text
        total += bool(oracle.loops(text))
    assert 50 < total < 250


def test_every_loop_that_is_found_is_one():
    """The scanner guesses the period, so among so few words it may miss a loop. It never invents one."""
    total = 0
    for text in hostile_texts(3, 300, ["oui ", "OUI, ", "ouï ", "oui non "], 30):
        if span := loop_in(Scan(text)):
            assert span in oracle.loops(text), text
            total += 1
    assert total > 10


def test_what_a_conversation_repeats():
    rng, seen = random.Random(4), []
    openers = ["Super! ", "Super, ", "Parfait, ", "PARFAIT ! ", "Très bien, ", "ok on y va ", "ok on y va, ", ""]
    for _ in range(100):
        memory, earlier, own = Memory(3, ShingleSet(3)), [], rng.sample(openers, 2)
        for _ in range(10):
            text = rng.choice(own) + "".join(rng.choices(["été ", "ETE. ", "été ", "да "], k=rng.randint(0, 4)))
            scan = Scan(text)
            seen.append(
                (memory.recent.is_resent(scan), memory.recent.worn_opener(scan), memory.said.mostly_holds(scan))
            )
            assert seen[-1] == (
                oracle.is_resent(text, earlier),
                oracle.worn_opener(text, earlier),
                oracle.mostly_copied(text, earlier, 3),
            ), (text, earlier)
            memory.add(scan)
            earlier.append(text)
    assert all(sum(map(bool, column)) > 20 for column in zip(*seen, strict=True))


def assert_holds(rows):
    """Each row is a text, the scanner's answer and the oracle's. Both outcomes must be common."""
    for text, held, expected in rows:
        assert held == expected, text
    assert 20 < sum(held < len(text) for text, held, _ in rows) < len(rows) - 20


def test_the_hold_of_a_shingle():
    texts, rows = hostile_texts(5, 600, ["été ", "ETE, ", "да 😀", "l'a ", "a-b ", "non\n"], 8), []
    for text, source, length in zip(texts[::2], texts[1::2], cycle([1, 2, 3, 5])):
        shingles, holder = ShingleSet(length), ShingleHolder(length)
        shingles.add(Scan(source))
        holder.add(Scan(source), shingles)
        rows.append((text, holder.held_from(Scan(text)), oracle.shingle_hold(text, source, length)))
    assert_holds(rows)


def test_the_hold_of_a_cue():
    rng, rows, pieces = random.Random(6), [], ["été ", "ETE ", "да ", ", ", "non "]
    for text in hostile_texts(6, 400, [*pieces, "** "], 6):
        table, cues = PhraseTable(), ["".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(3)]
        for bit, cue in enumerate(cues):
            table.add_cue(cue, bit)
        rows.append((text, table.held_from(Scan(text)), oracle.cue_hold(text, cues)))
    assert_holds(rows)


def test_the_hold_of_a_banned_phrase():
    rng, rows, words = random.Random(7), [], ["code", "côôôde", "barcode", "promo", "да"]
    for text in hostile_texts(7, 500, [*(f"{word} " for word in words), "**code** ", ", ", "x "], 6):
        if text.count("x") < 3:  # Three lone letters are a disguise, which the oracle does not read.
            lines = [rng.choice(["", "*"]) + " ".join(rng.choices(words, k=rng.randint(1, 3))) for _ in range(3)]
            rows.append((text, compiled(lines).holder.held_from(Scan(text)), oracle.term_hold(text, lines)))
    assert_holds(rows)


@pytest.mark.parametrize(
    ("counter", "spans"), [(Counter.WORDS, oracle.word_spans), (Counter.EMOJI, oracle.emoji_spans)]
)
def test_the_hold_of_a_quota(counter, spans):
    texts, rows = hostile_texts(8, 600, ["oui ", "l'a ", "😀", "👍🏽", ", "], 8), []
    for released, text, limit in zip(texts[::2], texts[1::2], cycle(range(7))):
        allowance, end = Allowance(PhraseTable()), len(released) // 2
        allowance.limit(counter, limit)
        allowance.spend(Scan(released), end)
        left = limit - sum(start < end for start, _ in spans(released))
        rows.append((text, allowance.held_from(Scan(text)), oracle.quota_hold(text, spans(text), left)))
        assert allowance.is_exceeded == (rows[-1][1] < len(text))
    assert_holds(rows)


def assert_agree(rows):
    """Each row is a text, the scanner's answer and the oracle's. Both outcomes must be common."""
    assert [row for row in rows if row[1] != row[2]] == []
    assert 20 < sum(bool(row[1]) for row in rows) < len(rows) - 20


def test_an_echo():
    rng, rows = random.Random(5), []
    for _ in range(600):
        message = rng.choices(["été ", "ETE. ", "да, ", "l'a "], k=rng.choice([0, 4, 5, 6, 39, 40, 45]))
        text = "".join([*message[: len(message) - rng.choice([0, 0, 1])], *rng.choices(["ete ", "да "], k=2)])
        memory = Memory(3, ShingleSet(3)).answering(Scan("".join(message))).copy()
        rows.append((text, memory.echoed_by(Scan(text)), oracle.echoed(text, "".join(message))))
    assert_agree(rows)


def test_an_open_end_and_an_opening():
    rng, greetings = random.Random(6), PhraseTable()
    greetings.add_cue("the box", 0)
    pieces = [" the", " box", " да", " 3", *".!:*(\n ", "**"]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(8))) for _ in range(6000)]
    for ending in (({"the", ":"}, 0), ({"the", ":"}, 3)):
        assert_agree([(text, OpenEnd(*ending).is_in(Scan(text)), oracle.ends_open(text, *ending)) for text in texts])
    opens = re.compile(r"\W*the[\s*]+box").match
    assert_agree([(text, greetings.opens(Scan(text)), bool(opens(text))) for text in texts])


def test_the_tokens_of_dates():
    rng = random.Random(23)
    pieces = [*"2026-05-12 t14:30 12 1,500 may é я 中".split(), *"-:./h,z*_`'\"²٣½ \n\x1c\xa0\u0301\ud800😀"]
    for text in hostile_texts(23, 2000, pieces, 12):
        for span in ((0, len(text)), (rng.randint(0, 9), rng.randint(0, 40))):
            assert split_tokens(text, *span, FIGURES.re.match) == oracle.date_tokens(text, *span), (text, span)


def test_a_word_set_tells_its_size():
    words = WordSet()
    words.add(Scan(" ".join(f"w{number}" for number in range(1000))))
    assert words.bytes >= 8 * 1000
