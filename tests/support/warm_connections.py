"""Hands one test's idle PostgreSQL connections to the next, though each has its own event loop.

A new connection forks the server, and parses and plans every statement afresh. That costs more
than all the rest of a short test. This reaches into asyncio's transports and asyncpg's cache.
"""

import asyncio
import select
from collections import defaultdict

import asyncpg

_PARKED: dict[str, list["_Reusable"]] = defaultdict(list)


class _RunningLoop:
    def __getattr__(self, name: str):
        return getattr(asyncio.get_running_loop(), name)

    def create_future(self) -> asyncio.Future:
        return asyncio.get_running_loop().create_future()


class _Reusable(asyncpg.Connection):
    in_use = True
    was_set_up = False

    async def prepare(self, query: str, *, name: str | None = None):
        return await self._prepare(query, name=name, use_cache=name is None)

    def terminate(self) -> None:
        """Only a connection with nothing under way is parked. Any other really ends."""
        if not self.in_use:
            return
        if self.is_closed() or self.is_in_transaction() or self._cancellations:
            super().terminate()
            return
        self._transport.pause_reading()
        self.in_use, self.was_set_up = False, True
        _PARKED[self._params.database].append(self)

    async def set_type_codec(self, *arguments, **options) -> None:
        if not self.was_set_up:  # Doing it again would forget the statements.
            await super().set_type_codec(*arguments, **options)

    def wake(self) -> bool:
        """Returns whether it is alive. The server says nothing to an idle one but goodbye."""
        self._transport._loop, self.in_use = asyncio.get_running_loop(), True
        if select.select([self._transport.get_extra_info("socket")], [], [], 0)[0]:
            super().terminate()
            return False
        self._transport.resume_reading()
        return True


async def connect(**options) -> asyncpg.Connection:
    if not isinstance(asyncio.get_running_loop(), asyncio.SelectorEventLoop):
        return await asyncpg.connect(**options)
    parked = _PARKED[options["database"]]
    while parked:
        if (connection := parked.pop(0)).wake():
            return connection
    options = {"ssl": False, **options}
    return await asyncpg.connect(**options, loop=_RunningLoop(), connection_class=_Reusable)


def forget(database: str) -> None:
    """Call it on a running loop."""
    for connection in _PARKED.pop(database, []):
        if connection.wake():
            asyncpg.Connection.terminate(connection)
