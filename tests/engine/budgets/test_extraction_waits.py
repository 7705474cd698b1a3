import asyncio

from engine.budgets.accounts import Holder
from engine.budgets.rules import put_limit
from engine.limits import Limit
from tests.support.extractions import open_desk

SCRIPT = "".join(
    f"SCENE {number}. The ferry.\n\nODA: Rocks at post {number}.\nBRAM: Then we wait.\n\n"
    for number in range(1, 4)
)


async def test_an_extraction_that_a_budget_halts_goes_on_after_the_reset(tmp_path):
    async with open_desk(tmp_path) as desk:
        engine = desk.engine
        await engine.resume(lambda _: True)
        await engine.idle()
        async with engine.db.write() as tx:
            await put_limit(tx, Holder("server", "server"), Limit("day", "tokens", 1))
        await desk.load(SCRIPT)
        await desk.extract()
        assert len(desk.asked) == 1

        desk.clock.set("2031-01-07 00:01")
        await engine.timekeeper.wake()
        await engine.idle()
        await asyncio.gather(*engine.extractor.tasks)
        assert len(desk.asked) == 2
