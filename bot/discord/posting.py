"""Makes a run of posts hold a run of messages, and records each post as it is made."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace

import discord
import structlog
from cachetools import LRUCache

from bot.discord.channels import PLACES_REMEMBERED
from bot.discord.drawing import Voiced
from bot.discord.sender import Channel, Outgoing, Sender, Sent
from bot.discord.setbacks import Barred, is_shut
from bot.discord.strays import Strays
from engine.play import screen
from engine.play.core import Core
from engine.story.ids import PlaceId
from engine.story.posts import Post

log = structlog.get_logger()

_POSTS_REMEMBERED = 8


class Poster:
    """Call it with the place's lock held."""

    def __init__(self, sender: Sender, core: Callable[[], Core]) -> None:
        self._sender, self._core = sender, core
        self.strays: dict[PlaceId, Strays] = {}
        """Of the places that are being redrawn after a look at their history."""
        self._recorded: LRUCache[int, tuple[int, ...]] = LRUCache(PLACES_REMEMBERED)

    def has_just_recorded(self, message: discord.Message) -> bool:
        """Discord tells us of each post that we make, and these need no look-up."""
        return message.id in self._recorded.get(message.channel.id, ())

    async def draw(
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
                    await screen.record_posts(self._core(), [replace(drawn[-1], digest="")])
            elif drawn[-1] != old:
                await screen.record_posts(self._core(), drawn[-1:])
            if old is None:
                lately = self._recorded.get(channel.id, ())[1 - _POSTS_REMEMBERED :]
                self._recorded[channel.id] = (*lately, int(post.message_id))
        await self.delete(channel, [*stale, *spare])
        return drawn

    async def _post(self, channel: Channel, place_id: PlaceId, wanted: Voiced, key: object) -> Sent:
        """Send a message, unless an earlier try turns out to have done so."""
        message, voice = wanted
        if found := self.strays.get(place_id):
            if stray := found.claim(wanted):
                if await self._sender.edit(channel, sent_as(stray), message, voice=voice):
                    return sent_as(stray)
                found.messages.append(stray)
            await self.clear_strays(channel, place_id)
            # Discord would answer the old nonce with a message that has since been deleted.
            key = None if found.complete else key
        return await self._sender.send(channel, message, voice=voice, nonce=nonce_for(key))

    async def clear_strays(self, channel: Channel, place_id: PlaceId) -> None:
        for stray in found.give_up() if (found := self.strays.get(place_id)) else ():
            await self._sender.delete(channel, sent_as(stray))

    async def _reuse(self, channel: Channel, old: Post, wanted: Voiced, like: Post) -> bool:
        """Make a post hold the message, if it can. No edit changes a webhook post's name."""
        message, voice = wanted
        renamed = voice is not None and old.speaker not in (None, voice.name)
        if renamed and old.webhook_id:
            return False
        if old.digest == _digest(message) and not renamed:
            return True
        if old.digest and like.kind != "draft":
            # If the bot dies now, the post may hold either, whichever is wanted by its return.
            status = "live" if old.kind == "reply" and like.status == "live" else old.status
            await screen.record_posts(self._core(), [replace(old, digest="", status=status)])
        edited = await self._sender.edit(channel, sent_of(old), message, voice=voice)
        # A post that only had buttons to lose is not worth posting again.
        return edited or (like.status != "live" and old.node_id == like.node_id)

    async def delete(self, channel: Channel, posts: Sequence[Post]) -> None:
        for post in posts:
            if not await self._sender.delete(channel, sent_of(post)):
                if is_shut(channel):
                    raise Barred("a message must wait to be removed")
                log.warning("a message could not be removed", message_id=post.message_id)
            await screen.forget_post(self._core(), post)


def nonce_for(key: object) -> str | None:
    """Discord makes one message of the bot's for a nonce, however often it is sent for a while."""
    return None if key is None else hashlib.sha256(repr(key).encode()).hexdigest()[:24]


def sent_as(message: discord.Message) -> Sent:
    return Sent(message.id, message.webhook_id)


def sent_of(post: Post) -> Sent:
    return Sent(int(post.message_id), int(post.webhook_id) if post.webhook_id else None)


def _digest(message: Outgoing) -> str:
    embed = message.embed.to_dict() if message.embed else None
    controls = message.view.to_components() if message.view else None
    return hashlib.sha256(repr((message.content, embed, controls)).encode()).hexdigest()[:16]
