"""A world's files, out of a folder or a zip. Nothing is unpacked to disk, and no link followed."""

import io
import os
import stat
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from engine.archive import layout
from engine.archive.desk import Desk
from engine.errors import BadFile
from engine.files import MEGABYTE, quoted
from engine.zips import DAMAGED, Member, is_litter, kind_fault, members_of

_GIVE = "Give the folder that has manifest.yaml in it, or a zip of that folder."

Entry = Member


def lay_out(path: Path) -> Desk:
    """Raises BadFile for what is no world at all, or is past a limit."""
    with opened(path) as entries:
        own = [one for one in entries if layout.belongs(one.path) and not one.fault]
        check_sizes(((one.path, one.size) for one in own), named(path))
        desk = Desk({one.path: read(one) for one in own})
    seen = set()
    for entry in entries:
        if entry.fault or entry.path in seen:
            desk.problem(entry.path, entry.fault or "is in the zip twice.")
        elif not layout.belongs(entry.path):
            desk.note(entry.path, "is not one of a world's files, and is not read.")
        seen.add(entry.path)
    return desk


def named(path: Path) -> str:
    return quoted(str(path), max_chars=300)


def read(entry: Entry) -> bytes:
    with entry.open() as file:
        return file.read(min(entry.size, layout.MAX_FILE_BYTES))


def check_sizes(sizes: Iterable[tuple[str, int]], name: str) -> None:
    total = 0
    for count, (path, size) in enumerate(sizes, start=1):
        total += size
        if size > layout.MAX_FILE_BYTES:
            raise _too_big(name, f"{path} is over {layout.MAX_FILE_BYTES // MEGABYTE} MB")
        if total > layout.MAX_WORLD_BYTES:
            raise _too_big(name, f"its files come to over {layout.MAX_WORLD_BYTES // MEGABYTE} MB")
        if count > layout.MAX_FILES:
            raise _too_big(name, f"it has over {layout.MAX_FILES:,} files")


@contextmanager
def opened(path: Path) -> Iterator[list[Entry]]:
    """The files beside and beneath the manifest, without hidden ones and litter."""
    try:
        if path.is_dir():
            yield _listed(path, walk(_root(path), hidden=False))
            return
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or not zipfile.is_zipfile(path):
            raise BadFile(f"{named(path)} is neither a folder nor a whole zip.", remedy=_GIVE)
        if status.st_size > layout.MAX_WORLD_BYTES:
            raise _too_big(named(path), f"it is over {layout.MAX_WORLD_BYTES // MEGABYTE} MB")
        with zipfile.ZipFile(path) as archive:
            yield _listed(path, _members(path, archive))
    except FileNotFoundError as error:
        raise BadFile(f"There is nothing at {named(path)}.", remedy="Check the path.") from error
    except OSError as error:
        where = named(Path(error.filename or path))
        raise BadFile(f"{where} cannot be read: {error.strerror or error}.") from error
    except DAMAGED as error:
        problem = f"{named(path)} is a damaged zip: {quoted(str(error), max_chars=200)}."
        raise BadFile(problem, remedy="Download or export it again.") from error


def walk(root: Path, *, hidden: bool) -> Iterator[Entry]:
    waiting = [(str(root), "")]
    while waiting:
        folder, prefix = waiting.pop()
        with os.scandir(folder) as found:
            items = sorted(found, key=lambda item: item.name)
        for item in items:
            if is_litter(item.name) or (item.name.startswith(".") and not hidden):
                continue
            if item.is_dir(follow_symlinks=False):
                waiting.append((item.path, f"{prefix}{item.name}/"))
                continue
            status = item.stat(follow_symlinks=False)
            opener = partial(io.FileIO, item.path)
            yield Entry(prefix + item.name, status.st_size, opener, kind_fault(status.st_mode))


def _listed(path: Path, entries: Iterable[Entry]) -> list[Entry]:
    if len(found := list(islice(entries, layout.MAX_FILES + 1))) > layout.MAX_FILES:
        raise _too_big(named(path), f"it has over {layout.MAX_FILES:,} files")
    return found


def _root(folder: Path) -> Path:
    if (folder / layout.MANIFEST).exists():
        return folder
    inner = [one for one in folder.iterdir() if is_shown(one.name) and not one.is_symlink()]
    if len(inner) == 1 and (inner[0] / layout.MANIFEST).exists():
        return inner[0]
    raise _no_manifest(folder)


def _members(path: Path, archive: zipfile.ZipFile) -> Iterator[Entry]:
    every = members_of(archive, named(path))
    files = [one for one in every if all(map(is_shown, one.path.split("/")))]
    names = {one.path for one in files}
    tops = {name.partition("/")[0] for name in names}
    prefix = f"{tops.pop()}/" if layout.MANIFEST not in names and len(tops) == 1 else ""
    if prefix + layout.MANIFEST not in names:
        raise _no_manifest(path)
    return (replace(one, path=one.path.removeprefix(prefix)) for one in files)


def is_shown(name: str) -> bool:
    return not (name.startswith(".") or is_litter(name))


def _no_manifest(path: Path) -> BadFile:
    return BadFile(f"{named(path)} is not a world: {layout.MANIFEST} is missing.", remedy=_GIVE)


def _too_big(name: str, how: str) -> BadFile:
    return BadFile(f"{name} is too big to import: {how}.")
