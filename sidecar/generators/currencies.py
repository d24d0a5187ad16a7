"""Write entities/currencies.json from CLDR: `make tables`."""

import json
import unicodedata
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from babel.core import Locale, get_global
from babel.numbers import get_currency_name, get_currency_symbol, get_territory_currencies

TARGET = Path(__file__).resolve().parents[1] / "replycheck" / "core" / "entities" / "currencies.json"
IN_USE_ON = date(2025, 1, 1)
LANGUAGES = ("en", "fr", "ru")
COUNTS = (1, 2, 5)  # Between them, they take every plural form of these languages.
# CLDR names ¥ for the yen alone, and gives no sign to these in English.
SIGNS = {"yuan": "¥", "ruble": "₽", "hryvnia": "₴", "tenge": "₸", "lira": "₺", "baht": "฿", "naira": "₦"}
NO_NOUNS = {"gold", "zimbabwean", "nouveau", "nouveaux", "золотой", "золотых"}


def _words(code: str, count: int, language: str) -> list[str]:
    name = get_currency_name(code, count, Locale(language)).lower().partition("(")[0]
    return [word for word in name.split() if word not in NO_NOUNS]


def nouns(code: str, language: str) -> Iterator[str]:
    """The noun is last in "US dollars", first in "dollars canadiens", and after any adjective in "долларов США"."""
    index = -1 if language == "en" else 0
    if language == "ru":
        plural = _words(code, 5, language)
        index = next((index for index, word in enumerate(plural) if not word.endswith(("их", "ых"))), -1)
    for count in COUNTS:
        noun = "".join(_words(code, count, language)[index:][:1])
        if noun.isalpha() and len(noun) > 2 and noun != code.lower():
            yield noun


def table() -> dict[str, dict[str, str]]:
    """Each code and each noun with its currency's sign, which is empty if it has none or several."""
    territories = get_global("territory_currencies")
    codes = sorted({code for each in territories for code in get_territory_currencies(each, IN_USE_ON)})
    family = {code: next(nouns(code, "en"), "") for code in codes}
    signs = dict(SIGNS)
    for code in codes:
        symbol = get_currency_symbol(code, "en")
        if len(symbol) == 1 and unicodedata.category(symbol) == "Sc":
            signs[family[code]] = symbol
    signs.pop("peso", None)  # Most pesos are written with a dollar sign.
    names: dict[str, str] = {}
    for code in codes:
        sign = signs.get(family[code], "")
        for noun in (noun for language in LANGUAGES for noun in nouns(code, language)):
            names[noun] = sign if names.get(noun, sign) == sign else ""
    return {"codes": {code: signs.get(family[code], "") for code in codes}, "names": dict(sorted(names.items()))}


def rendered() -> str:
    return json.dumps({"generated_by": "make tables", **table()}, ensure_ascii=False, indent=0) + "\n"


if __name__ == "__main__":
    TARGET.write_text(rendered(), encoding="utf-8")
