import pytest

from engine.errors import PlayError
from engine.names import MAX_NAME_LENGTH, checked_name, matching, name_key, pick, unused_name

SAVES = ["Before the storm", "The storm", "Oda's boat", "渡口"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("  the  STORM ", "The storm"),
        ("oda’s boat", "Oda's boat"),
        ("Ｔｈｅ　ｓｔｏｒｍ", "The storm"),
    ],
)
def test_a_name_is_found_in_any_case_width_or_spacing(typed, meant):
    assert pick(typed, SAVES, of="save", remedy="") == meant


@pytest.mark.parametrize(
    ("typed", "hint"), [("boat", "Oda's boat"), ("The strom", "The storm"), ("zzz", "List them")]
)
def test_less_than_the_name_only_earns_a_suggestion(typed, hint):
    with pytest.raises(PlayError) as refusal:
        pick(typed, SAVES, of="save", remedy="List them")
    assert hint in refusal.value.remedy


def test_names_that_start_with_what_was_typed_come_first():
    assert matching("the", SAVES) == ["The storm", "Before the storm"]
    assert matching("渡", SAVES) == ["渡口"]


@pytest.mark.parametrize("name", ["Sam", "x" * MAX_NAME_LENGTH])
def test_numbered_names_stay_distinct_and_within_the_limit(name):
    taken = []
    for _ in range(12):
        taken.append(unused_name(name, [other.upper() for other in taken]))
    assert taken[0] == name
    assert len(set(map(name_key, taken))) == 12
    assert max(map(len, taken)) <= MAX_NAME_LENGTH


def test_a_name_is_one_storable_line_of_limited_length():
    assert checked_name(" the\nbank\0 ", of="save") == "the bank"
    with pytest.raises(PlayError, match="needs a name"):
        checked_name(" \n\0", of="save")
    with pytest.raises(PlayError, match=r"100.*101"):
        checked_name("x" * 101, of="save")
