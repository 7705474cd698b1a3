"""The webhooks that characters speak through, and the names Discord lets them use.

A message's own avatar must be a URL, and Discord's attachment URLs expire. A webhook's default
avatar is uploaded and lasts, so each channel has a small pool with one webhook per picture. The
picture's digest is in the webhook's name: listing a channel recovers its pool, and nothing is
stored.
"""

import asyncio
import hashlib
import re
import time
import unicodedata
from collections import OrderedDict, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field

import discord
import structlog

from bot.discord.markdown import clip
from bot.discord.pacer import CONNECTION_ERRORS, Pacer

log = structlog.get_logger(__name__)

Home = discord.TextChannel | discord.ForumChannel | discord.VoiceChannel | discord.StageChannel

# A channel holds 15, and other apps need some.
POOL_SIZE = 8
NAME_LIMIT = 80

_CACHED_CHANNELS = 2000
_PAUSE_SECONDS = 60.0
# Discord can hold webhook changes back for minutes, which discord.py would sit out.
_PATIENCE_SECONDS = 10.0
_PLAIN = "Greenroom"
_TOO_MANY_WEBHOOKS = (30007, 30058)
_UNKNOWN_WEBHOOK, _INVALID_TOKEN = 10015, 50027

_LOOKALIKES = str.maketrans("@#:`", "＠＃：ˋ")
_RESERVED = re.compile(r"clyde|discord|^(?:everyone|here)$", re.IGNORECASE)
_RESERVED_ANYWHERE = re.compile(r"clyde|discord|everyone|here", re.IGNORECASE)
_HAIR_SPACE = "\u200a"


def readable_name(name: str) -> str:
    """A name on one line with something to see in it."""
    words = "".join(
        character
        for character in " ".join(name.split())
        if unicodedata.category(character) not in ("Cc", "Cs")
    )
    visible = any(unicodedata.category(character)[0] in "LNPS" for character in words)
    return words.strip() if visible else "Unnamed"


def usernames(name: str) -> list[str]:
    """Spellings of a name for a webhook post, most faithful first.

    Some of Discord's rules are unpublished, so a second spelling breaks reserved words visibly.
    """
    name = readable_name(name).translate(_LOOKALIKES)
    subtle = _RESERVED.sub(lambda word: word[0][0] + _HAIR_SPACE + word[0][1:], name)
    plain = unicodedata.normalize("NFKC", name).translate(_LOOKALIKES)
    plain = _RESERVED_ANYWHERE.sub(lambda word: f"{word[0][0]}·{word[0][1:]}", plain)
    return list(dict.fromkeys(clip(spelling, NAME_LIMIT) for spelling in (subtle, plain)))


def is_gone(error: discord.HTTPException) -> bool:
    """Whether the webhook itself no longer answers, as opposed to one of its messages."""
    return error.code in (_UNKNOWN_WEBHOOK, _INVALID_TOKEN)


@dataclass(slots=True)
class _Slot:
    webhook: discord.Webhook
    # Held for a post and for a change of picture, so that no post wears another's face.
    wearing: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass(slots=True)
class _Pool:
    # Least recently used first.
    slots: OrderedDict[int, _Slot] = field(default_factory=OrderedDict)
    gone: deque[int] = field(default_factory=lambda: deque(maxlen=4 * POOL_SIZE))
    changing: asyncio.Lock = field(default_factory=asyncio.Lock)
    listed: bool = False
    paused_until: float = 0.0
    full_until: float = 0.0
    users: int = 0

    def named(self, name: str) -> _Slot | None:
        return next((slot for slot in self.slots.values() if slot.webhook.name == name), None)

    def drop(self, webhook_id: int) -> None:
        self.slots.pop(webhook_id, None)
        self.gone.append(webhook_id)
        self.full_until = 0.0
        # Whoever deleted one may have deleted them all, and each 404 counts against us.
        self.listed = False


