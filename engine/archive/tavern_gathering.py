"""Reads a chat's preset, scripts, options and variables out of the database."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from engine.archive.cast_gathering import CastIds
from engine.archive.tavern import Handed, Tavern, Values
from engine.archive.told import window_at
from engine.archive.world import World
from engine.files import parse_json
from engine.prompt.clean import split_options
from engine.store.database import Database
from engine.story import branches, chats, tables, tree
from engine.story.branches import Branch
from engine.story.own_values import OWN_VALUES
from engine.story.tables import carried, nodes
from engine.story.tree import Node
from engine.story.witness import GAPS
from engine.tavern.library import Kits
from engine.tavern.options import ChatOptions

_ROWS_AT_ONCE = 100


async def add_tavern(db: Database, branch: Branch, world: World, ids: CastIds) -> None:
    """A chat that uses none of it is left as format version 1 has it."""
    async with db.read() as tx:
        await branches.check_exists(tx, branch)
        chat = await chats.get_chat(tx, branch.chat_id)
        kit = await Kits().of_chat(tx, chat)
        head = await tree.get_node(tx, branch.head_id)
    options = kit.options
    if not options.scripts:
        kit = replace(kit, shared_scripts=())
    scripts = [script.raw for script in kit.loose_scripts]
    handed = await _handed(db, head, ids)
    if not (options != ChatOptions() or scripts or handed or _needs_more(world)):
        world.dossier = replace(world.dossier, order=())
        for part in (part for step in world.steps for part in step.reply):
            part.stored = None
        return
    portable: dict[str, object] = {
        "preset_id": None,
        "own_scripts": [],
        "seed": options.seed_for(chat.id),
    }
    world.tavern = Tavern(
        options=options.model_copy(update=portable),
        preset=kit.preset,
        scripts=scripts,
        handed=handed,
    )
    # In an ensemble each viewpoint has a prompt of its own, and opens a new one after an import.
    if not (kit.exact or world.cast):
        async with db.read() as tx:
            await branches.check_exists(tx, branch)
            window = await window_at(tx, head)
        window.memory_checksum = await asyncio.to_thread(lambda: world.memory_checksum)
        world.tavern.window = window


def _needs_more(world: World) -> bool:
    """A greeting's stored form that only adds its options says nothing that the step does not."""
    parts = [part for step in world.steps for part in step.reply]
    return (
        bool(world.dossier.linked or world.kept)
        or any(step.unread_from for step in world.steps)
        or any(said.stored is not None for step in world.steps for said in step.inputs)
        or any(said.stored is not None for said in world.unanswered)
        or any(not part.of_cast for part in parts)
        or any(
            split_options(part.stored)[0].strip() != part.text.strip()
            for part in parts
            if part.stored is not None
        )
    )


async def _handed(db: Database, head: Node, cast_ids: CastIds) -> list[Handed]:
    query = (
        sa.select(nodes.c.turn_number, tables.turns.c.carried_id)
        .join_from(nodes, tables.turns)
        .where(nodes.c.id.in_(tree.line_ids(head)))
        .order_by(nodes.c.depth)
    )
    async with db.read() as tx:
        rows = await tx.rows(query)
    ids = [None, *(row.carried_id for row in rows)]
    moves = [row for row, before in zip(rows, ids, strict=False) if row.carried_id != before]
    handed: list[Handed] = []
    values: dict[str | None, Values] = {}
    for start in range(0, len(moves), _ROWS_AT_ONCE):
        some = moves[start : start + _ROWS_AT_ONCE]
        # As text, so that they are parsed after the transaction.
        contents = sa.select(carried.c.id, sa.cast(carried.c.contents, sa.Text))
        async with db.read() as tx:
            found = await tx.rows(contents.where(carried.c.id.in_([row[1] for row in some])))
        texts = {row[0]: row[1] for row in found}
        held = [(row.turn_number, texts.get(row.carried_id, "{}")) for row in some]
        await asyncio.to_thread(_follow, handed, values, held, cast_ids)
    return handed


def _follow(
    handed: list[Handed],
    values: dict[str | None, Values],
    held: Sequence[tuple[int, str]],
    ids: CastIds,
) -> None:
    """`values` are the whole story's under None, and those of each of the cast under its id."""
    for turn, text in held:
        whole = parse_json(text.encode(), "")
        gaps = ids.keyed(whole.get(GAPS, {}))
        own = {of: whole.get(OWN_VALUES, {}).get(gaps.get(of), {}) for of in ids.by_card.values()}
        for of, now in ({None: whole} | own).items():
            if difference := Handed.between(turn, values.get(of, {}), now, of):
                handed.append(difference)
            values[of] = now
