from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from engine.days.schedule import (
    next_close,
    read_time,
    read_zone,
    split_schedule,
    zone_label,
    zone_names,
)
from engine.errors import PlayError
from engine.story.settings import Settings

TIMES = {
    "21:00": [
        *("9pm", "9 PM", "9 p.m.", "9p", "at 9pm", "9:00 pm", "21:00", "21.00", "21", "2100"),
        *("21h", "21h00", "21:00h", "21:00:00", "21:00 pm", "２１：００", "９ｐｍ", "晚上9点"),
        *('"9pm"', "“9 pm”", "'21:00'", " 21:00 "),
    ],
    "21:30": ["9.30pm", "930pm", "9 30 pm", "2130", "晚上9点半", "21点30分"],
    "09:30": ["930", "0930", "9:30", "9.30 AM", "早上9点半"],
    "00:00": ["12am", "24:00", "0", "00:00", "midnight", "12 midnight", "晚上12点", "午夜"],
    "12:00": ["12pm", "noon", "Midday", "12 noon", "at noon", "12:00", "中午", "中午12点"],
    "00:30": ["12:30am", "0:30"],
    "01:00": ["1am", "01", "凌晨1点", "晚上1点"],
    "13:00": ["1pm", "13", "下午1点", "中午1点"],
}


@pytest.mark.parametrize("zone", ["", "Europe/London", "America/New_York", "UTC+8", "Paris"])
def test_a_time_is_read_as_people_type_it(zone):
    for wanted, spellings in TIMES.items():
        for typed in spellings:
            at, where = split_schedule(f"{typed} {zone}")
            assert (typed, read_time(at), where) == (typed, wanted, zone.lower())


@pytest.mark.parametrize("typed", ["9", "12", "9 o'clock", "9点"])
def test_an_hour_alone_is_not_guessed_at(typed):
    with pytest.raises(PlayError, match=r"morning or evening.*\dam or \d+pm"):
        read_time(typed)


def test_what_is_no_time_is_refused():
    for typed in ("teatime", "25:00", "24:01", "21:60", "13am", "0pm", "9:5", "-1", "12345", ""):
        with pytest.raises(PlayError, match=r"not a time of day.*9pm"):
            read_time(typed)


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("europe/london", "Europe/London"),
        ("AMERICA / NEW YORK", "America/New_York"),
        ("new york", "America/New_York"),
        ("Buenos Aires", "America/Argentina/Buenos_Aires"),
        ("ＴＯＫＹＯ", "Asia/Tokyo"),
        ("北京", "Asia/Shanghai"),
        ("US/Pacific", "US/Pacific"),
        ("Japan", "Japan"),
        ("cet", "CET"),
        ("utc", "UTC"),
        ("GMT", "UTC"),
        ("UTC+0", "UTC"),
        ("UTC+8", "UTC+8"),
        ("gmt -05:00", "UTC-5"),
        ("+1000", "UTC+10"),
    ],
)
def test_a_zone_is_read_as_people_type_it(typed, label):
    assert zone_label(read_zone(typed)) == label


def test_an_offset_has_the_sign_that_people_mean():
    assert datetime(2031, 1, 6, tzinfo=ZoneInfo(read_zone("UTC+8"))).strftime("%z") == "+0800"


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("UTC+5:30", "offset.*Asia/Kolkata"),
        ("UTC+15", "offset.*Europe/London"),
        ("EST", "abbreviation.*America/New_York"),
        ("CEST", "abbreviation"),
        ("PT", "abbreviation"),
        ("Europe/Londn", "Did you mean Europe/London"),
        ("localtime", "no time zone"),
        ("../zones", "no time zone"),
        ("???", "no time zone"),
    ],
)
def test_what_is_no_zone_is_refused_with_a_way_on(typed, told):
    with pytest.raises(PlayError, match=told):
        read_zone(typed)


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(
    zone=st.sampled_from(zone_names()),
    at=st.builds(time, st.sampled_from([0, 1, 2, 3, 12, 23]), st.sampled_from([0, 30, 59])),
    start=st.datetimes(datetime(2026, 1, 1), datetime(2036, 1, 1), timezones=st.just(UTC)),
)
@example("Australia/Lord_Howe", time(2, 15), datetime(2031, 1, 1, tzinfo=UTC))
@example("America/Santiago", time(0, 0), datetime(2031, 1, 1, tzinfo=UTC))
@example("America/Nuuk", time(23, 30), datetime(2031, 1, 1, tzinfo=UTC))
def test_each_date_of_a_year_has_one_close(zone, at, start):
    schedule, local = Settings(day_ends=f"{at:%H:%M}", time_zone=zone), ZoneInfo(zone)
    after, dates = start.timestamp(), []
    for _ in range(366):
        close = next_close(schedule, after)
        assert after < close <= after + 26 * 3600
        assert next_close(schedule, close - 1) == close
        then = datetime.fromtimestamp(close, local)
        if then.time() != at:
            # The clocks skipped that time, so it is as far past it as they jumped.
            eve = datetime.fromtimestamp(close - 3 * 3600, local)
            then -= then.utcoffset() - eve.utcoffset()
        assert then.time() == at
        after = close
        dates.append(then.date())
    assert dates == [dates[0] + timedelta(days) for days in range(366)]
