"""Keeps each channel a faithful picture of its branch."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import discord
import structlog

from bot.commands import looking_back, replies
from bot.commands.notices import notice_view
from bot.discord import drawing
from bot.discord.drawing import Voiced
from bot.discord.pacer import CONNECTION_ERRORS
from bot.discord.post_content import has_name_line
from bot.discord.sender import UNKNOWN_CHANNEL, Channel, Outgoing, Sender, Sent
from engine.locks import Locks
from engine.play import places, screen
from engine.play.core import Core, on_stage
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
# While Discord is failing, a place that is out of date is tried again this often.
_RETRY_SECONDS = 45


class DiscordStage:
    core: Core

    def __init__(self, client: discord.Client, sender: Sender) -> None:
        self._client, self._sender = client, sender
        self._locks = Locks()
        self._sweeping: set[PlaceId] = set()
        self._retrying: set[PlaceId] = set()
        self._tasks: set[asyncio.Task[None]] = set()

    async def show(self, place_id: PlaceId) -> None:
        async with self._locks[place_id], self._coping(place_id):
            await self._redraw(place_id, await self._channel(place_id))

    async def stream(self, place_id: PlaceId, draft: Draft) -> None:
        async with self._locks[place_id], self._coping(place_id):
            channel = await self._channel(place_id)
            last, posts = await self._redraw(place_id, channel)
            if last is None or draft.done.is_set():
                return
            # A new take is written over the old one, whose posts can then no longer be trusted.
            posts = posts if draft.replaces else []
            await screen.record_posts(self.core, [replace(post, digest="") for post in posts])
            like = replace(last.like, kind="draft", status="live", node_id=None, depth=None)
            await self._follow(channel, draft, posts, like)

    async def clear_if_stray(self, message: discord.Message) -> None:
        """Delete a reply or evening card that was never recorded, and so has or gets a twin.

        The bot may have died just after posting it. Or Discord took it but answered with an
        error, and discord.py sent it again.
        """
        by_our_webhook = message.application_id == self._client.application_id
        if not (
            (by_our_webhook or message.author == self._client.user)
            and _is_part_of_the_story(message)
        ):
            return
        place_id = PlaceId(str(message.channel.id))
        async with self._locks[place_id], self._coping(place_id):
            if await places.is_unrecorded(self.core, place_id, str(message.id)):
                sent = Sent(message.id, message.webhook_id)
                await self._sender.delete(await self._channel(place_id), sent)

    async def close(self) -> None:
        for task in (tasks := list(self._tasks)):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    @asynccontextmanager
    async def _coping(self, place_id: PlaceId) -> AsyncIterator[None]:
        """Discord's refusals and outages leave the place out of date, to be made up for later."""
        try:
            yield
        except (discord.HTTPException, *CONNECTION_ERRORS) as error:
            refusal = error if isinstance(error, discord.HTTPException) else None
            if refusal and refusal.code == UNKNOWN_CHANNEL:
                await places.forget_place(self.core, place_id)
            elif refusal and refusal.status == 403:
                log.warning("the bot may not post here", place_id=place_id, error=str(error))
            elif refusal and refusal.status < 500 and refusal.status != 429:
                raise
            else:
                log.warning(
                    "Discord is failing", place_id=place_id, error=str(error) or repr(error)
                )
                if place_id not in self._retrying:
                    self._retrying.add(place_id)
                    self._meanwhile(self._retry(place_id))

    def _meanwhile(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(on_stage(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _retry(self, place_id: PlaceId) -> None:
        await asyncio.sleep(_RETRY_SECONDS)
        self._retrying.discard(place_id)
        await self.show(place_id)

    async def _sweep(self, place_id: PlaceId, channel: Channel, doomed: Sequence[Post]) -> None:
        async with self._coping(place_id):
            try:
                await self._delete(channel, doomed)
            finally:
                self._sweeping.discard(place_id)
            await self.show(place_id)

    async def _follow(self, channel: Channel, draft: Draft, posts: list[Post], like: Post) -> None:
        before = (len(draft.earlier), draft.so_far, "")
        with suppress(TimeoutError):
            async with asyncio.timeout(PLACEHOLDER_SECONDS):
                while (len(draft.earlier), draft.text, draft.doing) == before:
                    if draft.done.is_set():
                        break
                    await _next_change(draft)
        while not draft.done.is_set():
            draft.changed.clear()
            posts = await self._draw(channel, drawing.draft(draft), posts, like)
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

    async def _redraw(self, place_id: PlaceId, channel: Channel) -> tuple[Item | None, list[Post]]:
        """Returns the last reply, and the posts that now show it."""
        wanted = await screen.screen(self.core, place_id)
        await self._delete(channel, wanted.doomed[:_DELETED_AT_ONCE])
        last: tuple[Item | None, list[Post]] = (None, [])
        for item in wanted.items:
            posts = await self._draw(channel, _messages(item), item.posts, item.like)
            if isinstance(item.content, ShownReply):
                last = (item, posts)
        # Until the sweep is done the place stays out of date, so that a restart finishes it.
        if not (rest := wanted.doomed[_DELETED_AT_ONCE:]):
            await screen.mark_drawn(self.core, wanted)
        elif place_id not in self._sweeping:
            self._sweeping.add(place_id)
            self._meanwhile(self._sweep(place_id, channel, rest))
        return last

    async def _draw(
        self, channel: Channel, messages: Sequence[Voiced], posts: Sequence[Post], like: Post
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
                sent = await self._sender.send(channel, message, voice=voice)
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
        await self._delete(channel, [*stale, *spare])
        return drawn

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
                log.warning("a message could not be removed", message_id=post.message_id)
            await screen.forget_post(self.core, post)

    async def _channel(self, place_id: PlaceId) -> Channel:
        channel_id = int(place_id)
        channel = self._client.get_channel(channel_id) or await self._client.fetch_channel(
            channel_id
        )
        assert isinstance(channel, Channel)
        return channel


def _messages(item: Item) -> list[Voiced]:
    content = item.content
    if isinstance(content, ShownReply):
        return drawing.reply(content)
    if isinstance(content, Input):
        return [(message, None) for message in drawing.echo(content)]
    return [(drawing.message(notice_view(content, live=item.like.status == "live"))[0], None)]


def _is_part_of_the_story(message: discord.Message) -> bool:
    """Only the last post of a reply has buttons. The others are known by their speaker."""
    if message.interaction_metadata is None and (
        message.webhook_id not in (None, message.application_id) or has_name_line(message.content)
    ):
        return True
    rows = (row for row in message.components if isinstance(row, discord.ActionRow))
    ids = (button.custom_id or "" for row in rows for button in row.children)
    marks = (replies.stop.id(""), replies.more.id(""), looking_back.diary_of_card.id(""))
    return any(one.startswith(marks) for one in ids)


async def _next_change(draft: Draft) -> None:
    await draft.changed.wait()
    draft.changed.clear()


def _sent(post: Post) -> Sent:
    return Sent(int(post.message_id), int(post.webhook_id) if post.webhook_id else None)


def _digest(message: Outgoing) -> str:
    embed = message.embed.to_dict() if message.embed else None
    controls = message.view.to_components() if message.view else None
    return hashlib.sha256(repr((message.content, embed, controls)).encode()).hexdigest()[:16]
