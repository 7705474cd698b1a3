import pytest

from engine.cards.reader import read_card
from engine.world.opening import opening_faults, opening_states
from tests.support.table import FERRYWOMAN, card_file


def card_with(extension):
    filename, data = card_file(FERRYWOMAN | {"extensions": {"greenroom": extension}})
    return read_card(data, filename).card


def test_by_default_the_character_is_present_after_every_greeting():
    before, after_each = opening_states(card_with({}))
    assert before.present == list(before.roster) == ["Oda"]
    assert after_each == [before] * 3


def test_a_card_may_state_what_a_greeting_establishes():
    opening = {
        "place": "The quay",
        "present": {"Oda": "tired"},
        "roster": ["Tom"],
        "inventory": ["3 coins"],
    }
    card = card_with({"openings": [opening]})
    _, (first, *others) = opening_states(card)
    first.admit("1", "Ada")

    assert opening_faults(card) == []
    assert (first.place, first.present, list(first.roster)) == ("The quay", ["Oda"], ["Tom", "Oda"])
    assert first.roster["Oda"].status == "tired"
    assert first.players["1"].inventory == {"coins": 3}
    assert [other.place for other in others] == ["", ""]


def test_stated_values_are_single_lines_and_blank_ones_are_left_out():
    opening = {
        "time": " at\ndusk",
        "present": {" ": ""},
        "inventory": [""],
        "threads": ["", "a\nb"],
    }
    _, (first, *_) = opening_states(card_with({"openings": [opening]}))
    assert (first.time, first.threads) == ("at dusk", ["a b"])
    assert not (first.present or first.roster or first.kit)


@pytest.mark.parametrize(
    "extension",
    ["yes", {"openings": 3}, {"openings": [{"time": 7}]}, {"openings": [{"place": "x" * 999}]}],
)
def test_broken_openings_are_reported_and_the_card_still_plays(extension):
    card = card_with(extension)
    (fault,) = opening_faults(card)
    assert "extensions.greenroom" in fault
    assert opening_states(card) == opening_states(card_with({}))
