import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.cards.card import parse_card
from engine.errors import PlayError
from engine.world.corrections import Correction, corrected, fields_of, text_of
from engine.world.fields import value_field
from engine.world.opening import opening_states
from engine.world.patch import apply_patch
from engine.world.source import state_lines
from engine.world.values import group_of, leaves, written
from tests.engine.world.stories import quickly
from tests.support.lighthouse import entry

INITIAL = """{
  Maren: {trust: [10, "0 to 100"], mood: "wary", awake: true, plan: "", _age: 40, $secret: "x"},
  "Mr. Gull": {fed: 0.1},
  "<user>": {
    keepsakes: ["shell", "silver bell", {name: "map", read: false}],
    bag: {$meta: {extensible: true, required: ["key"]}, key: 1, rope: 2},
  },
}"""


@pytest.fixture(scope="module")
def begun():
    raw = {"name": "Maren", "character_book": {"entries": [entry("[initvar]", INITIAL)]}}
    state, _ = opening_states(parse_card(raw, fallback_name=""))
    state.admit("1", "Ada")
    return state


def updated(state, *updates):
    ops = [
        dict(zip(("op", "how", "path", "value"), ("update_value", *u), strict=True))
        for u in updates
    ]
    return apply_patch(state, ops, passage="")


def differences(before, after):
    old, new = ({p: written(s.values[p]) for p in leaves(s)} for s in (before, after))
    return {path: new.get(path) for path in old | new if old.get(path) != new.get(path)}


MAP = '"{\\"name\\": \\"map\\", \\"read\\": false}"'


@pytest.mark.parametrize(
    ("update", "result"),
    [
        (("set", "Maren.trust", "１２"), {"Maren.trust": "12"}),
        (("add", "stat_data.maren.Trust[0]", -10), {"Maren.trust": "0"}),
        (("add", "/Mr. Gull/fed", "+0.2"), {"Mr\u2024 Gull.fed": "0.3"}),
        (("set", "Mr. Gull.fed", "100"), {"Mr\u2024 Gull.fed": "100"}),
        (("set", "mood", "42"), {"Maren.mood": "42"}),
        (("set", "Maren.awake", "No"), {"Maren.awake": "false"}),
        (("set", "Maren", {"trust": 11}), {"Maren.trust": "11"}),
        (("set", "Ada.keepsakes", '["oar"]'), {"<user>.keepsakes": '["oar"]'}),
        (("remove", "Ada.keepsakes", "the bell"), {"<user>.keepsakes": f'["shell", {MAP}]'}),
        (("add", "Ada.keepsakes", "shell"), {}),
        (("set", "Ada.bag.lamp", "{oil: 3}"), {"<user>.bag.lamp.oil": "3"}),
        (("remove", "Ada.bag.rope", ""), {"<user>.bag.rope": None}),
        (("remove", "Ada.bag", "rope"), {"<user>.bag.rope": None}),
    ],
)
def test_the_scribe_changes_a_variable(begun, update, result):
    outcome = updated(begun, update)

    assert (differences(begun, outcome.state), outcome.warnings) == (result, [])


@pytest.mark.parametrize(
    ("update", "why"),
    [
        (("set", "Maren.trust", "high"), "is not a number"),
        (("set", "Maren.trust", "10 + 2"), "is not a number"),
        (("add", "Maren.trust", "9" * 15), "too large"),
        (("set", "Maren.awake", "dozing"), "true or false"),
        (("set", "Ada.keepsakes", "oar"), "it is a list"),
        (("set", "Maren", "gone"), "is a group"),
        (("set", "Maren.height", "2"), "cannot be added"),
        (("set", "Maren", {"trust": 11, "height": 2}), "cannot be added"),
        (("set", "weather", "rain"), "cannot be added"),
        (("set", "Maren._age", "41"), "only for the card's scripts"),
        (("remove", "Maren.mood", ""), "cannot be removed"),
        (("remove", "Ada.bag.key", ""), "cannot be removed"),
        (("remove", "Ada.bag", "oar"), "there is no"),
        (("set", "Ada.keepsakes[7]", "oar"), "no item"),
        (("set", "Ada.bag.a.b.c.d.e.f.g", "1"), "nested 8 deep"),
    ],
)
def test_an_unsound_change_is_dropped_with_its_reason(begun, update, why):
    outcome = updated(begun, update)

    assert outcome.state == begun
    assert why in outcome.warnings[0]


def test_the_lead_is_told_values_but_not_descriptions_or_hidden_names(begun):
    told = "\n".join(line.text for line in state_lines(begun, budget_tokens=2_000))

    assert "Variable Maren.trust = 10\n" in told and "Variable Ada.bag.rope = 2" in told
    assert "0 to 100" not in told and "secret" not in told


paths = st.lists(
    st.sampled_from(["Maren", "Ada", "bag", "keepsakes", "rope", "plan", "0", "-", "2"]), max_size=4
)
data = st.sampled_from(["", "1", "x", "true", "[]", '[1, ""]', "{}", "{a: {b: 1}}", "NaN", "null"])


@settings(quickly, max_examples=50)
@given(
    st.lists(
        st.tuples(st.sampled_from(["set", "add", "remove"]), paths.map(".".join), data), max_size=6
    )
)
def test_any_patch_leaves_a_tree_whose_fields_read_back_the_same(begun, updates):
    state = updated(begun, *updates).state

    assert all(state.values[group_of(p)].kind == "group" for p in state.values if "." in p)
    for field in (field for field in fields_of(state) if field.path):
        again = corrected(state, Correction(field=field, text=text_of(state, field)))
        assert again.values == state.values


def test_a_host_may_add_and_forget_members_but_not_change_a_kind(begun):
    def correct(path, text):
        return corrected(begun, Correction(field=value_field(begun, path), text=text))

    assert differences(begun, correct("<user>.bag", "KEY\r\n\r\noar = 3")) == {
        "<user>.bag.rope": None,
        "<user>.bag.oar": "3",
    }
    with pytest.raises(PlayError, match="“lots” is not a number"):
        correct("Maren.trust", "lots")
