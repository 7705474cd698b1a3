from engine.privacy.batches import delete_all, read_all
from engine.privacy.inventory import table
from engine.store.database import Database
from tests.support.databases import database_url


async def test_a_row_that_shares_part_of_its_key_with_anothers_is_not_taken_with_it(tmp_path):
    db, reports = await Database.open(database_url(tmp_path)), table("last_imports")
    async with db.write() as tx:
        for name in ("ada", "bo"):
            await tx.put(reports, server_id="1", player_id=name, report={}, finished_at=1)
    adas = reports.c.player_id == "ada"

    read = [row.player_id async for rows in read_all(db, reports, adas) for row in rows]
    await delete_all(db, reports, adas)

    async with db.read() as tx:
        left = [row.player_id for row in await tx.rows(reports.select())]
    await db.close()
    assert (read, left) == (["ada"], ["bo"])
