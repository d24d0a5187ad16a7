"""Repair's steps, each with its note. They are the loop's mends and patch; words and links also get one rewrite."""

from collections import Counter as Tally
from collections.abc import Awaitable, Callable
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, TypeVar

from replycheck.core.arbiter import Situation, decide
from replycheck.core.checker import Turn
from replycheck.core.entities.masking import Placeholders
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.context import Amendment, Bubble
from replycheck.core.model.findings import worst
from replycheck.core.model.limits import BUBBLE_CHARACTERS
from replycheck.core.model.rewriting import Repaired, RepairNote, RepairOptions
from replycheck.core.model.verdict import Usage, split_failures
from replycheck.core.rewriting.debris import strip_debris
from replycheck.core.rewriting.mend import MARKUP_SIGNS, mend
from replycheck.core.rewriting.patch import patch, stock_for
from replycheck.core.rules.artifact.search import ARTIFACT
from replycheck.core.rules.base import blanked
from replycheck.core.text import Counter, Scan
from replycheck.core.text.sentences import sentence_spans
from replycheck.engine import offload
from replycheck.engine.llm.answers import prose
from replycheck.engine.llm.errors import LlmFailedError
from replycheck.engine.llm.prompt import Prompt
from replycheck.engine.repair import prompts
from replycheck.engine.repair.labels import Labels
from replycheck.engine.repair.versions import Version
from replycheck.engine.verdicts import hands_off

if TYPE_CHECKING:
    from replycheck.engine.engine import Engine

T = TypeVar("T")

MIN_LENGTH_RATIO = 0.6
# Saying in words what a link said takes room, so a short text is measured as if it had this many characters.
_ROOM_WITHOUT_A_LINK = 100
_CHECKS_PER_MEND = 8  # A mend takes about as long as these.
_DEBRIS_TITLES = {ARTIFACT: "debris", Code.SYS_LEAK: "markers"}
_PATCH_TITLES = {Code.UNKNOWN_AMOUNT: "amounts", Code.WRONG_AMOUNT: "amounts", Code.UNKNOWN_CONTACT: "contacts"}


async def repair(engine: "Engine", turn: Turn, text: str, options: RepairOptions) -> Repaired:
    started, job, settings = perf_counter(), engine.job("Repair", turn), turn.profile.settings
    mender = _Mender(engine, turn, options, len(text))
    mended = await mender.mend(text)
    findings = await offload.run(mender.turn.check, mended, cost=offload.text_cost(turn, len(mended)))
    if mender.says_stock_sentence:  # It is as true the second time.
        findings = [each for each in findings if each.code != Code.REPEAT]
    severity = worst(finding for finding in findings if finding.code is not Code.FOREIGN_WORD)
    outcome, _ = decide(Situation(settings.enable, hands_off(turn), severity, pass_left=False))
    faults, failures = split_failures(findings)
    repaired = Repaired(
        text=mended,
        outcome=outcome,
        notes=tuple(mender.notes),
        findings=faults,
        used_fallback=any("fallback_used" in note.steps for note in mender.notes),
        config_revision=turn.config_revision,
        usage=tuple(mender.usage),
        job_id=job.id,
        unchecked=turn.profile.disabled + failures,
    )
    job.record(repaired, perf_counter() - started, turn.context, bubbles=[Bubble(text)])
    return repaired


