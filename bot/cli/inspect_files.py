"""`greenroom inspect`: what each file is and holds, without loading it into a library."""

from json import dumps
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.cards.card import card_fields
from engine.cards.notes import count_regex_scripts
from engine.cards.reader import read_card
from engine.errors import BadFile
from engine.file_kinds import Kind, identify, wrong_kind
from engine.files import MAX_FILE_BYTES, check_size, quoted, storable_text
from engine.lore.reader import read_lorebook


def inspect_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Cards and lorebooks.")],
    json: Annotated[bool, typer.Option("--json", help="Print a line of JSON per file.")] = False,
) -> None:
    """Say what each file is, what it holds, and which parts have no effect here."""
    refused = False
    for path in files:
        report: dict[str, Any] = {"file": storable_text(str(path))}
        try:
            report |= _facts(_read(path), path.name)
        except BadFile as refusal:
            report["error"] = str(refusal)
            refused = True
        typer.echo(dumps(report) if json else _in_words(report))
    if refused:
        raise typer.Exit(1)


def _read(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size, path.name)
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)  # a pipe has no size to check
    except OSError as error:
        raise BadFile(
            f"{quoted(path.name)} cannot be opened: {error.strerror}.", remedy="Check the path."
        ) from error


def _facts(data: bytes, filename: str) -> dict[str, Any]:
    kind = identify(data, filename).kind
    if kind is Kind.LOREBOOK:
        lore = read_lorebook(data, filename)
        return {
            "kind": "lorebook",
            "name": lore.book.name,
            "entries": len(lore.book.entries),
            "notes": lore.notes,
        }
    if kind not in (Kind.CARD, Kind.PNG):
        raise wrong_kind(kind, filename, wanted="a card or a lorebook")
    loaded = read_card(data, filename)
    card = loaded.card
    return {
        "kind": "card",
        "name": card.name,
        "alternate_greetings": len(card_fields(card.raw).texts("alternate_greetings")),
        "lore_entries": len(card.book.entries) if card.book else 0,
        "regex_scripts": count_regex_scripts(card),
        "notes": loaded.notes,
    }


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
