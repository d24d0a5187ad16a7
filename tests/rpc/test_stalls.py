"""Long requests give the answers of short ones, and leave the event loop free."""

import asyncio
import gc
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from time import thread_time

import pytest

from native_bench import hostile, stalls
from replycheck import Checker, local
from replycheck.client import AsyncClient
from replycheck.core.context.readings import Origin, source_of
from replycheck.core.model.context import Bubble, Context
from replycheck.core.model.errors import PreconditionError
from replycheck.core.model.lazy import cached_property
from replycheck.core.text.cache import TEXT_CACHE
from replycheck.core.text.lazy_regex import LAZY_PATTERNS
from replycheck.engine import offload
from replycheck.engine.engine import Engine
from replycheck.protocol.json_lines import json_line
from tests.support import codes, until

CASES = {
    "typed markers, echoed": 0.2,
    "unanswered media": 0.5,
    "admissions when asked": 0.15,
    "thousands of findings": 0.1,
    "an amend": 0.1,
    "a large inline persona": 0.3,
    "streamed in one piece": 0.1,
    "JSON, many messages": 0.1,
    "many tool calls of templates": 0.5,
    "later turns after a result of dates": 0.2,
    "Repair of every fault": 1,
    "questions as the person's message": 0.15,
}


async def test_no_hostile_request_holds_the_loop(tmp_path):
    async with stalls.strict_sidecar(tmp_path) as sidecar:
        assert all("re" in vars(pattern) for pattern in LAZY_PATTERNS)
        for name, scale in CASES.items():
            call = hostile.cases(scale)[name]()
            holds = []
            while len(holds) < 3 and min(holds, default=1e9) > stalls.LONGEST_HOLD_MS:  # the collector may strike once
                holds.append(await stalls.longest_hold_ms(sidecar, call))
            assert min(holds) <= stalls.LONGEST_HOLD_MS, name


async def test_only_a_context_with_much_that_is_unread_goes_to_a_thread(monkeypatch):
    in_a_thread, result = [], hostile.filled("amounts", 30_000)
    monkeypatch.setattr(offload, "_run_in_thread", lambda *work: in_a_thread.append(1) or asyncio.to_thread(*work))

    async def is_offloaded(**context):
        in_a_thread.clear()
        turn = await engine.turn(Context.of(**context))
        assert turn.check("It is $7.50, or $9,999.99.") == engine.checker.turn(**context).check(
            "It is $7.50, or $9,999.99."
        )
        return bool(in_a_thread)

    async with Engine(Checker()) as engine:
        TEXT_CACHE.clear()
        assert await is_offloaded(known_texts=[result])
        assert not await is_offloaded(known_texts=[result, "More"], history=[("person", "And now?")])
        assert await is_offloaded(known_texts=[result], history=[("person", result)])
        assert await is_offloaded(known_texts=[result], persona={"language": "ru"})
        assert await is_offloaded(instructions=result)
        TEXT_CACHE.clear()
        assert await is_offloaded(instructions=result)


def test_a_long_source_that_a_turn_holds_is_not_read_again():
    turn = Checker().turn(known_texts=[text := hostile.filled("ids", 30_000)])
    [held] = turn.conversation.sources.sources([Origin.KNOWN_TEXT])
    TEXT_CACHE.clear()
    assert source_of(text) is held


def test_a_blocking_validate_without_links_stays_in_its_thread(monkeypatch):
    with local.Client() as client, monkeypatch.context() as patched:
        patched.setattr(client._thread, "start", None)
        assert codes(client.validate("Hello {name}", deliver=True)) == ["SYS_LEAK"]
        assert not client.validate("Hello").findings


async def test_a_cancelled_amend_loses_no_bubble(config):
    async with local.AsyncClient(config) as client, client.review() as review:
        for number in range(4):
            assert (await review.bubble(hostile.filled("new words", 12_000, 3000 * number))).accepted
        session = review._review._session
        amending = asyncio.create_task(review.amend(known_texts=["A result"]))
        while not session._left:  # noqa: ASYNC110
            await asyncio.sleep(0)
        amending.cancel()
        await asyncio.wait([amending])
        with pytest.raises(PreconditionError, match="cancelled midway"):
            await review.bubble("Hello")
        assert not (await review.finish()).findings
        assert len(session.bubbles) == 4


def test_a_large_json_line_is_the_same_as_a_small_one():
    value = {"findings": [{"quote": f"é\u2028{n}", "span": [n, None], "empty": ""} for n in range(2_000)]}
    assert json_line(value, is_large=True) == json_line(value)


def cpu_seconds(work):
    work()
    started = thread_time()
    work()
    return thread_time() - started


def test_typed_markers_cost_the_same_whatever_the_history():
    typed = hostile.filled("markers", 10_000)
    short, long = (Checker().turn(history=[*[("person", "{a " * 150)] * n, ("person", typed)]) for n in (0, 1000))
    assert "SYS_LEAK" not in [each.code for each in long.check(typed)]
    assert cpu_seconds(lambda: long.check(typed)) < 10 * cpu_seconds(lambda: short.check(typed))


