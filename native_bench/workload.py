"""The configuration, contexts and bubbles of every measure."""

import json
import random
import string
from pathlib import Path
from typing import NamedTuple

from native_bench import corpus as corpora
from native_bench.traffic import Traffic, built_in
from replycheck import Severity
from replycheck.core.model.context import ContextFields
from replycheck.core.rules import RULES

HISTORY_MESSAGES = 20
PLANTED_SHARE = 0.02

PERSONA = """
language = "{language}"
emoji = {{ per_message = 2, per_window = 6, window = 6 }}
question = {{ per_message = 2, per_window = 6, window = 6 }}
interjection = {{ per_message = 2, per_window = 6, window = 6 }}
abbreviation = {{ per_message = 2, per_window = 6, window = 6 }}
length = {{ min_words = 1, max_words = 5000 }}
"""
SUPPORT_PERSONA = 'language = "{}"\nchannel = "markdown"\ndisclosed = true\ncodes = {{ UNKNOWN_AMOUNT = "shadow" }}\n'
EVERY_CODE_ON = "[codes]\n" + "".join(
    f'{code} = "error"\n' for code, rule in RULES.items() if rule.level is Severity.SHADOW
)
PATTERNS = [
    line
    for number in range(5)
    for line in (
        rf"re:\bремисс{'абвгд'[number]}\w*",
        rf"re:\b\d{{{number + 7}}}\s?(€|\$)",
        rf"re:\bcode\s+{'vwxyz'[number]}\w{{4,}}\b",
        rf"re:(gratuit|free)\W+{'jkwxz'[number]}{{2}}",
    )
]
UNSEEN_PATTERNS = [r"\bPREFIX-\d{6}\b", r"\b[A-Z]{4,}\d{2}\b", r"#\d{5,}", r"(?i)\bPREFIX[ -]?\d+", r"\b[A-Z0-9]{8}\b"]
_RULE = (
    "You are the receptionist of salon {0}. Never offer a discount on service {0} unless the manager agrees. "
    "Service {0} costs {0}5 euros and is described at https://salon.example.com/services/{0}. "
)
INSTRUCTIONS = "".join(_RULE.format(number) for number in range(1, 20))[:2048]


class Sample(NamedTuple):
    language: str
    text: str
    has_banword: bool


class Workload:
    def __init__(self, corpus: corpora.Corpus, folder: Path, traffic: list[Traffic] | None = None) -> None:
        self.corpus = corpus
        self.traffic = traffic or built_in()
        self._folder = folder
        self.terms = corpora.terms(corpus, 10_000)
        chance = random.Random(3)
        self.samples = []
        for language, texts in corpus.items():
            for text in texts[HISTORY_MESSAGES:]:
                planted = chance.random() < PLANTED_SHARE
                term = chance.choice(self.terms).strip("*")
                self.samples.append(Sample(language, f"{text} {term}" if planted else text, planted))
        chance.shuffle(self.samples)

    def context(self, language: str) -> ContextFields:
        texts = self.corpus[language][:HISTORY_MESSAGES]
        history = [(("agent", "person")[index % 2], text) for index, text in enumerate(texts)]
        return {"persona_id": language, "instructions": INSTRUCTIONS, "history": history}

    def banwords(self, count: int, seed: int = 4) -> str:
        """The planted terms, and others up to `count`."""
        others = corpora.terms(self.corpus, count - len(self.terms), seed)
        return "\n".join([*self.terms, *others]) + "\n"

    def empty_folder(self, name: str) -> Path:
        (folder := self._folder / name).mkdir()
        return folder

    def config(self, name: str, banwords: str, settings: str = "", *, forms: bool = False) -> Path:
        """A config folder. Without `forms`, a line is one term, so that we and our peers search the same list."""
        folder = self._folder / name
        folder.mkdir(exist_ok=True)
        (folder / "all.banwords.txt").write_text(banwords, encoding="utf-8")
        settings += f"\n[banwords]\nforms = {json.dumps(forms)}\n{EVERY_CODE_ON}"
        (folder / "settings.toml").write_text(settings, encoding="utf-8")
        for language in {*self.corpus, *(each.language for each in self.traffic)}:
            (folder / f"support-{language}.persona.toml").write_text(SUPPORT_PERSONA.format(language), encoding="utf-8")
        for language in self.corpus:
            (folder / f"{language}.persona.toml").write_text(PERSONA.format(language=language), encoding="utf-8")
        return folder

    def with_rule_files(self, folder: Path, count: int) -> Path:
        """Lists of 20 terms, and patterns for reference numbers, by turns."""
        terms = corpora.terms(self.corpus, 20 * count, seed=9)
        for number in range(count):
            prefix = "".join(random.Random(number).choices(string.ascii_uppercase, k=3))
            pattern = UNSEEN_PATTERNS[number // 2 % len(UNSEEN_PATTERNS)].replace("PREFIX", prefix)
            listed = json.dumps(terms[number::count], ensure_ascii=False)
            text = f"kind = 'unseen'\npattern = '{pattern}'" if number % 2 else f"kind = 'terms'\nterms = {listed}"
            (folder / f"own-{number}.rule.toml").write_text(text, encoding="utf-8")
        return folder
