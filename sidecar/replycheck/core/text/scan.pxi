# The scan of a text: its units, tokens, words and counts.

cdef enum:
    EMOJI_COUNT, QUESTION_COUNT, INTERJECTION_COUNT, ABBREVIATION_COUNT  # as kinds.Counter
    COMMA_COUNT, WORD_COUNT, LINK_COUNT, TOKEN_COUNT, CHARACTER_COUNT, INVISIBLE_COUNT, COUNTERS

cdef struct Word:  # as a person would count it: `j'ai`, `peut-être`, `3.5`, a link
    uint64_t prefix  # a rolling hash of this word and all before it
    uint64_t spelling  # a hash with accents
    uint64_t squeezed  # the same with repeated letters written once; 0 unless the word looks stretched
    int32_t start
    int32_t end

cdef struct Item:  # something counted
    int32_t start
    int32_t end
    uint32_t counters


cdef inline bint glues(const Text *text, const Unit *sign) noexcept:
    """Whether a sign with a word character on each side leaves them one word."""
    if sign.kind == APOSTROPHE or sign.point in (c'_', c'&', c'@', c'$', c'*', 0xB7):
        return True
    if (sign - 1).kind == DIGIT and sign[1].kind == DIGIT:
        return sign.point in (c'.', c',', c':', c'/', 0x2044)
    # `Node.js` and `U.S.A`, but not `pars.De`, nor three dots.
    return sign.point == c'.' and not (
        (<Py_UCS4> at(text, sign[1].start)).isupper() and (<Py_UCS4> at(text, (sign - 1).start)).islower()
    )


cdef void spell(Word *word, const Unit *units, Py_ssize_t length) noexcept:
    cdef Py_ssize_t index, streak = 0, longest = 0
    cdef uint64_t spelling = SEED, squeezed = SEED, value, previous = 0
    for index in range(length):
        value = units[index].point | <uint64_t> units[index].accent << 32
        spelling = mix(spelling, value)
        streak = streak + 1 if value == previous else 1
        if streak == 1:
            squeezed = mix(squeezed, value)
        longest = max(longest, streak)
        previous = value
    word.spelling = spelling
    # `wooow`, `ohh` and `hahhaha` look stretched; `been` and `mm` do not.
    if longest >= 3 or (streak == 2 and length >= 3) or (longest == 2 and length >= 7):
        word.squeezed = squeezed


