"""What the engine wants said in a place, apart from the story itself."""

from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story.branches import touch
from engine.story.ids import BranchId
from engine.story.tables import outbox

# A failure offers Retry, and a rollback or load offers Undo, until the story moves on.
# An opening is posted ahead of the replies; every other notice comes after them.
# One with `after_depth` among its details goes when the turn at that depth is rolled back, and one
# with `needs_node` also when its `node_id` leaves the branch's line.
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


@dataclass(frozen=True, slots=True)
class Notice:
    id: int
    kind: NoticeKind
    text: str
    details: dict[str, Any]


async def announce(
    tx: Tx, branch_id: BranchId, kind: NoticeKind, text: str, **details: object
) -> int:
    notice_id = await tx.insert(
        outbox, branch_id=branch_id, kind=kind, text=text, details=details, created_at=tx.now
    )
    await touch(tx, branch_id, **({"notice_id": notice_id} if kind in _WITH_BUTTON else {}))
    return notice_id


async def revise(tx: Tx, branch_id: BranchId, notice: Notice, text: str, **details: object) -> None:
    """Change an open notice's text and some of its details. `open=False` is its last change."""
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


async def mark_posted(tx: Tx, notice_id: int) -> None:
    await tx.update(outbox, notice_id, posted=True)
