"""What the engine wants said in a place, apart from the story itself."""

from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from engine.locales import retold, speaking
from engine.store.database import Tx, record
from engine.story import chat_locales, tree
from engine.story.branches import touch
from engine.story.ids import BranchId, NodeId
from engine.story.tables import nodes, outbox, take_notices
from engine.story.tree import Node

# A failure offers Retry, and a rollback or load offers Undo, until the story moves on.
# An opening is posted ahead of the replies; every other notice comes after them.
# One with `after_depth` among its details goes when the turn at that depth is rolled back, and one
# with `needs_node` also when its `node_id` leaves the branch's line.
# One that is `of_take` is shown under its takes: it goes with them, and comes back with them.
# One that is `open` is drawn again whenever it is revised, and one that is `retracted` is deleted.
NoticeKind = Literal[
    "opening",
    "note",
    "aside",
    "warning",
    "failure",
    "rollback",
    "load",
    "plan",
    "outline",
    "evening",
    "table",
    "vote",
    "chapter",
    "steering",
    "lore",
]
_WITH_BUTTON = ("failure", "rollback", "load")

_UNPOSTED = (
    outbox.select()
    .where(outbox.c.branch_id == sa.bindparam("branch_id"), ~outbox.c.posted)
    .order_by(outbox.c.id)
)
_OF_TAKE = (
    outbox.select()
    .join(take_notices)
    .where(take_notices.c.node_id == sa.bindparam("node_id"))
    .order_by(outbox.c.id)
)
_DUE = sa.union_all(
    _UNPOSTED.order_by(None).add_columns(sa.literal_column("0").label("attached")),
    _OF_TAKE.order_by(None).add_columns(sa.literal_column("1").label("attached")),
)
_TAKE_ON_LINE = (
    sa.select(nodes.c.id)
    .join_from(take_notices, nodes)
    .where(take_notices.c.notice_id == sa.bindparam("notice_id"), tree.IS_ON_LINE)
    .limit(1)
)


@dataclass(frozen=True, slots=True)
class Notice:
    id: int
    kind: NoticeKind
    text: str
    details: dict[str, Any]


async def announce(
    tx: Tx, branch_id: BranchId, kind: NoticeKind, text: str, **details: object
) -> int:
    """Its messages are put in the chat's language, whoever's command they came of."""
    with speaking(await chat_locales.of_branch(tx, branch_id)):
        text, details = retold((text, details))
    notice_id = await tx.insert(
        outbox, branch_id=branch_id, kind=kind, text=text, details=details, created_at=tx.now
    )
    await touch(tx, branch_id, **({"notice_id": notice_id} if kind in _WITH_BUTTON else {}))
    return notice_id


async def attach(
    tx: Tx, branch_id: BranchId, take: Node, kind: NoticeKind, text: str, **details: object
) -> int:
    """Announce something that this take of a turn did, such as a roll."""
    details |= {"of_take": True, "after_depth": take.depth}
    notice_id = await announce(tx, branch_id, kind, text, **details)
    await tx.insert_new(take_notices, node_id=take.id, notice_id=notice_id)
    return notice_id


async def share(tx: Tx, old: Node, new: Node) -> None:
    """The notices of one take belong to another as well."""
    for notice in await of_take(tx, old.id):
        await tx.insert_new(take_notices, node_id=new.id, notice_id=notice.id)


async def of_take(tx: Tx, node_id: NodeId) -> list[Notice]:
    return await tx.all(Notice, _OF_TAKE, node_id=node_id)


async def stands(tx: Tx, notice: Notice, head: Node) -> bool:
    """Whether it belongs in the place of a branch that has this head."""
    if notice.details.get("retracted"):
        return False
    if notice.details.get("of_take"):
        return bool(await tx.value(_TAKE_ON_LINE, notice_id=notice.id, **tree.line_params(head)))
    if notice.details.get("needs_node"):
        return await tree.on_line(tx, head, notice.details["node_id"])
    return bool(notice.details.get("after_depth", 0) <= head.depth)


async def revise(tx: Tx, branch_id: BranchId, notice: Notice, text: str, **details: object) -> None:
    """Change an open notice's text and some of its details. `open=False` is its last change."""
    with speaking(await chat_locales.of_branch(tx, branch_id)):
        text, details = retold((text, details))
    await tx.update(outbox, notice.id, text=text, details=notice.details | details)
    await touch(tx, branch_id)


async def warn_once(tx: Tx, branch_id: BranchId, topic: str, text: str) -> None:
    """Warn, unless this branch has been warned about the topic before."""
    same = (outbox.c.kind == "warning") & (outbox.c.details["topic"].as_string() == topic)
    if not await tx.row(outbox.select().where(outbox.c.branch_id == branch_id, same)):
        await announce(tx, branch_id, "warning", text, topic=topic)


async def get_notice(tx: Tx, notice_id: int | None) -> Notice | None:
    if notice_id is None:
        return None
    return await tx.first(Notice, outbox.select().where(outbox.c.id == notice_id))


async def last_of_kind(tx: Tx, branch_id: BranchId, kind: NoticeKind) -> Notice | None:
    query = outbox.select().filter_by(branch_id=branch_id, kind=kind)
    return await tx.first(Notice, query.order_by(outbox.c.id.desc()).limit(1))


async def unposted(tx: Tx, branch_id: BranchId) -> list[Notice]:
    return await tx.all(Notice, _UNPOSTED, branch_id=branch_id)


async def due(tx: Tx, branch_id: BranchId, last: Node) -> tuple[list[Notice], list[Notice]]:
    """`unposted`, and `of_take` for the last turn, in the one statement that every redraw runs."""
    found: tuple[list[Notice], list[Notice]] = [], []
    for row in sorted(
        await tx.rows(_DUE, branch_id=branch_id, node_id=last.id), key=lambda r: r.id
    ):
        found[row.attached].append(record(Notice, row))
    return found


async def mark_posted(tx: Tx, notice_id: int) -> None:
    await tx.update(outbox, notice_id, posted=True)
