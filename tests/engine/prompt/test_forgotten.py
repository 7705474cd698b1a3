"""Recognising and cutting out what was forgotten."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.prompt.forgotten import Forgotten
from engine.prompt.traces import Trace, pieces, strike
from engine.story.tombstones import Tombstone
from engine.story.turns import Section

NAMES = ("Oda Marsh", "Ada", "林小雨")
KEY = Tombstone(sentences=("Ada hid the key under the mat.",), names=NAMES)
WORD = Tombstone(words="password", sentences=("My password is swordfish.",), names=NAMES)
CHINESE = Tombstone(sentences=("林小雨把钥匙藏在门垫下面。",), names=NAMES)


def left(tombstone, text, *retold, kind="memory"):
    section = Forgotten(((tombstone, retold),)).from_section(Section(kind, "", text))
    return section.text if section else ""


@settings(max_examples=50, derandomize=True)
@given(st.text('ab .!?"*\n。雨Mr'))
def test_pieces_lose_nothing(text):
    assert "".join(pieces(text)) == text
    assert strike(text, lambda _: False) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('*She nods.* "Mr. Pike paid 3.50."\n\nRain.', "*She nods.*\n\nRain."),
        ('"Pike? Never." *She nods. Pike goes.* Rain.', '"Never." *She nods.* Rain.'),
        ('Rain. "Pike? Pike!" Wind.', "Rain. Wind."),
        ("她说。“Pike来了。走吧。”", "她说。“走吧。”"),
    ],
)
def test_striking_keeps_paragraphs_quotations_and_actions(text, expected):
    assert strike(text, lambda one: "Pike" in one) == expected


def test_a_short_note_of_a_longer_sentence_goes():
    spare = Tombstone(sentences=("I keep my spare key under the mat.",))
    line = "Flags: key location = under the mat (since day 1); gate key = lost"
    assert left(spare, line, kind="state") == "Flags: gate key = lost"


@pytest.mark.parametrize(
    ("tombstone", "gone", "stays"),
    [
        (KEY, "A key lies hidden beneath the mat. ", "Ada gives Oda Marsh a key."),
        (WORD, "Two passwords were agreed. ", "They pass the word on."),
        (Tombstone(words="cat"), "The CAT sleeps. ", "A catalogue falls."),
        (Tombstone(words="Will"), "Will waves. ", "The willow bends."),
        (CHINESE, "门垫下藏着一把钥匙。", "林小雨把钥匙交给了船夫。"),
        (Tombstone(words="门垫"), "她掀开门垫。", "她推开门，垫了垫脚。"),
    ],
)
def test_a_restatement_goes_and_its_neighbour_stays(tombstone, gone, stays):
    assert left(tombstone, gone + stays) == stays


@pytest.mark.parametrize("text", ["She bought two rings.", "I BUY a ring", "A ring was bought!"])
def test_the_quick_look_passes_whatever_mentions_the_words(text):
    trace = Trace(Tombstone(words="bought ring"))
    assert trace.may_be_in(text) and trace.is_repeated_by(text)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Flags: password = swordfish; gate = open", "Flags: gate = open"),
        ("About Oda (Rows | Hides: the password)", "About Oda (Rows)"),
        ("Open threads: Guess the password", ""),
        ("Present: Oda Marsh", "Present: Oda Marsh"),
    ],
)
def test_a_line_of_state_keeps_its_other_items(line, expected):
    assert left(WORD, line, kind="state") == expected


def test_only_as_much_returns_as_was_told_afresh():
    old, new = "The password is swordfish.", "The password is trout."
    assert left(WORD, old, "What was my password?") == ""
    assert left(WORD, f"{old} {new}", "My password is now trout.") == new
    assert left(WORD, old, "Swordfish is my password.") == old


def test_a_correction_is_not_taken_for_what_it_corrects():
    corrected = replace(KEY, instead="I hid the key in the pot.")
    assert left(corrected, "Ada hid the key in the pot.") == "Ada hid the key in the pot."
    assert left(corrected, "Ada hid the key under the mat.") == ""
