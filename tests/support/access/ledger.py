"""What a move changed in an SQLite database, whose rows those were, and the way back."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import sqlalchemy as sa

from engine.store.schema import metadata

Rows = dict[str, set[tuple]]
# Columns that name a row with no foreign key to say so.
_NAMING = {"server_id": "servers", "chat_id": "chats", "node_id": "nodes", "canon_id": "canons"}


@dataclass(frozen=True)
class Change:
    table: str
    row: tuple
    is_new: bool
    """A row that was altered is here twice: as it was, and as it is."""

    @property
    def fields(self) -> dict:
        return dict(zip(metadata.tables[self.table].c.keys(), self.row, strict=True))

    def points_at(self, rows: Rows) -> Iterator[str]:
        """The tables of those rows that this one belongs to, or refers to."""
        for name, value in self.fields.items():
            keys = metadata.tables[self.table].c[name].foreign_keys
            target = next((key.column.table.name for key in keys), _NAMING.get(name))
            if target and any(row[0] == value for row in rows[target]):
                yield target


class Ledger:
    def __init__(self, url: str) -> None:
        self._db = sqlite3.connect(sa.make_url(url).database, timeout=30)
        self._db.execute("PRAGMA synchronous=OFF")
        self._columns = {
            name: ", ".join(f'"{column.name}"' for column in table.c)
            for name, table in metadata.tables.items()
        }
        # Reading only the tables that were written is ten times as quick.
        with self._db:
            self._db.execute("CREATE TABLE written (name TEXT)")
            for name, deed in product(metadata.tables, ("INSERT", "UPDATE", "DELETE")):
                self._db.execute(
                    f'CREATE TRIGGER "{name} {deed}" AFTER {deed} ON "{name}"'
                    f" BEGIN INSERT INTO written VALUES ('{name}'); END"
                )
        self.mark()

    def close(self) -> None:
        self._db.close()

    def mark(self) -> Rows:
        """Changes are counted from here."""
        self._marked = {name: self._read(name) for name in metadata.tables}
        return self._marked

    def take_back(self) -> list[Change]:
        """Undo all that has happened since the mark, and return it."""
        changes = []
        with self._db:
            written = self._db.execute("SELECT DISTINCT name FROM written").fetchall()
            for (name,) in written:
                now, before = self._read(name), self._marked[name]
                if now != before:
                    changes += [Change(name, row, row in now) for row in now ^ before]
                    blanks = ", ".join("?" * len(metadata.tables[name].c))
                    self._db.execute(f'DELETE FROM "{name}"')
                    insert = f'INSERT INTO "{name}" ({self._columns[name]}) VALUES ({blanks})'
                    self._db.executemany(insert, before)
            if written:
                self._db.execute("DELETE FROM written")
        return changes

    def _read(self, name: str) -> set[tuple]:
        return set(self._db.execute(f'SELECT {self._columns[name]} FROM "{name}"'))
