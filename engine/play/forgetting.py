"""Forgetting: saying what would go, and then taking it from every model, on every branch."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import partial

import sqlalchemy as sa

from engine.errors import PlayError
from engine.locales import tr
from engine.memory import pins
from engine.memory.forgetting import strike_mentions
from engine.models.call_texts import forget_quotes, made_since
from engine.play import pinning
from engine.play.access import Table, table_of
from engine.play.engine import Engine
from engine.play.forgetting_plan import Loss, Plan, meant, plan_for
from engine.play.memories import Which
from engine.play.moves import moved
from engine.play.seat import Seat
from engine.play.withdrawing import Bill, withdraw_turns
from engine.store.database import Tx
from engine.story import branches, chats, tombstones
from engine.story.ids import BranchId, InputId
from engine.story.tables import chats as chat_rows
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.table.whispers import erase_whispers
from engine.writing.author.played import before_changing


async def preview(engine: Engine, seat: Seat, which: Which) -> Loss:
    return (await plan_for(engine, seat, which)).loss


async def forget(engine: Engine, seat: Seat, which: Which) -> Loss:
    """A correction is pinned in its place. If that has no room, nothing is forgotten either."""
    async with engine.db.read() as tx:
        table = await pinning.table_to_change(tx, seat)
        everywhere = await branches.branches_of(tx, table.chat.id)
    async with AsyncExitStack() as held:
        # A reply that is being written has read it, and may say it again.
        for branch in everywhere:
            await held.enter_async_context(engine.turn_locks[branch.id])
        plan = await plan_for(engine, seat, which)
        if plan.loss.is_empty and not plan.loss.correction:
            raise PlayError(tr("Nothing of that is remembered any more."))
        room_tokens = await pinning.room_for_pins(engine, seat) if plan.loss.correction else 0
        async with engine.db.write() as tx:
            # The chat first, as a turn's commit locks it first.
            await chats.change_chat(tx, table.chat.id, edition=chat_rows.c.edition + 1)
            # Any change to the text since the plan was made has taken the lookup away.
            await meant(tx, table := await table_of(tx, seat), which)
            bill = partial(engine.budgets.tabs.open_or_wait, player_id=seat.player_id)
            waking = await _carry_out(tx, table, plan, bill)
            if plan.loss.correction:
                table = await table_of(tx, seat, to_play=True)
                await pinning.put_pin(engine, tx, table, plan.loss.correction, room_tokens)
        if plan.loss.correction:
            await moved(engine, table.branch)
    for branch_id in waking:
        engine.chores.wake(branch_id)
        await engine.coauthor.show(branch_id)
    return plan.loss


async def _carry_out(tx: Tx, table: Table, plan: Plan, bill: Bill) -> list[BranchId]:
    struck = {node_id for mention in plan.mentions for node_id in mention.node_ids}
    before = await before_changing(tx, struck, to_forget=plan.tombstone)
    await pins.remove_pins(tx, (pin.id for pin in plan.pins))
    await erase_whispers(tx, plan.loss.whispers)
    await strike_mentions(tx, plan.mentions)
    if plan.tombstone:
        await tombstones.add_tombstone(tx, table.chat.id, plan.tombstone)
    changed = await tx.all(Node, nodes.select().where(nodes.c.id.in_(struck)))
    await forget_quotes(tx, [InputId(one.key) for one in plan.mentions if one.kind == "input"])
    calls = sa.true() if plan.everywhere else await _calls_since(tx, changed)
    await pinning.forget_copies(tx, table, calls, *map(pinning.quoting, plan.pins))
    changed = list(dict.fromkeys([*changed, *plan.restating]))
    return await withdraw_turns(tx, table.chat.id, changed, before, bill) if changed else []


async def _calls_since(tx: Tx, turns: Sequence[Node]) -> sa.ColumnElement[bool]:
    """A turn's own call ends before its node is made, so they count from the node before it."""
    if not turns:
        return sa.false()
    before = nodes.c.id.in_({turn.parent_id or turn.id for turn in turns})
    since = await tx.value(sa.select(sa.func.min(nodes.c.created_at)).where(before))
    return made_since(turns[0].chat_id, since)