class Webhooks:
    def __init__(self, client: discord.Client, pacer: Pacer) -> None:
        self._client = client
        self._pacer = pacer
        self._pools: OrderedDict[int, _Pool] = OrderedDict()

    @asynccontextmanager
    async def wearing(
        self, home: Home, picture: bytes | None
    ) -> AsyncIterator[discord.Webhook | None]:
        """Lend a webhook that shows this picture until the block ends, or None if none is had."""
        with self._pool(home.id) as pool:
            slot = await self._slot_for(home, pool, picture)
            if slot is None:
                yield None
                return
            pool.slots.move_to_end(slot.webhook.id)
            async with slot.wearing:
                yield None if slot.webhook.id in pool.gone else slot.webhook

    async def find(self, home: Home, webhook_id: int) -> discord.Webhook | None:
        """The webhook that sent an earlier post, or None if it is deleted or out of reach."""
        with self._pool(home.id) as pool:
            if webhook_id not in pool.slots and webhook_id not in pool.gone:
                async with pool.changing:
                    if webhook_id not in pool.slots and self._may_manage(home, pool):
                        try:
                            await self._list(home, pool)
                        except (discord.Forbidden, discord.NotFound):
                            pool.paused_until = time.monotonic() + _PAUSE_SECONDS
            slot = pool.slots.get(webhook_id)
            return slot.webhook if slot else None

    def forget(self, home: Home, webhook_id: int) -> None:
        """Never use this webhook here again."""
        with self._pool(home.id) as pool:
            pool.drop(webhook_id)

    def doubt(self, home: Home) -> None:
        """List this channel's webhooks again before the next post."""
        with self._pool(home.id) as pool:
            pool.listed = False

    async def _slot_for(self, home: Home, pool: _Pool, picture: bytes | None) -> _Slot | None:
        name = f"{_PLAIN} {hashlib.sha256(picture).hexdigest()[:12]}" if picture else _PLAIN
        if not home.permissions_for(home.guild.me).manage_webhooks:
            return None
        if pool.listed and (slot := pool.named(name)):
            return slot
        async with pool.changing:
            if not self._may_manage(home, pool):
                return None
            try:
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    return await self._provide(home, pool, name, picture or None)
            except (discord.HTTPException, *CONNECTION_ERRORS) as error:
                log.warning("webhook_unavailable", channel_id=home.id, error=repr(error))
                # The change may have been made all the same.
                pool.listed = False
                if isinstance(error, discord.Forbidden | TimeoutError):
                    pool.paused_until = time.monotonic() + _PAUSE_SECONDS
                return None

    async def _provide(
        self, home: Home, pool: _Pool, name: str, picture: bytes | None
    ) -> _Slot | None:
        for _ in range(2):
            if not pool.listed:
                await self._list(home, pool)
            slot = pool.named(name) or await self._create(home, pool, name, picture)
            if slot or not pool.slots:
                return slot
            if slot := await self._reskin(pool, name, picture):
                return slot
        return None

    async def _list(self, home: Home, pool: _Pool) -> None:
        listed = await self._pacer.request(home.id, home.webhooks, repeatable=True)
        ours = {
            webhook.id: webhook
            for webhook in listed
            if webhook.token and webhook.user == self._client.user and webhook.id not in pool.gone
        }
        for webhook_id in pool.slots.keys() - ours.keys():
            pool.drop(webhook_id)
        for webhook in ours.values():
            pool.slots.setdefault(webhook.id, _Slot(webhook)).webhook = webhook
        pool.listed = True

    async def _create(
        self, home: Home, pool: _Pool, name: str, picture: bytes | None
    ) -> _Slot | None:
        if len(pool.slots) >= POOL_SIZE or time.monotonic() < pool.full_until:
            return None
        try:
            webhook = await self._upload(
                home.id, picture, lambda avatar: home.create_webhook(name=name, avatar=avatar)
            )
        except discord.HTTPException as error:
            if error.code not in _TOO_MANY_WEBHOOKS:
                raise
            pool.full_until = time.monotonic() + _PAUSE_SECONDS
            return None
        return pool.slots.setdefault(webhook.id, _Slot(webhook))

    async def _reskin(self, pool: _Pool, name: str, picture: bytes | None) -> _Slot | None:
        # Clients paint a webhook's newest picture over its posts that had none, so the plain
        # webhook is the last to be given one.
        slot = min(pool.slots.values(), key=lambda slot: slot.webhook.name == _PLAIN)
        webhook = slot.webhook
        # From here on nobody may pick it for its old picture, even if we are cancelled.
        webhook.name = None
        async with slot.wearing:
            try:
                slot.webhook = await self._upload(
                    webhook.id, picture, lambda avatar: webhook.edit(name=name, avatar=avatar)
                )
            except discord.HTTPException as error:
                if not is_gone(error):
                    raise
                pool.drop(webhook.id)
        return slot if webhook.id in pool.slots else None

    async def _upload(
        self,
        lane_id: int,
        picture: bytes | None,
        change: Callable[[bytes | None], Awaitable[discord.Webhook]],
    ) -> discord.Webhook:
        """Create or change a webhook, without the picture if that is what Discord refuses."""
        try:
            return await self._pacer.request(lane_id, lambda: change(picture), repeatable=False)
        except ValueError:
            pass  # discord.py knows no such image format
        except discord.HTTPException as error:
            if error.status != 413 and "avatar" not in error.text:
                raise
        log.warning("picture_refused", size_bytes=len(picture or b""))
        return await self._pacer.request(lane_id, lambda: change(None), repeatable=False)

    def _may_manage(self, home: Home, pool: _Pool) -> bool:
        allowed = home.permissions_for(home.guild.me).manage_webhooks
        return allowed and time.monotonic() >= pool.paused_until

    @contextmanager
    def _pool(self, channel_id: int) -> Iterator[_Pool]:
        pool = self._pools.get(channel_id) or self._pools.setdefault(channel_id, _Pool())
        self._pools.move_to_end(channel_id)
        pool.users += 1
        try:
            yield pool
        finally:
            pool.users -= 1
            if len(self._pools) > _CACHED_CHANNELS:
                idle = (key for key, other in self._pools.items() if not other.users)
                self._pools.pop(next(idle, 0), None)
