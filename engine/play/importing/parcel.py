"""The files of a folder, a zip or one file alone. None is read yet, and no link is followed."""

import asyncio
import io
import os
import re
import stat
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from engine.errors import BadFile
from engine.file_kinds import Kind, kind_of_zip
from engine.files import MAX_FILE_BYTES, MEGABYTE, quoted, storable_text
from engine.locales import tr
from engine.zips import MAX_MEMBERS, Member, kind_fault, open_zip

# An attachment is held in memory. A zip on disk is not, and has only the limits of every zip.
MAX_SENT_BYTES = 512 * MEGABYTE

_ZIP = re.compile(rb"PK\x03\x04|PK\x05\x06")


@dataclass(frozen=True, slots=True)
class Sent:
    """A file that came as an attachment."""

    filename: str
    data: bytes


@dataclass(frozen=True, slots=True)
class Parcel:
    name: str
    files: list[Member]
    lone: bool = False


def in_memory(path: str, data: bytes) -> Member:
    return Member(path, len(data), partial(io.BytesIO, data))


@asynccontextmanager
async def opened(source: Path | Sent) -> AsyncIterator[Parcel]:
    """Raises BadFile for what cannot be listed, or is past a limit."""
    with ExitStack() as stack:
        try:
            parcel = await asyncio.to_thread(_open, source, stack)
        except (OSError, ValueError) as error:
            name = quoted(str(source), max_chars=300)
            cause = error.strerror if isinstance(error, OSError) else error
            missing = isinstance(error, FileNotFoundError)
            raise BadFile(
                tr("There is nothing at {name}.", name=name)
                if missing
                else tr("{name} cannot be read: {cause}.", name=name, cause=cause),
                remedy=tr("Check the path."),
            ) from error
        yield parcel


def _open(source: Path | Sent, stack: ExitStack) -> Parcel:
    if isinstance(source, Sent):
        name = storable_text(source.filename)
        whole = in_memory(name, source.data)
    else:
        name, status = storable_text(source.resolve().name), source.stat()
        if stat.S_ISDIR(status.st_mode):
            return Parcel(name, _listed(source, name))
        if not stat.S_ISREG(status.st_mode):
            with source.open("rb") as pipe:  # It has no size, and can be read only once.
                return _open(Sent(source.name, pipe.read(MAX_FILE_BYTES + 1)), stack)
        name = storable_text(source.name)
        whole = Member(name, status.st_size, partial(io.FileIO, source))
    with whole.open() as file:
        is_zip = _ZIP.match(file.read(4))
    if is_zip:
        packed = source.data if isinstance(source, Sent) else source
        members = stack.enter_context(open_zip(packed, name))
        if kind_of_zip(members) is Kind.ARCHIVE:
            return Parcel(name, members)
    return Parcel(name, [whole], lone=True)


def _listed(root: Path, name: str) -> list[Member]:
    if len(found := list(islice(_walk(root), MAX_MEMBERS + 1))) > MAX_MEMBERS:
        raise BadFile(
            tr(
                "{name} is too big: it has over {max_members:,} files.",
                name=quoted(name),
                max_members=MAX_MEMBERS,
            ),
            remedy=tr("Give the folder that has `characters` and `chats` in it."),
        )
    return found


def _walk(root: Path) -> Iterator[Member]:
    """A folder that cannot be opened stands as one file with a fault, so that it is reported."""
    real = root.resolve()
    # These folders' names tell what their files are, and whose.
    telling = real.name.lower() in ("characters", "worlds") or real.parent.name.lower() == "chats"
    top = f"{storable_text(real.name)}/" if telling else ""
    waiting = [(str(root), top)]
    while waiting:
        folder, prefix = waiting.pop()
        try:
            with os.scandir(folder) as items:
                for item in items:
                    path = prefix + storable_text(item.name)
                    if item.is_dir(follow_symlinks=False):
                        waiting.append((item.path, f"{path}/"))
                    else:
                        status = item.stat(follow_symlinks=False)
                        opener = partial(io.FileIO, item.path)
                        yield Member(path, status.st_size, opener, kind_fault(status.st_mode))
        except OSError as error:
            if prefix == top:
                raise
            fault = tr("cannot be read: {cause}.", cause=error.strerror)
            yield Member(prefix[:-1], 0, io.BytesIO, fault)
