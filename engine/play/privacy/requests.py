"""What any member may ask about their own data, anywhere, with or without a chat."""

import asyncio
from urllib.parse import quote

from engine.errors import PlayError, Stale
from engine.locales import tr
from engine.locks import Locks
from engine.play.engine import Engine
from engine.play.privacy import erasing
from engine.play.seat import Seat
from engine.privacy.export_files import File, files_of
from engine.privacy.holdings import holdings_of
from engine.privacy.traces import players_in
from engine.store.database import Database
from engine.story.ids import PlayerId, ServerId

# By player. Both read a great deal, so pressing again must not multiply that.
_ASKING = Locks()


async def export_player(
    db: Database, player_id: PlayerId, server_id: ServerId | None, *, limit: int | None = None
) -> list[File]:
    """No files if nothing is held."""
    found = [one async for one in holdings_of(db, player_id, server_id) if one.entries]
    return await asyncio.to_thread(files_of, player_id, found, limit) if found else []


async def export(engine: Engine, seat: Seat, *, limit: int | None) -> list[File]:
    async with _ASKING[seat.player_id]:
        if not (files := await export_player(engine.db, seat.player_id, None, limit=limit)):
            raise PlayError(tr("Nothing is held about you."))
    return files


async def reach(engine: Engine, seat: Seat, *, everywhere: bool) -> erasing.Reach:
    return await erasing.reach_of(engine.db, seat.player_id, _scope(seat, everywhere))


async def erase(engine: Engine, seat: Seat, *, everywhere: bool) -> None:
    """Always of whoever asks, so no button's id can name anyone else."""
    scope = _scope(seat, everywhere)
    async with _ASKING[seat.player_id]:
        await erasing.erase_player(engine, seat.player_id, scope, [seat.name])


def _scope(seat: Seat, everywhere: bool) -> ServerId | None:
    if not everywhere and seat.direct:
        raise Stale(tr("That button no longer works."))
    return None if everywhere else seat.servers[0]


async def export_server(db: Database, server_id: ServerId) -> list[File]:
    """A folder for each player. It has their whispers and DMs, so it is only for the operator."""
    files = []
    for player_id in await players_in(db, server_id):
        folder = quote(player_id, safe="")
        own = await export_player(db, player_id, server_id)
        files += [(f"player-{folder}/{name}", data) for name, data in own]
    return files
