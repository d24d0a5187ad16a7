"""From the bytes of a folder to a valid configuration, or to every problem with its file and line."""

import collections
import tomllib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple, TypeVar, get_type_hints

from replycheck.core.config import folder, toml_files
from replycheck.core.config.decoding import UndecodableError, decode
from replycheck.core.config.lint import lint
from replycheck.core.config.user_rules import UserRule
from replycheck.core.model import schema
from replycheck.core.model.codes import ASKED_IF_AI, Code, custom_code, require_known
from replycheck.core.model.errors import ConfigError, FieldError, Problem, shown, suggest
from replycheck.core.model.persona import Persona, extended
from replycheck.core.model.rubric import Rubric
from replycheck.core.model.rule_file import RuleFile
from replycheck.core.model.settings import Settings
from replycheck.core.text import Counter, LineSet, Scan
from replycheck.core.text.banwords import BanwordIndex, Entry, parse_line
from replycheck.core.text.tables import own_scripts
from replycheck.core.text.typed_lines import numbered_lines

T = TypeVar("T")

_MAX_PROBLEMS_PER_FILE = 20
_MAX_ANCESTORS = 20
_NAMING = "settings.toml, NAME.banwords.txt, NAME.persona.toml, NAME.rubric.toml or NAME.rule.toml"
_IN_SHADOW = "shadow = true: faults are only reported, and replies are sent as they were written"


class BanwordSet(NamedTuple):
    file: str
    data: bytes
    entries: list[Entry]
    size: int  # distinct lines that are not comments
    allow_lines: list[tuple[int, str]]  # each with its number
    warnings: tuple[Problem, ...]


@dataclass(frozen=True)
class Config:
    revision: str
    settings: Settings
    personas: Mapping[str, Persona]
    banword_sets: Mapping[str, BanwordSet]
    rubrics: Mapping[str, Rubric]
    rules: Mapping[Code, UserRule]
    warnings: tuple[Problem, ...]
    parents: Mapping[str, str]  # It has the persona that each persona extends.

    def rules_not_for(self, name: str) -> list[Code]:
        """The rules whose `personas` name neither this persona nor one that it extends."""
        lineage = set()
        while name:
            lineage.add(name)
            name = self.parents.get(name, "")
        return [
            code for code, each in self.rules.items() if each.keys.personas and lineage.isdisjoint(each.keys.personas)
        ]

    @property
    def personas_in_shadow(self) -> list[str]:
        """Those that are in shadow mode, by their own key or else by the settings."""
        usual = self.settings.shadow
        return [name for name, each in self.personas.items() if (usual if each.shadow is None else each.shadow)]

    def with_aliases(self, aliases: Mapping[Code, Code]) -> "Config":
        """What the folder states for a key of `aliases` then holds for its value too, unless that has its own."""

        def copied(stated: Mapping[Code, T]) -> dict[Code, T]:
            return {aliases[code]: value for code, value in stated.items() if code in aliases} | dict(stated)

        settings, llm = self.settings, self.settings.llm
        llm = replace(llm, shadow_codes=tuple(copied(dict.fromkeys(llm.shadow_codes))))
        return replace(
            self,
            settings=replace(settings, codes=copied(settings.codes), thresholds=copied(settings.thresholds), llm=llm),
            personas={name: replace(each, codes=copied(each.codes)) for name, each in self.personas.items()},
            rubrics={name: replace(each, codes=copied(each.codes)) for name, each in self.rubrics.items()},
        )


def parse_config(contents: folder.Contents, codes: Collection[Code], previous: Config | None = None) -> Config:
    """The configuration of a folder. Raises ConfigError. `codes` are those of the rules that the folder does not hold.

    The banword sets of `previous` are reused where their file is unchanged.
    """
    parser = _Parser(contents)
    known_sets = previous.banword_sets if previous else {}
    sets = {name: parser.banwords(name, file, known_sets.get(name)) for name, file in parser.named(folder.BANWORDS)}
    rule_files = parser.rule_files()
    rules = {code: rule for code, file in rule_files.items() if (rule := parser.rule(code, file))}
    codes = {*codes, *rule_files}
    settings = Settings()
    for _, file in parser.named(folder.SETTINGS):
        settings = parser.toml(file, Settings, lambda each: _check_settings(each, codes)) or settings
        parser.warnings += [Problem(file, None, caution) for caution in _cautions(settings)]
    persona_files = dict(parser.named(folder.PERSONA))
    personas = parser.personas(persona_files, lambda persona: _check_persona(persona, sets, codes))
    rubrics = {
        name: rubric
        for name, file in parser.named(folder.RUBRIC)
        if (rubric := parser.toml(file, Rubric, lambda rubric: _check_rubric(rubric, codes)))
    }
    for rule in rules.values():
        unknown = (name for name in rule.keys.personas or () if name not in persona_files)
        parser.problems += [
            rule.problem("personas", name, f"is no persona; {suggest(name, persona_files)}")
            for name in islice(unknown, _MAX_PROBLEMS_PER_FILE)
        ]
    for name, persona in personas.items():
        parser.warnings += [Problem(persona_files[name], None, caution) for caution in _persona_cautions(persona)]
    parser.warnings += _unscoped(personas, persona_files, sets)
    if parser.problems:
        raise ConfigError(parser.problems)
    return Config(contents.revision, settings, personas, sets, rubrics, rules, tuple(parser.warnings), parser.parents)


