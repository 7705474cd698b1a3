import asyncio

import pytest

from engine.play import courtesy
from engine.play.courtesy import CourteousDatabase, unhurried
from tests.support.databases import database_url


@pytest.mark.parametrize(("longest_yield", "goes_last"), [(60, True), (0, False)])
async def test_unhurried_work_waits_for_a_gap_but_not_for_ever(
    tmp_path, monkeypatch, longest_yield, goes_last
):
    monkeypatch.setattr(courtesy, "GAP_SECONDS", 0.5)
    monkeypatch.setattr(courtesy, "LONGEST_YIELD_SECONDS", longest_yield)
    db, order = await CourteousDatabase.open(database_url(tmp_path)), []

    async def work(name: str, transactions: int) -> None:
        unhurried.set(name == "settlement")
        for _ in range(transactions):
            async with db.write():
                order.append(name)
            await asyncio.sleep(0)

    await asyncio.gather(work("turn", 5), work("settlement", 1))
    await db.close()
    assert (order[-1] == "settlement") == goes_last
