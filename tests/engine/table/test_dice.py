"""Dice as people type them, and as they fall."""

import random
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import PlayError
from engine.story.inputs import Input
from engine.table.dice import Throw, roll_of
from engine.table.dice_request import read_request
from engine.table.sheets import with_typed

SHEET = {"Stealth": 3, "Sleight of Hand": -1, "力量": 2}


def rolled(throw: Throw, seed: int):
    return roll_of(Input(1, "ada", "Ada", "roll", "rolls", "played", None, seed, throw.details))


@pytest.mark.parametrize(
    ("typed", "dice", "score", "difficulty", "reason"),
    [
        ("", "1d20", "", None, ""),
        ("D20", "d20", "", None, ""),
        ("2d6 + 1 for damage", "2d6+1", "", None, "for damage"),
        ("２ｄ６＋１", "2d6+1", "", None, ""),
        ("4d6kh3", "4d6kh3", "", None, ""),
        ("d%", "d100", "", None, ""),
        ("+5", "1d20+5", "", None, ""),
        ("1d20+5 vs 15 # to hit", "1d20+5", "", 15, "to hit"),
        ("d20 >= 11", "d20", "", 11, ""),
        ("stealth", "1d20+3", "Stealth", None, ""),
        ("STE 12", "1d20+3", "Stealth", 12, ""),
        ("stealth check DC15 past the dog", "1d20+3", "Stealth", 15, "past the dog"),
        ("stealth +1d4", "1d20+3+1d4", "Stealth", None, ""),
        ("stealth+2", "1d20+3+2", "Stealth", None, ""),
        ("sleight of hand with advantage", "2d20kh1-1", "Sleight of Hand", None, ""),
        ("d20+2 disadvantage", "2d20kl1+2", "", None, ""),
        ("d6 to press my advantage", "d6", "", None, "to press my advantage"),
        ("2d6+stealth", "2d6+3", "", None, ""),
        ("力量 难度12 推门", "1d20+2", "力量", 12, "推门"),
        ("力量检定", "1d20+2", "力量", None, ""),
        ("Stealth。", "1d20+3", "Stealth", None, ""),
        ("stealth, with advantage", "2d20kh1+3", "Stealth", None, ""),
        ("stealth check: to hide, then run", "1d20+3", "Stealth", None, "to hide, then run"),
        ("d6 to hide, then run", "d6", "", None, "to hide, then run"),
        ("d20 dc 15.", "d20", "", 15, ""),
        ("力量，推门", "1d20+2", "力量", None, "推门"),
        ("2d6，攻击", "2d6", "", None, "攻击"),
        ("1d100侦查", "1d100", "", None, "侦查"),
    ],
)
def test_a_roll_is_read_as_it_was_meant(typed, dice, score, difficulty, reason):
    throw = Throw(dice=dice, score=score, difficulty=difficulty)
    assert read_request(typed, SHEET) == (throw, reason)


def test_a_negative_score_is_written_with_one_sign():
    for typed, dice in (("1d20+might", "1d20-1"), ("d6 - might", "d6+1"), ("+might", "1d20-1")):
        assert read_request(typed, {"Might": -1})[0].dice == dice


@pytest.mark.parametrize(
    "typed",
    [
        *("20", "61d6", "1d0", "1d1e1", "1d6rr<7", "1d6/0", "1d99999", "2d6+", "2 6d6", "Wits"),
        *("2d6, 1d4", "1.5d6"),
        *("1d20[a critical hit]", "d20 vs 0", "3d6 adv", "d6+" * 20 + "1", "d6 " + "x" * 300),
    ],
)
def test_what_cannot_be_rolled_is_refused(typed):
    with pytest.raises(PlayError):
        read_request(typed, SHEET)


_PIECES = [*"0126d+-*/(),%<>e ", "20", "kh", "pl", "rr", "ro", "ra", "mi", "ma", "vs", "stealth"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(_PIECES), max_size=7).map("".join), st.integers(0, 2**62))
def test_whatever_is_accepted_can_be_rolled_with_any_seed(ending, seed):
    with suppress(PlayError):
        throw, _ = read_request(f"3d6{ending}", SHEET)
        assert rolled(throw, seed) is not None


def test_a_d20_is_fair_and_leaves_other_random_numbers_alone():
    before = random.getstate()
    faces = Counter(rolled(Throw(dice="1d20"), seed).total for seed in range(2_000))

    assert sorted(faces) == list(range(1, 21))
    # Chi-squared with 19 degrees of freedom, at one in a thousand.
    assert sum((count - 100) ** 2 / 100 for count in faces.values()) < 43.8
    assert random.getstate() == before


def test_a_stored_seed_falls_the_same_in_every_run():
    roll = rolled(Throw(dice="4d6kh3+2", difficulty=12), 7)

    assert (roll.working, roll.total, roll.succeeded) == (
        "4d6kh3 (6, 4, 3; dropped 2) + 2",
        15,
        True,
    )


def test_scores_are_read_as_people_write_them():
    typed = "STEALTH: 1; Sleight of Hand = −2\n力量＋３、Wits 0."

    assert with_typed({"Stealth": 3}, typed) == {
        "STEALTH": 1,
        "Sleight of Hand": -2,
        "力量": 3,
        "Wits": 0,
    }


@pytest.mark.parametrize("typed", ["• Might +2\n• Wits -1", "- Might (+2)\n- Wits (–1)"])
def test_a_pasted_list_is_a_sheet(typed):
    assert with_typed({}, typed) == {"Might": 2, "Wits": -1}


@pytest.mark.parametrize("typed", ["Stealth", "Stealth 1.5", "Stealth 2d6", "Stealth 21", "@all 1"])
def test_a_score_that_is_none_is_refused(typed):
    with pytest.raises(PlayError):
        with_typed({}, typed)