@cython.final
@cython.no_gc
cdef class Scan:
    """One text, folded, tokenized and counted. It holds no shared state, so any thread may make one."""

    cdef readonly str text
    cdef readonly tuple links
    cdef Unit *units
    cdef Token *tokens
    cdef Word *words
    cdef Item *items
    cdef Py_ssize_t unit_count, item_count
    cdef Py_ssize_t counts[COUNTERS]
    cdef public str written  # It is set if `text` is what this markup shows.
    cdef uint64_t scripts  # outside links
    cdef int disguises
    cdef object searched_by  # the TermMatcher that found `hits`
    cdef dict hits

    def __cinit__(self, str text not None, LinkFinder finder=None, PhraseTable lexicon=None):
        cdef Text source = view(text)
        # Offsets are 32-bit, and a Reading has up to 16 characters for each one of the text.
        if source.length > 0x7FFFFFFF // 16:
            raise OverflowError("the text is too long to scan")
        # One size serves all four arrays, since each token takes at least one unit, and each word and each item takes
        # at least one token that no other word, or no other item, does. An ASCII character gives at most one unit.
        # The spare slot makes a pointer to the token after the last one valid.
        cdef Py_ssize_t room = 1 + (source.length if PyUnicode_IS_ASCII(text) else max_units(&source))
        self.text = text
        self.counts[CHARACTER_COUNT] = source.length
        self.links = finder.find(text) if finder is not None else ()
        self.tokens = <Token *> allocate(
            room * (sizeof(Token) + sizeof(Word) + sizeof(Unit) + sizeof(Item)) + 4 * FENCE_BYTES
        )
        self.words = <Word *> fence(self.tokens + room)
        self.units = <Unit *> fence(self.words + room)
        self.items = <Item *> fence(self.units + room)
        fence(self.items + room)
        self.unit_count = fold_text(&source, self.units, &self.counts[INVISIBLE_COUNT])
        self.counts[TOKEN_COUNT] = tokenize(self.units, self.unit_count, self.tokens)
        self.disguises = mark_disguises(self.units, self.tokens, self.counts[TOKEN_COUNT])
        self.count_tokens(&source)
        if lexicon is not None:
            lexicon.count_words(self)

    def __dealloc__(self):
        PyMem_Free(self.tokens)

    def count(self, unsigned int counter):
        if counter >= COUNTERS:
            raise ValueError(f"no counter {counter}")
        return self.counts[counter]

    def spans(self, unsigned int counter, Py_ssize_t skip=0, Py_ssize_t maximum=0x7FFFFFFF):
        """Where the counted words, emoji, questions, interjections, abbreviations or commas stand."""
        cdef Py_ssize_t index
        cdef list found = []
        if counter > WORD_COUNT or skip < 0:
            raise ValueError(f"no spans for counter {counter} from {skip}")
        if counter == WORD_COUNT:
            for index in range(skip, self.counts[WORD_COUNT]):
                if len(found) >= maximum:
                    break
                found.append((self.words[index].start, self.words[index].end))
            return found
        for index in range(self.item_count):
            if self.items[index].counters >> counter & 1 and len(found) < maximum:
                skip -= 1
                if skip < 0:
                    found.append((self.items[index].start, self.items[index].end))
        return found

    cdef inline Py_ssize_t start_of(self, Py_ssize_t token) noexcept:
        return self.units[self.tokens[token].first].start

    cdef inline Py_ssize_t end_of(self, Py_ssize_t token) noexcept:
        return self.units[self.tokens[token].last - 1].end

    cdef inline void add_item(self, uint32_t counters, Py_ssize_t start, Py_ssize_t end) noexcept:
        cdef int counter
        self.items[self.item_count] = Item(start, end, counters)
        self.item_count += 1
        for counter in range(WORD_COUNT):
            self.counts[counter] += counters >> counter & 1

    cdef int count_tokens(self, const Text *source) except -1:
        cdef Py_ssize_t index = 0, count = self.counts[TOKEN_COUNT], first, start, end
        for link in self.links:
            start, end = link[0], link[1]
            self.counts[LINK_COUNT] += link[4] is WEB
            first = index
            while index < count and self.end_of(index) <= start:
                index += 1
            self.count_prose(source, first, index)
            first = index
            while index < count and self.start_of(index) < end:
                self.tokens[index].flags |= IN_LINK
                index += 1
            if index > first:
                self.add_word(first, index)
        self.count_prose(source, index, count)
        return 0

    cdef void count_prose(self, const Text *source, Py_ssize_t index, Py_ssize_t count) noexcept:
        cdef Py_ssize_t first
        cdef uint32_t point
        cdef bint asks
        cdef const Token *tokens = self.tokens
        while index < count:
            first = index
            index += 1
            point = self.units[tokens[first].first].point
            if tokens[first].kind == LETTER:
                self.scripts |= tokens[first].scripts
                while index < count and not tokens[index].gap:
                    if tokens[index].kind == SIGN and index + 1 < count:
                        if tokens[index + 1].gap or tokens[index + 1].kind != LETTER:
                            break
                        if not glues(source, &self.units[tokens[index].first]):
                            break
                        index += 1
                    elif tokens[index].kind != LETTER:
                        break
                    self.scripts |= tokens[index].scripts
                    index += 1
                self.add_word(first, index)
            elif tokens[first].kind == EMOJI:
                self.add_item(1 << EMOJI_COUNT, self.start_of(first), self.end_of(first))
            elif point == c',':
                self.add_item(1 << COMMA_COUNT, self.start_of(first), self.end_of(first))
            elif point == c'?' or point == c'!':
                asks = point == c'?'
                while index < count and self.units[tokens[index].first].point in (c'?', c'!'):
                    asks |= self.units[tokens[index].first].point == c'?'
                    index += 1
                if asks:
                    self.add_item(1 << QUESTION_COUNT, self.start_of(first), self.end_of(index - 1))

    cdef inline void add_word(self, Py_ssize_t first_token, Py_ssize_t last_token) noexcept:
        cdef const Token *token = &self.tokens[first_token]
        cdef Py_ssize_t index, last = self.tokens[last_token - 1].last, count = self.counts[WORD_COUNT]
        cdef Word *word = &self.words[count]
        word[0] = Word(mix(SEED, token.hash), token.hash, 0, self.units[token.first].start, self.units[last - 1].end)
        if last_token > first_token + 1 or not token.flags & ORDINARY:
            for index in range(first_token + 1, last_token):
                word.prefix = mix(word.prefix, self.tokens[index].hash)
            spell(word, self.units + token.first, last - token.first)
        if count:
            word.prefix += (word - 1).prefix * MULTIPLIER
        self.counts[WORD_COUNT] += 1
