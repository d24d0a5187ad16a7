"""A banword file is decoded, parsed and matched. Input: its bytes, then after a mark, a text.

Only ConfigError is raised, hits are in order, a plain term finds itself, and a `~` term its forms.
"""

import codecs
from unittest.mock import patch

from replycheck import Checker, Code, ConfigError
from replycheck.core.checker import inflecting
from replycheck.core.checker.inflecting import expand, inflected_term, look_up
from replycheck.core.config.decoding import UndecodableError, decode
from replycheck.core.config.folder import Contents
from replycheck.core.languages import inflection
from replycheck.core.text import Scan
from replycheck.core.text._native import Term
from replycheck.core.text.banwords import parse_line
from tests.fuzz.support import TEXT_WORDS, assert_apart, assert_quotes, encoded, text_of
from tests.text import oracle
from tests.text.support import compiled, hits, wakes

FILE = "a.banwords.txt"
MARK = b"\n----\n"
FRENCH, RUSSIAN = "marché conclu\r\nété*\r\n", "скидка\nказино*\nреклама\n"

WORDS = [
    *TEXT_WORDS,
    *(MARK, codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_LE),
    *encoded(
        "\nre:",
        "\n!",
        "\n=",
        "\n~",
        "\n!~",
        "\n- ",
        '["',
        "«",
        " // ",
        " # ",
        *r"\b \w \W \S \d \pL \Q \E \x{e9} [^ [[:alpha:]] (?i) (?: {2,3}".split(),
    ),
]
SEEDS = [
    "# note\npromo # too\n=marché*\n*ив*\n!carte promo\n🖕\n#️⃣\nl'eau vive".encode() + MARK + b"carte promo, pr0mo",
    r"re:\bскидк\w*|[^\d\s]{2}\Qa.\E$".encode() + b"\n!re:(?i)[a-c\\W]+x" + MARK + "Скидки aba.".encode(),
    "~cadeau gratuit\n- « ~promo »\n!~carte promo\n~=marché*\n~50%\n~".encode() + MARK + b"cartes pr0mos",
    b"re:(\n*\nre:a*",
    FRENCH.encode("cp1252") + MARK + "l'été".encode(),
    FRENCH.encode("utf-16"),
    FRENCH.encode("utf-32"),
    FRENCH.encode() + FRENCH.encode("mac-roman"),
    RUSSIAN.encode("cp1251") + MARK + "cкидка".encode(),
    RUSSIAN.encode("koi8-r"),
    RUSSIAN.encode("utf-16-be"),
]


class SmallDictionary(inflection.Dictionary):
    """Reading a real one for each new word would leave the fuzzer a few inputs a second."""

    def __init__(self, language, has_accents, words):
        self._has_accents = has_accents

    def _around(self, words):
        return [{lemma: "\n".join([lemma, *forms.split()]) for lemma, forms in oracle.FORMS.items()}]


INFLECTORS = {code: inflection.Inflector(code) for code in inflection.inflectors()}  # with memories of their own


@patch.object(inflection, "Dictionary", SmallDictionary)
@patch.object(inflecting, "inflectors", lambda: INFLECTORS)
def check(data):
    file, _, rest = data.partition(MARK)
    try:
        checker = Checker(Contents({FILE: file}))
    except ConfigError as error:
        assert error.problems
        for problem in error.problems:
            assert problem.message and (problem.line is None or 1 <= problem.line <= len(file)), problem
        str(error).encode()  # it goes on the wire
        check_decoding(file)
        return
    listed = check_decoding(file)
    # The file is also a text that is full of hits.
    text = f"{text_of(rest)}\n{listed}"
    turn = checker.turn()
    banwords, scan = turn.profile.banwords, Scan(text)
    spans = list(banwords.find(scan))
    assert_apart(spans, text)
    assert not spans or wakes(banwords, scan), "the gate would have let this through"
    for finding in turn.check(text):
        assert_quotes(finding, text)
        assert finding.code is not Code.BANWORD or finding.quote, finding
    for line in listed.split("\n")[:3]:
        entries = parse_line(line, "test")
        if entries and isinstance(entries[0], Term) and line.strip()[0] not in "!=*" and not set("*#") & set(line):
            assert hits(compiled([line]), line), "a term does not find itself"
            check_forms(line)


def check_forms(line):
    if term := inflected_term(line, every_term=False):
        banwords = compiled([line])
        for form in expand(term, look_up([term])).forms[:20] if not term.allowed else ():
            assert hits(banwords, form.body), "a form that `explain` lists is not found"


def check_decoding(file):
    try:
        text, warning = decode(file)
    except UndecodableError as error:
        assert error.line >= 1
        return None
    assert set(text).isdisjoint("\r\0\ufeff")
    if warning:
        encoding = warning.split()[2].rstrip(",;")
        assert text.encode(encoding).split() == file.rstrip(b"\x1a").split(), "a letter was lost"
    return text
