"""The shared questions on a play, read with no model."""

import pytest

from tests.benchmarks.canon_cases import CANON, load, score


@pytest.mark.skipif(not CANON.is_dir(), reason="the texts are not in ../shared/benchmarks/canon")
async def test_most_are_answered_with_no_leak_and_few_false_hits(library):
    counts = await score(library.db, await load(library.db, CANON / "questions.json"))

    assert counts["witnessed found"] + counts["alias found"] >= 24
    assert counts["not_witnessed"] == 16 and counts["not_witnessed found"] == 0
    assert counts["absent"] == 10 and counts["absent, with relations"] <= 2
