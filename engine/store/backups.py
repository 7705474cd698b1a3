"""Backing up, restoring, and moving to another database. Each goes by way of an SQLite file."""

import itertools
import re
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.util import greenlet_spawn

from engine.errors import BadFile, PlayError
from engine.store import copying, snapshots
from engine.store.database import Database, address
from engine.store.migrate import format_of, formats, upgrade
from engine.store.site import Site, file_site, nothing_at, stamp
from engine.store.tables import restores

HandOn = Callable[[Database, Database], Awaitable[None]]
"""Takes what must outlast a restore from the present database, and adds it to the coming one."""

_DATED = re.compile(r"greenroom-(\d{8}-\d{6})(?:-(\d+))?\.db")
_ABANDONED_SECONDS = 24 * 3600
_ANOTHER = "Give a file that `greenroom backup` made. Nothing was changed."


@dataclass(frozen=True, slots=True)
class Contents:
    """Enough for a person to tell one backup from another."""

    format: str
    chats: int
    last_played: float | None


@dataclass(frozen=True, slots=True)
class Restoration:
    rows: int
    replaced: Path | None
    """Holds what was there before, if anything was."""
    was_damaged: bool


def site_at(url: str) -> Site:
    return Site(address(url))


async def require_database(site: Site) -> None:
    """For a command that must not make one, as opening it would."""
    async with _explained(f"{site.where} could not be opened"):
        await _existing_format(site)


async def back_up(site: Site, path: Path) -> None:
    """Changes nothing in the database, not even its format."""
    async with _explained(f"{site.where} could not be backed up"):
        await _existing_format(site)
        with snapshots.new_backup(path) as empty:
            await greenlet_spawn(site.write_snapshot, empty)


def dated_name(folder: Path, stem: str = "greenroom") -> Path:
    name = f"{stem}-{stamp()}"
    # A number that rotation has freed would make the newest backup look the oldest.
    taken = [path.stem.removeprefix(name).lstrip("-") for path in folder.glob(f"{name}*.db")]
    last = max((int(end) if end.isdecimal() else 1 for end in taken), default=0)
    return folder / (f"{name}-{last + 1}.db" if last else f"{name}.db")


def rotate(newest: Path, keep: int) -> list[Path]:
    """Deletes and returns the oldest backups beside this one that `dated_name` named."""
    named = ((_DATED.fullmatch(path.name), path) for path in newest.parent.iterdir())
    dated = [(at[1], int(at[2] or 1), path) for at, path in named if at and path != newest]
    old = [path for *_, path in sorted(dated, reverse=True)[keep - 1 :]]
    long_ago = time.time() - _ABANDONED_SECONDS
    killed = [one for one in snapshots.leftovers(newest.parent) if one.stat().st_mtime < long_ago]
    for path in itertools.chain(old, killed):
        path.unlink(missing_ok=True)
    return old


async def check(backup: Path) -> Contents:
    """All that a restore would find wrong with the file is found here too."""
    async with _explained(f"{backup} could not be read"):
        with snapshots.scratch_file(Path(tempfile.gettempdir())) as staged:
            return _stage(backup, staged)


async def restore(
    site: Site, backup: Path, *, approve: Callable[[Contents], None], hand_on: HandOn
) -> Restoration:
    """All or nothing. `approve` is asked once the backup is found sound, and may raise."""
    async with _explained(f"{site.where} could not be restored"):
        with snapshots.scratch_file(site.folder) as staged:
            approve(_stage(backup, staged))
            damaged = bool(site.file and site.file.exists() and snapshots.damage(site.file))
            aside = site.set_aside() if damaged else None
            async with _opened(site) as present, _opened(file_site(staged)) as coming:
                await hand_on(present, coming)
            rows, replaced = await greenlet_spawn(_replace, site, staged)
    return Restoration(rows, aside or replaced, damaged)


async def copy_database(source: Site, target: Site) -> int:
    """As of one moment, into a database with no rows. Returns how many were copied."""
    async with _explained(f"{source.where} could not be copied to {target.where}"):
        found = await _existing_format(source)
        await greenlet_spawn(_require_unused, target)
        with snapshots.scratch_file((source if source.file else target).folder) as staged:
            await greenlet_spawn(source.write_snapshot, staged)
            _bring_up_to_date(staged, found)
            async with _opened(target):
                return await greenlet_spawn(_fill, target, staged)


