"""A line of the story from some depth on, as a bounded number of records and turns."""

import math
from dataclasses import dataclass

import sqlalchemy as sa

from engine.days.line import closed_day, record_at
from engine.days.own_memory import witnessed_of
from engine.days.record import NOTHING_PLAYED
from engine.memory.summaries import turns_called
from engine.memory.summary_tables import summaries
from engine.settlement.boundaries import get_boundary
from engine.store.database import Tx
from engine.story import tree, turns
from engine.story.ids import PlayerId
from engine.story.knowing import knew_all, witnessed_by
from engine.story.tables import inputs, nodes, turn_inputs
from engine.story.tree import Node
from engine.story.turns import Turn
from engine.story.witness import Viewpoint

MOST_DAYS = 7
MOST_SUMMARIES = 6
MOST_NODES = 120
STRETCH_NODES = 60
MOST_STRETCHES = 8
# Summaries of other lines lie among those of this one.
_SUMMARIES_LOOKED_AT = 40

_ANSWERS_PLAYER = sa.exists().where(
    turn_inputs.c.node_id == nodes.c.id,
    turn_inputs.c.input_id == inputs.c.id,
    inputs.c.player_id == sa.bindparam("player_id"),
)
_ANSWERS_BY_DEPTH = _ANSWERS_PLAYER & (nodes.c.depth <= sa.bindparam("deepest"))


@dataclass(frozen=True, slots=True)
class Stretch:
    """What has been written about a closed day, or about turns that left the context."""

    title: str
    text: str
    facts: list[str]
    first_depth: int
    last_depth: int


@dataclass(frozen=True, slots=True)
class Account:
    stretches: list[Stretch]
    """Oldest first. The first may begin before the depth that was asked for."""
    turns: list[Turn]
    """The last of the line, including those that a stretch covers."""

    @property
    def rest(self) -> list[Turn]:
        """The turns that no stretch covers."""
        spans = [range(one.first_depth, one.last_depth + 1) for one in self.stretches]
        return [turn for turn in self.turns if not any(turn.node.depth in span for span in spans)]

    def covers(self, from_depth: int, last: Node) -> bool:
        """Whether nothing between the two was left out for length."""
        reached = max(from_depth, last.depth - MOST_NODES + 1)
        for stretch in reversed(self.stretches):
            if stretch.last_depth + 1 >= reached:
                reached = min(reached, stretch.first_depth)
        return reached <= from_depth


async def account_of(
    tx: Tx, last: Node, *, from_depth: int, viewpoint: Viewpoint | None = None
) -> Account:
    """As the players know it, unless it is for one of the cast."""
    viewpoint = viewpoint or Viewpoint()
    days = await _days(tx, last, from_depth, viewpoint)
    folded = await _summaries(tx, last, from_depth, days, viewpoint)
    first = max(from_depth, last.depth - MOST_NODES + 1)
    played = await turns.read_turns(tx, last, from_depth=first) if first <= last.depth else []
    return Account(
        sorted([*days, *folded], key=lambda one: one.last_depth), witnessed_by(viewpoint, played)
    )


async def _days(tx: Tx, last: Node, from_depth: int, viewpoint: Viewpoint) -> list[Stretch]:
    found = []
    boundary = await get_boundary(tx, last.last_day_end)
    for _ in range(MOST_DAYS):
        if boundary is None or boundary.node.depth < from_depth:
            break
        node, before = boundary.node, await get_boundary(tx, boundary.node.dawn_id)
        if await knew_all(tx, viewpoint, node):
            record = await record_at(tx, boundary)
        else:
            record = (await witnessed_of(tx, viewpoint, await closed_day(tx, boundary)))[0]
        if record and record.summary != NOTHING_PLAYED:
            facts = [fact.text for fact in (*record.loose_ends, *record.key_events, *record.facts)]
            first_depth = before.node.depth + 1 if before else 1
            told = (record.summary, list(dict.fromkeys(facts)))
            found.append(Stretch(f"Day {node.day}", *told, first_depth, node.depth))
        boundary = before
    return found


async def _summaries(
    tx: Tx, last: Node, from_depth: int, days: list[Stretch], viewpoint: Viewpoint
) -> list[Stretch]:
    query = (
        summaries.select()
        .where(summaries.c.chat_id == last.chat_id)
        .where(summaries.c.last_depth.between(from_depth, last.depth))
        .order_by(summaries.c.last_depth.desc())
        .limit(_SUMMARIES_LOOKED_AT)
    )
    found: list[Stretch] = []
    for row in await tx.rows(query):
        if any(day.first_depth <= row.last_depth <= day.last_depth for day in days):
            continue
        if not viewpoint.witnessed_turn(row.node_id, row.last_turn, row.audience):
            continue
        if len(found) < MOST_SUMMARIES and await tree.on_line(tx, last, row.node_id):
            title = turns_called(row.first_turn, row.last_turn).capitalize()
            found.append(Stretch(title, row.text, [], row.first_depth, row.last_depth))
    return found


async def last_played(tx: Tx, head: Node, player_id: PlayerId) -> Node | None:
    """The last turn of the line that answers this player."""
    return await tree.nearest(tx, head, _ANSWERS_PLAYER, player_id=player_id)


async def stretch_ends(tx: Tx, last: Node, player_id: PlayerId, *, from_depth: int) -> list[Node]:
    """The player's turns at which to cut the line for recapping, oldest first, ending with `last`.

    There are at most `MOST_STRETCHES`, so those of a very long line are longer.
    """
    length = max(STRETCH_NODES, math.ceil((last.depth - from_depth + 1) / MOST_STRETCHES))
    ends = [last]
    for cut in reversed(range(from_depth + length - 1, last.depth, length)):
        if cut < ends[0].depth:
            end = await tree.nearest(
                tx, ends[0], _ANSWERS_BY_DEPTH, player_id=player_id, deepest=cut
            )
            if not end or end.depth < from_depth:
                break
            ends.insert(0, end)
    return ends
