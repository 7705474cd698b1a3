"""`greenroom prompt`: the request that a preset builds, for the preset's author."""

import json
from pathlib import Path

import typer

from bot.cli.local_file import LocalFile, typed_path
from bot.cli.request_diff import diff_requests, read_body
from engine.config import load_config
from engine.errors import BadFile
from engine.files import quoted
from engine.lore.reader import unreadable_notes
from engine.tavern.case import FILES, play_case


def show_prompt(folder: str, *, diff: str | None, after: bool) -> int:
    """Returns the exit code, which is 1 if two requests differ."""
    theirs = read_body(typed_path(diff)) if diff else None
    played = play_case(_files(typed_path(folder)), load_config())
    for name in played.stopped_scripts:
        typer.echo(f"The regex script {quoted(name)} ran too long, and was skipped.", err=True)
    for name, fields in played.unreadable.items():
        for note in unreadable_notes(fields):
            typer.echo(f"{name}: {note}", err=True)
    if theirs is None:
        typer.echo(_as_json(played.after if after else played.body))
        return 0
    differences = diff_requests(played.body, theirs)
    typer.echo("\n".join(differences) or "The requests match.")
    return int(bool(differences))


def _files(folder: Path) -> dict[str, bytes]:
    needed = (
        "It needs preset.json and card.json or card.png, and may have case.json and lorebook.json."
    )
    if not folder.is_dir():
        raise BadFile(f"{quoted(str(folder))} is not a folder.", remedy=needed)
    found = {path.name.lower(): path for path in folder.iterdir()}
    card = "card.png" if "card.png" in found else "card.json"
    if missing := [name for name in (card, "preset.json") if name not in found]:
        raise BadFile(f"{quoted(folder.name)} has no {missing[0]}.", remedy=needed)
    return {name: LocalFile.open(found[name]).data for name in FILES if name in found}


def _as_json(value: object) -> bytes:
    """As bytes, since JSON is UTF-8 whatever the console's encoding."""
    return json.dumps(value, ensure_ascii=False, indent=2).encode()
