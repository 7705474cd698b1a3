"""Keeps each channel a faithful picture of its branch."""

import asyncio
import hashlib
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import replace
from functools import partial

import discord
import structlog
from cachetools import LRUCache

from bot.commands.notices import notice_view
from bot.discord import drawing, strays
from bot.discord.drawing import Voiced
from bot.discord.gate import Rank
from bot.discord.languages import locale_in
from bot.discord.pacer import CONNECTION_ERRORS
from bot.discord.sender import Channel, Outgoing, Sender, Sent
from bot.discord.setbacks import Barred, Setbacks, is_shut
from bot.discord.strays import Strays
from engine.locales import Locale, speaking
from engine.locks import Locks
from engine.outages import Outage, apology
from engine.play import places, screen
from engine.play.core import Core
from engine.play.screen import Item, ShownReply
from engine.play.stage import Draft
from engine.story.ids import PlaceId
from engine.story.inputs import Input
from engine.story.posts import Post

log = structlog.get_logger()

# How long a reply may take to begin before a placeholder, with its Stop button, stands in.
PLACEHOLDER_SECONDS = 1.5
# So many of the undone messages go before anything else is drawn, and the rest afterwards.
_DELETED_AT_ONCE = 12
# While requests are scarce, so many earlier replies may keep their buttons for the time being.
_UNTIDY_AT_MOST = 3
_PLACES_REMEMBERED, _POSTS_REMEMBERED = 2000, 8

_Untidy = list[tuple[Item, list[Voiced]]]
"""Replies that show already, and have only their buttons to lose. New text goes ahead of them."""