def parse_settings(contents: folder.Contents) -> Settings:
    """The settings alone, so their codes are not checked. Raises ConfigError."""
    parser = _Parser(contents)
    read = [parser.toml(file, Settings, lambda _: None) for _, file in parser.named(folder.SETTINGS)]
    if parser.problems:
        raise ConfigError(parser.problems)
    return next(filter(None, read), Settings())


def forbidden_entries(rubric: Rubric) -> list[Entry]:
    """The forbidden entries as they are written. Raises FieldError for a line that cannot work."""
    entries: list[Entry] = []
    for line in rubric.forbidden:
        try:
            entries += parse_line(line, "")
        except ValueError as error:
            raise FieldError("forbidden", f"{shown(line)}: {error}") from None
    return entries


def forbidden_words(entries: Iterable[Entry]) -> BanwordIndex:
    """The forbidden words of a rubric, compiled. Raises FieldError."""
    try:
        return BanwordIndex(entries)
    except ValueError as error:
        raise FieldError("forbidden", str(error)) from None


def _check_rubric(rubric: Rubric, codes: Collection[Code]) -> None:
    forbidden_words(forbidden_entries(rubric))
    require_known(rubric.codes, codes, "codes")


def _check_settings(settings: Settings, codes: Collection[Code]) -> None:
    require_known(settings.codes, codes, "codes")
    require_known(settings.thresholds, {*codes, ASKED_IF_AI}, "thresholds")
    require_known(settings.llm.shadow_codes, codes, "llm", "shadow_codes")


def _check_persona(persona: Persona, sets: Mapping[str, BanwordSet], codes: Collection[Code]) -> None:
    own_scripts(persona)
    require_known(persona.codes, codes, "codes")
    for name in persona.banword_sets:
        if name not in sets:
            raise FieldError("banword_sets", f"no banword set {shown(name)}; {suggest(name, sets)}")
    for key in ("extra_interjections", "extra_abbreviations"):
        for phrase in getattr(persona, key):
            if not Scan(phrase).count(Counter.WORDS):
                raise FieldError(key, f"{shown(phrase)} holds no word to count")


def _unscoped(personas: Mapping[str, Persona], files: Mapping[str, str], sets: Collection[str]) -> list[Problem]:
    scoped = [name for name, persona in personas.items() if persona.banword_sets]
    if not scoped or len(sets) < 2:
        return []
    advice = f"names no banword_sets, though {scoped[0]} does, so every set applies to it; list the ones that it needs"
    return [Problem(files[name], None, advice) for name in personas if name not in scoped]


def _cautions(settings: Settings) -> list[str]:
    cautions = []
    if not settings.enable:
        cautions.append("enable = false: every reply passes unchecked")
    elif settings.shadow:
        cautions.append(_IN_SHADOW)
    if bool(settings.llm.base_url) != bool(settings.llm.model):
        cautions.append("[llm] needs both base_url and model; the judge is off")
    return cautions


def _persona_cautions(persona: Persona) -> Iterator[str]:
    if persona.shadow:
        yield _IN_SHADOW
    for key in ("emoji", "question", "interjection", "abbreviation"):
        quota = getattr(persona, key)
        if quota.per_window is not None and (quota.per_message or 0) > quota.per_window:
            yield (
                f"{key}.per_message = {quota.per_message} has no effect, since per_window allows only "
                f"{quota.per_window}; lower the first or raise the second"
            )


def _explain(error: FieldError, kind: type) -> str:
    """The message for an error. In TOML, a key that is added at the end of a file falls into the last table."""
    is_astray = error.problem.startswith("unknown key") or error.path[:1] == ("codes",)
    # Under [codes], BANWORDS is a slip for the code.
    if len(error.path) > 1 and is_astray and error.path[-1].lower() in get_type_hints(kind).keys() - {"banwords"}:
        return f"{'.'.join(error.path)}: unknown key here; move it above the first [table]"
    return str(error)


