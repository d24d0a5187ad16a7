"""`~term` and `forms = true`."""

import random
import subprocess
import sys

import pytest

from replycheck import Checker, Rubric
from replycheck.core.checker import inflecting
from replycheck.core.config.folder import Contents
from replycheck.core.languages import inflection
from replycheck.core.languages.dictionaries import Dictionary
from replycheck.core.model.rewriting import Assignment
from replycheck.core.text.banwords import read_line
from replycheck.engine.refine.checks import Checks
from tests.support import IMPORT_PATH, ROOT
from tests.text import oracle
from tests.text.support import compiled, hits, marked

EVERY_TERM, ONLY_MARKED = "", "[banwords]\nforms = false"
ROWS = {
    "~refund": [
        "⟦Refunds⟧ are ⟦refunded⟧, not refundable",
        "⟦r3funded⟧, ⟦r e f u n d s⟧, ⟦refuuunding⟧, ⟦re**funds⟧**",
    ],
    "~refunded": ["a ⟦refund⟧"],
    "~promo": ["⟦pr0mos⟧ and a promotion"],
    "~sale": ["⟦sales⟧"],
    "~best": ["good, new"],
    "~go": ["he ⟦went⟧"],
    "~promocode": ["two ⟦promocodes⟧"],
    "~promocodes": ["one ⟦promocode⟧"],
    "~buyer's regret": ["⟦buyer's regrets⟧"],
    "~gratuite": ["⟦gratuits⟧, gratuitement"],
    "~gratuit": ["la gratuité est ⟦gratuite⟧"],
    "~solde": ["les ⟦soldes⟧"],
    "~garanti": ["elle est ⟦garantie⟧"],
    "~garantie à vie": ["⟦garantis à vie⟧", "⟦garanti « à vie⟧ »"],
    "~un cadeau gratuit": ["⟦des cadeaux gratuits⟧"],
    "~medical": ["⟦médicaux⟧"],
    "~naître": ["il ne sait pas qu'il est ⟦né⟧"],
    "~été": ["il est là tous les ⟦étés⟧"],
    "~mois": ["un ⟦mois⟧ pour moi"],
    "~=marché": ["⟦marchés⟧, marches"],
    "~100% naturel": ["⟦100 % naturelles⟧"],
    "~kiffer": ["nous ⟦kiffons⟧"],
    "~скидка": ["со ⟦скидкой⟧, без ⟦скид0к⟧, ⟦cкидками⟧"],
    "~ски\u0301дками": ["⟦скидка⟧"],
    "~ёлка": ["⟦елки⟧ и ⟦ёлкой⟧"],
    "~елки": ["⟦ёлка⟧ и ⟦ёлками⟧"],
    "~люди": ["⟦людям⟧ нужен человек"],
    "~рынок": ["блошиный ⟦рынок⟧"],
    "~тема": ["с тем, кто в ⟦теме⟧"],
    "~кэшбэк": ["с ⟦кэшбэком⟧"],
    "~кэшбэками": ["⟦кэшбэк⟧"],
    "~бля": ["корабля"],
    "~лучший на рынке": ["⟦лучшие на рынках⟧"],
    "~скидка Ozon": ["⟦скидки Ozon⟧"],
    "~бесплатная доставк*": ["с ⟦бесплатной доставкой⟧"],
    "~сделать бесплатный подарок": ["⟦сделаем бесплатные подарки⟧"],
    "~promo\n!~carte promo": ["des cartes promos, des ⟦promos⟧"],
    "~refund\n!refunded": ["refunded ⟦refunds⟧"],
    "~ёлка\n!~живая ёлка": ["живые елки, живой ёлкой, ⟦ёлки⟧"],
    '- ~"lifetime guarantee" // legal': ["⟦lifetime guarantees⟧"],
    # A tilde that is no sign stays a character, as it was before it could be one.
    "~50%": ["⟦~50%⟧ or 50%"],
    "~5 min": ["⟦~5 min⟧ or 5 min"],
    "~_~": ["⟦~_~⟧"],
    "=~promo": ["⟦~promo⟧ or promo"],
}


def checker_of(lines, settings=ONLY_MARKED, **files):
    files = {"a.banwords.txt": lines, "settings.toml": settings, **files}
    return Checker(Contents({name: text.encode() for name, text in files.items()}))


def quotes(checker, text):
    return [each.quote for each in checker.turn().check(text)]


@pytest.fixture(scope="module", autouse=True)
def each_dictionary_read_once():
    inflecting.inflect_lists([{"": [line for lines in ROWS for line in lines.split("\n")]}], every_term=False)


