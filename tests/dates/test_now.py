"""What time it is for a turn."""

import zoneinfo
from datetime import UTC, datetime

import pytest

from replycheck import Checker
from replycheck.core.context import now as now_module
from replycheck.core.model.errors import FieldError
from replycheck.core.model.persona import Persona


def now_of(**context):
    return Checker().turn(**context).conversation.now


@pytest.mark.parametrize(
    ("instructions", "expected"),
    [
        ("You are Nora. Today is Tuesday 9 March 2027, 10:00.", "2027-03-09T10:00"),
        ("The current time is 2024-05-15 15:00:00 EST.", "2024-05-15T15:00"),
        ('User data: {"location":"Paris","timestamp":"2023-09-11 09:00:00"}', "2023-09-11T09:00"),
        ("Today's date: March 9th, 2027", "2027-03-09"),
        ("<current_date>2027-03-09</current_date>", "2027-03-09"),
        ("Be kind.\nDate: 2027-03-09\nBe brief.", "2027-03-09"),
        ("Today is Tuesday, 03/09/2027.", "2027-03-09"),
        ("Nous sommes le mardi 9 mars 2027, il est 10 h.", "2027-03-09T10:00"),
        ("Tu es Léa. Date du jour : 09/03/2027", "2027-03-09"),
        ("Сегодня вторник, 9 марта 2027 года, 10:00.", "2027-03-09T10:00"),
        ("Текущая дата: 09.03.2027", "2027-03-09"),
        ("Today is 8 March 2027.\n\nToday is 9 March 2027.", "2027-03-09"),
        ("Today is 03/09/2027.", None),
        ("Today is 30 February 2027.", None),
        ("The sale ends on 9 March 2027.", None),
        ("Order today to get it by 9 March 2027.", None),
        ('For example, "today is 9 March 2027".', None),
        ("", None),
    ],
)
def test_the_instructions_may_give_it(instructions, expected):
    assert now_of(instructions=instructions) == (expected and datetime.fromisoformat(expected))


def test_the_callers_time_comes_first_and_is_read_in_the_personas_zone():
    now = now_of(now="2027-03-09T23:30:00Z", instructions="Today is 1 May 2020.", persona={"timezone": "Asia/Tokyo"})
    assert now.isoformat() == "2027-03-10T08:30:00+09:00"


def test_a_kept_turn_follows_the_clock_past_midnight(monkeypatch):
    moments = [datetime(2027, 3, 9, 22, 59, tzinfo=UTC)]

    class Clock(datetime):
        @classmethod
        def now(cls, tz=None):
            return moments[-1].astimezone(tz)

    monkeypatch.setattr(now_module, "datetime", Clock)
    conversation = Checker().turn(persona={"timezone": "Europe/Paris"}).conversation
    conversation.prepare()
    assert conversation.now.day == 9
    moments.append(datetime(2027, 3, 9, 23, 1, tzinfo=UTC))
    assert conversation.now.day == 10


@pytest.mark.parametrize(
    "name", ["Paris", "Europe", "../etc", "/Europe/Paris", "+01:00", "a\0b", "x" * 5_000, "zone.tab"]
)
def test_an_unknown_zone_is_refused(name):
    with pytest.raises(FieldError, match=r"timezone.*IANA"):
        Persona(timezone=name)


def test_zones_are_known_on_a_machine_with_no_database():
    zoneinfo.reset_tzpath([])
    try:
        assert Persona(timezone="Asia/Yakutsk").zone.utcoffset(datetime(2027, 1, 1)).seconds == 9 * 3600
    finally:
        zoneinfo.reset_tzpath()
