"""Whether an erasure would find anything, so that a mistaken id is not reported as erased."""

import sqlalchemy as sa

from engine.privacy import inventory, traces
from engine.privacy.inventory import outside_chats, table
from engine.store.database import Database
from engine.story.ids import PlayerId, ServerId


async def is_held(db: Database, player_id: PlayerId | None, server_id: ServerId | None) -> bool:
    if player_id and await traces.chats_of(db, player_id, server_id):
        return True
    async with db.read() as tx:
        for rows in _of_player(player_id, server_id) if player_id else _of_server(server_id):
            if await tx.value(sa.select(sa.literal(1)).where(rows).limit(1)):
                return True
    return False


def _of_player(player_id: PlayerId, server_id: ServerId | None) -> list[sa.ColumnElement[bool]]:
    def there(column: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
        return column == server_id if server_id else sa.true()

    calls, asked, canons, servers = (
        table(name).c for name in ("model_calls", "canon_extractions", "canons", "servers")
    )
    return [
        *(outside_chats(name, player_id, server_id) for name in inventory.OWN),
        (calls.player_id == player_id) & there(calls.server_id),
        (asked.player_id == player_id) & (asked.canon_id == canons.id) & there(canons.server_id),
        (servers.settings["chooser"].as_string() == player_id) & there(servers.id),
    ]


def _of_server(server_id: ServerId | None) -> list[sa.ColumnElement[bool]]:
    held = [one.c.server_id == server_id for one in inventory.erased_with_servers()]
    return [table("servers").c.id == server_id, *held]