@pytest.fixture
def dictionaries_read(monkeypatch):
    read = []
    monkeypatch.setattr(inflection, "Dictionary", lambda *given: read.append(given[0]) or Dictionary(*given))
    return read


@pytest.mark.parametrize(("lines", "row"), [(lines, row) for lines, rows in ROWS.items() for row in rows])
def test_forms(lines, row):
    text, spans = marked(row)
    assert hits(compiled(lines.split("\n")), text) == spans


def test_the_setting_inflects_plain_terms_and_allowed_phrases_only():
    lines = "promo\n!carte promo\nrefund\n!refunded\n=solde\n*sale"
    text = "promos, cartes promos, refunds, refunded, soldes, sales"
    assert quotes(checker_of(lines, EVERY_TERM), text) == ["promos", "refunds"]
    assert quotes(checker_of(lines), text) == []


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("dating", "the dates of ⟦dating⟧"),
        ("pegging", "two pegs, ⟦pegging⟧"),
        ("zorbing", "a zorb for ⟦zorbing⟧"),
        ("booking", "a book of ⟦bookings⟧"),
        ("~pegging", "two ⟦pegs⟧"),
        ("pegging prices", "he ⟦pegs prices⟧"),
        ("sing", "she ⟦sang⟧"),
        ("bet", "⟦betting⟧"),
        ("refunded", "a ⟦refund⟧"),
    ],
)
def test_a_plain_gerund_is_a_noun_and_does_not_ban_its_verb(line, row):
    text, spans = marked(row)
    assert quotes(checker_of(line, EVERY_TERM), text) == [text[start:end] for start, end in spans]


def test_a_reload_follows_the_setting_and_reads_no_dictionary_again(dictionaries_read):
    plain = checker_of("promo")
    files = {**plain.contents.files, "settings.toml": EVERY_TERM.encode()}
    inflected = plain.with_contents(Contents(files))
    longer = inflected.with_contents(Contents(files | {"b.banwords.txt": b"refund"}))
    assert quotes(inflected, "promos refunds") == ["promos"]
    assert quotes(longer, "promos refunds") == ["promos", "refunds"]
    assert quotes(longer.with_contents(plain.contents), "promos refunds") == []
    assert dictionaries_read == []


def test_a_reload_inflects_only_the_new_lines(monkeypatch):
    rule = {"money.rule.toml": 'kind = "terms"\nterms = ["~sale"]'}
    checker, expanded, expand = checker_of("~refund\n~go", **rule), [], inflecting.expand
    monkeypatch.setattr(inflecting, "expand", lambda term, lookup: expanded.append(term.body) or expand(term, lookup))
    edited = checker.with_contents(Contents({**checker.contents.files, "a.banwords.txt": b"~promo\n~refund"}))
    assert expanded == ["promo"]
    assert quotes(edited, "promos went, refunds, sales") == ["promos", "refunds", "sales"]


def test_a_later_word_reads_a_few_blocks_and_finds_forms_that_are_far_from_it(monkeypatch):
    blocks, entries = [], Dictionary._entries
    Dictionary("ru", False)
    monkeypatch.setattr(Dictionary, "_entries", lambda *given: blocks.append(1) or entries(*given))
    dictionary = Dictionary("ru", False)
    assert {"человеку", "людьми"} <= dictionary.forms("человек")
    assert dictionary.lemmas_of({"шел"}) == {"шел": {"идти"}}
    assert 0 < len(blocks) < 50  # It has over 5,000.


def test_only_the_dictionary_of_a_word_s_alphabet_is_read(dictionaries_read):
    assert quotes(checker_of("~fenêtre\n~赌博\nскидка"), "fenêtres") == ["fenêtres"]
    assert dictionaries_read == ["fr"]


def test_a_folder_with_no_inflected_term_does_not_import_the_dictionaries(config):
    code = "import sys, replycheck; replycheck.Checker.load(sys.argv[1]); assert 'simplemma' not in sys.modules"
    (config / "settings.toml").write_text(ONLY_MARKED)
    subprocess.run([sys.executable, "-c", code, config], check=True, cwd=IMPORT_PATH)


def test_the_dictionary_is_read_as_simplemma_reads_it():
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    ours, theirs = Dictionary("en", False), DefaultDictionaryFactory().get_dictionary("en")
    for form in random.Random(1).sample([each for each in theirs if theirs[each].isascii()], 500):
        assert form.lower() in ours.forms(theirs[form].lower())
        assert not form.isascii() or theirs[form].lower() in ours.lemmas_of({form.lower()})[form.lower()]


