# A Bloom filter in front of the automata. In a server that has been idle their nodes are out of the cache,
# and walking them is then half the cost of a check; this reads one cache line per word.

cdef enum:
    FINGERPRINT = 8  # characters from a word edge, or fewer if the word ends first
    BITS_PER_KEY = 32
    FORWARD = 0
    BACKWARD = 1


cdef inline uint64_t bits_of(uint64_t state) noexcept:
    return 1ULL << (state & 63) | 1ULL << (state >> 6 & 63) | 1ULL << (state >> 12 & 63) | 1ULL << (state >> 18 & 63)


@cython.final
cdef class Sieve:
    """Lets through every skeleton that holds one of its keys, and few others."""

    cdef uint64_t *blocks
    cdef uint64_t size
    cdef int lengths[2]  # for each direction, one bit per length at which a fingerprint ends

    def __cinit__(self, Py_ssize_t keys):
        self.size = 1 + max(keys, 0) * BITS_PER_KEY // 64
        self.blocks = <uint64_t *> allocate(self.size * sizeof(uint64_t))
        memset(self.blocks, 0, self.size * sizeof(uint64_t))

    def __dealloc__(self):
        PyMem_Free(self.blocks)

    def add(self, str key not None):
        """False for a key that it cannot hold: `*word*` has no edge to start from."""
        cdef int direction = BACKWARD if key.endswith(" ") else FORWARD, length = 0
        cdef uint64_t state = SEED + direction
        cdef Py_UCS4 point
        if len(key) < 2 or (direction == FORWARD and not key.startswith(" ")):
            return False
        for point in key[::-1][1 : FINGERPRINT + 1] if direction == BACKWARD else key[1 : FINGERPRINT + 1]:
            state = mix(state, point)
            length += 1
            if point == " ":
                break
        self.lengths[direction] |= 1 << (FINGERPRINT if point == " " else length)
        self.block(state)[0] |= bits_of(state)
        return True

    cdef inline uint64_t *block(self, uint64_t state) noexcept:
        return &self.blocks[(state >> 32) * self.size >> 32]

    cdef bint lets_through(self, const uint32_t *skeleton, Py_ssize_t length) noexcept:
        """The skeleton starts and ends with a space."""
        cdef Py_ssize_t edge
        cdef bint found = False
        for edge in range(length):
            if skeleton[edge] == c' ':
                if self.lengths[BACKWARD] and edge > 0:
                    found |= self.knows(skeleton + edge, BACKWARD, -1)
                if self.lengths[FORWARD] and edge + 1 < length:
                    found |= self.knows(skeleton + edge, FORWARD, 1)
        return found

    cdef inline bint knows(self, const uint32_t *edge, int direction, int step) noexcept:
        cdef uint64_t state = SEED + direction
        cdef int length
        cdef bint found = False, at_end
        for length in range(1, FINGERPRINT + 1):
            state = mix(state, edge[step * length])
            at_end = edge[step * length] == c' '
            if self.lengths[direction] >> (FINGERPRINT if at_end else length) & 1:
                found |= self.block(state)[0] & bits_of(state) == bits_of(state)
            if at_end:
                break
        return found
