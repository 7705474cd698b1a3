"""A backup is an SQLite file that is private, checked, and either whole or absent."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from engine.errors import PlayError

FOLDER = "backups"
_DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_PARTIAL = ".greenroom-partial-"


@contextmanager
def scratch_file(folder: Path) -> Iterator[Path]:
    """An empty file that only its owner can read. It is gone afterwards, unless it was moved."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(prefix=_PARTIAL, dir=folder)
    os.close(handle)
    try:
        yield Path(name)
    finally:
        for part in with_logs(Path(name)):
            part.unlink(missing_ok=True)


def leftovers(folder: Path) -> list[Path]:
    """The scratch files of backups that are under way, or were killed."""
    return list(folder.glob(f"{_PARTIAL}*"))


def with_logs(path: Path) -> list[Path]:
    return [path.with_name(path.name + end) for end in ("", "-wal", "-shm", "-journal")]


@contextmanager
def new_backup(path: Path) -> Iterator[Path]:
    """Yields a file to fill, which takes the name `path` once it is checked and on the disk."""
    try:
        with scratch_file(path.parent) as partial:
            yield partial
            if found := damage(partial):
                raise sqlite3.DatabaseError(found)
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            partial.replace(path)
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        remedy = "Check that its folder can be written to, and has room for the whole database."
        raise PlayError(
            f"The backup {path} could not be made: {cause}.",
            remedy="The database is damaged: restore it." if _is_damage(error) else remedy,
        ) from error
    # The new name must outlast a power cut too. Windows cannot open a folder.
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def copy_file(source: Path, empty: Path) -> None:
    """As of one moment, while others write, and without the pages that deleted rows were on."""
    with closing(_connect(source)) as connection:
        connection.execute("VACUUM INTO ?", (str(empty),))


def damage(path: Path) -> str:
    """What is wrong with the file, or "". One that is only locked or forbidden raises."""
    try:
        with closing(_connect(path)) as connection:
            found: str = connection.execute("PRAGMA integrity_check(1)").fetchone()[0]
    except sqlite3.DatabaseError as error:
        if not _is_damage(error):
            raise
        return str(error)
    except UnicodeDecodeError:  # SQLite's complaint quotes the garbled schema.
        return "malformed database schema"
    return "" if found == "ok" else found.splitlines()[-1]


def _is_damage(error: Exception) -> bool:
    return str(getattr(error, "sqlite_errorname", "")).startswith(_DAMAGED)


def _connect(path: Path) -> sqlite3.Connection:
    # `rw` never creates a file, and settles for reading one that is write-protected.
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True, timeout=30)
