"""Puts a world's files in a folder or a zip: all of them, or with the place left as it was."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from engine.archive import layout, loading
from engine.archive.desk import Desk
from engine.archive.loading import named
from engine.archive.reading import read_manifest
from engine.errors import BadFile, PlayError

_ELSEWHERE = "Give a new path, or an empty folder."
_ORDINARY_FILE = 0o100644 << 16


def zipped(files: Mapping[str, bytes]) -> bytes:
    """With no dates in it, so the same files give the same zip."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for path, data in files.items():
            member = zipfile.ZipInfo(path)
            member.create_system, member.external_attr = 3, _ORDINARY_FILE
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def save(files: Mapping[str, bytes], path: Path, world_id: str) -> None:
    """Takes the place only of an earlier export of the same world."""
    try:
        target = path.resolve()
        as_zip = path.suffix.lower() == ".zip"
        if target.exists():
            _check_replaceable(path, world_id, as_zip=as_zip)
        target.parent.mkdir(parents=True, exist_ok=True)
        beside = target if target.is_dir() else target.parent
        scratch = Path(tempfile.mkdtemp(prefix=".greenroom-", dir=beside))
        new, old = scratch / "new", scratch / "old"
        try:
            if as_zip:
                new.write_bytes(zipped(files))
            else:
                _write_all(files, new)
            if target.is_dir():
                _swap(target, new, old)
            else:
                new.replace(target)
        except BaseException:
            # If the earlier export could not be put back either, this is the only copy of it.
            if not (old.exists() and any(old.iterdir())):
                shutil.rmtree(scratch, ignore_errors=True)
            raise
        shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        problem = f"{named(path)} cannot be written: {error.strerror or error}."
        raise PlayError(problem, remedy="Give another path.") from error


def _write_all(files: Mapping[str, bytes], folder: Path) -> None:
    for parent in {path.rpartition("/")[0] for path in files}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    for path, data in files.items():
        (folder / path).write_bytes(data)


def _swap(target: Path, new: Path, old: Path) -> None:
    """Entry by entry, so that whatever else is in the folder stays: `.git`, or a README."""
    old.mkdir()
    names = sorted(one.name for one in new.iterdir())
    moves = [(target / name, old / name) for name in names if (target / name).exists()]
    moves += [(new / name, target / name) for name in names]
    try:
        for source, destination in moves:
            source.rename(destination)
    except BaseException:
        for source, destination in reversed(moves):
            if destination.exists() and not source.exists():
                destination.rename(source)
        raise


def _check_replaceable(path: Path, world_id: str, *, as_zip: bool) -> None:
    other = PlayError(f"{named(path)} already holds something else.", remedy=_ELSEWHERE)
    if path.is_dir() == as_zip:
        raise other
    if not as_zip and not (path / layout.MANIFEST).exists():
        if any(loading.is_shown(one.name) for one in path.iterdir()):
            raise other
        return
    try:
        with loading.opened(path) as entries:
            sound = (one for one in entries if one.path == layout.MANIFEST and not one.fault)
            manifest = read_manifest(Desk({one.path: loading.read(one) for one in sound}))
    except BadFile as refusal:
        raise other from refusal
    if manifest is None:
        raise other
    if manifest.id != world_id:
        problem = f"{named(path)} holds another world, “{manifest.name}”."
        raise PlayError(problem, remedy=_ELSEWHERE)
    # A zip is replaced whole, and of a folder only the world's own part.
    replaced = [one.path for one in entries] if as_zip else []
    for name in () if as_zip else layout.FOLDERS:
        if (path / name).is_symlink() or (path / name).is_file():
            replaced.append(name)
        elif (path / name).exists():
            replaced += [f"{name}/{one.path}" for one in loading.walk(path / name, hidden=True)]
    if lost := next((one for one in replaced if not layout.belongs(one)), None):
        raise PlayError(
            f"Exporting to {named(path)} would lose {named(Path(lost))}, which no export wrote.",
            remedy="Move it away, or give a new path.",
        )
