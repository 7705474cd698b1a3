"""`greenroom canon`. Each command imports what it needs, so that `--help` is quick."""

from typing import Annotated

import typer

canon_app = typer.Typer(
    help="Load the plays, scripts and novels that characters remember.", no_args_is_help=True
)

Name = Annotated[str, typer.Argument(help="The canon's name.")]
Server = Annotated[
    str | None, typer.Option(metavar="ID", help="A Discord server, in place of this terminal.")
]


@canon_app.command("import")
def import_canon(
    file: Annotated[str, typer.Argument(help="A text file, or a folder or a zip of them.")],
    name: Annotated[
        str, typer.Option("--name", metavar="NAME", help="A new name, or a canon to update.")
    ] = "",
    no_model: Annotated[
        bool, typer.Option("--no-model", help="Do not have the side model read it.")
    ] = False,
    existing: Annotated[
        str | None,
        typer.Option(metavar="add|replace", help="Add to the canon's files, or replace them."),
    ] = None,
    server: Server = None,
) -> None:
    """Read a script or a novel. Given again, it redoes only what has changed."""
    from bot.cli import canon_files

    code = canon_files.import_canon(file, name, no_model=no_model, existing=existing, server=server)
    raise typer.Exit(code)


@canon_app.command("recall")
def recall_canon(
    name: Name,
    character: Annotated[
        str, typer.Option("--as", metavar="CHARACTER", help="Who is asked, by any of their names.")
    ],
    until: Annotated[
        str, typer.Option(metavar="PLACE", help="How far into the source, as in `/chat canon`.")
    ] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print an object a line.")] = False,
    server: Server = None,
) -> None:
    """Print what a character recalls for the question on each line of input. It needs no model."""
    from bot.cli import canon_recall

    canon_recall.answer_questions(name, character, until=until, as_json=as_json, server=server)


@canon_app.command("audit")
def audit_canon(
    name: Annotated[str, typer.Argument(help="The canon's name, if there are several.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print it as one object.")] = False,
    server: Server = None,
) -> None:
    """List the claims that fail their check, and sum up recall in play. It needs no model."""
    from bot.cli import canon_files

    canon_files.audit_canon(name, as_json=as_json, server=server)


@canon_app.command("export")
def export_canon(
    name: Name,
    to: Annotated[str, typer.Option(metavar="PATH", help="A new file, or a folder to put it in.")],
    server: Server = None,
) -> None:
    """Write a zip of its files, its names and the model's answers, which `import` reads back."""
    from bot.cli import canon_files

    canon_files.export_canon(name, to, server=server)


@canon_app.command("list")
def list_canons(server: Server = None) -> None:
    """List the canons, and what each is attached to."""
    from bot.cli import canon_files

    canon_files.list_canons(server)


@canon_app.command("remove")
def remove_canon(
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    server: Server = None,
) -> None:
    """Remove a canon, with its names and all that was drawn from it."""
    from bot.cli import canon_files

    canon_files.remove_canon(name, confirmed=yes, server=server)