class DiscordStage:
    core: Core

    def __init__(self, client: discord.Client, sender: Sender) -> None:
        self._client, self._sender = client, sender
        self._locks = Locks()
        self._sweeping: set[PlaceId] = set()
        self._tidying: set[PlaceId] = set()
        self.setbacks = Setbacks()
        self._strays: dict[PlaceId, Strays] = {}
        """Of the places that are being redrawn after a look at their history."""
        self._recorded: LRUCache[int, tuple[int, ...]] = LRUCache(_PLACES_REMEMBERED)
        """By channel, the latest posts. Discord tells us of each, and these need no look-up."""
        self._dms: LRUCache[int, discord.DMChannel] = LRUCache(_PLACES_REMEMBERED)
        self._locales: LRUCache[PlaceId, Locale] = LRUCache(_PLACES_REMEMBERED)
        self._apologies: dict[PlaceId, Sent | None] = {}

    async def show(self, place_id: PlaceId) -> None:
        async with self._locks[place_id], self._coping(place_id):
            await self._redraw(place_id, await self._channel(place_id))

    async def stream(self, place_id: PlaceId, draft: Draft) -> None:
        async with self._locks[place_id], self._coping(place_id):
            channel = await self._channel(place_id)
            untidy: _Untidy = []
            last, posts = await self._redraw(place_id, channel, untidy, may_wait=not draft.replaces)
            if last is None or draft.done.is_set():
                return
            # A new take is written over the old one, whose posts can then no longer be trusted.
            posts = posts if draft.replaces else []
            await screen.record_posts(self.core, [replace(post, digest="") for post in posts])
            like = replace(last.like, kind="draft", status="live", node_id=None, depth=None)
            with speaking(last.locale):
                await self._follow(channel, draft, posts, like, untidy)

    async def clear_if_stray(self, message: discord.Message) -> None:
        """Delete a reply or evening card that was never recorded, unless it is still wanted."""
        if not (strays.is_ours(self._client, message) and strays.is_part_of_the_story(message)):
            return
        place_id = PlaceId(str(message.channel.id))
        async with self._locks[place_id]:
            if message.id in self._recorded.get(message.channel.id, ()):
                return
            async with self._coping(place_id):
                if place_id in self.setbacks.doubted:
                    await self._redraw(place_id, await self._channel(place_id))
                if await places.is_unrecorded(self.core, place_id, str(message.id)):
                    await self._sender.delete(await self._channel(place_id), _sent_as(message))

    def has_shown(self, place_id: PlaceId) -> bool:
        """Whether a chat was lately played here, for when the database cannot say."""
        return place_id in self._locales

    async def apologise(self, place_id: PlaceId, outage: Outage) -> None:
        """Once for each place, and taken back when the outage is over."""
        if place_id in self._apologies:
            return
        self._apologies[place_id] = None
        try:
            channel = await self._channel(place_id)
            with speaking(self._locales.get(place_id) or await locale_in(self.core, channel)):
                words = Outgoing(f"⚠️ {apology(outage)}")
            self._apologies[place_id] = await self._sender.send(channel, words)
        except (discord.HTTPException, *CONNECTION_ERRORS):
            log.warning("players could not be told of the outage", place_id=place_id)
        finally:
            self.core.recovery.afterwards(
                (self, "apology", place_id), partial(self._unsay, place_id)
            )

    async def close(self) -> None:
        await self.setbacks.close()

    def _coping(self, place_id: PlaceId) -> AbstractAsyncContextManager[None]:
        return self.setbacks.coping(self.core, place_id, self.show)

    async def _unsay(self, place_id: PlaceId) -> None:
        if sent := self._apologies.pop(place_id, None):
            with suppress(discord.HTTPException, *CONNECTION_ERRORS):
                await self._sender.delete(await self._channel(place_id), sent)

    async def _sweep(self, place_id: PlaceId, channel: Channel, doomed: Sequence[Post]) -> None:
        async with self._coping(place_id):
            try:
                await self._delete(channel, doomed)
            finally:
                self._sweeping.discard(place_id)
            await self.show(place_id)

    async def _tidy(self, channel: Channel, untidy: _Untidy) -> None:
        while untidy:
            item, messages = untidy.pop()
            await self._draw(channel, messages, item.posts, item.like)

    async def _tidy_in_turn(self, place_id: PlaceId, channel: Channel) -> None:
        await self._sender.gate.reserve(channel.id, Rank.TIDYING)
        async with self._locks[place_id], self._coping(place_id):
            self._tidying.discard(place_id)
            await self._redraw(place_id, channel, may_wait=False)

    async def _follow(
        self, channel: Channel, draft: Draft, posts: list[Post], like: Post, untidy: _Untidy
    ) -> None:
        before = (len(draft.earlier), draft.so_far, "")
        with suppress(TimeoutError):
            async with asyncio.timeout(PLACEHOLDER_SECONDS):
                while (len(draft.earlier), draft.preview, draft.doing) == before:
                    if draft.done.is_set():
                        break
                    await _next_change(draft)
        # If this is a long wait, the whole reply is there by its end, and takes one request.
        await self._sender.gate.reserve(channel.id, Rank.TEXT)
        while not draft.done.is_set():
            draft.changed.clear()
            posts = await self._draw(channel, drawing.draft(draft), posts, like)
            if not self._sender.gate.is_crowded:
                await self._tidy(channel, untidy)
            await draft.changed.wait()
            waits = [
                asyncio.create_task(draft.done.wait()),
                asyncio.create_task(self._sender.spare_turn(channel, _sent(posts[-1]))),
            ]
            try:
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for wait in waits:
                    wait.cancel()

    async def _redraw(
        self,
        place_id: PlaceId,
        channel: Channel,
        left: _Untidy | None = None,
        *,
        may_wait: bool = True,
    ) -> tuple[Item | None, list[Post]]:
        """Returns the last reply and its posts. With `left`, tidying is left to the caller."""
        if place_id not in self.setbacks.doubted:
            return await self._draw_screen(place_id, channel, left, may_wait=may_wait)
        self._strays[place_id] = await strays.look(self._client, self.core, channel)
        try:
            last = await self._draw_screen(place_id, channel)
        finally:
            del self._strays[place_id]
        self.setbacks.doubted.discard(place_id)
        return last

    async def _draw_screen(
        self,
        place_id: PlaceId,
        channel: Channel,
        left: _Untidy | None = None,
        *,
        may_wait: bool = False,
    ) -> tuple[Item | None, list[Post]]:
        wanted = await screen.screen(self.core, place_id)
        version = wanted.branch.version if wanted.branch else None
        await self._delete(channel, wanted.doomed[:_DELETED_AT_ONCE])
        last: tuple[Item | None, list[Post]] = (None, [])
        untidy: _Untidy = []
        for item in wanted.items:
            with speaking(item.locale):
                messages, posts = _messages(item), item.posts
                if may_wait and len(untidy) < _UNTIDY_AT_MOST and _only_settles(item, messages):
                    untidy.append((item, messages))
                else:
                    posts = await self._draw(channel, messages, posts, item.like, version)
            if isinstance(item.content, ShownReply):
                last, self._locales[place_id] = (item, posts), item.locale
        await self._clear_strays(channel, place_id)
        if left is not None:
            left += untidy
        elif not self._sender.gate.is_crowded:
            await self._tidy(channel, untidy)
        elif untidy and place_id not in self._tidying:
            self._tidying.add(place_id)
            self.setbacks.later(self._tidy_in_turn(place_id, channel))
        # Until these are done the place stays out of date, so that a restart finishes them.
        if not (rest := wanted.doomed[_DELETED_AT_ONCE:]) and not untidy:
            await screen.mark_drawn(self.core, wanted)
        elif rest and place_id not in self._sweeping:
            self._sweeping.add(place_id)
            self.setbacks.later(self._sweep(place_id, channel, rest))
        return last

    async def _draw(
        self,
        channel: Channel,
        messages: Sequence[Voiced],
        posts: Sequence[Post],
        like: Post,
        version: int | None = None,
    ) -> list[Post]:
        """Make the posts hold the messages, editing, adding and deleting as little as possible.

        Once one has to be posted afresh, so have all that follow it, or they would be above it.
        """
        spare, stale, drawn = list(posts), list[Post](), list[Post]()
        for message, voice in messages:
            digest, speaker = _digest(message), voice.name if voice else None
            old = spare.pop(0) if spare else None
            if old and not await self._reuse(channel, old, (message, voice), like):
                stale = [old, *spare]
                old, spare = None, []
            if old:
                post = replace(like, message_id=old.message_id, webhook_id=old.webhook_id)
            else:
                # The same after a restart, but not when an undo brings a deleted message back.
                key = (version, like, len(drawn), digest) if version is not None else None
                sent = await self._post(channel, like.place_id, (message, voice), key)
                webhook_id = str(sent.webhook_id) if sent.webhook_id else None
                # A turn that lost its last post would be taken for undone, with its notices.
                heir_of = stale[0] if stale and not drawn and like.kind == "draft" else like
                post = replace(heir_of, message_id=str(sent.message_id), webhook_id=webhook_id)
            drawn.append(replace(post, digest=digest, speaker=speaker))
            # A draft's record has no digest, so that whatever it holds gets redrawn.
            if like.kind == "draft":
                if old is None:
                    await screen.record_posts(self.core, [replace(drawn[-1], digest="")])
            elif drawn[-1] != old:
                await screen.record_posts(self.core, drawn[-1:])
            if old is None:
                lately = self._recorded.get(channel.id, ())[1 - _POSTS_REMEMBERED :]
                self._recorded[channel.id] = (*lately, int(post.message_id))
        await self._delete(channel, [*stale, *spare])
        return drawn

    async def _post(self, channel: Channel, place_id: PlaceId, wanted: Voiced, key: object) -> Sent:
        """Send a message, unless an earlier try turns out to have done so."""
        message, voice = wanted
        if found := self._strays.get(place_id):
            if stray := found.claim(wanted):
                if await self._sender.edit(channel, _sent_as(stray), message, voice=voice):
                    return _sent_as(stray)
                found.messages.append(stray)
            await self._clear_strays(channel, place_id)
            # Discord would answer the old nonce with a message that has since been deleted.
            key = None if found.complete else key
        return await self._sender.send(channel, message, voice=voice, nonce=nonce_for(key))

    async def _clear_strays(self, channel: Channel, place_id: PlaceId) -> None:
        for stray in found.give_up() if (found := self._strays.get(place_id)) else ():
            await self._sender.delete(channel, _sent_as(stray))

    async def _reuse(self, channel: Channel, old: Post, wanted: Voiced, like: Post) -> bool:
        """Make a post hold the message, if it can. No edit changes a webhook post's name."""
        message, voice = wanted
        renamed = voice is not None and old.speaker not in (None, voice.name)
        if renamed and old.webhook_id:
            return False
        if old.digest == _digest(message) and not renamed:
            return True
        edited = await self._sender.edit(channel, _sent(old), message, voice=voice)
        # A post that only had buttons to lose is not worth posting again.
        return edited or (like.status != "live" and old.node_id == like.node_id)

    async def _delete(self, channel: Channel, posts: Sequence[Post]) -> None:
        for post in posts:
            if not await self._sender.delete(channel, _sent(post)):
                if is_shut(channel):
                    raise Barred("a message must wait to be removed")
                log.warning("a message could not be removed", message_id=post.message_id)
            await screen.forget_post(self.core, post)

    async def _channel(self, place_id: PlaceId) -> Channel:
        channel_id = int(place_id)
        channel = self._client.get_channel(channel_id) or self._dms.get(channel_id)
        channel = channel or await self._client.fetch_channel(channel_id)
        if isinstance(channel, discord.DMChannel):
            self._dms[channel_id] = channel
        assert isinstance(channel, Channel)
        return channel


