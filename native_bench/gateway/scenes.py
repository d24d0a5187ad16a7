"""What the upstream does in one call, and what its caller must then get. The crowd and the soak both play them."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

import httpx

from native_bench.gateway.calls import Received, complete
from native_bench.upstream import Answer, Draft, Raw, Request
from replycheck.core.rules.unknown_link import NO_LINK

KINDS = {"written": 8, "mended": 2, "rewritten": 3, "patched": 2, "refused": 1, "broken": 1, "left": 3}  # By weight.

_SENTENCES = {
    "en": ("Thanks for the number {}.", "I am glad to help.", "What do you need?", "Have a look at {} first."),
    "fr": ("Merci pour le numéro {}.", "Je suis là pour aider.", "Que faut-il faire ?", "Tout est sur {} en ligne."),
    "ru": ("Спасибо за номер {}.", "Я с радостью помогу.", "Что нужно сделать?", "Всё есть на {} в сети."),
}
_RATE_LIMIT = Raw(429, {"error": {"message": "Slow down.", "code": "rate_limit_exceeded"}})


@dataclass
class Scene:
    kind: str
    language: str  # It is also the persona's name.
    marker: str  # These digits are in the question and in the reply, and in no other call.
    link: str  # The model invents it.
    is_streamed: bool
    pause: float = 0.0
    drafts: int = 0

    def _sentences(self, *, is_faulty: bool = False) -> list[str]:
        first, second, last, invention = _SENTENCES[self.language]
        return [first.format(self.marker), invention.format(self.link) if is_faulty else second, last]

    def answer(self) -> Answer:
        self.drafts += 1
        is_faulty = self.kind == "patched" or (self.kind == "rewritten" and self.drafts == 1)
        first, second, last = self._sentences(is_faulty=is_faulty)
        match self.kind:
            case "refused":
                return _RATE_LIMIT
            case "broken" | "left":
                breaks = "reset" if self.kind == "broken" else "hang"
                return Draft(f"{first} {second[:-3]}", pause=self.pause, breaks=breaks)
            case "mended":
                second = f"**{second[:-1]}**."
        return Draft(f"{first} {second} {last}", pause=self.pause)

    def is_right(self, received: Received | None) -> bool:
        first, second, last = self._sentences()
        if received is None:
            return self.kind == "left" and not self.is_streamed
        got = received.status, received.pieces, received.error, received.is_complete
        match self.kind:
            case "refused":
                return got == (429, [], "rate_limit_exceeded", False)
            case "broken":
                return got == (*((200, [first]) if self.is_streamed else (502, [])), "upstream_error", False)
            case "left":
                return got == (200, [first], "", False)
            case "patched":
                second = NO_LINK.say(self.language)
        pieces = [first, f" {second}", f" {last}"]
        return got == (200, pieces if self.is_streamed else ["".join(pieces)], "", True)


class Stage:
    """The upstream's script. A request names its scene as its model."""

    def __init__(self) -> None:
        self._scenes: dict[str, Scene] = {}

    def __call__(self, request: Request) -> Answer:
        scene = self._scenes.get(request.json["model"])
        return scene.answer() if scene else Raw(410)  # Its caller has already left.

    async def play(self, scene: Scene, http: httpx.AsyncClient, url: str) -> Received | None:
        """It gives None for a caller who left before any answer."""
        messages = [{"role": "user", "content": scene.marker}]
        body = {"model": scene.marker, "messages": messages, "stream": scene.is_streamed}
        leaves = scene.kind == "left"
        self._scenes[scene.marker] = scene
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(0.5 if leaves and not scene.is_streamed else None):
                    return await complete(http, f"{url}/personas/{scene.language}/v1", body, leaves=leaves)
            return None
        finally:
            del self._scenes[scene.marker]
