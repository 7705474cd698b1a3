"""Proposing, editing and confirming the plan of a chapter."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine.adventure import chapter_cards, gate, marking
from engine.adventure.chapter_planner import plain_plan
from engine.adventure.chapter_proposals import (
    Proposal,
    blank_proposal,
    drop_proposal,
    just_confirmed,
    proposal_of,
    put_proposal,
)
from engine.adventure.chapters import Chapter, chapter_at
from engine.adventure.lengths import is_chinese
from engine.adventure.plans import MAX_PLAN_LENGTH, MAX_SETUP_LENGTH, Setup, read_curve
from engine.errors import PlayError, Stale
from engine.files import one_line, storable_text
from engine.locales import tr
from engine.names import check_length
from engine.play.access import Table
from engine.play.adventure.chapter_play import retry_scene
from engine.play.adventure.chapters import adventure_of
from engine.play.engine import Engine
from engine.play.moves import between_turns, moved
from engine.play.phrases import mark_done
from engine.play.seat import Seat
from engine.settlement import owed
from engine.store.database import Tx
from engine.story import outbox
from engine.story.outbox import Notice

_PASSED_OVER_KEPT = 3


@dataclass(frozen=True, slots=True)
class _Planning:
    table: Table
    chapter: Chapter | None
    offered: Proposal | None

    @property
    def proposal(self) -> Proposal:
        return self.offered or blank_proposal(self.chapter)

    @property
    def under_way(self) -> Chapter | None:
        return self.chapter if self.chapter and not self.chapter.is_over else None


async def on_offer(engine: Engine, seat: Seat, card_id: int | None = None) -> Proposal | None:
    """`card_id` is the notice that the player's button is on, which must still be the last."""
    async with engine.db.read() as tx:
        planning = await _planning(tx, seat)
        if card_id is not None:
            await _card(tx, planning, card_id)
        return planning.offered


async def propose(engine: Engine, seat: Seat, card_id: int | None = None) -> None:
    """Have a new plan drawn up, for the next chapter or for the rest of this one."""
    async with engine.db.write() as tx:
        planning = await _planning(tx, seat)
        if card_id is not None:
            await _card(tx, planning, card_id)
        old = planning.proposal
        passed = (*old.passed_over, old.plan.direction) if old.plan else old.passed_over
        await _put(tx, planning, plan=None, passed_over=passed[-_PASSED_OVER_KEPT:])
    await moved(engine, planning.table.branch)


async def edit(
    engine: Engine, seat: Seat, *, direction: str = "", goal: str = "", curve: str = ""
) -> None:
    """Offer the plan with these in the place of its own. A curve that cannot be read is refused,
    and the rest is kept."""
    check_length(direction, MAX_PLAN_LENGTH, of="A direction")
    check_length(goal, MAX_PLAN_LENGTH, of="A goal")
    check_length(curve, MAX_PLAN_LENGTH, of="A curve")
    typed = {"direction": one_line(storable_text(direction)), "goal": one_line(storable_text(goal))}
    changed: dict[str, object] = {name: text for name, text in typed.items() if text}
    refusal = None
    try:
        changed |= {"curve": read_curve(curve)} if curve.strip() else {}
    except PlayError as error:
        if not changed:
            raise
        refusal = PlayError(
            tr("{problem} The rest is kept.", problem=error.problem), remedy=error.remedy
        )
    async with engine.db.write() as tx:
        planning = await _planning(tx, seat)
        followed = planning.under_way.plan if planning.under_way else None
        plan = planning.proposal.plan or followed
        plan = plan or plain_plan(chinese=is_chinese(direction + goal))
        await _put(tx, planning, plan=plan.model_copy(update=changed), edited_by=seat.name)
        await mark_done(tx, planning.table)
    await moved(engine, planning.table.branch)
    if refusal:
        raise refusal


async def setup_of(engine: Engine, seat: Seat) -> Setup:
    async with engine.db.read() as tx:
        return _before_opening(await _planning(tx, seat)).setup


async def set_up(
    engine: Engine, seat: Seat, answers: Mapping[str, str], *, unlabelled: str = ""
) -> None:
    """Say what the card does not: any of the premise, the characters and the others.

    An `unlabelled` answer is for the first thing that the plan still asks. A plan that no player
    has edited is drawn up again from the answers.
    """
    for text in (*answers.values(), unlabelled):
        check_length(text, MAX_SETUP_LENGTH, of="An answer")
    async with engine.db.write() as tx:
        planning = await _planning(tx, seat)
        old = _before_opening(planning)
        if unlabelled:
            answers = {**answers, _first_asked(old, answers): unlabelled}
        given = {name: storable_text(text).strip() for name, text in answers.items()}
        setup = old.setup.model_copy(update=given)
        needs = old.needs and tuple(need for need in old.needs if need not in given)
        plan = old.plan if old.edited_by or setup == old.setup else None
        await _put(tx, planning, setup=setup, needs=needs, plan=plan)
    await moved(engine, planning.table.branch)