class _Parser:
    def __init__(self, contents: folder.Contents) -> None:
        self._files = contents.files
        self.problems: list[Problem] = []
        self.parents: dict[str, str] = {}
        self.warnings = [Problem(name, None, f"ignored; a file is named {_NAMING}") for name in contents.misnamed]

    def named(self, kind: str) -> list[tuple[str, str]]:
        """The NAME and the file name of each file of one kind."""
        found: dict[str, str] = {}
        for file in self._files:
            name, file_kind = folder.split_name(file) or ("", "")
            if file_kind == kind and found.setdefault(name, file) != file:
                self.problems.append(Problem(file, None, f"has the same name as {found[name]}; keep one"))
        return list(found.items())

    def _text(self, file: str) -> str | None:
        try:
            text, warning = decode(self._files[file])
        except UndecodableError as error:
            self.problems.append(Problem(file, error.line, str(error)))
            return None
        if warning:
            self.warnings.append(Problem(file, None, warning))
        return text

    def toml(
        self,
        file: str,
        kind: type[T],
        check: Callable[[T], object],
        build: Callable[[dict[str, Any]], T | None] | None = None,
    ) -> T | None:
        if (text := self._text(file)) is None:
            return None
        try:
            keys = tomllib.loads(text)
            if (value := build(keys) if build else schema.build(kind, keys)) is not None:
                check(value)
        except tomllib.TOMLDecodeError as error:
            self.problems.append(toml_files.syntax_problem(file, text, error))
        except FieldError as error:
            self.problems.append(Problem(file, toml_files.line_of(text, error.path), _explain(error, kind)))
        except (RecursionError, ValueError):
            self.problems.append(Problem(file, None, "not valid TOML: a value is too deep or too long"))
        else:
            return value
        return None

    def personas(self, files: Mapping[str, str], check: Callable[[Persona], object]) -> dict[str, Persona]:
        read: dict[str, Persona | None] = {}

        def persona(name: str, children: tuple[str, ...] = ()) -> Persona | None:
            def build(keys: dict[str, Any]) -> Persona | None:
                if not (parent := keys.get("extends")) or not isinstance(parent, str):
                    return schema.build(Persona, keys)
                if parent not in files:
                    raise FieldError("extends", f"no persona {shown(parent)}; {suggest(parent, files)}")
                if parent in (line := (*children, name)):
                    raise FieldError("extends", f"goes round in a circle: {' > '.join((*line, parent))}")
                if len(line) > _MAX_ANCESTORS:
                    raise FieldError("extends", f"over {_MAX_ANCESTORS} personas extend each other in a row")
                self.parents[name] = parent
                base = persona(parent, line)  # if it is broken, that is its own problem
                return base and extended(base, keys)

            if name not in read:
                read[name] = self.toml(files[name], Persona, check, build)
            return read[name]

        return {name: each for name in files if (each := persona(name))}

    def rule_files(self) -> dict[Code, str]:
        files: dict[Code, str] = {}
        for name, file in self.named(folder.RULE):
            try:
                code = custom_code(Code.named(name))
            except ValueError as error:
                self.problems.append(Problem(file, None, f"its name is its code, and {error}"))
                continue
            if files.setdefault(code, file) != file:
                self.problems.append(Problem(file, None, f"has the same code as {files[code]}; keep one"))
        return files

    def rule(self, code: Code, file: str) -> UserRule | None:
        if (keys := self.toml(file, RuleFile, lambda _: None)) is None:
            return None
        rule = UserRule(file, decode(self._files[file]).text, keys)
        for line in keys.terms:
            if advice := lint(line):
                self.warnings.append(rule.problem("terms", line, advice))
        try:
            return rule.compiled(code.value)
        except ConfigError as error:
            self.problems += error.problems
            return None

    def banwords(self, name: str, file: str, known: BanwordSet | None) -> BanwordSet:
        if known and known.file == file and known.data == self._files[file]:
            self.warnings += known.warnings
            return known
        first_warning, first_problem = len(self.warnings), len(self.problems)
        distinct = LineSet()
        allowed: list[tuple[int, str]] = []
        linted: dict[str, list[tuple[int, str]]] = {}  # the first two lines for each advice
        alike = collections.Counter[str]()

        def parsed_lines() -> Iterator[Entry]:
            for number, line in numbered_lines(self._text(file) or ""):
                try:
                    parsed = [] if line in distinct else parse_line(line, name)
                except ValueError as error:
                    self.problems.append(Problem(file, number, f"{shown(line)}: {error}"))
                    if len(self.problems) - first_problem >= _MAX_PROBLEMS_PER_FILE:
                        return
                    continue
                if parsed:
                    distinct.add(line)
                    yield from parsed
                    if parsed[0].allowed:
                        allowed.append((number, line))
                    if advice := lint(line):
                        alike[advice] += 1
                        if alike[advice] <= 2:
                            linted.setdefault(advice, []).append((number, line))

        entries = list(parsed_lines())
        for advice, ((number, line), *others) in linted.items():
            more = f" (and {alike[advice] - 1:,} more like it, from line {others[0][0]})" if others else ""
            self.warnings.append(Problem(file, number, f"{shown(line)} {advice}{more}"))
        if len(self.problems) == first_problem and not entries:
            self.warnings.append(Problem(file, None, "holds no term, so it bans nothing"))
        return BanwordSet(
            file, self._files[file], entries, len(distinct), allowed, tuple(self.warnings[first_warning:])
        )
