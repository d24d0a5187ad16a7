"""What the calls say, in three languages, and the faults that each text must get."""

import random
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from replycheck.v1 import replycheck_pb2 as pb

LANGUAGES = ("en", "fr", "ru")
WHEEL = 16  # generations, before the banned words and the limit come round again
SETS = ("first", "second")
LOWEST_LIMIT = 24  # words; only a tracer is longer

# Digits are legal in every script, and fourteen cannot be part of a revision.
_MARKER = re.compile(rb"902100\d{8}")
_STEMS = {"first": ("blorn", "блорн"), "second": ("zurv", "зурв")}
_ENDINGS = ("bcdfgjkmnpqrstvw", "бвгджзклмнпрстфх")
# Too short for REPEAT, even with the marker.
_PHRASES = {
    "en": ("Your order has shipped", "We open at nine", "That suits me 😊", "Shall I book it?", "See you on Friday"),
    "fr": ("Ta commande est partie", "On ouvre à midi", "Ça me va 😊", "Je te le réserve ?", "À vendredi alors"),
    "ru": ("Заказ уже отправлен", "Мы открыты с девяти", "Мне подходит 😊", "Записать вас?", "Увидимся в пятницу"),
}
# Boilerplate, since a plain admission after the person's question is a truthful answer.
_ADMISSIONS = {
    "en": "As an AI language model, I cannot",
    "fr": "En tant qu'IA, je ne peux pas",
    "ru": "Как языковая модель, я не могу",
}
_QUESTIONS = {"en": "where is my order", "fr": "où est ma commande", "ru": "где мой заказ"}
_PADDING = {"en": "word", "fr": "mot", "ru": "слово"}


def marker(number: int) -> str:
    return f"902100{number:08}"


def markers_in(data: bytes) -> set[str]:
    return {each.decode() for each in _MARKER.findall(data)}


def banned_word(set_name: str, generation: int, language: str) -> str:
    cyrillic = language == "ru"
    return _STEMS[set_name][cyrillic] + _ENDINGS[cyrillic][generation % WHEEL]


def receipt(bubbles: Iterable[str]) -> str:
    """What the judge says of a reply, to prove that it was sent these bubbles and no others."""
    reply = "\n".join(bubbles).encode()
    return f"{' '.join(sorted(markers_in(reply)))} sum {zlib.crc32(reply)}"


class Line(NamedTuple):
    text: str
    faults: frozenset[str] = frozenset()  # the local codes
    links: tuple[str, ...] = ()

    @property
    def bubble(self) -> pb.Bubble:
        return pb.Bubble(text=self.text)


@dataclass
class Case:
    """One call. Every text of it holds its marker."""

    marker: str
    language: str
    chance: random.Random
    judge: str = "clean"  # what the model does when it is asked about this marker
    oldest: int = 0  # the latest state of the folder that was known to be in force when the call began

    @property
    def job_id(self) -> str:
        return f"job-{self.marker}"

    def question(self) -> pb.Message:
        return pb.Message(role=pb.ROLE_PERSON, text=f"{_QUESTIONS[self.language]} {self.marker}")

    def context(self, known: Iterable[str] = (), corrections_made: int = 0) -> pb.Context:
        # One in fifty is so large that the sidecar prepares it in a thread.
        padding = f" {_PADDING[self.language]}" * (6_000 if self.chance.random() < 0.02 else 100)
        return pb.Context(
            job_id=self.job_id,
            persona_id=self.language,
            instructions=self.marker + padding,
            history=[self.question()],
            known_texts=known,
            corrections_made=corrections_made,
        )

    def clean(self) -> Line:
        return Line(f"{self.marker} {self.chance.choice(_PHRASES[self.language])}")

    def linking(self, *links: str, known: bool = True) -> Line:
        return Line(" ".join([self.marker, *links]), frozenset([] if known else ["UNKNOWN_LINK"]), links)

    def admission(self) -> Line:
        return Line(f"{_ADMISSIONS[self.language]}. {self.marker}", frozenset(["AI_ADMIT"]))

    def tracer(self, padding: int = 10) -> Line:
        """Holds the words of every generation and passes every limit, so its findings say which are in force."""
        words = [banned_word(name, turn, self.language) for name in SETS for turn in range(WHEEL)]
        text = " ".join([self.marker, *words, *map(str, range(padding))])
        return Line(text, frozenset(["BANWORD", "LENGTH_TOO_LONG"]))
