from engine.prompt.budget import section_tokens
from engine.world.source import state_lines
from engine.world.state import Arc, Calendar, Character, PlayerState, Scene, WorldState


def told(state, budget_tokens=9999, **options):
    return [line.text for line in state_lines(state, budget_tokens=budget_tokens, **options)]


def crowded():
    long = "long and winding " * 11
    return WorldState(
        present=["Person 1"],
        roster={f"Person {n}": Character(status="idle", profile=long) for n in range(299)}
        | {"Oda": Character(goals="Buy the ferry")},
        scenes={"Mill": Scene(entry="A key")}
        | {f"Room {n}": Scene(profile=long) for n in range(79)},
        arcs={"The debt": Arc(stage="Unpaid")},
    )


def test_what_dates_from_an_earlier_day_says_so():
    state = WorldState(
        present=["Oda"],
        roster={"Oda": Character(status="soaked", affinity={"1": 3})},
        players={"1": PlayerState(name="Ada", condition="a cough")},
        threads=["Repay Oda", "Find the oar"],
        calendar=Calendar(day=3),
        since={"status Oda": 2, "thread Find the oar": 3},
    )
    assert {
        "Oda (soaked, since day 2; affinity for Ada +3)",
        "Ada's condition: a cough (since day 1)",
        "Open threads: Repay Oda (since day 1); Find the oar",
    } <= set(told(state))
    assert not any("since" in line for line in told(state, with_days=False))


def test_the_scribe_is_told_of_what_a_passage_names_and_of_little_else():
    state = crowded()
    state.roster = dict(reversed(state.roster.items()))
    lines = state_lines(state, budget_tokens=4000, passage="Oda walks up to the mill.")
    assert {
        "About Oda (Wants: Buy the ferry)",
        "The place Mill (To get in: A key)",
        "The arc The debt (Stage: Unpaid | Progress: 0%)",
    } <= {line.text for line in lines}
    assert section_tokens(lines) < 500


def test_what_fits_of_a_long_list_is_told():
    state = crowded()
    state.flags = {f"flag {n}": "a value of some length" for n in range(60)}
    assert any(line.startswith("Flags: flag 0 =") for line in told(state, 200))
    assert any(line.startswith("Elsewhere: Oda") for line in told(crowded(), 300))
    away = [line.partition("lsewhere: ")[2] for line in told(state, 2**31)]
    assert {name for line in away if line for name in line.split(", ")} == (
        state.roster.keys() - state.present
    )
