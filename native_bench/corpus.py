"""Chat messages and banword lists to measure on."""

import json
import random
import re
from pathlib import Path

Corpus = dict[str, list[str]]  # by language

# A message is one pick from each slot. An empty pick leaves the slot out.
_SLOTS = {
    "fr": (
        "|||Coucou !|Ah oui,|Bon,|Franchement,|Haha,|D'accord,|Écoute,|Désolée,|Trop bien !|Alors,",
        "j'ai prévu de|je préfère|on pourrait|ma sœur veut|j'aimerais bien|il faudrait|tu devrais|je vais",
        "passer au salon|essayer la nouvelle couleur|réserver un créneau|visiter le marché|préparer des crêpes"
        "|repeindre l'entrée|changer de coupe|courir au bord du Rhône|appeler ma grand-mère|finir ce roman",
        "demain matin|cet après-midi|samedi vers 10 h|après le déjeuner|pendant les congés|dès qu'il fera beau",
        ".|.|!|, ça te dit ?|, et toi ?| 😊|, si c'est possible.|, mais rien n'est sûr.|. Tu en penses quoi ?",
    ),
    "en": (
        "|||Hey!|Oh nice,|Well,|Honestly,|Haha,|Okay,|Listen,|Sorry,|That's great!|So,",
        "I'm planning to|I'd rather|we could|my sister wants to|I would love to|you should|I might|let's",
        "drop by the salon|try the new colour|book an early slot|walk around the market|bake some bread"
        "|repaint the hallway|get a shorter cut|run along the canal|call my grandmother|finish that novel",
        "tomorrow morning|this afternoon|on Saturday at 10|right after lunch|over the holidays|once it's sunny",
        ".|.|!|, does that work?|, what about you?| 😊|, if that's possible.|, but who knows.|. What do you think?",
    ),
    "ru": (
        "|||Привет!|Ого,|Ну,|Честно говоря,|Хаха,|Хорошо,|Слушай,|Извини,|Здорово!|Итак,",
        "я собираюсь|мне удобнее|можно|сестра хочет|я бы хотела|стоит|тебе надо|давай попробуем",
        "зайти в салон|выбрать новый цвет|записаться пораньше|погулять по рынку|испечь пирог|покрасить прихожую"
        "|подстричься покороче|пробежаться вдоль реки|позвонить бабушке|дочитать этот роман",
        "завтра утром|сегодня днём|в субботу к 10|сразу после обеда|на праздниках|когда потеплеет",
        ".|.|!|, тебе подходит?|, а ты?| 😊|, если получится.|, но это не точно.|. Что думаешь?",
    ),
}


def built_in(per_language: int = 2000) -> Corpus:
    chance = random.Random(1)
    corpus = {}
    for language, slots in _SLOTS.items():
        messages: dict[str, None] = {}
        while len(messages) < per_language:
            *words, ending = (chance.choice(slot.split("|")) for slot in slots)
            messages[" ".join(words).strip() + ending] = None
        corpus[language] = list(messages)
    return corpus


def from_folder(folder: Path) -> Corpus:
    """LANGUAGE.jsonl files, whose rows have a `text` or a `dialogue` of pairs."""
    corpus = {}
    for path in sorted(folder.glob("*.jsonl")):
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
        texts = [text for row in rows for pair in row.get("dialogue") or [[row["text"]]] for text in pair]
        corpus[path.stem] = [text for text in dict.fromkeys(texts) if text.strip()]
    if not corpus:
        raise SystemExit(f"{folder} holds no LANGUAGE.jsonl file")
    return corpus


def terms(corpus: Corpus, count: int, seed: int = 2) -> list[str]:
    """Made-up words that start like the corpus's own, so that the automata are really walked.

    One in ten is a phrase, 4% are `word*` and 1% `*word*`. Each holds a pair of letters that no real word
    does, so the only hits are the planted ones.
    """
    chance = random.Random(seed)
    words = sorted({word for texts in corpus.values() for text in texts for word in re.findall(r"[^\W\d_]{3,}", text)})
    found: dict[str, None] = {}
    while len(found) < count:
        word = chance.choice(words).lower()
        letters, odd = ("абвгдежзиклмнопрстуя", "щф") if re.match("[а-яё]", word) else ("abcdefgilmnoprstuv", "qx")
        term = word[: chance.randint(2, 5)] + "".join(chance.sample(letters, chance.randint(2, 4))) + odd
        kind = chance.random()
        shape = (
            "{other} {term}" if kind < 0.1 else "{term}*" if kind < 0.14 else "*{term}*" if kind < 0.15 else "{term}"
        )
        found[shape.format(term=term, other=chance.choice(words).lower())] = None
    return list(found)
