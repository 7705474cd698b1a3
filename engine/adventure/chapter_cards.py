"""The notices by which a place follows its chapters. Each goes when its node leaves the line."""

from typing import Any, Literal

import sqlalchemy as sa

from engine.adventure.chapter_proposals import Proposal, offered_after, planned_for
from engine.adventure.chapter_records import ChapterRecord
from engine.adventure.chapters import Chapter
from engine.days.settling import worth_telling
from engine.locales import tr
from engine.store.database import Tx
from engine.story import outbox, tree
from engine.story.branches import Branch
from engine.story.ids import BranchId
from engine.story.outbox import Notice
from engine.story.tables import nodes, posts
from engine.story.tables import outbox as notices
from engine.story.tree import Node

Card = Literal["plan", "length", "ended", "faults", "end", "review"]

_CHANGES_ON_A_CARD = 8
# A table adds notices with every turn, so these find theirs by the posts or as yet unposted.
_UNPOSTED = notices.select().where(
    notices.c.branch_id == sa.bindparam("branch_id"), ~notices.c.posted, notices.c.kind == "chapter"
)
_POST = (posts.c.branch_id == sa.bindparam("branch_id"), posts.c.kind == "notice")
_LIVE = notices.select().where(
    notices.c.id.in_(sa.select(posts.c.subject_id).where(*_POST, posts.c.status == "live")),
    notices.c.kind == "chapter",
)
_WANTED = (
    notices.c.details["card"].as_string() == sa.bindparam("card"),
    notices.c.details["about"].as_integer() == sa.bindparam("about"),
    notices.c.details["retracted"].as_boolean().is_(None),
)
_ON_ITS_WAY = _UNPOSTED.where(*_WANTED).order_by(notices.c.id.desc())
_POSTED_HERE = (
    sa.select(notices)
    .join_from(posts, notices, notices.c.id == posts.c.subject_id)
    .where(*_POST, *_WANTED, notices.c.kind == "chapter")
    .where(posts.c.place_id == sa.bindparam("place_id"), posts.c.status == sa.bindparam("status"))
    .where(posts.c.depth >= sa.bindparam("from_depth"))
    .order_by(posts.c.depth)
    .limit(1)
)
_SHALLOWEST_TAKE = (
    nodes.select()
    .where((nodes.c.id == sa.bindparam("about")) | (nodes.c.take_of == sa.bindparam("about")))
    .order_by(nodes.c.depth)
    .limit(1)
)


async def showing(tx: Tx, branch: Branch, card: Card, about: Node | None) -> Notice | None:
    """The card about this node, if it is in the branch's place or on its way there."""
    key = {"branch_id": branch.id, "card": card, "about": about.id if about else 0}
    if found := await tx.first(Notice, _ON_ITS_WAY, **key):
        return found
    depth = await _least_depth(tx, about) if about else 0
    here = {"place_id": branch.place_id, "from_depth": depth}
    for status in ("live", "settled"):
        if found := await tx.first(Notice, _POSTED_HERE, **key, **here, status=status):
            return found
    return None


async def _least_depth(tx: Tx, about: Node) -> int:
    """At which a card about the node can be. Taking a turn back repeats its marks further up."""
    take = await tx.first(Node, _SHALLOWEST_TAKE, about=about.id)
    return (await tree.last_turn(tx, take or about)).depth


async def retract(tx: Tx, branch_id: BranchId, *, but: Notice | None = None) -> None:
    """Take down the cards that wait for an answer."""
    for notice in await _open_cards(tx, branch_id):
        if notice != but:
            await _take_down(tx, branch_id, notice)


async def retract_plan(tx: Tx, branch_id: BranchId, *, about: int) -> None:
    for notice in await _open_cards(tx, branch_id):
        if (notice.details["card"], notice.details["about"]) == ("plan", about):
            await _take_down(tx, branch_id, notice)


async def _open_cards(tx: Tx, branch_id: BranchId) -> list[Notice]:
    found = [await tx.all(Notice, query, branch_id=branch_id) for query in (_UNPOSTED, _LIVE)]
    in_order = (notice for some in found for notice in sorted(some, key=lambda one: one.id))
    return [notice for notice in in_order if notice.details.get("open")]


async def _take_down(tx: Tx, branch_id: BranchId, notice: Notice) -> None:
    await outbox.revise(tx, branch_id, notice, notice.text, open=False, retracted=True)


async def announce(
    tx: Tx, branch_id: BranchId, at: Node, card: Card, text: str, **details: object
) -> None:
    after_depth = (await tree.last_turn(tx, at)).depth
    await outbox.announce(
        tx, branch_id, "chapter", text, card=card, after_depth=after_depth, **details
    )


def standing_on(node: Node) -> dict[str, Any]:
    return {"needs_node": True, "node_id": node.id}


async def offer_plan(
    tx: Tx, branch_id: BranchId, head: Node, chapter: Chapter | None, proposal: Proposal
) -> None:
    """It takes the place of the last, below whatever has been said since."""
    assert proposal.plan is not None
    await retract(tx, branch_id)
    number, under_way = planned_for(chapter)
    await announce(
        tx,
        branch_id,
        head,
        "plan",
        proposal.plan.direction,
        about=offered_after(chapter),
        open=True,
        number=number,
        under_way=under_way,
        proposal=proposal.model_dump(mode="json"),
    )


async def offer_way_back(tx: Tx, branch_id: BranchId, chapter: Chapter) -> None:
    assert chapter.report is not None
    await retract(tx, branch_id)
    await announce(
        tx,
        branch_id,
        chapter.mark,
        "faults",
        tr("Chapter {number} has a grave fault", number=chapter.number),
        about=chapter.mark.id,
        open=True,
        report=chapter.report.model_dump(mode="json"),
    )


async def announce_end(tx: Tx, branch_id: BranchId, end: Node, record: ChapterRecord) -> None:
    details = standing_on(end) | shown(record)
    await announce(tx, branch_id, end, "end", record.summary, about=end.id, **details)


def shown(record: ChapterRecord) -> dict[str, Any]:
    """What players may read of a record, beside its summary."""
    changed = worth_telling(record.changes)
    return record.model_dump(mode="json", exclude={"summary", "changes", "plan"}) | {
        "changes": [one.told for one in changed[:_CHANGES_ON_A_CARD]],
        "more_changes": max(len(changed) - _CHANGES_ON_A_CARD, 0),
    }
