# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""The hot path. docs/scanner.md defines what it computes, and explains how.

It is one extension module, so that its parts inline into each other. Each included file has one job.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING
from cpython.mem cimport PyMem_Calloc, PyMem_Free, PyMem_Malloc, PyMem_Realloc
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_FromKindAndData, PyUnicode_KIND
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

import html
import os

from replycheck.core.text import kinds, tables

cdef extern from "Python.h":
    uint32_t PyUnicode_READ(int kind, const void *data, Py_ssize_t index) noexcept
    bint PyUnicode_IS_ASCII(object text) noexcept

include "memory.pxi"
include "characters.pxi"
include "hashing.pxi"
include "links.pxi"
include "units.pxi"
include "tokens.pxi"
include "disguises.pxi"
include "scan.pxi"
include "phrases.pxi"
include "shingles.pxi"
include "repetition.pxi"
include "reading.pxi"
include "bloom.pxi"
include "markup.pxi"
include "terms.pxi"
include "shapes.pxi"
include "splitting.pxi"
include "vocabulary.pxi"
include "endings.pxi"
include "gate.pxi"
include "holds.pxi"
