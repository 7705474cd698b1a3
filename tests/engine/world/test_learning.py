"""What a character with gaps learns of the state from a turn that it witnesses."""

import pytest

from engine.world.learning import in_the_scene, learn
from engine.world.state import WorldState


def stored(*threads: str) -> dict:
    return WorldState(threads=list(threads)).model_dump(mode="json")


@pytest.mark.parametrize(
    ("unseen", "passage", "seen", "copied"),
    [
        ("Gold is under the jetty", "The fog thickens.", "The fog", "Who else saw the JETTY?"),
        ("金子埋在码头下面", "雾越来越浓。", "雾越来越浓", "谁还去过码头"),
        ("钥匙是4471", "雾越来越浓。", "雾越来越浓", "试试４４７１"),
    ],
)
def test_it_learns_what_changed_but_not_what_was_copied_from_the_unseen(
    unseen, passage, seen, copied
):
    before, after = stored(unseen), stored(unseen, seen, copied)

    assert learn(stored(), before, after, passage)["threads"] == [seen]
    assert learn(stored(), before, after, f"{passage} {unseen}")["threads"] == [seen, copied]


@pytest.mark.parametrize(
    ("true", "seen"),
    [("The mill, where the gold is", "The mill"), ("磨坊（金子藏在这里）", "磨坊")],
)
def test_one_who_walks_in_sees_the_place_without_the_scribes_remark(true, seen):
    assert in_the_scene(stored(), WorldState(place=true)).place == seen
