"""A memory reaches no one who could not see the place that it came from."""

from dataclasses import replace

import pytest

from engine.memory.across.circles import ALONE, EVERYONE, Circle, circles_from, may_tell

OPEN = Circle(frozenset([EVERYONE, "admins"]))
MUTED = replace(OPEN, bars=frozenset(["muted"]))
CREW = Circle(frozenset(["admins", "crew"]))
CREW_AND_BOB = Circle(CREW.admits | {"bob"})
THREAD = Circle.of_place("thread")
LATE = replace(OPEN, age_restricted=True)
PLACES = [OPEN, MUTED, CREW, CREW_AND_BOB, THREAD, Circle.of_place("other"), LATE, ALONE]


@pytest.mark.parametrize(
    ("played_in", "reaches"),
    [
        ([OPEN], PLACES),
        ([MUTED], [MUTED, ALONE]),
        ([CREW], [CREW, ALONE]),
        ([CREW_AND_BOB], [CREW, CREW_AND_BOB, ALONE]),
        ([THREAD], [THREAD, ALONE]),
        ([LATE], [LATE]),
        ([ALONE], [ALONE]),
        ([CREW, OPEN], [CREW, ALONE]),
        (circles_from(None, restricted=False), [ALONE]),
    ],
)
def test_where_a_chat_may_be_told(played_in, reaches):
    assert [place for place in PLACES if may_tell(played_in, place)] == reaches
