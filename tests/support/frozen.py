"""The frozen formats, thawed for a test."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "fixtures" / "formats"
FORMATS = sorted(path.name for path in FOLDER.iterdir())


def thaw(format: str, to: Path) -> Path:
    to.write_bytes(gzip.decompress((FOLDER / format / "greenroom.db.gz").read_bytes()))
    return to


def rows_in(path: Path) -> dict[str, list[dict]]:
    """Of each table that holds data and has any, in a fixed order."""
    with closing(sqlite3.connect(path)) as connection:
        connection.row_factory = lambda cursor, row: dict(sqlite3.Row(cursor, row))
        tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        names = {one["name"] for one in tables} - {"alembic_version", "restores", "sqlite_sequence"}
        found = {name: connection.execute(f'SELECT * FROM "{name}"').fetchall() for name in names}
    return {name: sorted(rows, key=repr) for name, rows in found.items() if rows}
