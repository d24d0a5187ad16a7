"""`replycheck banwords import`."""

import json

import pytest

TERMS = "promo\nà vie\nскидка\n"


@pytest.fixture
def imported(run, tmp_path):
    def call(text, *options, encoding="utf-8"):
        (path := tmp_path / "list").write_text(text, encoding=encoding)
        return run("banwords", "import", path, *options)

    return call


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (TERMS, []),
        ("promo, à vie, скидка\n", []),
        ("promo;à vie;скидка;promo", []),
        ("promo,\nà vie,\nскидка", []),
        ("promo, à vie\nскидка", ["--column", "all"]),
        (f"Word\n{TERMS}", []),
        (f"Our list of 2026\n\nword\n{TERMS}", []),
        (f"Naughty\n{TERMS}", ["--header"]),
        ('id,term,why\r\n1,promo,"law, mostly"\r\n2,à vie,"two\nlines"\r\n,,\r\n3,скидка,x\r\n', []),
        ("Liste 2026;;\n;;\nMot interdit;Score;Auteur\npromo;1,5;Léa\nà vie;2,5;Léa\nскидка;3;Léa\n", []),
        ("sep=;\nStuff;Score\npromo;1\nà vie;2\nскидка;3\n", []),
        ("promo\t1\nà vie\t2\nскидка\t3\n", []),
        ("| Слово | Почему |\n|---|---|\n| promo | a |\n| à vie | b |\n| скидка | c |\n", []),
        ("bad,good\npromo,offer\nà vie,long\nскидка,цена\n", ["--column", "BAD"]),
        ("x,promo\ny,à vie\nz,скидка\n", ["--column", "2"]),
        (json.dumps(TERMS.split("\n")), []),
        (json.dumps({"version": 2, "words": TERMS.split("\n")}, indent=2), []),
        (json.dumps({"a": ["promo", "à vie"], "b": ["скидка"]}), ["--column", "all"]),
        (json.dumps(dict.fromkeys(TERMS.split("\n"), "x")), ["--column", "keys"]),
        (json.dumps([{"id": 1, "word": each, "lang": "xx"} for each in TERMS.split("\n")]), []),
        ("".join(json.dumps({"text": each}) + "\n" for each in TERMS.split("\n")), []),
    ],
)
def test_each_kind_gives_the_same_lines(imported, text, options):
    status, out, err = imported(text, *options)
    assert (status, out) == (0, TERMS), err
    assert "3 lines: 'promo', 'à vie', 'скидка'" in err


def test_as_a_spreadsheet_saves_it(imported):
    assert imported("Term\tN\r\npromo\t1\r\nà vie\t2\r\nскидка\t3\r\n", encoding="utf-16")[1] == TERMS


def test_discord(imported):
    lists = {"keyword_filter": ["promo*", "#deal", "!buy"], "regex_patterns": ["b[a4]d"], "allow_list": ["promotion"]}
    rules = [{"name": "Ads", "trigger_metadata": lists}, {"name": "Old", "enabled": False, "trigger_metadata": lists}]
    status, out, err = imported(json.dumps(rules))
    assert (status, out) == (0, "promo*\n=#deal\n=!buy\nre:b[a4]d\n!promotion\n")
    assert "'Old' is disabled" in err


@pytest.mark.parametrize(
    ("text", "options", "complaint"),
    [
        ("bad,good\npromo,offer\nsale,deal\n", [], "several columns hold words (1 'bad', 2 'good'); give --column"),
        ("a,b;c\nd,e;f\n", [], "give --separator"),
        ("word,n\npromo,1\n", ["--column", "mot"], "there is no column 'mot'"),
        ("word,n\nhello, world,1\nx,2\n", [], "more cells than the header"),
        ('word\n"promo\nsale\ndeal\n', [], "quotation mark is left open"),
        ('{"a": ["x"], "b": ["y"]}', [], "several lists ('a', 'b')"),
        ('["a",\n"b"', [], "line 2: not valid JSON"),
        ('["a", "re:("]', [], "'re:(' cannot be a banword line"),
        ("\n\n", [], "no term was found"),
    ],
)
def test_it_asks_where_it_cannot_tell(imported, text, options, complaint):
    status, out, err = imported(text, *options)
    assert (status, out) == (2, "")
    assert complaint in err
