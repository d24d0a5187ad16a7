"""A plain Python function as a rule."""

import inspect
import logging
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from replycheck.core.config.folder import ModuleSource
from replycheck.core.model import schema
from replycheck.core.model.codes import Code, Severity, custom_code
from replycheck.core.model.errors import ConfigError, Problem, shown
from replycheck.core.model.wording import Wording
from replycheck.core.rules.base import BLANK, UNBOUNDED, Fault, Hold, Remedy, Rule, RuleFailedError, Subject
from replycheck.core.rules.kinds.files import BROKEN
from replycheck.core.text import Counter, Scan

log = logging.getLogger(__name__)

RuleFunction = Callable[..., Any]
F = TypeVar("F", bound=RuleFunction)

_LONGEST_MESSAGE = 2_000
_NOT_BLANKED = re.compile(rf"[^{BLANK}\s]")


class _Options(NamedTuple):
    code: str = ""
    level: str | Severity = Severity.ERROR
    cues: Sequence[str] = ()
    refused: Sequence[str] = ()
    accepted: Sequence[str] = ()
    hold_back: int | None = None
    guidance: str = ""


def rule(
    *,
    code: str = "",
    level: str | Severity = "error",
    cues: Sequence[str] = (),
    refused: Sequence[str] = (),
    accepted: Sequence[str] = (),
    hold_back: int | None = None,
    guidance: str = "",
) -> Callable[[F], F]:
    """Options for a function that is a rule. With `cues`, it runs only on a bubble that holds one of these phrases.

    A stream holds the whole bubble back for it, or with `hold_back` the last so many characters. With 0 it only
    reports at the end. `guidance` tells a writer who starts afresh what to do; by default, the message does.
    """

    def decorate(function: F) -> F:
        function._replycheck_options = _Options(code, level, cues, refused, accepted, hold_back, guidance)  # type: ignore[attr-defined]
        return function

    return decorate


class _UnreadableResultError(Exception):
    """Its message holds nothing of the bubble."""


class FunctionRule:
    """Raises ConfigError, with the function's file and line, if it cannot be a rule."""

    def __init__(self, function: RuleFunction) -> None:
        self._function = function
        self._name = getattr(function, "__name__", type(function).__name__)
        self._logged: set[tuple[str, str]] = set()
        options = getattr(function, "_replycheck_options", _Options())
        try:
            self._takes_context = _takes_context(function)
            self.named, level = Code.named(options.code or self._name), schema.build(Severity, options.level)
            cues, self.refused, self.accepted = (schema.build(tuple[str, ...], each) for each in options[2:5])
            held = UNBOUNDED if options.hold_back is None else schema.build(int, options.hold_back)
            guidance = schema.build(str, options.guidance).replace("{", "{{").replace("}", "}}")
            if not all(Scan(cue).count(Counter.TOKENS) for cue in cues):
                raise ValueError("a cue is blank")
        except ValueError as error:
            raise ConfigError([self.problem(str(error))]) from None
        summary = " ".join((inspect.getdoc(function) or "").partition("\n\n")[0].split())
        self.rule = Rule(
            custom_code(self.named),
            summary or f"The Python function {self._name}.",
            self._check,
            cues=cues,
            level=level,
            remedy=Remedy(Wording({"en": guidance})) if guidance else None,
            hold=lambda profile, asked_if_ai: Hold(characters=held),
            needs_whole="" if held else "Its `hold_back` is 0.",
        )

    def problem(self, message: str) -> Problem:
        code = getattr(inspect.unwrap(self._function), "__code__", None)
        file, line = (code.co_filename, code.co_firstlineno) if code else ("rules", None)
        return Problem(file, line, f"{self._name}: {message}")

    def _check(self, subject: Subject) -> list[Fault]:
        text = subject.scan.text
        if not subject.answers_truthfully:
            return self._faults(text, subject)
        # What it also says of the truthful words alone is no fault of the others.
        try:
            of_the_answer = {each.message for each in self._faults(_NOT_BLANKED.sub(" ", text), subject)}
        except RuleFailedError:
            if subject.is_only_an_answer:
                return []
            of_the_answer = set()
        return [each for each in self._faults(text, subject) if each.message not in of_the_answer]

    def _faults(self, text: str, subject: Subject) -> list[Fault]:
        try:
            arguments = (text, subject.conversation.resolved_context()) if self._takes_context else (text,)
            return list(_read_result(self._function(*arguments), text, subject))
        except _UnreadableResultError as error:
            raise RuleFailedError(f"the rule {self._name} returned {error}") from None
        except (Exception, SystemExit) as error:
            # Only its type and place: the message may quote the bubble.
            kind, frames = type(error).__name__, traceback.extract_tb(error.__traceback__)
            place = " > ".join(
                f"{frame.filename}:{frame.lineno}" for frame in frames[1:6] if frame.filename != __file__
            )
            if (kind, place) not in self._logged:
                self._logged.add((kind, place))
                log.error("the rule %s raised %s at %s", self._name, kind, place)
            raise RuleFailedError(f"the rule {self._name} raised {kind}") from None


