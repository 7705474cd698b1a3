"""Changing some of a stored card's fields, as a new revision that keeps all the rest."""

import json
from collections.abc import Mapping
from typing import Any

from engine.cards import library
from engine.cards.card import Card, card_fields, parse_card
from engine.cards.library import StoredCard
from engine.cards.tables import cards
from engine.errors import PlayError, Stale
from engine.file_fields import Fields, plain_name, without
from engine.locales import tr
from engine.names import checked_name
from engine.store.database import Tx

Value = str | tuple[str, ...]

TEXT_FIELDS = (
    *("name", "nickname", "description", "personality", "scenario", "first_mes", "mes_example"),
    *("system_prompt", "post_history_instructions", "depth_prompt"),
    *("creator", "creator_notes", "character_version"),
)
"""As the format names them. `depth_prompt` is the text of the character's note."""
LIST_FIELDS = ("alternate_greetings", "tags")

_OLD_NAMES = {"creator_notes": ("creatorcomment",)}


def fields_of(card: Card) -> dict[str, Value]:
    """The present value of each field that can be changed."""
    fields = card_fields(card.raw)
    texts: dict[str, Value] = {name: fields.text(name) for name in TEXT_FIELDS}
    return texts | {
        "name": card.name,
        "depth_prompt": card.depth_prompt,
        "creator_notes": card.creator_notes,
        "alternate_greetings": fields.texts("alternate_greetings"),
        "tags": card.tags,
    }


def revised(card: Card, changes: Mapping[str, Value]) -> Card:
    """The card with these fields changed, wherever its file has them. Nothing is stored."""
    raw = card.raw
    for name, value in changes.items():
        if name not in (TEXT_FIELDS if isinstance(value, str) else LIST_FIELDS):
            raise ValueError(f"A card has no such field to change: {name}")
        if name == "depth_prompt":
            raw = _with_field(raw, "extensions", _with_note(card.extensions, str(value)))
        elif name == "name":
            raw = _with_field(raw, name, checked_name(str(value), of="card"))
        else:
            raw = _with_field(raw, name, value if isinstance(value, str) else list(value))
    return parse_card(raw, fallback_name=card.name)


async def revise_card(
    tx: Tx, card_id: int, changes: Mapping[str, Value], *, since: int
) -> StoredCard:
    """Raises `Stale` unless the card is still at the revision `since`.

    Its picture and lorebook are untouched. Changes that change nothing make no revision.
    """
    # Writing the row holds it, so of two who revise at once the second is stale.
    held = cards.update().filter_by(id=card_id, revision=since, removed=False)
    if not await tx.run(held.values(revision=since)):
        raise Stale(
            tr(
                "The card has been changed or removed since this was written, so nothing was saved."
            ),
            remedy=tr("Make the change again."),
        )
    stored = await library.get_card(tx, card_id)
    old = parse_card(json.loads(await library.card_text(tx, stored)), fallback_name=stored.name)
    new = revised(old, changes)
    if fields_of(new) == fields_of(old):
        return stored
    if (other := await library.namesake(tx, stored.server_id, new)) and other.id != card_id:
        raise PlayError(
            tr("Another card is called “{name}”.", name=other.name),
            remedy=tr("Choose another name."),
        )
    await library.add_revision(tx, card_id, since + 1, new)
    return await library.get_card(tx, card_id)


def _with_field(raw: dict[str, Any], name: str, value: object) -> dict[str, Any]:
    """Beside `data` a field is a copy for old apps, which is kept in step."""
    names = (name, *_OLD_NAMES.get(name, ()))
    holder = next((key for key in raw if plain_name(key) == "data"), None)
    if holder is None or not isinstance(raw[holder], dict):
        return without(raw, *names) | {name: value}
    spellings = set(map(plain_name, names))
    copies = {key: value for key in raw if plain_name(key) in spellings}
    return raw | copies | {holder: without(raw[holder], *names) | {name: value}}


def _with_note(extensions: dict[str, Any], text: str) -> dict[str, Any]:
    note = Fields(extensions).get("depth_prompt")
    settings = without(note, "prompt") if isinstance(note, dict) else {}
    return without(extensions, "depth_prompt") | {"depth_prompt": settings | {"prompt": text}}
