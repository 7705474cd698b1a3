"""Copies every row from one database to another of the same format, and checks the result.

The tables are whatever the migrations make, so none is listed here, and old formats can be read.
"""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from typing import Any

import sqlalchemy as sa

from engine.errors import PlayError
from engine.store.migrate import upgrade
from engine.store.tables import restores

_NOT_COPIED = ("alembic_version", restores.name)
# These say what running processes are doing, which is not true of another time or place.
_PASSING = ("leases", "nudges", "handovers", "probes")
_BATCH_ROWS = 1000
_BATCH_BYTES = 4 * 2**20
_ROWS_READ_AT_ONCE = 50
_TYPES: Sequence[tuple[type, type[sa.types.TypeEngine[Any]]]] = (
    (sa.Boolean, sa.Boolean),
    (sa.Integer, sa.BigInteger),
    (sa.Float, sa.Double),
    (sa.LargeBinary, sa.LargeBinary),
    # JSON travels as its text, which keeps JSON's null apart from SQL's, and keys in their order.
    (sa.JSON, sa.Text),
    (sa.String, sa.Text),
)


@dataclass(frozen=True, slots=True)
class Shape:
    table: sa.TableClause
    documents: frozenset[str]
    """The names of its JSON columns."""
    key: str | None
    """Its key, if that is one integer."""

    @property
    def name(self) -> str:
        return self.table.name


@dataclass(frozen=True, slots=True)
class Layout:
    script: str
    """Makes an empty SQLite database of this format."""
    tables: tuple[Shape, ...]
    """Each comes after those that it refers to."""

    @property
    def data(self) -> list[Shape]:
        return [shape for shape in self.tables if shape.name not in _PASSING]


@cache
def layout(of_format: str) -> Layout:
    with closing(sqlite3.connect(":memory:")) as driver:
        engine = sa.create_engine("sqlite://", creator=lambda: driver, poolclass=sa.StaticPool)
        with engine.begin() as connection:
            upgrade(connection, of_format)
            inspector = sa.inspect(connection)
            needs = {
                name: _needs(inspector, name)
                for name in inspector.get_table_names()
                if name not in _NOT_COPIED
            }
            order = TopologicalSorter(needs).static_order()
            tables = tuple(_shape(inspector, name) for name in order)
        return Layout("\n".join(driver.iterdump()), tables)


def _needs(inspector: sa.Inspector, name: str) -> set[str]:
    """A reference that is checked only at commit needs no order, so those may form cycles."""
    keys = inspector.get_foreign_keys(name)
    at_once = (key for key in keys if key.get("options", {}).get("initially") != "DEFERRED")
    return {key["referred_table"] for key in at_once} - {name}


def _shape(inspector: sa.Inspector, name: str) -> Shape:
    found = inspector.get_columns(name)
    columns = [
        sa.column(one["name"], next(to() for kind, to in _TYPES if isinstance(one["type"], kind)))
        for one in found
    ]
    keys = [one for one in found if one.get("primary_key")]
    numbered = len(keys) == 1 and isinstance(keys[0]["type"], sa.Integer)
    documents = frozenset(one["name"] for one in found if isinstance(one["type"], sa.JSON))
    return Shape(sa.table(name, *columns), documents, keys[0]["name"] if numbered else None)


def has_rows(connection: sa.Connection, shape: Shape) -> bool:
    return connection.scalar(sa.select(1).select_from(shape.table).limit(1)) is not None


def copy_rows(source: sa.Connection, target: sa.Connection, shapes: Sequence[Shape]) -> int:
    """Into empty tables, in the target's transaction. Returns how many rows there were."""
    total = 0
    for shape in shapes:
        sent, arrived = _Tally(shape), _Tally(shape)
        insert = _insert(shape, target)
        for batch in _batches(source, shape):
            sent.add(batch)
            target.execute(insert, [{f"v{i}": v for i, v in enumerate(row)} for row in batch])
        for batch in _batches(target, shape) if sent.rows else ():
            arrived.add(batch)
        if (sent.rows, sent.digest) != (arrived.rows, arrived.digest):
            raise PlayError(
                f"The copy of the table {shape.name} differs from the original.",
                remedy="Nothing was changed.",
            )
        total += sent.rows
    _raise_counters(target, shapes, _counters(source, shapes))
    return total


def _insert(shape: Shape, target: sa.Connection) -> sa.Insert:
    values: dict[str, sa.ColumnElement[Any]] = {}
    for index, column in enumerate(shape.table.c):
        value = sa.bindparam(f"v{index}", type_=column.type)
        parsed = column.name in shape.documents and target.dialect.name == "postgresql"
        values[column.name] = sa.cast(value, sa.JSON) if parsed else value
    return shape.table.insert().values(values)


def _batches(connection: sa.Connection, shape: Shape) -> Iterator[list[Sequence[Any]]]:
    columns = (sa.cast(c, sa.Text) if c.name in shape.documents else c for c in shape.table.c)
    query = sa.select(*columns).execution_options(yield_per=_ROWS_READ_AT_ONCE)
    if shape.key:
        query = query.order_by(shape.table.c[shape.key])
    batch: list[Sequence[Any]] = []
    size = 0
    with connection.execute(query) as rows:
        for row in rows:
            batch.append(row)
            size += sum(len(value) for value in row if isinstance(value, str | bytes))
            if len(batch) == _BATCH_ROWS or size > _BATCH_BYTES:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


class _Tally:
    """The same for the same rows, in any order."""

    def __init__(self, shape: Shape) -> None:
        self._documents = [i for i, c in enumerate(shape.table.c) if c.name in shape.documents]
        self.rows = self.digest = 0

    def add(self, batch: Sequence[Sequence[Any]]) -> None:
        self.rows += len(batch)
        for values in map(list, batch):
            for index in self._documents:
                # SQLite keeps a document that is only a number as one, and spells it its own way.
                if values[index] and values[index][0] in "-0123456789":
                    values[index] = f"{float(values[index]):.15g}"
            self.digest += hash(tuple(values))


def _counters(connection: sa.Connection, shapes: Sequence[Shape]) -> dict[str, int]:
    """The last id that each table gave out, whose row may since have been deleted."""
    if connection.dialect.name == "sqlite":
        rows = connection.exec_driver_sql("SELECT name, seq FROM sqlite_sequence")
        return {row.name: row.seq for row in rows}
    query = sa.text("SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, :key))")
    return {
        shape.name: connection.scalar(query, {"name": shape.name, "key": shape.key}) or 0
        for shape in shapes
        if shape.key
    }


def _raise_counters(
    target: sa.Connection, shapes: Sequence[Shape], at_least: Mapping[str, int]
) -> None:
    """No id that either database gave out is used again, since buttons in Discord hold them."""
    own = _counters(target, shapes)
    for shape in shapes:
        if not shape.key or (last := at_least.get(shape.name, 0)) <= own.get(shape.name, 0):
            continue
        values = {"name": shape.name, "key": shape.key, "last": last}
        if target.dialect.name == "sqlite":
            target.execute(sa.text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
            target.execute(sa.text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
        else:
            move = "SELECT setval(pg_get_serial_sequence(:name, :key), :last)"
            target.execute(sa.text(move), values)
