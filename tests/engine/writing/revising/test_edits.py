import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.models.tools import BadCall
from engine.story.turns import Part
from engine.writing.revising.edits import replaced
from engine.writing.revising.stored import stored_once_revised

REPLY = "*Oda lifts the  lamp. She frowns.* “It’s two coins,” she says.\n\nThe river is high."


@pytest.mark.parametrize(
    ("old", "new", "was", "now"),
    [
        ("two coins", "one coin", "two coins", "one coin"),
        ('"It\'s two coins," she says.', '"It\'s ten coins," she says.', "two", "ten"),
        ("the river is", "a stream is", "The river", "A stream"),
        ("two coins.", "ten coins.", "two", "ten"),
        ("oda lifts the lamp", "oda lifts the oar", "lamp", "oar"),
        ("She frowns. \"It's two", "She grins. \"It's two", "frowns", "grins"),
        ("*She frowns.*", "*She grins.*", "frowns", "grins"),
        ("says. The river is high.", "says. The river is low.", "high", "low"),
        ("She frowns.", "", " She frowns.", ""),
        ("Oda lifts the lamp. She frowns.", "", "*Oda lifts the  lamp. She frowns.* ", ""),
        ("The river is high.", "", "\n\nThe river is high.", ""),
        ("\n\n" + "The river", " The river", "\n\n", " "),
    ],
)
def test_a_passage_is_changed_in_the_manner_of_the_text(old, new, was, now):
    assert replaced(REPLY, old, new) == REPLY.replace(was, now)


def test_chinese_marks_may_be_quoted_at_half_width():
    text = "她说：「两个铜板，不还价。」雨还在下。"

    assert replaced(text, '说: "两个铜板, 不还价."', '说: "三个铜板, 不还价."') == text.replace(
        "两", "三"
    )


@pytest.mark.parametrize(
    ("old", "reason"),
    [
        ("The river was very high.", "not found. The nearest is: The river is high."),
        ("zzz", "not found. Copy it"),
        ("he ", "found 4 times"),
        ("SHE", "found 2 times"),
        (" ", "Quote the passage"),
        ("**", "not found"),
    ],
)
def test_a_refusal_says_what_to_correct(old, reason):
    with pytest.raises(BadCall, match=reason):
        replaced(REPLY, old, "x")


@given(st.text("ab “”*\n。", max_size=20), st.text("ab “”*\n。", max_size=20))
def test_all_round_an_exact_passage_stays_as_it_was(before, after):
    assert replaced(f"{before}XY{after}", "XY", "Z") == f"{before}Z{after}"


def test_a_stored_text_keeps_its_markup_and_updates():
    update = "<UpdateVariable>_.set('coins', 2)</UpdateVariable>"
    part = Part("Oda", 1, "**Two** coins, she says.", f"<b>Two</b> coins, she says.\n{update}")

    stored = stored_once_revised(part, "**Ten** coins, she whispers.", None)

    assert stored == f"<b>Ten</b> coins, she whispers.\n{update}"


def test_words_that_a_script_made_are_not_left_behind_in_the_stored_text():
    part = Part("Oda", 1, "She is furious.", "She is [mood:3].\n<options>\nRun\n</options>")

    assert stored_once_revised(part, "She is calm.", ["Stay"]) == (
        "She is calm.\n\n<options>\nStay\n</options>"
    )
