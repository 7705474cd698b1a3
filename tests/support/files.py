"""Builders of synthetic cards and lorebooks, as the bytes that someone would upload."""

import base64
import io
import json
import struct
import zipfile
import zlib
from typing import Any

from PIL import Image


def json_bytes(document: Any) -> bytes:
    return json.dumps(document).encode()


def card_dict(name: Any = "Oda", *, version: int = 2, **fields: Any) -> dict[str, Any]:
    """A card with the format's own field names, such as `first_mes` and `character_book`."""
    data = {"name": name, "description": "Keeps the ferry.", "first_mes": "Crossing?", **fields}
    if version == 1:
        return data
    return {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0", "data": data}


def card_json(name: Any = "Oda", **fields: Any) -> bytes:
    return json_bytes(card_dict(name, **fields))


def card_png(name: Any = "Oda", *, size: tuple[int, int] = (40, 60), **fields: Any) -> bytes:
    return png(text_chunk("chara", card_dict(name, **fields)), image=Image.new("RGB", size, "teal"))


def lorebook_json(*entries: dict[str, Any], **fields: Any) -> bytes:
    """A World Info file, from entries such as `{"key": ["bell"], "content": "It tolls."}`."""
    return json_bytes({**fields, "entries": dict(enumerate(entries))})


def zip_of(files: dict[str, Any]) -> bytes:
    """Each value is a file's bytes, or a document to write as JSON."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content if isinstance(content, bytes) else json_bytes(content))
    return output.getvalue()


def picture_file(image_format: str, colour: str = "black", size: tuple[int, int] = (2, 2)) -> bytes:
    output = io.BytesIO()
    Image.new("RGB", size, colour).save(output, image_format)
    return output.getvalue()


def chunk(chunk_type: bytes, body: bytes) -> bytes:
    checksum = zlib.crc32(chunk_type + body)
    return struct.pack(">I", len(body)) + chunk_type + body + struct.pack(">I", checksum)


def text_chunk(keyword: str, document: Any, *, form: str = "tEXt") -> bytes:
    """A card chunk as `tEXt`, `zTXt`, `iTXt` or `iTXt-packed`."""
    text = base64.b64encode(json_bytes(document))
    body = {
        "tEXt": text,
        "zTXt": b"\0" + zlib.compress(text),
        "iTXt": b"\0\0en\0\0" + text,
        "iTXt-packed": b"\1\0\0\0" + zlib.compress(text),
    }[form]
    return chunk(form[:4].encode(), keyword.encode() + b"\0" + body)


def png(*chunks: bytes, image: Image.Image | None = None, after_pixels: bool = False) -> bytes:
    output = io.BytesIO()
    (image or Image.new("RGB", (1, 1))).save(output, "PNG")
    data = output.getvalue()
    at = len(data) - 12 if after_pixels else 33  # before IEND, or after IHDR
    return data[:at] + b"".join(chunks) + data[at:]
