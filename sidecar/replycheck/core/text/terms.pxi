# Banword terms, the search for them, and the check of each hit against its term.

cdef extern from *:
    ctypedef bint Flag "uint8_t"  # one byte, since a list may have very many terms


@cython.final
@cython.no_gc
cdef class Term:
    """One line of a banword set, folded. Raises ValueError if nothing is left of it."""

    cdef readonly str key  # its skeleton, with a space at each word boundary
    # For each character between the boundaries, how often it stands in a row; then the accent of each of those.
    # It is None for most terms, which repeat no letter and ignore accents.
    cdef bytes spelling
    cdef readonly str source  # the name of its set
    cdef readonly str form_of  # the term as it was written, if this is another form of it
    cdef readonly Flag allowed
    cdef readonly Flag has_gaps  # spaces or apostrophes, which a phrase loses when it is spelled out letter by letter
    cdef readonly Flag is_mixed  # A word of it mixes scripts, so its look-alikes depend on its case.
    cdef Flag open_start, open_end, exact, spelled

    def __cinit__(
        self, str body not None, str source not None,
        bint open_start=False, bint open_end=False, bint exact=False, bint allowed=False, bint spelled=False,
        str form_of not None="", bint literal=False,
    ):
        cdef Reading reading = Reading.__new__(Reading, Scan.__new__(Scan, body), False)
        cdef Py_ssize_t index, kept = 1
        cdef bint is_gap
        self.is_mixed = reading.scan.disguises & MIXED != 0
        reading.write(LITERAL if literal else PLAIN)
        for index in range(1, reading.length):
            is_gap = reading.folded[index].point in (c' ', c"'") and index < reading.length - 1
            self.has_gaps |= is_gap
            if not (spelled and is_gap):
                reading.folded[kept] = reading.folded[index]
                kept += 1
        if kept <= 2:
            raise ValueError("nothing is left of it once folded")
        reading.length = kept
        reading.squeeze()
        self.source, self.form_of, self.allowed, self.spelled = source, form_of, allowed, spelled
        self.open_start, self.open_end, self.exact = open_start, open_end, exact or allowed
        self.key = PyUnicode_FromKindAndData(
            4, reading.skeleton + open_start, reading.skeleton_length - open_start - open_end
        )
        if self.exact or reading.skeleton_length < reading.length:
            self.spelling = spelling_of(reading)

    cdef inline Py_ssize_t run_count(self) noexcept:
        return len(self.key) - (not self.open_start) - (not self.open_end)


cdef bytes spelling_of(Reading reading):
    cdef Py_ssize_t index, start, end, position
    cdef bytearray lengths = bytearray(), accents = bytearray()
    for index in range(1, reading.skeleton_length - 1):
        start = reading.run_starts[index]
        end = min(<Py_ssize_t> reading.run_starts[index + 1], start + 255)  # A length must fit a byte.
        lengths.append(end - start)
        for position in range(start, end):
            accents.append(reading.folded[position].accent)
    return bytes(lengths + accents)


cdef bint term_fits(Term term, Reading reading, Py_ssize_t first) noexcept:
    """Whether the letters repeat, and carry accents, as the term's do. The skeletons are known to be equal."""
    cdef Py_ssize_t count = term.run_count(), index, start, end, length = 1
    cdef const uint8_t *runs = NULL
    cdef const uint8_t *accents = NULL  # Only an exact term reads them, and it always has a spelling.
    cdef const FoldedCharacter *folded = reading.folded
    cdef bint open_start, open_end, exact = term.exact
    if term.spelling is not None:
        runs = <const uint8_t *> PyBytes_AS_STRING(term.spelling)
        accents = runs + count
    for index in range(count):
        start, end = reading.run_starts[first + index], reading.run_starts[first + index + 1]
        if runs != NULL:
            length = runs[index]
        open_start = term.open_start and index == 0
        open_end = term.open_end and index == count - 1
        if end - start < length or (term.spelled and not folded[start].spelled):
            return False
        if end - start > length and not (open_start or open_end):
            if not is_stretched(folded, start, end):
                return False
            if exact and (folded[start].accent != accents[0] or folded[end - 1].accent != accents[length - 1]):
                return False
        elif exact and not holds_accents(
            folded, start if open_end else end - length, end if open_start else start + length, accents, length
        ):
            return False
        if exact:
            accents += length
    return True


cdef bint holds_accents(
    const FoldedCharacter *folded, Py_ssize_t start, Py_ssize_t end, const uint8_t *accents, Py_ssize_t length
) noexcept:
    """Whether the accents stand in a row somewhere between start and end."""
    cdef Py_ssize_t first, index
    for first in range(start, end - length + 1):
        for index in range(length):
            if folded[first + index].accent != accents[index]:
                break
        else:
            return True
    return False


cdef bint is_stretched(const FoldedCharacter *folded, Py_ssize_t start, Py_ssize_t end) noexcept:
    """Whether three letters in a row have the same accent. So `créée` is not stretched."""
    cdef Py_ssize_t index, streak = 1
    for index in range(start + 1, end):
        streak = streak + 1 if folded[index].accent == folded[index - 1].accent else 1
        if streak == STRETCHED:
            return True
    return False


