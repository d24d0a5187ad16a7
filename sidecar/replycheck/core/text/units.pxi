# The pass over the text: it folds each character into units that remember where they came from.

cdef enum:
    ZERO_WIDTH_NON_JOINER = 0x200C
    ZERO_WIDTH_JOINER = 0x200D
    WORD_JOINER = 0x2060  # It stands for markup in a text as its channel shows it.
    BLACK_FLAG = 0x1F3F4  # the only emoji that tags change
    EMOJI_SELECTOR = 0xFE0F
    KEYCAP = 0x20E3
    BREVE = 0x306
    CYRILLIC_I = 0x438
    CYRILLIC_SHORT_I = 0x439

cdef struct Unit:
    uint32_t point  # folded
    int32_t start  # in the original text
    int32_t end
    uint16_t row  # of the original character, for its script and look-alikes
    uint8_t kind
    uint8_t accent


cdef inline bint is_flag_letter(uint32_t point) noexcept:
    return 0x1F1E6 <= point <= 0x1F1FF


cdef inline bint is_skin_tone(uint32_t point) noexcept:
    return 0x1F3FB <= point <= 0x1F3FF


cdef inline bint is_tag(uint32_t point) noexcept:
    return 0xE0020 <= point <= 0xE007F


cdef inline bint is_selector(uint32_t point) noexcept:
    return 0xFE00 <= point <= EMOJI_SELECTOR or 0xE0100 <= point <= 0xE01EF


cdef Py_ssize_t max_units(const Text *text) noexcept:
    """A bound on what `fold_text` writes: a character gives at most one unit, or one for each part of its fold."""
    cdef Py_ssize_t index, total = text.length
    cdef uint8_t length
    for index in range(text.length):
        length = character(PyUnicode_READ(text.kind, text.data, index)).fold_length
        if length > 1:
            total += length - 1
    return total


cdef inline bint may_start_keycap(uint32_t point) noexcept:
    return is_ascii_digit(point) or point in (c'#', c'*')


cdef inline bint starts_keycap(const Text *text, Py_ssize_t index) noexcept:
    return at(text, index + 1 + (at(text, index + 1) == EMOJI_SELECTOR)) == KEYCAP


cdef inline bint is_letter_here(const Text *text, Py_ssize_t index) noexcept:
    """Ⓜ is an emoji alone, and a letter among letters."""
    if character(at(text, index)).kind != LETTER or at(text, index + 1) == EMOJI_SELECTOR:
        return False
    return character(at(text, index - 1)).kind == LETTER or character(at(text, index + 1)).kind == LETTER


cdef Py_ssize_t read_emoji(
    const Text *text, Py_ssize_t start, Unit *units, Py_ssize_t *count, Py_ssize_t *invisible
) noexcept:
    """One grapheme cluster. Skin tones and selectors give no unit, so a banned emoji is banned in all."""
    cdef Py_ssize_t index = start + 1, first = count[0], last = first + 1, unit
    cdef uint32_t point = at(text, start)
    cdef bint joinable = character(point).pictograph and not is_skin_tone(point)
    units[first].point = point
    if is_flag_letter(point) and is_flag_letter(at(text, index)):
        units[last].point = at(text, index)
        last += 1
        index += 1
    while True:
        point = at(text, index)
        if point == ZERO_WIDTH_JOINER and joinable and character(at(text, index + 1)).pictograph:
            index += 1
            point = at(text, index)
        elif not (
            character(point).kind == ACCENT or is_skin_tone(point) or is_tag(point)
            or point in (ZERO_WIDTH_JOINER, ZERO_WIDTH_NON_JOINER) or is_selector(point)
        ):
            break
        elif point == ZERO_WIDTH_JOINER:
            joinable = False  # a joiner that joins nothing ends the sequence: what follows is drawn apart
        if (
            point == KEYCAP or (is_tag(point) and units[first].point == BLACK_FLAG)
            or (character(point).pictograph and not is_skin_tone(point))
        ):
            units[last].point = point
            last += 1
        invisible[0] += is_tag(point) or (is_selector(point) and point > EMOJI_SELECTOR)
        index += 1
    for unit in range(first, last):
        units[unit] = Unit(units[unit].point, start, index, 0, EMOJI if unit == first else EMOJI_TAIL, 0)
    count[0] = last
    return index


cdef inline void add_accent(Unit *letter, uint32_t mark, Py_ssize_t end) noexcept:
    letter.end = end
    if mark == BREVE and letter.point == CYRILLIC_I and not letter.accent:
        letter.point = CYRILLIC_SHORT_I
        letter.row = character_rows[CYRILLIC_SHORT_I]
    else:
        letter.accent += character(mark).accent


# The unit of each code point below TABULATED that gives one whatever its neighbours. For the others, `end` is 0.
cdef Unit simple_units[TABULATED]


cdef void load_simple_units() noexcept:
    cdef uint32_t point
    cdef const Character *entry
    for point in range(<uint32_t> TABULATED):
        entry = character(point)
        if not (
            entry.kind in (INVISIBLE, ACCENT) or entry.pictograph or entry.fold_length > 1 or may_start_keycap(point)
        ):
            simple_units[point] = Unit(
                entry.fold[0] if entry.fold_length else point, 0, 1, character_rows[point], entry.kind, entry.accent
            )


load_simple_units()


cdef Py_ssize_t fold_text(const Text *text, Unit *units, Py_ssize_t *invisible) noexcept:
    """Writes the units, and counts the invisible characters, except the joiners and selectors of an emoji."""
    cdef Py_ssize_t index = 0, count = 0, filled, position
    cdef uint32_t point, part
    cdef uint16_t row
    cdef const Character *entry
    cdef Text source = text[0]  # a copy, which the compiler knows that no unit overwrites
    while index < source.length:
        point = PyUnicode_READ(source.kind, source.data, index)
        if point < TABULATED and simple_units[point].end:
            units[count] = simple_units[point]
            units[count].start, units[count].end = index, index + 1
            count += 1
            index += 1
            continue
        row = character_rows[point]
        entry = &characters[row]
        if entry.kind != LETTER or entry.pictograph:
            if entry.kind == INVISIBLE or entry.kind == ACCENT:
                index += 1
                invisible[0] += entry.kind == INVISIBLE and point != WORD_JOINER
                if entry.kind == ACCENT and count and is_word_kind(units[count - 1].kind):
                    add_accent(&units[count - 1], point, index)
                continue
            if entry.kind != SPACE and (
                (entry.pictograph and not is_letter_here(text, index))
                or is_flag_letter(point)
                or (may_start_keycap(point) and starts_keycap(text, index))
            ):
                filled = count  # so that `count` can stay in a register
                index = read_emoji(text, index, units, &filled, invisible)
                count = filled
                continue
        if entry.fold_length <= 1:
            part = entry.fold[0] if entry.fold_length else point
            units[count] = Unit(part, index, index + 1, row, entry.kind, entry.accent)
            count += 1
        else:
            for position in range(entry.fold_length):
                part = entry.fold[position]
                row = character_rows[part]
                units[count] = Unit(part, index, index + 1, row, characters[row].kind, 0)
                count += 1
            units[count - 1].accent = entry.accent
        index += 1
    return count
