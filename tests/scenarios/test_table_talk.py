"""A slice of a real evening's talk. `tests.benchmarks.table_talk` replays it all."""

import pytest

from tests.benchmarks.table_talk import EPISODE, episode, replay


@pytest.mark.skipif(not EPISODE.is_file(), reason="table-talk is not in ../shared/benchmarks")
async def test_each_line_is_stored_and_answered_once_in_order_under_its_speaker(table):
    lines = episode()
    longest = max(range(len(lines)), key=lambda n: len(lines[n][1]))
    done = await replay(table, [lines[longest], *lines[600:660]], at_once=10)

    assert len({name for _, name, _ in done.posted}) >= 4
    assert done.posted == done.stored == done.answered
