"""Players' plans for a day, kept word for word, and the outline that was made of them."""

from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import BaseModel

from engine.days.tables import day_outlines, day_plans
from engine.store.database import Tx
from engine.story import tree
from engine.story.ids import NodeId, PlayerId
from engine.story.tables import nodes
from engine.story.tree import Node

_THAT_DAY = sa.and_(
    day_plans.c.chat_id == sa.bindparam("chat_id"), day_plans.c.day == sa.bindparam("day")
)
# A plan that outlasts a turn which is taken back moves up.
_FIRST_DEPTH = (
    sa.select(sa.func.min(sa.func.coalesce(nodes.c.depth, day_plans.c.depth)))
    .outerjoin_from(day_plans, nodes, nodes.c.take_of == day_plans.c.node_id)
    .where(_THAT_DAY)
)
_PLANS = (
    sa.select(nodes.c.id.label("node_id"), *day_plans.c["player_id", "name", "text"])
    .join_from(
        nodes, day_plans, day_plans.c.node_id == sa.func.coalesce(nodes.c.take_of, nodes.c.id)
    )
    .where(_THAT_DAY, nodes.c.id.in_(tree.LINE_IDS))
    .order_by(nodes.c.depth)
)


@dataclass(frozen=True, slots=True)
class Plan:
    node_id: NodeId
    player_id: PlayerId
    name: str
    text: str


class Beat(BaseModel):
    """An event that may happen."""

    title: str
    time: str = ""
    place: str = ""
    people: list[str] = []
    cause: str = ""
    """For the lead. It may give a surprise away."""

    @property
    def label(self) -> str:
        where = ", ".join(filter(None, (self.time, self.place)))
        return f"{self.title} ({where})" if where else self.title

    @property
    def text(self) -> str:
        company = f", with {', '.join(self.people)}" if self.people else ""
        return f"{self.label}{company}{f': {self.cause}' if self.cause else ''}"


class Outline(BaseModel):
    """Stored as JSON, so fields are only ever added."""

    beats: list[Beat]
    after_events: int = 0
    """How many of the day's events had ended when it was made."""
    shortfall: str = ""


async def add_plan(tx: Tx, head: Node, player_id: PlayerId, name: str, text: str) -> Node:
    """A plan is a node, so it rewinds. A later one adds to it, and never replaces it."""
    node = await tree.append(tx, head, "plan")
    position = {"chat_id": node.chat_id, "day": node.day, "depth": node.depth}
    await tx.insert(
        day_plans, node_id=node.id, **position, player_id=player_id, name=name, text=text
    )
    return node


async def plans_of(tx: Tx, last: Node, day: int) -> list[Plan]:
    """Those made on that day of this line, oldest first."""
    first = await tx.value(_FIRST_DEPTH, chat_id=last.chat_id, day=day)
    if first is None:
        return []
    within = tree.line_params(last, from_depth=first)
    return await tx.all(Plan, _PLANS, chat_id=last.chat_id, day=day, **within)


async def outline_at(tx: Tx, node_id: NodeId, *, edition: int | None = None) -> Outline | None:
    """The outline made after this plan. Given an edition, only if it drew on that one."""
    row = await tx.row(day_outlines.select().filter_by(node_id=node_id))
    return Outline.model_validate(row.outline) if row and edition in (None, row.edition) else None


async def put_outline(tx: Tx, node_id: NodeId, outline: Outline, *, edition: int) -> None:
    stored = outline.model_dump(mode="json")
    await tx.put(day_outlines, node_id=node_id, outline=stored, edition=edition)
