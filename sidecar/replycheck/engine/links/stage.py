"""The links of a reply: their probes, and what the results mean under the settings."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from replycheck.core.checker import Turn
from replycheck.core.context.derived_links import is_derived
from replycheck.core.context.sources import OPERATOR
from replycheck.core.entities.secrets import masked
from replycheck.core.model import limits
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.context import Bubble
from replycheck.core.model.findings import Finding, Span
from replycheck.core.model.verdict import LinkResult, LinkState, Reason, Unchecked
from replycheck.core.model.wording import excerpt
from replycheck.core.rules.invalid_link import MESSAGE
from replycheck.core.rules.unknown_link import is_persons_app_site
from replycheck.core.text import Link, LinkKind, Scan
from replycheck.core.text.urls import Address
from replycheck.engine.links.acting import REDIRECTS_TO_ACTION, may_act
from replycheck.engine.stage import Stage, StageEvent
from replycheck.engine.verdicts import NO_EVIDENCE, Evidence

if TYPE_CHECKING:
    from replycheck.engine.engine import Engine

_INCONCLUSIVE = {LinkState.WALLED: "a site turns robots away", LinkState.TIMED_OUT: "a site is too slow"}


class _Occurrence(NamedTuple):
    bubble: int
    text: str
    start: int
    end: int


class LinkStage(Stage):
    """The stage that probes the links of a reply.

    A probe starts as soon as its bubble is added, so it is usually done by `finish`.
    """

    def __init__(self, engine: "Engine", record: Callable[[StageEvent, float], None]) -> None:
        super().__init__(engine, record)
        self._probes: dict[str, asyncio.Task[LinkResult]] = {}

    def begin(self, turn: Turn) -> None:
        self._profile = turn.profile
        self._conversation = turn.conversation
        self._withheld: dict[str, str] = {}  # the links that must not be requested, each with the reason
        self._occurrences: dict[str, dict[int, _Occurrence]] = {}
        self._over_limit = False
        self._reasons: dict[str, str] = {}  # These are the answers of `_why_withheld` so far.

    def read_links(self, scan: Scan) -> None:
        """Each link is sought in every source."""
        if not self._severity() or self._over_limit:
            return
        allowed: set[str] = set()
        for link in scan.links:
            if link.kind is LinkKind.WEB and not self._why_withheld(scan.text, link):
                allowed.add(scan.text[link.start : link.end])
                if len(allowed) > limits.LINKS_PER_REPLY:
                    break

    def add_links(self, index: int, scan: Scan, start: int = 0) -> None:
        """The links that end before `start` have been probed already."""
        if not self._severity():
            return
        text = masked(scan.text) if self._profile.active.get(Code.SECRET) else scan.text
        for link in scan.links:
            url = scan.text[link.start : link.end]
            if link.kind is not LinkKind.WEB or link.end <= start or url in self._withheld:
                continue
            if url not in self._occurrences:
                if self._over_limit:
                    continue
                holds_secret = text[link.start : link.end] != url
                if why := "it holds a secret" if holds_secret else self._why_withheld(scan.text, link):
                    self._withheld[url] = why
                    continue
                if len(self._occurrences) >= limits.LINKS_PER_REPLY:
                    self._over_limit = True
                    continue
            self._occurrences.setdefault(url, {}).setdefault(index, _Occurrence(index, text, link.start, link.end))
            if url not in self._probes:
                self._probes[url] = asyncio.create_task(self._probe(url))

    def codes(self) -> Sequence[Code]:
        return [Code.INVALID_LINK] if self._occurrences or self._withheld else []

    def start(self, bubbles: Sequence[Bubble]) -> Sequence[asyncio.Task[LinkResult]]:
        return [self._probes[url] for url in self._occurrences]

    def evidence(self) -> Evidence:
        if not (self._occurrences or self._withheld):
            return NO_EVIDENCE
        results = [self._probes[url].result() for url in self._occurrences]
        return Evidence(list(self._findings(results)), self._unchecked(results))

    def cancel(self) -> None:
        for probe in self._probes.values():
            probe.cancel()
        self._probes = {}

    def _severity(self) -> Severity | None:
        return self._profile.active.get(Code.INVALID_LINK) if self._profile.settings.enable else None

    def _why_withheld(self, text: str, link: Link) -> str:
        """Why the link must not be requested, or the empty string.

        It reads no findings, since those of a bubble are capped.
        """
        if (url := text[link.start : link.end]) not in self._reasons:
            self._reasons[url] = self._reason(text, link)
        return self._reasons[url]

    def _reason(self, text: str, link: Link) -> str:
        address, seen = Address.of(text, link), self._conversation.sources
        is_given = seen.was_given(text, link) or is_derived(address, seen, OPERATOR)
        if not (is_given or is_persons_app_site(address, self._conversation)):
            if seen.has_link(text, link) or is_derived(address, seen):
                return "only the person gave it"
            if self._profile.active.get(Code.UNKNOWN_LINK):
                return "it is in no seen text"
        return "it may act" if may_act(address.host, address.path) else ""

    def _refuses(self, state: LinkState) -> bool:
        settings = self._profile.settings.links
        choices = {LinkState.TIMED_OUT: settings.on_timeout, LinkState.WALLED: settings.on_walled}
        return state in (LinkState.DEAD, LinkState.FORBIDDEN) or choices.get(state) == "refuse"

    def _findings(self, results: Sequence[LinkResult]) -> Iterator[Finding]:
        severity = self._severity()
        counts: dict[int, int] = {}
        for result, occurrences in zip(results, self._occurrences.values(), strict=True):
            if severity and self._refuses(result.state):
                message = MESSAGE.say(self._profile.language, quote=excerpt(result.url), detail=result.detail)
                for bubble, text, start, end in occurrences.values():
                    counts[bubble] = counts.get(bubble, 0) + 1
                    if counts[bubble] <= limits.FINDINGS_PER_CODE:
                        span = Span.within(text, start, end)
                        yield Finding(Code.INVALID_LINK, severity, message, result.url, span, bubble)

    def _unchecked(self, results: Sequence[LinkResult]) -> list[Unchecked]:
        failed = {each.detail for each in results if each.state is LinkState.UNCHECKED}
        if self._over_limit:
            failed.add(f"more than {limits.LINKS_PER_REPLY} links in the reply")
        let_through = {
            f"{_INCONCLUSIVE[each.state]}: {each.detail}"
            for each in results
            if each.state in _INCONCLUSIVE and not self._refuses(each.state)
        }
        let_through.update(f"a link was not requested: {why}" for why in set(self._withheld.values()))
        if any(each.detail == REDIRECTS_TO_ACTION for each in results):
            let_through.add(f"a link was not followed: {REDIRECTS_TO_ACTION}")
        return [
            Unchecked(Code.INVALID_LINK, reason, "; ".join(sorted(details)))
            for reason, details in ((Reason.PROBE_FAILED, failed), (Reason.INCONCLUSIVE, let_through))
            if details
        ]

    async def _probe(self, url: str) -> LinkResult:
        started = perf_counter()
        result = await self._engine.probe(url, self._profile.settings.links)
        self._record(result, perf_counter() - started)
        return result
