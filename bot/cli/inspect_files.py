"""`greenroom inspect`: what each file is and holds, without loading it into a library."""

from json import dumps
from pathlib import Path
from typing import Annotated, Any

import typer

from bot.cli.local_file import LocalFile
from engine.errors import BadFile
from engine.files import quoted, storable_text


def inspect_files(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Cards, lorebooks, presets, regex scripts, chats."),
    ],
    json: Annotated[bool, typer.Option("--json", help="Print a line of JSON per file.")] = False,
) -> None:
    """Say what each file is, what it holds, and which parts have no effect here."""
    from engine.play.inspecting import facts_of  # Here, so that `--help` is quick.

    refused = False
    for path in files:
        report: dict[str, Any] = {"file": storable_text(str(path))}
        try:
            report |= facts_of(LocalFile.open(path).data, path.name)
        except BadFile as refusal:
            report["error"] = str(refusal)
            refused = True
        typer.echo(dumps(report) if json else _in_words(report))
    if refused:
        raise typer.Exit(1)


def _in_words(report: dict[str, Any]) -> str:
    if "error" in report:
        lines = [f"{report['file']}: {report['error']}"]
    else:
        counts = ", ".join(
            f"{name.replace('_', ' ')}: {value:,}"
            for name, value in report.items()
            if isinstance(value, int)
        )
        lines = [f"{report['file']}: {report['kind']} {quoted(report['name'])} ({counts})"]
        lines += [f"  - {note}" for note in report["notes"]]
    # A stranger's file must not send control codes to the terminal.
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)
