"""What a file is and holds, and what of it will not work here, without loading it anywhere."""

from typing import Any

from engine.cards.card import card_fields
from engine.cards.reader import LoadedCard, read_card
from engine.file_fields import Fields
from engine.file_kinds import CARD_KINDS, Kind, identify, wrong_kind
from engine.files import stem
from engine.locales import tr
from engine.lore.reader import read_lorebook
from engine.tavern.chat_file import read_chat
from engine.tavern.preset import read_preset
from engine.tavern.scripts import parse_scripts, read_scripts, script_notes
from engine.world.opening import opening_faults
from engine.world.value_notes import lorebook_value_notes


def facts_of(data: bytes, filename: str) -> dict[str, Any]:
    """Its `kind`, `name`, counts and `notes`. Raises `BadFile` for what an import would refuse."""
    kind = identify(data, filename).kind
    if kind in CARD_KINDS:
        return _card_facts(read_card(data, filename))
    if kind is Kind.LOREBOOK:
        lore = read_lorebook(data, filename)
        notes = (*lore.notes, *lorebook_value_notes(lore.book))
        return _facts("lorebook", lore.book.name, {"entries": len(lore.book.entries)}, notes)
    if kind is Kind.PRESET:
        loaded = read_preset(data, filename)
        return _facts("preset", loaded.preset.name, loaded.preset.facts, loaded.notes)
    if kind is Kind.REGEX:
        found = read_scripts(data, filename)
        return _facts("regex", stem(filename), {"regex_scripts": len(found.scripts)}, found.notes)
    if kind is Kind.CHAT:
        chat = read_chat(data, filename)
        return _facts("chat", stem(filename), chat.counts, chat.notes)
    raise wrong_kind(kind, filename, wanted=tr("a card, lorebook, preset, regex script or chat"))


def notes_on_card(loaded: LoadedCard) -> tuple[str, ...]:
    """The reader's notes, and those on the card's scripts and its world. Call it in a thread."""
    scripts = parse_scripts(loaded.card.regex_scripts)
    return (*loaded.notes, *script_notes(scripts), *opening_faults(loaded.card))


def _card_facts(loaded: LoadedCard) -> dict[str, Any]:
    card = loaded.card
    facts: dict[str, Any] = {
        "alternate_greetings": len(card_fields(card.raw).texts("alternate_greetings")),
        "lore_entries": len(card.book.entries) if card.book else 0,
        "regex_scripts": len(card.regex_scripts),
    }
    backyard = Fields(Fields(card.extensions).get("backyard"))
    if isinstance(scenarios := backyard.get("scenarios"), list):
        facts["display_name"] = Fields(backyard.get("character")).text("displayName") or card.name
        facts["scenarios"] = len(scenarios)
    return _facts("card", card.name, facts, notes_on_card(loaded))


def _facts(kind: str, name: str, counts: dict[str, Any], notes: tuple[str, ...]) -> dict[str, Any]:
    return {"kind": kind, "name": name, **counts, "notes": notes}
