"""Telling what a file is from its content, and what to say when it is the wrong thing."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from itertools import islice
from typing import Any

from engine.errors import BadFile
from engine.file_fields import Fields
from engine.file_yaml import BadYaml, from_yaml
from engine.files import MAX_UNPACKED_BYTES, check_size, parse_json, quoted
from engine.locales import sentences, tr, tr_later
from engine.zips import Member, open_zip

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"

_CARD = tr_later("Load it with `/card load`; its own lorebook comes with it.")
_IMPORT = tr_later("Load it with `/admin import`.")
_CHOOSE = tr_later(
    "Choose a character card, lorebook, Chat Completion preset, regex script or chat."
)
_ORIGINAL = tr_later(
    "Download the card's original PNG or JSON: converting a picture drops the character."
)
_TEXT_COMPLETION = tr_later(
    "Greenroom uses Chat Completion, so only Chat Completion presets apply."
)
_LOOKS = tr_later("It changes how SillyTavern looks, and has no use here.")
_SCRIPTS = tr_later("Scripts are never run here.")


class Kind(Enum):
    """What a file can be: a description, and advice for someone who brought it by mistake."""

    CARD = tr_later("a character card"), _CARD
    PNG = (
        tr_later("a PNG picture"),
        tr_later("If it is a character card, load it with `/card load`."),
    )
    CHARX = tr_later("a CHARX card"), _CARD
    BYAF = tr_later("a Backyard (BYAF) card"), _CARD
    PYGMALION = tr_later("a Pygmalion card"), _CARD
    AGNAI = tr_later("an Agnai card"), _CARD
    TEXTGEN = tr_later("a text-generation-webui card"), _CARD
    YAML = tr_later("a YAML card"), _CARD
    LOREBOOK = tr_later("a lorebook"), tr_later("Load it with `/lore load`.")
    PRESET = tr_later("a preset"), _IMPORT
    REGEX = tr_later("a regex script"), _IMPORT
    CHAT = tr_later("a chat log"), _IMPORT
    ARCHIVE = tr_later("an archive"), _IMPORT
    SETTINGS = (
        tr_later("SillyTavern's settings"),
        tr_later("`/admin import` takes its personas, with its folder."),
    )
    PERSONAS = tr_later("a backup of SillyTavern's personas"), _IMPORT
    TEXT_PRESET = tr_later("a Text Completion preset"), _TEXT_COMPLETION
    INSTRUCT = tr_later("an instruct template"), _TEXT_COMPLETION
    CONTEXT = tr_later("a context template"), _TEXT_COMPLETION
    SYSTEM_PROMPT = tr_later("a Text Completion system prompt"), _TEXT_COMPLETION
    FORMATTING = tr_later("a set of Advanced Formatting templates"), _TEXT_COMPLETION
    REASONING = (
        tr_later("a reasoning template"),
        tr_later("Greenroom finds a model's reasoning without one."),
    )
    THEME = tr_later("a SillyTavern theme"), _LOOKS
    LAYOUT = tr_later("a SillyTavern panel layout"), _LOOKS
    TAGS = tr_later("a backup of SillyTavern's tags"), _LOOKS
    QUICK_REPLIES = tr_later("a set of quick replies"), _SCRIPTS
    HELPER_SCRIPT = tr_later("a Tavern Helper script"), _SCRIPTS
    RISU_MODULE = (
        tr_later("a RisuAI module"),
        tr_later("Export its lorebook and its regex scripts from RisuAI."),
    )
    GROUP = (
        tr_later("a SillyTavern group"),
        tr_later("Groups are not read. Load each member's card."),
    )
    JPEG = tr_later("a JPEG picture"), _ORIGINAL
    WEBP = tr_later("a WebP picture"), _ORIGINAL
    GIF = tr_later("a GIF picture"), _ORIGINAL
    OTHER_ARCHIVE = (
        tr_later("an archive other than a zip"),
        tr_later("Unpack it, or make a zip of its files."),
    )
    WEB_PAGE = (
        tr_later("a web page"),
        tr_later("Use the site's download button instead of saving the page."),
    )
    EMPTY = tr_later("an empty file"), tr_later("Download or export it again.")
    OTHER_JSON = tr_later("some other kind of JSON"), _CHOOSE

    def __init__(self, description: str, advice: str) -> None:
        self._description = description
        self._advice = advice

    @property
    def description(self) -> str:
        return tr(self._description)

    @property
    def advice(self) -> str:
        return tr(self._advice)


# What `read_card` takes. Whether a PNG holds a card is known only once it is read.
CARD_KINDS = frozenset(
    {
        Kind.CARD,
        Kind.PNG,
        Kind.CHARX,
        Kind.BYAF,
        Kind.PYGMALION,
        Kind.AGNAI,
        Kind.TEXTGEN,
        Kind.YAML,
    }
)

_SIGNATURES = (
    (re.compile(re.escape(PNG_SIGNATURE)), Kind.PNG),
    (re.compile(rb"\xff\xd8\xff"), Kind.JPEG),
    (re.compile(rb"RIFF....WEBP", re.DOTALL), Kind.WEBP),
    (re.compile(rb"GIF8[79]a"), Kind.GIF),
    (re.compile(rb"PK\x03\x04|PK\x05\x06"), Kind.ARCHIVE),
    (re.compile(rb"\x1f\x8b|Rar!|7z\xbc\xaf"), Kind.OTHER_ARCHIVE),
    (re.compile(rb"\s*+<(!doctype|html)", re.IGNORECASE), Kind.WEB_PAGE),
    (re.compile(rb"(\xef\xbb\xbf)?\s*+\Z"), Kind.EMPTY),
)
# SillyTavern's other files, each by fields that only it has, any one of which will do.
_TELLTALES = (
    (Kind.SETTINGS, ("power_user", "oai_settings", "extension_settings")),
    (Kind.PERSONAS, ("personas", "persona_descriptions")),
    (Kind.PRESET, ("prompts", "prompt_order", "openai_max_context", "chat_completion_source")),
    (Kind.INSTRUCT, ("input_sequence", "output_sequence")),
    (Kind.CONTEXT, ("story_string",)),
    (Kind.TEXT_PRESET, ("temp", "rep_pen", "tail_free_sampling", "repetition_penalty_range")),
    (Kind.FORMATTING, ("instruct", "sysprompt")),
    (Kind.THEME, ("main_text_color", "blur_strength")),
    (Kind.LAYOUT, ("movingUIState",)),
    (Kind.TAGS, ("tag_map",)),
    (Kind.QUICK_REPLIES, ("qrList", "quickReplySlots")),
    (Kind.GROUP, ("activation_strategy", "disabled_members", "allow_self_responses")),
)
_CHAT_FIELDS = ("mes", "chat_metadata", "user_name")
_LIBRARY_FOLDERS = ("characters/", "worlds/", "chats/")
_LIBRARY_KINDS = CARD_KINDS | {Kind.LOREBOOK, Kind.PRESET, Kind.REGEX, Kind.CHAT}
_YAML_FIELD = re.compile(r"^['\"]?(name|char_name|context|greeting)['\"]? *:", re.I | re.M)
_LINE = re.compile(r"\S[^\r\n]*+")
_LINES_TRIED = 3
_NEIGHBOURS_TRIED = 4


@dataclass(frozen=True, slots=True)
class Identified:
    kind: Kind
    document: Any = None
    """The parsed content, where the file is one JSON or YAML document."""


def identify(data: bytes, filename: str) -> Identified:
    """Say what a file is. The name is only for messages."""
    check_size(len(data), filename)
    kind = next((kind for signature, kind in _SIGNATURES if signature.match(data)), None)
    # RisuAI puts a CHARX behind a JPEG cover, and a zip lists its members' names uncompressed.
    if kind is Kind.ARCHIVE or (kind is Kind.JPEG and b"card.json" in data):
        with open_zip(data, filename) as members:
            return Identified(kind_of_zip(members))
    return Identified(kind) if kind else _identify_text(data, filename)


def wrong_kind(kind: Kind, filename: str, *, wanted: str) -> BadFile:
    """The refusal for a file of `kind` where `wanted`, such as "a lorebook", was asked for."""
    return BadFile(
        tr(
            "{filename} is {description}, not {wanted}.",
            filename=quoted(filename),
            description=kind.description,
            wanted=wanted,
        ),
        remedy=kind.advice,
    )


def kind_of_zip(members: list[Member]) -> Kind:
    """CHARX or BYAF for a zip that is one card, and ARCHIVE for one that holds separate files."""
    paths = [member.path.lower() for member in members]
    in_library = any(path.startswith(_LIBRARY_FOLDERS) for path in paths)
    if "card.json" in paths and not in_library and not _has_neighbours(members):
        return Kind.CHARX
    if "manifest.json" in paths:
        with suppress(BadFile):
            data = members[paths.index("manifest.json")].read(MAX_UNPACKED_BYTES)
            if Fields(parse_json(data, "manifest.json")).has("characters"):
                return Kind.BYAF
        if any(path.endswith("/character.json") for path in paths):
            return Kind.BYAF
    return Kind.ARCHIVE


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
    if kind := next((kind for kind, names in _TELLTALES if fields.has(*names)), None):
        return kind
    if _is_script(fields) or label == "regex":
        return Kind.REGEX
    if label == "risumodule":
        return Kind.RISU_MODULE
    if fields.has("char_persona", "char_greeting", "world_scenario"):
        return Kind.PYGMALION
    if fields.has("sampleChat") or isinstance(fields.get("persona"), dict):
        return Kind.AGNAI
    if fields.has(*_CHAT_FIELDS):
        return Kind.CHAT
    if fields.has("temperature") or data.has("prompts"):
        return Kind.PRESET
    return _kind_by_common_fields(fields, data)


def _kind_by_common_fields(fields: Fields, data: Fields) -> Kind:
    """Fields such as `name` and `content` tell a kind only once all the others are ruled out."""
    if fields.has("char_name"):
        return Kind.PYGMALION
    if sum(map(fields.has, ("name", "context", "greeting"))) > 1:
        return Kind.TEXTGEN
    if _describes_a_character(fields) or _describes_a_character(data):
        return Kind.CARD
    if fields.has("name") and fields.has("content"):
        is_script = fields.has("buttons", "button", "info")
        return Kind.HELPER_SCRIPT if is_script else Kind.SYSTEM_PROMPT
    if fields.has("prefix") and fields.has("suffix"):
        return Kind.REASONING
    return Kind.OTHER_JSON


def _describes_a_character(fields: Fields) -> bool:
    return fields.has("name") and fields.has(
        "description", "personality", "scenario", "mes_example"
    )


def _kind_of_list(items: list[Any]) -> Kind:
    first = Fields(*items[:1])
    if _is_script(first):
        return Kind.REGEX
    if first.has(*_CHAT_FIELDS):
        return Kind.CHAT
    if first.has("key", "keys", "keywords") and first.has("content", "entry", "text"):
        return Kind.LOREBOOK
    return Kind.OTHER_JSON


def _is_script(fields: Fields) -> bool:
    return fields.has("findRegex") or (fields.has("in") and fields.has("out"))


def _identify_text(data: bytes, filename: str) -> Identified:
    if _is_chat(data, filename):
        return Identified(Kind.CHAT)
    check_size(len(data), filename, MAX_UNPACKED_BYTES)
    try:
        document = parse_json(data, filename)
    except BadFile as refusal:
        error = refusal.__cause__
        not_json = isinstance(error, json.JSONDecodeError) and not error.doc[: error.pos].strip()
        if isinstance(error, json.JSONDecodeError) and not_json and _YAML_FIELD.search(error.doc):
            return Identified(Kind.YAML, _parse_yaml(error.doc, filename))
        raise
    return Identified(kind_of_json(document), document)


def _is_chat(data: bytes, filename: str) -> bool:
    """Whether a line near the top is a chat's by itself. The rest is left to the chat's reader."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    lines = [line[0].rstrip() for line in islice(_LINE.finditer(text), _LINES_TRIED)]
    # One line is one document, and one that opens with a lone bracket is spread over many.
    if len(lines) < 2 or not lines[0].startswith("{") or lines[0] == "{":
        return False
    for line in lines:
        with suppress(BadFile):
            check_size(len(line), filename, MAX_UNPACKED_BYTES)
            if kind_of_json(parse_json(line.encode(), filename)) is Kind.CHAT:
                return True
    return False


def _parse_yaml(text: str, filename: str) -> Any:
    try:
        return from_yaml(text)
    except BadYaml as error:
        raise BadFile(
            sentences(quoted(filename), error.args[0]),
            remedy=tr("Fix that spot, or export the file again."),
        ) from error


def _has_neighbours(members: list[Member]) -> bool:
    """Whether files to import lie beside `card.json`, where a CHARX has only its app's own data."""
    beside = (one for one in members if "/" not in one.path and one.path.lower() != "card.json")
    texts = (one for one in beside if one.path.lower().endswith((".json", ".jsonl", ".lorebook")))
    for member in islice(texts, _NEIGHBOURS_TRIED):
        with suppress(BadFile):
            if _identify_text(member.read(), member.path).kind in _LIBRARY_KINDS:
                return True
    return False
