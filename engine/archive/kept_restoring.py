"""Gives an imported chat its pins and summaries, and has it forget what the original had."""

from collections.abc import Sequence

from engine.archive.cast_restoring import Troupe
from engine.archive.kept import Forgetting, Kept, Summaries
from engine.archive.world import Step, World
from engine.memory.pin_tables import pins
from engine.memory.summaries import WANTED
from engine.memory.summary_tables import summaries
from engine.store.database import Tx
from engine.story import tree
from engine.story.carried import carried_at
from engine.story.ids import ChatId, InputId, NodeId
from engine.story.tables import carried, inputs, reply_parts, tombstones, turns
from engine.story.tombstones import add_retellings


async def restore_kept(
    tx: Tx,
    chat_id: ChatId,
    world: World,
    troupe: Troupe,
    ids: Sequence[NodeId],
    input_ids: Sequence[InputId],
) -> None:
    """`ids` are those of the world's steps, and `input_ids` of its messages."""
    for step, node_id in zip(world.steps, ids, strict=True):
        await _strike_reply(tx, step, node_id)
        if step.pin:
            pin = step.pin.model_dump(exclude={"at"})
            await tx.insert(pins, chat_id=chat_id, node_id=node_id, created_at=step.pin.at, **pin)
    for said, input_id in zip(world.messages, input_ids, strict=True):
        if said.known is not None:
            await tx.update(inputs, input_id, known=said.known, struck=said.struck or [])
    kept = world.kept or Kept()
    for one in kept.forgotten:
        await _forget(tx, chat_id, one, input_ids)
    await _summarise(tx, chat_id, kept.summaries, troupe, list(world.steps), ids)


async def _strike_reply(tx: Tx, step: Step, node_id: NodeId) -> None:
    for position, part in enumerate(step.reply):
        if part.known is not None:
            its = reply_parts.update().filter_by(node_id=node_id, position=position)
            await tx.run(its.values(known=part.known, known_stored=part.known_stored))
    if step.known_options is not None:
        await tx.run(
            turns.update().filter_by(node_id=node_id).values(known_options=step.known_options)
        )


async def _forget(tx: Tx, chat_id: ChatId, one: Forgetting, input_ids: Sequence[InputId]) -> None:
    tombstone_id = await tx.insert(
        tombstones,
        chat_id=chat_id,
        created_at=one.at,
        last_input_id=input_ids[one.after_message - 1] if one.after_message else 0,
        marks=one.marks.model_dump(),
    )
    await add_retellings(tx, ((tombstone_id, input_ids[number - 1]) for number in one.retold_in))


async def _summarise(
    tx: Tx,
    chat_id: ChatId,
    kept: Summaries,
    troupe: Troupe,
    steps: Sequence[Step],
    ids: Sequence[NodeId],
) -> None:
    depths = [depth for depth, step in enumerate(steps) if step.turn is not None]
    rows = [
        one.model_dump(include={"first_turn", "last_turn", "text", "story"})
        | {"chat_id": chat_id, "node_id": ids[depths[one.last_turn]], "created_at": one.written_at}
        | {"first_depth": depths[one.first_read], "last_depth": depths[one.last_turn]}
        | {"audience": troupe.audience(steps[depths[one.last_turn]])}
        | {"own_stories": troupe.keyed(one.own_stories or {}) or None}
        for one in kept.summaries
    ]
    await tx.insert_many(summaries, rows)
    if kept.summarise_through:
        last = await tree.get_node(tx, ids[depths[-1]])
        values = await carried_at(tx, last) | {WANTED: kept.summarise_through}
        row_id = await tx.insert(carried, chat_id=chat_id, contents=values)
        await tx.run(turns.update().filter_by(node_id=last.id).values(carried_id=row_id))
