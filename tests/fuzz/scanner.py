"""The scanner equals the oracle. Input: a text, and one that it may copy."""

from replycheck.core.entities.dates import FIGURES
from replycheck.core.text import Counter, Reading, Scan, ShingleSet, split_tokens
from tests.fuzz.support import TEXT_WORDS, assert_apart, encoded, fields_of, joined
from tests.text import oracle
from tests.text.support import compiled, hits

LINES = ["promo", "=ça", "*ив*", "eau*", "*être", "code secret", "👍", "мой", "?", "赌博", "~cadeau gratuit", "~шуба"]
BANWORDS = compiled(LINES)
LONGEST_FOR_THE_ORACLE = 60  # it is slow

WORDS = [
    *TEXT_WORDS,
    *encoded("cadeaux", "gratuites", "шуб", "ами"),
    *encoded("promo", "pr0mo", "p r o m o", "prоmо", "code secret", "赌博", "**", "<b>", "&nbsp;", "&#111;", "]("),
]
SEEDS = [
    joined("L'été, c’est peut-être ça ?! Node.js 3,5", "c'est peut etre ça"),
    joined("Ёж мои\u0306 привет Excel'ем №5", "еж мой"),
    joined("👍🏽 👨‍👩‍👧 🇫🇷🇫 1️⃣ ⓟⓡⓞⓂⓞ ©"),
    joined("a p r o m o, @pr0m0$ prоmо prooomo c.o.d.e.s.e.c.r.e.t"),
    joined("ﷺ ⑽ ㎯ ½ ŉ\u200b\ud800\n…"),
    joined("code **secret** pro<b>mo</b> code&nbsp;«secret» 有赌博a中b文c"),
    joined("code **secret*Lu* code *secret* code_secret"),
    joined("**2026-05-12t14:30z**, 1,500 à 9h30_٣²", "abc"),
    joined("Cadeaux **gratuits**, cadeau-gratuite, ШУБАМИ шубка"),
    # As many tokens, words, counted things and places as a text of its length can have.
    *encoded("," * 40, "\n," * 40, "⑽" * 40, "🇫🇷" * 40, "oh," * 40, "中a" * 40, "㍿" * 40),
]


def check(data):
    text, source = fields_of(data, 2)
    scan = Scan(text)
    reading, found = Reading(scan), hits(BANWORDS, text)
    assert_apart(found, text)
    for span in ((0, len(text)), (len(source), 2 * len(source))):
        assert split_tokens(text, *span, FIGURES.re.match) == oracle.date_tokens(text, *span)
    if len(text) + len(source) > LONGEST_FOR_THE_ORACLE:
        return

    folded, spans = oracle.reading(text)
    assert reading.text == folded
    assert [span and reading.span(index, index + 1) for index, span in enumerate(spans)] == spans
    for counter, expected in [
        (Counter.WORDS, oracle.word_spans(text)),
        (Counter.EMOJI, oracle.emoji_spans(text)),
        (Counter.QUESTIONS, oracle.question_spans(text)),
    ]:
        assert (scan.count(counter), scan.spans(counter)) == (len(expected), expected), counter
    # The oracle knows no disguise, so the scanner may find more, but never less.
    for first, last in oracle.banwords(LINES, text):
        assert any(start <= first and last <= end for start, end in found), (first, last)
    if source:
        known = ShingleSet(2)
        known.add(Scan(source))
        assert known.copied(scan) == oracle.copied(text, source, 2)
