# Small fixed vocabularies: the lexicons that are counted, the cues that trigger rules, the legal words.

# In tokens of the text. Half of them may be emphasis, so a cue is cut to the other half.
cdef Py_ssize_t MAX_CUE_LENGTH = 32
cdef uint64_t CONTINUES = 1ULL << 63  # a longer phrase starts with this one
cdef uint64_t SQUEEZED = 1ULL << 62  # keeps the keys of stretched forms apart


@cython.final
cdef class PhraseTable:
    """A trie of hashes. It holds either counted phrases, each with its counter's bit, or cues."""

    cdef HashTable table
    cdef list cue_bits  # a cue's value in the table is its position here, so that its bits may be any number

    def __cinit__(self):
        self.table = HashTable.__new__(HashTable)
        self.cue_bits = [0]

    def copy(self):
        cdef PhraseTable twin = PhraseTable.__new__(PhraseTable)
        twin.table, twin.cue_bits = self.table.copy(), self.cue_bits.copy()
        return twin

    def add_cue(self, str phrase not None, bit):
        """A cue is a row of tokens, signs included. Accents do not matter."""
        cdef Scan scan = Scan(phrase)
        cdef Py_ssize_t index, count = scan.counts[TOKEN_COUNT]
        cdef uint64_t key = 0, position
        if not count:
            raise ValueError(f"{phrase!r} cannot be a cue")
        count = min(count, MAX_CUE_LENGTH // 2)
        for index in range(count):
            if index:
                self.table.put(key, CONTINUES)
            key = mix(key, scan.tokens[index].hash)
        key_bits = 1 << bit
        position = self.table.get(key) & ~CONTINUES
        if 0 < position < <uint64_t> len(self.cue_bits):
            self.cue_bits[position] |= key_bits
        else:
            self.cue_bits.append(key_bits)
            self.table.put(key, len(self.cue_bits) - 1)

    def add_counted(self, str phrase not None, unsigned int counter):
        """A counted phrase is a row of words. Accents matter (`hé` is not `he`); one word may stretch."""
        cdef Scan scan = Scan(phrase)
        cdef Py_ssize_t index, count = scan.counts[WORD_COUNT]
        cdef uint64_t key = 0, value, previous = 0
        if not count or counter not in (INTERJECTION_COUNT, ABBREVIATION_COUNT):
            raise ValueError(f"{phrase!r} holds no word to count")
        for index in range(count):
            key = mix(key, scan.words[index].spelling)
            self.table.put(key, CONTINUES if index + 1 < count else 1ULL << counter)
        if count == 1:
            key = SEED
            for index in range(scan.unit_count):
                value = scan.units[index].point | <uint64_t> scan.units[index].accent << 32
                if value != previous and scan.words[0].start <= scan.units[index].start < scan.words[0].end:
                    key = mix(key, value)
                previous = value
            self.table.put(key ^ SQUEEZED, 1ULL << counter)

    cpdef object cues_in(self, Scan scan):
        if scan is None:
            raise TypeError("expected a Scan, got None")
        cdef Py_ssize_t first
        found = 0
        for first in range(scan.counts[TOKEN_COUNT]):
            if self.may_start_at(scan, first):
                found = self.with_cues_at(scan, first, found)
        return found

    cpdef bint opens(self, Scan scan) except -1:
        """Whether a cue starts on the text's first word."""
        if scan is None:
            raise TypeError("expected a Scan, got None")
        cdef Py_ssize_t first
        for first in range(scan.counts[TOKEN_COUNT]):
            if scan.tokens[first].kind == LETTER:
                return self.may_start_at(scan, first) and self.with_cues_at(scan, first, 0) != 0
        return False

    def cue_starts(self, Scan scan not None):
        return [
            scan.start_of(first) for first in range(scan.counts[TOKEN_COUNT])
            if self.may_start_at(scan, first) and self.with_cues_at(scan, first, 0)
        ]

    def held_from(self, Scan scan not None):
        """Where a cue starts that the text may go on to finish; else the text's length."""
        cdef Py_ssize_t first, index, count = scan.counts[TOKEN_COUNT]
        cdef uint64_t key
        for first in range(max(0, count - MAX_CUE_LENGTH), count):
            key = 0
            for index in range(first, count):
                if self.table.get(mix(key, scan.tokens[index].hash)) & CONTINUES:
                    key = mix(key, scan.tokens[index].hash)
                elif index == first or scan.units[scan.tokens[index].first].point not in (c'*', c'_'):
                    break
            else:
                return scan.start_of(first)
        return len(scan.text)

    cdef inline bint may_start_at(self, Scan scan, Py_ssize_t first) noexcept:
        """Many cues start with "I" or "the", so the second token is looked at too."""
        cdef uint64_t key = mix(0, scan.tokens[first].hash), value = self.table.get(key)
        if value != CONTINUES:
            return value != 0
        return first + 1 < scan.counts[TOKEN_COUNT] and (
            scan.tokens[first + 1].kind == SIGN or self.table.get(mix(key, scan.tokens[first + 1].hash))
        )

    cdef inline object with_cues_at(self, Scan scan, Py_ssize_t first, object found):
        cdef Py_ssize_t index
        cdef uint64_t key = 0, value
        for index in range(first, min(first + MAX_CUE_LENGTH, scan.counts[TOKEN_COUNT])):
            value = self.table.get(mix(key, scan.tokens[index].hash))
            if not value and index > first and scan.units[scan.tokens[index].first].point in (c'*', c'_'):
                continue  # emphasis inside a cue: "a **real** person"
            key = mix(key, scan.tokens[index].hash)
            if 0 < value & ~CONTINUES < <uint64_t> len(self.cue_bits):
                found |= self.cue_bits[value & ~CONTINUES]
            if not value & CONTINUES:
                break
        return found

    cdef void count_words(self, Scan scan) noexcept:
        """The longest phrase wins, so `oh my god` is one interjection."""
        cdef Py_ssize_t first = 0, last, index, count = scan.counts[WORD_COUNT]
        cdef uint64_t key, bits, found
        while first < count:
            key = found = 0
            last = first
            for index in range(first, count):
                key = mix(key, scan.words[index].spelling)
                bits = self.table.get(key)
                if bits & ~CONTINUES:
                    found, last = bits & ~CONTINUES, index
                if not bits & CONTINUES:
                    break
            if not found and scan.words[first].squeezed:
                found = self.table.get(scan.words[first].squeezed ^ SQUEEZED)
            if found:
                scan.add_item(found, scan.words[first].start, scan.words[last].end)
            first = last + 1


@cython.final
cdef class WordSet:
    """A set of folded words, split at hyphens."""

    cdef HashTable table

    def __cinit__(self):
        self.table = HashTable.__new__(HashTable)

    @property
    def bytes(self):
        return self.table.capacity * SLOT_BYTES

    def add(self, Scan scan not None):
        cdef Py_ssize_t index
        for index in range(scan.counts[TOKEN_COUNT]):
            if scan.tokens[index].kind == LETTER:
                self.table.put(scan.tokens[index].hash, 1)

    def strangers(self, Scan scan not None, uint64_t own_scripts):
        """Start, end and scripts of each word outside links that is not here and has another script."""
        cdef Py_ssize_t index
        cdef const Token *token
        cdef list found = []
        for index in range(scan.counts[TOKEN_COUNT]):
            token = &scan.tokens[index]
            if token.scripts & ~own_scripts and not token.flags & IN_LINK and not self.table.get(token.hash):
                found.append((scan.start_of(index), scan.end_of(index), token.scripts))
        return found
