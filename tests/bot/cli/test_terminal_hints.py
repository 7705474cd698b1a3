"""What the terminal says to a line that was meant for something else."""

from tests.support.play import with_options


def test_each_near_miss_points_to_what_was_meant(greenroom, with_model, models):
    models.lead.will_say(with_options("Hetty waits.", "Left", "Right"))
    out = greenroom("play", "Hetty", answers=["Hello.", "/edit", "/decline", "/1"]).out

    _, _, edit, decline, pick = out.split("\n> ")
    assert "`/lore edit` needs its book" in edit and "`/play edit`" in edit
    assert "Nothing is waiting" in decline
    assert "type its number with no slash" in pick
