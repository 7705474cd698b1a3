import asyncio
import subprocess
import sys

import pytest

import engine.play.engine  # noqa: F401 (every feature's tables join the metadata)
from engine.store import backups, copying
from engine.store.database import Database
from engine.store.fence import Restored
from engine.store.migrate import formats
from engine.store.schema import metadata
from engine.story import chats
from tests.support.databases import database_url, postgres_url, sql
from tests.support.frozen import rows_in


async def add_chat(tx, name):
    return await chats.add_chat(tx, "server", name, started_by="ada", home_id="here", direct=False)


async def test_a_process_from_before_a_restore_writes_nothing_and_ids_go_on(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.store.site.data_folder", lambda: tmp_path)
    site = backups.site_at(url := database_url(tmp_path))
    old = await Database.open(url)
    async with old.write() as tx:
        await add_chat(tx, "Before")
    async with old.write() as tx:
        later = await add_chat(tx, "Under way")
        await backups.back_up(site, tmp_path / "backup.db")
    assert [chat["name"] for chat in rows_in(tmp_path / "backup.db")["chats"]] == ["Before"]
    await old.ping()

    await backups.restore(
        site, tmp_path / "backup.db", approve=lambda _: None, hand_on=lambda *_: asyncio.sleep(0)
    )
    with pytest.raises(Restored):
        async with old.write() as tx:
            await add_chat(tx, "Stale")
    with pytest.raises(Restored):
        await old.ping()
    await old.close()

    new = await Database.open(url)
    async with new.write() as tx:
        assert (await add_chat(tx, "After")).id > later.id
    await new.close()
    assert sql(url, "SELECT name FROM chats ORDER BY id") == [("Before",), ("After",)]


def test_every_table_is_copied_but_those_about_running_processes():
    copied = {shape.name: set(shape.table.c.keys()) for shape in copying.layout(formats()[-1]).data}
    left = {"restores", "leases", "nudges", "handovers", "probes"}
    tables = {name: table for name, table in metadata.tables.items() if name not in left}
    assert left.isdisjoint(copied)
    for name, table in tables.items():
        assert copied[name] == set(table.c.keys())


@pytest.mark.postgres
async def test_two_that_start_at_once_migrate_once(tmp_path):
    url = postgres_url(tmp_path, tables=False)
    # Alembic's state is global, so each needs a process of its own.
    program = (
        "import asyncio, sys; from engine.store.database import Database;"
        " print(flush=True); input(); asyncio.run(Database.open(sys.argv[1]))"
    )
    both = [
        await asyncio.create_subprocess_exec(
            sys.executable, "-c", program, url, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        for _ in range(2)
    ]
    await asyncio.gather(*(one.stdout.readline() for one in both))
    await asyncio.gather(*(one.communicate(b"\n") for one in both))
    assert [one.returncode for one in both] == [0, 0]
    assert sql(url, "SELECT * FROM alembic_version") == [(formats()[-1],)]
