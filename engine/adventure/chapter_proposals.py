"""The plan that a branch has on offer, until its players confirm it."""

from pydantic import BaseModel

from engine.adventure.chapter_tables import chapter_proposals as rows
from engine.adventure.chapters import Chapter
from engine.adventure.plans import Need, Plan, Setup
from engine.store.database import Tx
from engine.story.ids import BranchId, NodeId
from engine.story.tree import Node


class Proposal(BaseModel, frozen=True):
    """Stored as JSON, so fields are only ever added."""

    plan: Plan | None = None
    """None until it is drawn up."""
    setup: Setup = Setup()
    needs: tuple[Need, ...] | None = None
    """What players have yet to be heard on. None until the card has been looked at."""
    edited_by: str = ""
    """The name of the last player to change the plan."""
    by_model: bool = True
    turn_id: NodeId | None = None
    """The last turn when it was drawn up."""
    departures: tuple[str, ...] = ()
    passed_over: tuple[str, ...] = ()
    """The latest directions that players did not want."""


def offered_after(chapter: Chapter | None) -> int:
    return chapter.mark.id if chapter else 0


def planned_for(chapter: Chapter | None) -> tuple[int, bool]:
    """The number of the chapter that a new plan is for, and whether that is under way."""
    if chapter is None:
        return 1, False
    return chapter.number + chapter.is_over, not chapter.is_over


def just_confirmed(chapter: Chapter | None, head: Node) -> bool:
    """Whether nothing has been played since a plan was confirmed, but a chapter's first turn."""
    if chapter is None or chapter.mark.kind not in ("chapter_open", "chapter_plan"):
        return False
    return head.turn_number <= chapter.mark.turn_number + (chapter.mark.kind == "chapter_open")


async def proposal_of(tx: Tx, branch_id: BranchId, chapter: Chapter | None) -> Proposal | None:
    """Between chapters there is always one, if only one that is yet to be drawn up."""
    key = {"branch_id": branch_id, "after_id": offered_after(chapter)}
    if stored := await tx.value(rows.select().with_only_columns(rows.c.proposal).filter_by(**key)):
        return Proposal.model_validate(stored)
    return blank_proposal(chapter) if chapter is None or chapter.is_over else None


def blank_proposal(chapter: Chapter | None) -> Proposal:
    return Proposal(setup=chapter.setup, needs=()) if chapter else Proposal()


async def put_proposal(
    tx: Tx, branch_id: BranchId, chapter: Chapter | None, proposal: Proposal
) -> None:
    stored = proposal.model_dump(mode="json")
    await tx.put(rows, branch_id=branch_id, after_id=offered_after(chapter), proposal=stored)


async def drop_proposal(tx: Tx, branch_id: BranchId, chapter: Chapter | None) -> None:
    await tx.run(rows.delete().filter_by(branch_id=branch_id, after_id=offered_after(chapter)))
