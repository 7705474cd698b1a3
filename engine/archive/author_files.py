"""The folder `author`: its history, and a page for each text that the history names."""

import re
from collections.abc import Iterable, Iterator

from engine.archive import layout, prose
from engine.archive.author import Authored, Checkpoint, History, Revision
from engine.archive.desk import Desk
from engine.archive.yaml_text import to_yaml
from engine.files import one_line, quoted
from engine.names import MAX_NAME_LENGTH, name_key

_CHAPTER = re.compile(r"chapters/(prologue|(day|chapter)-[1-9][0-9]{0,5})")
_NOTE = re.compile(rf"notes/.{{1,{MAX_NAME_LENGTH}}}")
_EARLIER = "An earlier text"


def author_files(authored: Authored) -> Iterator[tuple[str, str]]:
    yield layout.AUTHOR_HISTORY, to_yaml(History(checkpoints=[*authored.checkpoints]), brief=True)
    for name, title in _titles(authored.checkpoints).items():
        yield f"{layout.AUTHOR}/{name}", prose.page(title, authored.texts[name])


def read_authored(desk: Desk, last_turn: int | None) -> Authored | None:
    path = layout.AUTHOR_HISTORY
    if not (history := desk.yaml(path, History)) or not history.checkpoints:
        return None
    if sum(len(one.changes) for one in history.checkpoints) > layout.MAX_AUTHORED_CHANGES:
        desk.problem(path, f"has more than {layout.MAX_AUTHORED_CHANGES:,} changes.")
        return None
    number = 0
    for one in history.checkpoints:
        one.author, one.message = one_line(one.author), one_line(one.message)
        for fault in _faults(one, number, last_turn):
            desk.problem(path, f"checkpoint {one.number} {fault}.")
        number = one.number
    missing = f"is missing, and {path} names it."
    texts = {
        name: desk.page(f"{layout.AUTHOR}/{name}", title, missing=missing) or ""
        for name, title in _titles(history.checkpoints).items()
    }
    for name, text in texts.items():
        if not text and desk.has(emptied := f"{layout.AUTHOR}/{name}"):
            desk.note(emptied, "has no text, so it is imported as empty.")
    return Authored(history.checkpoints, texts)


def _titles(checkpoints: Iterable[Checkpoint]) -> dict[str, str]:
    """Of each page, by its name."""
    return {
        name: _EARLIER if name.startswith(f"{layout.VERSIONS}/") else change.document
        for one in checkpoints
        for change in one.changes
        for name in (change.text, change.before, change.played and change.played.text)
        if name
    }


def _faults(checkpoint: Checkpoint, before: int, last_turn: int | None) -> Iterator[str]:
    if checkpoint.number <= before:
        yield f"should have a higher number than {before}, which it follows"
    if last_turn is not None and checkpoint.turn > last_turn:
        yield f"is on turn {checkpoint.turn}, but the story ends at turn {last_turn}"
    for change in checkpoint.changes:
        change.document = one_line(change.document)
        if fault := _fault(change, checkpoint.turn):
            yield f"changes {quoted(change.document)}, {fault}"
    places = {(name_key(i.document), i.played and i.played.last_turn) for i in checkpoint.changes}
    if len(places) < len(checkpoint.changes):
        yield "changes a document twice"


def _fault(change: Revision, turn: int) -> str:
    if _NOTE.fullmatch(change.document):
        return "and only a chapter has `played`" if change.played else ""
    if not _CHAPTER.fullmatch(change.document):
        return "which should be like `chapters/day-1`, `chapters/chapter-1` or `notes/A name`"
    if not change.played:
        return "and a chapter needs `played`"
    if not change.played.first_turn <= change.played.last_turn <= turn:
        return f"whose played turns should be in order, and end by turn {turn}"
    return ""
