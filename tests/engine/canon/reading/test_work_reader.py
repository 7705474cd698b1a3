import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.canon.reading.work_reader import read_work
from engine.canon.work import Text
from engine.names import name_key
from tests.support.corpus import SHARED
from tests.support.scripts import person, read

BENCHMARK = SHARED / "benchmarks" / "canon"

PROSE = """
    Chapter 1

    Ann walked down to the mill. She said: "It is late."

    Note: the wheel had stopped. Ann waited there until the evening,
    and nobody came.
"""


def test_scripts_keep_their_order_and_share_their_people():
    work = read("Ann: One.\nBen: Two.", PROSE, "ANN: Three.\nCy: Four.")
    assert [script.form for script in work.scripts] == ["dialogue", "prose", "dialogue"]
    assert sorted(someone.name for someone in work.people) == ["Ann", "Ben", "Cy"]


def test_a_file_with_nothing_to_read_gives_a_note():
    work = read(" \n---\n", "Ann: One.\nBen: Two.")
    assert [script.text.path for script in work.scripts] == ["2.txt"]
    assert work.notes == ("1.txt has nothing to read, and was left out.",)


def test_one_name_in_two_cast_lists_gives_a_note():
    play = "CHARACTERS\n\nANN, {}\n\nACT I\n\nANN. One.\n\nBEN. Two."
    assert read(play.format("a miller"), play.format("a nun")).notes == (
        "The cast lists differ on who Ann is, and all were read as one person.",
    )


@pytest.mark.skipif(not BENCHMARK.is_dir(), reason="canon is not in ../shared/benchmarks")
def test_presence_agrees_with_the_benchmark():
    questions = json.loads((BENCHMARK / "questions.json").read_text())
    work = read_work([Text("play", tuple((BENCHMARK / questions["text"]).read_text().split("\n")))])
    beats = [beat for scene in work.scripts[0].scenes for beat in scene.beats]
    for case in questions["cases"]:
        someone = person(work, case["character"])
        labels = {name_key(name.text) for name in someone.names if name.is_label}
        own = [beat for beat in beats if labels & set(map(name_key, beat.present))]
        for first, last in case["expect"]:
            is_there = any(beat.first <= last and first <= beat.last for beat in own)
            assert is_there == (case["kind"] != "not_witnessed"), case["id"]


PIECES = [
    *("ANN", "Ben", "First Lord", "All", "小满", "???", "{player}", "Ann (young)", "the", "A"),
    *(": ", "：", "\t", ". ", ", ", " ", "  ", "|", "[", "]", "(", ")", "〔", "【", "】", "*", "_"),
    *("Enter ", "Exit", "Exeunt all but ", "Aside", "Within", "dies", "上", "下", "words", "'s"),
    *("ACT I", "SCENE I", "INT. MILL", "---", "CHARACTERS", "人物", "son to ", "his wife", "(X:)"),
]
STARTS = ["", "", "ANN\t", "ANN: ", "Ben: ", "BEN. ", "\t[", "小满 "]
LINES = st.builds(
    lambda start, rest: start + "".join(rest),
    st.sampled_from(STARTS),
    st.lists(st.sampled_from(PIECES), max_size=4),
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(LINES, max_size=25))
def test_any_text_is_read_into_a_sound_work(lines):
    work = read_work([Text("a.txt", tuple(lines))])

    labels = [name_key(n.text) for someone in work.people for n in someone.names if n.is_label]
    assert len(labels) == len(set(labels))
    assert all(name_key(end) in labels for tie in work.ties for end in (tie.who, tie.other))
    last = 0
    for scene in (scene for script in work.scripts for scene in script.scenes):
        for beat in scene.beats:
            assert max(last + 1, scene.first) <= beat.first <= beat.last <= scene.last <= len(lines)
            assert set(beat.speakers) <= beat.present
            assert {name_key(label) for label in beat.present} <= set(labels)
            last = beat.last
