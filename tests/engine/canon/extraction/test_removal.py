import asyncio

import pytest

from engine.canon.extraction import ledger
from engine.play.canon import extracting, keeping
from tests.support.extractions import ADMIN, FERRY, open_desk


@pytest.mark.postgres
async def test_on_postgres_a_removal_does_not_deadlock_with_an_answer(tmp_path, monkeypatch):
    change, storing, faults = ledger.change, asyncio.Event(), []

    async def change_slowly(tx, canon_id, **values):
        changed = await change(tx, canon_id, **values)
        if values.keys() == {"active_at"} and not storing.is_set():
            storing.set()
            await asyncio.sleep(0.3)
        faults.extend(filter(None, [values.get("problem")]))
        return changed

    async with open_desk(tmp_path) as desk:
        await desk.load(FERRY)
        monkeypatch.setattr(ledger, "change", change_slowly)
        reading = await extracting.begin(desk.engine, ADMIN, "Ferry")
        await storing.wait()
        await keeping.remove(desk.engine, ADMIN, "Ferry", confirmed=True)
        await reading

        assert not faults and not await keeping.canons(desk.engine, ADMIN)
