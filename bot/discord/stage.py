"""Keeps each channel a faithful picture of its branch."""

import asyncio
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import replace
from functools import partial

import discord
import structlog

from bot.commands.notices import notice_view
from bot.discord import drawing, strays
from bot.discord.apologies import Apologies
from bot.discord.channels import Channels
from bot.discord.drawing import Voiced
from bot.discord.gate import Rank
from bot.discord.posting import Poster, sent_as, sent_of
from bot.discord.sender import Channel, Sender
from bot.discord.setbacks import Setbacks
from bot.discord.strays import Strays
from engine.locales import speaking
from engine.locks import Locks
from engine.outages import Outage
from engine.play import screen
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
        self.channels = Channels(client)
        self.apologies = Apologies(self.channels, sender)
        self._poster = Poster(sender, lambda: self.core)

    async def show(self, place_id: PlaceId) -> None:
        async with self._locks[place_id], self._coping(place_id):
            await self._redraw(place_id, await self.channels.find(place_id))

    async def stream(self, place_id: PlaceId, draft: Draft) -> None:
        async with self._locks[place_id], self._coping(place_id):
            channel = await self.channels.find(place_id)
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
            if self._poster.has_just_recorded(message):
                return
            async with self._coping(place_id):
                if place_id in self.setbacks.doubted:
                    await self._redraw(place_id, await self.channels.find(place_id))
                if await strays.is_stray(self.core, message):
                    await self._sender.delete(await self.channels.find(place_id), sent_as(message))

    async def apologise(self, place_id: PlaceId, outage: Outage) -> None:
        await self.apologies.make(self.core, place_id, outage)

    async def close(self) -> None:
        await self.setbacks.close()

    def _coping(self, place_id: PlaceId) -> AbstractAsyncContextManager[None]:
        return self.setbacks.coping(self.core, place_id, self.show)

    async def _sweep(self, place_id: PlaceId, channel: Channel, doomed: Sequence[Post]) -> None:
        async with self._coping(place_id):
            try:
                await self._poster.delete(channel, doomed)
            finally:
                self._sweeping.discard(place_id)
            await self.show(place_id)

    async def _tidy(self, channel: Channel, untidy: _Untidy) -> None:
        while untidy:
            item, messages = untidy.pop()
            await self._poster.draw(channel, messages, item.posts, item.like)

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
            posts = await self._poster.draw(channel, drawing.draft(draft), posts, like)
            if not self._sender.gate.is_crowded:
                await self._tidy(channel, untidy)
            await draft.changed.wait()
            waits = [
                asyncio.create_task(draft.done.wait()),
                asyncio.create_task(self._sender.spare_turn(channel, sent_of(posts[-1]))),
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
        found = self._poster.strays[place_id] = await strays.look(self._client, self.core, channel)
        self._look_later(place_id, found)
        try:
            last = await self._draw_screen(place_id, channel)
        finally:
            del self._poster.strays[place_id]
        self.setbacks.doubted.discard(place_id)
        return last

    def _look_later(self, place_id: PlaceId, found: Strays) -> None:
        """Play goes on after a look that failed, so it may leave a twin above what it posts."""
        if since := found.unread_since:
            self.setbacks.retry((self, place_id), partial(self._clear_twins, place_id, since))

    async def _clear_twins(self, place_id: PlaceId, since: str) -> None:
        async with self._coping(place_id):
            channel = await self.channels.find(place_id)
            found = await strays.look(self._client, self.core, channel, since)
            self._look_later(place_id, found)
            for message in found.messages:
                await self.clear_if_stray(message)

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
        await self._poster.delete(channel, wanted.doomed[:_DELETED_AT_ONCE])
        last: tuple[Item | None, list[Post]] = (None, [])
        untidy: _Untidy = []
        for item in wanted.items:
            with speaking(item.locale):
                messages, posts = _messages(item), item.posts
                if may_wait and len(untidy) < _UNTIDY_AT_MOST and _only_settles(item, messages):
                    untidy.append((item, messages))
                else:
                    posts = await self._poster.draw(channel, messages, posts, item.like, version)
            if isinstance(item.content, ShownReply):
                last, self.apologies.locales[place_id] = (item, posts), item.locale
        await self._poster.clear_strays(channel, place_id)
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
