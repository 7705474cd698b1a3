"""Reading what a host types as a place in a source."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from engine.canon.intake import some_of
from engine.canon.library import Listed
from engine.canon.numbering import in_digits
from engine.canon.opened import Heading, Opened
from engine.errors import PlayError
from engine.files import quoted
from engine.locales import commas, joined, tr, trc
from engine.names import MAX_NAME_LENGTH, name_key, pick, shorten

START, END = "start", "end"

_STARTS = (START, "the start", "beginning", "the beginning", "开头", "开始")
_ENDS = (END, "the end", "all", "everything", "whole", "结尾", "结局", "全部")
_LINE = re.compile(r"(.*?)[ ,(]*(?:\blines? ?(\d{1,9})\)?|第? ?(\d{1,9}) ?行|:(\d{1,9}))")
_TOKEN = re.compile(r"\d{1,18}|[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]+")
_UNITS = {
    **dict.fromkeys(("ch", "chap", "章", "回"), "chapter"),
    **dict.fromkeys(("sc", "场", "場"), "scene"),
    **dict.fromkeys(("vol", "卷"), "volume"),
    **dict.fromkeys(("ep", "集", "话", "話"), "episode"),
    "幕": "act",
}
_HAN_UNIT = re.compile(r"第? ?(\d{1,9}) ?([章回场場卷集话話幕])")
_LONGEST = 400
_SHOWN = 4


def choices(opened: Opened) -> dict[str, Heading]:
    """Every scene, under a name of its own that fits in a menu and that `find` takes."""
    if (found := opened.cache.get("positions")) is None:
        found = {}
        for script_id in opened.scripts:
            for one in opened.headings.get(script_id, []):
                name = shorten(one.title, MAX_NAME_LENGTH - 20) or f"line {one.last}"
                if name in found or name_key(name) in (*_STARTS, *_ENDS):
                    name = f"{name} #{len(found) + 1}"
                found[name] = replace(one, title=one.title or name)
        opened.cache["positions"] = found
    return found


def find(opened: Opened, typed: str) -> Heading | None:
    """The last of the source that is then known. None is the whole of it."""
    key, named = name_key(typed[:_LONGEST]), choices(opened)
    scripts = list(opened.scripts.values())
    if key in _ENDS or not scripts:
        return None
    if key in _STARTS:
        return Heading(scripts[0], "the start", 0, 0)
    if exact := [one for name, one in named.items() if name_key(name) == key]:
        return exact[0]
    if files := _files(scripts, key):
        script = _only_file(files, typed)
        return Heading(script, script.path, 1, script.lines)
    if line := _LINE.fullmatch(key):
        number = int(line[2] or line[3] or line[4])
        if files := _files(scripts, line[1]) if line[1] else scripts:
            return _at_line(_only_file(files, typed), number, alone=len(scripts) == 1)
    return _by_heading(opened, key, typed)


def file_named(opened: Opened, typed: str) -> Listed:
    if files := _files(list(opened.scripts.values()), name_key(typed)):
        return _only_file(files, typed)
    remedy = tr("It has {by_path}.", by_path=some_of(list(opened.by_path)))
    return opened.by_path[pick(typed, opened.by_path, of="file", remedy=remedy)]


def _files(scripts: Sequence[Listed], key: str) -> list[Listed]:
    def names(path: PurePosixPath) -> set[str]:
        return set(map(name_key, (path.name, path.stem, str(path.with_suffix("")))))

    whole = [one for one in scripts if name_key(one.path) == key]
    return whole or [one for one in scripts if key in names(PurePosixPath(one.path))]


def _only_file(files: Sequence[Listed], typed: str) -> Listed:
    if len(files) > 1:
        raise PlayError(
            tr(
                "{typed} does not say which of {number:,} files is meant.",
                typed=quoted(typed),
                number=len(files),
            ),
            remedy=tr("Write it as “{path}”, or “{path} line 20”.", path=files[0].path),
        )
    return files[0]


def _at_line(script: Listed, line: int, *, alone: bool) -> Heading:
    if line > script.lines:
        raise PlayError(
            tr("{path} has only {lines:,} lines.", path=quoted(script.path), lines=script.lines)
        )
    return Heading(script, line_title(script.path, line, alone=alone), line, line)


def line_title(path: str, line: int, *, alone: bool) -> str:
    return f"line {line}" if alone else f"{path}, line {line}"


def _by_heading(opened: Opened, key: str, typed: str) -> Heading:
    named, wanted, found = choices(opened), _tokens(key), []
    if (words := opened.cache.get("position words")) is None:
        words = opened.cache["position words"] = {n: _tokens(h.title) for n, h in named.items()}
    if all(token.isdecimal() for token in wanted):
        titles = {name: [t for t in title if t.isdecimal()] for name, title in words.items()}
        found = [name for name, title in titles.items() if title[: len(wanted)] == wanted]
    if not found:
        titles = words
        found = [name for name, title in titles.items() if _place(wanted, title) is not None]
    if not (wanted and found):
        examples = commas(f"“{shorten(name, 40)}”" for name in list(named)[:2])
        raise PlayError(
            tr("Nothing in that source is called {typed}.", typed=quoted(typed)),
            remedy=tr(
                "Give a heading such as {examples}, or “line 120”, “start” or “end”.",
                examples=examples,
            ),
        )
    if len(found) == 1:
        return named[found[0]]
    # "Act 3" is one stretch of several scenes, whose titles agree as far as those words.
    heads = {tuple(titles[n][: (_place(wanted, titles[n]) or 0) + len(wanted)]) for n in found}
    run = list(named)[list(named).index(found[0]) :][: len(found)]
    if len(heads) == 1 and run == found and wanted[-1].isdecimal():
        return named[found[-1]]
    shown = joined(
        trc("between choices", " or "),
        (quoted(name, max_chars=MAX_NAME_LENGTH) for name in found[:_SHOWN]),
    )
    raise PlayError(
        tr("{typed} could be {number:,} places.", typed=quoted(typed), number=len(found)),
        remedy=tr("Write {items}, for example.", items=shown)
        if found[_SHOWN:]
        else tr("Write {items}.", items=shown),
    )


def _tokens(text: str) -> list[str]:
    """ "第十二回" and "Ch. XII" are both "chapter", "12"."""
    text = _HAN_UNIT.sub(lambda found: f" {_UNITS[found[2]]} {found[1]} ", in_digits(text))
    words = _TOKEN.findall(text)
    return [str(int(w)) if w.isdecimal() else _UNITS.get(w, w) if w.isascii() else w for w in words]


def _place(wanted: list[str], title: list[str]) -> int | None:
    return next((at for at in range(len(title)) if title[at : at + len(wanted)] == wanted), None)