@pytest.mark.parametrize(("language", "words"), [("en", "is a form of"), ("fr", "une forme de"), ("ru", "форма")])
def test_a_finding_names_the_term_as_written(language, words):
    turn = checker_of("~Refund").turn(persona={"language": language, "codes": {"FOREIGN_WORD": "off"}})
    form, itself = turn.check("r3funded or refund")
    assert all(part in form.message for part in ("r3funded", words, "Refund"))
    assert words not in itself.message


def test_a_rule_s_terms_inflect():
    rule = 'kind = "terms"\nterms = ["~refund", "promo"]\nrefused = ["You will be refunded"]'
    assert quotes(checker_of("zzz", **{"money.rule.toml": rule}), "refunds, promos") == ["refunds"]
    assert quotes(checker_of("zzz", EVERY_TERM, **{"money.rule.toml": rule}), "promos") == ["promos"]


def test_a_phrase_with_too_many_forms_is_bounded_and_warned_of():
    checker = checker_of("zzz\n~" + " ".join(["скидка"] * 100))
    warning = checker.config.warnings[-1]
    assert (warning.line, "has over 2,000 forms" in warning.message) == (2, True)
    for changed in (["скидки"] * 3 + ["скидка"] * 97, ["скидка"] * 50 + ["скидки"] + ["скидка"] * 49):
        assert " ".join(changed) in quotes(checker, " ".join(changed))


def test_a_list_with_too_many_forms_says_where_it_stops(monkeypatch):
    monkeypatch.setattr(inflecting, "MAX_FORMS_PER_LIST", 3)
    checker = checker_of("~refund\n~promo")
    assert [(each.line, "not inflected" in each.message) for each in checker.config.warnings] == [(2, True)]
    assert quotes(checker, "refunds promos promo") == ["refunds", "promo"]
    swapped = checker.with_contents(Contents({**checker.contents.files, "a.banwords.txt": b"~promo\n~refund"}))
    assert [each.line for each in swapped.config.warnings] == [2]
    assert quotes(swapped, "refunds promos refund") == ["promos", "refund"]


@pytest.mark.parametrize("line", ["~ promo", "=~promo", "~!promo", "*~promo", "~re:promos?", "~5 min"])
def test_a_misplaced_tilde_is_warned_of(line):
    assert not read_line(line).inflected
    assert len(checker_of(line).config.warnings) == 1


def test_inflected_terms_equal_the_oracle():
    rng, total = random.Random(1), 0
    words = [*oracle.FORMS, *" ".join(oracle.FORMS.values()).split(), "cadeaus", "шубка"]
    for _ in range(60):
        lines = [
            sign + " ".join(rng.choices([*oracle.FORMS], k=size)) for sign, size in (("~", 1), ("~", 2), ("!~", 2))
        ]
        text = "".join(rng.choice(words) + rng.choice([" ", " ", "-", ", ", " **", "😀"]) for _ in range(8))
        expected = oracle.banwords(lines, text)
        assert hits(compiled(lines), text) == expected, (lines, text)
        total += len(expected)
    assert total > 60


def forbidden_in(checker, rubric, text):
    required = checker.config.rubrics[rubric].required_mentions if isinstance(rubric, str) else ()
    checks = Checks(checker, Assignment(rubric, "A brief", mentions=dict.fromkeys(required, "x")))
    return [each.quote for each in checks.findings(text) if each.code == "BANWORD"]


@pytest.mark.parametrize("folder", ["examples/config", "sidecar/replycheck/core/config/starter"])
@pytest.mark.parametrize("rubric", ["product-sheet", "sales-offer"])
def test_the_shipped_rubrics_forbid_inflected_forms(folder, rubric):
    contents = Checker.load(ROOT / folder).contents
    checker = Checker(Contents({name: data for name, data in contents.files.items() if "rubric" in name}))
    words = ["leaders", "garanties à vie", "médicaux", "лидеров", "пожизненной гарантией"]
    assert forbidden_in(checker, rubric, ", ".join(words)) == words


def test_a_named_rubric_is_compiled_once_and_an_inline_one_inflects():
    checker = checker_of("zzz", **{"r.rubric.toml": 'forbidden = ["~refund"]'})
    rubric = checker.config.rubrics["r"]
    assert checker.lists.forbidden_by(rubric) is checker.with_contents(checker.contents).lists.forbidden_by(rubric)
    assert forbidden_in(checker, Rubric(forbidden=("~promo",)), "promos, refunds") == ["promos"]
