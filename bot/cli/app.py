"""The `greenroom` command. Each command imports what it needs, so that `--help` is quick."""

import io
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from bot.cli import database
from bot.cli.canon import canon_app
from bot.cli.health import health
from bot.cli.inspect_files import inspect_files
from bot.cli.privacy import privacy_app
from engine.errors import PlayError

# Typer's tracebacks can print local variables, which hold keys.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def greenroom(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Persistent character play, in Discord or a terminal.

    With no command, runs the bot if there is a Discord token and plays here if not.
    """
    if show_version:
        typer.echo(f"greenroom {version('greenroom')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from bot.cli.launch import run_or_play

        raise typer.Exit(run_or_play())


@app.command()
def setup() -> None:
    """Connect a Discord bot and a model, step by step, and write .env."""
    from bot.cli.setup import set_up

    set_up()


@app.command()
def run(
    shards: Annotated[
        str | None, typer.Option(metavar="0-3", help="This process's shards: 2, 0-3 or 0,2,5.")
    ] = None,
    shard_count: Annotated[
        str | None, typer.Option(metavar="N", help="How many shards there are in all.")
    ] = None,
    shards_per_pod: Annotated[
        str | None, typer.Option(metavar="N", help="Take so many, by a StatefulSet pod's number.")
    ] = None,
) -> None:
    """Run the Discord bot."""
    from bot.cli.launch import run_in_discord

    run_in_discord(shards=shards, shard_count=shard_count, shards_per_pod=shards_per_pod)


@app.command()
def worker() -> None:
    """Settle days and chapters and read canons, apart from the bot. Needs PostgreSQL."""
    from bot.cli.worker import run_worker

    run_worker()


@app.command()
def play(
    card: Annotated[str | None, typer.Argument(help="A card's name, or a card file.")] = None,
    chat: Annotated[
        str | None, typer.Option(metavar="NAME", help="Name a new chat, or resume one.")
    ] = None,
    player: Annotated[
        str | None, typer.Option("--as", metavar="NAME", help="Your name in the story.")
    ] = None,
    lorebook: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A lorebook to attach.")
    ] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="FILE", help="A Chat Completion preset, or its name.")
    ] = None,
    style: Annotated[
        str, typer.Option(metavar="chat|adventure", help="An adventure has a game master.")
    ] = "chat",
) -> None:
    """Play in this terminal. Piped input is played a line at a time."""
    from bot.cli.launch import play_in_terminal

    raise typer.Exit(
        play_in_terminal(
            card=card, chat=chat, player=player, lorebook=lorebook, preset=preset, style=style
        )
    )


@app.command()
def prompt(
    folder: Annotated[
        str, typer.Argument(help="With card.json, preset.json, case.json and any lorebook.json.")
    ],
    diff: Annotated[
        str | None, typer.Option(metavar="BODY.json", help="A request to compare it with.")
    ] = None,
    after: Annotated[
        bool, typer.Option("--after", help="Print what is stored and shown, not the request.")
    ] = False,
) -> None:
    """Print the request that a preset builds. No model is called."""
    from bot.cli.prompt import show_prompt

    raise typer.Exit(show_prompt(folder, diff=diff, after=after))


@app.command()
def doctor() -> None:
    """Check the settings, Discord, the model and the database, and name each fix."""
    from bot.cli.doctor import examine

    raise typer.Exit(examine())


@app.command("import")
def import_path(
    path: Annotated[
        str, typer.Argument(metavar="PATH", help="Any one file, a zip, or a data folder.")
    ],
    server: Annotated[
        str | None, typer.Option(metavar="ID", help="A Discord server, in place of this terminal.")
    ] = None,
    same_name: Annotated[
        str | None,
        typer.Option(metavar="replace|both", help="For a different file whose name is taken."),
    ] = None,
    card: Annotated[
        str | None, typer.Option(metavar="NAME", help="The card for a chat whose own is unknown.")
    ] = None,
    player: Annotated[
        str | None,
        typer.Option("--as", metavar="NAME", help="Whose the chats are. With --server, an id."),
    ] = None,
) -> None:
    """Bring in cards, lorebooks, presets, scripts, chats and personas, and report on each file."""
    from bot.cli import imports

    raise typer.Exit(
        imports.import_path(path, server=server, same_name=same_name, card=card, player=player)
    )


@app.command()
def capture(
    folder: Annotated[Path, typer.Argument(help="Where to save the requests.")] = Path("captured"),
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
) -> None:
    """Save the requests that SillyTavern sends, for `greenroom prompt --diff`."""
    from bot.cli.capture import capture_requests

    capture_requests(folder, port=port)


@app.command()
def recall(
    name: Annotated[str, typer.Argument(help="The chat's name.")],
    top: Annotated[
        int, typer.Option(metavar="K", min=1, max=1000, help="The most messages for each.")
    ] = 5,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the messages' positions, a line for each.")
    ] = False,
    server: Annotated[
        str | None, typer.Option(metavar="ID", help="The Discord server that has the chat.")
    ] = None,
    branch: Annotated[
        str, typer.Option(metavar="NAME", help="A branch other than the main one.")
    ] = "",
) -> None:
    """Search a chat as play does, for a question on each line of input. It needs no model."""
    from bot.cli.recall import answer_questions

    answer_questions(name, top=top, as_json=as_json, server=server, branch=branch)


app.command("inspect")(inspect_files)
app.command()(health)
app.command()(database.backup)
app.command()(database.restore)
app.add_typer(database.db_app, name="db")

chat_app = typer.Typer(help="Bring chats in, and take them away as files.", no_args_is_help=True)
world_app = typer.Typer(help="Check exported worlds, and bring them back.", no_args_is_help=True)
app.add_typer(chat_app, name="chat")
app.add_typer(world_app, name="world")

WorldPath = Annotated[str, typer.Argument(metavar="PATH", help="A world's folder, or its zip.")]


@chat_app.command("import")
def import_chat(
    file: Annotated[str, typer.Argument(help="A SillyTavern chat, as .jsonl.")],
    card: Annotated[
        str, typer.Option("--card", metavar="CARD", help="A card's name, or a card file.")
    ],
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="What to call the chat.")],
    no_model: Annotated[
        bool, typer.Option("--no-model", help="Leave its state and summary until it is resumed.")
    ] = False,
    server: Annotated[
        str | None, typer.Option(metavar="ID", help="A Discord server, in place of this terminal.")
    ] = None,
    player: Annotated[
        str | None,
        typer.Option("--as", metavar="WHO", help="Your name here, or with --server a member's id."),
    ] = None,
    same_name: Annotated[
        str | None,
        typer.Option(metavar="replace|both", help="For a card file whose name is taken."),
    ] = None,
) -> None:
    """Make a new chat of a SillyTavern chat, and rebuild its state and summary."""
    from bot.cli import chat_files

    code = chat_files.import_chat(
        file,
        card=card,
        name=name,
        no_model=no_model,
        server=server,
        player=player,
        same_name=same_name,
    )
    raise typer.Exit(code)


@chat_app.command("export")
def export_chat(
    name: Annotated[str, typer.Argument(help="The chat's name.")],
    to: Annotated[str, typer.Option(metavar="PATH", help="A folder, or the file to write.")],
    format: Annotated[
        str | None,
        typer.Option(
            help="world, tavern for SillyTavern's .jsonl, or a book: markdown or epub."
            " By default world, unless PATH ends in .jsonl, .md or .epub."
        ),
    ] = None,
    server: Annotated[
        str | None, typer.Option(metavar="ID", help="The Discord server that has the chat.")
    ] = None,
    branch: Annotated[
        str, typer.Option(metavar="NAME", help="A branch other than the main one.")
    ] = "",
    by: Annotated[
        str, typer.Option(help="Divide a book by chapter, where there are any, or by day.")
    ] = "",
    title: Annotated[str, typer.Option(help="A book's title, in place of the chat's name.")] = "",
) -> None:
    """Write a chat as a book, as a world of text files, or as a SillyTavern file."""
    from bot.cli import worlds

    worlds.export_chat(name, format, to, server=server, branch=branch, by=by, title=title)


@world_app.command("import")
def import_world(
    path: WorldPath,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="What to call the new chat.")
    ] = None,
    server: Annotated[
        str | None, typer.Option(metavar="ID", help="A Discord server, in place of this terminal.")
    ] = None,
) -> None:
    """Make a new chat of an exported world."""
    from bot.cli import worlds

    worlds.import_world(path, name=name, server=server)


@world_app.command("verify")
def verify_world(path: WorldPath) -> None:
    """Name all that is missing or broken in an exported world."""
    from bot.cli import worlds

    raise typer.Exit(worlds.verify_world(path))


card_app = typer.Typer(help="Take cards away as files.", no_args_is_help=True)
lore_app = typer.Typer(help="Take lorebooks away as files.", no_args_is_help=True)
app.add_typer(card_app, name="card")
app.add_typer(lore_app, name="lore")
app.add_typer(canon_app, name="canon")
app.add_typer(privacy_app, name="privacy")

NewFile = Annotated[str, typer.Option(metavar="PATH", help="A new file, or a folder to put it in.")]
Library = Annotated[
    str | None, typer.Option(metavar="ID", help="The Discord server whose library has it.")
]


@card_app.command("export")
def export_card(
    name: Annotated[str, typer.Argument(help="The card's name.")],
    to: NewFile,
    format: Annotated[
        str | None, typer.Option(help="png or json. By default, as PATH ends.")
    ] = None,
    server: Library = None,
) -> None:
    """Write a card as V3 PNG or JSON, with its lorebook."""
    from bot.cli import library_exports

    library_exports.export_card(name, to, format=format, server=server)


@lore_app.command("export")
def export_lorebook(
    name: Annotated[str, typer.Argument(help="The lorebook's name.")],
    to: NewFile,
    server: Library = None,
) -> None:
    """Write a lorebook as a World Info file."""
    from bot.cli import library_exports

    library_exports.export_lorebook(name, to, server=server)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the console's encoding lacks is no reason to stop.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except PlayError as error:
        typer.echo(f"{error.problem}\n{error.remedy}".strip(), err=True)
        sys.exit(1)