class _Mender:
    def __init__(self, engine: "Engine", turn: Turn, options: RepairOptions, characters: int) -> None:
        self.turn = turn
        self.notes: list[RepairNote] = []
        self.usage: list[Usage] = []
        self.says_stock_sentence = False  # This is true only if the text was no repeat before.
        self._engine = engine
        self._options = options
        self._labels = Labels(prompts.language_of(turn.profile), options.labels)
        self._characters = characters
        self._no_rewrite = "" if turn.profile.settings.llm.configured else "llm_off"

    async def mend(self, text: str) -> str:
        version = await self._strip_debris(await self._version(text))
        version = await self._step(version, Code.FOREIGN_WORD, "foreign_words", self._mend_foreign_words)
        version = await self._step(version, Code.UNKNOWN_LINK, "unknown_links", self._mend_unknown_links)
        for code in await self._run(partial(self._with_stock_sentences, version)):
            if code != Code.UNKNOWN_LINK:
                title = _PATCH_TITLES.get(code, "inventions")
                version = await self._step(version, code, title, partial(self._patch_invention, code))
        version = await self._step(version, Code.BAD_CHAR, "characters", self._mend_characters)
        return (await self._step(version, Code.QUOTA_EMOJI, "emojis", self._drop_emoji)).text

    async def _step(
        self, original: Version, code: Code, title: str, work: Callable[[Version], Awaitable[tuple[Version, list[str]]]]
    ) -> Version:
        if not original.count(code):
            return original
        version, steps = await work(original)
        self._note(code, title, steps, original.count(code), version.count(code))
        return version

    def _note(self, code: Code, title: str, steps: list[str], before: int, after: int) -> None:
        if steps:
            note = self._labels.note(title, steps, before, after)
            self.notes.append(RepairNote(code, before, after, note, tuple(steps)))

    async def _strip_debris(self, original: Version) -> Version:
        titles = {code: title for code, title in _DEBRIS_TITLES.items() if original.count(code)}
        if not titles:
            return original
        version = await self._mended(original, *titles)
        unfilled = (await self._run(lambda: strip_debris(self.turn, version.text))).unfilled
        for code, title in titles.items():
            steps = ["debris_stripped"] if version.count(code) < original.count(code) else []
            if code in unfilled:
                steps.append("not_guessed")
            elif version.count(code) and (steps or code is ARTIFACT):
                steps.append("not_mended")
            self._note(code, title, steps, original.count(code), version.count(code))
        return version

    async def _mend_characters(self, original: Version) -> tuple[Version, list[str]]:
        version = await self._mended(original, Code.BAD_CHAR)
        gone = Tally(map(_step_for, original.quotes(Code.BAD_CHAR)))
        gone -= Tally(map(_step_for, version.quotes(Code.BAD_CHAR)))
        steps = sorted(gone, reverse=True)
        return version, [*steps, "not_mended"] if steps and version.count(Code.BAD_CHAR) else steps

    async def _drop_emoji(self, original: Version) -> tuple[Version, list[str]]:
        version = await self._mended(original, Code.QUOTA_EMOJI)
        return version, ["not_mended" if version.count(Code.QUOTA_EMOJI) else "signs_dropped"]

    async def _mend_foreign_words(self, original: Version) -> tuple[Version, list[str]]:
        code, length = Code.FOREIGN_WORD, len(original.text.strip())
        words, language = original.quotes(code), self._options.language_name
        prompt = await self._run(partial(prompts.foreign_words_prompt, self.turn, original.text, words, language))
        version, step = await self._rewrite(original, code, prompt, shortest=length, longest=length)
        restored = await self._mended(version, code)
        if restored.count(code) < version.count(code) and restored.new_faults(version) <= {code}:
            return restored, [step, "letters_restored"]
        return version, [step]

    async def _mend_unknown_links(self, original: Version) -> tuple[Version, list[str]]:
        code = Code.UNKNOWN_LINK
        if _is_only_unknown_links(original):
            # The phrase is the caller's own, so a link or a name in it is no invention.
            fallback = self._labels["link_only_reply"]
            self.turn = await self._engine.with_context(self.turn, self.turn.context.amended(Amendment([fallback])))
            return await self._version(fallback), ["fallback_used"]
        prompt = await offload.run(prompts.unknown_links_prompt, self.turn, original.text, original.quotes(code))
        longest, shortest = max(len(original.text), _ROOM_WITHOUT_A_LINK), await self._run(lambda: _unlinked(original))
        version, step = await self._rewrite(original, code, prompt, shortest=shortest, longest=longest)
        if not version.count(code):
            return version, [step]
        if _is_only_unknown_links(version):
            version, step = original, "lost_content"
        patched = await self._patched(version, code)
        return patched, [step, "not_mended" if patched is version else "links_cut"]

    async def _patch_invention(self, code: Code, original: Version) -> tuple[Version, list[str]]:
        version = await self._patched(original, code)
        return version, ["not_guessed" if version is original else "patched"]

    def _with_stock_sentences(self, version: Version) -> list[Code]:
        """The codes of the faults that the patch can replace."""
        first = {each.code: each for each in reversed(version.findings)}
        return [Code(each.code) for each in reversed(first.values()) if stock_for(self.turn, version.text, each)]

    async def _patched(self, original: Version, code: Code) -> Version:
        """A text that another fault drops is never patched, since the patch could take that fault with it."""
        critical = {each.code for each in original.findings if each.severity is Severity.CRITICAL}
        if critical and critical.difference(await self._run(partial(self._with_stock_sentences, original))):
            return original
        faults = [each for each in original.findings if each.code == code]
        text = await self._run(lambda: patch(self.turn, original.text, faults))
        if text == original.text or len(text) > BUBBLE_CHARACTERS:
            return original
        if (version := await self._version(text)).loses_answer(original):
            return original
        self.says_stock_sentence |= not original.count(Code.REPEAT)
        return version

    async def _mended(self, original: Version, *codes: Code) -> Version:
        bubble = await self._run(lambda: mend(self.turn.draft(), Bubble(original.text), codes))
        version = await self._version(bubble.text)
        return version if _has_words(version) else original

    async def _rewrite(
        self, original: Version, code: Code, prompt: Prompt, *, shortest: int, longest: int
    ) -> tuple[Version, str]:
        """The version that goes on, and the label that says why. The ratios apply to `shortest` and `longest`."""
        if self._no_rewrite:
            return original, self._no_rewrite
        if original.count(Code.SECRET):
            return original, "holds_secret"
        placeholders = Placeholders()
        prompt = prompt._replace(data=await offload.run(placeholders.hide, prompt.data))
        try:
            text, usage = await self._engine.llm.ask(self.turn.profile.settings.llm, prompt, prose)
        except LlmFailedError as error:
            self.usage += error.usage
            self._no_rewrite = "llm_failed"  # the next mend does not wait for it again
            return original, self._no_rewrite
        self.usage += usage
        text = placeholders.restore(text)
        # Rounded, so that a length that is exactly at the ratio is inside it.
        if len(text) > round(longest * self._options.max_length_ratio, 6):
            return original, "too_long"
        if len(text) < round(shortest * MIN_LENGTH_RATIO, 6):
            return original, "too_short"
        if any(each in text and each not in original.text for each in prompts.EXAMPLE_ANSWERS):
            return original, "new_fault"  # a small model may copy the example of its instructions
        rewrite = await self._version(text)
        if not _has_words(rewrite):
            return original, "lost_content"
        # Of two versions with foreign words, the count alone decides.
        if rewrite.new_faults(original) - ({code} & {Code.FOREIGN_WORD}):
            return original, "new_fault"
        if rewrite.loses_content(original) or rewrite.may_have_guessed(original):
            return original, "lost_content"
        return (rewrite, "rewritten") if rewrite.count(code) < original.count(code) else (original, "no_better")

    async def _version(self, text: str) -> Version:
        self._characters = max(self._characters, len(text))
        return await self._run(lambda: Version(self.turn, text))

    async def _run(self, work: Callable[[], T]) -> T:
        """A long text may have thousands of faults, which would hold up other calls."""
        return await offload.run(work, cost=offload.text_cost(self.turn, _CHECKS_PER_MEND * self._characters))


def _unlinked(version: Version) -> int:
    """Characters in the sentences that hold no unknown link. A rewrite may drop the others whole."""
    starts = {start for start, _ in version.spans(Code.UNKNOWN_LINK)}
    return sum(end - start for start, end in sentence_spans(version.text) if starts.isdisjoint(range(start, end)))


def _is_only_unknown_links(version: Version) -> bool:
    return not any(map(str.isalnum, blanked(version.text, version.spans(Code.UNKNOWN_LINK))))


def _step_for(quote: str) -> str:
    """The label of what mends this fault of BAD_CHAR."""
    if quote[0] == "—":
        return "dashes_replaced"
    return "markdown_unwrapped" if quote[0] in MARKUP_SIGNS and quote != "<3" else "signs_dropped"


def _has_words(version: Version) -> bool:
    return Scan(version.text).count(Counter.WORDS) > 0
