import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.amounts import duration_label, read_count, read_duration

DURATIONS = {
    **dict.fromkeys(["90", "90s", "1:30", "1.5 min", "1,5 min", "1m30", "９０秒", "1分30秒"], 90),
    **dict.fromkeys(["half an hour", "半小时", "30 Minutes."], 1800),
    **dict.fromkeys(["1h30", "1 hour and 30 minutes", "1:30:00"], 5400),
    **dict.fromkeys(["一个半小时", "1个半小时", "一小时半", "九十分钟", "一个小时三十分"], 5400),
    **dict.fromkeys(["an hour and a half", "one and a half hours", "1 and a half hours"], 5400),
    **dict.fromkeys(["两三分钟", "十十秒", "1.5个半小时", "5十秒", "半半小时"], None),
    **dict.fromkeys(["", "soon", "-5", "5 parsecs", "1e9", "nan", "1.2.3", "9" * 5000], None),
}
DURATIONS |= {"一分半": 90, "一分半钟": 90, "十五秒": 15, "一百零五秒": 105, "两天": 172_800}
COUNTS = {"3": 3, "1,500": 1500, "1500字": 1500, "900 words": 1500, "1.5k": 1500, "2.5": None}
COUNTS |= {"一千五百字": 1500, "一千五": 1500, "两千零五十": 2050, "三": 3}


@pytest.mark.parametrize(("typed", "seconds"), DURATIONS.items(), ids=range(len(DURATIONS)))
def test_durations_are_read_as_people_type_them(typed, seconds):
    assert read_duration(typed) == seconds


@pytest.mark.parametrize(("typed", "count"), COUNTS.items())
def test_counts_are_read_as_people_type_them(typed, count):
    assert read_count(typed) == count


@given(st.integers(0, 10**7))
def test_a_duration_is_read_back_as_it_is_shown(seconds):
    assert read_duration(duration_label(seconds)) == seconds