def _messages(item: Item) -> list[Voiced]:
    content = item.content
    if isinstance(content, ShownReply):
        return drawing.reply(content)
    if isinstance(content, Input):
        return [(message, None) for message in drawing.echo(content)]
    return [(drawing.message(notice_view(content, live=item.like.status == "live"))[0], None)]


def _only_settles(item: Item, messages: Sequence[Voiced]) -> bool:
    """Whether a reply needs no new post, so that it can be drawn after those below it."""
    shown = [(post.kind, post.status, post.node_id, post.speaker) for post in item.posts]
    wanted = [("reply", "live", item.like.node_id, voice and voice.name) for _, voice in messages]
    return item.like.status != "live" and shown[: len(wanted)] == wanted


async def _next_change(draft: Draft) -> None:
    await draft.changed.wait()
    draft.changed.clear()


def nonce_for(key: object) -> str | None:
    """Discord makes one message of the bot's for a nonce, however often it is sent for a while."""
    return None if key is None else hashlib.sha256(repr(key).encode()).hexdigest()[:24]


def _sent_as(message: discord.Message) -> Sent:
    return Sent(message.id, message.webhook_id)


def _sent(post: Post) -> Sent:
    return Sent(int(post.message_id), int(post.webhook_id) if post.webhook_id else None)


def _digest(message: Outgoing) -> str:
    embed = message.embed.to_dict() if message.embed else None
    controls = message.view.to_components() if message.view else None
    return hashlib.sha256(repr((message.content, embed, controls)).encode()).hexdigest()[:16]
