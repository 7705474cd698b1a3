"""A load that is cut short, or that meets another."""

import asyncio

import pytest
import sqlalchemy as sa

from engine.canon import appearances, library, renaming, storing
from engine.canon.presence import presence_of
from engine.canon.reading.work_reader import read_work
from engine.canon.tables import canons
from engine.canon.work import Text
from engine.errors import PlayError
from engine.play.canon import naming
from tests.support.canon_admin import talk
from tests.support.extractions import ADMIN, open_desk


@pytest.fixture
async def desk(tmp_path):
    async with open_desk(tmp_path) as desk:
        yield desk


def files(**texts: str):
    return read_work([Text(path, tuple(text.split("\n"))) for path, text in texts.items()])


async def crash(*arguments, **options):
    raise RuntimeError


async def times_named(desk, name: str) -> int:
    async with desk.engine.db.read() as tx:
        canon = await library.get_canon(tx, desk.canon.id)
        opened = await desk.engine.features.canons.open(tx, canon)
        return len((await presence_of(tx, opened, opened.names.pick(name))).named)


async def test_files_are_in_order_at_every_step(desk, monkeypatch):
    a, b, c, d = (talk("Oda", "Wick", about=one) for one in ("salt", "eels", "rope", "poison"))
    await desk.load(files(a=a, b=b, c=c))
    monkeypatch.setattr(storing, "_put_ties", crash)
    with pytest.raises(RuntimeError):
        await desk.load(files(c=c, d=d))

    async with desk.engine.db.read() as tx:
        assert [one.path for one in await library.scripts_of(tx, desk.canon.id)] == ["c", "d"]
        assert (await library.get_canon(tx, desk.canon.id)).is_loading


async def test_a_new_name_is_found_in_old_files_after_a_crash(desk, monkeypatch):
    a, b = talk("Oda", "Wick", about="Marlow"), talk("Marlow", "Bram")
    await desk.load(files(a=a))
    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(appearances, "rescan", crash)
        await desk.load(files(a=a, b=b))
    await desk.load(files(a=a, b=b))

    assert await times_named(desk, "Marlow") > await times_named(desk, "Bram")


async def test_an_edit_that_was_cut_short_is_finished_at_the_next_start(desk, monkeypatch):
    await desk.load(files(a=talk("Oda", "Wick", about="Marlow")))
    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(appearances, "rescan", crash)
        await naming.edit(desk.engine, ADMIN, "", lambda editor, _: editor.introduce("Marlow"))
    assert not await times_named(desk, "Marlow")

    await desk.engine.extractor.resume(lambda _: True, None)
    await asyncio.gather(*desk.engine.extractor.tasks)

    assert await times_named(desk, "Marlow")
    async with desk.engine.db.read() as tx:
        assert not await renaming.behind(tx)


async def test_a_load_gives_way_to_one_that_came_meanwhile(desk):
    await desk.load(files(a=talk("Oda", "Wick")))
    as_read = desk.canon
    await desk.load(files(b=talk("Marlow", "Bram")))

    with pytest.raises(PlayError, match="Another load"):
        await storing.store(desk.engine.db, as_read, files(c=talk("Ann", "Bo")))
    assert (await desk.names()).called("Marlow")


async def test_a_server_cannot_have_two_canons_of_one_name(desk):
    await desk.load(files(a=talk("Oda", "Wick")))
    with pytest.raises(sa.exc.IntegrityError):
        async with desk.engine.db.write() as tx:
            await tx.insert(canons, server_id="server", name="FERRY", key="ferry", loaded_at=0)
