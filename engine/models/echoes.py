"""Providers quote the prompt in their errors, which must not carry it into the log."""

import re
from collections.abc import Iterable, Iterator

from engine.models.request import Request

# About two English words, or four Chinese characters.
_RUN_BYTES = 12
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt]|(?=[\"']))")
_LETTER = re.compile(rb"[\w\x80-\xff]")
_WORD = re.compile(rb"[\w\x80-\xff]*\x00(?:[\w\x80-\xff\x00]|\s+(?=\x00))*")


def without_echoes(detail: str, sent: Iterable[str]) -> str:
    """Each stretch that is also in what was sent becomes an ellipsis."""
    said = _plain(_ESCAPE.sub(_unescaped, detail))
    prompt, folded = _plain(" ".join(sent)).lower(), said.lower()
    kept = bytearray(said)
    for letter in _LETTER.finditer(said[: 1 - _RUN_BYTES]):
        run = slice(letter.start(), letter.start() + _RUN_BYTES)
        if folded[run] in prompt:
            kept[run] = re.sub(rb"\S", b"\x00", said[run])
    return _WORD.sub("…".encode(), kept).decode(errors="ignore")


def texts_of(request: Request) -> Iterator[str]:
    yield from (str(message["content"]) for message in request.messages)
    # A round's text and its calls' arguments are in its repr, with escapes.
    yield from (_ESCAPE.sub(_unescaped, repr(one)) for one in request.rounds)


def _plain(text: str) -> bytes:
    return " ".join(text.split()).encode(errors="ignore")


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else " " * escape[0][-1].isalpha()
