"""WRONG_DATE and UNKNOWN_TIME."""

import random
from datetime import date, timedelta

import pytest

from replycheck import Checker
from replycheck.core.entities.calendar_words import CODES, words_of
from replycheck.core.entities.dates import Dates
from replycheck.core.languages.folders import LANGUAGES
from tests.dates.cases import CASES, SLOTS, context

CHECKER = Checker()
OURS = ("WRONG_DATE", "UNKNOWN_TIME")


def found(text, code, **given):
    return [each for each in CHECKER.turn(**given).check(text) if each.code == code]


@pytest.mark.parametrize(("code", "text", "quote", "given"), CASES, ids=[each[1] for each in CASES])
def test_cases(code, text, quote, given):
    quotes = [each.quote.strip("*.") for each in found(text, code, **given)]
    assert quotes == ([quote.strip("*.")] if quote else [])


@pytest.mark.parametrize(("code", "text", "quote", "given"), [each for each in CASES if each[2]])
def test_a_stream_releases_nothing_of_a_fault(code, text, quote, given):
    others = {each: "off" for each in CHECKER.rules if each != code}
    given = given | {"persona": given["persona"] | {"codes": others}}
    for opening in ("", "Ok ok. " * 3, "Hm, ok. "):
        whole = f"{opening}{text}\n\n{'ok ' * 40}"
        stream = CHECKER.turn(**given).stream()
        released = "".join(map(stream.push, whole)) + stream.close()
        assert len(released) <= min(each.span.start for each in stream.findings)


@pytest.mark.parametrize("language", CODES)
def test_only_the_true_weekday_passes(language):
    rng, names = random.Random(language), LANGUAGES[language].table("cldr")
    for _ in range(150):
        day, weekday = date(2020, 1, 1) + timedelta(rng.randrange(4_000)), rng.randrange(7)
        month = rng.choice(names["months"][day.month - 1].split()).title()
        written = rng.choice([f"{day.day} {month} {day.year}", day.isoformat()])
        text = rng.choice(["{0}, {1}.", "{1} ({0})."]).format(names["weekdays"][weekday].title(), written)
        assert bool(found(text, "WRONG_DATE", persona={"language": language})) == (weekday != day.weekday()), text


@pytest.mark.parametrize("language", CODES)
def test_any_row_of_calendar_words_can_be_checked(language):
    rng, words = random.Random(language), sorted(words_of(language))
    pieces = "0 1 12 31 99 2027 9999 14:30 25:59 14h30 3/4 0.00 31.02.2027 2027-02-31".split()
    pieces += "0000-00-00 1804858200 ٣ ² - , : ( . İ".split()
    pieces += ["0001-01-01T00:00+14:00", "9999-12-31T23:59-12:00", "\n"]
    for _ in range(300):
        text, source = (" ".join(rng.choice(rng.choice([words, pieces])) for _ in range(12)) for _ in range(2))
        reading = Dates(text, language)
        assert all(0 <= start < end <= len(text) for start, end in map(reading.span, reading.mentions))
        verdict = CHECKER.turn(**context(language, source, source, timezone="Asia/Tokyo")).check(text)
        assert not [each for each in verdict if each.unchecked], (text, source)


def test_without_a_now_nothing_is_checked_against_today():
    assert not found("Today is Friday, and it's tomorrow, March 3, or Monday, March 12.", "WRONG_DATE")


@pytest.mark.parametrize(("now", "is_refused"), [("2027-03-10T01:30", False), ("2027-03-10T09:00", True)])
def test_in_the_small_hours_tomorrow_may_have_begun(now, is_refused):
    assert bool(found("See you tomorrow, March 10.", "WRONG_DATE", now=now)) == is_refused


def test_today_is_that_of_the_personas_zone():
    given = {"now": "2027-03-09T23:30:00Z", "persona": {"timezone": "Asia/Tokyo"}}
    assert not found("Today is March 10.", "WRONG_DATE", **given)
    assert found("Today is March 9.", "WRONG_DATE", **given)


def test_without_a_now_a_named_weekday_gives_only_dates_that_fall_on_it():
    given = context("en", "From the 2nd", {"start": "2019-03-02"}, {"start": "2019-03-02"})
    given["messages"] = [*given["messages"][1:], {"role": "user", "content": "Make it Monday"}]
    assert not found("Pick-up is on March 4.", "UNKNOWN_TIME", **given)
    assert found("Pick-up is on March 5.", "UNKNOWN_TIME", **given)