@cython.final
cdef class TermSearch:
    """A search by automata, whose values are a Term, or a tuple of the terms that share a key.

    `sources` names the sets in use, and None means all.
    The hits go to the list called `name`, or with None to the list of each term's source.
    """

    cdef object automata  # the collection itself, which decides how they are freed
    cdef frozenset sources
    cdef BloomFilter bloom
    cdef str name

    def __cinit__(self, BloomFilter bloom not None, automata, frozenset sources, str name):
        self.automata = automata
        self.bloom, self.sources, self.name = bloom, sources, name

    cdef int search(self, list stretches, Reading reading, dict hits) except -1:
        cdef str skeleton = reading.skeleton_text()
        cdef Py_ssize_t start, stop, end, first, last, word_start, word_end, reached
        cdef Term term
        for automaton in self.automata:
            word_start = word_end = reached = 0
            for start, stop in stretches:
                for end, value in automaton.iter(skeleton[start:stop]):
                    for each in <tuple> value if type(value) is tuple else (value,):
                        if not isinstance(each, Term):
                            raise TypeError(f"expected a Term, got {type(each).__name__}")
                        term = each
                        last = start + end + term.open_end
                        first = last - term.run_count()
                        # This keeps every index below between the skeleton's first and last spaces.
                        if first < 1 or last >= reading.skeleton_length:
                            raise ValueError("an automaton holds a term under another term's key")
                        if self.sources is not None and term.source not in self.sources:
                            continue
                        if not term_fits(term, reading, first):
                            continue
                        # The edges of the last word are kept, so that many hits in one long word stay cheap.
                        if not word_start <= first <= reached:
                            word_start = reached = first
                            while reading.skeleton[word_start - 1] != c' ':
                                word_start -= 1
                            while reading.skeleton[reached] != c' ':
                                reached += 1
                        if last > word_end or not term.open_end:
                            word_end = last
                            while reading.skeleton[word_end] != c' ':
                                word_end += 1
                        name = term.source if self.name is None else self.name
                        if name not in hits:
                            hits[name] = {}, {}
                        hits[name][1 if term.allowed else 0].setdefault((
                            reading.scan.units[reading.folded[reading.run_starts[word_start]].unit].start,
                            reading.scan.units[reading.folded[reading.run_starts[word_end] - 1].unit].end,
                        ), term.form_of)
        return 0


@cython.final
cdef class TermMatcher:
    """Several searches that share each reading of a text, which is most of their cost."""

    cdef list searches

    def __cinit__(self, searches):
        self.searches = [each for each in searches if (<TermSearch?> each).automata]

    cpdef dict hits(self, Scan scan):
        """For each list with a hit: the spans of banned terms and those of allowed phrases, as whole words.

        Each span gives the `form_of` of its term.
        """
        if scan is None:
            raise TypeError("expected a Scan, got None")
        if scan.searched_by is not self:  # the gate asks first, then the rule
            hits = {}
            if self.searches:
                is_marked = may_hide_a_phrase(scan)
                may_hold_phrase = self.search(scan, hits, is_marked)
                if is_marked and (may_hold_phrase or may_hide_a_word(scan)):
                    if (plain := unmarked(scan)) != scan.text:
                        self.search(Scan.__new__(Scan, plain), hits, False)
            scan.searched_by, scan.hits = self, hits
        return scan.hits

    cdef int search(self, Scan scan, dict hits, bint is_marked) except -1:
        """Adds the hits, and says whether a phrase's longest word is there. If not, only a new word can hit."""
        cdef Reading reading = None
        cdef TermSearch search
        cdef int mode
        cdef bint may_hold_phrase = False
        cdef bint *has_part = &may_hold_phrase if is_marked or scan.disguises else NULL
        for search in self.searches:
            may_hold_phrase |= search.bloom.opens_inside_words  # its fingerprints may span two words
        # A mixed word is also read as written: with its look-alikes swapped, `промо*` would miss `промоZone`.
        for mode in range(LITERAL if scan.disguises & MIXED else PLAIN, (scan.disguises & ~MIXED) + 1):
            if mode <= PLAIN or (mode & DISGUISED and not mode & ~scan.disguises):
                if mode == PLAIN and self.every_bloom_stops(scan, has_part):
                    continue
                if reading is None:
                    reading = Reading.__new__(Reading, scan, False)
                if mode > PLAIN and not may_hold_phrase and not self.passes_a_disguise(reading, mode):
                    continue
                reading.write(mode)
                reading.squeeze()
                for search in self.searches:
                    stretches = search.bloom.stretches(reading.skeleton, reading.skeleton_length, has_part)
                    if stretches is not None:
                        search.search(stretches, reading, hits)
        return may_hold_phrase

    cdef bint every_bloom_stops(self, Scan scan, bint *has_part) noexcept:
        cdef TermSearch search
        for search in self.searches:
            if not search.bloom.stops(scan, has_part):
                return False
        return True

    cdef bint passes_a_disguise(self, Reading reading, int mode) except -1:
        cdef TermSearch search
        cdef bint has_part = False
        reading.write(mode, True)
        reading.squeeze()
        for search in self.searches:
            if search.bloom.stretches(reading.skeleton, reading.skeleton_length, &has_part) is not None:
                return True
        return has_part
