# The tokens that the grammar of dates reads. Letters, digits and spaces are what they are to `re`.

def split_tokens(str text not None, Py_ssize_t start, Py_ssize_t end, match_number):
    """The tokens of a span and their offsets: words, numbers, line breaks, and signs other than emphasis and quotes.

    `match_number` is the `match` of a pattern, and says how far a token goes that starts with a digit.
    """
    cdef Text source = view(text)
    cdef list tokens = [], starts = []
    cdef Py_ssize_t index = max(start, 0), first
    cdef Py_UCS4 point
    end = min(end, source.length)
    while index < end:
        first, point = index, at(&source, index)
        index += 1
        if point.isdecimal():
            index = min(max(index, <Py_ssize_t> match_number(text, first, end).end()), end)
        elif point.isalnum():
            while index < end and (<Py_UCS4> at(&source, index)).isalnum():
                index += 1
        elif point != "\n" and (point.isspace() or point in "*_`'\""):
            continue
        tokens.append(text[first:index])
        starts.append(first)
    return tokens, starts
