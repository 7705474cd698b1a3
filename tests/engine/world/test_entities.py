import pytest
from hypothesis import given

from engine.world import limits
from engine.world.patch import apply_patch
from engine.world.state import Arc, Character, Scene, WorldState
from tests.engine.world.stories import PASSAGE, patches, quickly


def op(name, **fields):
    return {"op": name, **fields}


def after(state, *proposed):
    return apply_patch(state, proposed, passage=PASSAGE).state


def about_oda(aspect, text):
    return op("describe_character", character="Oda", aspect=aspect, text=text)


def about_place(place, aspect, text):
    return op("describe_scene", place=place, aspect=aspect, text=text)


def arc(name, stage="Begun", progress=10, **fields):
    return op("set_arc", arc=name, stage=stage, progress=progress, **fields)


@quickly
@given(patches)
def test_a_refused_operation_leaves_no_trace(state, proposed):
    for one in proposed:
        outcome = apply_patch(state, [one], passage=PASSAGE)
        if not outcome.applied:
            assert outcome.state.model_dump_json() == state.model_dump_json()
            assert len(outcome.warnings) == 1
        state = outcome.state


@pytest.mark.parametrize(
    "refused",
    [
        op("describe_character", character="Tom", aspect="secret_out", text="He lied"),
        op("set_relationship", character="Tom", other="Gandalf", text="friend"),
        op("set_relationship", character="Oda", other="Oda Marsh", text="herself"),
        about_place("the mill", "trigger_fired", "The wheel stops"),
        about_place("the mill", "profile", "none"),
        about_place("Mordor", "profile", "Dark"),
        op("set_appointment", what="The duel", when=""),
        op("set_status", character="Ada", status="curious"),
        arc("The debt", stage=""),
    ],
)
def test_what_is_refused_brings_no_one_and_nowhere_into_the_state(state, refused):
    outcome = apply_patch(state, [refused], passage=PASSAGE)
    assert (outcome.state, outcome.applied) == (state, [])


def test_a_character_is_described_and_a_secret_comes_out(state):
    told = after(
        state,
        about_oda("profile", "Rows the ferry"),
        about_oda("goals", "Buy it"),
        *(about_oda("secret", text) for text in ("She cannot swim", "she cannot swim.", "A twin")),
    )
    oda = told.roster["Oda Marsh"]
    assert (oda.profile, oda.goals) == ("Rows the ferry", "Buy it")
    assert oda.secrets == ["She cannot swim", "A twin"]
    out = after(told, about_oda("secret_out", "cannot swim"))
    assert out.roster["Oda Marsh"].secrets == ["A twin"]


def test_relationships_are_set_replaced_and_ended_by_name():
    state = WorldState(roster=dict.fromkeys(["William", "Williams"], Character()))
    state.roster["Oda"] = Character(relationships={"Maud": "sister"})
    wanted = [("william", "son"), ("Williams", "rival"), ("Maud", "twin"), ("William", "none")]
    related = after(
        state, *(op("set_relationship", character="Oda", other=to, text=t) for to, t in wanted)
    )
    assert related.roster["Oda"].relationships == {"Maud": "twin", "Williams": "rival"}


def test_relationships_follow_a_player_who_takes_another_name(state):
    related = after(state, op("set_relationship", character="Oda", other="ada", text="creditor"))
    related.admit("1", "Adeline")
    assert related.roster["Oda Marsh"].relationships == {"Adeline": "creditor"}


def test_a_condition_is_set_and_passes(state):
    hurt = after(state, op("set_condition", player="ada", condition="A cough"))
    assert hurt.players["1"].condition == "A cough"
    assert after(hurt, op("set_condition", player="Ada", condition="None.")) == state


@pytest.mark.parametrize("hurt", ["Wounded in the arm", "has a broken left wrist", "脚扭伤了"])
def test_a_hurt_given_as_a_players_status_is_their_condition(state, hurt):
    outcome = apply_patch(state, [op("set_status", character="Ada", status=hurt)], passage="")
    assert outcome.state.players["1"].condition == hurt
    assert [one.op for one in outcome.applied] == ["set_condition"]


def test_a_condition_given_for_a_character_is_their_status(state):
    ill = after(state, op("set_condition", player="Oda", condition="A cough"))
    assert ill.roster["Oda Marsh"].status == "A cough"


