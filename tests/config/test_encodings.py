import pytest

from replycheck.config.decoding import decode

FRENCH = "# Mots interdits\nà bientôt\n=marché\ncœur*\nl’été\n"
RUSSIAN = "# Запрещено\nскидка\nдешёв*\nre:\\bакци\\w+\n"
SAMPLES = {
    FRENCH: ("à bientôt, le marché des cœurs l'été", ["à bientôt", "marché", "cœurs", "l'été"]),
    RUSSIAN: ("скидка и дешёвые акции", ["скидка", "дешёвые", "акции"]),
}
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [*((text, encoding) for text in SAMPLES for encoding in UNICODE), (FRENCH, "cp1252"), (RUSSIAN, "cp1251")],
)
def test_a_list_bans_the_same_words_however_it_is_saved(load, text, encoding, line_end):
    bubble, quotes = SAMPLES[text]
    checker = load({"a.banwords.txt": text.replace("\n", line_end).encode(encoding)})
    assert [finding.quote for finding in checker.turn().check(bubble)] == quotes


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_toml_files_are_decoded_too(load, encoding):
    checker = load({"lea.persona.toml": 'description = "Léa, à Lyon"\r\n'.encode(encoding)})
    assert checker.config.personas["lea"].description == "Léa, à Lyon"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("marché", "Windows-1252"),
        ("ÉTÉ À PARIS", "Windows-1252"),
        ("« promo » à 5 €", "Windows-1252"),
        ("l’offre", "Windows-1252"),
        ("скидка", "Windows-1251"),
        ("акция\nгарантия", "Windows-1251"),
        ("СКИДКА\nБЕСПЛАТНО", "Windows-1251"),
        ("re:\\bскидк\\w*", "Windows-1251"),
        ("promo\ncкидка", "Windows-1251"),
    ],
)
def test_a_guessed_encoding_is_reported(load, text, encoding):
    assert decode(text.encode(encoding)) == (text, encoding)
    (warning,) = load({"a.banwords.txt": text.encode(encoding)}).config.warnings
    assert f"read as {encoding}" in warning.message


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUSSIAN, "KOI8-R"),
        ("скидка", "KOI8-R"),
        ("СКИДКА\nБЕСПЛАТНО", "KOI8-R"),
        (RUSSIAN, "CP866"),
        (RUSSIAN, "Mac Cyrillic"),
        ("дешёвая акция", "Mac Cyrillic"),
        (FRENCH, "Mac Roman"),
        ("bientôt", "Mac Roman"),
        ("cœur", "Mac Roman"),
        ("l’offre", "Mac Roman"),
        ("marché\nréduction\ngarçon\nfidèle\nà côté", "CP850"),
    ],
)
def test_other_code_pages_are_refused_by_name(problems, text, encoding):
    (problem,) = problems({"a.banwords.txt": text.encode(encoding)})
    assert f"looks like {encoding}" in problem.message


@pytest.mark.parametrize(
    ("data", "line", "message"),
    [
        ("été\n".encode() + "marché\n".encode("cp1252"), 2, "not UTF-8, though others are"),
        ("скидка\nакция\nдаром\nдешево\nхалява\n".encode("cp1251") + "marché".encode("cp1252"), 1, "not clearly"),
        ("promo\rmarché".encode("cp850"), 2, "not UTF-8"),
        ("promo\nsolde".encode("utf-16")[:-1], 2, "broken UTF-16"),
        (b"PK\x03\x04 a spreadsheet", 1, "control character"),
    ],
)
def test_mixed_or_damaged_files_are_refused(problems, data, line, message):
    (problem,) = problems({"a.banwords.txt": data})
    assert (problem.file, problem.line) == ("a.banwords.txt", line)
    assert message in problem.message


def test_joined_files_each_bring_their_mark():
    assert decode("a\n".encode("utf-8-sig") + "b\n".encode("utf-8-sig")).text == "a\nb\n"
