"""Appending the nodes that open a chapter, change its plan, end it and reopen it.

The caller holds the branch's turn lock. Each raises Stale if another has moved the head.
"""

from engine.adventure.chapter_tables import chapter_marks, chapters
from engine.adventure.chapters import Chapter
from engine.adventure.plans import Plan, Setup
from engine.adventure.reports import Report
from engine.settlement import boundaries, owed
from engine.store.database import Tx
from engine.story import branches, tree
from engine.story.branches import Branch
from engine.story.ids import BranchId, NodeId, PlayerId
from engine.story.settings import Settings
from engine.story.tree import Node, NodeKind

_NOT_OF_THE_STORY = {"host_role", "chooser", "locale"}


async def open_chapter(
    tx: Tx,
    branch: Branch,
    head: Node,
    plan: Plan,
    *,
    after: Chapter | None,
    setup: Setup,
    settings: Settings,
    by: PlayerId,
) -> Node:
    node = await _append(tx, branch, head, "chapter_open")
    await tx.insert(
        chapters,
        node_id=node.id,
        number=after.number + 1 if after else 1,
        before_id=after.mark.id if after else None,
        setup=setup.model_dump(mode="json"),
        settings=settings.model_dump(mode="json", exclude=_NOT_OF_THE_STORY),
        scene_due=True,
    )
    await _mark(tx, node, node.id, plan, node.id, by)
    return node


async def change_plan(
    tx: Tx, branch: Branch, head: Node, chapter: Chapter, plan: Plan, *, by: PlayerId
) -> Node:
    node = await _append(tx, branch, head, "chapter_plan")
    await _mark(tx, node, chapter.opened.id, plan, node.id, by)
    return node


async def freeze(tx: Tx, branch: Branch, head: Node, chapter: Chapter, *, by: PlayerId) -> Node:
    """The chapter is over only once this node is accepted."""
    node = await _append(tx, branch, head, "chapter_end")
    await _mark(tx, node, chapter.opened.id, chapter.plan, chapter.planned_id, by)
    return node


async def reopen(tx: Tx, branch: Branch, head: Node, chapter: Chapter, *, by: PlayerId) -> Node:
    node = await _append(tx, branch, head, "chapter_reopen")
    await _mark(tx, node, chapter.opened.id, chapter.plan, chapter.planned_id, by)
    return node


async def accept(tx: Tx, branch_id: BranchId, end: Node, *, by: PlayerId) -> None:
    """Make a chapter's end a boundary, which is then settled."""
    await boundaries.add_boundary(tx, end, branch_id, by, after=None, kind="chapter")


async def close_anyway(
    tx: Tx, branch: Branch, head: Node, chapter: Chapter, *, by: PlayerId
) -> None:
    """By a second end, since other branches and saves may stand on the one with the fault."""
    assert chapter.report is not None
    end = await freeze(tx, branch, head, chapter, by=by)
    await put_report(tx, end.id, chapter.report)
    await accept(tx, branch.id, end, by=by)


async def put_report(tx: Tx, end_id: NodeId, report: Report) -> bool:
    """The first stands. Returns whether this was it."""
    unchecked = (chapter_marks.c.node_id == end_id, chapter_marks.c.report.is_(None))
    stored = report.model_dump(mode="json")
    return bool(await tx.run(chapter_marks.update().where(*unchecked).values(report=stored)))


async def put_style(tx: Tx, chapter: Chapter, style: str) -> None:
    """The first stands."""
    lacking = (chapters.c.node_id == chapter.opened.id, chapters.c.style.is_(None))
    await tx.run(chapters.update().where(*lacking).values(style=style))


async def scene_tried(tx: Tx, chapter: Chapter) -> None:
    await tx.run(chapters.update().filter_by(node_id=chapter.opened.id).values(scene_due=False))


async def _append(tx: Tx, branch: Branch, head: Node, kind: NodeKind) -> Node:
    node = await tree.append(tx, head, kind)
    await branches.add_aside(tx, branch, node.id)
    await owed.owe(tx, branch.id, kind="chapter")
    return node


async def _mark(
    tx: Tx, node: Node, opened_id: NodeId, plan: Plan, planned_id: NodeId, by: PlayerId
) -> None:
    await tx.insert(
        chapter_marks,
        node_id=node.id,
        chat_id=node.chat_id,
        opened_id=opened_id,
        plan=plan.model_dump(mode="json"),
        planned_id=planned_id,
        marked_by=by,
    )
