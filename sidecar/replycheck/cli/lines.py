"""Files of JSON lines, as people save them."""

import codecs
import gzip
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeVar

from replycheck.core.config.decoding import UndecodableError, decode
from replycheck.core.model.errors import InvalidInputError

if TYPE_CHECKING:
    from tqdm import tqdm

T = TypeVar("T")

_GZIP_MARK = b"\x1f\x8b"


def input_name(path: str) -> str:
    return "standard input" if path == "-" else path


def distinct(paths: Iterable[str]) -> Iterable[str]:
    """Each file once, since two globs may overlap."""
    return {path if path == "-" else Path(path).resolve(): path for path in paths}.values()


def open_input(path: str) -> AbstractContextManager[IO[bytes] | gzip.GzipFile]:
    if path == "-":
        return nullcontext(sys.stdin.buffer)
    return gzip.GzipFile(path) if path.lower().endswith(".gz") else Path(path).open("rb")


def input_lines(path: str = "-") -> Iterator[bytes]:
    """The lines of a file, each as soon as it is read. `-` is standard input, and a file named `.gz` is unpacked."""
    with open_input(path) as source:
        first = source.readline()
        if first.startswith(bytes(4)):  # the hole that logrotate's copytruncate leaves in redirected output
            first = first.lstrip(b"\0")
        if first.startswith(_GZIP_MARK):
            raise InvalidInputError(f"{input_name(path)} is compressed: give a file named .gz, or pipe it from zcat")
        if b"\0" not in first and not first.startswith(codecs.BOM_UTF16_LE):
            for chunk in chain([first], source):
                # A lone CR ends a line too, and files that were joined with `cat` each bring their mark.
                yield from (line.removeprefix(codecs.BOM_UTF8) for line in chunk.splitlines())
            return
        try:  # UTF-16, as PowerShell writes it, cannot be split into lines before it is decoded
            yield from decode(first + source.read(), allow_controls=True).text.encode().split(b"\n")
        except UndecodableError as error:
            raise InvalidInputError(f"{input_name(path)}, line {error.line}: {error}") from None


def progress(items: Iterable[T], unit: str) -> "tqdm[T]":
    """A progress bar on standard error, shown only if that is a terminal."""
    from tqdm import tqdm

    return tqdm(items, unit=f" {unit}", disable=None, leave=False, delay=0.3)
