"""The day as a span to settle: its record, the memory that follows, and the evening card."""

from dataclasses import dataclass

from engine.cards.library import CardCache
from engine.days import line
from engine.days.briefing import briefing_for
from engine.days.chronicle import BAD_SUMMARIES, chronicle, gather
from engine.days.imported import is_imported
from engine.days.memory import as_judged, fold, memory_at, put_memory
from engine.days.record import DayRecord
from engine.days.reflection import reflect
from engine.locales import tr
from engine.settlement import boundaries
from engine.settlement.asking import Side
from engine.settlement.boundaries import Boundary
from engine.settlement.pipeline import Commit
from engine.store.database import Database, Tx
from engine.story import branches, outbox, tree
from engine.world.changes import Change

_WEEK = 7
_CHANGES_ON_A_CARD = 8
_PASSING = ("time", "place", "present", "scene", "profile", "scene_profile", "arc_profile")


@dataclass(frozen=True, slots=True)
class DaySpan:
    db: Database
    side: Side
    cards: CardCache

    def name(self, boundary: Boundary) -> str:
        return tr("Day {day}", day=boundary.node.day)

    async def propose(self, boundary: Boundary, *, last: bool) -> Commit:
        node = boundary.node
        async with self.db.read() as tx:
            old = await line.record_at(tx, boundary)
            # What a host asked to have improved is not replaced by a record made with no model.
            gave_up = bool(old) and boundary.bad_answers >= BAD_SUMMARIES
            kept = old if gave_up or not boundary.rewrite else None
            source = kept or await gather(tx, self.cards, boundary)
            briefing = await briefing_for(tx, self.cards, node.chat_id)
            before = await memory_at(tx, await boundaries.get_boundary(tx, node.dawn_id))
            earlier = await memory_at(tx, boundary) if old else None
        record = source if isinstance(source, DayRecord) else await chronicle(self.side, source)
        memory = fold(before, record)
        if kept or not old:
            async with self.db.read() as tx:
                memory = await as_judged(tx, node.id, memory)
        # Going over days that stand as they were, the model is asked once for each week of them.
        played = record.diaries or is_imported(boundary)
        if played and (last or not kept or node.day - memory.long_term_day >= _WEEK):
            memory = await reflect(self.side, briefing, memory, None if kept else record)
            if earlier and earlier.long_term_day > memory.long_term_day:
                memory.long_term, memory.long_term_day = earlier.long_term, earlier.long_term_day

        async def commit(tx: Tx) -> None:
            first = not await boundaries.settlements_at(tx, node.id)
            if not kept:
                await boundaries.add_settlement(tx, node.id, record.model_dump(mode="json"))
            morning = first and briefing.settings.mornings == "post" and not record.mid_scene
            await put_memory(tx, node.id, memory, morning_due=morning)
            if first and not is_imported(boundary):
                await _announce_evening(tx, boundary, record)
            elif kept and boundary.rewrite:
                text = tr(
                    "The side model gave no new summary of day {day}, so the old one stays.",
                    day=node.day,
                )
                await outbox.announce(tx, boundary.branch_id, "warning", text)

        return commit


def worth_telling(changes: list[Change]) -> list[Change]:
    """What players may know of a day's changes, without its comings and goings."""
    staged = {one.subject for one in changes if one.kind == "arc_stage" and one.after}
    return [
        one
        for one in changes
        if not one.hidden
        and one.kind not in _PASSING
        and not (one.kind in ("arc", "arc_progress") and one.subject in staged)
    ]


async def _announce_evening(tx: Tx, boundary: Boundary, record: DayRecord) -> None:
    if not (branch := await branches.get_branch(tx, boundary.branch_id)):
        return
    head = await tree.get_node(tx, branch.head_id)
    node, changed = boundary.node, worth_telling(record.changes)
    await outbox.announce(
        tx,
        boundary.branch_id,
        "evening",
        record.summary,
        day=record.day,
        changes=[one.told for one in changed[:_CHANGES_ON_A_CARD]],
        more_changes=max(len(changed) - _CHANGES_ON_A_CARD, 0),
        mid_scene=record.mid_scene,
        begun=head.turn_number > node.turn_number,
        node_id=node.id,
        turn_number=node.turn_number,
        needs_node=True,
        after_depth=(await tree.last_turn(tx, node)).depth,
    )
