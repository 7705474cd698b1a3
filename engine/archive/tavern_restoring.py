"""Gives an imported chat its preset, scripts and variables, and changes no other chat."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from engine.archive.shelf import alike
from engine.archive.tavern import DAY_KINDS, Handed, Tavern, Values, Window
from engine.archive.tavern_gathering import day_mark, entry_names
from engine.files import quoted
from engine.lore.notes import some
from engine.names import unused_name
from engine.store.database import Tx
from engine.story import tree
from engine.story.chats import Chat
from engine.story.ids import ChatId, NodeId, ServerId
from engine.story.tables import carried, turn_calls
from engine.story.tree import Node
from engine.story.turns import Section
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
    tx: Tx, chat_id: ChatId, handed: Sequence[Handed], *, last_turn: int
) -> list[int | None]:
    """For each turn, the row that holds what it hands on."""
    by_turn = {one.turn: one for one in handed}
    values: Values = {}
    ids, row_id = [], None
    for turn in range(last_turn + 1):
        if turn in by_turn:
            values = by_turn[turn].applied(values)
            row_id = await tx.insert(carried, chat_id=chat_id, contents=values) if values else None
        ids.append(row_id)
    return ids


async def reopen(tx: Tx, head: Node, window: Window, turn_ids: Sequence[NodeId]) -> None:
    """Make the next request extend the exported chat's last. `turn_ids` are by turn number."""
    any_lore = any(told.kind == "lore" for told in window.told)
    names = await entry_names(tx, head.chat_id) if any_lore else {}
    entry_ids = {name: entry_id for entry_id, name in names.items()}
    mark, appended = await day_mark(tx, head), defaultdict(list)
    for told in window.told:
        key: str | None = mark + told.key if told.kind in DAY_KINDS else told.key
        if told.kind == "lore":
            key = entry_ids.get(told.key)
        if key is not None:
            appended[told.turn].append(asdict(Section(told.kind, key, told.text, told.order)))
    oldest = await tree.get_node(tx, turn_ids[window.history_from_turn])
    first = await tree.get_node(tx, turn_ids[window.told_from_turn])
    since = turn_calls.c.node_id.in_(tree.line_ids(head, from_depth=max(oldest.depth, first.depth)))
    prefix = {"history_from": oldest.depth, "sections_from": first.depth}
    await tx.run(turn_calls.update().where(since).values(prefix))
    for turn, sections in appended.items():
        await tx.run(
            turn_calls.update().filter_by(node_id=turn_ids[turn]).values(appended=sections)
        )
