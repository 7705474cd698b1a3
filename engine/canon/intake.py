"""From the files that someone brings to the texts of a source, in the story's order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePosixPath

from engine.canon.numbering import story_order
from engine.canon.work import Text
from engine.errors import BadFile
from engine.files import MEGABYTE, decoded, quoted, storable_text
from engine.locales import commas, tr, tr_later, trn
from engine.zips import Member, is_litter

MAX_FILES = 10_000
MAX_TEXT_BYTES = 16 * MEGABYTE
MAX_SOURCE_BYTES = 64 * MEGABYTE
MAX_TEXT_LINES = 500_000
MAX_SOURCE_LINES = 2_000_000
MAX_PATH_LENGTH = 400

_TEXT = (".txt", ".text", ".md", ".markdown", ".fountain", ".spmd", ".rst", ".script")
# A file that is given alone is read whatever it is called, unless it is one of these.
_NOT_TEXT = re.compile(
    r"\.(?:pdf|docx?|odt|rtf|epub|mobi|azw3?|fdx|x?html?|xlsx?|jsonl?|png|jpe?g|webp|rar|7z|gz)"
)
_ABOUT = re.compile(r"readme|licen[cs]e|copying|changelog", re.IGNORECASE)
_BREAK = re.compile(r"\r\n|\r|\n")
_AS_TEXT = tr_later("Give plain text: .txt, .md or .fountain files, alone or in a folder or a zip.")
_NAMED = 5


@dataclass(frozen=True, slots=True)
class Source:
    texts: tuple[Text, ...]
    notes: tuple[str, ...] = ()
    folder: str = ""
    """The folder that all of its files were in, with its slash. Their paths leave it out."""
    unread: tuple[str, ...] = ()
    """The paths of text files that are broken."""


def read_source(name: str, files: Sequence[Member], *, as_given: bool) -> Source:
    """Raises BadFile if it is past a limit, or none of it can be read.

    A file that comes alone, and those of an export, are taken `as_given`: under any name.
    """
    if not as_given:
        files = [one for one in files if not any(map(_is_hidden, one.path.split("/")))]
    wanted = {one.path: one for one in files if _is_text(one.path, as_given=as_given)}
    wanted = {p: one for p, one in wanted.items() if as_given or not _is_about(p)} or wanted
    _check_sizes(name, list(wanted.values()))
    folder = "" if as_given else _shared_folder(list(wanted))
    texts, faults, lines = list[Text](), dict[str, BadFile](), 0
    for path in sorted(wanted, key=story_order):
        try:
            written = _written(wanted[path])
        except BadFile as fault:
            faults[path.removeprefix(folder)] = fault
            continue
        if written.strip():
            texts.append(text_of(path.removeprefix(folder), written))
            if (lines := lines + len(texts[-1].lines)) > MAX_SOURCE_LINES:
                raise _too_big(
                    name, tr("{max_source_lines:,} lines", max_source_lines=MAX_SOURCE_LINES)
                )
    if not texts:
        nothing = BadFile(
            tr("{name} has no text that can be read.", name=quoted(name)), remedy=tr(_AS_TEXT)
        )
        raise next(iter(faults.values()), nothing)
    notes = [
        tr("Left out: {fault}", fault=fault.message) for fault in list(faults.values())[:_NAMED]
    ]
    if more := list(faults)[_NAMED:]:
        notes.append(tr("Also left out, as unreadable: {more}.", more=some_of(more)))
    if others := sorted(one.path for one in files if one.path not in wanted):
        notes.append(tr("Passed over, as no text of the story: {others}.", others=some_of(others)))
    return Source(tuple(texts), tuple(notes), folder, tuple(faults))


def text_of(path: str, written: str) -> Text:
    """Its lines are those that an editor numbers, so a form feed begins none."""
    if max(written.count("\n"), written.count("\r")) > MAX_TEXT_LINES:
        raise _too_big(path, tr("{max_text_lines:,} lines", max_text_lines=MAX_TEXT_LINES))
    lines = _BREAK.split(written)
    return Text(path, tuple(lines if lines[-1] else lines[:-1]))


def check_whole(name: str, texts: Sequence[Text]) -> None:
    """The limits on one source hold for a canon that is put together from several."""
    if len(texts) > MAX_FILES:
        raise _too_big(name, tr("{max_files:,} text files", max_files=MAX_FILES))
    if sum(len(one.lines) for one in texts) > MAX_SOURCE_LINES:
        raise _too_big(name, tr("{max_source_lines:,} lines", max_source_lines=MAX_SOURCE_LINES))
    if sum(len("".join(one.lines).encode()) for one in texts) > MAX_SOURCE_BYTES:
        raise _too_big(
            name, tr("{max_source_bytes} MB of text", max_source_bytes=MAX_SOURCE_BYTES // MEGABYTE)
        )


def check_upload(name: str, size: int) -> None:
    """So that it need not be downloaded first."""
    if size > MAX_SOURCE_BYTES:
        raise _too_big(name, f"{MAX_SOURCE_BYTES // MEGABYTE} MB")


def some_of(paths: Sequence[str]) -> str:
    named = commas(map(quoted, paths[:_NAMED]))
    if more := len(paths[_NAMED:]):
        return trn("{named} and {count:,} other", "{named} and {count:,} others", more, named=named)
    return named


def _shared_folder(paths: Sequence[str]) -> str:
    levels = zip(*(path.split("/")[:-1] for path in paths), strict=False)
    return "".join(f"{names[0]}/" for names in takewhile(lambda n: len(set(n)) == 1, levels))


def _is_hidden(part: str) -> bool:
    return part.startswith((".", "~$")) or is_litter(part)


def _is_text(path: str, *, as_given: bool) -> bool:
    suffix = PurePosixPath(path).suffix.lower()
    return not _NOT_TEXT.fullmatch(suffix) if as_given else suffix in _TEXT


def _is_about(path: str) -> bool:
    return _ABOUT.fullmatch(PurePosixPath(path).stem) is not None


def _check_sizes(name: str, files: Sequence[Member]) -> None:
    if len(files) > MAX_FILES:
        raise _too_big(name, tr("{max_files:,} text files", max_files=MAX_FILES))
    for one in files:
        if one.size > MAX_TEXT_BYTES:
            raise _too_big(
                one.path,
                tr("{max_text_bytes} MB of text", max_text_bytes=MAX_TEXT_BYTES // MEGABYTE),
            )
        if len(one.path) > MAX_PATH_LENGTH:
            problem = tr(
                "{path} is a path of over {max_path_length} characters.",
                path=quoted(one.path),
                max_path_length=MAX_PATH_LENGTH,
            )
            raise BadFile(problem, remedy=tr("Give it a shorter name."))
    if sum(one.size for one in files) > MAX_SOURCE_BYTES:
        raise _too_big(
            name, tr("{max_source_bytes} MB of text", max_source_bytes=MAX_SOURCE_BYTES // MEGABYTE)
        )


def _written(file: Member) -> str:
    written = decoded(file.read(), file.path)
    if "\0" in written.rstrip("\0"):
        raise BadFile(tr("{path} is not a text file.", path=quoted(file.path)), remedy=tr(_AS_TEXT))
    # Files that were joined into one each bring their byte order mark.
    return storable_text(written).replace("\ufeff", "")


def _too_big(name: str, limit: str) -> BadFile:
    return BadFile(
        tr("{name} is too big: it has over {limit}.", name=quoted(name), limit=limit),
        remedy=tr("Split it up."),
    )
