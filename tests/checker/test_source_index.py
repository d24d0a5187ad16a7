"""A turn reads only the sources that are new in it, and each vouches for what its origin allows."""

import json

import pytest

from replycheck import Checker, ToolCall
from replycheck.core.context import readings
from replycheck.core.context.readings import Origin, ValueKind
from replycheck.core.text.cache import TEXT_CACHE, GenerationalCache


@pytest.fixture
def counted(monkeypatch):
    """A kind whose values are words, and the texts that it has read."""
    monkeypatch.setattr(readings, "VALUE_KINDS", [])
    texts = []

    def read(pieces):
        texts.append(pieces[0])
        return frozenset(word for piece in pieces for word in piece.split())

    return ValueKind(read), texts


def sources(**context):
    return Checker().turn(**context).conversation.sources


def test_a_later_turn_reads_only_its_new_source(counted):
    kind, texts = counted
    calls = [ToolCall("find", "{}", "first result")]
    assert not sources(instructions="Be kind.", tool_calls=calls).has(kind, "second")
    texts.clear()
    assert not sources(instructions="Be kind.", tool_calls=[*calls, ToolCall("find", "{}", "second")]).has(kind, "x")
    assert texts == ["second"]


def test_the_latest_result_is_read_first_and_no_other_once_it_has_the_value(counted):
    kind, texts = counted
    calls = [ToolCall("find", "{}", "older"), ToolCall("find", "{}", "newer")]
    assert sources(tool_calls=calls).has(kind, "newer", [Origin.RESULT])
    assert texts == ["newer"]


def test_a_turn_keeps_what_it_read_when_the_cache_forgets_it(counted):
    kind, texts = counted
    index = sources(known_texts=["a passage"])
    assert not index.has(kind, "other")
    TEXT_CACHE.clear()
    assert index.has(kind, "passage")
    assert texts.count("a passage") == 1


def test_a_large_result_stays_in_the_cache_with_all_that_was_read_from_it():
    rows = [{"id": f"W{70000 + n}", "name": f"lamp {n}", "price": n + 0.5} for n in range(4_000)]
    result = json.dumps(rows)
    assert len(result) > 200_000
    Checker().turn(tool_calls=[ToolCall("list", "{}", result)]).prepare()
    source = TEXT_CACHE.get(result)
    Checker().turn(tool_calls=[ToolCall("list", "{}", result)]).prepare()
    assert source is not None
    assert TEXT_CACHE.get(result) is source


@pytest.mark.parametrize(
    ("call", "codes"),
    [
        (ToolCall("fetch", "{}", "See https://shop.example.com/p/lamp"), []),
        (ToolCall("fetch", "{}", "Gone: https://shop.example.com/p/lamp", failed=True), ["UNKNOWN_LINK"]),
        (ToolCall("fetch", "{}", "Error: 404 for https://shop.example.com/p/lamp"), ["UNKNOWN_LINK"]),
        (ToolCall("fetch", '{"url": "https://shop.example.com/p/lamp"}'), ["UNKNOWN_LINK"]),
    ],
)
def test_only_a_call_that_went_well_vouches_for_a_link(call, codes):
    findings = Checker().turn(tool_calls=[call]).check("It is at https://shop.example.com/p/lamp")
    assert [each.code for each in findings] == codes


def test_an_entry_that_grows_counts_once():
    cache = GenerationalCache(20_000)
    cache.put("kept", 1, 100)
    for size in range(1_000, 8_000, 100):
        cache.put("growing", 2, size)
    assert (cache.get("kept"), cache.get("growing")) == (1, 2)
