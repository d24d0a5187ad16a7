"""The words of the notes, and the fallback phrase. A caller may replace each one."""

from collections.abc import Mapping, Sequence

from replycheck.model import limits
from replycheck.model.errors import FieldError, suggest
from replycheck.model.wording import Wording

LABELS = {
    "link_only_reply": Wording(
        "Sorry, I don't have a link for that.",
        "Je n'ai malheureusement pas de lien pour ça.",
        "К сожалению, такой ссылки у меня нет.",
    ),
    "foreign_words": Wording("Foreign words", "Mots étrangers", "Иностранные слова"),
    "unknown_links": Wording("Unknown links", "Liens inconnus", "Неизвестные ссылки"),
    "before": Wording("Before", "Avant", "Было"),
    "after": Wording("Left", "Reste", "Осталось"),
    "rewritten": Wording("rewritten", "texte réécrit", "текст переписан"),
    "too_long": Wording("rewrite refused, too long", "réécriture refusée, trop longue", "правка отклонена: длинная"),
    "too_short": Wording("rewrite refused, too short", "réécriture refusée, trop courte", "правка отклонена: короткая"),
    "new_fault": Wording(
        "rewrite refused, it has a new fault",
        "réécriture refusée, elle ajoute une faute",
        "правка отклонена: в ней новая ошибка",
    ),
    "lost_content": Wording(
        "rewrite refused, it leaves out what must stay",
        "réécriture refusée, elle omet ce qui doit rester",
        "правка отклонена: пропало то, что должно остаться",
    ),
    "no_better": Wording(
        "rewrite refused, no better", "réécriture refusée, pas meilleure", "правка отклонена: не стало лучше"
    ),
    "llm_off": Wording("no model is set", "aucun modèle configuré", "модель не настроена"),
    "llm_failed": Wording("the model failed", "le modèle a échoué", "сбой модели"),
    "letters_restored": Wording("look-alike letters put back", "lettres sosies remplacées", "похожие буквы заменены"),
    "links_cut": Wording("links cut out", "liens retirés", "ссылки вырезаны"),
    "fallback_used": Wording(
        "the reply was only a link, so the fallback phrase replaces it",
        "la réponse n'était qu'un lien, la phrase de secours la remplace",
        "в ответе была только ссылка, вместо неё запасная фраза",
    ),
}
_LONGEST_LABEL = 1_000


class Labels:
    def __init__(self, language: str, overrides: Mapping[str, str]) -> None:
        for name, text in overrides.items():
            if name not in LABELS:
                raise FieldError(("labels", name[:80]), f"unknown label; {suggest(name, LABELS)}")
            if not text.strip():
                raise FieldError(("labels", name), "is blank")
            limits.require_at_most(len(text), _LONGEST_LABEL, f"characters in labels.{name}")
        self._language = language
        self._overrides = overrides

    def __getitem__(self, name: str) -> str:
        return self._overrides.get(name) or LABELS[name].say(self._language)

    def note(self, title: str, steps: Sequence[str], before: int, after: int) -> str:
        colon, semicolon = (" : ", " ; ") if self._language == "fr" else (": ", "; ")
        result = semicolon.join(self[step] for step in steps)
        return f"{self[title]}{colon}{result}. {self['before']}{colon}{before}. {self['after']}{colon}{after}."
