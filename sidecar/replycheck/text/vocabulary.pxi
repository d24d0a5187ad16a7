# Vocabulary: a first guess at a text's language, from its telltale words and letters.

cdef enum:
    WORDS_PER_TELLTALE = 7  # a text in the language has at least one telltale in this many words
    FOREIGN_LETTER = -4


@cython.final
cdef class Vocabulary:
    cdef HashTable words
    cdef signed char letters[TABULATED]
    cdef bint has_letters

    def __cinit__(self, str words not None, str own_letters="", str foreign_letters=""):
        cdef Scan scan = Scan(words)
        cdef Py_ssize_t index
        self.words = HashTable.__new__(HashTable)
        for index in range(scan.counts[TOKEN_COUNT]):
            if scan.tokens[index].kind == LETTER:
                self.words.put(scan.tokens[index].hash, 1)
        for letter in own_letters + foreign_letters:
            if ord(letter) >= TABULATED:
                raise ValueError(f"{letter!r} cannot be a telltale letter")
            self.letters[ord(letter)] = 1 if letter in own_letters else FOREIGN_LETTER
            self.has_letters = True

    cpdef bint fits(self, Scan scan) except -1:
        """Whether it has enough telltales for its words. Links and figures are no words here."""
        if scan is None:
            raise TypeError("expected a Scan, got None")
        cdef Py_ssize_t index, words = 0, telltales = 0
        cdef const Token *token
        for index in range(scan.counts[TOKEN_COUNT]):
            token = &scan.tokens[index]
            if token.kind == LETTER and not token.flags & (IN_LINK | HAS_DIGIT):
                words += 1
                telltales += self.words.get(token.hash)
        for index in range(scan.unit_count if self.has_letters else 0):
            if scan.units[index].point < TABULATED:
                telltales += self.letters[scan.units[index].point]
        return telltales * WORDS_PER_TELLTALE >= words
