import string

from generators import tables


def twins(letters, field):
    found = {letter: getattr(tables.describe(letter), field) for letter in letters}
    return " ".join(letter + twin for letter, twin in found.items() if twin)


def test_the_tables_are_not_stale():
    is_fresh = tables.TARGET.read_text(encoding="ascii") == tables.render()  # too long to diff
    assert is_fresh, "run `make tables`"


def test_latin_twins_of_russian_letters():
    assert twins(tables.RUSSIAN + "ё", "latin_twin") == "аa вb гr еe иu кk мm нh оo пn рp сc тt уy хx шw ьb ёe"


def test_russian_twins_of_latin_letters():
    assert twins(string.ascii_lowercase + "B", "cyrillic_twin") == (
        "aа bь cс eе hн kк mм nп oо pр rг tт uи wш xх yу Bв"
    )