def _first_asked(proposal: Proposal, answered: Mapping[str, str]) -> str:
    if not (asked := [need for need in proposal.needs or () if need not in answered]):
        raise PlayError(
            tr("The plan asks nothing that this could answer."),
            remedy=tr("Give it as `premise:`, `characters:` or `others:`."),
        )
    return asked[0]


async def confirm(engine: Engine, seat: Seat, card_id: int | None = None) -> Chapter:
    """Open the next chapter on the plan that is offered, or follow that for the rest of this.

    With none on offer, a first scene that could not be set is tried again.
    """
    async with between_turns(engine, seat) as branch:
        if card_id is None and (retried := await retry_scene(engine, branch.id)):
            return retried
        async with engine.db.write() as tx:
            planning = await _planning(tx, seat)
            table, chapter, offered = planning.table, planning.chapter, planning.offered
            card = await _card(tx, planning, card_id)
            if not offered and just_confirmed(chapter, table.head):
                raise Stale(
                    tr("The plan is confirmed already."),
                    remedy=tr("To say that word in the story, put it in quotation marks."),
                )
            if not offered:
                raise PlayError(
                    tr("No plan is on offer."), remedy=tr("`/chapter plan` proposes one.")
                )
            if not (plan := offered.plan):
                raise PlayError(
                    tr("The plan is being drawn up."), remedy=tr("Confirm it once it shows.")
                )
            at, by = (tx, table.branch, table.head), seat.player_id
            if planning.under_way:
                node = await marking.change_plan(*at, planning.under_way, plan, by=by)
            else:
                setup, settings = offered.setup, table.settings
                node = await marking.open_chapter(
                    *at, plan, after=chapter, setup=setup, settings=settings, by=by
                )
            await drop_proposal(tx, branch.id, chapter)
            if card:
                # A swipe puts a change of plan on another node, so only an opening names its own.
                fixed = {} if planning.under_way else chapter_cards.standing_on(node)
                await outbox.revise(
                    tx, branch.id, card, card.text, open=False, by=seat.name, **fixed
                )
            await mark_done(tx, table)
            now = await chapter_at(tx, node)
        await moved(engine, branch)
    assert now is not None
    return now


async def keep_plan(engine: Engine, seat: Seat, card_id: int) -> None:
    """Turn down a new plan for a chapter that is under way."""
    async with engine.db.write() as tx:
        planning = await _planning(tx, seat)
        await _card(tx, planning, card_id)
        if not planning.under_way:
            raise Stale(
                tr("A chapter cannot open without a plan."), remedy=tr("Edit it, or confirm it.")
            )
        await drop_proposal(tx, planning.table.branch.id, planning.chapter)
        await chapter_cards.retract(tx, planning.table.branch.id)
    await engine.show(seat.place_id)


async def _planning(tx: Tx, seat: Seat) -> _Planning:
    table, chapter = await adventure_of(tx, seat, to_play=True)
    if chapter and not chapter.is_over and (refusal := gate.out_of_play(chapter)):
        raise refusal
    return _Planning(table, chapter, await proposal_of(tx, table.branch.id, chapter))


def _before_opening(planning: _Planning) -> Proposal:
    if planning.under_way:
        raise PlayError(
            tr("Chapter {number} is under way.", number=planning.under_way.number),
            remedy=tr("Change the premise or the characters before the next opens."),
        )
    return planning.proposal


async def _card(tx: Tx, planning: _Planning, card_id: int | None) -> Notice | None:
    about = planning.chapter.mark if planning.chapter else None
    card = await chapter_cards.showing(tx, planning.table.branch, "plan", about)
    if card_id is not None and not (card and card.id == card_id and planning.offered):
        raise Stale(
            tr("That plan is no longer on offer."), remedy=tr("`/chapter plan` proposes one.")
        )
    return card


async def _put(tx: Tx, planning: _Planning, **changes: object) -> None:
    table, proposal = planning.table, planning.proposal.model_copy(update=changes)
    await put_proposal(tx, table.branch.id, planning.chapter, proposal)
    if proposal.plan:
        await chapter_cards.offer_plan(tx, table.branch.id, table.head, planning.chapter, proposal)
    else:
        await chapter_cards.retract(tx, table.branch.id)
        await owed.owe(tx, table.branch.id, kind="chapter")
