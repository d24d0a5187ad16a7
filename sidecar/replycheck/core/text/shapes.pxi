# Shapes: short rows of character classes, all looked for in one bit-parallel pass (shift-and).

cdef enum:
    WORDS_PER_LANE = 5  # They hold the built-in rules' shapes, and cost little more than one word, whose steps wait.


@cython.final
cdef class Lane:
    """A few machine words of shapes. Each class of a shape is one bit of the state."""

    cdef uint64_t accepts[TABULATED + 1][WORDS_PER_LANE]  # all characters above TABULATED share the last row
    cdef uint64_t firsts[WORDS_PER_LANE]
    cdef uint64_t lasts[WORDS_PER_LANE]
    cdef int used[WORDS_PER_LANE]  # never above 64, since `add` takes a word only if the whole shape fits
    cdef list owners  # for each bit: the rules of the shape that ends there

    def __cinit__(self):
        self.owners = [0] * (64 * WORDS_PER_LANE)

    cdef bint add(self, tuple shape, object rules) except -1:
        """Adds the shape if there is room, and says whether there was."""
        cdef uint64_t bit = 0
        cdef Py_UCS4 point
        cdef int word = 0
        while self.used[word] + len(shape) > 64:
            word += 1
            if word == WORDS_PER_LANE:
                return False
        self.firsts[word] |= 1ULL << self.used[word]
        for members, open_ended in shape:
            bit = 1ULL << self.used[word]
            self.used[word] += 1
            for point in <str?> members:
                self.accepts[min(<uint32_t> point, <uint32_t> TABULATED)][word] |= bit
            if open_ended:
                self.accepts[<int> TABULATED][word] |= bit
        self.lasts[word] |= bit
        self.owners[64 * word + self.used[word] - 1] = rules
        return True

    cdef inline object with_rules_in(self, Text text, object found):
        cdef uint64_t state[WORDS_PER_LANE]
        cdef uint64_t reached[WORDS_PER_LANE]
        cdef const uint64_t *accepts
        cdef uint64_t ends
        cdef Py_ssize_t index
        cdef int word
        for word in range(WORDS_PER_LANE):
            state[word] = reached[word] = 0
        for index in range(text.length):
            accepts = self.accepts[min(PyUnicode_READ(text.kind, text.data, index), <uint32_t> TABULATED)]
            # Written out, since -O2 would keep a loop's state in memory.
            state[0] = (state[0] << 1 | self.firsts[0]) & accepts[0]
            state[1] = (state[1] << 1 | self.firsts[1]) & accepts[1]
            state[2] = (state[2] << 1 | self.firsts[2]) & accepts[2]
            state[3] = (state[3] << 1 | self.firsts[3]) & accepts[3]
            state[4] = (state[4] << 1 | self.firsts[4]) & accepts[4]
            reached[0] |= state[0]
            reached[1] |= state[1]
            reached[2] |= state[2]
            reached[3] |= state[3]
            reached[4] |= state[4]
        for word in range(WORDS_PER_LANE):
            ends, index = reached[word] & self.lasts[word], 64 * word
            while ends:
                if ends & 1:
                    found |= self.owners[index]
                ends >>= 1
                index += 1
        return found


@cython.final
cdef class ShapeTable:
    """A map from shapes to rules. It may find a shape that is not there, and never misses one that is."""

    cdef list lanes

    def __cinit__(self):
        self.lanes = []

    def add(self, tuple shape not None, rules):
        cdef Lane lane
        if not 0 < len(shape) <= 64:
            raise ValueError(f"a shape cannot have {len(shape)} classes")
        if not self.lanes or not (<Lane> self.lanes[len(self.lanes) - 1]).add(shape, rules):
            lane = Lane()
            lane.add(shape, rules)
            self.lanes.append(lane)

    cpdef object rules_in(self, str text):
        if text is None:
            raise TypeError("expected text, got None")
        cdef Lane lane
        found = 0
        for lane in self.lanes:
            found = lane.with_rules_in(view(text), found)
        return found
