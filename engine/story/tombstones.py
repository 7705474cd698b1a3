"""What a chat has forgotten, and the inputs in which players have since told it afresh."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story.ids import ChatId, InputId
from engine.story.tables import inputs, lineage, nodes, retellings, tombstones, turn_inputs
from engine.story.tree import Node

_OF_CHAT = tombstones.select().filter_by(chat_id=sa.bindparam("chat_id")).order_by(tombstones.c.id)
_ABOVE = sa.exists().where(
    lineage.c.segment_id == sa.bindparam("line_id"),
    lineage.c.ancestor_id == nodes.c.segment_id,
    lineage.c.last_depth >= nodes.c.depth,
    nodes.c.depth < sa.bindparam("depth"),
)
_RETOLD = (
    sa.select(tombstones.c.id, sa.func.coalesce(inputs.c.known, inputs.c.text))
    .join_from(tombstones, retellings)
    .join(inputs)
    .join(turn_inputs)
    .join(nodes, nodes.c.id == turn_inputs.c.node_id)
    .where(tombstones.c.chat_id == sa.bindparam("chat_id"))
    .where((nodes.c.id == sa.bindparam("head_id")) | _ABOVE)
    .order_by(inputs.c.id)
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Tombstone:
    """Stands for whatever mentions the words, or restates one of the sentences."""

    words: str = ""
    sentences: tuple[str, ...] = ()
    instead: str = ""
    """The correction that took its place."""
    names: tuple[str, ...] = ()
    """These are all through the story, so sharing them restates nothing."""
    id: int = 0
    last_input_id: int = 0
    """Only a later input can tell it afresh."""


async def add_tombstone(tx: Tx, chat_id: ChatId, tombstone: Tombstone) -> None:
    values = asdict(tombstone)
    del values["id"]
    values["last_input_id"] = await tx.value(sa.select(sa.func.max(inputs.c.id))) or 0
    await tx.insert(tombstones, chat_id=chat_id, created_at=tx.now, **values)


async def tombstones_of(tx: Tx, chat_id: ChatId) -> list[Tombstone]:
    return [
        Tombstone(
            words=row.words,
            sentences=tuple(row.sentences),
            instead=row.instead,
            names=tuple(row.names),
            id=row.id,
            last_input_id=row.last_input_id,
        )
        for row in await tx.rows(_OF_CHAT, chat_id=chat_id)
    ]


async def add_retellings(tx: Tx, retold: Iterable[tuple[int, InputId]]) -> None:
    for tombstone_id, input_id in retold:
        await tx.insert_new(retellings, tombstone_id=tombstone_id, input_id=input_id)


async def retellings_at(tx: Tx, head: Node) -> dict[int, tuple[str, ...]]:
    """By tombstone, the present text of those that were played on the head's line."""
    line = {"head_id": head.id, "line_id": head.line_id, "depth": head.depth}
    found: dict[int, tuple[str, ...]] = {}
    for tombstone_id, text in await tx.rows(_RETOLD, chat_id=head.chat_id, **line):
        found[tombstone_id] = (*found.get(tombstone_id, ()), text)
    return found
