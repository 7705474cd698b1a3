import json
from typing import get_args

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from engine.world import patch
from engine.world.ops import MAX_OPS, OP, Op, patch_schema
from engine.world.patch import apply_patch
from engine.world.state import WorldState

SHAPES = patch_schema()["properties"]["ops"]["items"]["anyOf"]

likely = st.sampled_from(["Ada", "Oda", "小雨", "Tom", "coin", "gate", "bell", "", "\ud83d", "a\0"])
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | likely,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(likely | st.just("op"), inner),
    max_leaves=4,
)
nearly_right = st.one_of(
    st.fixed_dictionaries(
        dict.fromkeys(shape["properties"], likely | st.integers(-200, 200) | anything)
        | {"op": st.sampled_from(shape["properties"]["op"]["enum"])},
        optional={"\ud83d\0": anything},
    )
    for shape in SHAPES
)


def apply(state, op, passage="Tom comes aboard.", **fields):
    return apply_patch(state, [{"op": op, **fields}], passage=passage)


@settings(derandomize=True, database=None, deadline=None, max_examples=250)
@given(st.lists(nearly_right | anything, max_size=5))
@example([{"op": "gain_item", "player": "Ada", "item": "coin", "count": 10**4300 - 1}])
@example([{"op": "set_time", "time": "dusk", "\ud83d": 1}, {"op": "\ud83d"}, {"op": []}])
def test_any_json_gives_a_sound_state_that_can_be_stored(state, proposed):
    before = state.model_dump()
    outcome = apply_patch(state, proposed, passage="Tom comes aboard.")
    after = outcome.state

    assert state.model_dump() == before
    assert len(outcome.applied) + len(outcome.warnings) >= len(proposed)
    assert all(len(warning) < 400 for warning in outcome.warnings)
    assert WorldState.model_validate_json(after.model_dump_json()) == after
    stored = [after.model_dump(), outcome.warnings, [op.model_dump() for op in outcome.applied]]
    assert json.loads(json.dumps(stored, ensure_ascii=False).encode()) == stored
    assert set(after.present) <= set(after.roster)
    assert all(abs(n) <= 100 for one in after.roster.values() for n in one.affinity.values())
    assert all(0 < count <= patch.MAX_COUNT for count in after.players["1"].inventory.values())


def test_the_schema_and_the_operations_accept_the_same():
    kinds = []
    for shape in patch_schema(with_values=True, adventure=True)["properties"]["ops"]["items"][
        "anyOf"
    ]:
        fields = shape["properties"]
        sample = {name: {"string": "x", "integer": 2}[f["type"]] for name, f in fields.items()}
        sample |= {name: f["enum"][0] for name, f in fields.items() if "enum" in f}
        op = OP.validate_python(sample, strict=True)
        assert op.model_dump() == sample
        assert (shape["required"], shape["additionalProperties"]) == (list(fields), False)
        kinds.append(type(op))
    assert kinds == list(get_args(Op))


@pytest.mark.parametrize(
    ("change", "affinity", "clamped"),
    [(3, 93, False), ("-3", 87, False), (2.6, 93, False), (20, 100, True), (-999, 65, True)],
)
def test_affinity_moves_by_limited_steps_within_its_range(state, change, affinity, clamped):
    outcome = apply(state, "change_affinity", character="oda", player="ADA", change=change)
    assert outcome.state.roster["Oda Marsh"].affinity == {"1": affinity}
    assert bool(outcome.warnings) is clamped


@pytest.mark.parametrize(
    ("op", "item", "count", "inventory"),
    [
        ("gain_item", "Coins", 2, {"silver bell": 1, "coin": 5}),
        ("gain_item", "brass bell", 1, {"silver bell": 1, "coin": 3, "brass bell": 1}),
        ("lose_item", "the bell", 1, {"coin": 3}),
        ("lose_item", "coin", 99, {"silver bell": 1}),
    ],
)
def test_items_change_hands(state, op, item, count, inventory):
    outcome = apply(state, op, player="Ada", item=item, count=count)
    assert outcome.state.players["1"].inventory == inventory


@pytest.mark.parametrize(
    "fields",
    [
        {"op": "explode"},
        {"op": "set_time"},
        {"op": "set_time", "time": 12},
        {"op": "set_place", "place": " … "},
        {"op": "change_affinity", "character": "Tom", "player": "Ada", "change": True},
        {"op": "change_affinity", "character": "Tom", "player": "Bob", "change": 1},
        {"op": "gain_item", "player": "Ada", "item": "coin", "count": -5},
        {"op": "gain_item", "player": "Oda", "item": "coin"},
        {"op": "lose_item", "player": "Ada", "item": "sword"},
        {"op": "enter", "character": "Ada"},
        {"op": "enter", "character": "You"},
        {"op": "enter", "character": "Gandalf"},
        {"op": "close_thread", "thread": "Find the map"},
    ],
)
def test_an_unsound_operation_is_dropped_with_a_warning_and_the_rest_apply(state, fields):
    outcome = apply_patch(state, [fields, {"op": "set_time", "time": "dusk"}], passage="Tom, you!")
    assert outcome.state == state.model_copy(update={"time": "dusk"})
    assert len(outcome.warnings) == 1


def test_an_unknown_key_is_dropped_but_its_operation_stands(state):
    outcome = apply(state, "set_time", time="dusk", mood="grim")
    assert outcome.state.time == "dusk"
    assert "mood" in outcome.warnings[0]


def test_names_are_matched_to_the_roster_and_newcomers_join_it(state):
    assert apply(state, "enter", character="小雨").state.present == ["Oda Marsh", "林小雨"]
    assert apply(state, "leave", character="Captain Oda").state.present == []
    arrival = apply(state, "enter", character="王掌柜", passage="王掌柜推门进来。")
    assert list(arrival.state.roster) == ["Oda Marsh", "林小雨", "王掌柜"]


def test_flags_and_threads_are_set_and_cleared(state):
    assert apply(state, "set_flag", flag="The Gate", value=False).state.flags == {"gate": "false"}
    assert apply(state, "clear_flag", flag="gate").state.flags == {}
    assert apply(state, "open_thread", thread="who rang the bell").state.threads == state.threads
    assert apply(state, "close_thread", thread="Who rang").state.threads == []


def test_a_model_that_repeats_itself_gives_only_once(state):
    gift = {"op": "gain_item", "player": "Ada", "item": "coin"}
    assert apply_patch(state, [gift] * 5, passage="").state.players["1"].inventory["coin"] == 4


def test_the_state_cannot_grow_without_bound(state):
    threads = [{"op": "open_thread", "thread": f"{n} " + "long " * 99} for n in range(500)]
    outcome = apply_patch(state, threads, passage="")
    assert len(outcome.state.threads) == patch.MAX_THREADS
    assert max(map(len, outcome.state.threads)) <= patch.MAX_TEXT_LENGTH
    assert len(outcome.warnings) <= 2 * MAX_OPS + 1


def test_the_last_word_on_a_value_stands_even_if_it_was_said_before(state):
    trip = [{"op": "set_place", "place": place} for place in ("the mill", "the bank", "the mill")]
    assert apply_patch(state, trip, passage="").state.place == "the mill"
