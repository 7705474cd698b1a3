"""`greenroom privacy`: for an operator who is asked by mail to export or erase."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from engine.errors import PlayError

if TYPE_CHECKING:
    from bot.cli.stage import TerminalStage
    from engine.play.engine import Engine
    from engine.story.ids import PlayerId, ServerId

T = TypeVar("T")

privacy_app = typer.Typer(
    help="Export or erase a player's or a server's data.", no_args_is_help=True
)

Player = Annotated[
    str | None, typer.Option(metavar="ID", help="A Discord user's id, or terminal-NAME.")
]
Server = Annotated[
    str | None, typer.Option(metavar="ID", help="Only in this server. Alone, the whole server.")
]


@privacy_app.command("export")
def export(
    to: Annotated[str, typer.Option(metavar="PATH", help="A new zip, or a folder to put it in.")],
    player: Player = None,
    server: Server = None,
) -> None:
    """Write what is held about a player, or about every player of a server."""
    from bot.cli.local_file import save_file
    from bot.cli.operating import say
    from engine.play.privacy import requests
    from engine.privacy.export_files import zipped

    player_id, server_id = _whose(player, server)

    async def gather(engine: "Engine") -> list[tuple[str, bytes]]:
        if player_id:
            files = await requests.export_player(engine.db, player_id, server_id)
        else:
            assert server_id is not None
            files = await requests.export_server(engine.db, server_id)
        if not files:
            raise _nothing_held(engine)
        return files

    say(f"Exported to {save_file(*zipped(_with_engine(gather)), to, private=True)}.")


@privacy_app.command("erase")
def erase(
    player: Player = None,
    server: Server = None,
    yes: Annotated[bool, typer.Option("--yes", help="Erase. Without it, only count.")] = False,
) -> None:
    """Erase a player, or a whole server, for good. The bot may be running."""
    from bot.cli.operating import say
    from engine.names import counted
    from engine.play.privacy import erasing
    from engine.privacy.presence import is_held

    player_id, server_id = _whose(player, server)

    async def work(engine: "Engine") -> None:
        if not await is_held(engine.db, player_id, server_id):
            raise _nothing_held(engine)
        reach = await erasing.reach_of(engine.db, player_id, server_id)
        whom = f"player {player_id}" if player_id else "every player, and the library,"
        say(f"Erasing {whom} in {f'server {server_id}' if server_id else 'every server'}:")
        say(f"{counted(reach.alone, 'chat')} to delete, and {reach.shared} to go on without them.")
        if not yes:
            raise PlayError("Nothing was erased.", remedy="Add --yes to erase it for good.")
        if player_id:
            await erasing.erase_player(engine, player_id, server_id)
        elif server_id:
            await erasing.erase_server(engine, server_id)
        say("Erased. Backups and exports made before now still hold it.")

    _with_engine(work)


@privacy_app.command("notice")
def notice(
    to: Annotated[
        str | None, typer.Option(metavar="PATH", help="Write it to a new file instead.")
    ] = None,
) -> None:
    """Print the privacy notice that is shipped, to adapt for GREENROOM_PRIVACY_NOTICE."""
    from bot.cli.local_file import save_file
    from engine.privacy.notice import SHIPPED

    text = SHIPPED.read_text(encoding="utf-8")
    if to is None:
        typer.echo(text, nl=False)
    else:
        path = save_file(SHIPPED.name, text, to).absolute()
        typer.echo(f"Adapt {path}, and set GREENROOM_PRIVACY_NOTICE to that path.")


def _nothing_held(engine: "Engine") -> PlayError:
    return PlayError(
        f"Nothing is held under that id in {engine.db.where}.",
        remedy="Check that --player has a user's id and --server a server's, and that this is"
        " the bot's database.",
    )


def _whose(player: str | None, server: str | None) -> "tuple[PlayerId | None, ServerId | None]":
    from bot.cli.operating import typed_server
    from engine.files import quoted
    from engine.names import name_key
    from engine.story.ids import PlayerId

    if player is None and server is None:
        raise PlayError("Whose data?", remedy="Give --player, --server, or both.")
    if player is None:
        return None, typed_server(server)
    key = re.sub(r"^<@!?(\d+)>$", r"\1", name_key(player))
    if not ((key.isascii() and key.isdecimal()) or key.startswith("terminal-")):
        raise PlayError(
            f"{quoted(player)} is not a player's id.",
            remedy="Give the number from Copy User ID in Discord, or terminal-NAME.",
        )
    return PlayerId(key), typed_server(server)


def silent_stage() -> "TerminalStage":
    """Its place has no chat, so nothing is ever shown on it."""
    from bot.cli.display import Display
    from bot.cli.stage import TerminalStage
    from bot.cli.terminal import seat_of

    return TerminalStage(Display(styled=False), seat_of(None).place_id)


def _with_engine(work: "Callable[[Engine], Awaitable[T]]") -> T:
    from bot.cli.logs import start_logging
    from bot.cli.operating import engine_on
    from engine.config import load_config
    from engine.store.backups import require_database, site_at

    config = load_config()
    start_logging(config, level=logging.WARNING)

    async def run() -> T:
        await require_database(site_at(config.database_url))
        async with engine_on(silent_stage(), config) as engine:
            return await work(engine)

    return asyncio.run(run())
