"""Gives an imported chat its preset, scripts and variables, and changes no other chat."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from engine.archive.cast_restoring import Troupe
from engine.archive.shelf import alike
from engine.archive.tavern import Handed, Tavern, Values
from engine.files import quoted
from engine.lore.notes import some
from engine.names import unused_name
from engine.store.database import Tx
from engine.story.chats import Chat
from engine.story.ids import ChatId, ServerId
from engine.story.own_values import OWN_VALUES
from engine.story.tables import carried
from engine.story.witness import GAPS
from engine.tavern import library
from engine.tavern.library import StoredPreset
from engine.tavern.preset import Preset
from engine.tavern.scripts import parse_scripts


async def equip(tx: Tx, chat: Chat, tavern: Tavern | None) -> list[str]:
    """Returns what the importer should know of it."""
    notes: list[str] = []
    theirs = await library.scripts_of(tx, chat.server_id)
    brought = tavern.scripts if tavern else []
    if tavern:
        # Those that the server runs already, and in this order, stay its admins' to remove.
        known = [one.raw for one in theirs if one.raw in brought] == brought
        chosen: dict[str, Any] = {"own_scripts": [] if known else brought}
        if tavern.preset:
            stored = await _shelve(tx, chat.server_id, tavern.preset, notes)
            chosen["preset_id"] = stored.id
        await library.put_chat_options(tx, chat.id, tavern.options.model_copy(update=chosen))
        if not known:
            names = some(script.name for script in parse_scripts(brought))
            notes.append(
                f"Its regex scripts belong to this chat alone, and run in no other: {names}."
                " `/chat preset set scripts` switches a chat's scripts on and off."
            )
    others = [one.name for one in theirs if one.raw not in brought]
    if others and (tavern is None or tavern.options.scripts):
        notes.append(f"This server's regex scripts will run in it too: {some(others)}.")
    return notes


async def _shelve(tx: Tx, server_id: ServerId, preset: Preset, notes: list[str]) -> StoredPreset:
    """One that the library already has is used as it is."""
    known = await library.presets_of(tx, server_id)
    for stored in sorted(known, key=lambda one: one.name != preset.name):
        same_name = alike(stored.name, preset.name)
        if same_name and (await library.get_preset(tx, stored.id)).raw == preset.raw:
            break
    else:
        name = unused_name(preset.name, (one.name for one in known))
        stored = await library.put_preset(tx, server_id, replace(preset, name=name))
        if name == preset.name:
            notes.append(f"Its preset, {quoted(name)}, is now in the library.")
    if stored.name != preset.name:
        notes.append(
            f"Its preset is {quoted(stored.name)} in the library, and no other preset there was"
            " changed."
        )
    return stored


async def add_handed(
    tx: Tx, chat_id: ChatId, troupe: Troupe, handed: Sequence[Handed], derived: Iterable[Values]
) -> list[int | None]:
    """For each turn, as `derived` is, the row that holds that and what else the turn hands on."""
    by_turn = {turn: list(lines) for turn, lines in groupby(handed, lambda one: one.turn)}
    values: dict[str | None, Values] = defaultdict(dict)
    last: Values = {}
    ids, row_id = [], None
    for turn, own in enumerate(derived):
        if turn in by_turn or own != last:
            for line in by_turn.get(turn, ()):
                values[line.of] = line.applied(values[line.of])
            of_cards = troupe.keyed({of: its for of, its in values.items() if of and its})
            gaps, last = own.get(GAPS, {}), own
            copies = {gaps[card]: its for card, its in of_cards.items() if gaps.get(card)}
            whole = values[None] | own | ({OWN_VALUES: copies} if copies else {})
            row_id = await tx.insert(carried, chat_id=chat_id, contents=whole) if whole else None
        ids.append(row_id)
    return ids
