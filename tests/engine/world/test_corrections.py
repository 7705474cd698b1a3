import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from engine.errors import PlayError
from engine.world.corrections import Correction, corrected, fields_of, text_of
from engine.world.fields import Field
from engine.world.patch import apply_patch
from engine.world.state import Arc, Scene, WorldState

INVENTORY = Field(kind="inventory", player_id="1", player="Ada")
AFFINITY = Field(kind="affinity", character="Oda Marsh", player_id="1", player="Ada")
RELATIONSHIPS = Field(kind="relationships", character="Oda Marsh")
PROGRESS = Field(kind="arc_progress", arc="The debt")

PIECES = ["rope", "Tom", "铜钱", "10", "1,000", " ", ", ", ";", "、", "- ", " x", "×", " = ", ":"]
awkward = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join)


def typed(state, field, text):
    field = Field(kind=field) if isinstance(field, str) else field
    return corrected(state, Correction(field=field, text=text))


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.lists(st.tuples(awkward, awkward, st.sampled_from([1, 2, 10**9])), max_size=3))
@example([("- rope", "x", 1), ("10 foot pole", "a = b", 1), ("x = 1", "2", 1)])
def test_a_fields_own_text_given_back_changes_nothing(written):
    state = WorldState()
    state.admit("1", "Ada")
    for name, value, count in written:
        ops = [
            {"op": "set_place", "place": name},
            {"op": "enter", "character": name},
            {"op": "set_status", "character": name, "status": value},
            {"op": "gain_item", "player": "Ada", "item": name, "count": count},
            {"op": "set_flag", "flag": name, "value": value},
            {"op": "open_thread", "thread": name},
            {"op": "set_condition", "player": "Ada", "condition": value},
            {"op": "set_date", "date": value},
            {"op": "set_appointment", "what": name, "when": value},
            {"op": "set_arc", "arc": name, "stage": value, "progress": count, "next_trigger": name},
            {"op": "enter", "character": "Oda"},
            {"op": "set_relationship", "character": "Oda", "other": name, "text": value},
            *(
                {"op": "describe_character", "character": "Oda", "aspect": aspect, "text": value}
                for aspect in ("profile", "goals", "secret")
            ),
            *(
                {"op": "describe_scene", "place": name, "aspect": aspect, "text": value}
                for aspect in ("profile", "entry", "status", "trigger")
            ),
        ]
        state = apply_patch(state, ops, passage=f"{name} Oda").state
    for field in fields_of(state):
        assert typed(state, field, text_of(state, field)) == state, field


@pytest.mark.parametrize(
    ("text", "inventory"),
    [
        ("rope, 12 coins; lamp", {"rope": 1, "coins": 12, "lamp": 1}),
        ("- rope, frayed\r\n• coin x 3\n\n", {"rope, frayed": 1, "coin": 3}),
        ("1,000 coins, 3x arrow, nail X2", {"coins": 1000, "arrow": 3, "nail": 2}),
        ("铜钱×１２、绳子，馒头x2", {"铜钱": 12, "绳子": 1, "馒头": 2}),
        ("10 foot pole ×1, box2", {"10 foot pole": 1, "box2": 1}),
        ("coin, Coin, rope x0", {"coin": 2}),
        ("coin x999999999, coin", {"coin": 999_999_999}),
        ("", {}),
    ],
)
def test_an_inventory_as_people_type_it(state, text, inventory):
    assert typed(state, INVENTORY, text).players["1"].inventory == inventory


@pytest.mark.parametrize(
    ("text", "number"), [(" +5 ", 5), ("−20", -20), ("－１００", -100), ("0", 0)]
)
def test_an_affinity_as_people_type_it(state, text, number):
    assert text_of(typed(state, AFFINITY, text), AFFINITY) == str(number)


def test_flags_as_people_type_them(state):
    flags = typed(state, "flags", "gate=shut\ncurfew: 10:30\n门：开\nbell rung").flags
    assert flags == {"gate": "shut", "curfew": "10:30", "门": "开", "bell rung": "true"}


