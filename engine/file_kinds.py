"""Telling what a file is from its content, and what to say when it is the wrong thing."""

import json
import re
from dataclasses import dataclass
from enum import Enum
from typing import Any

from engine.errors import BadFile
from engine.file_fields import Fields
from engine.files import check_size, parse_json, quoted

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"

_CONVERT = "Export the character as a V2 or V3 card, in PNG or JSON, and load that."
_CHOOSE = "Choose a character card (PNG or JSON) or a lorebook (JSON)."
_ORIGINAL = "Download the card's original PNG or JSON: converting a picture drops the character."


class Kind(Enum):
    """What a file can be: a description, and advice for someone who brought it by mistake."""

    CARD = "a character card", "Load it with `/card load`; its own lorebook comes with it."
    PNG = "a PNG picture", "If it is a character card, load it with `/card load`."
    LOREBOOK = "a lorebook", "Load it with `/lore load`."
    PRESET = "a preset", f"Presets are not read yet. {_CHOOSE}"
    REGEX = "a regex script", f"Regex scripts are not read yet. {_CHOOSE}"
    CHAT = "a chat log", f"Chat logs are not read yet. {_CHOOSE}"
    CHARX = "a CHARX card", _CONVERT
    BYAF = "a Backyard (BYAF) card", _CONVERT
    PYGMALION = "a Pygmalion card", _CONVERT
    AGNAI = "an Agnai card", _CONVERT
    TEXTGEN = "a text-generation-webui card", _CONVERT
    YAML = "a YAML card", _CONVERT
    JPEG = "a JPEG picture", _ORIGINAL
    WEBP = "a WebP picture", _ORIGINAL
    GIF = "a GIF picture", _ORIGINAL
    ARCHIVE = "an archive", "Unpack it and load the files inside one at a time."
    WEB_PAGE = "a web page", "Use the site's download button instead of saving the page."
    EMPTY = "an empty file", "Download or export it again."
    OTHER_JSON = "some other kind of JSON", _CHOOSE

    def __init__(self, description: str, advice: str) -> None:
        self.description = description
        self.advice = advice


_CARDS_NOT_READ = {Kind.CHARX, Kind.BYAF, Kind.PYGMALION, Kind.AGNAI, Kind.TEXTGEN, Kind.YAML}
_SIGNATURES = (
    (re.compile(re.escape(PNG_SIGNATURE)), Kind.PNG),
    (re.compile(rb"\xff\xd8\xff"), Kind.JPEG),
    (re.compile(rb"RIFF....WEBP", re.DOTALL), Kind.WEBP),
    (re.compile(rb"GIF8[79]a"), Kind.GIF),
    (re.compile(rb"PK\x03\x04|PK\x05\x06|\x1f\x8b|Rar!|7z\xbc\xaf"), Kind.ARCHIVE),
    (re.compile(rb"\s*+<(!doctype|html)", re.IGNORECASE), Kind.WEB_PAGE),
    (re.compile(rb"(\xef\xbb\xbf)?\s*+\Z"), Kind.EMPTY),
)
_YAML_FIELD = re.compile(rb"^(\xef\xbb\xbf)?(name|char_name|context|greeting):", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Identified:
    kind: Kind
    document: Any = None
    """The parsed content, where the file is one JSON document."""


def identify(data: bytes, filename: str) -> Identified:
    """Say what a file is. The name is only for messages; archives are never unpacked."""
    check_size(len(data), filename)
    if kind := _kind_by_signature(data):
        return Identified(kind)
    try:
        document = parse_json(data, filename)
    except BadFile as refusal:
        error = refusal.__cause__
        if isinstance(error, json.JSONDecodeError):
            if error.msg == "Extra data" and _opens_a_chat(error.doc[: error.pos], filename):
                return Identified(Kind.CHAT)
            if error.pos == 0 and _YAML_FIELD.search(data[:4096]):
                return Identified(Kind.YAML)
        raise
    return Identified(kind_of_json(document), document)


def wrong_kind(kind: Kind, filename: str, *, wanted: str) -> BadFile:
    """The refusal for a file of `kind` where `wanted`, such as "a lorebook", was asked for."""
    but = "a format that is not read yet" if kind in _CARDS_NOT_READ else f"not {wanted}"
    return BadFile(f"{quoted(filename)} is {kind.description}, {but}.", remedy=kind.advice)


def kind_of_json(document: object) -> Kind:
    if isinstance(document, list):
        return _kind_of_list(document)
    fields = Fields(document)
    data = Fields(fields.get("data"))
    spec, label = fields.text("spec").lower(), fields.text("type").lower()
    if spec.startswith("lorebook") or label == "risu":
        return Kind.LOREBOOK
    if spec.startswith("chara_card") or fields.has("first_mes") or data.has("first_mes"):
        return Kind.CARD
    if fields.has("entries", "lorebookVersion") or data.has("entries"):
        return Kind.LOREBOOK
    if fields.has("prompts", "prompt_order", "temperature", "temp", "input_sequence"):
        return Kind.PRESET
    if fields.has("findRegex") or label == "regex":
        return Kind.REGEX
    if fields.has("mes", "chat_metadata", "user_name"):
        return Kind.CHAT
    if fields.has("char_name", "char_persona"):
        return Kind.PYGMALION
    if fields.has("sampleChat") or isinstance(fields.get("persona"), dict):
        return Kind.AGNAI
    if fields.has("context") and fields.has("greeting"):
        return Kind.TEXTGEN
    if any(_describes_a_character(layer) for layer in (fields, data)):
        return Kind.CARD
    return Kind.OTHER_JSON


def _describes_a_character(fields: Fields) -> bool:
    return fields.has("name") and fields.has(
        "description", "personality", "scenario", "mes_example"
    )


def _kind_of_list(items: list[Any]) -> Kind:
    first = Fields(*items[:1])
    if first.has("findRegex"):
        return Kind.REGEX
    if first.has("mes", "chat_metadata", "user_name"):
        return Kind.CHAT
    if first.has("key", "keys") and first.has("content"):
        return Kind.LOREBOOK
    return Kind.OTHER_JSON


def _kind_by_signature(data: bytes) -> Kind | None:
    kind = next((kind for signature, kind in _SIGNATURES if signature.match(data)), None)
    # A zip lists its members' names uncompressed, and RisuAI hides one behind a JPEG cover.
    if kind in (Kind.ARCHIVE, Kind.JPEG) and b"card.json" in data:
        return Kind.CHARX
    if kind is Kind.ARCHIVE and b"manifest.json" in data and b"characters/" in data:
        return Kind.BYAF
    return kind


def _opens_a_chat(first_line: str, filename: str) -> bool:
    return kind_of_json(parse_json(first_line.encode(errors="replace"), filename)) is Kind.CHAT
