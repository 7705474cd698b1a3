"""Turns what is said in channels into inputs."""

import asyncio
import re
from collections.abc import Collection, Sequence
from contextlib import suppress

import discord
import structlog

from bot.commands.kit import explain
from bot.discord import admission, drawing, missed, strays
from bot.discord.backlog import Backlog
from bot.discord.languages import locale_in
from bot.discord.membership import unerased
from bot.discord.pairing import Copy, Original, Post, Recent, name_on, service_of
from bot.discord.saying import Saying, advice_on
from bot.discord.seats import Seats
from bot.discord.sender import Channel, Sender
from bot.discord.stage import DiscordStage
from engine.errors import PlayError
from engine.locales import speaking, tr, tr_later
from engine.outages import outage_of
from engine.play import editing, hearing, places, playing
from engine.play.engine import Engine
from engine.play.gaps import Gap
from engine.play.seat import Seat
from engine.play.table import proxying
from engine.play.table.proxying import Known
from engine.story.ids import PlaceId, PlayerId, ServerId

log = structlog.get_logger()

_TOO_MANY_MISSED = tr_later("Of the messages sent while I was away, I read only the last {count}.")

# The applications of PluralKit and Tupperbox.
_PROXY_SERVICES = ("466378653216014359", "431544605209788416")
_TO_A_PROXY_SERVICE = re.compile(r"(?:pk|tul)[;!]", re.IGNORECASE)
_SPOKEN = (discord.MessageType.default, discord.MessageType.reply)


