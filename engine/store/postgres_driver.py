"""How asyncpg is set up from an address, and spoken to without SQLAlchemy in between."""

import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql.asyncpg import AsyncpgString
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from engine.errors import PlayError
from engine.store.prepared import Outcome, Prepared

# More than play runs, so that none is prepared twice on one connection.
_STATEMENTS_KEPT = 500
_CONNECT_SECONDS = 10
_SWITCH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
# A lost connection, too many of them, or a server that is stopping or starting.
_PASSING_STATES = ("08", "53300", "57P01", "57P02", "57P03", "57P05")
# Half a minute with no packet from the other end, by whichever of these the system has.
_KEEPALIVE = {"TCP_KEEPIDLE": 15, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 3, "TCP_USER_TIMEOUT": 30_000}


@dataclass(frozen=True, slots=True)
class Options:
    """Ours, from the end of the address: `?pool_size=20&pgbouncer=true`."""

    pool_size: int
    pooled: bool

    @classmethod
    def read(cls, url: sa.URL) -> Self:
        size = str(url.query.get("pool_size", "10"))
        pooled = _SWITCH.get(str(url.query.get("pgbouncer", "false")).lower())
        if not size.isdecimal() or int(size) < 1 or pooled is None:
            raise PlayError(
                "GREENROOM_DATABASE_URL has an option that cannot be read.",
                remedy="pool_size is a whole number from 1 up, and pgbouncer is true or false.",
            )
        return cls(int(size), pooled)

    @classmethod
    def of(cls, engine: AsyncEngine) -> "Options":
        options: Options = engine.get_execution_options()["greenroom"]
        return options


class _Text(AsyncpgString):
    """PostgreSQL's text cannot hold a NUL, and one would fail the whole transaction."""

    def bind_processor(self, dialect: sa.Dialect) -> Callable[[Any], Any]:
        return lambda text: text.replace("\0", "") if isinstance(text, str) else text


def create_engine(url: sa.URL, **options: Any) -> AsyncEngine:
    """It has no pool, since `Postgres` keeps the connections."""
    ours = Options.read(url)
    kept = 0 if ours.pooled else _STATEMENTS_KEPT
    connecting = {
        "timeout": _CONNECT_SECONDS,
        "statement_cache_size": kept,
        "max_cached_statement_lifetime": 0,
        "prepared_statement_cache_size": kept,
        **options.pop("connect_args", {}),
    }
    if ours.pooled:
        connecting["prepared_statement_name_func"] = str  # A statement with no name is not kept.
    if "sslmode" in url.query:
        connecting["ssl"] = url.query["sslmode"]
    engine = create_async_engine(
        url.difference_update_query(["pool_size", "pgbouncer", "sslmode"]),
        poolclass=sa.NullPool,
        connect_args=connecting,
        execution_options={"greenroom": ours, **options.pop("execution_options", {})},
        **options,
    )
    engine.dialect.colspecs = {**engine.dialect.colspecs, sa.String: _Text}
    return engine


async def keep_alive(driver: Any, *, pooled: bool) -> None:
    """Have each end notice if the other vanishes. A time limit would also end slow statements."""
    # asyncpg has no option for this, and a Unix socket has no need.
    with suppress(AttributeError, OSError):
        ours = driver._transport.get_extra_info("socket")
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in _KEEPALIVE.items():
            if hasattr(socket, name):
                ours.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    if not pooled:
        await driver.execute("SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 5")


async def run_prepared(
    ready: Prepared, driver: Any, params: Mapping[str, Any], dialect: sa.Dialect
) -> Outcome:
    values = ready.values(params)
    try:
        if not ready.is_described:
            columns = (await driver.prepare(ready.sql, name="")).get_attributes()
            ready.describe([(column.name, column.type.oid) for column in columns])
        if not ready.returns_rows:
            status = await driver.execute(ready.sql, *values)
            return Outcome([], int(status.rpartition(" ")[2]), ready.key(params, None))
        rows = await driver.fetch(ready.sql, *values)
    except Exception as error:
        raise translated(error, ready.sql, dialect) from error
    if ready.selects:
        return Outcome(ready.rows(rows))
    return Outcome([], len(rows), ready.key(params, rows[0][0] if rows else None))


def translated(error: Exception, sql: str, dialect: sa.Dialect) -> Exception:
    """The error that SQLAlchemy would have raised."""
    api: Any = dialect.loaded_dbapi
    kinds = api._asyncpg_error_translate
    kind = next((kinds[one] for one in type(error).__mro__ if one in kinds), api.OperationalError)
    cause = kind(str(error.args[0] if error.args else error), error)
    wrapped: Exception = sa.exc.DBAPIError.instance(sql, None, cause, api.Error, dialect=dialect)
    return wrapped


def is_passing(error: BaseException) -> bool:
    """Whether a new connection might do better, as it would not with a wrong password."""
    state = getattr(getattr(error, "orig", error), "sqlstate", None) or ""
    return state.startswith(_PASSING_STATES) or isinstance(error, OSError)
