# A Bloom filter in front of the automata. In a server that has been idle their nodes are out of the cache,
# and walking them is then half the cost of a check; this reads one cache line per word.

cdef enum:
    FINGERPRINT = 8  # characters from a word edge, or fewer if the word ends first
    BITS_PER_KEY = 32
    BITS_PER_INNER_KEY = 128  # these are looked for at every character, so chance hits must be rarer
    LEAST_MARGIN = 32
    FORWARD = 0
    BACKWARD = 1


cdef inline uint64_t bits_of(uint64_t state) noexcept:
    return 1ULL << (state & 63) | 1ULL << (state >> 6 & 63) | 1ULL << (state >> 12 & 63) | 1ULL << (state >> 18 & 63)


cdef inline uint64_t slide(uint64_t tail, uint32_t point) noexcept:
    """The last eight characters, a byte each."""
    return tail << 8 | (point ^ point >> 8) & 0xFF


@cython.final
cdef class Sieve:
    """Finds the stretches of a skeleton that hold one of its keys, and few others."""

    cdef uint64_t *blocks
    cdef uint64_t size, inner_size  # the blocks of inner keys follow the others
    cdef int lengths[2]  # for each direction, one bit per length at which a fingerprint ends
    cdef uint64_t tails[FINGERPRINT]  # a mask for each length of an inner key's fingerprint
    cdef int tail_count
    cdef Py_ssize_t margin  # no key is longer
    cdef HashTable openings  # of the phrases: their first words, hashed backwards, for a stream to hold back
    cdef bint opens_inside_words

    def __cinit__(self, size_t keys, size_t inner_keys):
        """An inner key, that of `*word*`, has no word edge to start from."""
        self.size = 1 + keys * BITS_PER_KEY // 64
        self.inner_size = 1 + inner_keys * BITS_PER_INNER_KEY // 64
        self.blocks = <uint64_t *> allocate((self.size + self.inner_size) * sizeof(uint64_t))
        memset(self.blocks, 0, (self.size + self.inner_size) * sizeof(uint64_t))
        self.margin = LEAST_MARGIN
        self.openings = HashTable.__new__(HashTable)

    def __dealloc__(self):
        PyMem_Free(self.blocks)

    def add(self, str key not None):
        cdef int direction = BACKWARD if key.endswith(" ") else FORWARD, length = 0
        cdef uint64_t state = SEED + direction
        cdef Py_UCS4 point
        self.margin = max(self.margin, len(key))
        self.add_openings(key)
        if len(key) < 2 or (direction == FORWARD and not key.startswith(" ")):
            return self.add_inner(key)
        for point in key[::-1][1 : FINGERPRINT + 1] if direction == BACKWARD else key[1 : FINGERPRINT + 1]:
            state = mix(state, point)
            length += 1
            if point == " ":
                break
        self.lengths[direction] |= 1 << (FINGERPRINT if point == " " else length)
        self.block(state)[0] |= bits_of(state)

    cdef add_openings(self, str key):
        cdef Text text = view(key)
        cdef Py_ssize_t edge, place
        cdef uint64_t state
        for edge in range(1, text.length - 1):
            if at(&text, edge) == c' ':
                state = SEED
                for place in range(edge, -1, -1):
                    state = mix(state, at(&text, place))
                self.openings.put(state, 1)
                self.opens_inside_words |= at(&text, 0) != c' '

    cdef add_inner(self, str key):
        # Each length costs a look at every character, so few are used.
        cdef int index, length = len(key) if len(key) < 4 else 4 if len(key) < 6 else 6
        cdef uint64_t state, tail = 0, mask = (1ULL << 8 * length) - 1
        cdef Py_UCS4 point
        for point in key:
            tail = slide(tail, point)
        state = mix(mix(SEED, tail & mask), mask)
        self.inner_block(state)[0] |= bits_of(state)
        for index in range(self.tail_count):
            if self.tails[index] == mask:
                return
        self.tails[self.tail_count] = mask
        self.tail_count += 1

    cdef inline uint64_t *block(self, uint64_t state) noexcept:
        return &self.blocks[(state >> 32) * self.size >> 32]

    cdef inline uint64_t *inner_block(self, uint64_t state) noexcept:
        return &self.blocks[self.size + ((state >> 32) * self.inner_size >> 32)]

    cdef list stretches(self, const uint32_t *skeleton, Py_ssize_t length):
        """Starts and ends, in order and apart; None if there is none. The skeleton starts and ends with a space."""
        cdef Py_ssize_t place, start = 0, end = 0
        cdef uint64_t state, tail = 0
        cdef int index
        cdef bint found
        cdef list closed = None
        for place in range(length):
            found = False
            if skeleton[place] == c' ':
                if self.lengths[BACKWARD] and place > 0:
                    found |= self.knows(skeleton + place, BACKWARD, -1)
                if self.lengths[FORWARD] and place + 1 < length:
                    found |= self.knows(skeleton + place, FORWARD, 1)
            tail = slide(tail, skeleton[place])
            for index in range(self.tail_count):
                state = mix(mix(SEED, tail & self.tails[index]), self.tails[index])
                found |= self.inner_block(state)[0] & bits_of(state) == bits_of(state)
            if found:
                if closed is None:
                    closed, start = [], max(0, place - self.margin)
                elif place - self.margin > end:
                    closed.append((start, end))
                    start = place - self.margin
                end = place + self.margin
        if closed is not None:
            closed.append((start, end))
        return closed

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
