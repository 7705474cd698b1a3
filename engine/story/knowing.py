"""How much of a line of the story a viewpoint has witnessed."""

from collections.abc import Iterable
from itertools import groupby

import sqlalchemy as sa

from engine.store.database import Tx, record
from engine.story import tree
from engine.story.carried import carried_at
from engine.story.tables import nodes, reply_parts
from engine.story.tree import Node
from engine.story.turns import Turn
from engine.story.witness import Audience, Viewpoint, gaps_in

_AUDIENCES = (
    sa.select(nodes, reply_parts.c.audience)
    .join_from(nodes, reply_parts)
    .where(nodes.c.id.in_(tree.LINE_IDS), nodes.c.kind == "turn", reply_parts.c.position == 0)
    .order_by(nodes.c.depth)
)

_BETWEEN = _AUDIENCES.where(nodes.c.depth <= sa.bindparam("to_depth"))
_FIRST_REACH = 8

Seen = tuple[Node, Audience | None]
"""A turn and its audience."""


async def audiences_of(tx: Tx, last: Node, *, from_depth: int) -> list[Seen]:
    """Oldest first, without reading any text."""
    rows = await tx.rows(_AUDIENCES, **tree.line_params(last, from_depth=from_depth))
    return [(record(Node, row), row.audience and tuple(row.audience)) for row in rows]


async def witnessed_all(tx: Tx, viewpoint: Viewpoint, last: Node, *, from_depth: int) -> bool:
    """Whether it missed no turn between the two. For one that knows all, it costs nothing."""
    if viewpoint.knows_all:
        return True
    seen = await audiences_of(tx, last, from_depth=from_depth)
    return all(viewpoint.witnessed(*one) for one in seen)


async def knew_all(tx: Tx, viewpoint: Viewpoint, at: Node) -> bool:
    """Whether it may be told a text that was made at this node from the whole story."""
    if viewpoint.knows_all or at.turn_number <= 0:
        return True
    last = await tree.last_turn(tx, at)
    if last.id <= viewpoint.known_to:
        return True
    return gaps_in(await carried_at(tx, last)).get(viewpoint.card_id) == ""


async def was_there_for(tx: Tx, viewpoint: Viewpoint, head: Node, aside: Node) -> bool:
    """For a pin, a plan or the like: whether it witnessed the turns on both sides of its node."""
    if viewpoint.knows_all:
        return True
    wanted = {aside.turn_number, min(aside.turn_number + 1, head.turn_number)}
    reach = _FIRST_REACH
    while True:
        within = tree.line_params(head, from_depth=aside.depth - reach)
        within["head_depth"] = min(head.depth, aside.depth + reach + 1)
        rows = await tx.rows(_BETWEEN, **within, to_depth=aside.depth + reach)
        beside = [row for row in rows if row.turn_number in wanted]
        if len(beside) == len(wanted) or reach > head.depth:
            return all(viewpoint.witnessed(record(Node, row), row.audience) for row in beside)
        reach *= _FIRST_REACH


def witnessed_by(viewpoint: Viewpoint, turns: Iterable[Turn]) -> list[Turn]:
    return [turn for turn in turns if viewpoint.witnessed(turn.node, turn.reply.audience)]


def by_audience(turns: Iterable[Turn]) -> list[list[Turn]]:
    """Cut wherever someone came or went. Whoever witnessed a run's last turn witnessed it all."""
    runs = [list(run) for _, run in groupby(turns, lambda turn: turn.reply.audience)]
    if len(runs) > 1 and runs[0][-1].node.turn_number <= 0:
        return [[*runs[0], *runs[1]], *runs[2:]]
    return runs