async def _existing_format(site: Site) -> str:
    if not (found := await greenlet_spawn(site.format)):
        raise nothing_at(site)
    return found


def _stage(backup: Path, staged: Path) -> Contents:
    """Checks the backup, and makes a copy in today's format. The backup is only read."""
    if not backup.is_file():
        problem = f"{backup} is a folder." if backup.is_dir() else f"There is no file {backup}."
        raise BadFile(problem, remedy=_ANOTHER)
    if found := snapshots.damage(backup):
        raise BadFile(f"{backup} is damaged, or is not a backup: {found}.", remedy=_ANOTHER)
    snapshots.copy_file(backup, staged)
    with file_site(staged).connect() as connection:
        if not (made_as := format_of(connection, f"The backup {backup}")):
            raise BadFile(f"{backup} is not a backup of Greenroom's.", remedy=_ANOTHER)
        needed = {shape.name for shape in copying.layout(made_as).tables}
        if missing := needed - set(sa.inspect(connection).get_table_names()):
            raise BadFile(f"{backup} lacks the table {min(missing)}.", remedy=_ANOTHER)
        if orphan := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            problem = f"{backup} is damaged: {orphan[0]} refers to a lost row of {orphan[2]}."
            raise BadFile(problem, remedy=_ANOTHER)
        chats = connection.scalar(sa.text("SELECT count(*) FROM chats"))
        last_played = connection.scalar(sa.text("SELECT max(created_at) FROM nodes"))
    _bring_up_to_date(staged, made_as)
    return Contents(made_as, chats, last_played)


def _bring_up_to_date(staged: Path, found: str) -> None:
    if found != formats()[-1]:
        with file_site(staged).alone() as connection:
            upgrade(connection)


@asynccontextmanager
async def _opened(site: Site) -> AsyncIterator[Database]:
    """This makes its tables, or brings them up to date."""
    db = await Database.open(site.url.render_as_string(hide_password=False))
    try:
        yield db
    finally:
        await db.close()


def _replace(site: Site, staged: Path) -> tuple[int, Path | None]:
    layout, replaced = copying.layout(formats()[-1]), None
    with file_site(staged).connect() as source, site.alone(by_force=True) as target:
        # No one can write now, so this has all up to the last moment.
        if any(copying.has_rows(target, shape) for shape in layout.data):
            replaced = dated_name(site.folder, "before-restore")
            with snapshots.new_backup(replaced) as empty:
                site.write_snapshot(empty, held=True)
        site.empty(target, formats()[-1])
        rows = copying.copy_rows(source, target, layout.data)
        target.execute(restores.insert().values(restored_at=time.time()))
        _analyse(site, target)
    return rows, replaced


def _fill(site: Site, staged: Path) -> int:
    with file_site(staged).connect() as source, site.alone() as target:
        _require_no_rows(site, target, formats()[-1])
        rows = copying.copy_rows(source, target, copying.layout(formats()[-1]).data)
        _analyse(site, target)
    return rows


def _analyse(site: Site, target: sa.Connection) -> None:
    """Or PostgreSQL plans the first turns as if the tables were empty."""
    if not site.file:
        for shape in copying.layout(formats()[-1]).data:
            if copying.has_rows(target, shape):
                target.exec_driver_sql(f'ANALYZE "{shape.name}"')


def _require_unused(site: Site) -> None:
    if found := site.format():
        with site.connect() as connection:
            _require_no_rows(site, connection, found)


def _require_no_rows(site: Site, connection: sa.Connection, found: str) -> None:
    for shape in copying.layout(found).data:
        if copying.has_rows(connection, shape):
            raise PlayError(
                f"{site.where} is not empty: its table {shape.name} has rows.",
                remedy="Give a new database, or replace this one with `greenroom restore`.",
            )


@asynccontextmanager
async def _explained(failure: str) -> AsyncIterator[None]:
    try:
        yield
    except PlayError:
        raise
    except ModuleNotFoundError as error:
        raise PlayError(
            f"The database driver {error.name} is not installed.",
            remedy="Install Greenroom with its `postgres` extra.",
        ) from error
    except Exception as error:  # Drivers raise classes of their own while connecting.
        # The lines after the first may quote a row.
        cause = str(getattr(error, "orig", error)).partition("\n")[0] or type(error).__name__
        raise PlayError(
            f"{failure}: {cause.rstrip('.')}.", remedy="No data was changed."
        ) from error
