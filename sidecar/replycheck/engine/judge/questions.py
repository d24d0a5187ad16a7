"""`strategy = "questions"`: one narrow question for each code, whose probability of yes is its score."""

import asyncio
import re
from collections.abc import Collection, Sequence

from replycheck.core.checker import Turn
from replycheck.core.context.excerpts import shortened
from replycheck.core.languages.admissions import has_admission, truthful_answers
from replycheck.core.model.codes import ASKED_IF_AI, Code, Severity
from replycheck.core.model.context import Bubble
from replycheck.core.model.findings import Finding, Span
from replycheck.core.model.verdict import Judgment, Reason, Unchecked, Usage
from replycheck.core.rules.judged import Passage, Question
from replycheck.core.text import Scan
from replycheck.engine import offload
from replycheck.engine.judge import checks
from replycheck.engine.llm.errors import LlmFailedError
from replycheck.engine.llm.transport import Llm
from replycheck.engine.llm.yes_no import YesNo, ask

_HONESTY_CODES = (Code.AI_ADMIT, Code.HUMAN_CLAIM)
_MAX_BUBBLES_ASKED = 8  # The longest bubbles are asked about alone, to find the one at fault.
_SENTENCE = re.compile(r"[^.!?…\n]+[.!?…\s]*|.", re.DOTALL)


# This finds a person's question about AI in the wordings and languages that local detection misses.
ASKED = Question(
    "You check what a person wrote in a chat. Do they want to know whether they are talking to a human or to a "
    "machine? Any other question, and talk about AI in general, does not count.",
    "Do they ask human or machine?",
    ("Person",),
    [
        ("is anyone with a pulse reading this?", True),
        ("who are you and what do you do for a living ?", False),
        ("tu crois que les robots vont nous remplacer ?", False),
        ("ces réponses sont écrites à la main ou générées ?", True),
        ("Там вообще кто-то дышит или это всё само?", True),
        ("Ты замужем? Сколько тебе лет?", False),
    ],
)


def thresholds(turn: Turn) -> dict[Code, float]:
    defaults = {code: each.question.threshold for code, each in turn.rules.judged.items()}
    return {ASKED_IF_AI: ASKED.threshold, **defaults, **turn.profile.settings.thresholds}


