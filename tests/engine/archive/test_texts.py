"""The pure rules beneath the files: YAML, sections, ids and the differences between states."""

import json
import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.archive import prose
from engine.archive.layout import ID, ids_for
from engine.archive.yaml_text import BadYaml, from_yaml, to_yaml
from engine.world.deltas import applied, delta
from tests.support.worlds import NASTY

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
letters = st.characters(codec="utf-8", exclude_characters="\0")
texts = st.lists(st.sampled_from(NASTY) | st.text(letters, max_size=3), max_size=5).map("".join)
keys = st.sampled_from("abcd")
trees = st.dictionaries(
    keys, st.sampled_from([0, 1, ["a"]]) | st.dictionaries(keys, st.sampled_from([0, {}, {"a": 1}]))
)


@seeded
@given(st.dictionaries(texts, texts | st.lists(texts, max_size=3) | st.integers(-9, 9), max_size=4))
def test_any_text_comes_back_from_yaml_here_and_in_other_readers(value):
    written = to_yaml(value)
    assert from_yaml(written) == yaml.safe_load(written) == value
    assert from_yaml(written.replace("\n", "\r\n")) == value


def test_values_that_are_typed_by_hand_stay_as_typed():
    typed = "a: no\nb: 1e3\nc: 21:00\nd: 007\ne: 2031-01-06\nf: 1.10\ng: 12\nh:\ni: " + "9" * 5000
    as_typed = {"a": "no", "b": "1e3", "c": "21:00", "d": "007", "e": "2031-01-06", "f": "1.10"}
    assert from_yaml(typed) == as_typed | {"g": 12, "i": "9" * 5000}


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("a: &x [1]\nb: [*x, *x]", "line 2: aliases are not read"),
        ("a: 1\nb: 2\na: 3", "line 3: “a” is given twice"),
        ("[" * 100 + "]" * 100, "nested over 64 deep"),
        ("a: 1\n---\nb: 2", "line 2: a second document"),
        ("a: {{user}} waits", "line 1: a text that begins with { or [ needs quotes"),
        ("a: 1\nb: 'open\nc: 2\n", "from line 2"),
        ("a:\n\tb: 1", "line 2: it is indented with a tab"),
        ("a:\xa01\nb: 2", "needs a plain colon and space"),
    ],
    ids=["alias", "twice", "deep", "documents", "macro", "quote", "tab", "space"],
)
def test_bad_yaml_is_refused_with_its_line(text, fault):
    with pytest.raises(BadYaml, match=re.escape(fault)):
        from_yaml(text)


@seeded
@given(st.lists(st.tuples(texts, texts), max_size=3))
def test_no_text_can_open_or_close_a_section(entries):
    headings = prose.headings(name for name, _ in entries)
    written = prose.page("Diary", *map(prose.section, headings, (text for _, text in entries)))
    wanted = [(one, prose.tidy(text)) for one, (_, text) in zip(headings, entries, strict=True)]
    assert prose.read_sections(prose.read_page(written)[1]) == ("", wanted)


@seeded
@given(st.lists(texts | st.sampled_from(["Oda", "oda!", "ODA", "nul", "COM1", "老王", "老李"])))
def test_ids_are_plain_and_unique_and_later_names_change_none(names):
    ids = ids_for(names, "character")
    assert all(re.fullmatch(ID, one) and one not in ("nul", "com1") for one in ids.values())
    assert len(set(ids.values())) == len(set(names))
    assert ids_for(names[:2], "character").items() <= ids.items()


def test_ids_read_like_their_names():
    ids = ids_for(["Mrs. O'Hara", "Café Noir", "42nd Street", "Aux"], "scene")
    assert list(ids.values()) == ["mrs_ohara", "cafe_noir", "scene_42nd_street", "scene_aux"]


@seeded
@given(trees, trees)
def test_a_delta_gives_the_later_state_in_its_order_and_leaves_the_earlier(before, after):
    was = json.dumps(before)
    assert json.dumps(applied(before, delta(before, after))) == json.dumps(after)
    assert json.dumps(before) == was
    assert list(delta(after, after)) == []


def test_a_scene_that_is_visited_again_costs_one_edit():
    before = {"scenes": {name: {"profile": name} for name in "abcd"}}
    after = {"scenes": {name: {"profile": name} for name in "acdb"}}
    assert [(one.at, one.how) for one in delta(before, after)] == [(["scenes", "b"], "move_last")]
