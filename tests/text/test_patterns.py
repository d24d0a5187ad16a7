import random

import pytest
import regex

from tests.text.support import compiled, hits, hostile_texts, marked

ROWS = [
    (r"\bété\b", "⟦ÉTÉ⟧ répété ⟦été⟧, étés"),
    (r"\bскидк\w+", "😀 ⟦СКИДКИ⟧ суперскидки"),
    (r"\w+", "⟦e\u0301te\u0301⟧ ⟦a_1⟧"),
    (r"\d+\s€", "⟦٣5\u00a0€⟧"),
    (r"é", "⟦é⟧ e e\u0301"),
    (r"^a|b$", "⟦a⟧ab\nab⟦b⟧"),
    (r"a.b", "a\nb ⟦a😀b⟧ ⟦a\ud800b⟧"),
    (r"(?s)a.b", "⟦a\nb⟧"),
    (r"(?-i:A)b", "ab ⟦AB⟧"),
    (r"[01<>]", "a⟦0⟧ ⟦<⟧é"),
    (r"\Qa.\E+", "⟦a..⟧ ab"),
    (r"\x{e9}\x41\pL", "⟦éaя⟧"),
    (r"a{2}", "⟦aa⟧a"),
    (r"a{01}|b{,2}", "a ⟦a{01}⟧ ⟦b{,2}⟧"),
    (r"[\w^:]+", "⟦é^:⟧ ,"),
    (r"[:\w-a]+", "⟦-:⟧ ;"),
    (r"[\p{^Latin}]", "a⟦я⟧"),
    (r"[[:punct:]\d]+", "a⟦!5⟧"),
    (r"[]a]+", "⟦]a⟧b"),
    (r"(a+)+b", "a" * 200),
]


@pytest.mark.parametrize(("pattern", "row"), ROWS, ids=lambda value: ascii(value[:30]))
def test_rows(pattern, row):
    text, spans = marked(row)
    assert hits(compiled(["re:" + pattern]), text) == spans


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("(", "bad pattern"),
        ("a(?=b)", "no lookaround"),
        (r"(a)\1", "no back-reference"),
        ("", "empty text"),
        ("a*", "empty text"),
        (r"\b", "empty text"),
        ("(?m)^a", "flag m"),
        (r"\C", "not supported"),
        (r"[^\S\n]", "not supported"),
        (r"[^\w\W]", "matches nothing"),
    ],
)
def test_refused(pattern, reason):
    with pytest.raises(ValueError, match=reason):
        compiled(["re:" + pattern])


def test_allowed_matches_cannot_hide_a_banned_one():
    lines = [r"re:\bfree\b", "!free time"]
    assert hits(compiled(lines), "free time " * 900 + "free") == [(9000, 9004)]
    assert hits(compiled(lines), "free time " * 1500 + "free") == [(10_000, 10_004)]  # the first that is not checked


ATOMS = r"a é Я 0 1 < > - . \w \W \d \D \s \S \pL [а-я] [^aé] [\w-] [^\w\s] [^\W\d] [\s\d] [\S,] (?:é|a\w)".split()
ANCHORS = ["", "", "", r"\b", r"\B"]


def test_patterns_agree_with_the_regex_package():
    rng = random.Random(1)
    texts = hostile_texts(1, 300, [*"aAéÉяЯё01٣<>_-,' \n\u00a0😀中", "e\u0301"], 10)
    for _ in range(150):
        atoms = [rng.choice(ATOMS) + rng.choice(["", "", "+", "{1,2}", "+?"]) for _ in range(rng.randint(1, 3))]
        pattern = rng.choice([*ANCHORS, "^"]) + rng.choice(ANCHORS).join(atoms) + rng.choice([*ANCHORS, r"\z"])
        ours, theirs = compiled(["re:" + pattern]), regex.compile(pattern.replace(r"\z", r"\Z"), regex.IGNORECASE)
        for text in rng.sample(texts, 20):
            assert hits(ours, text) == [match.span() for match in theirs.finditer(text)], (pattern, text)