def test_a_history_alone_does_not_show_that_a_slot_is_invented():
    assert not found("I have a slot at 3 pm.", "UNKNOWN_TIME", history=[("person", "When?")])
    assert found("I have a slot at 3 pm.", "UNKNOWN_TIME", history=[("person", "When?")], tool_calls=[])


def test_a_bubble_with_too_many_times_is_unchecked():
    verdict = CHECKER.turn(**context("en", result=SLOTS)).check("3 May, " + "14:00, " * 301)
    assert {each.code for each in verdict if each.unchecked} >= set(OURS)


@pytest.mark.parametrize("text", ["See you on Saturday at 10", "À samedi vers 10 h", "Давай завтра в 18:30"])
def test_a_day_with_no_date_does_not_call_wrong_date(text):
    turn = CHECKER.turn(now="2027-03-09T10:00")
    bits = sum(bit for bit, each in turn.rulebook.active.items() if each.rule.code == "WRONG_DATE")
    assert not turn.triggered(turn.scan(text)) & bits


def test_a_sentence_that_is_not_read_still_parts_its_neighbours():
    turn = CHECKER.turn(now="2027-03-09T10:00")
    assert not turn.check("It opens on 14 February. Bring whatever you fancy wearing. Friday is quiet.")
    assert not turn.check("We are closed on Saturday! Bring whatever you fancy wearing. 12 March is free.")
    [fault] = turn.check("Bring whatever you fancy wearing. It opens on Monday, 14 February. Welcome everyone!")
    assert fault.quote == "Monday, 14 February"


@pytest.mark.parametrize("language", CODES)
def test_the_quick_test_of_wrong_date_loses_no_fault(language):
    chance, words = random.Random(5), words_of(language)
    pools = [[word for word, (symbol, _) in words.items() if symbol in each] for each in ("Wv", "R", "M", "os", "f=@")]
    pools += [pools[0], ["12", "3", "31", "12/03", "12.03", "3/4", "2027-03-12", "14:00"], ["12", "21"]]
    turn, faults = CHECKER.turn(persona={"language": language}, now="2027-03-09T10:00"), 0
    rules = {bit: each for bit, each in turn.rulebook.active.items() if each.rule.code == "WRONG_DATE"}
    for _ in range(3000):
        parts = (chance.choice(chance.choice(pools)) for _ in range(chance.randint(2, 4)))
        scan = turn.scan("".join(each + chance.choice([*" " * 6, ", ", ". ", "** ", "-", " ("]) for each in parts))
        for rule, _, check in rules.values():
            if any(check(turn.subject(scan))):
                faults += 1
                assert rule.may_find(scan), scan.text
    assert faults > 50


@pytest.mark.parametrize(
    ("language", "user", "reply"),
    [
        ("en", "Move it to a day later", "The new date would be May {}."),
        ("en", "Push it back by one day", "The new date would be May {}."),
        ("fr", "Je veux partir un jour plus tard", "La nouvelle date serait le {} mai."),
        ("ru", "Хочу улететь на день позже", "Новая дата: {} мая."),
    ],
)
def test_the_person_may_move_a_date_by_a_day(language, user, reply):
    given = context(language, user, {"date": "2027-05-18"})
    assert [bool(found(reply.format(day), "UNKNOWN_TIME", **given)) for day in (19, 22)] == [False, True]


@pytest.mark.parametrize(
    ("text", "quotes"),
    [
        ("We do have tables available at 5:30 PM and 8:45 PM.", []),
        ("The next free day is March 15.", []),
        ("We do have a table available at 7:30 PM.", ["7:30 PM"]),
        ("We do have a table available at 7 PM.", ["7 PM"]),
    ],
)
def test_a_failed_call_vouches_for_what_it_offers_instead(text, quotes):
    result = '{"ok": false, "reason": "19:00 is full", "free": ["17:30", "20:45"], "next_day": "2027-03-15"}'
    calls = [{"name": "reserve", "arguments": {"time": "19:00"}, "result": result}]
    given = {"persona": {"language": "en"}, "tool_calls": calls, "now": "2027-03-09T10:00:00"}
    assert [each.quote for each in found(text, "UNKNOWN_TIME", **given)] == quotes
