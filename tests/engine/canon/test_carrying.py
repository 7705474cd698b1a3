import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.canon.carrying import Change
from engine.canon.work import Script, Text
from tests.support.canon_admin import PLAY
from tests.support.canon_recall import work_of

EELS, FIRE, BELL = "the eels will wake", "I burned your windmill", "I ground the bell"


def carried(new: str, line: int, **options) -> str:
    """The text that is known up to there."""
    change = Change(work_of(PLAY).scripts[0], work_of(new).scripts[0])
    return "\n".join(new.split("\n")[: change.carried(line, **options)])


def line_of(words: str) -> int:
    return PLAY[: PLAY.index(words)].count("\n") + 1


def without(start: str, end: str) -> str:
    return PLAY[: PLAY.index(start)] + PLAY[PLAY.index(end) :]


MILL_END = work_of(PLAY).scripts[0].scenes[1].last


def test_the_end_of_a_scene_is_found_by_its_title_whatever_it_now_says():
    known = carried("\n" * 9 + PLAY.replace("harvest.", "rain.\n\nMARLOW. Amen."), MILL_END)
    assert "Amen" in known and FIRE not in known


def test_a_scene_that_has_taken_in_the_next_does_not_bring_it_along():
    known = carried(without("ACT II\n", "[Enter ODA and MARLOW]"), MILL_END)
    assert EELS in known and FIRE not in known


def test_from_a_scene_that_is_gone_a_chat_goes_back_and_a_name_goes_on():
    new = without("SCENE II. The mill", "ACT II\n")
    assert "saucepan" in carried(new, MILL_END) and "ACT II" not in carried(new, MILL_END)
    assert "ACT II" in carried(new, line_of(EELS), later=True)


@pytest.mark.parametrize("later", [False, True])
def test_a_line_within_a_scene_is_followed(later):
    known = carried(without("THE SALT", "ACT I\n"), line_of(BELL), later=later)
    assert known.endswith("Old Salty helped me.")


@settings(max_examples=200, derandomize=True)
@given(st.lists(st.integers(0, 30), unique=True), st.sets(st.integers(0, 30)), st.integers(0, 31))
def test_no_line_that_was_ahead_becomes_known(old, kept, line):
    new = [one for one in range(31) if one in kept]
    old, line = sorted(old), min(line, len(old))
    editions = (Script(Text("a", tuple(map(str, one))), "prose", ()) for one in (old, new))
    known = set(new[: Change(*editions).carried(line)])
    assert known & set(old) == kept & set(old[:line])
