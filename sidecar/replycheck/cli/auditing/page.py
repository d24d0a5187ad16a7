"""An audit as one HTML page, with no script and nothing to fetch. Its conversations wait on disk for the totals."""

import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files
from itertools import pairwise
from typing import IO

from replycheck.cli.auditing.checking import AuditOptions, FlaggedTurn, masker, read_conversation
from replycheck.cli.auditing.totals import Totals
from replycheck.cli.auditing.transcripts import Transcript
from replycheck.cli.report import percent
from replycheck.core.model.findings import Finding

_MAX_CALL_CHARACTERS = 4_000
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>replycheck audit</title>
"""


class Page:
    def __init__(self, held: IO[str], options: AuditOptions, max_per_code: int) -> None:
        self._held, self._options, self._max_per_code = held, options, max_per_code
        self._shown = Counter[str]()
        self._left_out = 0

    def add(self, transcript: Transcript, flagged: Sequence[FlaggedTurn]) -> None:
        findings = [finding for turn in flagged for finding in turn.findings]
        codes = sorted({str(each.code) for each in findings})
        if all(self._shown[code] >= self._max_per_code for code in codes):
            self._left_out += bool(codes)
            return
        self._shown.update(codes)
        labels = (_label(code, [each for each in findings if each.code == code]) for code in codes)
        self._held.write(
            f'<details class="conversation {_text(" ".join(codes))}">'
            f"<summary><bdi>{_text(transcript.name)}</bdi> · {', '.join(labels)}</summary>\n"
        )
        self._held.writelines(self._conversation(transcript, flagged))
        self._held.write("</details>\n")

    def _conversation(self, transcript: Transcript, flagged: Sequence[FlaggedTurn]) -> Iterator[str]:
        _, chat, base = read_conversation(transcript, self._options)
        hide, turns, calls = masker(chat, base), {each.position: each for each in flagged}, defaultdict(list)
        for call in chat.tool_calls or ():
            calls[call.position].append(call)
        for position in range(len(chat.history) + 1):
            for call in calls[position]:
                body = "\n→ ".join(_shortened(hide(each)) for each in (call.arguments, call.result or ""))
                yield f'<details class="call"><summary>tool {_text(hide(call.name))}</summary>'
                yield f'<div class="text">{_text(body)}</div></details>\n'
            if turn := turns.get(position):
                reasons = (f"<li>{_label(each.code, [each])} {_text(each.message)}</li>" for each in turn.findings)
                yield _message("agent", _underlined(turn), f", turn {turn.number}", f"<ul>{''.join(reasons)}</ul>")
            elif position < len(chat.history):
                role, text, _ = chat.history[position]
                yield _message(role.name.lower(), _text(hide(text)))

    def write(self, out: IO[str], totals: Totals, headline: str, meanings: Mapping[str, str]) -> None:
        style = files(__package__).joinpath("page.css").read_text("utf-8")
        for code in totals.codes():  # A code is a plain name, so it can stand in a selector.
            style += f"body:has(#{code}:target) .conversation:not(.{code}) {{ display: none; }}\n"
        out.write(f"{_HEAD}<style>{style}</style>\n<h1>replycheck audit</h1>\n<p>{_text(headline)}</p>\n")
        out.write(f'<ul class="dim">{"".join(f"<li>{_text(each)}</li>" for each in totals.caveats())}</ul>\n')
        if not totals.codes():
            return
        out.writelines(_chart(totals, meanings))
        out.write('<h2>Conversations</h2>\n<p class="dim">Choose a code above, or <a href="#all">show all</a>.')
        if self._left_out:
            out.write(f" The first {self._max_per_code:,} of each code are here; {self._left_out:,} more are not.")
        out.write("</p>\n")
        self._held.seek(0)
        shutil.copyfileobj(self._held, out)


def _chart(totals: Totals, meanings: Mapping[str, str]) -> Iterator[str]:
    longest = max((totals.refused + totals.shadow).values())
    yield '<h2>Turns by code</h2>\n<table><tr><th>Code<th><th class="refused">Refused<th class="shadow">Shadow</tr>\n'
    for code in totals.codes():
        counts = {"refused": totals.refused[code], "shadow": totals.shadow[code]}
        bars = (f'<span class="{kind}" style="width:{turns / longest:.2%}"></span>' for kind, turns in counts.items())
        yield f'<tr id="{code}"><th><a href="#{code}">{code}</a><small>{_text(meanings.get(code, ""))}</small>'
        yield f'<td class="chart"><div>{"".join(bars)}</div>'
        for turns in counts.values():
            yield f"<td>{turns:,} ({_text(percent(totals.rate(turns)))})" if turns else "<td>"
        yield "</tr>\n"
    yield "</table>\n"


def _underlined(turn: FlaggedTurn) -> str:
    """Findings may overlap, so the text is cut wherever one starts or ends."""
    spans = [(*each.span[:2], each) for each in turn.findings if each.span]
    pieces = []
    for start, end in pairwise(sorted({0, len(turn.text), *(edge for span in spans for edge in span[:2])})):
        piece = _text(turn.text[start:end])
        if over := [each for first, last, each in spans if first <= start < last]:
            title = _text(", ".join(dict.fromkeys(each.code for each in over)))
            piece = f'<mark class="{_kind(over)}" title="{title}">{piece}</mark>'
        pieces.append(piece)
    return "".join(pieces)


def _message(role: str, body: str, number: str = "", reasons: str = "") -> str:
    who = f'<div class="who">{role}{number}</div>'
    return f'<div class="message {role}">{who}<div class="text">{body}</div>{reasons}</div>\n'


def _kind(findings: Sequence[Finding]) -> str:
    return "refused" if any(each.acts for each in findings) else "shadow"


def _label(code: str, findings: Sequence[Finding]) -> str:
    kind = _kind(findings)
    return f'<span class="{kind}">{_text(code)}{" (shadow)" if kind == "shadow" else ""}</span>'


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_CALL_CHARACTERS else text[:_MAX_CALL_CHARACTERS] + "…"


def _text(text: str) -> str:
    """Users' text stays text: it can neither be markup nor reverse what follows it."""
    return escape(_UNSAFE.sub(lambda match: f"<U+{ord(match[0]):04X}>", text.replace("\r\n", "\n")))
