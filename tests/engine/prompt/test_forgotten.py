"""Recognising and cutting out what was forgotten."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.memory.forgetting_target import Target
from engine.prompt.forgotten import Forgotten
from engine.prompt.sentences import pieces, strike
from engine.prompt.traces import Trace, tombstone_of
from engine.story.turns import Section

NAMES = ("Oda Marsh", "Ada", "林小雨")
HID = "Ada hid the key under the mat."
KEY = tombstone_of(sentences=(HID,), names=NAMES)
WORD = tombstone_of(words="password", sentences=("My password is swordfish.",), names=NAMES)
CHINESE = tombstone_of(sentences=("林小雨把钥匙藏在门垫下面。",), names=NAMES)


def left(tombstone, text, *retold, kind="memory", key=""):
    section = Forgotten(((tombstone, retold),)).from_section(Section(kind, key, text))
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
    spare = tombstone_of(sentences=("I keep my spare key under the mat.",))
    line = "Flags: key location = under the mat (since day 1); gate key = lost"
    assert left(spare, line, kind="state") == "Flags: gate key = lost"


@pytest.mark.parametrize(
    ("tombstone", "gone", "stays"),
    [
        (KEY, "A key lies hidden beneath the mat. ", "Ada gives Oda Marsh a key."),
        (WORD, "Two passwords were agreed. ", "They pass the word on."),
        (tombstone_of(words="cat"), "The CAT sleeps. ", "A catalogue falls."),
        (tombstone_of(words="Will"), "Will waves. ", "The willow bends."),
        (CHINESE, "门垫下藏着一把钥匙。", "林小雨把钥匙交给了船夫。"),
        (tombstone_of(words="门垫"), "她掀开门垫。", "她推开门，垫了垫脚。"),
    ],
)
def test_a_restatement_goes_and_its_neighbour_stays(tombstone, gone, stays):
    assert left(tombstone, gone + stays) == stays


@pytest.mark.parametrize("text", ["She bought two rings.", "I BUY a ring", "A ring was bought!"])
def test_the_quick_look_passes_whatever_mentions_the_words(text):
    assert Target("bought ring", ()).repeats_in([text]) == (text,)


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
    corrected = tombstone_of(sentences=[HID], instead="I hid the key in the pot.", names=NAMES)
    assert left(corrected, "Ada hid the key in the pot.") == "Ada hid the key in the pot."
    assert left(corrected, "Ada hid the key under the mat.") == ""


@pytest.mark.parametrize(
    "instead",
    [
        "Oda hid the brass key in the pot, not under the mat.",
        "The brass key isn't under the mat but in the pot, where Oda hid it.",
        "Oda moved the brass key from under the mat to the pot.",
        "Oda hid the brass key in the pot rather than under the mat.",
    ],
)
def test_a_correction_that_names_the_old_claim_does_not_restore_it(instead):
    old = "Oda hid the brass key under the mat."
    corrected = tombstone_of(sentences=[old], instead=instead, names=NAMES)
    for retold in ((), (instead,)):
        assert left(corrected, f"Yes, {old}", *retold) == ""
        assert left(corrected, "Flags: brass key = under the mat", *retold, kind="state") == ""
        for stays in (instead, "The brass key is in the pot.", "Ada carries: brass key"):
            assert left(corrected, stays, *retold) == stays


def test_a_correction_with_no_new_word_does_not_restore_it():
    corrected = tombstone_of(sentences=["Ada cannot swim far."], instead="Ada can swim far.")
    assert left(corrected, "Truly, Ada cannot swim far.") == ""


def test_a_few_words_of_a_long_sentence_are_innocent():
    wish = "I would like a brass key and to find the missing miller at the old mill."
    long = tombstone_of(sentences=[wish])
    for line in ("Place: the old mill", "Ada carries: brass key", "Arranged: find missing miller"):
        assert left(long, line, kind="state") == line
    assert (
        left(long, "Ada has a brass key. They find the missing miller.") == "Ada has a brass key."
    )


def test_a_name_leaves_a_list_of_names_alone():
    line = "Present: Tam, Brannoch, Oda"
    assert left(tombstone_of(words="Brannoch"), line, kind="state", key="present") == (
        "Present: Tam, Oda"
    )


def test_a_sentence_is_compared_only_with_what_shares_a_term(monkeypatch):
    asked = []
    monkeypatch.setattr(Trace, "is_restated_by", lambda trace, *_, **__: asked.append(trace))
    Forgotten(tuple((tombstone_of(words=f"w{n}"), ()) for n in range(200))).is_in("I see w7.")
    assert len(asked) == 1
