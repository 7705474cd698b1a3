"""Turns a Discord user in a channel into the engine's seat."""

from dataclasses import replace

import discord
from cachetools import LRUCache, TTLCache

from bot.discord.access import denied, to_post
from engine.files import one_line
from engine.memory.across.circles import EVERYONE, Circle
from engine.play.engine import Engine
from engine.play.places import notice_circle
from engine.play.seat import Seat
from engine.play.servers import dm_candidates
from engine.play.table.proxying import as_last_proxied
from engine.story.ids import PlaceId, PlayerId, ServerId

# Without the privileged members intent, membership costs a request for each server.
_MAX_SERVERS_ASKED = 10
_MEMBERSHIP_SECONDS = 60
_MAY_BE_RESTRICTED = (discord.TextChannel, discord.Thread, discord.VoiceChannel)


class Seats:
    def __init__(self, client: discord.Client, engine: Engine) -> None:
        self._client, self._engine = client, engine
        self._members: TTLCache[tuple[int, int], bool] = TTLCache(10_000, _MEMBERSHIP_SECONDS)
        self._last_seen_in: LRUCache[int, ServerId] = LRUCache(50_000)
        self._circles: LRUCache[PlaceId, Circle] = LRUCache(50_000)

    async def of_message(
        self, message: discord.Message, author: discord.User | discord.Member | None = None
    ) -> Seat:
        """`author` is the player behind a proxy's post."""
        author = author or message.author
        manages = isinstance(author, discord.Member) and author.guild_permissions.manage_guild
        server_id = message.guild.id if message.guild else None
        seat = await self._seat(author, message.channel, server_id, message.id, manages)
        replied = message.reference.message_id if message.reference else None
        return replace(seat, replies_to=str(replied)) if replied else seat

    async def of_interaction(self, interaction: discord.Interaction) -> Seat:
        assert interaction.channel is not None
        manages = interaction.permissions.manage_guild or interaction.permissions.administrator
        seat = await self._seat(
            interaction.user, interaction.channel, interaction.guild_id, interaction.id, manages
        )
        if seat.direct:
            return seat
        return replace(
            await as_last_proxied(self._engine, seat),
            may_speak=not denied(interaction.permissions, to_post(interaction.channel)),
            sees=lambda place_id: place_id == seat.home_id or _sees(interaction, place_id, manages),
        )

    async def _seat(
        self,
        user: discord.User | discord.Member,
        channel: discord.abc.Snowflake,
        server_id: int | None,
        event_id: int,
        manages_server: bool,
    ) -> Seat:
        place_id, player_id = PlaceId(str(channel.id)), PlayerId(str(user.id))
        if server_id:
            servers = [ServerId(str(server_id))]
            self._last_seen_in[user.id] = servers[0]
            self._members.pop((server_id, user.id), None)
        else:
            candidates = await dm_candidates(self._engine, place_id, player_id)
            asked = candidates[:_MAX_SERVERS_ASKED]
            if (seen_in := self._last_seen_in.get(user.id)) in candidates[_MAX_SERVERS_ASKED:]:
                asked.append(seen_in)
            servers = [s for s in asked if await self._shares(s, user.id)]
        roles = user.roles if isinstance(user, discord.Member) else []
        seat = Seat(
            place_id=place_id,
            player_id=player_id,
            name=one_line(user.display_name) or user.name,
            servers=tuple(servers),
            event_id=str(event_id),
            direct=server_id is None,
            manages_server=manages_server and server_id is not None,
            role_ids=frozenset(str(role.id) for role in roles),
            age_restricted=isinstance(channel, _MAY_BE_RESTRICTED) and channel.is_nsfw(),
            parent_id=PlaceId(str(channel.parent_id))
            if isinstance(channel, discord.Thread) and not channel.is_private()
            else None,
            seen_by=_circle(channel),
        )
        if self._circles.get(place_id) != seat.circle:
            await notice_circle(self._engine, seat)
            self._circles[place_id] = seat.circle
        return seat

    async def _shares(self, server_id: ServerId, user_id: int) -> bool:
        if not (server_id.isdecimal() and self._engine.config.serves(server_id)):
            return False
        # DMs come to shard 0, which is told nothing of the servers on another process's shards.
        guild_id = int(server_id)
        if self._engine.served.has_server(server_id) and not self._client.get_guild(guild_id):
            return False
        if (known := self._members.get((guild_id, user_id))) is None:
            try:
                known = bool(await self._client.http.get_member(guild_id, user_id))
            except (discord.NotFound, discord.Forbidden):
                known = False
            self._members[guild_id, user_id] = known
        return known


def _circle(channel: discord.abc.Snowflake) -> Circle | None:
    """By its permissions. A private thread has members of its own, whom we are not told."""
    if isinstance(channel, discord.Thread):
        return None if channel.is_private() or not channel.parent else _circle(channel.parent)
    if not isinstance(channel, discord.abc.GuildChannel):
        return None
    guild = channel.guild
    if not isinstance(guild, discord.Guild) or not (everyone := guild.get_role(guild.id)):
        return None
    views = {target.id: may.view_channel for target, may in channel.overwrites.items()}
    usual = views.pop(everyone.id, None)
    admits = {"administrators", *(str(target) for target, may in views.items() if may)}
    if usual is not False:
        admits.add("roles that view channels")
        if usual or everyone.permissions.view_channel:
            admits.add(EVERYONE)
    bars = (str(target) for target, may in views.items() if may is False)
    return Circle(frozenset(admits), frozenset(bars))


def _sees(interaction: discord.Interaction, place_id: PlaceId, manages_server: bool) -> bool:
    """A chat whose channel is gone is left to admins."""
    guild, user = interaction.guild, interaction.user
    channel = guild.get_channel_or_thread(int(place_id)) if guild else None
    if channel is None or not isinstance(user, discord.Member):
        return manages_server
    may = channel.permissions_for(user)
    return may.view_channel and (may.manage_threads or not isinstance(channel, discord.Thread))
