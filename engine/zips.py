"""Reading other people's zips. Nothing is unpacked to disk, and no zip costs more than a limit."""

import io
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO

from engine.errors import BadFile
from engine.files import MAX_FILE_BYTES, MEGABYTE, check_size, quoted
from engine.locales import sentences, tr, tr_later

MAX_MEMBERS = 200_000
MAX_UNPACKED_ZIP_BYTES = 8192 * MEGABYTE
MAX_RATIO = 200
# Repetitive text packs far better than the ratio allows, so a little of it is let through.
RATIO_FREE_BYTES = 256 * MEGABYTE

DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)

# Python unpacks the other methods with no limit on what one read may yield.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# An offset that points before the start of the file fails as a seek.
_UNREADABLE = (*DAMAGED, ValueError, OverflowError, OSError)
_LITTER = re.compile(r"__MACOSX|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini")
_TAIL_BYTES = 66_000
_LIST_BYTES = 64 * MEGABYTE
# Where the two forms of a zip's last record give the size of its list of members.
_END_RECORDS = ((b"PK\x06\x06", struct.Struct("<40xQ")), (b"PK\x05\x06", struct.Struct("<12xI")))


@dataclass(frozen=True, slots=True)
class Member:
    path: str
    """With forward slashes, and never leading out of the zip."""
    size: int
    open: Callable[[], IO[bytes]]
    fault: str = ""
    """Why it cannot be read, as the rest of a sentence that begins with its name."""

    def read(self, limit: int = MAX_FILE_BYTES) -> bytes:
        """Raises `BadFile` for this member alone, so that the others can still be read."""
        if self.fault:
            raise BadFile(sentences(quoted(self.path), tr(self.fault)))
        check_size(self.size, self.path, limit)
        try:
            with self.open() as file:
                return file.read(self.size)
        except _UNREADABLE as error:
            raise BadFile(
                tr(
                    "{path} is damaged: {error}.",
                    path=quoted(self.path),
                    error=quoted(str(error), max_chars=200),
                ),
                remedy=tr("Download or export it again."),
            ) from error


@contextmanager
def open_zip(source: bytes | Path, filename: str) -> Iterator[list[Member]]:
    """The files in a zip. One that is damaged or past a limit is refused before any is unpacked."""
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        packed = file.seek(0, io.SEEK_END)
        # Before `zipfile` lists them, which for a million members takes seconds.
        _check_count(_listed_count(file), filename)
        try:
            # Finder and `zip` write UTF-8 without the flag that says so.
            archive = zipfile.ZipFile(file, metadata_encoding="utf-8")
        except UnicodeDecodeError as error:
            raise BadFile(
                tr(
                    "{filename} has a file whose name is not UTF-8 text.", filename=quoted(filename)
                ),
                remedy=tr(
                    "Unpack it and give the folder, or zip it again with UTF-8 names (in 7-Zip, the"
                    " parameter `cu`)."
                ),
            ) from error
        except _UNREADABLE as error:
            raise BadFile(
                tr("{filename} is a zip that is damaged or cut short.", filename=quoted(filename)),
                remedy=tr("Download or export it again."),
            ) from error
        with archive:
            _check_count(len(archive.infolist()), filename)
            members = members_of(archive, quoted(filename))
            _check_unpacked(sum(member.size for member in members), packed, filename)
            yield members


def members_of(archive: zipfile.ZipFile, name: str) -> list[Member]:
    """Every file, without the folders. `name` is the zip's, as a message would quote it."""
    members = []
    for info in archive.infolist():
        # Some zips that are made on Windows have backslashes.
        path = info.filename.replace("\\", "/")
        if path.endswith("/"):
            continue
        if ".." in path.split("/") or PureWindowsPath(path[:3]).anchor:
            raise BadFile(
                tr("{name} has a path that leads out of it: {path}.", name=name, path=quoted(path))
            )
        mode = info.external_attr >> 16
        fault = kind_fault(mode) if stat.S_IFMT(mode) else ""
        if info.flag_bits & 1 or info.compress_type not in _METHODS:
            fault = tr_later("is encrypted or oddly packed. Unpack the zip, and give the folder.")
        opener = partial(archive.open, info)
        members.append(Member(path.removeprefix("./"), info.file_size, opener, fault))
    return members


def is_litter(name: str) -> bool:
    """Whether a file manager left it there."""
    return _LITTER.fullmatch(name) is not None


def kind_fault(mode: int) -> str:
    return (
        ""
        if stat.S_ISREG(mode)
        else tr_later("is a link or a device, and only plain files are read.")
    )


def _listed_count(file: IO[bytes]) -> int:
    """How many members the list at the end has, whatever number the zip claims."""
    tail = _last_bytes(file, _TAIL_BYTES)
    sizes = [
        record.unpack_from(tail, start)[0]
        for signature, record in _END_RECORDS
        if 0 <= (start := tail.rfind(signature)) <= len(tail) - record.size
    ]
    listing = _last_bytes(file, min(max(sizes, default=0), _LIST_BYTES) + _TAIL_BYTES)
    return listing.count(b"PK\x01\x02")


def _last_bytes(file: IO[bytes], count: int) -> bytes:
    file.seek(max(0, file.seek(0, io.SEEK_END) - count))
    return file.read()


def _check_count(count: int, filename: str) -> None:
    if count > MAX_MEMBERS:
        raise _too_big(filename, tr("it has over {max_members:,} files", max_members=MAX_MEMBERS))


def _check_unpacked(unpacked: int, packed: int, filename: str) -> None:
    if unpacked > MAX_UNPACKED_ZIP_BYTES:
        raise _too_big(
            filename,
            tr(
                "it unpacks to over {max_unpacked_zip_bytes:,} MB",
                max_unpacked_zip_bytes=MAX_UNPACKED_ZIP_BYTES // MEGABYTE,
            ),
        )
    if unpacked > max(RATIO_FREE_BYTES, packed * MAX_RATIO):
        how = tr(
            "it unpacks to {unpacked:,} MB, over {max_ratio} times its own size",
            unpacked=unpacked // MEGABYTE,
            max_ratio=MAX_RATIO,
        )
        raise _too_big(filename, how)


def _too_big(filename: str, how: str) -> BadFile:
    return BadFile(
        tr("{filename} is too big: {how}.", filename=quoted(filename), how=how),
        remedy=tr("Make smaller zips of it."),
    )
