import random
from dataclasses import replace

import pytest

from engine.canon.extraction.stretches import stretches_of
from engine.models.tokens import estimate_tokens
from tests.support.extractions import FERRY, long_play, script_of


def cut(text: str, budget_tokens: int = 600):
    return stretches_of(script_of(text), budget_tokens=budget_tokens)


def test_every_line_is_in_one_stretch_that_fits():
    text = long_play(3, lines=200)
    stretches = cut(text)

    spoken = [n for n, line in enumerate(text.splitlines(), 1) if not line.startswith("SCENE")]
    assert [row.line for one in stretches for row in one.rows] == spoken
    assert all(sum(estimate_tokens(row.text) for row in one.rows) <= 600 for one in stretches)


def test_small_scenes_share_a_stretch():
    assert len(cut(long_play(5, lines=3))) == 1


@pytest.mark.parametrize(
    "line", ["河水涨了，绳子断了。" * 500, "x" * 20_000], ids=["sentences", "none"]
)
def test_a_very_long_line_is_divided(line):
    stretches = cut(f"SCENE One\nOda: {line}", 800)

    assert len(stretches) > 5
    assert "".join(row.text for one in stretches for row in one.rows) == f"Oda: {line}"


@pytest.mark.parametrize(("scenes", "lines"), [(1, 1200), (150, 8)])
def test_an_insertion_changes_only_the_stretches_around_it(scenes, lines):
    text, chance = long_play(scenes, lines).splitlines(), random.Random(7)
    before, changed = {one.digest for one in cut("\n".join(text))}, []
    for at in chance.sample(range(2, len(text)), 20):
        after = cut("\n".join([*text[:at], "Oda: Here is a line that is new.", *text[at:]]))
        changed.append(len({one.digest for one in after} - before))

    assert len(before) > 40
    assert max(changed) <= 4
    assert sum(changed) <= 30


def test_blank_lines_and_spacing_change_no_digest():
    respaced = FERRY.replace("\n", "\n\n").replace(": ", ":\t")
    assert [q.digest for q in cut(respaced)[0].questions] == [
        q.digest for q in cut(FERRY)[0].questions
    ]


def test_those_who_saw_the_same_share_a_question_and_placeholders_have_none():
    text = "SCENE One\nEnter Oda, Bram, ???, {player}, Guards\nOda: " + "The river rose. " * 8
    assert [one.owners for one in cut(text)[0].questions] == [(), ("Bram", "Oda")]


def test_in_prose_only_those_who_speak_are_asked_for_memories():
    script = script_of("SCENE One\nEnter Oda, Bram\nOda: " + "The river rose. " * 8)
    [stretch] = stretches_of(replace(script, form="prose"), budget_tokens=600)
    assert [one.owners for one in stretch.questions] == [(), ("Oda",)]
