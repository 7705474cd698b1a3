import pytest

from engine.cards.reader import read_card
from engine.cards.starters import STEMS
from engine.prompt.budget import section_tokens
from engine.resources import CARDS
from engine.world.changes import changes
from engine.world.opening import opening_faults, opening_states
from engine.world.source import state_lines
from engine.world.state import Arc, Character, Scene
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


WORLD = {
    "date": "The first of Thaw",
    "characters": {"oda": {"goals": "Buy the\nferry", "secrets": "She cannot swim"}},
    "scenes": {"The quay": {"triggers": ["The toll doubles", ""]}},
    "arcs": {"The debt": {"stage": "Unpaid", "next_trigger": "The miller calls"}},
}


def test_entities_need_no_openings():
    card = card_with(WORLD)
    before, after_each = opening_states(card)
    assert opening_faults(card) == []
    assert after_each == [before] * 3
    assert before.present == ["oda"]
    assert before.roster == {"oda": Character(goals="Buy the ferry", secrets=["She cannot swim"])}
    assert before.scenes == {"The quay": Scene(triggers=["The toll doubles"])}
    assert before.calendar.date == "The first of Thaw"


def test_an_opening_builds_on_the_cards_entities_and_on_no_other_opening():
    first = {"place": "quay", "present": {"Oda": "tired"}, "arcs": {"the debt": {"progress": 50}}}
    card = card_with(WORLD | {"openings": [first, {"place": "Midstream", "date": "Later"}]})
    before, (one, two, three) = opening_states(card)

    assert one.arcs == {
        "The debt": Arc(stage="Unpaid", progress=50, next_trigger="The miller calls")
    }
    assert (list(one.scenes), list(two.scenes)) == (["The quay"], ["The quay", "Midstream"])
    assert (one.present, one.roster["oda"].goals) == (["oda"], "Buy the ferry")
    assert (two.arcs, two.roster, two.calendar.date) == (before.arcs, before.roster, "Later")
    assert three == before
    assert not any(change.hidden for change in changes(before, one))


@pytest.mark.parametrize(
    ("broken", "named"),
    [
        ({"characters": {"Oda": {"goal": "Row"}}}, "characters.Oda.goal"),
        ({"characters": {"Oda": "A ferrywoman"}}, "characters.Oda: Input should be an object"),
        ({"characters": {"x" * 9999: {}}}, "200 characters"),
        ({"scenes": {"Quay": {"triggers": list("abcdefghijklm")}}}, "12 items"),
        ({"arcs": {"Debt": {"progress": 101}}}, "arcs.Debt.progress"),
        ({"arcs": {str(n): {} for n in range(11)}}, "10 items"),
        ({"characters": {f"{n:0200}": {"goals": "x" * 200} for n in range(150)}}, "40,000"),
    ],
)
def test_broken_entities_are_reported_and_cost_the_card_no_opening(broken, named):
    openings = {"openings": [{"place": "The quay"}]}
    card = card_with(broken | openings)
    (fault,) = opening_faults(card)
    assert named in fault and len(fault) < 250
    assert opening_states(card) == opening_states(card_with(openings))


@pytest.mark.parametrize("stem", STEMS)
def test_a_starter_states_a_world_that_a_small_model_has_room_for(stem):
    card = read_card((CARDS / f"{stem}.json").read_bytes(), "card.json").card
    assert opening_faults(card) == []
    for state in opening_states(card)[1]:
        assert len(state.arcs) == 1 and state.place in state.scenes
        assert any(one.goals and one.secrets for one in state.roster.values())
        assert any(scene.triggers for scene in state.scenes.values())
        assert section_tokens(state_lines(state, budget_tokens=9999)) < 550
