# The gate says which rules a scan wakes. For a clean bubble that is none, and no rule runs.

cdef enum:
    REMEMBERED = 4  # the counters that have quotas
    MOST_BOUNDS = 32

cdef struct Bound:
    Py_ssize_t least
    Py_ssize_t most
    Py_ssize_t window  # 1: this message alone
    int counter
    uint64_t rule


@cython.final
cdef class Memory:
    """What the gate knows of a conversation: the agent's earlier messages, and the directives."""

    cdef readonly RunSet said
    cdef readonly RunSet directives
    cdef Py_ssize_t *totals  # running sums, REMEMBERED for each message, after a row of zeros
    cdef Py_ssize_t messages

    def __cinit__(self, Py_ssize_t run_length, RunSet directives not None):
        self.said = RunSet.__new__(RunSet, run_length)
        self.directives = directives
        self.totals = <Py_ssize_t *> allocate(REMEMBERED * sizeof(Py_ssize_t))
        memset(self.totals, 0, REMEMBERED * sizeof(Py_ssize_t))

    def __dealloc__(self):
        PyMem_Free(self.totals)

    cdef int reserve(self, Py_ssize_t messages) except -1:
        cdef void *totals = PyMem_Realloc(self.totals, (messages + 1) * REMEMBERED * sizeof(Py_ssize_t))
        if totals == NULL:
            raise MemoryError()
        self.totals = <Py_ssize_t *> totals
        return 0

    def copy(self):
        cdef Memory twin = Memory.__new__(Memory, self.said.length, self.directives)
        twin.said.table = self.said.table.copy()
        twin.reserve(self.messages)
        memcpy(twin.totals, self.totals, (self.messages + 1) * REMEMBERED * sizeof(Py_ssize_t))
        twin.messages = self.messages
        return twin

    def add(self, Scan scan not None):
        """One more message of the agent."""
        cdef int counter
        self.reserve(self.messages + 1)
        cdef Py_ssize_t *row = self.totals + self.messages * REMEMBERED
        for counter in range(REMEMBERED):
            row[REMEMBERED + counter] = row[counter] + scan.counts[counter]
        self.messages += 1
        self.said.add_all(scan)

    cpdef Py_ssize_t total(self, unsigned int counter, size_t messages) except -1:
        """The count over the last `messages`."""
        if counter >= REMEMBERED:
            raise ValueError(f"counter {counter} is not remembered")
        cdef Py_ssize_t first = self.messages - min(messages, <size_t> self.messages)
        return self.totals[self.messages * REMEMBERED + counter] - self.totals[first * REMEMBERED + counter]


@cython.final
cdef class Gate:
    """Holds the rules' triggers. A rule is one bit of a mask."""

    cdef PhraseTable cues
    cdef Bound bounds[MOST_BOUNDS]
    cdef Py_ssize_t bound_count
    cdef list tests
    cdef uint64_t own_scripts
    cdef uint64_t on_script
    cdef public uint64_t on_cue
    cdef public uint64_t on_repeat
    cdef public uint64_t on_directive

    def __cinit__(self, PhraseTable cues not None):
        self.cues = cues
        self.tests = []

    def on_count(self, uint64_t rule, unsigned int counter, Py_ssize_t least, Py_ssize_t most, Py_ssize_t window):
        if self.bound_count == MOST_BOUNDS or counter >= (REMEMBERED if window > 1 else COUNTERS):
            raise ValueError("the gate cannot hold this bound")
        self.bounds[self.bound_count] = Bound(least, most, window, counter, rule)
        self.bound_count += 1

    def on_other_script(self, uint64_t rule, uint64_t own_scripts):
        self.on_script, self.own_scripts = rule, own_scripts

    def on_test(self, uint64_t rule, test):
        self.tests.append((rule, test))

    def woken(self, Scan scan not None, Memory memory not None):
        cdef uint64_t rules = self.cues.cues_in(scan) & self.on_cue
        cdef Py_ssize_t index, count
        cdef const Bound *bound
        for index in range(self.bound_count):
            bound = &self.bounds[index]
            count = scan.counts[bound.counter]
            if count and bound.window > 1:
                count += memory.total(bound.counter, bound.window - 1)
            if not bound.least <= count <= bound.most:
                rules |= bound.rule
        if scan.scripts & ~self.own_scripts:
            rules |= self.on_script
        if self.on_repeat and memory.said.touches(scan):
            rules |= self.on_repeat
        if self.on_directive and memory.directives.touches(scan):
            rules |= self.on_directive
        for rule, test in self.tests:
            if test(scan):
                rules |= <uint64_t> rule
        return rules
