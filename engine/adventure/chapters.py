"""The chapter that a line of the story is in."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Literal

import sqlalchemy as sa

from engine.adventure.chapter_tables import chapter_marks as marks
from engine.adventure.chapter_tables import chapters
from engine.adventure.lengths import story_length
from engine.adventure.plans import Plan, Setup
from engine.adventure.reports import Report
from engine.prompt.transcript import prose_of
from engine.settlement.tables import boundaries
from engine.store.database import Row, Tx, record
from engine.story import anchored, turns
from engine.story.ids import NodeId, PlayerId
from engine.story.settings import Settings
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.story.turns import Turn
from engine.world.state import WorldState

Phase = Literal["opening", "playing", "checking", "faulted", "settling", "closed"]

CHAPTER_LEVEL = ("chapter_length", "style_rules", "dialogue_rules", "writing_sample", "long_drafts")
"""The settings that are read from `Chapter.settings`, so that a change waits for the next."""

_OPENED = nodes.alias("opened")
_NODE_FIELDS = [field.name for field in fields(Node)]
_SELECT = (
    sa.select(nodes, *(_OPENED.c[name].label(f"opened_{name}") for name in _NODE_FIELDS))
    .add_columns(*marks.c["plan", "planned_id", "marked_by", "report"])
    .add_columns(*chapters.c["number", "before_id", "setup", "settings", "style", "scene_due"])
    .add_columns(*boundaries.c["whole", "settlement_id"])
    .join_from(marks, nodes, nodes.c.id == marks.c.node_id)
    .join(chapters, chapters.c.node_id == marks.c.opened_id)
    .join(_OPENED, _OPENED.c.id == marks.c.opened_id)
    .outerjoin(boundaries, boundaries.c.node_id == marks.c.node_id)
)
# A swipe repeats the nodes that follow its turn, and a mark holds for every take of its node.
_LAST_MARK = anchored.on_line(marks).with_only_columns(marks.c.node_id).order_by(None)
_LAST = _SELECT.where(
    marks.c.node_id
    == _LAST_MARK.order_by(marks.c.node_id.desc()).limit(1).correlate(None).scalar_subquery()
)
_AT_MARK = _SELECT.where(marks.c.node_id == sa.bindparam("node_id"))


@dataclass(frozen=True, slots=True)
class Chapter:
    number: int
    opened: Node
    mark: Node
    """The latest of its nodes: the one that opened it, changed its plan, ended or reopened it."""
    marked_by: PlayerId
    before_id: NodeId | None
    """The node that closed the chapter before."""
    phase: Phase
    plan: Plan
    planned_id: NodeId
    """The node as of which the plan was drawn up."""
    setup: Setup
    settings: Settings
    """As they were when it opened."""
    style: str
    scene_due: bool
    report: Report | None
    """None until its end has been checked."""

    @property
    def is_over(self) -> bool:
        return self.phase in ("settling", "closed")

    @property
    def last_end_id(self) -> NodeId | None:
        """The node that closed the latest chapter that is over."""
        return self.mark.id if self.is_over else self.before_id


async def chapter_at(tx: Tx, head: Node) -> Chapter | None:
    """The last to have opened on this line, in one statement. None before the first."""
    row = await tx.row(_LAST, head_id=head.id)
    return _chapter(row) if row else None


async def chapter_marked(tx: Tx, node_id: NodeId) -> Chapter:
    """As it stands at one of its own nodes."""
    row = await tx.row(_AT_MARK, node_id=node_id)
    assert row is not None
    return _chapter(row)


async def turns_of(tx: Tx, chapter: Chapter, head: Node) -> list[Turn]:
    """As models may know them."""
    last = head if chapter.mark.kind != "chapter_end" else chapter.mark
    return await turns.read_turns(tx, last, from_depth=chapter.opened.depth)


async def length_so_far(tx: Tx, chapter: Chapter, head: Node) -> int:
    """In Chinese characters, as `chapter_length` is."""
    return length_of(await turns_of(tx, chapter, head))


def departures_from(chapter: Chapter | None, state: WorldState) -> list[str]:
    return state.departures if chapter and state.departures_chapter == chapter.number else []


def length_of(told: Iterable[Turn]) -> int:
    """Of the replies, which are the chapter's text."""
    return sum(story_length(prose_of(turn.reply)) for turn in told)


def _phase(row: Row, report: Report | None) -> Phase:
    if row.kind != "chapter_end":
        return "opening" if row.style is None else "playing"
    if row.whole is not None:
        return "closed" if row.settlement_id else "settling"
    return "faulted" if report else "checking"


def _chapter(row: Row) -> Chapter:
    opened: dict[str, Any] = {name: getattr(row, f"opened_{name}") for name in _NODE_FIELDS}
    report = Report.model_validate(row.report) if row.report else None
    return Chapter(
        number=row.number,
        opened=Node(**opened),
        mark=record(Node, row),
        marked_by=row.marked_by,
        before_id=row.before_id,
        phase=_phase(row, report),
        plan=Plan.model_validate(row.plan),
        planned_id=row.planned_id,
        setup=Setup.model_validate(row.setup),
        settings=Settings(**row.settings),
        style=row.style or "",
        scene_due=row.scene_due,
        report=report,
    )
