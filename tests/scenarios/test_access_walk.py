"""Every command, button, menu, form, context menu and autocomplete, with another's ids.

`python -m tests.benchmarks.broken_access` shows that this can fail.
"""

import pytest

from tests.support.access.intruders import open_siege
from tests.support.access.permitted import NEVER_GO_THROUGH


@pytest.mark.sqlite
async def test_no_one_finds_a_way_in_with_ids_that_work_for_the_host(tmp_path, logs):
    async with open_siege(tmp_path) as siege:
        assert siege.walk.unproven() == set(NEVER_GO_THROUGH)
        assert [hole async for hole in siege.holes()] == []
