"""An import's report, in short for a screen and in full for a file."""

from collections import defaultdict
from collections.abc import Sequence
from typing import get_args

from bot.commands.views import View, bullets
from engine.files import one_line, quoted
from engine.locales import all_of, commas, sentences, tr, tr_later, trn
from engine.lore.notes import some
from engine.names import shorten
from engine.play.importing.report import Noun, Report

PRESET_HINT = tr_later(
    "`/chat preset use` gives a preset to one chat, and `/admin preset default` to new chats and"
    " imported ones not yet played."
)

_SHORT_LINES = 5
_SHORT_NAMES = 4
# Discord shows this much of a field, and escapes take some of it.
_SHORT_FIELD = 850
_MOST_PLACES = 30


def short_view(report: Report) -> View:
    """With the whole report attached, if there is more to it."""
    whole = _sections(report, short=False)
    fields = [(title, _cut(lines)) for title, lines in _sections(report, short=True)]
    is_whole = fields == [(title, bullets(lines)) for title, lines in whole]
    return View(
        outcome(report),
        title=tr("Import of {source}", source=shorten(report.source, 100)),
        fields=fields,
        file=None if is_whole else ("import-report.txt", full_text(report)),
    )


def full_text(report: Report) -> str:
    parts = [f"{title}\n{bullets(lines)}" for title, lines in _sections(report, short=False)]
    return "\n\n".join(
        [tr("Import of {source}\n{report}", source=report.source, report=outcome(report)), *parts]
    )


def outcome(report: Report) -> str:
    said = []
    if report.loaded:
        said.append(tr("Loaded {loaded}.", loaded=_tally(report.loaded)))
    elif not report.changes:
        said.append(tr("Nothing has changed yet.") if report.asks else tr("Nothing was changed."))
    if report.unchanged:
        said.append(tr("Already here: {unchanged}.", unchanged=_tally(report.unchanged)))
    if report.refused:
        said.append(
            tr(
                "Refused {files}.",
                files=trn("{count:,} file", "{count:,} files", len(report.refused)),
            )
        )
    if passed := sum(map(len, report.passed_over.values())):
        said.append(
            tr("Passed over {files}.", files=trn("{count:,} file", "{count:,} files", passed))
        )
    return sentences(*said)


def clash_question(report: Report) -> str:
    text = trn(
        "The library has a different card called {names}.",
        "The library has different cards called {names}.",
        len(report.clashes),
        names=some(dict.fromkeys(report.clashes), limit=10),
    )
    if not (chats := report.waiting_chats):
        return text
    if len(report.clashes) == 1:
        waiting = trn(
            "{count:,} chat of the new one waits too.",
            "{count:,} chats of the new one wait too.",
            chats,
        )
    else:
        waiting = trn(
            "{count:,} chat of the new ones waits too.",
            "{count:,} chats of the new ones wait too.",
            chats,
        )
    return sentences(text, waiting)


def stray_question(report: Report) -> str:
    if not report.stray:
        return tr("This chat does not say whom it is with.")
    return tr(
        "This chat is with {stray}, and it is not clear which card that is.",
        stray=quoted(report.stray),
    )


def _sections(report: Report, *, short: bool) -> list[tuple[str, list[str]]]:
    def names(found: Sequence[str]) -> str:
        shown = [quoted(name, max_chars=300) for name in found[: _SHORT_NAMES if short else None]]
        if more := len(found) - len(shown):
            return tr("{names} and {more:,} more", names=commas(shown), more=more)
        return commas(shown)

    def by_kind(things: dict[Noun, list[str]]) -> list[str]:
        return [
            f"{_counted(len(found), noun)}: {names(found)}" for noun, found in _in_order(things)
        ]

    places = _SHORT_NAMES if short else _MOST_PLACES
    sections = {
        tr("Loaded"): by_kind(report.loaded),
        tr("Already here"): by_kind(report.unchanged),
        tr("Waiting for an answer"): by_kind({"card": report.clashes} if report.clashes else {}),
        tr("Refused"): report.refused,
        tr("Changed"): report.changes,
        tr("Worth knowing"): [f"{names(of)}: {note}" for note, of in report.notes.items()],
        tr("Passed over"): [
            f"{_places(p, places)}: {why}" for why, p in report.passed_over.items()
        ],
    }
    return [(title, lines) for title, lines in sections.items() if lines]


def _cut(lines: Sequence[str]) -> str:
    shown: list[str] = []
    room = _SHORT_FIELD
    for line in lines[:_SHORT_LINES]:
        if shown and len(line) > room:
            break
        shown.append(shorten(line, room))
        room -= len(line)
    if more := len(lines) - len(shown):
        shown.append(tr("… and {more:,} more, in the attached report", more=more))
    return bullets(shown)


def _places(paths: Sequence[str], most: int) -> str:
    """A few files by name. More are counted, in the deepest folders that make a short list."""
    if len(paths) <= _SHORT_NAMES:
        return commas(quoted(path, max_chars=300) for path in paths)
    steps = [path.split("/")[:-1] for path in paths]
    for depth in range(min(8, max(map(len, steps))), -1, -1):
        folders: dict[str, list[str]] = defaultdict(list)
        for path, way in zip(paths, steps, strict=True):
            folders["/".join(way[:depth])].append(path)
        if len(folders) <= most:
            break
    pieces = []
    for folder, inside in folders.items():
        if len(inside) == 1 or len(paths) <= most:
            pieces += [quoted(path, max_chars=300) for path in inside]
        else:
            files = trn("{count:,} file", "{count:,} files", len(inside))
            pieces.append(
                tr("{files} in {folder}/", files=files, folder=one_line(folder))
                if folder
                else files
            )
    return commas(pieces)


def _in_order(things: dict[Noun, list[str]]) -> list[tuple[Noun, list[str]]]:
    return [(noun, things[noun]) for noun in get_args(Noun) if noun in things]


def _tally(things: dict[Noun, list[str]]) -> str:
    return all_of(_counted(len(found), noun) for noun, found in _in_order(things))


def _counted(count: int, noun: Noun) -> str:
    return {
        "card": trn("{count:,} card", "{count:,} cards", count),
        "lorebook": trn("{count:,} lorebook", "{count:,} lorebooks", count),
        "preset": trn("{count:,} preset", "{count:,} presets", count),
        "regex script": trn("{count:,} regex script", "{count:,} regex scripts", count),
        "persona": trn("{count:,} persona", "{count:,} personas", count),
        "chat": trn("{count:,} chat", "{count:,} chats", count),
    }[noun]
