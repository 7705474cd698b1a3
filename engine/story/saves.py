"""Saves: names for turns, shared by all the branches of a chat."""

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from engine.names import name_key
from engine.store.database import Tx
from engine.story.ids import ChatId, NodeId, PlayerId
from engine.story.tables import nodes, saves


@dataclass(frozen=True, slots=True)
class Save:
    id: int
    name: str
    node_id: NodeId
    turn_number: int
    saved_by: PlayerId
    created_at: float


async def saves_of(tx: Tx, chat_id: ChatId, *, among: Collection[int] | None = None) -> list[Save]:
    """Newest first. `among` are the ids of those that are wanted, if not all are."""
    query = sa.select(saves, nodes.c.turn_number).join_from(saves, nodes)
    if among is not None:
        query = query.where(saves.c.id.in_(among))
    return await tx.all(Save, query.where(saves.c.chat_id == chat_id).order_by(saves.c.id.desc()))


async def put_save(tx: Tx, chat_id: ChatId, name: str, node_id: NodeId, by: PlayerId) -> None:
    key = {"chat_id": chat_id, "name_key": name_key(name)}
    await tx.run(saves.delete().filter_by(**key))
    await tx.insert(saves, **key, name=name, node_id=node_id, saved_by=by, created_at=tx.now)
