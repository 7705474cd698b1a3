"""Limits on the files that people bring, and the one way from their bytes to storable JSON."""

import json
import math
import re
from pathlib import PureWindowsPath
from typing import Any

from engine.errors import BadFile
from engine.locales import tr

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 128 * MEGABYTE
# For one JSON or YAML document, in a file of its own or inside a picture or a zip.
MAX_UNPACKED_BYTES = 32 * MEGABYTE
MAX_PIXELS = 40_000_000
MAX_JSON_DEPTH = 64
MAX_JSON_VALUES = 2_000_000

_SURROGATE = re.compile("[\ud800-\udfff]")


def check_size(size: int, filename: str, limit: int = MAX_FILE_BYTES) -> None:
    """Refuse a file by its size in bytes alone, so that it need not be downloaded first."""
    if size > limit:
        raise BadFile(
            tr(
                "{filename} is too big: {size:g} MB, and the limit is {limit} MB.",
                filename=quoted(filename),
                size=math.ceil(size * 10 / MEGABYTE) / 10,
                limit=limit // MEGABYTE,
            ),
            remedy=tr("Export it with a smaller picture, or without its embedded assets."),
        )


def parse_json(data: bytes, filename: str) -> Any:
    """Parse JSON into values that SQLite and PostgreSQL can both store.

    A syntax error is the `__cause__` of the `BadFile` that reports it.
    """
    # Counting separators bounds the parser's time and memory before either is spent.
    if sum(map(data.count, (b",", b"[", b"{"))) > MAX_JSON_VALUES:
        raise BadFile(
            tr(
                "{filename} is too big: it holds more than {max_json_values:,} values.",
                filename=quoted(filename),
                max_json_values=MAX_JSON_VALUES,
            ),
            remedy=tr("Split it into smaller files."),
        )
    try:
        # Not strict, because people who edit by hand put real line breaks inside strings.
        return _storable(json.loads(data, strict=False), MAX_JSON_DEPTH)
    except json.JSONDecodeError as error:
        raise BadFile(
            tr(
                "{filename} is not valid JSON at line {lineno}, column {colno} ({error}).",
                filename=quoted(filename),
                lineno=error.lineno,
                colno=error.colno,
                error=syntax_fault(error),
            ),
            remedy=tr("Fix that spot, or download or export the file again."),
        ) from error
    except UnicodeDecodeError as error:
        raise _not_text(filename, error) from error
    except RecursionError as error:
        raise BadFile(
            tr(
                "{filename} is nested too deep: more than {max_json_depth} levels.",
                filename=quoted(filename),
                max_json_depth=MAX_JSON_DEPTH,
            ),
            remedy=tr("Export it again from the app that made it."),
        ) from error
    except ValueError as error:
        raise BadFile(
            tr("{filename} holds a number with thousands of digits.", filename=quoted(filename)),
            remedy=tr("Shorten that number, or put it in quotes."),
        ) from error


def decoded(data: bytes, filename: str) -> str:
    """A file's text, in any of the encodings that JSON may have."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise _not_text(filename, error) from error


def _not_text(filename: str, error: UnicodeDecodeError) -> BadFile:
    return BadFile(
        tr(
            "{filename} is not UTF-8 text (byte {start:,} cannot be read).",
            filename=quoted(filename),
            start=error.start + 1,
        ),
        remedy=tr("Save it with the UTF-8 encoding and try again."),
    )


def json_bytes(document: object, *, indent: int | None = None) -> bytes:
    """JSON for a file that people take away: UTF-8, with every script's letters as they are."""
    return json.dumps(document, ensure_ascii=False, indent=indent).encode()


def storable_text(text: str) -> str:
    """Drop NUL, which PostgreSQL refuses, and mark half characters, which UTF-8 cannot hold."""
    text = text.replace("\0", "")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def stem(filename: str) -> str:
    """A name for something that has none of its own: its file's, less folder and extension."""
    return one_line(PureWindowsPath(filename).stem) or "Unnamed"


def one_line(text: str) -> str:
    return " ".join(storable_text(text).split())


def quoted(text: str, *, max_chars: int = 80) -> str:
    """Someone else's text, made short enough to stand inside a message."""
    line = one_line(text)
    return f"“{line}”" if len(line) <= max_chars else f"“{line[: max_chars - 1]}…”"


def syntax_fault(error: json.JSONDecodeError, *, of_line: bool = False) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if after.startswith("```"):
        return tr("a ``` code fence is not part of JSON")
    if after.startswith(("//", "/*", "#")):
        return tr("JSON cannot hold comments")
    if before.endswith(",") and after.startswith(("}", "]")):
        return tr("there is a comma too many before this bracket")
    if not after or error.msg.startswith("Unterminated"):
        return tr("the line ends too soon") if of_line else tr("the file ends too soon")
    return error.msg.removesuffix(" at")


def _storable(value: Any, levels_left: int) -> Any:
    if isinstance(value, str):
        return storable_text(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if not isinstance(value, dict | list):
        return value
    if levels_left == 0:
        raise RecursionError
    if isinstance(value, list):
        return [_storable(item, levels_left - 1) for item in value]
    return {storable_text(key): _storable(item, levels_left - 1) for key, item in value.items()}
