"""What a front end needs to know about servers before it has a seat."""

from engine.play.core import Core
from engine.story import branches, chats, players, settings
from engine.story.ids import PlaceId, PlayerId, ServerId


async def welcomed(core: Core) -> set[ServerId]:
    async with core.db.read() as tx:
        return await settings.welcomed_servers(tx)


async def claim_welcome(core: Core, server_id: ServerId) -> bool:
    """True once for each server."""
    async with core.db.write() as tx:
        return await settings.claim_welcome(tx, server_id)


async def owe_welcome(core: Core, server_id: ServerId) -> None:
    """The welcome that was claimed could not be posted."""
    async with core.db.write() as tx:
        await settings.owe_welcome(tx, server_id)


async def dm_candidates(core: Core, place_id: PlaceId, player_id: PlayerId) -> list[ServerId]:
    """The servers that allow play in DMs: that of the DM's chat, those played in, then the rest."""
    async with core.db.read() as tx:
        allowing = await settings.servers_allowing_dms(tx)
        played = await players.servers_played_in(tx, player_id)
        branch = await branches.branch_at(tx, place_id)
        current = (await chats.get_chat(tx, branch.chat_id)).server_id if branch else None
    return sorted(allowing, key=lambda server_id: (server_id != current, server_id not in played))
