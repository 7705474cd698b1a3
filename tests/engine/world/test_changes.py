from hypothesis import given

from engine.world.changes import changes, dated, day_of
from engine.world.corrections import Correction, corrected, fields_of, text_of
from engine.world.fields import Field
from engine.world.patch import apply_patch
from engine.world.state import Arc, PlayerState, WorldState
from tests.engine.world.stories import PASSAGE, patches, quickly

LASTING = [
    {"op": "open_thread", "thread": "Repay Oda"},
    {"op": "set_flag", "flag": "toll", "value": "owed"},
    {"op": "set_status", "character": "Oda", "status": "soaked"},
    {"op": "set_condition", "player": "Ada", "condition": "a cough"},
]
KEYS = [("thread", "Repay Oda"), ("flag", "toll"), ("status", "Oda Marsh"), ("condition", "1")]


def on_day(state, day, *proposed):
    state = state.model_copy(update={"calendar": state.calendar.model_copy(update={"day": day})})
    return dated(state, apply_patch(state, proposed, passage=PASSAGE).state)


def days(state):
    return [day_of(state, *key) for key in KEYS]


def readable(state):
    """All that a host can read of a state, in no order."""
    return {field: sorted(text_of(state, field).splitlines()) for field in fields_of(state)}


@quickly
@given(patches)
def test_states_differ_exactly_when_there_is_a_change_and_players_see_none_that_is_hidden(
    state, proposed
):
    for one in proposed:
        after = on_day(state, 1, one)
        found = changes(state, after)
        assert bool(found) == (readable(state) != readable(after))
        assert all(change.text for change in found)
        seen = changes(state.for_players(), after.for_players())
        assert seen == [change for change in found if not change.hidden]
        state = after


def test_an_arc_of_which_only_the_name_is_known_is_a_change():
    (change,) = changes(WorldState(), WorldState(arcs={"The debt": Arc()}))
    assert change.text == "New: The debt"


def test_joining_and_taking_another_name_are_no_changes(state):
    bond = {"op": "set_relationship", "character": "Oda", "other": "Ada", "text": "creditor"}
    before = on_day(state, 1, bond).model_copy(update={"kit": {"rope": 1}})
    after = before.model_copy(deep=True)
    after.admit("1", "Adeline")
    after.admit("2", "Bob")
    assert changes(before, after) == []
    assert before.players["1"].name == "Ada"

    after.players["1"].condition, after.roster["Oda Marsh"].affinity["2"] = "a cough", 5
    assert [change.text for change in changes(before, after)] == [
        "Adeline: a cough",
        "Oda Marsh's affinity for Bob: 0 → +5",
    ]


def test_two_players_of_one_name_do_not_hide_each_others_changes():
    def sams(coins):
        first, second = (PlayerState(name="Sam", inventory={"coin": n}) for n in (coins, 9))
        return WorldState(players={"1": first, "2": second})

    assert [change.text for change in changes(sams(1), sams(3))] == ["Sam gained coin ×2"]


@quickly
@given(patches)
def test_an_entry_keeps_its_day_until_it_changes_itself(state, proposed):
    planted = on_day(state, 2, *LASTING)
    later = on_day(planted, 5, *proposed)
    touched = {(change.kind, change.subject) for change in changes(planted, later)}
    for kind, subject in KEYS:
        if (kind, "Ada" if subject == "1" else subject) not in touched:
            assert day_of(later, kind, subject) == 2


def test_days_outlast_restating_renaming_and_corrections_of_other_entries(state):
    again = {"op": "set_status", "character": "Oda", "status": "Soaked."}
    later = on_day(on_day(state, 2, *LASTING), 5, *LASTING, again)
    later.admit("1", "Adeline")
    added = Correction(field=Field(kind="threads"), text="Find the oar\nRepay Oda")
    later = dated(later, corrected(later, added))
    assert days(later) == [2, 2, 2, 2]
    assert day_of(later, "thread", "Find the oar") == 5

    paid = on_day(later, 6, {"op": "set_flag", "flag": "toll", "value": "paid"})
    assert days(paid) == [2, 6, 2, 2]
