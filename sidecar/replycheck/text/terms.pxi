# Banword terms, and the check of each automaton hit against its term.

cdef enum:
    MOST_SHARED = 20_000
    MOST_WHOLE_WORDS = 4

cdef dict shared_bytes = {}


cdef bytes shared(bytes value):
    """Most terms have the runs and accents of many others, and a list may have a million."""
    return shared_bytes.setdefault(value, value) if len(shared_bytes) < MOST_SHARED else shared_bytes.get(value, value)


@cython.final
@cython.no_gc
cdef class Term:
    """One line of a banword set, folded. Raises ValueError if nothing is left of it."""

    cdef readonly str key  # what the automaton holds: the skeleton, with a space at each word edge
    cdef readonly str source  # the name of its set
    cdef readonly str form_of  # the term as it was written, if this is another form of it
    cdef readonly bint allowed
    cdef bytes runs  # for each character of the key: how many times the term has it in a row
    cdef bytes accents  # for each of those
    cdef bint open_start, open_end, exact, spelled

    def __cinit__(
        self, str body not None, str source not None,
        bint open_start=False, bint open_end=False, bint exact=False, bint allowed=False, bint spelled=False,
        str form_of not None="",
    ):
        cdef Reading reading = Reading.__new__(Reading, Scan.__new__(Scan, body), False)
        cdef Py_ssize_t index, start, end, place, kept = 1
        cdef bytearray runs = bytearray(), accents = bytearray()
        reading.write(PLAIN)
        if reading.length == 1:
            raise ValueError("nothing is left of it once folded")
        if spelled:  # a phrase spelled out letter by letter has lost its spaces and apostrophes
            for index in range(1, reading.length):
                if reading.places[index].point not in (c' ', c"'") or index == reading.length - 1:
                    reading.places[kept] = reading.places[index]
                    kept += 1
            reading.length = kept
            if kept == 2:
                raise ValueError("nothing is left of it once folded")
        reading.squeeze()
        for index in range(1, reading.skeleton_length - 1):
            start, end = reading.run_starts[index], reading.run_starts[index + 1]
            end = min(end, start + 255)
            runs.append(end - start)
            for place in range(start, end):
                accents.append(reading.places[place].accent)
        self.key = reading.skeleton_text()[open_start : reading.skeleton_length - open_end]
        self.runs, self.accents = shared(bytes(runs)), shared(bytes(accents))
        self.source, self.form_of, self.allowed, self.spelled = source, form_of, allowed, spelled
        self.open_start, self.open_end, self.exact = open_start, open_end, exact or allowed

    cdef bint fits(self, Reading reading, Py_ssize_t first, Py_ssize_t count) noexcept:
        """The skeletons are equal; do the letters repeat, and carry accents, as the term's do?"""
        cdef const uint8_t *runs = <const uint8_t *> <const char *> self.runs
        cdef const uint8_t *accents = <const uint8_t *> <const char *> self.accents
        cdef const Place *places = reading.places
        cdef Py_ssize_t index, start, end, length
        cdef bint open_start, open_end
        for index in range(count):
            start, end = reading.run_starts[first + index], reading.run_starts[first + index + 1]
            length = runs[index]
            open_start, open_end = self.open_start and index == 0, self.open_end and index == count - 1
            if end - start < length or (self.spelled and not places[start].spelled):
                return False
            if end - start > length and not (open_start or open_end):
                if not is_stretched(places, start, end):
                    return False
                if self.exact and (places[start].accent != accents[0] or places[end - 1].accent != accents[length - 1]):
                    return False
            elif self.exact and not holds_accents(
                places, start if open_end else end - length, end if open_start else start + length, accents, length
            ):
                return False
            accents += length
        return True


cdef bint holds_accents(
    const Place *places, Py_ssize_t start, Py_ssize_t end, const uint8_t *accents, Py_ssize_t length
) noexcept:
    """Whether the accents stand in a row somewhere between start and end."""
    cdef Py_ssize_t first, index
    for first in range(start, end - length + 1):
        for index in range(length):
            if places[first + index].accent != accents[index]:
                break
        else:
            return True
    return False


cdef bint is_stretched(const Place *places, Py_ssize_t start, Py_ssize_t end) noexcept:
    """Three with the same accent, so `créée` is not stretched."""
    cdef Py_ssize_t index, streak = 1
    for index in range(start + 1, end):
        streak = streak + 1 if places[index].accent == places[index - 1].accent else 1
        if streak == STRETCHED:
            return True
    return False


