"""Tells a database that is away or full, which passes, from a fault of ours, which does not.

The drivers' errors are known by what they carry, so that this imports none of them.
"""

import errno
from collections.abc import Iterator
from traceback import walk_tb
from typing import Literal

from engine.locales import tr

Outage = Literal["full", "away"]

# SQLite's primary codes: BUSY, READONLY, IOERR and CANTOPEN; and FULL. A quota or a limit on a
# file's size comes as a failed write, or as a failure to grow the log's index.
_SQLITE_AWAY, _SQLITE_FULL = (5, 8, 10, 14), 13
_SQLITE_NO_ROOM = ("SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE")
# PostgreSQL's classes: a lost connection, a deadlock, a lack of resources, a shutdown, an I/O
# error, a server that has become a standby, and a transaction that was ended for standing idle.
_POSTGRES_AWAY, _POSTGRES_FULL = ("08", "40", "53", "57P", "58", "25006", "25P03"), "53100"
_DRIVERS = ("asyncpg", "sqlalchemy")


class NoConnection(TimeoutError):
    """A transaction gave up waiting for a connection to the database."""


def outage_of(fault: BaseException) -> Outage | None:
    for error in _causes(fault):
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        state = getattr(error, "sqlstate", None) or ""
        if (
            code == _SQLITE_FULL
            or state == _POSTGRES_FULL
            or getattr(error, "sqlite_errorname", "") in _SQLITE_NO_ROOM
            or (isinstance(error, OSError) and error.errno == errno.ENOSPC)
        ):
            return "full"
        if (
            code in _SQLITE_AWAY
            or isinstance(error, NoConnection)
            or state.startswith(_POSTGRES_AWAY)
            or getattr(error, "connection_invalidated", False)
            or _is_from_connecting(error)
            or _was_cut_off(error)
        ):
            return "away"
    return None


def apology(outage: Outage) -> str:
    if outage == "full":
        return tr(
            "I have no room left to save the story, so whoever runs me needs to free some."
            " Leave your messages here, and I will answer them once there is room."
        )
    return tr(
        "I cannot reach my database just now."
        " Leave your messages here, and I will answer them once it is back."
    )


def cause_of(fault: BaseException) -> str:
    """The driver's own words, without the statement."""
    *_, root = _causes(fault)
    return f"{type(root).__name__}: {root}".partition("\n")[0]


def _causes(fault: BaseException) -> Iterator[BaseException]:
    error: BaseException | None = fault
    while error is not None:
        yield error
        error = error.__cause__


def _was_cut_off(error: BaseException) -> bool:
    """What asyncpg raises when the server said goodbye between two statements."""
    if not type(error).__module__.startswith("asyncpg"):
        return False
    return type(error).__name__ == "InternalClientError" or "connection is closed" in str(error)


def _is_from_connecting(error: BaseException) -> bool:
    """A refused connection is a plain OSError, as it is from Discord. So is a timeout."""
    if not isinstance(error, OSError):
        return False
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__))
    return any(module.startswith(_DRIVERS) for module in modules)