class Listener(Backlog):
    def __init__(
        self,
        client: discord.Client,
        engine: Engine,
        seats: Seats,
        sender: Sender,
        stage: DiscordStage,
    ) -> None:
        super().__init__(client, engine, sender, stage)
        self._seats = seats
        self._saying = Saying(client, engine, seats)

    async def hear(self, message: discord.Message) -> None:
        place_id = PlaceId(str(message.channel.id))
        if not self._may_be_said(message):
            await self._stage.clear_if_stray(message)
            if strays.is_ours(self._client, message):
                async with self._locks[place_id]:
                    self._note_seen(place_id, message.id)
            return
        # Now, since the event that holds the lock may be waiting for this very post.
        post = (recent := self._recent_in(place_id)).add(message)
        held_up = place_id in self._saying.acting and isinstance(post, Original)
        cutting = asyncio.create_task(self._cut_in_ahead(message)) if held_up else None
        async with self._locks[place_id], self._or_later(place_id, message):
            if self._unnoted:
                await self.note_absence()
            if cutting and (seat := await cutting):
                await hearing.pass_over(self._engine, seat)
                recent.finish(post)
            behind = await self._read_back(place_id, before=message.id)
            await self._take(post, message, recent, live=True)
            if behind:
                await playing.answer_waiting(self._engine, place_id)

    async def _cut_in_ahead(self, message: discord.Message) -> Seat | None:
        seat = await self._seats.of_message(message)
        addressed = seat.direct or await self._saying.addresses_us(message)
        words = self._saying.words(message)
        cut = await hearing.cut_in_ahead(self._engine, seat, words, addressed=addressed)
        return seat if cut else None

    async def hear_edit(self, message: discord.Message) -> None:
        if not self._may_be_said(message):
            return
        place_id = PlaceId(str(message.channel.id))
        async with self._locks[place_id], self._or_later(place_id):
            # Other bots edit their webhooks' posts many times a reply.
            if not message.webhook_id or (await self._known(message)).owners(
                name_on(message), service_of(message)
            ):
                await self._take_edit(message)

    async def hear_deletion(self, channel_id: int, message_ids: Collection[int]) -> None:
        if recent := self._recent.get(place_id := PlaceId(str(channel_id))):
            for message_id in message_ids:
                recent.note_deletion(message_id)
        async with self._locks[place_id], self._or_later(place_id):
            await editing.rewrite(self._engine, list(map(str, message_ids)), "")

    async def _read_missed(self, channel: Channel, spans: Sequence[Gap]) -> int:
        place_id, (heard, before) = PlaceId(str(channel.id)), spans[-1]
        found = await missed.said_since(channel, min(after for after, _ in spans))
        if spoken := sum(map(self._may_be_said, found)):
            log.info("reading missed messages", place_id=place_id, messages=spoken)
        if len(found) == missed.MAX_MISSED_MESSAGES:
            await playing.warn(
                self._engine, place_id, tr(_TOO_MANY_MISSED, count=missed.MAX_MISSED_MESSAGES)
            )
        for message in found:
            if not self._may_be_said(message):
                await self._stage.clear_if_stray(message)
                if strays.is_ours(self._client, message):
                    await self._stage.apologies.clear_if_left(message)
        due = [one for one in found if any(after < one.id < until for after, until in spans)]
        await self._take_missed(channel, list(filter(self._may_be_said, due)))
        if any(one.id > before and self._may_be_said(one) for one in found):
            # Their own events should follow, unless this one was a repeat.
            self._miss(place_id, max(before, heard))
        return due[-1].id if due else 0

    async def _read_changes(self, channel: Channel) -> None:
        known = await places.messages_played(
            self._engine, PlaceId(str(channel.id)), limit=missed.MAX_REVIEWED_MESSAGES
        )
        edited, deleted = await missed.changed(channel, set(map(int, known)))
        for message in edited:
            await self._take_edit(message)
        if deleted:
            await editing.rewrite(self._engine, list(map(str, deleted)), "")

    async def _take_edit(self, message: discord.Message) -> None:
        async def seat_of(player_id: PlayerId) -> Seat | None:
            author = message.author
            # Neither a copy nor a message from a channel's history has its writer's roles.
            if message.guild and not isinstance(author, discord.Member):
                try:
                    author = await message.guild.fetch_member(int(player_id))
                except discord.NotFound:
                    return None
            return await self._seats.of_message(message, author)

        words = self._saying.words(message)
        await editing.hear_edit(
            self._engine, str(message.id), words, seat_of, speech=not advice_on(words)
        )

    async def _take_missed(self, channel: Channel, messages: Sequence[discord.Message]) -> None:
        """The original of a proxied post is gone by now, unless it was heard before."""
        place_id = PlaceId(str(channel.id))
        recent = self._recent_in(place_id)
        known = Known()
        if guild := getattr(channel, "guild", None):
            known = await proxying.known_in(self._engine, ServerId(str(guild.id)))
            for said in await proxying.last_said_in(self._engine, place_id):
                if said.source_id.isdecimal() and said.name not in known.names_of(said.player_id):
                    recent.recall(int(said.source_id), said.player_id, said.text)
        messages = await unerased(self._engine, messages)
        posts = [recent.add(message) for message in messages]
        for post, message in zip(posts, messages, strict=True):
            await self._take(post, message, recent, live=False)
        unclaimed = dict.fromkeys(
            post.name
            for post in posts
            if isinstance(post, Copy) and not post.said
            if post.service in _PROXY_SERVICES or known.owners(post.name, post.service)
        )
        if unclaimed:
            await proxying.ask_again(self._engine, place_id, list(unclaimed), str(messages[-1].id))

    async def _take(
        self, post: Post, message: discord.Message, recent: Recent, *, live: bool
    ) -> None:
        """Of a message and its copy, only one is ever said."""
        if post.done:
            return
        place_id = PlaceId(str(message.channel.id))
        try:
            known = await self._known(message)
            await recent.settle(post, known, live=live)
            copies = post.copies if isinstance(post, Original) else [post]
            if copies and isinstance(copy := copies[0], Copy):
                seat = await self._saying.say_copy(copy, known, live=live)
                if live and copy is post and not seat and known.owners(copy.name, copy.service):
                    await proxying.ask_again(self._engine, place_id, [copy.name], str(copy.id))
                    await self._engine.show(place_id)
                # Not ahead of its turn, since this also marks the place as heard so far.
                if seat and (copy is post or copy.done):
                    await proxying.note_proxied(self._engine, seat, copy.service)
            elif isinstance(post, Original) and not post.deleted:
                await self._saying.say(post, message, known, answer=live)
        except Exception as error:
            if outage_of(error):
                self._miss(place_id, message.id - 1)
                self._recent.pop(place_id, None)
                raise
            await self._refuse(message, error)
        finally:
            recent.finish(post)

    async def _refuse(self, message: discord.Message, error: Exception) -> None:
        """A fault of ours is only logged where no chat is, unless we were spoken to."""
        assert isinstance(message.channel, Channel)
        with speaking(await locale_in(self._engine, message.channel)):
            refusal = drawing.message(explain(error))[0]
        here = [PlaceId(str(message.channel.id))]
        if (
            isinstance(error, PlayError)
            or self._is_for_us(message)
            or await places.last_heard(self._engine, here)
        ):
            with suppress(discord.Forbidden):
                await self._sender.send(message.channel, refusal, nonce=str(message.id))

    def _may_be_said(self, message: discord.Message) -> bool:
        """Whether it is a person's, or a post of another's webhook and so perhaps a copy."""
        if message.type not in _SPOKEN or not admission.admits(self._engine.config, message.guild):
            return False
        if message.webhook_id:
            ours = message.application_id == self._client.application_id
            return not ours and message.interaction_metadata is None
        return not message.author.bot and not _TO_A_PROXY_SERVICE.match(message.content)

    async def _known(self, message: discord.Message) -> Known:
        if message.guild is None:
            return Known()
        return await proxying.known_in(self._engine, ServerId(str(message.guild.id)))

    def _recent_in(self, place_id: PlaceId) -> Recent:
        recent = self._recent[place_id] = self._recent.get(place_id) or Recent()
        return recent
