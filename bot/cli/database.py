"""`greenroom backup`, `restore` and `db`. Each imports what it needs, so `--help` is quick."""

from typing import Annotated

import typer

db_app = typer.Typer(help="Move between SQLite and PostgreSQL.", no_args_is_help=True)


def backup(
    path: Annotated[
        str | None,
        typer.Argument(help="A new file, or a folder. By default `backups` in the data folder."),
    ] = None,
    keep: Annotated[
        str | None,
        typer.Option(metavar="N", help="Then delete all but the folder's newest N."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the file if there is one.")
    ] = False,
) -> None:
    """Write the whole database to one file, and print its path. The bot can keep running."""
    from bot.cli import backups

    backups.back_up(path, keep=keep, overwrite=overwrite)


def restore(
    path: Annotated[str, typer.Argument(help="A file that `greenroom backup` made.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Only check the file.")] = False,
) -> None:
    """Replace the whole database with a backup, and keep a backup of what was there."""
    from bot.cli import backups

    backups.restore(path, yes=yes, check=check)


@db_app.command("copy")
def copy(
    source: Annotated[str, typer.Argument(help="A database's URL, or an SQLite file.")],
    target: Annotated[str, typer.Argument(help="Likewise. It must be new or empty.")],
) -> None:
    """Copy everything into another database, and check the copy."""
    from bot.cli import backups

    backups.copy(source, target)
