"""Days in piped play."""

import json

import pytest

PLANS = ['"Mend the gate"', "'Ask'  Oda about text: the  \"bell\"", "Text: my sister"]


@pytest.fixture
def play(greenroom, with_model):
    return lambda *lines: greenroom("play", "Hetty", "--as", "Ada", answers=lines).out


def test_a_plan_is_kept_word_for_word(play):
    out = play(*(f"/day plan {plan}" for plan in PLANS), "/day plan text: Rest", "/day show")

    for plan in (*PLANS, "Rest"):
        assert f"Ada's plan for day 1: {plan}\n" in out and f"• Ada: {plan}\n" in out
    assert "• A delay" in out and "`/day begin` sets the scene" in out


def test_the_evening_names_commands_in_place_of_buttons(play, models, folder):
    ops = [
        {"op": "change_affinity", "character": "Hetty", "player": "Ada", "change": 5},
        {"op": "end_event", "title": "Tea"},
    ]
    models.lead.will_say("Hetty pours.")
    models.side.will_say(json.dumps({"ops": ops}))

    out = play(
        *("I sit.", "/day end", "/day diary ada", "/day show", "/1", "/day affinity", "/file"),
        *("/swipe", "/1"),
    )

    assert out.index("Day 1 is closed") < out.index("🌙 Day 1")
    assert "• Hetty's affinity for Ada: 0 → +5\n`/day diary 1`" in out
    assert "`/day begin` opens day 2" in out and "I, Ada, said this: I sit." in out
    assert "💬 Ada: I sit." in out and "Hetty → Ada: +5" in out
    assert (folder / "affinity.png").read_bytes().startswith(b"\x89PNG")
    assert "/1 Roll back" in out and "rolled back 1 turn" in out


def test_a_schedule_needs_no_quotes(play):
    out = play("/day schedule 9 pm Europe/London", "/day schedule 6.30 new york scope:server")

    assert "Days in this chat end at 21:00, Europe/London" in out
    assert "days on this server end at 06:30, America/New_York" in out
