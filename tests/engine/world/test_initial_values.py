import pytest

from engine.cards.card import parse_card
from engine.lore.notes import lorebook_notes
from engine.world import limits
from engine.world.opening import opening_faults, opening_states
from engine.world.values import leaves, written
from tests.support.lighthouse import LIGHTHOUSE, entry

YAML = """理:
  好感: 10
  醒着: true
  心情:
{{user}}:
  钱: 2.5
  时间: 09:00
  物品: [绳, 灯, 刀]"""
JSON5 = """// 初始值
{理: {好感: 10, 醒着: true, 心情: null, /* 略 */},
 '{{user}}': {"钱": 2.50, 时间: '09:00', 物品: ["绳", "灯", "刀",]}}"""
PAIRS = """{"理": {"好感": [10, "[0,100]"], "醒着": [true, "?"], "心情": ["", "一个词"]},
"<user>": {"$meta": {"extensible": false}, "钱": [2.5, "元"], "时间": ["09:00", "hh:mm"],
"物品": [["$__META_EXTENSIBLE__$", "绳", "灯", "刀"], "随身"]}}"""


def card_with(*initial, greetings=("Hello.",)):
    entries = [entry("[InitVar]", text, enabled=False) for text in initial]
    raw = {
        "name": "理",
        "alternate_greetings": [*greetings],
        "character_book": {"entries": entries},
    }
    return parse_card(raw, fallback_name="")


def held(state):
    return {path: written(state.values[path]) for path in leaves(state)}


@pytest.mark.parametrize("text", [YAML, JSON5, PAIRS])
@pytest.mark.parametrize(
    "form", ["{}", "\ufeff{}\n\n", "```yaml\n{}\n```", "<initvar>\n{}\n</initvar>"]
)
def test_initial_values_read_the_same_however_they_are_written(text, form):
    _, [state] = opening_states(card_with(form.format(text).replace("\n", "\r\n")))

    assert {path: (state.values[path].kind, text) for path, text in held(state).items()} == {
        "理.好感": ("number", "10"),
        "理.醒着": ("switch", "true"),
        "理.心情": ("text", '""'),
        "<user>.钱": ("number", "2.5"),
        "<user>.时间": ("text", "09:00"),
        "<user>.物品": ("list", '["绳", "灯", "刀"]'),
    }


def test_a_description_is_kept_apart_and_a_list_of_two_is_no_pair():
    _, [paired] = opening_states(card_with(PAIRS))
    _, [plain] = opening_states(card_with("hp: 3\nbag: [sword, an old shield]"))

    assert paired.values["<user>.时间"].about == "hh:mm"
    assert plain.values["bag"].items == ["sword", "an old shield"]


@pytest.mark.parametrize(
    ("text", "growing"),
    [
        ("Oda: {age: 40, bag: {rope: 1}, debts: {}}", ["Oda.bag", "Oda.debts"]),
        ("a: {$meta: {recursiveExtensible: true}, b: {c: 1, d: x}}\ne: {f: 1}", ["a", "a.b"]),
    ],
)
def test_a_group_may_grow_if_it_is_marked_so_or_with_no_marks_holds_like_things(text, growing):
    state, _ = opening_states(card_with(text))

    assert [path for path, value in state.values.items() if value.open] == growing


def test_entries_are_merged_and_a_broken_one_is_named():
    card = card_with(
        "a: {x: 1, l: [1, 2, 3]}", '{"a": {"x": 9\n"y": 2}}', "a: {y: 2, l: []}", "Hi."
    )

    assert held(opening_states(card)[0]) == {"a.x": "1", "a.l": "[]", "a.y": "2"}
    notes = "\n".join(opening_faults(card))
    assert "which the scribe keeps and `/state` shows: 3." in notes
    assert "is not valid JSON at line 2" in notes
    assert "is not a set of names and values" in notes


def test_each_greeting_has_its_own_values():
    commands = """<UpdateVariable><Analysis>_.set('理.醒着', 0)</Analysis>
    _.set('理.好感[0]', 10, 15);//it's (nearly) love
    _.add("{{user}}.钱", -0.4); _.insert('<user>.物品[0]', '伞 (旧)');
    _.remove('<user>.物品', '灯');
    _.insert('理', '猫', {名: '咪'}); _.set('理.好感', 15, 15 + fetch());</UpdateVariable>"""
    patch = """<updatevariable><JSONPatch>```json
    [{"op": "delta", "path": "/理/好感", "value": 5}, {"op": "remove", "path": "/<user>/物品/1"},
     {"op": "insert", "path": "/<user>/物品/-", "value": "伞"}]</JSONPatch></updatevariable>"""
    own = "<UpdateVariable><initvar>\n雨: 1\n</initvar>_.set('雨', 2)</UpdateVariable>"
    card = card_with(PAIRS, greetings=["Hello.", commands, patch, own])

    first, second, third, fourth = map(held, opening_states(card)[1])

    assert first["理.好感"] == "10"
    assert second == first | {
        "理.好感": "15",
        "<user>.钱": "2.1",
        "<user>.物品": '["绳", "刀", "伞 (旧)"]',
        "理.猫.名": "咪",
    }
    assert third == first | {"理.好感": "15", "<user>.物品": '["绳", "刀", "伞"]'}
    assert fourth == {"雨": "2"}
    [fault] = [note for note in opening_faults(card) if "is not made" in note]
    assert "greeting 2" in fault and "15 + fetch" in fault


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("\n".join(f"v{n}: {n}" for n in range(600)), "there can be 500 variables"),
        ("\n".join(f"v{n}: {'x' * 400}" for n in range(200)), "60,000 characters in all"),
        ("{a:" * 12 + "1" + "}" * 12, "nested 8 deep"),
        ("{a:" * 3000, "nested too deep"),
        (f"a: {list(range(70))}", "cut to 60 items"),
        ("a: " + "x" * 600, "cut to 500 characters"),
        ("a: " + "x" * 300_000, "past the limit of 200,000 characters"),
        ("a: &a [1]\nb: [*a, *a]", "aliases are not read"),
    ],
    ids=lambda text: text[:12],
)
def test_what_passes_a_limit_is_left_out_and_said_to_be(text, told):
    card = card_with(text)

    assert len(opening_states(card)[0].values) <= limits.MAX_VALUES
    assert told in "\n".join(opening_faults(card))


def test_the_notes_say_where_each_entry_goes_and_call_none_idle():
    notes = list(lorebook_notes(parse_card(LIGHTHOUSE, fallback_name="").book))

    assert len(notes) == 2
    assert "For the scribe" in notes[0] and "“[mvu_update] Rules”, “Ending”" in notes[0]
    assert "Replaced by the state" in notes[1] and "“Variables”" in notes[1]
