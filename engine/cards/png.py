"""Separating a PNG into its card chunks and its pixels, and joining them again.

Pillow cannot do this for a card: it keeps one chunk per keyword, finds chunks that follow the
pixels only by decoding them, and refuses the whole picture if a chunk unpacks to over 1 MB.
"""

import base64
import binascii
import struct
import zlib
from dataclasses import dataclass

from engine.errors import BadFile
from engine.file_kinds import PNG_SIGNATURE
from engine.files import MAX_UNPACKED_BYTES, MEGABYTE, quoted
from engine.locales import tr

MAX_CHUNKS = 200_000

_KEYWORDS = (b"ccv3", b"chara")  # in order of preference
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"sRGB", b"gAMA", b"cHRM")
_HEADER = struct.Struct(">I4s")
_CHECKSUM_BYTES = 4


@dataclass(frozen=True, slots=True)
class CardChunk:
    keyword: bytes
    chunk_type: bytes
    body: bytes

    def json_bytes(self, filename: str) -> bytes:
        try:
            text = self._text(filename).strip()
            if len(text) > MAX_UNPACKED_BYTES * 4 // 3:
                raise _too_big(filename)
            if text.startswith(b"{"):
                return text
            # Writers differ on padding, line breaks and the URL-safe alphabet.
            standard = text.translate(bytes.maketrans(b"-_", b"+/"), b"= \r\n").decode("ascii")
            return base64.b64decode(standard + "=" * (-len(standard) % 4), validate=True)
        except (zlib.error, binascii.Error, UnicodeDecodeError) as error:
            raise BadFile(
                tr("The character data inside {filename} is damaged.", filename=quoted(filename)),
                remedy=tr("Download or export the card again."),
            ) from error

    def _text(self, filename: str) -> bytes:
        if self.chunk_type == b"tEXt":
            return self.body
        if self.chunk_type == b"zTXt":
            return _unpack(self.body[1:], filename)
        # Two bytes on compression, then a language and a translated keyword, each ending in NUL.
        text = self.body[2:].split(b"\0", 2)[-1]
        return _unpack(text, filename) if self.body.startswith(b"\1") else text


@dataclass(frozen=True, slots=True)
class SplitPng:
    cards: tuple[CardChunk, ...]
    """Best first: `ccv3` before `chara`, and otherwise in the file's order."""
    pixels: bytes
    """A PNG with no metadata."""
    complete: bool


def split_png(data: bytes, filename: str) -> SplitPng:
    cards: list[CardChunk] = []
    pixels = [PNG_SIGNATURE]
    complete = False
    start = len(PNG_SIGNATURE)
    for _ in range(MAX_CHUNKS):
        if start + _HEADER.size > len(data):
            break
        length, chunk_type = _HEADER.unpack_from(data, start)
        body = start + _HEADER.size
        end = body + length + _CHECKSUM_BYTES
        if end > len(data):
            break
        if chunk_type in _PIXEL_CHUNKS and not complete:
            pixels.append(data[start:end])
        elif chunk_type in _TEXT_CHUNKS:
            keyword, _separator, rest = data[body : body + length].partition(b"\0")
            if keyword.lower() in _KEYWORDS:
                cards.append(CardChunk(keyword.lower(), chunk_type, rest))
        # The walk goes on past the end marker, where careless writers append the card.
        complete |= chunk_type == b"IEND"
        start = end
    else:
        if not complete:
            raise BadFile(
                tr(
                    "{filename} is a PNG with more than {max_chunks:,} chunks.",
                    filename=quoted(filename),
                    max_chunks=MAX_CHUNKS,
                ),
                remedy=tr("Export the card again, or load it as JSON."),
            )
    pixels.append(_chunk(b"IEND", b""))
    cards.sort(key=lambda chunk: _KEYWORDS.index(chunk.keyword))
    return SplitPng(tuple(dict.fromkeys(cards)), b"".join(pixels), complete)


def join_png(picture: bytes, cards: dict[bytes, bytes]) -> bytes:
    """The picture's pixels, with each JSON under its keyword in the chunk that all apps read."""
    pixels = split_png(picture, "The picture").pixels
    end = _chunk(b"IEND", b"")
    texts = (keyword + b"\0" + base64.b64encode(card) for keyword, card in cards.items())
    return b"".join((pixels.removesuffix(end), *(_chunk(b"tEXt", text) for text in texts), end))


def _chunk(chunk_type: bytes, body: bytes) -> bytes:
    checksum = zlib.crc32(chunk_type + body).to_bytes(_CHECKSUM_BYTES)
    return _HEADER.pack(len(body), chunk_type) + body + checksum


class UnpacksTooBig(BadFile):
    """A limit was passed, which refuses the file even if another chunk is sound."""


def _unpack(packed: bytes, filename: str) -> bytes:
    text = zlib.decompressobj().decompress(packed, MAX_UNPACKED_BYTES + 1)
    if len(text) > MAX_UNPACKED_BYTES:
        raise _too_big(filename)
    return text


def _too_big(filename: str) -> UnpacksTooBig:
    return UnpacksTooBig(
        tr(
            "The character data inside {filename} is too big: it unpacks to more than"
            " {max_unpacked_bytes} MB.",
            filename=quoted(filename),
            max_unpacked_bytes=MAX_UNPACKED_BYTES // MEGABYTE,
        ),
        remedy=tr("Export the card without its embedded assets."),
    )
