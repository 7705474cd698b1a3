"""What was written about each closed chapter of a line."""

from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import BaseModel

from engine.adventure.chapter_tables import chapter_marks as marks
from engine.adventure.chapter_tables import chapters
from engine.adventure.chapters import Chapter
from engine.adventure.plans import Plan
from engine.adventure.reports import Report
from engine.settlement.tables import boundaries as closings
from engine.settlement.tables import settlements
from engine.store.database import Tx, record
from engine.story import tree
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.world.changes import Change

MAX_ANCHOR_LENGTH = 150
ANCHORS_KEPT = 3


class ChapterRecord(BaseModel):
    """Made from its own chapter alone. Stored as JSON, so fields are only ever added."""

    version: int = 1
    number: int
    summary: str
    anchor: str
    """How things stand at its end."""
    plan: Plan
    report: Report
    changes: list[Change] = []
    departures: list[str] = []
    turns: int = 0
    shortfalls: list[str] = []


@dataclass(frozen=True, slots=True)
class Closed:
    end: Node
    from_depth: int
    settlement_id: int
    record: ChapterRecord


_NEXT, _OPENED = chapters.alias("next"), nodes.alias("opened")
_FOLLOWED_ON_LINE = (
    sa.select(_NEXT.c.before_id)
    .join_from(marks, _NEXT, _NEXT.c.node_id == marks.c.node_id)
    .join(nodes, nodes.c.id == marks.c.node_id)
    .where(marks.c.chat_id == sa.bindparam("chat_id"), tree.IS_ON_LINE)
    .correlate(None)
)
_SETTLED = (
    sa.select(nodes, closings.c.settlement_id, settlements.c.record)
    .add_columns(_OPENED.c.depth.label("opened_depth"))
    .join_from(closings, nodes, nodes.c.id == closings.c.node_id)
    .join(settlements, settlements.c.id == closings.c.settlement_id)
    .join(marks, marks.c.node_id == closings.c.node_id)
    .join(_OPENED, _OPENED.c.id == marks.c.opened_id)
    .join(chapters, chapters.c.node_id == marks.c.opened_id)
    .where(
        closings.c.chat_id == sa.bindparam("chat_id"),
        closings.c.node_id.in_(_FOLLOWED_ON_LINE) | (closings.c.node_id == sa.bindparam("last")),
        chapters.c.number.between(sa.bindparam("first_number"), sa.bindparam("last_number")),
    )
    .order_by(nodes.c.depth)
)


async def closed_chapters(tx: Tx, chapter: Chapter, *, first: int, last: int = 0) -> list[Closed]:
    """Those with these numbers on the line that leads to this one, which counts once it is over.

    Oldest first, in one statement. Any that wait to be settled are left out.
    """
    if chapter.last_end_id is None:
        return []
    line = tree.line_params(chapter.opened)
    del line["from_depth"]
    rows = await tx.rows(
        _SETTLED,
        chat_id=chapter.opened.chat_id,
        last=chapter.last_end_id,
        first_number=first,
        last_number=last or chapter.number,
        **line,
    )
    return [
        Closed(record(Node, row), row.opened_depth, row.settlement_id, ChapterRecord(**row.record))
        for row in rows
    ]


async def last_anchors(tx: Tx, chapter: Chapter | None) -> list[str]:
    """Oldest first, as the players know them."""
    if chapter is None:
        return []
    first = chapter.number + chapter.is_over - ANCHORS_KEPT
    return [one.record.anchor for one in await closed_chapters(tx, chapter, first=first)]