def _takes_context(function: object) -> bool:
    if not callable(function) or inspect.isclass(function):
        raise ValueError(f"a rule is a function, got {shown(function)}")
    if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
        raise ValueError("a rule cannot be async: it runs within the check of a bubble")
    parameters = inspect.signature(function).parameters.values()
    positional = [each for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    wants_context = any(each.default is each.empty or each.name == "context" for each in positional[1:2])
    try:
        inspect.signature(function).bind(*range(1 + wants_context))
    except TypeError:
        raise ValueError("a rule takes (text) or (text, context)") from None
    return wants_context


def _read_result(result: object, text: str, subject: Subject) -> Iterator[Fault]:
    is_one = isinstance(result, str | Mapping) or (
        isinstance(result, tuple) and bool(result) and isinstance(result[0], int)
    )
    for item in result if isinstance(result, Iterable) and not is_one else [result]:
        match item:
            case None | False | "":
                continue
            case str():
                start, end, message = 0, len(text), item
            case re.Match():
                start, end, message = *item.span(), ""
            case (int(start), int(end), str(message)):
                pass
            case _:
                raise _UnreadableResultError(
                    f"a {type(item).__name__}, not a message, a match or (start, end, message)"
                )
        if not 0 <= start <= end <= len(text):
            raise _UnreadableResultError("a span outside the text")
        message = message[:_LONGEST_MESSAGE].encode(errors="replace").decode()
        yield Fault(start, end, message) if message else subject.fault(start, end, BROKEN)


def functions_of(source: ModuleSource) -> list[RuleFunction]:
    """Runs a module, and returns its `RULES`, or else every public function that it defines. Raises ConfigError."""
    # Run from the bytes that the revision names, not through the import system, whose cache can be stale.
    module = ModuleType(source.name)
    module.__file__ = source.path
    module.__package__ = source.name if source.path.endswith("__init__.py") else source.name.rpartition(".")[0]
    if source.path.endswith("__init__.py"):
        module.__path__ = [source.path.removesuffix("__init__.py")]
    sys.modules[source.name] = module
    try:
        exec(compile(source.data, source.path, "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        raise ConfigError([Problem(error.filename or source.path, error.lineno, f"not Python: {error.msg}")]) from None
    except (Exception, SystemExit) as error:
        lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == source.path]
        problem = Problem(source.path, lines[-1] if lines else None, f"{type(error).__name__}: {error}")
        raise ConfigError([problem]) from None
    public = [
        value
        for name, value in vars(module).items()
        if name[0] != "_" and inspect.isfunction(inspect.unwrap(value)) and value.__module__ == source.name
    ]
    functions = getattr(module, "RULES", public)
    if not isinstance(functions, list | tuple) or not functions:
        raise ConfigError([Problem(source.path, None, "holds no rule: define a public function, or a list RULES")])
    return list(functions)
