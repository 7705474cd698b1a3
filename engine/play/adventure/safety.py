"""The safety button. Nothing that it stores, shows or logs says who pressed it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import sqlalchemy as sa

from engine.locales import sentences, tr, tr_later
from engine.models.call_texts import forget_quotes
from engine.play.access import Table, table_of
from engine.play.adventure.cutting import (
    Underway,
    breaking_in,
    can_take_back,
    cut_off,
    pause,
    take_back,
)
from engine.play.adventure.interrupting import interruption
from engine.play.engine import Engine
from engine.play.inspection import forget_prompts
from engine.play.moves import moved
from engine.play.seat import Seat
from engine.play.withdrawing import withdraw_turns
from engine.store.database import Tx
from engine.story import branches, gathering, inputs, outbox, tree, turns
from engine.story.ids import NodeId
from engine.story.inputs import Input
from engine.story.tables import nodes
from engine.story.turns import Turn
from engine.table.stakes import withhold_stakes
from engine.writing.author.played import Before

SAFETY = "safety"

Outcome = Literal["retracted", "stopped", "already", "steered"]

_PRESSED = tr_later("Someone pressed the safety button.")
# These tell the lead what to write, and would only have it write the same again.
_INSTRUCTIONS = ("assist", "direction")
_NEWEST = sa.select(sa.func.max(nodes.c.id)).where(nodes.c.chat_id == sa.bindparam("chat_id"))


async def press_safety(
    engine: Engine, seat: Seat, *, at: NodeId | None = None, draft_id: str | None = None
) -> Outcome:
    """Retract the reply that is being written, or else the last, and steer the next one away.

    `at` or `draft_id` is the reply that the button was under, which may have ended since.
    """
    async with breaking_in(engine, seat) as (tx, table, underway):
        branch = table.branch
        last = await turns.read_turn(tx, await tree.last_turn(tx, table.head))
        # A reply that was interrupted counts as one that is still being written.
        cut = await interruption(tx, table)
        stops = underway.writing or cut is not None
        meant = _is_meant(table, underway, last, at, draft_id, stops=stops)
        retracts = meant and await can_take_back(tx, table, last)
        if not (retracts or stops) and last.node.id <= (branch.safety_mark or 0):
            return "already"
        await branches.touch(
            tx, branch.id, safety_mark=await tx.value(_NEWEST, chat_id=branch.chat_id)
        )
        if not (retracts or stops):
            text = sentences(tr(_PRESSED), tr("The story will go another way."))
            await outbox.announce(tx, branch.id, "steering", text, what=SAFETY)
        else:
            await cut_off(tx, table, underway)
            origin = cut.details["origin"] if cut else underway.origin
            origin = "scene" if origin == "reply" else origin
            asked = (one.id for one in underway.said if one.kind in _INSTRUCTIONS)
            await inputs.set_status(tx, asked, "dropped")
            narrated = retracts and last.reply.origin == "narration"
            if retracts:
                await _retract(tx, table, last, underway)
                origin = "narration" if narrated else "scene"
            outcome = (
                tr("The reply is taken back, and the story will go another way.")
                if retracts
                else tr(
                    "The reply that was being written is taken back, and the story will go another"
                    " way."
                )
            )
            text = sentences(tr(_PRESSED), outcome)
            # A host's own words cannot be written again, so a host may bring them back.
            undo = {"left": branch.head_id, "dropped": [], "by": None}
            await pause(tx, table, text, origin, what=SAFETY, **undo if narrated else {})
        await _spare(tx, seat)
    if branch.wait_due_at is not None:
        engine.replies.wake(branch.id)  # A vote on the reply's options is called off.
    await moved(engine, branch)
    await engine.coauthor.show(branch.id)
    return "retracted" if retracts else "stopped" if stops else "steered"


async def within_reach(engine: Engine, seat: Seat) -> NodeId | None:
    """The last reply, if it can be retracted. It may be the one that a press was meant for."""
    async with engine.db.read() as tx:
        table = await table_of(tx, seat, to_play=True)
        last = await turns.read_turn(tx, await tree.last_turn(tx, table.head))
        reached = last.node.id >= (table.branch.retracted_id or 0)
        return last.node.id if reached and await can_take_back(tx, table, last) else None


def _is_meant(
    table: Table,
    underway: Underway,
    last: Turn,
    at: NodeId | None,
    draft_id: str | None,
    *,
    stops: bool,
) -> bool:
    """However many press, and however often, the story is never taken back past one reply."""
    branch = table.branch
    # The one that was retracted is the last again if a save has brought it back.
    if at is not None:
        return at == last.node.id and at >= (branch.retracted_id or 0)
    if last.node.id <= (branch.safety_mark or 0) and last.node.id != branch.retracted_id:
        return False
    if draft_id is None:
        return not stops
    # The draft has become the last reply, unless it failed or was cut off.
    return branch.notice_id is None and not (underway.draft and underway.draft.id == draft_id)


async def _spare(tx: Tx, seat: Seat) -> None:
    """A choice is kept with its dice, but what it risked may be just what the table refused."""
    table = await table_of(tx, seat)
    said = await inputs.unanswered(tx, table.branch.id)
    await withhold_stakes(tx, await tree.last_turn(tx, table.head), said)


def _words(said: Sequence[Input]) -> tuple[Input, ...]:
    return tuple(one for one in said if one.kind not in _INSTRUCTIONS)


async def _retract(tx: Tx, table: Table, turn: Turn, underway: Underway) -> None:
    """What players said is kept, unless it is an instruction or one of the reply's own options."""
    options = turn.reply.options
    words = _words(underway.said)
    said = [*words, *await gathering.gathered(tx, table.branch.id)]
    chosen = [i for i in said if i.kind == "choice" and any(i.text in o for o in options)]
    await inputs.set_status(tx, (one.id for one in chosen), "dropped")
    later = [one for one in words if one not in chosen]
    kept = replace(turn, inputs=_words(turn.inputs))
    await take_back(tx, table, kept, later, "held", new_dice=False)
    await branches.touch(tx, table.branch.id, retracted_id=turn.node.id)
    await withdraw_turns(
        tx, table.chat.id, [turn.node], Before({turn.node.id: turn}, retracted=True)
    )
    await forget_quotes(tx, [one.id for one in turn.inputs])
    await forget_prompts(tx, [table.branch.id])
