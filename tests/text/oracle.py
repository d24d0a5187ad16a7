"""What the scanner computes, in plain and slow Python. It knows no links and no disguise but stretching."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, product

import regex

from generators import tables
from replycheck.core.entities.dates import FIGURES

describe = cache(tables.describe)

WORD_KINDS = ("letter", "digit")
ELISIONS = "c d j l m n s t qu jusqu lorsqu puisqu quoiqu".split()
LINE_BREAKS = "\n\v\f\r\x85\u2028\u2029"
GRAPHEME = regex.compile(r"\X")
FLAG_OR_KEYCAP = regex.compile(r"\p{Regional_Indicator}|[0-9#*]\ufe0f?\u20e3")
TELLS_EMOJI_APART = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}\u20e3]")
INVISIBLE_LETTER_MARK = regex.compile(r"[\u034f\u17b4\u17b5\u180b-\u180d\u180f]")
UNSPACED = regex.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
)
TAG = regex.compile(r"[\U000e0020-\U000e007f]")


@dataclass
class Unit:
    """One folded character, or one emoji."""

    text: str
    kind: str
    start: int
    end: int
    accent: int = 0
    script: int = 0


@dataclass
class Token:
    units: list[Unit]
    before: str  # the white space before it

    @property
    def text(self):
        return "".join(unit.text for unit in self.units)

    @property
    def span(self):
        return self.units[0].start, self.units[-1].end

    @property
    def is_word(self):
        return self.units[0].kind in WORD_KINDS


def starts_emoji(text, index):
    character = describe(text[index])
    if character.pictograph and character.kind == "letter" and text[index + 1 : index + 2] != "\ufe0f":
        neighbours = text[max(index - 1, 0) : index] + text[index + 1 : index + 2]
        return all(describe(other).kind != "letter" for other in neighbours)
    return character.pictograph or bool(FLAG_OR_KEYCAP.match(text, index))


def emoji_cluster(text):
    """The first grapheme cluster, short of any mark that is for letters only, such as a Hindi vowel sign."""
    cluster = GRAPHEME.match(text)[0]
    for index, char in enumerate(cluster[1:], 1):
        if (describe(char).kind == "letter" and not describe(char).pictograph) or INVISIBLE_LETTER_MARK.match(char):
            return cluster[:index]
    return cluster


def fold_emoji(cluster):
    base = cluster[0]
    return base + "".join(
        char for char in cluster[1:] if TELLS_EMOJI_APART.match(char) or (base == "🏴" and TAG.match(char))
    )


def fold(text):
    units = []
    index = 0
    while index < len(text):
        char, character, end = text[index], describe(text[index]), index + 1
        if starts_emoji(text, index):
            cluster = emoji_cluster(text[index:])
            end = index + len(cluster)
            units.append(Unit(fold_emoji(cluster), "emoji", index, end))
        elif character.kind == "accent":
            if units and units[-1].kind in WORD_KINDS:
                letter = units[-1]
                letter.end = end
                if (letter.text, letter.accent, char) == ("и", 0, "\N{COMBINING BREVE}"):
                    letter.text = "й"
                else:
                    letter.accent = (letter.accent + character.accent) % 256
        elif character.kind != "invisible":
            for part in character.fold or char:
                like = describe(part) if len(character.fold) > 1 else character
                units.append(Unit(part, like.kind, index, end, script=like.script))
            units[-1].accent = character.accent
        index = end
    return units


def continues_word(word, rest):
    """Whether the first of `rest` belongs to `word`."""
    kinds = [unit.kind for unit in rest[:3]] + ["space"] * 3
    if kinds[:2] != ["apostrophe", "letter"]:
        return kinds[0] in WORD_KINDS
    is_possessive = rest[1].text == "s" and kinds[2] not in WORD_KINDS
    same_script = any(unit.kind == "letter" and unit.script == rest[1].script for unit in word.units)
    return same_script and not is_possessive and word.text not in ELISIONS


@lru_cache(maxsize=64)
def tokens(text):
    rest, found, before = fold(text), [], ""
    while rest:
        unit = rest.pop(0)
        between_words = found and found[-1].is_word and not before and rest and rest[0].kind in WORD_KINDS
        if unit.kind == "space":
            before += unit.text
        elif not (unit.kind == "hyphen" and between_words):
            token = Token([unit], before)
            while token.is_word and continues_word(token, rest):
                token.units.append(rest.pop(0))
            found.append(token)
            before = ""
    return found


def reading(text):
    """The folded text, and for each of its characters the span it came from; None for an added one."""
    places = [(" ", None)]
    for token in tokens(text):
        if set(token.before) & set(LINE_BREAKS):
            places += [("\n", None), (" ", None)]
        places += [(char, (unit.start, unit.end)) for unit in token.units for char in unit.text]
        places.append((" ", None))
    return "".join(char for char, _ in places), [span for _, span in places]


def glues(text, left, sign, right):
    if not left.is_word or not right.is_word or sign.before or right.before:
        return False
    last, first = left.units[-1], right.units[0]
    if last.kind == first.kind == "digit" and sign.text in list(".,:/⁄"):
        return True
    if sign.text == ".":
        return not (text[last.start].islower() and text[first.start].isupper())
    return sign.text in list("'_&@$*·")


def words(text):
    """Each word as its tokens."""
    row, found = tokens(text), []
    for index, token in enumerate(row):
        if not token.is_word:
            continue
        if index >= 1 and row[index - 1].is_word and not token.before:
            found[-1].append(token)
        elif index >= 2 and glues(text, *row[index - 2 : index + 1]):
            found[-1] += row[index - 1 : index + 1]
        else:
            found.append([token])
    return found


def word_spans(text):
    return [(word[0].span[0], word[-1].span[1]) for word in words(text)]


def emoji_spans(text):
    return [(unit.start, unit.end) for unit in fold(text) if unit.kind == "emoji"]


def question_spans(text):
    rows = [list(row) for _, row in groupby(tokens(text), lambda token: token.text in ("?", "!"))]
    return [(row[0].span[0], row[-1].span[1]) for row in rows if any(token.text == "?" for token in row)]


def shingles(text, length):
    spelled = [tuple(token.text for token in word) for word in words(text)]
    return [tuple(spelled[first : first + length]) for first in range(len(spelled) - length + 1)]


def copied(text, source, length, unless=""):
    """The spans of `text` made of shingles of `source` that share no word with a shingle of `unless`."""

    def places(other):
        known = shingles(other, length)
        return [set(range(first, first + length)) for first, run in enumerate(shingles(text, length)) if run in known]

    excused, merged = set().union(*places(unless)), []
    for run in places(source):
        if not run & excused:
            merged.append(merged.pop() | run if merged and merged[-1] & run else run)
    spans = word_spans(text)
    return [(spans[min(run)][0], spans[max(run)][1]) for run in merged]


def letter_runs(word):
    """`booo` is [b], [o, o, o]. Only letters make runs."""
    grouped = groupby(word.units, lambda unit: unit.text if unit.kind == "letter" else id(unit))
    return [list(run) for _, run in grouped]


def run_matches(wanted, run, exact, open_start, open_end):
    if run[0].text != wanted[0].text or len(run) < len(wanted):
        return False
    accents, wanted_accents = [unit.accent for unit in run], [unit.accent for unit in wanted]
    spare = len(run) - len(wanted)
    if spare and not (open_start or open_end):
        stretched = any(len(list(same)) >= 3 for _, same in groupby(accents))
        return stretched and (not exact or (accents[0], accents[-1]) == (wanted_accents[0], wanted_accents[-1]))
    offsets = [n for n in range(spare + 1) if (open_start or n == 0) and (open_end or n == spare)]
    return not exact or any(accents[n : n + len(wanted)] == wanted_accents for n in offsets)


def word_matches(term, word, exact, open_start, open_end):
    wanted, found = letter_runs(term), letter_runs(word)
    spare, last = len(found) - len(wanted), len(wanted) - 1
    return any(
        all(
            run_matches(run, found[offset + n], exact, open_start and n == 0, open_end and n == last)
            for n, run in enumerate(wanted)
        )
        for offset in range(spare + 1)
        if (open_start or offset == 0) and (open_end or offset == spare)
    )


def spaced_tokens(text):
    """Each letter of a script with no spaces is a word."""
    found = []
    for token in tokens(text):
        for is_unspaced, group in groupby(token.units, lambda unit: bool(UNSPACED.match(unit.text))):
            units = list(group)
            found += [Token([unit], "") for unit in units] if is_unspaced and token.is_word else [Token(units, "")]
    return found


def unmarked(text):
    """Without emoji, quotation marks, emphasis, the targets of links, `<b>` and `&nbsp;`, at the same offsets."""
    for start, end in emoji_spans(text):
        text = text[:start] + " " * (end - start) + text[end:]
    text = regex.sub(r'["«»“”]', " ", text.replace("&nbsp;", " " * 6))
    return regex.sub(r"</?b>|\]\([^()]*\)|[*_~`]+", without_markup, text)


def without_markup(marks):
    before, after = marks.string[: marks.start()][-1:], marks.string[marks.end() :][:1]
    if not marks[0].strip("*_~`") and not (before + after).strip():
        return marks[0]  # a bullet
    separates = len(marks[0]) == 1 and before.isalnum() and (after.isalnum() if marks[0] == "_" else after.isdigit())
    return " " if separates else "\u2060" * len(marks[0])


FORMS = {
    "gratuit": "gratuite gratuits gratuites",
    "cadeau": "cadeaux",
    "шуба": "шубы шубе шубу шубой шубою шуб шубам шубами шубах",
}


def term_hits(line, text):
    """A `~` line is every choice of a form for each of its words, which must be in FORMS."""
    if line.lstrip("=")[0] == "~":
        choices = [[word, *FORMS[word].split()] for word in line.lstrip("=~").split()]
        return {hit for words in product(*choices) for hit in term_hits("=" * ("=" in line) + " ".join(words), text)}
    return written_hits(line, text) | written_hits(line, unmarked(text))


def written_hits(line, text):
    exact, open_start, body, open_end = regex.fullmatch(r"(=?)(\*?)(.*?)(\*?)", line).groups()
    term, row = spaced_tokens(body), spaced_tokens(text)
    last = len(term) - 1
    return {
        (row[first].span[0], row[first + last].span[1])
        for first in range(len(row) - last)
        if all(
            word_matches(part, row[first + n], exact, open_start and n == 0, open_end and n == last)
            for n, part in enumerate(term)
        )
    }


def banwords(lines, text):
    """The hits that lie inside no other hit and no allowed phrase."""
    banned = {hit for line in lines if line[0] != "!" for hit in term_hits(line, text)}
    allowed = {hit for line in lines if line[0] == "!" for hit in term_hits("=" + line[1:].lstrip("="), text)}
    return sorted(
        hit for hit in banned if not any(start <= hit[0] and hit[1] <= end for start, end in (banned - {hit}) | allowed)
    )


def spellings(text):
    """Each word with its accents."""
    return [tuple((unit.text, unit.accent) for token in word for unit in token.units) for word in words(text)]


def loops(text):
    """The span of each row of words that comes again often enough, without its first time."""
    row, spans, found = spellings(text), word_spans(text), []
    for period in range(1, len(row)):
        times = {1: 8, 2: 5}.get(period, 3 if period < 10 else 2)
        for repeats, group in groupby(range(period, len(row)), lambda n, period=period: row[n] == row[n - period]):
            indexes = list(group)
            if repeats and any(text[spans[n][0]].isalpha() for n in indexes[period * (times - 1) - 1 :]):
                found.append((spans[indexes[0]][0], spans[indexes[-1]][1]))
    return found


def folded_words(text):
    return [word for [word] in shingles(text, 1)]


def is_resent(text, earlier):
    return len(words(text)) >= 4 and folded_words(text) in map(folded_words, earlier[-5:])


def opener(text):
    """The words before the first sign, up to four, if more words follow. One short word is no opener."""
    spans = word_spans(text)
    for length in range(1, min(len(spans), 4)):
        if sign := text[spans[length - 1][1] : spans[length][0]].strip():
            is_short = length == 1 and spans[0][1] - spans[0][0] < (5 if sign[0] == "!" else 7)
            return [] if is_short else folded_words(text)[:length]
    return folded_words(text)[:4] if len(spans) > 4 else []


def worn_opener(text, earlier):
    return len(opener(text)) if [opener(each) for each in earlier[-5:]].count(opener(text)) >= 3 else 0


def mostly_copied(text, earlier, length):
    known = {shingle for each in earlier for shingle in shingles(each, length)}
    covered = {first + n for first, each in enumerate(shingles(text, length)) if each in known for n in range(length)}
    return bool(covered) and 3 * len(covered) >= 2 * len(words(text))


def begins(tail, whole):
    return len(tail) < len(whole) and list(whole[: len(tail)]) == list(tail)


def shingle_hold(text, source, length):
    """Where the text starts to end in the beginning of a shingle of `source`."""
    row, spans = folded_words(text), word_spans(text)
    starts = (spans[n][0] for n in range(len(row)) for each in shingles(source, length) if begins(row[n:], each))
    return min(starts, default=len(text))


def cue_hold(text, cues):
    """The same for a cue, whose tokens may have emphasis between them."""
    row = tokens(text)
    for first, token in enumerate(row):
        tail = [token.text, *(each.text for each in row[first + 1 :] if each.text not in "*_")]
        if any(begins(tail, [each.text for each in tokens(cue)]) for cue in cues):
            return token.span[0]
    return len(text)


def skeleton(row):
    return " " + "".join("".join(run[0].text for run in letter_runs(token)) + " " for token in row)


def term_hold(text, lines):
    """The same for a banned phrase, whatever its repeats and accents. Lone letters at the end may yet spell a word."""
    held = len(text)
    for row in (tokens(text), tokens(unmarked(text))):
        shape = "".join("w" if len(each.units) > 1 else "l" if each.is_word else "." for each in row)
        lone = regex.search(r"(l\.?)*$", shape).start()
        held = min([held, *(token.span[0] for token in row[lone:])])
        for line, last in product(lines, range(lone, len(row) + 1)):
            term = tokens(line.strip("*"))
            for count in range(1, min(len(term), last + 1)):
                opening = skeleton(term[:count])
                if skeleton(row[last - count : last]).endswith(opening[1:] if line[0] == "*" else opening):
                    held = min(held, row[last - count].span[0])
    return held


def quota_hold(text, spans, left):
    """Where the first counted thing past the allowance starts."""
    return spans[max(left, 0)][0] if len(spans) > max(left, 0) else len(text)


def echoed(text, message):
    heard = folded_words(message)[:40]
    return len(heard) if len(heard) >= 5 and folded_words(text)[: len(heard)] == heard else 0


def ends_open(text, last_tokens, prose_words):
    """For texts of plain words, signs and single spaces or line breaks."""
    bare = text.rstrip()
    while bare.endswith("*"):
        if (bare := bare[:-1])[-1:].isspace():
            return True
    if not (last := re.search(r"(?:\w+|\S)\Z", bare)):
        return False
    if last[0] in last_tokens:
        return True
    if not last[0].isalnum():
        return last[0] == "." and bool(not words(text) or re.search(r"\n\s*(?:\w+|\S)\s*\.\Z", bare))
    has_markup = re.search(r'[*`#(\[«"“]', bare.rpartition("\n")[2])
    return bool(has_markup or not prose_words or (re.search(r"[.!?\n]", bare) and len(words(text)) >= prose_words))


def date_tokens(text, start, end):
    token = re.compile(rf"[^\W\d_][^\W_]*+|{FIGURES.re.pattern}|[^\s*_`'\"]|\n")
    found = list(token.finditer(text, start, end))
    return [each[0] for each in found], [each.start() for each in found]
