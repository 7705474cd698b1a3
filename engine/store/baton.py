"""A lock that is handed to the next task after a stint of work, and not at every release.

Hundreds of turns may want SQLite's one connection, each for dozens of brief transactions. A fair
lock would switch tasks at every one. With no queue at all, one pass of the event loop would run
them all, and nothing else would be heard meanwhile.
"""

import asyncio
from collections import deque

from engine.outages import NoConnection


class Baton:
    def __init__(self, *, stint: int, patience_seconds: float) -> None:
        self._stint, self._patience_seconds = stint, patience_seconds
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._offered = False
        self.is_held = False
        self.work = 0
        """What holders have counted since it was last handed on."""

    def take_at_once(self) -> bool:
        if self.is_held or self.work >= self._stint:
            return False
        self.is_held = True
        return True

    async def take(self) -> None:
        """In the order of asking. Raises `NoConnection` when patience runs out."""
        self._waiting.append(mine := asyncio.get_running_loop().create_future())
        self._offer()
        try:
            async with asyncio.timeout(self._patience_seconds):
                await mine
        except BaseException as error:
            if mine.done() and not mine.cancelled():
                self.release()
            if isinstance(error, TimeoutError):
                raise NoConnection("the database was busy for too long") from None
            raise

    def release(self) -> None:
        self.is_held = False
        self._offer()

    def _offer(self) -> None:
        """Once the running task has paused, so that it can go on with its stint until then."""
        if self._waiting and not (self._offered or self.is_held):
            self._offered = True
            asyncio.get_running_loop().call_soon(self._hand_on)

    def _hand_on(self) -> None:
        self._offered = False
        while self._waiting and not self.is_held:
            if not (waiter := self._waiting.popleft()).done():
                self.is_held, self.work = True, 0
                waiter.set_result(None)
