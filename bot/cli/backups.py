"""What `greenroom backup`, `restore` and `db copy` ask and say."""

import asyncio
import logging
import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path

import typer

from bot.cli.local_file import is_folder, typed_path
from bot.cli.logs import start_logging
from engine import typed_values
from engine.config import Config, load_config
from engine.errors import PlayError
from engine.privacy import erasures
from engine.store import backups, snapshots
from engine.store.database import Database
from engine.store.site import Site, file_site

_SQLITE_ENDINGS = (".db", ".db3", ".sqlite", ".sqlite3")


def back_up(typed: str | None, *, keep: str | None, overwrite: bool) -> None:
    count = None if keep is None else _count(keep)
    site = backups.site_at(load_config().database_url)
    try:
        if typed and not is_folder(typed):
            path = typed_path(typed)
            _check_file(path, site, keep=count, overwrite=overwrite)
        else:
            path = backups.dated_name(typed_path(typed) if typed else site.folder)
        asyncio.run(backups.back_up(site, path))
        typer.echo(path.absolute())  # Alone on standard output, for a script to pass on.
        _note(f"Backed up and checked {site.where}: {path.stat().st_size / 1e6:,.1f} MB.")
        for old in backups.rotate(path, count) if count else ():
            _note(f"Deleted {old.name}.")
    except OSError as error:
        raise PlayError(f"{error.filename} cannot be used: {error.strerror}.") from error


def _count(keep: str) -> int:
    with suppress(ValueError):
        if count := typed_values.whole_number(keep.strip()):
            return count
    raise PlayError("--keep takes a whole number from 1.", remedy="Leave it out to keep them all.")


def _check_file(path: Path, site: Site, *, keep: int | None, overwrite: bool) -> None:
    if keep:
        raise PlayError(
            "--keep works on a folder of dated backups.",
            remedy=f"If {path} is to be that folder, end it with a slash.",
        )
    if site.file and path.resolve() in snapshots.with_logs(site.file.resolve()):
        raise PlayError(f"{path} is the database itself.", remedy="Give another path.")
    if path.exists() and not path.is_file():
        raise PlayError(f"{path} is not an ordinary file.", remedy="Give another path.")
    if path.exists() and not overwrite:
        raise PlayError(f"{path} exists.", remedy="Give another path, or add --overwrite.")


def restore(typed: str, *, yes: bool, check: bool) -> None:
    path = typed_path(typed)
    if check:
        typer.echo(_described(path, asyncio.run(backups.check(path))))
        return
    config = load_config()
    site = backups.site_at(config.database_url)

    def approve(contents: backups.Contents) -> None:
        typer.echo(_described(path, contents))
        if not yes and not _agrees(f"Replace everything in {site.where} with it? [y/N] "):
            raise PlayError("Nothing was restored.", remedy="To go ahead, answer y or add --yes.")

    owed = 0

    async def keep_erasures(present: Database, coming: Database) -> None:
        """Before any process can see the backup, so none can send on what was erased."""
        nonlocal owed
        while True:  # A running bot may record another meanwhile.
            async with present.read() as old, coming.write() as new:
                owed += await erasures.owe_again(new, await erasures.on_record(old))
                begun = await erasures.unfinished(new, due_only=False)
                due = await erasures.unfinished(new)
            if not (due := [one for one in begun if one.stage == "erasing" or one in due]):
                return
            await _carry_out(due, coming, config)

    done = asyncio.run(backups.restore(site, path, approve=approve, hand_on=keep_erasures))
    typer.echo(f"Restored {done.rows:,} rows into {site.where}.")
    if owed:
        typer.echo(f"Erasures since the backup: {owed}. They were repeated in what was restored.")
    if done.was_damaged:
        typer.echo(f"The file that was there is damaged, and is now {done.replaced}.")
        typer.echo("If Greenroom is running, restart it.")
    elif done.replaced:
        typer.echo(f"What was there is in {done.replaced}. A running bot restarts itself.")


async def _carry_out(due: list[erasures.Erasure], db: Database, config: Config) -> None:
    from bot.cli.privacy import silent_stage
    from engine.play.engine import Engine
    from engine.play.privacy.erasing import carry_out

    start_logging(config, level=logging.WARNING)
    stage = silent_stage()
    engine = stage.core = Engine(config, db, stage)
    try:
        for erasure in due:
            await carry_out(engine, erasure)
    finally:
        await engine.stop_work()
        await engine.models.close()


def _described(path: Path, contents: backups.Contents) -> str:
    chats = f"{contents.chats:,} {'chat' if contents.chats == 1 else 'chats'}"
    if contents.last_played:
        moment = time.strftime("%Y-%m-%d %H:%M", time.gmtime(contents.last_played))
        chats += f", last played {moment} UTC"
    return f"{path} is sound. It has format {contents.format} and {chats}."


def _agrees(question: str) -> bool:
    """A script may pipe its answer. With none, as under a scheduler, the answer is no."""
    typer.echo(question, nl=False, err=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not (sys.stdin and sys.stdin.isatty()):
        _note("")
    return answer.strip().lower() in ("y", "yes")


def copy(source: str, target: str) -> None:
    old, new = _site(source, "SOURCE"), _site(target, "TARGET")
    rows = asyncio.run(backups.copy_database(old, new))
    where, url = new.where, "the URL that you gave"
    if new.file:
        path = new.file.absolute()
        where = f"the SQLite file {path}"
        url = file_site(path).url.render_as_string()
    typer.echo(f"Copied and checked {rows:,} rows from {old.where} to {where}.")
    typer.echo(f"To use the copy, set GREENROOM_DATABASE_URL to {url} and start Greenroom.")


def _site(typed: str, name: str) -> Site:
    text = typed_values.unquote(typed)
    if text and not any(sign in text for sign in ("://", "@", "sqlite:")):
        path = typed_path(text)
        is_address = re.match(r"[^/\\]+:\d+(/|$)|\w+\s*=", text)
        if os.path.isfile(path) or (path.suffix.lower() in _SQLITE_ENDINGS and not is_address):  # noqa: PTH113
            return file_site(path)
        # It may hold a password, so it is not repeated.
        raise PlayError(
            f"{name} is neither a database's URL nor an SQLite file.",
            remedy="Write postgresql://user:password@host:port/name, or a path that ends in .db.",
        )
    try:
        return backups.site_at(text)
    except PlayError as error:
        problem = f"{name} is not the address of an SQLite or PostgreSQL database."
        raise PlayError(problem, remedy=error.remedy) from None


def _note(line: str) -> None:
    typer.echo(line, err=True)
