"""Where a chat's saves lie in its tree, read from the index of ancestry and not from its turns.

It takes three queries, with a row for each save and for each real fork.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from engine.locales import tr_later
from engine.store.database import Tx
from engine.story.tables import lineage, nodes, saves, segments
from engine.story.tree import Node


@dataclass(frozen=True, slots=True)
class Point:
    """A node. One that has no segment yet stands in one of its own, with a negative number."""

    segment: int
    depth: int
    turn: int


@dataclass(frozen=True, slots=True)
class Stop:
    """A save, or with no `save_id`, where the place stands now."""

    save_id: int | None
    name: str
    point: Point
    day: int


@dataclass(frozen=True, slots=True)
class Survey:
    saves: tuple[Stop, ...]
    """Oldest first."""
    here: Stop
    sources: Mapping[int, Point]
    """The node that each segment grows from. The root's has none."""


_EARLIER = lineage.alias("earlier")
_LAST_SHARED = (
    sa.select(_EARLIER.c.last_depth)
    .where(_EARLIER.c.segment_id == segments.c.id, _EARLIER.c.ancestor_id != segments.c.id)
    .order_by(_EARLIER.c.last_depth.desc())
    .limit(1)
    .correlate(segments)
    .scalar_subquery()
)
_FIRST = nodes.alias("opener")
_SOURCES = (
    sa.select(_FIRST)
    .join_from(
        segments,
        _FIRST,
        (_FIRST.c.segment_id == segments.c.id) & (_FIRST.c.depth == _LAST_SHARED + 1),
    )
    .where(segments.c.chat_id == sa.bindparam("chat_id"))
)
_SAVES = (
    sa.select(nodes, saves.c.id.label("save_id"), saves.c.name)
    .join_from(saves, nodes)
    .where(saves.c.chat_id == sa.bindparam("chat_id"))
    .order_by(saves.c.id)
)
_HEAD = nodes.select().where(nodes.c.id == sa.bindparam("id"))


async def survey(tx: Tx, head: Node) -> Survey:
    saved = await tx.rows(_SAVES, chat_id=head.chat_id)
    (here,) = await tx.rows(_HEAD, id=head.id)
    # Last, so that it has the segments that another process may have started meanwhile.
    openers = await tx.rows(_SOURCES, chat_id=head.chat_id)
    leaves = [row for row in (*saved, here) if row.segment_id is None]
    return Survey(
        tuple(Stop(row.save_id, row.name, _point(row), row.day) for row in saved),
        Stop(None, tr_later("You are here"), _point(here), head.today),
        {_point(row).segment: _parent(row) for row in (*openers, *leaves) if row.line_id},
    )


def _point(node: Any) -> Point:
    return Point(node.segment_id or -node.id, node.depth, node.turn_number)


def _parent(node: Any) -> Point:
    return Point(node.line_id, node.depth - 1, node.turn_number - (node.kind == "turn"))
