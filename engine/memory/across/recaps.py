"""Stored recaps: which of them stand, and adding and removing them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.memory.across.circles import Circle, circles_from, may_tell
from engine.memory.across.copies import Origin
from engine.memory.across.tables import chat_circles, recaps
from engine.store.database import Tx
from engine.story import tree
from engine.story.ids import ChatId, NodeId
from engine.story.tables import branches, nodes

_OTHER = branches.alias("other")
IS_MAIN = ~sa.exists().where(_OTHER.c.chat_id == branches.c.chat_id, _OTHER.c.id < branches.c.id)
"""A condition on branches."""

_HEAD = nodes.alias("head")
_CITES_THE_LINE = (nodes.c.id == _HEAD.c.id) | tree.is_above(
    nodes, line_id=_HEAD.c.line_id, depth=_HEAD.c.depth
)
_STANDING = (
    sa.select(*recaps.c["id", "acquaintance_id", "chat_id", "node_id", "played_at"])
    .add_columns(nodes.c.depth, nodes.c.turn_number)
    .add_columns(chat_circles.c.circles, branches.c.age_restricted)
    .join_from(recaps, nodes, nodes.c.id == recaps.c.node_id)
    .join(branches, branches.c.chat_id == recaps.c.chat_id)
    .join(_HEAD, _HEAD.c.id == branches.c.head_id)
    .outerjoin(chat_circles, chat_circles.c.chat_id == recaps.c.chat_id)
    .where(recaps.c.acquaintance_id.in_(sa.bindparam("ids")), IS_MAIN, _CITES_THE_LINE)
    .order_by(recaps.c.node_id.desc(), recaps.c.id.desc())
)
_TEXTS = recaps.select().where(recaps.c.id.in_(sa.bindparam("ids")))


@dataclass(frozen=True, slots=True)
class Citation:
    """A recap that stands: the turn that it cites is on its chat's main branch."""

    id: int
    acquaintance_id: int
    chat_id: ChatId
    node_id: NodeId
    depth: int
    turn_number: int
    played_at: float
    circles: list[dict[str, object]] | None
    age_restricted: bool

    @property
    def origin(self) -> Origin:
        return Origin(self.acquaintance_id, self.chat_id, self.id)

    def may_reach(self, here: Circle) -> bool:
        return may_tell(circles_from(self.circles, restricted=self.age_restricted), here)


@dataclass(frozen=True, slots=True)
class Recap:
    id: int
    acquaintance_id: int
    chat_id: ChatId
    node_id: NodeId
    name: str
    """What the player was called in that chat."""
    story: str
    facts: list[str]
    """The latest first."""
    played_at: float

    @property
    def origin(self) -> Origin:
        return Origin(self.acquaintance_id, self.chat_id, self.id)

    @property
    def lines(self) -> list[str]:
        return [line for line in (self.story, *self.facts) if line]


async def standing(tx: Tx, acquaintance_ids: Sequence[int]) -> list[Citation]:
    """The latest first. It is worked out on each asking, so a rollback lapses one at once."""
    return await tx.all(Citation, _STANDING, ids=acquaintance_ids)


def latest(found: Iterable[Citation]) -> list[Citation]:
    """Of recaps that come latest first, the one that speaks for each chat."""
    first: dict[tuple[int, ChatId], Citation] = {}
    for one in found:
        first.setdefault((one.acquaintance_id, one.chat_id), one)
    return list(first.values())


async def read_recaps(tx: Tx, ids: Collection[int]) -> dict[int, Recap]:
    return {one.id: one for one in await tx.all(Recap, _TEXTS, ids=list(ids))} if ids else {}
