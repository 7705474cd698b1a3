"""A player's export as files: plain text to read, and JSON with the same entries."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any

from engine.files import json_bytes
from engine.privacy.holdings import Holding

FORMAT, VERSION = "greenroom-player-data", 1
STEM = "greenroom-data"
File = tuple[str, bytes]

# For a part's head and foot, and for what an upload adds.
_SPARE_BYTES = 2_000


def files_of(player_id: str, holdings: Sequence[Holding], limit: int | None) -> list[File]:
    """Each part of the JSON is a whole document. No entry is divided."""
    opening = f"What Greenroom holds about the player {player_id}. Times are in UTC.\n".encode()
    texts = [opening + b"".join(part) for part in _parts(list(_lines(holdings)), limit)]
    entries = [
        json_bytes({"where": one.where, "kind": one.kind, "entry": entry})
        for one in holdings
        for entry in one.entries
    ]
    parts, documents = _parts(entries, limit), []
    for number, part in enumerate(parts, 1):
        head = {"format": FORMAT, "version": VERSION, "player_id": player_id}
        begun = json_bytes(head | {"part": number, "parts": len(parts)})[:-1]
        documents.append(begun + b', "entries": [\n' + b",\n".join(part) + b"\n]}\n")
    return [*_named(texts, "txt"), *_named(documents, "json")]


def zipped(files: Sequence[File]) -> File:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files:
            archive.writestr(name, data)
    return f"{STEM}.zip", packed.getvalue()


def _lines(holdings: Sequence[Holding]) -> Iterator[bytes]:
    where = kind = ""
    for one in holdings:
        if one.where != where:
            where, kind = one.where, ""
            yield f"\n\n===== {where} =====\n".encode()
        if one.kind != kind:
            kind = one.kind
            yield f"\n--- {kind.capitalize()} ---\n".encode()
        for entry in one.entries:
            shown = (_line(*item) for item in entry.items() if item[1] not in (None, "", [], {}))
            yield f"\n{''.join(shown)}".encode()


def _line(key: str, value: Any) -> str:
    """Indented, so that no one's text can pass for a heading."""
    text = "\n    ".join(
        (value if isinstance(value, str) else json_bytes(value).decode()).splitlines()
    )
    return f"  {key.replace('_', ' ')}: {text}\n"


def _parts(items: Sequence[bytes], limit: int | None) -> list[list[bytes]]:
    parts: list[list[bytes]] = [[]]
    size = _SPARE_BYTES
    for item in items:
        if limit and parts[-1] and size + len(item) > limit:
            parts.append([])
            size = _SPARE_BYTES
        parts[-1].append(item)
        size += len(item) + 2
    return parts


def _named(parts: Sequence[bytes], ending: str) -> list[File]:
    if len(parts) == 1:
        return [(f"{STEM}.{ending}", parts[0])]
    return [(f"{STEM}-{n}-of-{len(parts)}.{ending}", data) for n, data in enumerate(parts, 1)]
