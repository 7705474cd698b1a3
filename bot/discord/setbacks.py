"""What a stage does when Discord or the database fails it. The place is made up for later."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Hashable
from contextlib import asynccontextmanager
from functools import partial

import discord
import structlog

from bot.discord.access import to_post
from bot.discord.pacer import CONNECTION_ERRORS
from bot.discord.sender import UNKNOWN_CHANNEL, Channel
from engine.play import places
from engine.play.background import Meanwhile
from engine.play.core import Core, on_stage
from engine.story.ids import PlaceId

log = structlog.get_logger()

# While Discord is failing, the wait before each new try doubles from the one to the other.
FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 2.0, 45.0
# A thread that is archived or locked, and that the bot may not open.
_SHUT = (50083, 160005)


class Barred(Exception):
    """The bot may not change its posts here for now."""


def is_passing(error: Exception) -> bool:
    """Whether Discord failed, as opposed to refusing."""
    if isinstance(error, discord.HTTPException):
        return error.status >= 500 or error.status == 429
    return isinstance(error, CONNECTION_ERRORS)


def is_shut(channel: Channel) -> bool:
    """Whether the bot is kept out of a channel, as far as the gateway has said."""
    if isinstance(channel, discord.DMChannel | discord.PartialMessageable):
        return False
    if isinstance(channel, discord.Thread) and channel.parent is None:
        return False
    may = channel.permissions_for(channel.guild.me)
    locked = isinstance(channel, discord.Thread) and channel.locked and not may.manage_threads
    return locked or not (may.view_channel and getattr(may, to_post(channel)))


class Setbacks(Meanwhile):
    def __init__(self) -> None:
        super().__init__()
        self.doubted: set[PlaceId] = set()
        """Where a post may have been made and not recorded."""
        self._waits: dict[Hashable, float] = {}
        self._due: set[Hashable] = set()

    @asynccontextmanager
    async def coping(
        self, core: Core, place_id: PlaceId, show: Callable[[PlaceId], Awaitable[None]]
    ) -> AsyncIterator[None]:
        try:
            yield
        except asyncio.CancelledError:
            self.doubted.add(place_id)
            raise
        except Exception as error:
            self.doubted.add(place_id)
            refusal = error if isinstance(error, discord.HTTPException) else None
            if core.recovery.put_off(error, (self, place_id), partial(show, place_id)):
                return
            if refusal and refusal.code == UNKNOWN_CHANNEL:
                self.doubted.discard(place_id)
                await places.forget_place(core, place_id)
            elif isinstance(error, Barred | discord.Forbidden) or (
                refusal and refusal.code in _SHUT
            ):
                log.warning("the bot may not post here", place_id=place_id, error=str(error))
            elif is_passing(error):
                log.warning("Discord is failing", place_id=place_id, error=_in_brief(error))
                self.retry(place_id, partial(show, place_id))
            else:
                raise

    def retry(self, key: Hashable, work: Callable[[], Awaitable[None]]) -> None:
        """Do the work in a while. If that calls this again, the next wait is longer."""
        if key not in self._due:
            self._due.add(key)
            self.later(self._retry(key, work))

    def later(self, work: Coroutine[None, None, None]) -> None:
        self.start(on_stage(work))

    async def _retry(self, key: Hashable, work: Callable[[], Awaitable[None]]) -> None:
        wait = self._waits.get(key, FIRST_RETRY_SECONDS)
        self._waits[key] = min(wait * 2, _LONGEST_RETRY_SECONDS)
        await asyncio.sleep(wait)
        self._due.discard(key)
        try:
            await work()
        finally:
            if key not in self._due:
                self._waits.pop(key, None)


def _in_brief(error: Exception) -> str:
    """aiohttp's errors quote their address, and a webhook's address holds its token."""
    return str(error) if isinstance(error, discord.HTTPException) else type(error).__name__