@pytest.mark.parametrize("shape", ["new words", "markers", "addresses", "links", "amounts", "phones"])
def test_a_large_context_leaves_the_collector_no_large_set_to_visit(shape):
    def large_sets():
        return [each for each in gc.get_objects() if isinstance(each, set | frozenset) and len(each) > 5_000]

    def prepared(text):
        turn = Checker().turn(history=[("person", f"why? {text}?")], known_texts=[text])
        turn.prepare()
        return turn

    prepared("a")
    before = large_sets()
    turn = prepared(hostile.filled(shape, 150_000))
    assert {*map(id, large_sets())} <= {*map(id, before)}
    assert not turn.check("Hello")


def test_a_marker_inside_a_typed_one_was_typed_too():
    turn = Checker().turn(history=[("person", "what is {{city}} or ${town}?")])
    assert [each.quote for each in turn.check("Use {city}, {town} or {village}") if each.code == "SYS_LEAK"] == [
        "{village}"
    ]


def test_media_descriptions_are_read_once():
    described = [("person", "", hostile.filled("new words", 300, 100 * n)) for n in range(1000)]
    few, many = Checker().turn(history=described[:1]), Checker().turn(history=described)
    assert [each.code for each in many.check(described[500][2])] == ["ALT_LEAK"]
    few_seconds, many_seconds = (cpu_seconds(lambda t=t: [t.check("Nice") for _ in range(50)]) for t in (few, many))
    assert many_seconds < 10 * few_seconds


def test_a_copy_that_runs_from_one_description_into_another_is_one_fault():
    turn = Checker().turn(history=[("person", "", "one two three four five six")])
    [found] = turn.check("one two three four five six seven", "two three four five six seven")
    assert found.quote == "one two three four five six seven"


async def test_long_bubbles_get_the_answers_of_short_ones(serve):
    sidecar, _ = await serve()
    clean = hostile.filled("new words", 12_000)
    async with AsyncClient(sidecar.addresses[0], timeout=20) as client:
        assert codes(await client.check_bubble(clean + "promo")) == ["BANWORD"]
        verdict = await client.validate(["promo", clean, "Hello", clean])
        assert [(each.code, each.bubble) for each in verdict.findings] == [("BANWORD", 0), ("REPEAT", 3)]
        async with client.review() as review:
            assert (await review.bubble(clean)).accepted
            assert codes(await review.bubble(clean)) == ["REPEAT"]


@pytest.mark.parametrize("lengths", [[], [1], [20_000] * 3, [10] * 100, [9_000, 1, 20_000, 5]])
def test_batches_hold_each_bubble_once_and_in_order(lengths):
    assert [place for batch in offload.batches([Bubble("a" * each) for each in lengths]) for place in batch] == [
        *range(len(lengths))
    ]


async def test_offloaded_work_ends_before_its_cancellation_and_restores_the_interval(serve):
    await serve()
    usual, begun, may_end, ended = sys.getswitchinterval(), threading.Event(), threading.Event(), []

    def work():
        begun.set()
        may_end.wait(20)
        ended.append(sys.getswitchinterval())

    task = asyncio.create_task(offload.run(work))
    await until(begun.is_set)
    task.cancel()
    await asyncio.sleep(0.02)
    assert not task.done()
    may_end.set()
    await asyncio.wait([task])
    assert task.cancelled() and ended[0] < 0.001
    await until(lambda: sys.getswitchinterval() >= max(usual, 0.001))


async def test_work_that_is_cancelled_before_it_begins_neither_runs_nor_logs(caplog):
    may_end, ran = threading.Event(), []
    with ThreadPoolExecutor(1) as one_thread:
        asyncio.get_running_loop().set_default_executor(one_thread)
        one_thread.submit(may_end.wait, 20)
        task = asyncio.create_task(offload.run(ran.append, 1))
        await asyncio.sleep(0)
        task.cancel()
        await asyncio.sleep(0.02)
        may_end.set()
        await asyncio.wait([task])
    assert task.cancelled() and not ran
    del task
    await asyncio.sleep(0)
    gc.collect()
    assert "never retrieved" not in caplog.text


def test_one_object_does_not_wait_for_the_property_of_another():
    begun, may_end = threading.Event(), threading.Event()

    class Lazy:
        def __init__(self, is_slow):
            self.is_slow = is_slow

        @cached_property
        def value(self):
            begun.set()
            return [not self.is_slow or may_end.wait(5)]

    slow, quick = Lazy(True), Lazy(False)
    thread = threading.Thread(target=lambda: slow.value)
    thread.start()
    begun.wait(5)
    assert quick.value is quick.value
    may_end.set()
    thread.join()
    assert slow.value == [True]
