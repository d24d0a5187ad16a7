"""Cutting a wrong value out of an enumeration, a list or a pair of clauses, so that what is true beside it stays.

Every test here errs towards no cut, and the whole sentence is then replaced.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from replycheck.core.entities.amounts import amounts_in
from replycheck.core.entities.calendar_words import names_a_time
from replycheck.core.entities.dates import DATE, TIME, Dates
from replycheck.core.languages.folders import LANGUAGES
from replycheck.core.languages.patterns.notation import folded, listed
from replycheck.core.text import Reading, Scan

Span = tuple[int, int]

LIST_MARK = re.compile(r"(?:[-*•]|(?P<number>\d{1,2})[.)])\s")
_OPENING_MARKS = re.compile(r"(?:[*_]{1,3}|<\w{1,6}>)\Z")
_CLOSING_MARKS = re.compile(r"[*_]{1,3}|</\w{1,6}>")
_TAIL = re.compile(r"[^,;.!?…]*?(?=\s*(?:[,;.!?…]|\Z))")
_AFTER_A_VALUE = re.compile(r"\d\s?\S{0,4}\Z")
_MAX_SENTENCE = 400  # characters
_MAX_LINES = 30
_MAX_LABEL = 6  # tokens


class Cut(NamedTuple):
    """What is left of a sentence."""

    text: str
    is_whole: bool = False  # It offers fewer slots, which needs no word about what is missing.
    has_like_value: bool = True  # Beside it, "that price" would be taken for the price that it gives.


class _Item(NamedTuple):
    """A value of an enumeration: ", and " is the separator of "a colour for £55 a visit"."""

    separator: str
    label: str
    value: Span
    suffix: str


@cache
def _list(language: str, name: str) -> list[str]:
    return listed(LANGUAGES[language].table("cutting").get(name, ""))


def _tokens(text: str) -> list[str]:
    return Reading(Scan(text)).text.split()


def _words(text: str) -> list[str]:
    return [each for each in _tokens(text) if each[0].isalnum()]


def _overlap(span: Span, others: Sequence[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def _balance(text: str) -> list[int]:
    pairs = (text.count(opening) - text.count(closing) for opening, closing in ("()", "[]", "«»", "“”"))
    return [*pairs, text.count("<") - 2 * text.count("</"), *(text.count(each) % 2 for each in ("**", "*", "_", '"'))]


class Cutter:
    """The cuts of one bubble. Its other sentences matter, since they may count the items or name one by its place."""

    def __init__(self, text: str, language: str) -> None:
        self._text, self._language, self._tokens = text, language, set(_tokens(text))
        joints = "|".join(sorted([*_list(language, "and"), *_list(language, "whereas")], key=len, reverse=True))
        self._separator = re.compile(rf"(?:[,;]?\s+(?P<joint>{joints})|\s*[,;])\s+")

    def sentence(self, sentence: str, faults: Sequence[Span]) -> Cut | None:
        """The sentence without the faults, whose spans are within it."""
        if len(sentence) > _MAX_SENTENCE or self._has("binding", sentence):
            return None
        cut = self._without_items(sentence, sorted(faults)) or self._first_clause(sentence, min(faults))
        return cut if cut and _balance(cut.text) == _balance(sentence) else None

    def lines(self, lines: Sequence[Span], index: int, fault: Span, faulty: Sequence[Span]) -> dict[Span, Cut] | None:
        """What becomes of each line of the list that has this one and its fault, if not all of them are faulty."""
        text, (start, end) = self._text, lines[index]
        if not (kind := self._kind(text[start:end], (fault[0] - start, fault[1] - start))):
            return None

        def is_an_item(at: int) -> bool:
            first, last = lines[at]
            line, is_alone = text[first:last], text[first - 1 : first] in "\n" and text[last : last + 1] in "\r\n"
            is_listed = is_alone and (LIST_MARK.match(line) or line[-1] not in ".!?:")
            return bool(is_listed and abs(at - index) < _MAX_LINES and self._values(line, kind))

        first, last = index, index + 1
        while first and is_an_item(first - 1):
            first -= 1
        while last < len(lines) and is_an_item(last):
            last += 1
        block = lines[first:last]
        kept = [each for each in block if each not in faulty]
        with_lead_in = text[lines[max(0, first - 1)][0] : block[-1][1]]
        has_details = text[block[-1][1] :].lstrip("\r\n").startswith((" ", "\t"))
        if not (kept and is_an_item(index)) or has_details or self._has("binding", with_lead_in):
            return None
        if self._is_counted(len(block), with_lead_in):
            return None
        cuts = dict.fromkeys(block, Cut("", is_whole=True))
        for number, line in enumerate(kept, int(_number(text, block[0]) or 1)):
            written = _number(text, line)
            rest = text[line[0] + len(written) : line[1]]
            is_whole = line != kept[-1] or self._offers(with_lead_in, kind)
            cuts[line] = Cut(f"{number}{rest}" if written else rest, is_whole)
        return cuts

    def _has(self, name: str, text: str) -> bool:
        return not set(_tokens(text)).isdisjoint(map(folded, _list(self._language, name)))

    def _offers(self, text: str, kind: str) -> bool:
        return kind in (TIME, DATE) and self._has("offering", text)

    def _is_counted(self, count: int, text: str) -> bool:
        """Whether the bubble says how many items there are, or speaks of one by its place."""
        names = " ".join(_list(self._language, "counts")[max(0, count - 2) : count - 1])
        words = [*folded(names).split(), *map(folded, _list(self._language, "ranking"))]
        figures = re.finditer(rf"(?<!\S){count} ([^\W\d]+)", text)
        return not self._tokens.isdisjoint(words) or any(not names_a_time(each[1]) for each in figures)

    def _kind(self, text: str, fault: Span) -> str:
        """The kind of the value with this span: a time, a date, an amount, or the pattern of an id."""
        shape = re.sub(r"[A-Z]", "[A-Z]", re.sub(r"\d", r"\\d", re.escape(text[slice(*fault)])))
        kinds = (TIME, DATE, "amount", *([shape] if re.fullmatch(r"[A-Z\d#-]{4,30}", text[slice(*fault)]) else ()))
        return next((each for each in kinds if _overlap(fault, self._values(text, each))), "")

    def _values(self, text: str, kind: str) -> list[Span]:
        """The values of a kind, with their emphasis. A range is one value."""
        if kind in (TIME, DATE):
            dates = Dates(text, self._language)
            found = [dates.span(each) for each in dates.mentions if each.kind == kind]
        elif kind == "amount":
            found = [(each.start, each.end) for each in amounts_in(Scan(text))]
        else:
            found = [each.span() for each in re.finditer(rf"(?<!\w){kind}(?!\w)", text)]
        values: list[Span] = []
        for start, end in found:
            if values and text[values[-1][1] : start].strip() in ("-", "–"):
                start = values.pop()[0]
            if (opening := _OPENING_MARKS.search(text, 0, start)) and (closing := _CLOSING_MARKS.match(text, end)):
                start, end = opening.start(), closing.end()
            values.append((start, end))
        return values

    def _without_items(self, sentence: str, faults: Sequence[Span]) -> Cut | None:
        """It goes from the last fault to the first, so that the spans of the others hold."""
        is_whole = True
        while faults:
            kind = self._kind(sentence, faults[-1])
            for items in self._enumerations(sentence, self._values(sentence, kind), faults[-1]) if kind else ():
                if left := self._shortened(sentence, items, faults):
                    break
            else:
                return None
            is_whole &= self._offers(sentence, kind)
            sentence, faults = left, [each for each in faults if each[1] <= items[0].value[0]]
        return Cut(sentence, is_whole)

    def _enumerations(self, sentence: str, values: list[Span], fault: Span) -> Iterator[list[_Item]]:
        """The row of bare values that holds the fault, and then the row of those with words of their own."""
        for is_bare in (True, False):
            rows = [[_Item("", "", values[0], "")]]
            for (_, end), value in pairwise(values):
                gap = sentence[end : value[0]]
                found = list(self._separator.finditer(gap))
                suffix, label = (gap[: found[0].start()], gap[found[0].end() :]) if found else (gap, gap)
                is_too_long = max(len(_tokens(suffix)), len(_tokens(label))) > _MAX_LABEL
                if len(found) != 1 or is_too_long or (is_bare and (suffix or not self._is_bare(label))):
                    rows.append([_Item("", "", value, "")])
                else:
                    rows[-1][-1] = rows[-1][-1]._replace(suffix=suffix)
                    rows[-1].append(_Item(found[0][0], label, value, ""))
            yield from (row for row in rows if len(row) > 1 and _overlap(fault, [each.value for each in row]))

    def _is_bare(self, label: str) -> bool:
        return not label or label.strip() in _list(self._language, "prepositions")

    def _shortened(self, sentence: str, items: list[_Item], faults: Sequence[Span]) -> str:
        """The sentence without the faulty items of this enumeration, or nothing if that is not safe."""
        head, tail = sentence[: items[0].value[0]], sentence[items[-1].value[1] :]
        if items[0].suffix:  # The last item has words after it, as the others do.
            own = _TAIL.findall(tail)[0]
            items, tail = [*items[:-1], items[-1]._replace(suffix=own)], tail[len(own) :]
        kept = [each for each in items if not _overlap(each.value, faults)]
        if not kept or not self._are_alike(head, items) or self._is_counted(len(items), sentence):
            return ""
        is_labelled = not self._is_bare(items[1].label)
        if len(kept) == 1 and (self._has("choosing", sentence) or (not is_labelled and self._has("plurals", sentence))):
            return ""
        if not self._shares(head, items, tail, is_last_cut=kept[-1] != items[-1]):
            return ""
        if is_labelled and kept[0] != items[0] and not (head := self._head_for(head, kept[0].label)):
            return ""
        separators = [each.separator for each in items[1 : len(kept) - 1]] + [items[-1].separator]
        if len(kept) == 2 and separators[0].strip(", ") in _list(self._language, "and")[:2]:
            separators = [separators[0].lstrip(",")]  # Two items take no serial comma.
        starts = [head, *(separator + each.label for separator, each in zip(separators, kept[1:], strict=False))]
        written = (start + sentence[slice(*each.value)] + each.suffix for start, each in zip(starts, kept, strict=True))
        text = "".join(written)
        if tail[:1] == "." == text[-1]:  # One full stop ends both "p.m." and its sentence.
            return text + tail[1:]
        return f"{text.removesuffix('.')}." if not tail and sentence.endswith(".") else text + tail

    def _are_alike(self, head: str, items: list[_Item]) -> bool:
        """Whether the items are built alike, so that none leans on the words of another."""
        labels, suffixes = [each.label for each in items[1:]], [_words(each.suffix) for each in items]
        if len({self._is_bare(each) for each in labels}) > 1 or len({tuple(each[:1]) for each in suffixes}) > 1:
            return False
        if len(suffixes[-1]) > 1 + max(map(len, suffixes[:-1])):
            return False
        joints = [each.separator.strip(",; ") for each in items[1:]]
        if any(joint and item.separator != items[-1].separator for joint, item in zip(joints, items[1:], strict=True)):
            return False
        if not self._is_bare(labels[0]):
            # "For £30, you get £50" is no enumeration.
            return bool(joints[-1]) or len(items) > 2 or not self._has("prepositions", " ".join(head.split()[:1]))
        # In "A cut and a colour are £30 and £55", each value is matched by its place.
        found = self._separator.finditer(head)
        is_matched = any(each["joint"] and not _AFTER_A_VALUE.search(head, 0, each.start()) for each in found)
        has_own_preposition = any(each and not head.lower().endswith(each) for each in labels)
        return not (is_matched or has_own_preposition or joints[-1] in _list(self._language, "whereas"))

    def _shares(self, head: str, items: list[_Item], tail: str, is_last_cut: bool) -> bool:
        """Whether the words after the enumeration are said of every item, and not only of the last."""
        near, *further = self._separator.split(tail, 1)[::2]
        # A further clause may be about the last item, unless it asks, concludes, or has values of its own.
        is_apart = all(re.search(r"\d|\?", each) or self._has("concluding", each) for each in further)
        words = _words(tail if is_last_cut and not is_apart else near)
        if not words:
            return True
        is_a_pair = len(items) == 2 and items[1].separator.strip() not in _list(self._language, "and")
        if is_a_pair or items[0].suffix or not self._is_bare(items[1].label):
            return False
        has_day = any(map(names_a_time, words))
        if has_day and any(map(names_a_time, re.findall(r"\w+", head))):
            return False
        if self._has("verbs", words[0]) and self._has("verbs", head):
            return False
        if has_day and len(items) == 2 and items[1].separator.strip() != _list(self._language, "and")[0]:
            return False  # "16:00 or 9:00 tomorrow"
        shared = set(map(folded, _list(self._language, "shared")))
        return not is_last_cut or all(each in shared or names_a_time(each) or each[0].isdigit() for each in words)

    def _head_for(self, head: str, label: str) -> str:
        """The start of the sentence with another label in place of the first, if it shows where the first begins."""
        words, others = head.split(), label.split()
        pairs = list(zip(words[::-1], others[::-1], strict=False))
        if len(pairs) == len(others) < len(words) and all(a == b or all(map(names_a_time, (a, b))) for a, b in pairs):
            return f"{head.rsplit(None, len(others))[0]} {label}"  # "We have Friday at", "Monday at"
        mark = found[0] if (found := LIST_MARK.match(head)) else ""
        lead_in, colon, first = head.removeprefix(mark).rpartition(": ")
        if not _words(first) or self._has("referring", label) or len(_words(first)) > len(_words(label)) + 1:
            return ""
        if colon and ":" not in label:
            return mark + lead_in + colon + label
        # "On Sundays a cut is £30" says more than what a cut costs, and "We open at 9 and close at 6" has one subject.
        has_setting = self._has("prepositions", " ".join(first.split()[:-1])) or "," in head
        has_subject = not self._has("verbs", label.split()[0]) and self._has("verbs", first) == self._has(
            "verbs", label
        )
        is_dated = any(map(names_a_time, _words(first))) != any(map(names_a_time, _words(label)))
        if colon or has_setting or is_dated or not has_subject:
            return ""
        return mark + (label[0].upper() + label[1:] if first[0].isupper() else label)

    def _first_clause(self, sentence: str, fault: Span) -> Cut | None:
        """The clauses before the one with the fault. A later clause may lean on an earlier one, so none is kept."""
        if "?" in sentence or ": " in sentence[: fault[0]]:
            return None
        for separator in reversed(list(self._separator.finditer(sentence, 0, fault[0]))):
            head, joint = sentence[: separator.start()], separator["joint"]
            has_verb = self._has("verbs", " ".join(sentence[separator.end() :].split()[1:_MAX_LABEL]))
            is_joined = joint == _list(self._language, "and")[0] and "," in separator[0] and has_verb
            is_a_clause = is_joined or ";" in separator[0] or joint in _list(self._language, "whereas")
            if is_a_clause and self._has("verbs", head.rpartition(", ")[2]):
                kind = self._kind(sentence, fault)
                return Cut(f"{head.rstrip('.')}.", has_like_value=bool(kind and self._values(head, kind)))
        return None


def _number(text: str, line: Span) -> str:
    return (mark["number"] or "") if (mark := LIST_MARK.match(text, *line)) else ""
