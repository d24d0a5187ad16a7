"""Agents' replies, each with the `messages` that it was written after."""

import json
import random
import string
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from replycheck.core.model.context import ContextFields

Messages = list[dict[str, Any]]  # They are in OpenAI's chat format.


class Exchange(NamedTuple):
    context: ContextFields
    reply: str


class Traffic(NamedTuple):
    name: str
    language: str
    dialogues: list[Messages]

    def exchanges(self) -> Iterator[Exchange]:
        """In the order of each dialogue. A dialogue's texts are new objects, which its turns then share."""
        for messages in json.loads(json.dumps(self.dialogues)):
            for index, message in enumerate(messages):
                if message["role"] == "assistant" and (message.get("content") or "").strip():
                    context = ContextFields(persona_id=f"support-{self.language}", messages=messages[:index])
                    yield Exchange(context | {"calls_follow": bool(message.get("tool_calls"))}, message["content"])


def is_in(folder: Path) -> bool:
    return any(folder.glob("*/dialogues.jsonl"))


def from_folder(folder: Path) -> list[Traffic]:
    """Each set has dialogues.jsonl, and may have instructions.txt. Sets whose names start alike are pooled."""
    pooled: dict[str, Traffic] = {}
    files = sorted(folder.glob("*/dialogues.jsonl"))
    families = [file.parent.name.partition("-")[0] for file in files]
    for file, family in zip(files, families, strict=True):
        name = family if families.count(family) > 1 else file.parent.name
        shared = file.with_name("instructions.txt")
        prompt = [_said("system", shared.read_text(encoding="utf-8-sig"))] if shared.exists() else []
        for line in filter(str.strip, file.read_text(encoding="utf-8-sig").split("\n")):
            row = json.loads(line)
            messages = row["messages"] if row["messages"][0]["role"] == "system" else prompt + row["messages"]
            pooled.setdefault(name, Traffic(name, row["language"], [])).dialogues.append(messages)
    return list(pooled.values())


def _said(role: str, text: str) -> dict[str, Any]:
    return {"role": role, "content": text}


def called(name: str, arguments: object, result: object, call_id: str) -> Messages:
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    answer = {"role": "tool", "tool_call_id": call_id, "content": json.dumps(result)}
    return [{"role": "assistant", "content": None, "tool_calls": [call]}, answer]


_THINGS = "desk lamp|office chair|bookshelf|coffee table|wool rug|floor mirror|kitchen stool|linen curtain".split("|")
_TOPICS = "returns|exchanges|deliveries|gift cards|assembly|damaged goods|price matching|large orders".split("|")
_RULES = (
    "Before you change anything about {0}, you must list the details and wait for the customer to confirm them. "
    "Never give an opinion on {0}, and do not mention a procedure that the tools did not return. "
    "Requests about {0} are accepted for {1} days, and each further item costs ${2} to handle. "
    "A member of the gold tier pays nothing for {0}, while others pay the usual fee at the time of the request. "
    "If a request about {0} is outside these rules, transfer the customer to a colleague and summarise the case.\n\n"
)


_WORKS = "Замена масла|Замена колодок|Диагностика подвески|Развал-схождение|Замена ремня|Покраска двери".split("|")
_MANNERS = (
    "Если клиент спрашивает про услугу «{0}», уточни марку и год выпуска машины, а потом назови цену из прайс-листа. "
    "Никогда не обещай скидку на эту работу и не называй срок, пока мастер не осмотрел автомобиль.\n"
)


def built_in(count: int = 60) -> list[Traffic]:
    """They are like real ones in their sizes: a shop with tools and JSON results, and a garage with a price list."""
    chance = random.Random(5)
    rules = "".join(_RULES.format(topic, chance.randint(10, 60), chance.randint(5, 50)) for topic in _TOPICS)
    prices = {work: [100 * chance.randint(8, 90) for _ in range(3)] for work in _WORKS}
    table = "".join(f"{work},{','.join(map(str, each))}\n" for work, each in prices.items())
    garage = (
        "Ты консультант автосервиса. Сегодня вторник, 9 марта 2027 года. Мы работаем каждый день с 9:00 до 20:00.\n"
        f"{''.join(map(_MANNERS.format, _WORKS * 4))}\nУслуга,Цена 1 класс,Цена 2 класс,Цена 3 класс\n{table}"
    )
    return [
        Traffic(
            "shop", "en", [[_said("system", f"# Support policy\n\n{rules}"), *_shop(chance)] for _ in range(count)]
        ),
        Traffic("garage", "ru", [[_said("system", garage), *_garage(chance, prices)] for _ in range(count)]),
    ]


def _shop(chance: random.Random) -> Messages:
    user = f"user_{chance.randint(1000, 9999)}"
    messages = [
        _said("user", f"Hi! I need help with {chance.choice(_TOPICS)} for something that I ordered last week."),
        _said("assistant", "I can help with that. Could you give me your user ID and the number of the order, please?"),
    ]
    for topic in chance.sample(_TOPICS, 3):
        order = "W" + "".join(chance.choices(string.digits, k=7))
        items = [
            {"name": name, "price": chance.randint(20, 400), "delivery": f"2026-05-{chance.randint(10, 28)}"}
            for name in chance.sample(_THINGS, chance.randint(2, 4))
        ]
        listed = "".join(
            f"{place}. **{each['name'].title()}**\n   - Price: ${each['price']}\n   - Delivery: {each['delivery']}\n"
            for place, each in enumerate(items, 1)
        )
        total, thing = sum(int(str(each["price"])) for each in items), items[0]["name"]
        record = {"order_id": order, "user_id": user, "email": f"{user}@example.com", "items": items, "status": "paid"}
        messages += [
            _said("user", f"My ID is {user}, and my question about {topic} is for order {order}. What is in it?"),
            *called("get_order", {"order_id": order}, record, f"get-{order}"),
            _said(
                "assistant",
                f"Thank you, I have found it. Order {order} holds these items:\n\n{listed}\nThe total is ${total}. "
                f"Before I change anything, please tell me which of them your question about {topic} is for, and "
                "which payment method you would like to use for any difference in price.",
            ),
            _said("user", f"The {thing}, please. Go ahead, and use the card that I paid with."),
            *called("update_order", {"order_id": order}, record | {"status": "changed"}, f"update-{order}"),
            _said(
                "assistant",
                f"I have updated order {order}, and your request about {topic} for the {thing} is recorded. It usually "
                f"takes {chance.randint(2, 9)} working days. Is there anything else that I can help you with today?",
            ),
        ]
    return messages


def _garage(chance: random.Random, prices: dict[str, list[int]]) -> Messages:
    messages, size = [], chance.randrange(3)
    for first, second in zip(*[iter(chance.sample(_WORKS, 6))] * 2, strict=True):
        one, other = prices[first][size], prices[second][size]
        year, hour = chance.randint(2005, 2025), chance.randint(10, 18)
        messages += [
            _said("user", f"Машина {year} года. Нужны две работы: {first.lower()} и {second.lower()}. Сколько выйдет?"),
            _said(
                "assistant",
                f"Для автомобиля {year} года стоимость работ будет такой:\n\n- **{first}**: {one} руб.\n"
                f"- **{second}**: {other} руб.\n\nИтого {one + other} руб. "
                "Запчасти в эту сумму не входят, а точную цену мастер назовёт после осмотра, потому что она зависит от "
                f"состояния деталей. Вам удобно подъехать завтра к {hour}:00, или лучше выбрать другой день?",
            ),
        ]
    return messages
