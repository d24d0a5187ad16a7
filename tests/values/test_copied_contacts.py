"""A contact that is found as it is written is one that a full reading of the source would find too."""

import json
import random

from replycheck.core.context.sources import EMAILS, PHONES
from replycheck.core.entities import emails, phones

AROUND = [
    "",
    " ",
    "\n",
    '"',
    "(",
    ")",
    "+",
    "+33 ",
    "1 ",
    " 1",
    "-",
    ". ",
    ".",
    ",",
    "a",
    ".org",
    "ssh ",
    ":x",
    "ftp://",
]


def sources_with(value):
    chance = random.Random(2)
    for _ in range(1500):
        before, after = ("".join(chance.choices(AROUND, k=2)) for _ in range(2))
        text = before + value + after
        yield chance.choice([text, json.dumps({"note": text})])


def test_a_copied_number_is_in_the_index():
    copied = [text for text in sources_with("6125550147") if phones.has_number(f"\0{text}\0", "6125550147")]
    assert len(copied) > 100
    assert [text for text in copied if phones.Phone("", "6125550147") not in PHONES.of(text)] == []


def test_a_copied_address_is_in_the_index():
    copied = [text for text in sources_with("ann@shop.com") if emails.has_address(f"\0{text}\0", "ann@shop.com")]
    assert len(copied) > 100
    assert [text for text in copied if "ann@shop.com" not in EMAILS.of(text)] == []