def test_a_day_copied_into_a_text_is_no_part_of_it(state):
    copied = after(
        state,
        op("open_thread", thread="Who rang the bell? (since day 2)"),
        op("open_thread", thread="Tom has been missing since day 2"),
        op("clear_flag", flag="gate（Since day 1）"),
        op("set_status", character="Oda (since day 3)", status="soaked, since day 3"),
    )
    assert copied.threads == [*state.threads, "Tom has been missing since day 2"]
    assert (copied.flags, copied.roster["Oda Marsh"].status) == ({}, "soaked")


def test_a_scene_is_described_and_its_trigger_fires(state):
    texts = {"profile": "Damp", "entry": "A key", "status": "Dark", "trigger": "The wheel stops"}
    told = after(state, *(about_place("the mill", *pair) for pair in texts.items()))
    assert told.scenes == {
        "the mill": Scene(
            profile="Damp", entry="A key", status="Dark", triggers=["The wheel stops"]
        )
    }
    later = after(
        told, about_place("Mill", "trigger_fired", "wheel stops"), about_place("mill", "entry", "")
    )
    assert later.scenes == {"the mill": Scene(profile="Damp", status="Dark")}


def test_only_a_visit_makes_a_scene_the_latest_and_a_short_name_means_the_place_at_hand(state):
    trip = [op("set_place", place=place) for place in ("North bank", "South bank")]
    told = after(
        state,
        *trip,
        about_place("the bank", "status", "Muddy"),
        about_place("north", "entry", "Row"),
    )
    assert list(told.scenes.items()) == [
        ("North bank", Scene(entry="Row")),
        ("South bank", Scene(status="Muddy")),
    ]


def test_only_a_bare_scene_makes_way_for_a_new_one():
    scenes = {f"Room {n}": Scene(profile="Known") for n in range(limits.MAX_SCENES)}
    full = WorldState(scenes=scenes)
    moved = after(full, about_place("the mill", "status", "Dark"), op("set_place", place="Quay"))
    assert (moved.place, moved.scenes) == ("Quay", scenes)
    roomy = after(WorldState(scenes=scenes | {"Room 7": Scene()}), op("set_place", place="Quay"))
    assert roomy.scenes.keys() ^ scenes.keys() == {"Room 7", "Quay"}


@pytest.mark.parametrize(
    ("given", "same"),
    [("miller's debts", True), ("The arc The miller's debt", True), ("The debt", False)],
)
def test_only_its_whole_name_moves_an_arc(state, given, same):
    arcs = after(state, arc("The miller's debt"), arc(given, "Paid", 999)).arcs
    assert len(arcs) == (1 if same else 2)
    assert arcs["The miller's debt"].progress == (100 if same else 10)


def test_an_arc_keeps_its_profile_and_keeps_its_trigger_until_it_moves_on():
    debt = Arc(profile="Oda owes", stage="Unpaid", progress=10, next_trigger="The miller calls")
    state = WorldState(arcs={"Debt": debt})
    assert after(state, arc("Debt", "Still unpaid")).arcs["Debt"].next_trigger == "The miller calls"
    moved = after(state, arc("Debt", "Half paid", 50)).arcs["Debt"]
    assert moved == Arc(profile="Oda owes", stage="Half paid", progress=50)


def test_only_a_finished_arc_makes_way_for_a_new_one():
    arcs = {f"Plot {n}": Arc() for n in range(limits.MAX_ARCS)}
    assert after(WorldState(arcs=arcs), arc("Debt")).arcs == arcs
    roomy = after(WorldState(arcs=arcs | {"Plot 3": Arc(progress=100)}), arc("Debt"))
    assert roomy.arcs.keys() ^ arcs.keys() == {"Plot 3", "Debt"}


def test_the_date_is_set_and_an_appointment_is_moved_and_kept(state):
    duel = [op("set_appointment", what=w, when=t) for w, t in (("The duel", "1"), ("duel", "Noon"))]
    planned = after(state, op("set_date", date="3 May"), *duel)
    assert (planned.calendar.date, planned.calendar.appointments) == ("3 May", {"The duel": "Noon"})
    assert after(planned, op("set_appointment", what="duel", when="")).calendar.appointments == {}


def test_a_turn_ends_one_event_and_never_the_last_one_again(state):
    ended = after(state, op("end_event", title="The toll"), op("end_event", title="The crossing"))
    assert ended.events == after(ended, op("end_event", title="the toll")).events == ["The toll"]


def test_an_event_is_recorded_in_text_that_can_be_stored(state):
    ending = op("end_event", title="The\0toll", result="Paid\ud83d")
    (applied,) = apply_patch(state, [ending], passage="").applied
    assert (applied.title, applied.result) == ("The toll", "Paid")
