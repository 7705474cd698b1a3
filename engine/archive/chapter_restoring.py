"""Gives an imported adventure its chapters, each in the phase that it had reached."""

from collections.abc import Iterator, Sequence
from typing import Any

from engine.adventure.chapter_proposals import Proposal, put_proposal
from engine.adventure.chapter_tables import chapter_marks, chapters
from engine.adventure.chapters import chapter_at
from engine.adventure.craft_wishes import HASTENED
from engine.adventure.steering_tables import intensities
from engine.archive.chapter import Closing, Opening
from engine.archive.world import World
from engine.settlement import owed
from engine.settlement.tables import boundaries, settlements
from engine.store.database import Tx
from engine.story import tree
from engine.story.branches import Branch
from engine.story.ids import NodeId
from engine.world.deltas import Json, applied
from engine.world.state import Pace


async def restore_chapters(tx: Tx, branch: Branch, world: World, ids: Sequence[NodeId]) -> None:
    """`ids` are those of the world's steps."""
    marks: list[dict[str, Any]] = []
    standing: dict[str, Any] = {"chat_id": branch.chat_id}
    number, last_end_id = 0, None
    for step, node_id in zip(world.steps, ids, strict=True):
        if not (one := step.chapter):
            continue
        if one.opening:
            number, standing["opened_id"] = number + 1, node_id
            await _open(tx, node_id, one.opening, number=number, before_id=last_end_id)
        if one.plan:
            standing |= {"plan": one.plan.model_dump(mode="json"), "planned_id": node_id}
        if one.closing:
            last_end_id = node_id
            await _close(tx, branch, node_id, one.closing)
        report = one.report.model_dump(mode="json") if one.report else None
        own = {"node_id": node_id, "marked_by": one.by, "report": report}
        marks.append(standing | own)
    await tx.insert_many(chapter_marks, marks)
    if world.offered:
        head = await tree.get_node(tx, branch.head_id)
        last = await tree.last_turn(tx, head)
        proposal = Proposal(**world.offered.model_dump(), turn_id=last.id)
        await put_proposal(tx, branch.id, await chapter_at(tx, head), proposal)
    if world.is_adventure:
        await owed.owe(tx, branch.id, kind="chapter")
        await owed.hasten(tx, branch.id, kind="chapter")


def dense_moves(world: World) -> Iterator[dict[str, Any]]:
    """What each turn carries of an assist that has made the pace dense."""
    state: Json = {"pace": Pace().model_dump()}
    move = None
    for step in world.steps:
        if step.turn is not None:
            now = {"stretch": state["pace"]["stretch"]}
            moved = any(said.details and said.details.dense for said in step.inputs)
            move = now if moved or move == now else None
            yield {HASTENED: move} if move else {}
        if edits := [edit for edit in step.state if edit.at[0] == "pace"]:
            state = applied(state, edits)


async def _open(
    tx: Tx, node_id: NodeId, opening: Opening, *, number: int, before_id: NodeId | None
) -> None:
    values = opening.model_dump(mode="json", exclude={"intensity"})
    await tx.insert(chapters, node_id=node_id, number=number, before_id=before_id, **values)
    if opening.intensity:
        await tx.insert(intensities, node_id=node_id, level=opening.intensity)


async def _close(tx: Tx, branch: Branch, node_id: NodeId, closing: Closing) -> None:
    settlement_id = None
    if closing.record:
        record, at = closing.record.model_dump(mode="json"), closing.written_at or tx.now
        settlement_id = await tx.insert(settlements, node_id=node_id, record=record, created_at=at)
    await tx.insert(
        boundaries,
        node_id=node_id,
        chat_id=branch.chat_id,
        branch_id=branch.id,
        closed_by=closing.by,
        settlement_id=settlement_id,
        whole=settlement_id is not None,
        errors=closing.errors,
        kind="chapter",
    )
