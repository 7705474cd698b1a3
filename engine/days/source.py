"""What the lead is told of the days before, and of today."""

from collections.abc import Sequence

from engine.days import line, plans
from engine.days.imported import is_imported
from engine.days.own_memory import OwnMemories
from engine.days.planner import plan_line
from engine.days.plans import Outline, Plan
from engine.days.recollection import recollect
from engine.days.record import DayRecord
from engine.locales import trc_later
from engine.names import counted
from engine.prompt.budget import fit, head
from engine.prompt.offers import Moment, Offer
from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.settlement import boundaries
from engine.settlement.boundaries import Boundary
from engine.store.database import Database, Tx
from engine.story import tree
from engine.story.knowing import knew_all, was_there_for
from engine.story.turns import Section
from engine.world.snapshots import state_at

# Shares of the context that is spare.
MEMORY_SHARE = 0.22
TODAY_SHARE = 0.15

_KINDS = ("day", "memory")

_INSPECTED = trc_later("inspection", "Day memory", "left out, as it has yet to be settled")


class DaySource:
    def __init__(self, db: Database) -> None:
        self._db, self._own = db, OwnMemories()

    async def offer(self, moment: Moment) -> Offer:
        parent, viewpoint = moment.parent, moment.viewpoint
        async with self._db.read() as tx:
            eve = await boundaries.get_boundary(tx, parent.last_day_end)
            edition = eve.edition if eve else 0
            made = await plans.plans_of(tx, parent, parent.today)
            outline = (
                await plans.outline_at(tx, made[-1].node_id, edition=edition) if made else None
            )
            if made and not viewpoint.knows_all:
                made, outline = await _known_of(tx, moment, made, outline)
            yesterday, remembered = None, []
            if eve:
                yesterday = await line.record_at(tx, eve)
                state = (await state_at(tx, parent)).state
                budget_tokens = int(moment.spare_tokens * MEMORY_SHARE)
                memory = await self._own.at(tx, viewpoint, eve)
                remembered = recollect(memory, state, budget_tokens=budget_tokens)
                if yesterday and not await knew_all(tx, viewpoint, eve.node):
                    # Ideas are drawn from the whole state.
                    yesterday = yesterday.model_copy(update={"seeds": [], "meanwhile": []})
        today = _today(moment, eve, yesterday, made, outline)
        # The edition is in each key, so that text which has been written again leaves the prompt.
        mark = f"{edition} "
        reasons = [("Day memory", counted(len(remembered), "line"))] if remembered else []
        if eve and not yesterday:
            reasons.append((f"Day {eve.node.day}", "left out, as it has yet to be settled"))
        return Offer(
            current=[Section(s.kind, mark + s.key, s.text, s.order) for s in (*today, *remembered)],
            withdrawn=lambda section: section.kind in _KINDS and not section.key.startswith(mark),
            reasons=reasons,
        )


async def _known_of(
    tx: Tx, moment: Moment, made: Sequence[Plan], outline: Outline | None
) -> tuple[list[Plan], Outline | None]:
    """An outline is drawn from the whole state, and from every plan."""
    viewpoint, known = moment.viewpoint, []
    for plan in made:
        node = await tree.get_node(tx, plan.node_id)
        if await was_there_for(tx, viewpoint, moment.parent, node):
            known.append(plan)
    return known, outline if known == made and await knew_all(tx, viewpoint, node) else None


def _today(
    moment: Moment,
    eve: Boundary | None,
    yesterday: DayRecord | None,
    made: Sequence[Plan],
    outline: Outline | None,
) -> list[Section]:
    day, budget_tokens = moment.parent.today, int(moment.spare_tokens * TODAY_SHARE)
    told = {"number": f"This is day {day} of play."} if eve else {}
    if eve and eve.node.turn_number == moment.parent.turn_number and not is_imported(eve):
        mid_scene = yesterday.mid_scene if yesterday else eve.closed_by is None
        told[f"dawn {day}"] = render(__package__, "prompts/dawn", mid_scene=mid_scene)
    for number, plan in enumerate(made):
        text = f"For day {day}, {plan_line(plan)}"
        told[f"plan {day} {number}"] = head(text, budget_tokens=budget_tokens // 2 // len(made))
    if outline:
        guide = render(__package__, "prompts/guide", day=day, beats=outline.beats)
        told["outline"] = as_text(head(guide, budget_tokens=budget_tokens * 2 // 5))
    if yesterday and (yesterday.seeds or yesterday.meanwhile):
        ideas = render(
            __package__,
            "prompts/ideas",
            day=day,
            seeds=yesterday.seeds,
            meanwhile=yesterday.meanwhile,
        )
        told["ideas"] = as_text(head(ideas, budget_tokens=budget_tokens // 2))
    sections = (Section("day", key, text) for key, text in told.items() if text)
    return fit(sections, budget_tokens=budget_tokens)
