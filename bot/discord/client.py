"""The Discord client: it wires the engine to the gateway's events."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import discord
import structlog
from discord import app_commands

from bot import monitoring
from bot.commands.branches import offer
from bot.commands.guide import welcome
from bot.discord import admission, drawing, portal
from bot.discord.author_stage import AuthorStage
from bot.discord.duty import Duty
from bot.discord.gate import Gate, rate_for
from bot.discord.interactions import Interactions
from bot.discord.languages import Picker, locale_in
from bot.discord.listening import Listener
from bot.discord.membership import Membership
from bot.discord.seats import Seats
from bot.discord.sender import Sender
from bot.discord.setbacks import is_passing
from bot.discord.slash import add_commands
from bot.discord.stage import DiscordStage
from bot.discord.stopping import first, until_stopped
from engine.config import Config
from engine.fairness import FairThreads
from engine.fleet.choosing import chosen_shards
from engine.fleet.lease import Lease
from engine.locales import speaking
from engine.play import places, servers
from engine.play.engine import Engine
from engine.shards import ALL, Shards
from engine.story.ids import PlaceId, ServerId

log = structlog.get_logger()

# Every process attends to its own connection. An interaction waits at `Duty.admits`.
_NOT_KEPT = ("ready", "shard_connect", "shard_ready", "interaction", "error")
_LAST_WRITE_SECONDS = 0.5
_PRESSES = (discord.InteractionType.component, discord.InteractionType.modal_submit)


class _Commands(app_commands.CommandTree["Greenroom"]):
    async def interaction_check(self, interaction: discord.Interaction["Greenroom"]) -> bool:
        return not self.client.duty or await self.client.duty.admits(interaction)


class Greenroom(discord.AutoShardedClient):
    engine: Engine
    duty: Duty | None = None

    def __init__(
        self,
        config: Config,
        *,
        pacing: dict[str, Any] | None = None,
        clock: Callable[[], float] = time.time,
        shards: Shards | None = None,
        **options: Any,
    ) -> None:
        """With `shards`, it acts only while it holds their lease."""
        rate, unproven = rate_for(config, shards)
        gate = Gate(rate, unproven=unproven, server_of=self._server_of)
        super().__init__(
            intents=discord.Intents(guilds=True, messages=True, message_content=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            http_trace=gate.watch(monitoring.request_counter(), self),
            **options,
        )
        self._config, self._clock, self._shards = config, clock, shards
        self._sender = Sender(self, gate, **pacing or {})
        self._stage = DiscordStage(self, self._sender)
        self._absent_from: dict[int, set[PlaceId]] = {}
        self._doorman = admission.Doorman(self._sender)
        self._author_stage = AuthorStage(self._stage.channels, self._sender)
        self.tree = _Commands(
            self,
            allowed_contexts=app_commands.AppCommandContext(
                guild=True, dm_channel=True, private_channel=False
            ),
            allowed_installs=app_commands.AppInstallationType(guild=True, user=False),
        )

    def _server_of(self, channel_id: int) -> int:
        """A DM takes its turn as a server does."""
        server = getattr(self.get_channel(channel_id), "guild", None)
        return server.id if server else channel_id

    async def setup_hook(self) -> None:
        self.engine = await Engine.open(self._config, self._stage, clock=self._clock)
        self._stage.core = self._author_stage.core = self.engine
        self.engine.coauthor.draw = self._author_stage.show
        self._membership = Membership(self, self.engine)
        seats = Seats(self, self.engine)
        self._interactions = Interactions(self.engine, seats)
        self._listener = Listener(self, self.engine, seats, self._sender, self._stage)
        if self._shards:
            lease = Lease(
                self.engine.db,
                self._config.database_url,
                self._shards,
                bot=str(self.application_id),
            )
            self.duty = Duty(
                self.engine, lease, before_acting=self._listener.note_absence, take_up=self._take_up
            )
            monitoring.attend(self.engine, lease, connected=self._is_connected)
            await self.duty.begin()
        else:
            await self._listener.note_absence()
        add_commands(self.tree, self._interactions)
        await self.tree.set_translator(Picker())
        # The commands are the application's, so one process registers them for all.
        if (self._shards or ALL).has(None):
            await self._register_commands()

    async def _register_commands(self) -> None:
        """Those of the last start go on working, so play does not wait for Discord to recover."""
        try:
            await self.tree.sync()
        except Exception as error:
            if not is_passing(error):
                raise
            log.warning("the commands could not be registered yet", error=str(error))
            self._stage.setbacks.retry(self.tree, self._register_commands)

    def _is_connected(self) -> bool:
        return self.is_ready() and not any(shard.is_closed() for shard in self.shards.values())

    async def serve(self, token: str) -> None:
        """Returns if the lease is lost, after which nothing in memory holds."""
        await self.login(token)
        assert self.duty is not None
        await first(
            asyncio.create_task(self.connect()), asyncio.create_task(self.duty.lease.lost.wait())
        )

    def dispatch(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        if self.duty and args and event not in _NOT_KEPT and hasattr(self, f"on_{event}"):
            self.duty.offer(event, args[0], partial(super().dispatch, event, *args, **kwargs))
        else:
            super().dispatch(event, *args, **kwargs)

    async def close(self) -> None:
        await self.stop_engine()
        await super().close()

    async def drain(self) -> None:
        if self.duty:
            await asyncio.gather(self.duty.leave(self._config.stop_seconds), self.engine.drain())
        elif hasattr(self, "engine"):
            await self.engine.drain()
        if hasattr(self, "_listener"):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._listener.store_seen(), _LAST_WRITE_SECONDS)

    async def stop_engine(self) -> None:
        if self.duty:
            await self.duty.close()
        await self._stage.close()
        await self._author_stage.close()
        if self.duty:
            await self.engine.stop_work()
            await self.duty.lease.close()
        if hasattr(self, "engine"):
            await self.engine.close()

    async def on_shard_connect(self, shard_id: int) -> None:
        self._membership.connecting(shard_id)
        shard = Shards(frozenset({shard_id}), self.shard_count or 1)
        # One that stands by notes its absence when it takes over.
        if shard.shared_with(self.engine.served.shards):
            self._absent_from[shard_id] = await self._listener.note_absence(shards=shard)

    async def on_shard_ready(self, shard_id: int) -> None:
        self._membership.ready(shard_id)
        # When one shard of several begins a new session, `on_ready` does not follow.
        absent_from = self._absent_from.pop(shard_id, None)
        if self.is_ready():
            await self._listener.catch_up(absent_from)
            await self._membership.call_roll()

    async def on_ready(self) -> None:
        log.info("connected to Discord", user=str(self.user), servers=len(self.guilds))
        await self._take_up()

    async def _take_up(self) -> None:
        """Once it is both connected and acting, whichever comes last."""
        if not (self.is_ready() and self.engine.served.shards.ids):
            return
        try:
            await self._listener.begin_catching_up()
            await self._resume()
        except Exception as fault:
            # Or it would answer messages, and look well, with no clock running.
            if not self.engine.recovery.put_off(fault, self, self._take_up):
                log.exception("unfinished work could not be taken up yet")
                self._stage.setbacks.retry(self, self._take_up)

    async def _resume(self) -> None:
        await self.engine.resume(str.isdecimal)
        await self._membership.call_roll()
        # Setup prints the invite link before the bot first runs, so it often joins while offline.
        welcomed = await servers.welcomed(self.engine)
        for guild in self.guilds:
            is_due = str(guild.id) not in welcomed and admission.admits(self._config, guild)
            if is_due and self.engine.served.shards.has(guild.id):
                await self.on_guild_join(guild)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self._membership.left(guild)

    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self._membership.joined(guild)
        candidates = [guild.system_channel, *guild.text_channels]
        for channel in filter(None, candidates):
            may = channel.permissions_for(guild.me)
            if may.view_channel and may.send_messages:
                if not admission.admits(self._config, guild):
                    await self._doorman.turn_away(channel)
                elif await servers.claim_welcome(self.engine, server_id := ServerId(str(guild.id))):
                    try:
                        with speaking(await locale_in(self.engine, channel)):
                            await self._sender.send(
                                channel, drawing.message(welcome(self._config))[0]
                            )
                    except discord.HTTPException as error:
                        log.warning("the welcome could not be posted", error=str(error))
                        await servers.owe_welcome(self.engine, server_id)
                return

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type in _PRESSES and (not self.duty or await self.duty.admits(interaction)):
            await self._interactions.on_press(interaction)

    async def on_message(self, message: discord.Message) -> None:
        if admission.admits(self._config, message.guild):
            await self._listener.hear(message)
        elif self.user in message.mentions and not message.author.bot:
            await self._doorman.turn_away(message.channel)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        await self._listener.hear_edit(event.message)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._listener.hear_deletion(event.channel_id, [event.message_id])

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        await self._listener.hear_deletion(event.channel_id, event.message_ids)

    async def on_thread_create(self, thread: discord.Thread) -> None:
        # A thread that is opened on a message has that message's id.
        if await places.reply_in(self.engine, str(thread.id)):
            with speaking(await locale_in(self.engine, thread)):
                await self._sender.send(thread, drawing.message(offer())[0])

    async def on_guild_channel_update(
        self, before: discord.abc.GuildChannel, after: discord.abc.GuildChannel
    ) -> None:
        if not after.permissions_for(after.guild.me) <= before.permissions_for(after.guild.me):
            await self._listener.regain([after])

    async def on_guild_role_update(self, before: discord.Role, after: discord.Role) -> None:
        if after in after.guild.me.roles and not after.permissions <= before.permissions:
            await self._listener.regain(after.guild.channels)

    async def on_member_update(self, before: discord.Member, after: discord.Member) -> None:
        if after == after.guild.me and before.roles != after.roles:
            await self._listener.regain(after.guild.channels)

    async def on_raw_thread_update(self, event: discord.RawThreadUpdateEvent) -> None:
        # It may have been unlocked, with a reply owed.
        if (place_id := PlaceId(str(event.thread_id))) in self._stage.setbacks.doubted:
            await self.engine.show(place_id)

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await places.forget_place(self.engine, PlaceId(str(event.thread_id)))

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await places.forget_place(self.engine, PlaceId(str(channel.id)))


async def run_bot(config: Config) -> None:
    assert config.discord_token is not None
    portal.point_at(config)
    asyncio.get_running_loop().set_default_executor(FairThreads())
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # There is no voice.
    shards = chosen_shards(config)
    split: dict[str, Any] = (
        {"shard_ids": sorted(shards.ids), "shard_count": shards.count} if shards else {}
    )
    async with Greenroom(config, shards=shards or ALL, **split) as client:
        await until_stopped(client.serve(config.discord_token.get_secret_value()), client.drain)
    log.info("stopped; unfinished replies are written again at the next start")
