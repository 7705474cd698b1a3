"""No secret enters the prompt of a character who was not there.

`SECRET_SEEDS=100` plays so many evenings. `tests.benchmarks.broken_guards` shows that it can fail.
"""

import os

import pytest

from tests.support.secret_evenings import USUAL_SEEDS, play_evening

SEEDS = range(int(os.environ.get("SECRET_SEEDS", 0))) or USUAL_SEEDS


@pytest.mark.parametrize("seed", SEEDS)
async def test_a_secret_never_enters_an_absent_characters_prompt(tmp_path, logs, seed):
    evening = await play_evening(tmp_path, seed)

    # Something was kept from someone, who still remembered what it did witness.
    assert evening.withheld and evening.learned_by.total()