@pytest.mark.parametrize(
    ("field", "text"),
    [
        *((AFFINITY, text) for text in ("101", "high", "", "1.5", "9" * 4000)),
        ("time", "x" * 4000),
        ("threads", "a\n" * 41),
        ("flags", "= open"),
        *((PROGRESS, text) for text in ("101", "-1", "half")),
        (RELATIONSHIPS, "Tom"),
        ("appointments", "Tea at 10:30"),
        (Field(kind="secrets", character="Tom"), "a\n" * 13),
    ],
)
def test_a_text_that_cannot_be_read_is_refused_briefly(state, field, text):
    with pytest.raises(PlayError) as refusal:
        typed(state, field, text)
    assert len(str(refusal.value)) < 200


def test_those_present_join_the_roster_but_players_do_not(state):
    after = typed(state, "present", "oda marsh, Ada, Tom, tom")
    assert after.present == ["Oda Marsh", "Tom"]
    assert list(after.roster) == ["Oda Marsh", "林小雨", "Tom"]


def test_whoever_is_left_off_the_roster_leaves_the_scene(state):
    after = typed(state, "roster", "林小雨")
    assert (list(after.roster), after.present) == (["林小雨"], [])


def test_a_correction_carried_to_a_take_without_its_people_still_applies():
    after = typed(WorldState(), AFFINITY, "7")
    assert after.roster["Oda Marsh"].affinity == {"1": 7}
    assert after.players["1"].name == "Ada"
    assert typed(WorldState(), PROGRESS, "４０ ％").arcs == {"The debt": Arc(progress=40)}
    entry = Field(kind="scene_entry", scene="The mill")
    assert typed(WorldState(), entry, "A key").scenes == {"The mill": Scene(entry="A key")}


@pytest.mark.parametrize(
    ("text", "relationships"),
    [
        ("ada = owes her, and knows it", {"Ada": "owes her, and knows it"}),
        ("Tom: brother, ADA=rival", {"Tom": "brother", "Ada": "rival"}),
        ("Tom = brother, estranged; Ada = rival", {"Tom": "brother, estranged", "Ada": "rival"}),
        ("Tom = brother; estranged", {"Tom": "brother; estranged"}),
        ("- 林小雨：徒弟\r\n\n", {"林小雨": "徒弟"}),
        (" ", {}),
    ],
)
def test_relationships_as_people_type_them(state, text, relationships):
    assert typed(state, RELATIONSHIPS, text).roster["Oda Marsh"].relationships == relationships


def test_an_appointment_keeps_the_colon_of_its_time(state):
    after = typed(state, "appointments", "The 9:15 boat: Friday, 9:00")
    assert after.calendar.appointments == {"The 9:15 boat": "Friday, 9:00"}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("the mill, The quay", ["The mill", "The quay"]),
        ("The pool, two miles out", ["The pool, two miles out"]),
        ("THE MILL; The pool, two miles out; the mill", ["The mill", "The pool, two miles out"]),
    ],
)
def test_a_list_of_scenes_keeps_what_is_known_of_those_still_on_it(text, names):
    mill = Scene(triggers=["The wheel stops"])
    after = typed(WorldState(scenes={"The mill": mill, "The ford": Scene()}), "scenes", text)
    assert list(after.scenes) == names
    assert after.scenes.get("The mill", mill) == mill


def test_correcting_the_place_registers_its_scene_once(state):
    after = typed(typed(typed(state, "place", "The mill"), "place", "Quay"), "place", "mill")
    assert (after.place, list(after.scenes)) == ("mill", ["Quay", "The mill"])
    assert list(typed(after, "place", "").scenes) == ["Quay", "The mill"]


def test_a_correction_stored_before_there_were_scenes_still_applies(state):
    field = {"kind": "status", "character": "林小雨", "player_id": "", "player": ""}
    stored = Correction.model_validate({"field": field, "text": "asleep"})
    assert corrected(state, stored).roster["林小雨"].status == "asleep"


def test_a_field_of_the_world_ignores_a_player_that_is_named_with_it(state):
    field = Field(kind="time", player_id="1", player="Ada")
    assert corrected(state, Correction(field=field, text="Noon")).time == "Noon"