@cython.final
cdef class WholeWords:
    """Terms of a few whole words, which are most. A table takes a fraction of an automaton's memory and time to build."""

    cdef dict terms  # by key: one, or a list of several
    cdef int most_words

    def __cinit__(self):
        self.terms = {}

    def __len__(self):
        return len(self.terms)

    def add(self, Term term not None):
        """Whether it is of that kind."""
        cdef int words = term.key.count(" ") - 1
        if term.open_start or term.open_end or words > MOST_WHOLE_WORDS:
            return False
        self.most_words = max(self.most_words, words)
        if (earlier := self.terms.setdefault(term.key, term)) is not term:
            if type(earlier) is Term:
                earlier = self.terms[term.key] = [earlier]
            earlier.append(term)
        return True

    def iter(self, str skeleton not None):
        """As an automaton gives them: the place of each key's last character, with its terms."""
        cdef Text text = view(skeleton)
        cdef Py_ssize_t edges[MOST_WHOLE_WORDS]
        cdef Py_ssize_t end, count = 0, back
        cdef list found = []
        for end in range(text.length):
            if at(&text, end) == c' ':
                for back in range(min(count, <Py_ssize_t> self.most_words), 0, -1):
                    terms = self.terms.get(skeleton[edges[(count - back) % MOST_WHOLE_WORDS] : end + 1])
                    if terms is not None:
                        found.append((end, (terms,) if type(terms) is Term else terms))
                edges[count % MOST_WHOLE_WORDS] = end
                count += 1
        return found


@cython.final
cdef class TermSearch:
    """Runs WholeWords, and automata whose values are tuples of Term. `sources` names the sets in use; None is all.

    Its hits go to the list called `name`, or with None to the list of each term's source.
    """

    cdef list searches
    cdef frozenset sources
    cdef Sieve sieve
    cdef str name

    def __cinit__(self, Sieve sieve not None, automata, frozenset sources, str name):
        self.searches = [automaton.iter for automaton in automata]
        self.sieve, self.sources, self.name = sieve, sources, name

    cdef int search(self, list stretches, Reading reading, dict hits) except -1:
        cdef str skeleton = reading.skeleton_text()
        cdef Py_ssize_t start, stop, end, first, last, count, word_start, word_end, reached
        cdef Term term
        for search in self.searches:
            word_start = word_end = reached = 0
            for start, stop in stretches:
                for end, terms in search(skeleton[start:stop]):
                    for term in terms:
                        count = len(term.runs)
                        last = start + end + term.open_end
                        first = last - count
                        if first < 1 or last >= reading.skeleton_length:
                            raise ValueError("an automaton holds a term under another term's key")
                        if self.sources is not None and term.source not in self.sources:
                            continue
                        if not term.fits(reading, first, count):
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
                        hits[name][term.allowed].setdefault((
                            reading.scan.units[reading.places[reading.run_starts[word_start]].unit].start,
                            reading.scan.units[reading.places[reading.run_starts[word_end] - 1].unit].end,
                        ), term.form_of)
        return 0


@cython.final
cdef class TermMatcher:
    """Several searches that share each reading of a text, which is most of their cost."""

    cdef list searches

    def __cinit__(self, searches):
        self.searches = [each for each in searches if (<TermSearch?> each).searches]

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
                has_candidate = self.search(scan, hits, is_marked)
                if is_marked and (has_candidate or may_hide_a_word(scan)):
                    if (plain := unmarked(scan)) != scan.text:
                        self.search(Scan.__new__(Scan, plain), hits, False)
            scan.searched_by, scan.hits = self, hits
        return scan.hits

    cdef int search(self, Scan scan, dict hits, bint is_marked) except -1:
        """Whether a word passed a sieve. If none did, another reading can only find what makes a new word."""
        cdef Reading reading = None
        cdef TermSearch search
        cdef int mode
        cdef bint has_candidate = False
        cdef bint *has_part = &has_candidate if is_marked or scan.disguises else NULL
        for search in self.searches:
            has_candidate |= search.sieve.opens_inside_words  # its fingerprints may span two words
        # A mixed word is also read as written: with its look-alikes swapped, `промо*` would miss `промоZone`.
        for mode in range(LITERAL if scan.disguises & MIXED else PLAIN, (scan.disguises & ~MIXED) + 1):
            if mode <= PLAIN or (mode & DISGUISED and not mode & ~scan.disguises):
                if mode == PLAIN and self.every_sieve_stops(scan, has_part):
                    continue
                if reading is None:
                    reading = Reading.__new__(Reading, scan, False)
                if mode > PLAIN and not has_candidate and not self.sifts_a_disguise(reading, mode):
                    continue
                reading.write(mode)
                reading.squeeze()
                for search in self.searches:
                    stretches = search.sieve.stretches(reading.skeleton, reading.skeleton_length, has_part)
                    if stretches is not None:
                        has_candidate = True
                        search.search(stretches, reading, hits)
        return has_candidate

    cdef bint every_sieve_stops(self, Scan scan, bint *has_part) noexcept:
        cdef TermSearch search
        for search in self.searches:
            if not search.sieve.stops(scan, has_part):
                return False
        return True

    cdef bint sifts_a_disguise(self, Reading reading, int mode) except -1:
        cdef TermSearch search
        cdef bint has_part = False
        reading.write(mode, True)
        reading.squeeze()
        for search in self.searches:
            if search.sieve.stretches(reading.skeleton, reading.skeleton_length, &has_part) is not None:
                return True
        return has_part
