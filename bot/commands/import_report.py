"""An import's report, in short for a screen and in full for a file."""

from collections import defaultdict
from collections.abc import Sequence
from typing import get_args

from bot.commands.views import View, bullets, counted
from engine.files import one_line, quoted
from engine.lore.notes import some
from engine.names import shorten
from engine.play.importing.report import Noun, Report

PRESET_HINT = (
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
        title=f"Import of {shorten(report.source, 100)}",
        fields=fields,
        file=None if is_whole else ("import-report.txt", full_text(report)),
    )


def full_text(report: Report) -> str:
    parts = [f"{title}\n{bullets(lines)}" for title, lines in _sections(report, short=False)]
    return "\n\n".join([f"Import of {report.source}\n{outcome(report)}", *parts])


def outcome(report: Report) -> str:
    said = []
    if report.loaded:
        said.append(f"Loaded {_tally(report.loaded)}.")
    elif not report.changes:
        said.append("Nothing has changed yet." if report.asks else "Nothing was changed.")
    if report.unchanged:
        said.append(f"Already here: {_tally(report.unchanged)}.")
    if report.refused:
        said.append(f"Refused {counted(len(report.refused), 'file')}.")
    if passed := sum(map(len, report.passed_over.values())):
        said.append(f"Passed over {counted(passed, 'file')}.")
    return " ".join(said)


def clash_question(report: Report) -> str:
    one = len(report.clashes) == 1
    text = f"The library has {'a different card' if one else 'different cards'} called"
    text += f" {some(dict.fromkeys(report.clashes), limit=10)}."
    if chats := report.waiting_chats:
        text += f" {counted(chats, 'chat')} of the new {'one' if one else 'ones'}"
        text += f" {'waits' if chats == 1 else 'wait'} too."
    return text


def stray_question(report: Report) -> str:
    if not report.stray:
        return "This chat does not say whom it is with."
    return f"This chat is with {quoted(report.stray)}, and it is not clear which card that is."


def _sections(report: Report, *, short: bool) -> list[tuple[str, list[str]]]:
    def names(found: Sequence[str]) -> str:
        shown = [quoted(name, max_chars=300) for name in found[: _SHORT_NAMES if short else None]]
        return ", ".join(shown) + (
            f" and {len(found) - len(shown):,} more" * (len(found) > len(shown))
        )

    def by_kind(things: dict[Noun, list[str]]) -> list[str]:
        return [f"{counted(len(found), noun)}: {names(found)}" for noun, found in _in_order(things)]

    places = _SHORT_NAMES if short else _MOST_PLACES
    sections = {
        "Loaded": by_kind(report.loaded),
        "Already here": by_kind(report.unchanged),
        "Waiting for an answer": by_kind({"card": report.clashes} if report.clashes else {}),
        "Refused": report.refused,
        "Changed": report.changes,
        "Worth knowing": [f"{names(of)}: {note}" for note, of in report.notes.items()],
        "Passed over": [f"{_places(p, places)}: {why}" for why, p in report.passed_over.items()],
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
        shown.append(f"… and {more:,} more, in the attached report")
    return bullets(shown)


def _places(paths: Sequence[str], most: int) -> str:
    """A few files by name. More are counted, in the deepest folders that make a short list."""
    if len(paths) <= _SHORT_NAMES:
        return ", ".join(quoted(path, max_chars=300) for path in paths)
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
            pieces.append(counted(len(inside), "file") + f" in {one_line(folder)}/" * bool(folder))
    return ", ".join(pieces)


def _in_order(things: dict[Noun, list[str]]) -> list[tuple[Noun, list[str]]]:
    return [(noun, things[noun]) for noun in get_args(Noun) if noun in things]


def _tally(things: dict[Noun, list[str]]) -> str:
    *others, last = (counted(len(found), noun) for noun, found in _in_order(things))
    return f"{', '.join(others)} and {last}" if others else last
