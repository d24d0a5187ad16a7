"""A file of any of the known kinds, as banword lines."""

import re

from replycheck.importing import documents, tables
from replycheck.importing.tables import Imported, Options
from replycheck.model.errors import InvalidInputError, shown
from replycheck.text.banwords import parse_line

_JSON = re.compile(r"""(?:\s|//.*+)*+(?:\{\s*["}]|\[\s*(?:["'{\[\]]|//))""")
_FENCED = re.compile(r"\s*```\w*(\n.*\n)```\s*", re.DOTALL)  # as a chat assistant hands a list over
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f]")


def imported(text: str, options: Options) -> Imported:
    """Raises InvalidInputError where it would have to guess, or where a term would be lost."""
    if not text.strip():
        raise InvalidInputError("no term was found; it is empty")
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    if _JSON.match(text):
        terms, how = documents.from_document(documents.parse(text), options)
    else:
        terms, how = tables.from_delimited(text, options)
    lines = list(dict.fromkeys(_as_a_line(term) for term in terms if term.strip()))
    if repeats := sum(bool(term.strip()) for term in terms) - len(lines):
        how.append(f"repeats left out: {repeats}")
    if not lines:
        raise InvalidInputError("; ".join(["no term was found", *how]))
    return Imported(lines, how)


def _as_a_line(term: str) -> str:
    line = " ".join(term.strip().splitlines())
    line = f"={line}" if line.startswith(("#", "//")) else line  # a hashtag, and no comment
    try:
        line.encode()
        if _CONTROL.search(line):
            raise ValueError("it holds a control character, such as a terminal's colour code; remove it")
        parse_line(line, "")
    except ValueError as error:
        raise InvalidInputError(f"{shown(term)} cannot be a banword line: {error}") from None
    return line
