import asyncio
from types import SimpleNamespace

import pytest

from engine.play import courtesy
from engine.play.courtesy import CourteousDatabase, unhurried
from tests.support.databases import database_url


@pytest.mark.parametrize(("longest_yield", "goes_last"), [(60, True), (0, False)])
async def test_unhurried_work_waits_for_a_gap_but_not_for_ever(
    tmp_path, monkeypatch, longest_yield, goes_last
):
    clock = SimpleNamespace(monotonic=lambda: 0.0)  # No gap comes until it moves.
    monkeypatch.setattr(courtesy, "time", clock)
    monkeypatch.setattr(courtesy, "LONGEST_YIELD_SECONDS", longest_yield)
    db, order = await CourteousDatabase.open(database_url(tmp_path)), []

    async def settle() -> None:
        unhurried.set(True)
        async with db.write():
            order.append("settlement")

    for step in range(5):
        async with db.write():
            order.append("turn")
        if step == 0:
            settling = asyncio.create_task(settle())
        await asyncio.wait([settling], timeout=0.01 if goes_last else 20)
    clock.monotonic = lambda: courtesy.GAP_SECONDS
    await asyncio.wait_for(settling, 20)
    await db.close()
    assert order.index("settlement") == (5 if goes_last else 1)
