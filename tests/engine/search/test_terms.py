from datetime import date

import pytest

from engine.search.dates import Period
from engine.search.query import Query
from engine.search.terms import terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("She gave the BELLS", "giving a bell"),
        ("Oda’s café", "oda cafe"),
        ("ＢＥＬＬ１２", "bell12"),
        ("the thieves didn't run", "thief ran"),
    ],
)
def test_forms_of_a_word_are_one_term(one, other):
    assert terms(one) == terms(other) != []


def test_chinese_gives_pairs_and_characters_but_no_particles():
    assert terms("我的银铃Oda") == ["的银", "银铃", "银", "铃", "oda"]


def test_words_with_combining_marks_stay_whole():
    assert terms("हिन्दी Привет") == ["हिन्दी", "привет"]


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("on 7 July, 2023", [Period(2023, 7, 7)]),
        ("on November 6th", [Period(None, 11, 6)]),
        ("in May", [Period(None, 5, None)]),
        ("June 2022", [Period(2022, 6, None)]),
        ("2023-05-08", [Period(2023, 5, 8)]),
        ("in 2021", [Period(2021, None, None)]),
        ("2023年5月8日", [Period(2023, 5, 8)]),
        ("十二月二十三号", [Period(None, 12, 23)]),
        ("May I march with April?", []),
        ("2023-13-45", []),
    ],
)
def test_a_query_names_dates(text, periods):
    assert Query.read(text).periods == periods


def test_a_date_that_no_calendar_has_is_read_as_the_nearest():
    query = Query.read("on February 31")

    assert query.date_terms
    assert query.periods[0].days_until(date(2023, 3, 2)) == 2
