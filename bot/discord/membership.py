"""What erasure needs of Discord: which servers the bot has left, and what not to read back."""

from collections.abc import Sequence

import discord

from engine.play.engine import Engine
from engine.play.privacy.erasing import erased_until
from engine.play.privacy.keeping import Attendance, Custodian
from engine.shards import Shards
from engine.story.ids import ServerId


class Membership:
    def __init__(self, client: discord.AutoShardedClient, engine: Engine) -> None:
        self._client, self._engine, self._custodian = client, engine, Custodian(engine)
        self._connecting: set[int] = set()
        """The shards whose list of servers is still arriving."""

    def connecting(self, shard_id: int) -> None:
        self._connecting.add(shard_id)

    def ready(self, shard_id: int) -> None:
        self._connecting.discard(shard_id)

    async def call_roll(self) -> None:
        """A server that is having an outage is listed too, as unavailable."""
        own = [ServerId(str(one.id)) for one in self._client.guilds]
        await self._custodian.call_roll(Attendance(self._bot_id, self._is_absent), own)

    async def joined(self, guild: discord.Guild) -> None:
        await self._custodian.joined(self._bot_id, [ServerId(str(guild.id))])

    async def left(self, guild: discord.Guild) -> None:
        await self._custodian.left(self._bot_id, ServerId(str(guild.id)))

    @property
    def _bot_id(self) -> str:
        assert self._client.user is not None
        return str(self._client.user.id)

    def _is_absent(self, server_id: ServerId) -> bool:
        if not (server_id.isdecimal() and self._engine.served.has_server(server_id)):
            return False
        shard_id = Shards(frozenset(), self._client.shard_count or 1).of(int(server_id))
        listed = self._client.is_ready() and shard_id not in self._connecting
        return listed and self._client.get_guild(int(server_id)) is None


async def unerased(engine: Engine, messages: Sequence[discord.Message]) -> list[discord.Message]:
    """Of one channel's history, all but what its writer said before they were last erased."""
    guild = messages[0].guild if messages else None
    writers = {str(one.author.id) for one in messages}
    until = await erased_until(engine, ServerId(str(guild.id)) if guild else None, writers)
    return [
        one for one in messages if one.created_at.timestamp() > until.get(str(one.author.id), 0)
    ]
