"""Writing a card as V3, in JSON or PNG, with every field that it came with."""

from typing import Any

from engine.cards.assets import DEFAULT_URI, assets_of, embedded_path, icon_of
from engine.cards.card import Card, card_fields, written_name
from engine.cards.dialects import SPEC
from engine.cards.picture import as_png, plain_picture
from engine.cards.png import join_png
from engine.file_fields import Fields, without
from engine.files import json_bytes
from engine.locales import tr
from engine.lore.book import Lorebook
from engine.lore.writer import as_character_book

_V1_TEXTS = ("name", "description", "personality", "scenario", "first_mes", "mes_example")
_V2_TEXTS = ("system_prompt", "post_history_instructions", "creator", "character_version")
_LISTS = ("alternate_greetings", "group_only_greetings")
_OPTIONAL = (
    "nickname",
    "assets",
    "source",
    "creator_notes_multilingual",
    "creation_date",
    "modification_date",
)


def as_v3(card: Card, book: Lorebook | None) -> dict[str, Any]:
    """`book` is the card's lorebook as it is now, and takes the place of the one in its file."""
    fields = card_fields(card.raw)
    written: dict[str, Any] = {name: _text(fields, name) for name in (*_V1_TEXTS, *_V2_TEXTS)}
    written |= {name: _texts(fields.get(name), fields.texts(name)) for name in _LISTS}
    written |= {name: fields.get(name) for name in _OPTIONAL if fields.get(name) is not None}
    written |= {
        "creator_notes": _text(fields, "creator_notes", "creatorcomment"),
        "tags": _texts(fields.get("tags"), card.tags),
        "extensions": card.extensions,
    }
    if not written_name(card.raw) or not Fields(written).text("name"):
        written["name"] = card.name
    if embedded_path(icon := icon_of(card.raw)):
        # It was in the CHARX, and is now the picture that the card is inside.
        moved = without(icon, "uri", "ext") | {"uri": DEFAULT_URI, "ext": "png"}
        written["assets"] = [moved if one is icon else one for one in assets_of(card.raw)]
    if book and (book.entries or card.book):
        written["character_book"] = as_character_book(book)
    elif isinstance(empty := fields.get("character_book"), dict) and not card.book:
        written["character_book"] = empty
    own = Fields(card.raw).mapping("data")
    data = written | without(own, *written, "character_book")
    # What a flat card had moves under `data`. Beside `data`, such fields are copies for old apps.
    top = without(card.raw, *SPEC, "character_book", *(["data"] if own else written))
    return top | SPEC | {"data": data}


def card_json(card: Card, book: Lorebook | None) -> bytes:
    return json_bytes(as_v3(card, book), indent=2)


def card_png(card: Card, book: Lorebook | None, image: bytes | None) -> bytes:
    """With the card twice: as V3, and as V2 and V1 for the apps that know only `chara`."""
    v3 = as_v3(card, book)
    v1 = {name: v3["data"][name] for name in _V1_TEXTS}
    v2 = v3 | v1 | {"spec": "chara_card_v2", "spec_version": "2.0"}
    chunks = {b"chara": json_bytes(v2), b"ccv3": json_bytes(v3)}
    return join_png(export_picture(card, image), chunks)


def export_picture(card: Card, image: bytes | None) -> bytes:
    return as_png(image) if image else plain_picture(card.name)


def may_be_export(card: Card) -> bool:
    """A quick test, which every card that was written here passes."""
    return card.raw.get("spec") == SPEC["spec"] and Fields(card.raw.get("data")).has(*_LISTS)


def export_notes(card: Card) -> list[str]:
    icon = icon_of(card.raw)
    if any(embedded_path(one) for one in assets_of(card.raw) if one is not icon):
        return [tr("It still lists the assets that were in its CHARX, but does not hold them.")]
    return []


def _text(fields: Fields, *names: str) -> Any:
    """A text to the letter. Another value becomes the text that it was read as, if it was."""
    value = fields.get(*names)
    return value if isinstance(value, str) else fields.text(*names) or value or ""


def _texts(value: object, read: tuple[str, ...]) -> Any:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return value
    return list(read) or value or []
