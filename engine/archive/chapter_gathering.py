"""Reads the chapters of a line out of the database."""

import sqlalchemy as sa

from engine.adventure.chapter_proposals import blank_proposal, proposal_of
from engine.adventure.chapter_tables import chapter_marks as marks
from engine.adventure.chapter_tables import chapters
from engine.adventure.chapters import CHAPTER_LEVEL, chapter_at
from engine.adventure.steering_tables import intensities
from engine.archive.chapter import ChapterStep, Closing, Offered, Opening
from engine.settlement.tables import boundaries, settlements
from engine.store.database import Row, Tx
from engine.story import tree
from engine.story.ids import BranchId, NodeId
from engine.story.settings import Settings
from engine.story.tables import nodes
from engine.story.tree import Node

# A style is compiled in the language of its opening.
SETTINGS_KEPT = frozenset((*CHAPTER_LEVEL, "language"))

_MARKS = (
    sa.select(*nodes.c["id", "kind"], *marks.c["plan", "marked_by", "report"])
    .add_columns(*chapters.c["setup", "settings", "style", "scene_due"], intensities.c.level)
    .add_columns(*boundaries.c["whole", "closed_by", "errors"])
    .add_columns(*settlements.c["record", "created_at"])
    .join_from(nodes, marks, marks.c.node_id == sa.func.coalesce(nodes.c.take_of, nodes.c.id))
    .outerjoin(chapters, chapters.c.node_id == marks.c.node_id)
    .outerjoin(intensities, intensities.c.node_id == marks.c.node_id)
    .outerjoin(boundaries, boundaries.c.node_id == marks.c.node_id)
    .outerjoin(settlements, settlements.c.id == boundaries.c.settlement_id)
)


async def chapter_steps(tx: Tx, head: Node) -> dict[NodeId, ChapterStep]:
    on_line = (marks.c.chat_id == head.chat_id, nodes.c.id.in_(tree.line_ids(head)))
    return {row.id: _step(row) for row in await tx.rows(_MARKS.where(*on_line))}


async def on_offer(tx: Tx, branch_id: BranchId, head: Node) -> Offered | None:
    """Between chapters, once it has been drawn up or the players have added to it."""
    chapter = await chapter_at(tx, head)
    if chapter and not chapter.is_over:
        return None
    proposal = await proposal_of(tx, branch_id, chapter)
    if proposal is None or proposal == blank_proposal(chapter):
        return None
    return Offered.model_validate(proposal.model_dump())


def _step(row: Row) -> ChapterStep:
    does = row.kind.removeprefix("chapter_")
    plan = row.plan if does in ("open", "plan") else None
    step = ChapterStep(does=does, by=row.marked_by, plan=plan, report=row.report)
    if does == "open":
        chosen = Settings(**row.settings).model_dump(
            include={*SETTINGS_KEPT}, exclude_defaults=True
        )
        step.opening = Opening(
            setup=row.setup,
            settings=chosen,
            style=row.style,
            scene_due=row.scene_due,
            intensity=row.level,
        )
    if row.whole is not None:
        step.closing = Closing(
            by=row.closed_by, errors=row.errors, written_at=row.created_at, record=row.record
        )
    return step
