"""Boundaries, and the settlements that attach to them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import sqlalchemy as sa

from engine.settlement.tables import SpanKind, boundaries, settlements
from engine.store.database import Row, Tx, record
from engine.story.ids import BranchId, ChatId, NodeId, PlayerId
from engine.story.tables import nodes
from engine.story.tree import Node


@dataclass(frozen=True, slots=True)
class Boundary:
    node: Node
    branch_id: BranchId
    closed_by: PlayerId | None
    """None for the clock."""
    settlement_id: int | None
    """None until it is settled, and while a withdrawn settlement is written again."""
    whole: bool
    rewrite: bool
    edition: int
    bad_answers: int
    errors: list[str]
    """Why attempts to settle it failed, the latest last."""
    kind: SpanKind = "day"


@dataclass(frozen=True, slots=True)
class Settlement:
    id: int
    node_id: NodeId
    record: dict[str, Any]
    withdrawn: bool
    created_at: float


_OWN = [field.name for field in fields(Boundary)][1:]
# A node has a kind too.
_COLUMNS = [boundaries.c[name].label(f"own_{name}") for name in _OWN]
_SELECT = sa.select(nodes, *_COLUMNS).join_from(boundaries, nodes)
_AT_NODE = _SELECT.where(boundaries.c.node_id == sa.bindparam("node_id"))
_SETTLEMENTS = settlements.select().where(settlements.c.id.in_(sa.bindparam("ids")))


async def add_boundary(
    tx: Tx,
    node: Node,
    branch_id: BranchId,
    closed_by: PlayerId | None,
    *,
    after: Boundary | None,
    kind: SpanKind = "day",
) -> None:
    await tx.insert(
        boundaries,
        node_id=node.id,
        chat_id=node.chat_id,
        branch_id=branch_id,
        closed_by=closed_by,
        edition=after.edition if after else 0,
        kind=kind,
    )


async def get_boundary(tx: Tx, node_id: NodeId | None) -> Boundary | None:
    row = node_id and await tx.row(_AT_NODE, node_id=node_id)
    return _boundary(row) if row else None


async def boundaries_of(
    tx: Tx, chat_id: ChatId, *, kind: SpanKind = "day", whole: bool | None = None
) -> list[Boundary]:
    """Those of every line, each after its ancestors."""
    query = _SELECT.where(boundaries.c.chat_id == chat_id, boundaries.c.kind == kind)
    query = query if whole is None else query.where(boundaries.c.whole == whole)
    return [_boundary(row) for row in await tx.rows(query.order_by(nodes.c.depth))]


async def change(tx: Tx, node_ids: Iterable[NodeId], **values: object) -> None:
    await tx.run(boundaries.update().where(boundaries.c.node_id.in_(list(node_ids))).values(values))


async def unsettle(tx: Tx, node_ids: Iterable[NodeId]) -> None:
    """Have what derives from these settlements made again. An attempt under way is discarded."""
    await change(tx, node_ids, whole=False, bad_answers=0, edition=boundaries.c.edition + 1)


async def withdraw(tx: Tx, node_ids: list[NodeId]) -> None:
    """Hide all that was ever written at these boundaries."""
    written = settlements.update().where(settlements.c.node_id.in_(node_ids))
    await tx.run(written.values(withdrawn=True))
    await change(tx, node_ids, settlement_id=None)


async def add_settlement(tx: Tx, node_id: NodeId, written: Mapping[str, Any]) -> None:
    """It takes the place of the boundary's last, which stays on record."""
    added = await tx.insert(settlements, node_id=node_id, record=written, created_at=tx.now)
    await change(tx, [node_id], settlement_id=added)


async def current_records(tx: Tx, found: Iterable[Boundary]) -> dict[NodeId, dict[str, Any]]:
    ids = [boundary.settlement_id for boundary in found if boundary.settlement_id]
    rows = await tx.rows(_SETTLEMENTS, ids=ids) if ids else []
    return {row.node_id: row.record for row in rows}


async def settlements_at(tx: Tx, node_id: NodeId) -> list[Settlement]:
    """Oldest first."""
    query = settlements.select().where(settlements.c.node_id == node_id)
    return await tx.all(Settlement, query.order_by(settlements.c.id))


def _boundary(row: Row) -> Boundary:
    return Boundary(record(Node, row), **{name: getattr(row, f"own_{name}") for name in _OWN})
