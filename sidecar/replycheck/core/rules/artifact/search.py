"""All the debris of a bubble, in order, each piece with the code that reports it."""

from collections.abc import Iterator
from functools import cache
from heapq import merge

from replycheck.core.entities.markers import MARKER_CUES
from replycheck.core.model.codes import Code, Severity
from replycheck.core.rules import sys_leak
from replycheck.core.rules.artifact import (
    brackets,
    cards,
    citations,
    constants,
    errors,
    fences,
    garbling,
    null_literals,
    objects,
    placeholders,
    reasoning,
    roles,
    tags,
    talk,
)
from replycheck.core.rules.artifact.debris import Debris, DebrisKind, Finder
from replycheck.core.rules.artifact.exemptions import Exemptions
from replycheck.core.rules.base import Subject
from replycheck.core.text import PhraseTable
from replycheck.core.text._native import ShapeTable

ARTIFACT = Code.ARTIFACT
_GAP = 2  # So many characters may part a marker from the debris that it announces.


def _markers(subject: Subject) -> Iterator[Debris]:
    for match in sys_leak.markers(subject):
        is_token = match[0][0] == "<" or (match[0][0] == "[" and match[0].isupper() and "NAME" not in match[0])
        yield Debris(*match.span(), DebrisKind.SENTINEL if is_token else DebrisKind.PLACEHOLDER)


# Of two pieces with one span, that of the earlier finder is taken.
_MODULES = (
    fences,
    cards,
    reasoning,
    citations,
    errors,
    objects,
    roles,
    garbling,
    tags,
    brackets,
    constants,
    placeholders,
    null_literals,
    talk,
)
FINDERS = (*(finder for module in _MODULES for finder in module.FINDERS), Finder(_markers, MARKER_CUES))


@cache
def _tables() -> tuple[PhraseTable, ShapeTable]:
    cues, shapes = PhraseTable(), ShapeTable()
    for index, finder in enumerate(FINDERS):
        for cue in finder.cues:
            cues.add_cue(cue, index)
        for shape in finder.shapes:
            shapes.add(shape, 1 << index)
    return cues, shapes


def _unexcused(subject: Subject) -> Iterator[Debris]:
    scan, (cues, shapes) = subject.scan, _tables()
    triggered = cues.cues_in(scan) | shapes.rules_in(scan.text)
    prose = subject.without_code()
    finders = (finder for index, finder in enumerate(FINDERS) if triggered >> index & 1)
    found = [
        finder.find(subject if finder.reads_code else prose.unwrapped() if finder.joins_wraps else prose)
        for finder in finders
    ]
    links, exemptions, reached = list(reversed(prose.scan.links)), Exemptions(subject.conversation), 0
    for debris in merge(roles.own_name(prose), *found, key=lambda each: (each.start, -each.end)):
        while links and links[-1].end <= debris.start:
            links.pop()
        is_in_link = links and links[-1].start <= debris.start and debris.kind is not DebrisKind.CITATION
        if debris.start >= reached and not is_in_link:
            reached = debris.end
            if not exemptions.cover(scan.text, debris):
                yield debris


def debris_in(subject: Subject) -> Iterator[tuple[Debris, Code]]:
    """What touches a template marker is SYS_LEAK's, unless ARTIFACT alone would refuse it."""
    levels = subject.profile.configured
    takes_markers = levels.get(ARTIFACT, Severity.OFF) > Severity.SHADOW >= levels.get(Code.SYS_LEAK, Severity.OFF)
    markers = iter(()) if takes_markers else sys_leak.markers(subject)
    marker, is_started = None, False
    for debris in _unexcused(subject):
        while not is_started or (marker and marker.end() + _GAP < debris.start):
            marker, is_started = next(markers, None), True
        yield debris, Code.SYS_LEAK if marker and marker.start() <= debris.end else ARTIFACT
