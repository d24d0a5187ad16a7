# Shapes: short rows of character classes, all looked for in one bit-parallel pass (shift-and).

cdef enum:
    TABULATED = 0x500  # Latin, Greek and Cyrillic, as in shapes.py; all characters above share one column


@cython.final
cdef class Lane:
    """Shapes of up to 64 classes in all. Each class is one bit of the state."""

    cdef uint64_t accepts[TABULATED + 1]
    cdef uint64_t firsts, lasts
    cdef int used
    cdef list owners  # for each shape: its last bit, and its rules

    def __cinit__(self):
        self.owners = []

    cdef int add(self, tuple shape, object rules) except -1:
        cdef uint64_t bit = 0
        cdef Py_UCS4 point
        self.firsts |= 1ULL << self.used
        for members, open_ended in shape:
            bit = 1ULL << self.used
            self.used += 1
            for point in <str> members:
                self.accepts[min(<uint32_t> point, <uint32_t> TABULATED)] |= bit
            if open_ended:
                self.accepts[<int> TABULATED] |= bit
        self.lasts |= bit
        self.owners.append((bit, rules))
        return 0

    cdef inline uint64_t ends_reached(self, const Text *text) noexcept:
        cdef uint64_t state = 0, reached = 0
        cdef Py_ssize_t index
        cdef uint32_t point
        for index in range(text.length):
            point = PyUnicode_READ(text.kind, text.data, index)
            state = (state << 1 | self.firsts) & self.accepts[min(point, <uint32_t> TABULATED)]
            reached |= state
        return reached & self.lasts


@cython.final
cdef class ShapeTable:
    """Shapes to sets of rules. It may find a shape that is not there, and never misses one that is."""

    cdef list lanes

    def __cinit__(self):
        self.lanes = []

    def add(self, tuple shape not None, rules):
        if not 0 < len(shape) <= 64:
            raise ValueError(f"a shape cannot have {len(shape)} classes")
        if not self.lanes or (<Lane> self.lanes[len(self.lanes) - 1]).used + len(shape) > 64:
            self.lanes.append(Lane())
        (<Lane> self.lanes[len(self.lanes) - 1]).add(shape, rules)

    cpdef object rules_in(self, str text):
        if text is None:
            raise TypeError("expected text, got None")
        cdef Text source = view(text)
        cdef uint64_t reached
        cdef Lane lane
        found = 0
        for lane in self.lanes:
            reached = lane.ends_reached(&source)
            if reached:
                for bit, rules in lane.owners:
                    if reached & <uint64_t> bit:
                        found |= rules
        return found
