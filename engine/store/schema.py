"""The metadata that every feature's tables join, and the columns they have in common."""

from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# SQLite numbers rows only for a key that is declared exactly INTEGER.
RowId = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Json = sa.JSON(none_as_null=True)


def numbered(name: str, *items: sa.schema.SchemaItem) -> sa.Table:
    """A table whose ids are never reused, so an old button cannot come to mean a new row."""
    key = sa.Column("id", RowId, primary_key=True)
    return sa.Table(name, metadata, key, *items, sqlite_autoincrement=True)


def owner(name: str, table: str, **options: Any) -> sa.Column[int]:
    """A reference to the row that this one is deleted with."""
    options.setdefault("nullable", False)
    return sa.Column(name, RowId, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


def link(name: str, table: str, **options: Any) -> sa.Column[int]:
    """A reference that is checked at commit, by when a whole chat has been deleted together."""
    target = sa.ForeignKey(f"{table}.id", deferrable=True, initially="DEFERRED")
    return sa.Column(name, RowId, target, index=True, **options)


def text(name: str, **options: Any) -> sa.Column[str]:
    options.setdefault("nullable", False)
    return sa.Column(name, sa.Text, **options)


def integer(name: str, **options: Any) -> sa.Column[int]:
    options.setdefault("nullable", False)
    return sa.Column(name, RowId, **options)


def switch(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, default=False)


def document(name: str, **options: Any) -> sa.Column[Any]:
    options.setdefault("nullable", False)
    return sa.Column(name, Json, **options)


def moment(name: str, **options: Any) -> sa.Column[float]:
    """Seconds since the epoch, which both databases store and compare alike."""
    options.setdefault("nullable", False)
    return sa.Column(name, sa.Double, **options)


def audience() -> sa.Column[Any]:
    """Who witnessed the row: a list of cards' ids, or NULL in a chat with one character."""
    return document("audience", nullable=True)
