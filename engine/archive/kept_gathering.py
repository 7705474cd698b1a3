"""Reads a line's pins and summaries, and what its chat has forgotten, out of the database."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from engine.archive.cast_gathering import CastIds
from engine.archive.kept import MAX_RETELLINGS, Forgetting, Kept, Marks, Summaries, Summary
from engine.archive.world import Message, Pinned, Step, World
from engine.memory.pin_tables import pins
from engine.memory.summaries import WANTED
from engine.memory.summary_tables import summaries
from engine.store.database import Database, Tx
from engine.story import branches, tables, tree
from engine.story.branches import Branch
from engine.story.carried import carried_at
from engine.story.ids import ChatId, InputId
from engine.story.tables import inputs, nodes, reply_parts, retellings, tombstones, turns
from engine.story.tree import Node


async def add_kept(
    db: Database, branch: Branch, world: World, messages: Mapping[InputId, Message], ids: CastIds
) -> None:
    """`messages` are the world's, in order. It has no `kept` if an earlier format can hold it."""
    steps = list(world.steps)
    async with db.read() as tx:
        await branches.check_exists(tx, branch)
        head = await tree.get_node(tx, branch.head_id)
        await _pin(tx, head, steps)
        struck = await _strike_messages(tx, head.chat_id, messages)
        struck += await _strike_replies(tx, head, steps)
        forgotten = await _forgotten(tx, head.chat_id, list(messages))
        kept = Kept(await _summaries(tx, head, steps, ids), forgotten)
    is_later = world.is_shared or world.canons or world.is_written_up
    if struck or is_later or kept != Kept() or any(step.may_be_pinned for step in steps):
        world.kept = kept


async def _pin(tx: Tx, head: Node, steps: Sequence[Step]) -> None:
    first_take = sa.func.coalesce(nodes.c.take_of, nodes.c.id)
    query = sa.select(nodes.c.depth, pins).join_from(nodes, pins, pins.c.node_id == first_take)
    for row in await tx.rows(query.where(nodes.c.id.in_(tree.line_ids(head)))):
        pin = Pinned(player_id=row.player_id, name=row.name, text=row.text, at=row.created_at)
        steps[row.depth].pin = pin


async def _strike_messages(tx: Tx, chat_id: ChatId, messages: Mapping[InputId, Message]) -> int:
    query = sa.select(*inputs.c["id", "known", "struck"]).join(tables.branches)
    query = query.where(tables.branches.c.chat_id == chat_id, inputs.c.known.is_not(None))
    rows = [row for row in await tx.rows(query) if row.id in messages]
    for row in rows:
        messages[row.id].known, messages[row.id].struck = row.known, row.struck
    return len(rows)


async def _strike_replies(tx: Tx, head: Node, steps: Sequence[Step]) -> int:
    line = sa.select(nodes.c.depth).where(nodes.c.id.in_(tree.line_ids(head)))
    parts = await tx.rows(
        line.add_columns(*reply_parts.c["position", "known", "known_stored"])
        .join_from(nodes, reply_parts)
        .where(reply_parts.c.known.is_not(None))
    )
    for row in parts:
        part = steps[row.depth].reply[row.position]
        part.known, part.known_stored = row.known, row.known_stored
    offered = await tx.rows(
        line.add_columns(turns.c.known_options)
        .join_from(nodes, turns)
        .where(turns.c.known_options.is_not(None))
    )
    for row in offered:
        steps[row.depth].known_options = row.known_options
    return len(parts) + len(offered)


async def _summaries(tx: Tx, head: Node, steps: Sequence[Step], ids: CastIds) -> Summaries:
    query = summaries.select().where(summaries.c.node_id.in_(tree.line_ids(head)))
    found = []
    for row in await tx.rows(query.order_by(summaries.c.last_depth)):
        read_from = steps[row.first_depth].turn
        found.append(
            Summary(
                first_turn=row.first_turn,
                last_turn=row.last_turn,
                read_from_turn=None if read_from == row.first_turn else read_from,
                written_at=row.created_at,
                text=row.text,
                story=row.story,
                own_stories=ids.keyed(row.own_stories or {}) or None,
            )
        )
    wanted = (await carried_at(tx, head)).get(WANTED, 0)
    return Summaries(summarise_through=wanted, summaries=found)


async def _forgotten(tx: Tx, chat_id: ChatId, ids: Sequence[InputId]) -> list[Forgetting]:
    numbers = {input_id: number for number, input_id in enumerate(ids, start=1)}
    of_chat = tombstones.c.chat_id == chat_id
    retold = defaultdict(list)
    for row in await tx.rows(retellings.select().join(tombstones).where(of_chat)):
        if row.input_id in numbers:
            retold[row.tombstone_id].append(numbers[row.input_id])
    return [
        Forgetting(
            at=row.created_at,
            marks=Marks.model_validate(row.marks),
            after_message=next((numbers[i] for i in reversed(ids) if i <= row.last_input_id), 0),
            retold_in=sorted(retold[row.id])[:MAX_RETELLINGS],
        )
        for row in await tx.rows(tombstones.select().where(of_chat).order_by(tombstones.c.id))
    ]