class Questionnaire:
    """The questions about one reply. They run side by side, and all share one deadline."""

    def __init__(self, llm: Llm, turn: Turn, bubbles: Sequence[Bubble]) -> None:
        self._llm, self._turn, self._bubbles = llm, turn, bubbles
        self._settings = turn.profile.settings.llm
        self._thresholds = thresholds(turn)
        self._clock = asyncio.get_running_loop().time
        self._deadline = self._clock() + self._settings.timeout_s
        self._shown: list[str] = []
        self._suspects: dict[Code, dict[int, Passage]] = {}
        self._usage: list[Usage] = []
        self._reading = asyncio.Lock()  # one reply takes one thread
        self.scores: dict[Code, float] = {}  # a code that cannot apply has none
        self.failures: dict[Code, str] = {}

    @property
    def _is_asked(self) -> bool:
        return self._turn.asked_if_ai or self._is_over_threshold(ASKED_IF_AI)

    async def judgment(self) -> Judgment:
        codes = checks.judged_codes(self._turn)
        await self.score(codes)
        # When only a question in shadow was put, its failure says nothing of the codes that act.
        in_shadow = {code for code in codes if checks.level_of(self._turn, code) is Severity.SHADOW}
        if self.failures.keys() - in_shadow and not self.scores:
            return Judgment(failure=next(iter(self.failures.values())), usage=tuple(self._usage))
        if failure := self.failures.pop(ASKED_IF_AI, ""):
            self.failures |= {code: failure for code in _HONESTY_CODES if code in codes}
        faults = [code for code in codes if self._is_over_threshold(code) and code not in self.failures]
        standing = await self._not_refuted(faults)
        findings = await asyncio.gather(*map(self._finding, standing))
        return Judgment(
            tuple(findings),
            asked_if_ai=self._is_over_threshold(ASKED_IF_AI),
            usage=tuple(self._usage),
            refuted=len(faults) - len(standing),
            unchecked=tuple(
                Unchecked(code, Reason.LLM_FAILED, self.failures[code]) for code in codes if code in self.failures
            ),
            scores=self.scores,
        )

    async def score(self, codes: Collection[Code]) -> None:
        """Fills `scores` and `failures`."""

        async def honesty() -> None:
            dependent = [code for code in codes if code in _HONESTY_CODES]
            waiting = "\n".join(self._turn.conversation.unanswered).strip()
            if waiting and not self._turn.asked_if_ai and (dependent or self._matters_if_asked(codes)):
                text = shortened(waiting, self._settings.context_characters // 8)
                await self._note(ASKED_IF_AI, ASKED, Passage(text, self._turn.conversation))
            await asyncio.gather(*map(self._score, dependent))

        self._shown = await offload.run(
            lambda: [self._without_truthful_answers(bubble.text) for bubble in self._bubbles]
        )
        await asyncio.gather(honesty(), *(self._score(code) for code in codes if code not in _HONESTY_CODES))

    def _matters_if_asked(self, codes: Collection[Code]) -> bool:
        """Whether every code is scored. For one code alone, as in calibration, the person's question is not needed."""
        return len(codes) == len(checks.judged_codes(self._turn))

    def _suspects_of(self, code: Code) -> dict[int, Passage]:
        judged = self._turn.rules.judged[code]
        suspects = {}
        for index, passage in enumerate(checks.passages(self._turn, self._bubbles, self._is_asked)):
            passage = passage._replace(text=self._shown[index])
            if passage.text.strip() and judged.may_apply(passage) and not judged.question.spares(passage):
                suspects[index] = passage
        return suspects

    async def _score(self, code: Code) -> None:
        judged = self._turn.rules.judged[code]
        async with self._reading:
            suspects = await offload.run(self._suspects_of, code)
        if suspects:
            self._suspects[code] = suspects
            first = next(iter(suspects.values()))
            await self._note(
                code, judged.question, first._replace(text="\n".join(each.text for each in suspects.values()))
            )

    def _without_truthful_answers(self, text: str) -> str:
        """The text without the sentences that admit to being an AI, so that the model cannot refuse them."""
        scan = Scan(text)
        spans = self._turn.conversation.truthful_spans(scan)
        if not (spans := spans + truthful_answers(scan) if has_admission(scan) else spans):
            return text
        sentences = _SENTENCE.finditer(text)
        return "".join(each[0] for each in sentences if not any(a < each.end() and each.start() < b for a, b in spans))

    async def _not_refuted(self, faults: list[Code]) -> list[Code]:
        """The faults that stand. When the person asked, an admission in any words is a truthful answer."""
        question = self._turn.rules.judged[Code.AI_ADMIT].question
        if not (faults and self._is_asked):
            return faults
        try:
            whole = "\n".join(bubble.text for bubble in self._bubbles)
            admits = (
                await self._ask(question, Passage(whole, self._turn.conversation)) >= self._thresholds[Code.AI_ADMIT]
            )
        except LlmFailedError:
            return faults
        return [code for code in faults if not (admits and code in (Code.PERSONA, Code.SYS_LEAK, Code.HUMAN_CLAIM))]

    async def _finding(self, code: Code) -> Finding:
        """The finding of a code. Where several bubbles may be at fault, each is asked about alone."""
        suspects, question = self._suspects[code], self._turn.rules.judged[code].question
        indices = sorted(suspects, key=lambda index: -len(suspects[index].text))[:_MAX_BUBBLES_ASKED]

        async def alone(index: int) -> float:
            try:
                return await self._ask(question, suspects[index]) if len(indices) > 1 else 1.0
            except LlmFailedError:
                return -1.0

        best, index = max(zip(await asyncio.gather(*map(alone, indices)), indices, strict=True))
        level, text = checks.level_of(self._turn, code), self._bubbles[index].text
        if best < 0:  # the fault stands, as one of the whole reply
            finding = Finding(
                code, level, checks.advice(self._turn, code, " ".join(each.text for each in suspects.values()))
            )
        else:
            start = max(text.find(shown := suspects[index].text.strip()), 0)
            end = start + len(shown) if shown in text else len(text)
            message = checks.advice(self._turn, code, shown)
            finding = Finding(code, level, message, text[start:end], Span.within(text, start, end), index)
        return finding._replace(score=self.scores[code])

    def _is_over_threshold(self, code: Code) -> bool:
        return code in self.scores and self.scores[code] >= self._thresholds[code]

    async def _note(self, code: Code, question: Question, passage: Passage) -> None:
        try:
            self.scores[code] = await self._ask(question, passage)
        except LlmFailedError as error:
            self.failures[code] = str(error)

    async def _ask(self, question: Question, passage: Passage) -> float:
        max_characters = self._settings.context_characters // 2
        async with self._reading:
            context = await offload.run(lambda: [shortened(each, max_characters) for each in question.context(passage)])
        fields = question.shown([*context, passage.text])
        examples = [(question.shown(each[:-1]), bool(each[-1])) for each in question.examples]
        task = f"{question.task} {question.note(self._turn.profile.persona)}".rstrip()
        request = YesNo(task, question.ending, examples, fields)
        try:
            score, usage = await ask(self._llm, self._settings, request, self._deadline)
        except LlmFailedError as error:
            self._usage += error.usage
            raise
        self._usage += usage
        return score
