"""The phrases are model-labelled."""

import pytest

from engine.writing.tools.revision_cues import also_plays, asks_for_revision

REQUESTS = [
    "Change her cloak to red.",
    "Her name is Oda, not Ada.",
    "In your last reply she had two oars; it was one.",
    "Can you fix the typo?",
    "That should be north.",
    "OOC: she wouldn't know my name yet",
    "Please remove the part about the eels",
    "I meant the east bank.",
    "I want you to tone down the gore.",
    "make Oda's cloak red",
    'Change "green" to "red".',
    "Actually she has blue eyes",
    "shorter please",
    "Add a line about the rain",
    "写短一点",
    "斗篷是红色的才对",
    "把斗篷改成红色",
    "上一条里名字写错了",
    "她应该是黑头发",
    "我想把最后一句删掉",
]
MOVES = [
    "I change my boots and row on.",
    "I fix the oar, then we cut the rope.",
    "*drops the coin in her hand* Row.",
    "What is the toll?",
    '"You should lower the price," I say.',
    "我说：“你应该降价。”",
    "Then I remove my hood.",
    "我改道向北走。",
    "我们过河吧。",
]


@pytest.mark.parametrize("text", [*REQUESTS, *MOVES])
def test_a_move_in_the_story_is_no_request_for_a_revision(text):
    assert asks_for_revision(text) is (text in REQUESTS)


@pytest.mark.parametrize("move", ["", "Anyway, I pay her.", "*steps aboard*", '"Row," I say.'])
@pytest.mark.parametrize("asked", ["Her cloak should be red.", "I don't like green. Change it."])
def test_a_move_beside_a_request_is_noticed(asked, move):
    assert also_plays(f"{asked} {move}") is bool(move)
