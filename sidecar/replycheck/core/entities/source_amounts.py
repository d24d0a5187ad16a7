"""The amounts that a source gives. A price list or a tool's result often leaves the currency out."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from replycheck.core.entities.amounts import PERCENT, Amount, amounts_in, may_have_a_unit
from replycheck.core.entities.arithmetic import MAX_TERMS, running_sums
from replycheck.core.entities.numbers import AFTER_FIRST_DIGIT, hundredths, readings
from replycheck.core.entities.words import ValueLabels, any_of, words
from replycheck.core.text import Scan
from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.pieces import in_pieces
from replycheck.core.text.shapes import SPACE

MAX_OPERANDS = 120  # A source gives at most so many of each kind.
_ANY_CURRENCY = "¤"
_UNCLEAR = "?"  # The text has the number, and does not show what it is.
_LABELS = ValueLabels(minor_units=0, price=3, share=3, count=0)
_KEY_LABELS = ValueLabels(minor_units=0, price=0, ratio=0, share=0, count=0)
_AFTER_A_PRICE = frozenset(words("after_a_price"))
_AFTER_A_COUNT = frozenset([*words("count"), *words("count_units")])
_NAMING = frozenset(words("naming_keys"))
_LEAD = 40
_PLACES_TRIED = 40  # The figures of a small price stand in many ids and dates.
_SHORT_VALUE = 40
_SMALL = 20  # In prose, a whole number up to this is a count or the number of a step, unless it is labelled.
_LARGE = 10_000  # So large a count may be a sum of money after all: "remaining" may be a stock or a debt.
_MIN_TABLE = 4  # So many bare values make a price list.
_MAX_DEPTH = 30

_KEY_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_KEY = re.compile(r"""(\w+)["']? ?[:=] ?["']?-?\Z""")
_NUMBER = re.compile(r"-?[0-9]{1,12}(?:\.[0-9]{1,2}|\.[0-9]{4,20})?").fullmatch
_YEAR = re.compile("20[1-3][1-9]").fullmatch
_HAS_DIGIT = re.compile("[0-9]").search
_VALUE_END = re.compile(r'(?:\.0+|(?<=\.[0-9])0)?(?:"|\s*[,}])').match
_FIGURES = re.compile(rf"[0-9][0-9{SPACE},.]*").fullmatch
_NAMES_A_CURRENCY = LazyRegex(lambda: any_of(words("currency_keys")))
_PER_UNIT = LazyRegex(lambda: rf"\**(?: ?/| {any_of(words('per_unit'))}\b)")
# It is a number that is no part of a date, a time or an id.
_BARE_NUMBER = LazyRegex(
    rf"([0-9](?<![\w#№].)(?<![0-9][.,:/-].)(?<![A-Za-z]-.){AFTER_FIRST_DIGIT})(?![\w%]|[.,:/-][0-9])[{SPACE}]?([^\W\d_]*)"
)
_JSON = json.JSONDecoder(object_pairs_hook=tuple, strict=False)  # A key that comes twice keeps both its values.


class SourceAmounts:
    """The amounts of one text, in hundredths."""

    __slots__ = (
        "by_key",
        "counts",
        "factors",
        "has_prices",
        "is_whole",
        "percents",
        "prices",
        "runs",
        "totals",
        "unit_prices",
        "units",
    )

    def __init__(self) -> None:
        self.units: dict[int, str] = {}  # For each value, it has a character for each unit that the text gives it.
        self.prices: list[int] = []
        self.by_key: dict[str, list[int]] = {}  # These are the prices of a JSON text.
        self.unit_prices: list[int] = []  # These are paid for each of something: "$50 per bag".
        self.percents: list[int] = []
        self.totals: list[int] = []  # Each adds up one key over an inner list, such as the legs of a journey.
        self.runs: list[int] = []  # Each adds up neighbours in such a list.
        self.counts: list[int] = []  # These are quantities, and the lengths of lists.
        self.factors: list[float] = []  # These are fractions that are no price, such as a weight or a rate of exchange.
        self.has_prices = False
        self.is_whole = True  # No price was left out of `prices`.

    def gives(self, amount: Amount) -> bool:
        for value in amount.values:
            if units := self.units.get(value):
                if amount.unit == PERCENT:
                    if PERCENT in units:
                        return True
                elif (amount.unit in units or _ANY_CURRENCY in units) if amount.unit else units.strip("%?"):
                    return True
        return False

    def may_give(self, amount: Amount) -> bool:
        return self.gives(amount) or any(_UNCLEAR in self.units.get(value, "") for value in amount.values)


@lru_cache(maxsize=1024)
def _label(lead: str) -> str:
    """What the words before a number say that it is."""
    if (key := _KEY.search(lead)) and (label := _key_label(key[1])):
        return label
    return _LABELS.before(lead, len(lead))


@lru_cache(maxsize=2048)
def _key_label(key: str) -> str:
    """`price_per_night` and `room_price` are prices, and `total_duration_min` is a count."""
    parts = [each.lower() for each in _KEY_WORD.findall(key)]
    labels = [_KEY_LABELS.before(each, len(each)) for each in parts]
    for label in ("minor_units", "ratio"):
        if label in labels:
            return label
    if any(label == "price" and part != "total" for part, label in zip(parts, labels, strict=True)):
        return "share" if "share" in labels else "price"
    return next(filter(None, reversed(labels)), "")


@lru_cache(maxsize=2048)
def _is_a_name(key: str) -> bool:
    """Whether the key's value only names a thing or a moment, as an id or a date does."""
    return _key_label(key) == "count" and not _NAMING.isdisjoint(_KEY_WORD.findall(key.lower()))


def is_a_json_value(value: int, written: str) -> bool:
    """Whether a price is plainly a JSON value, as in `"price": 49,`. Only its last occurrences are tried."""
    figures, end = str(value / 100 if value % 100 else value // 100), len(written)
    for _ in range(_PLACES_TRIED):
        if (start := written.rfind(figures, 0, end)) < 3:
            break
        end = start
        if written[start - 1] in ' ":-' and _VALUE_END(written, start + len(figures)):
            lead = written[max(0, start - _LEAD) : start].rstrip(' "-')
            if lead.endswith('":') and "\\u" not in lead and _key_label(lead[:-2].rpartition('"')[2]) in ("price", ""):
                return True
    return False


class _Reader:
    def __init__(self, text: str, decoded: Callable[[str], str]) -> None:
        self._text, self._decoded = text, decoded
        self._found = SourceAmounts()
        self._unlabelled: list[int] = []  # These are the prices of a text that labels none.
        self._prose: list[str] = []
        self._has_currency = "urrency" in text and bool(_NAMES_A_CURRENCY.re.search(text))

    def read(self) -> SourceAmounts:
        found = self._found
        if not self._read_json(self._text, 0):
            self._prose.append(self._decoded(self._text))
        for piece in in_pieces(["\n".join(self._prose)] if self._prose else ()):
            self._read_prose(piece)
        is_table = len(self._unlabelled) >= _MIN_TABLE
        found.has_prices = bool(found.prices) or (is_table and bool(self._prose))
        if not found.prices or (is_table and self._prose):
            found.prices += self._unlabelled
        found.is_whole = len(found.prices) <= MAX_OPERANDS
        for row in (
            found.prices,
            found.unit_prices,
            found.percents,
            found.totals,
            found.runs,
            found.counts,
            found.factors,
        ):
            del row[MAX_OPERANDS:]
        return found

    def _add(self, value: int, unit: str) -> None:
        if unit not in (units := self._found.units.get(value, "")):
            self._found.units[value] = units + unit

    def _add_bare(self, number: float, label: str) -> int:
        """Adds a number that has no unit, and gives the sum of money that it would be."""
        value = round(100 * number)
        if label == "minor_units":
            value = round(number)
        elif label == "price":
            if not value % 100:  # Payment services count in cents, beside a key that names the currency.
                self._add(value // 100, _ANY_CURRENCY if self._has_currency else _UNCLEAR)
        elif number <= 100 or label:
            share = hundredths(100 * number) if number < 1 else value
            self._add(share, PERCENT)
            self._add(value, PERCENT)
            if label in ("share", "ratio"):
                self._found.percents.append(share)
        if label != "ratio":
            self._add(value, _ANY_CURRENCY)
        return value

    def _read_json(self, text: str, depth: int) -> bool:
        if text.lstrip()[:1] not in ("{", "["):
            return False
        try:
            value = _JSON.decode(text)
        except (ValueError, RecursionError):
            return False
        self._walk((("", value),), "", {}, depth)
        return True

    def _walk(
        self, pairs: Iterable[tuple[str, object]], parent: str, columns: dict[str, list[int]], depth: int
    ) -> None:
        """Reads an object. `parent` is the label of its key, and `columns` has the prices of its list, by key."""
        found = self._found
        for key, item in pairs:
            if type(item) is str:
                if item.isalpha() or (" " not in item and _is_a_name(key)):
                    continue
                if len(item) <= _SHORT_VALUE and not _HAS_DIGIT(item):
                    continue
                if not _NUMBER(item):
                    self._add_string(key, item, depth)
                    continue
                item = float(item)
            elif type(item) is tuple:
                if depth < _MAX_DEPTH:
                    if len(item) > 1 and type(item[0][1]) is tuple is type(item[-1][1]):  # It lists things by id.
                        self._walk_list(item, _key_label(key) or parent, depth + 1)
                    else:
                        self._walk(item, _key_label(key) or parent, columns, depth + 1)
                continue
            elif type(item) is list:
                if depth < _MAX_DEPTH:
                    self._walk_list([(key, each) for each in item], parent, depth + 1)
                continue
            if (type(item) is not int and type(item) is not float) or not 0 < (number := abs(item)) < 1e13:
                continue
            label = _key_label(key)
            if number % 1 and (label != "price" or "rate" in key.lower()):
                found.factors.append(number)
            if label == "count" or (not label and parent == "count" and number < 100):
                if label and 1 < number < 100 and number == int(number):
                    found.counts.append(int(number))
                elif number >= _LARGE:
                    self._add(round(100 * number), _UNCLEAR)
                continue
            label = label or ("" if parent == "count" else parent)
            value = self._add_bare(number, label)
            if label in ("price", "minor_units", "share"):
                found.prices.append(value)
                if len(found.prices) <= MAX_OPERANDS:
                    found.by_key.setdefault(key, []).append(value)
                columns.setdefault(key, []).append(value)
            elif not label:
                self._unlabelled.append(value)

    def _walk_list(self, items: Sequence[tuple[str, object]], parent: str, depth: int) -> None:
        columns: dict[str, list[int]] = {}
        self._walk(items, parent, columns, depth)
        # An outermost list holds things to choose from, and an inner one the parts of a thing.
        if depth > 1 and 1 < len(items) <= MAX_TERMS and len(self._found.totals) < MAX_OPERANDS:
            self._found.counts.append(len(items))
            for column in columns.values():
                if 1 < len(column) <= MAX_TERMS:
                    self._found.totals.append(sum(column))
                    if len(column) > 2:
                        self._found.runs += running_sums(column)

    def _add_string(self, key: str, text: str, depth: int) -> None:
        if len(text) > _SHORT_VALUE or _key_label(key) not in ("", "count") or text[0] in "{[<":
            if depth >= _MAX_DEPTH or not self._read_json(text, depth + 1):
                self._prose.append(f"{key}: {self._decoded(text)}")
        elif may_have_a_unit(text) or _FIGURES(text):
            self._prose.append(f"{key}: {text}")

    def _add_stated(self, text: str) -> set[int]:
        """Adds the amounts that have a unit, and gives the offsets that they cover."""
        found, taken = self._found, set[int]()
        for start, end, values, unit, _ in amounts_in(Scan(text)):
            for value in values:
                self._add(value, unit or _ANY_CURRENCY)
            (found.percents if unit == PERCENT else found.prices).append(values[0])
            if unit != PERCENT and _PER_UNIT.re.match(text, end):
                found.unit_prices.append(values[0])
            taken.update(range(start, end))
        return taken

    def _read_prose(self, text: str) -> None:
        taken = self._add_stated(text)
        for match in _BARE_NUMBER.re.finditer(text):
            if (start := match.start()) in taken or (after := match[2].lower()) in _AFTER_A_COUNT:
                continue
            lead = text[max(0, start - _LEAD) : start].rpartition("\n")[2]
            label, numbers = _label(lead), readings(match[1])
            is_a_value = lead.rstrip("\"' ").endswith((":", "|", "=", "-", "–", "—"))
            if (
                numbers[0] <= _SMALL
                and not (label or is_a_value)
                and match[1].isdigit()
                and (taken or after or len(text) > _LEAD * 10)
            ):
                continue
            is_a_year = not (label or is_a_value) and _YEAR(match[1])
            if is_a_year or label == "count" or (after and after not in _AFTER_A_PRICE and label != "price"):
                if not (label == "count" and "_" in lead):  # "Double room: 120" may be a price.
                    self._add(hundredths(numbers[0]), _UNCLEAR)
                continue
            if numbers[-1] % 1:
                self._found.factors.append(numbers[-1])
            value, *_ = [self._add_bare(number, label) for number in numbers]
            if label in ("price", "minor_units"):
                self._found.prices.append(value)
            elif not label and not after and lead.endswith((": ", "| ")):
                self._unlabelled.append(value)


def source_amounts_in(text: str, decoded: Callable[[str], str]) -> SourceAmounts:
    """The amounts of one text. JSON is read by its keys, and any other text as `decoded` gives it."""
    return _Reader(text, decoded).read()
