"""Planning, beginning and ending a day, setting its schedule, and having days written again."""

import asyncio
from dataclasses import dataclass

from engine.adventure import gate
from engine.cards import library
from engine.days import closing, line, plans, redoing
from engine.days.schedule import next_close, split_schedule
from engine.errors import NotAllowed, PlayError, Stale
from engine.files import storable_text
from engine.locales import tr
from engine.names import check_length
from engine.play import settings
from engine.play.access import HOSTS_ARE, Table, table_if_any, table_of
from engine.play.engine import Engine
from engine.play.moves import MOVED_ON, Busy, between_turns, holding, moved
from engine.play.narrate import narrate
from engine.play.prepare import Take
from engine.play.seat import Seat
from engine.settlement import boundaries, owed
from engine.store.database import Tx
from engine.story import branches, inputs, outbox, players, tree, turns
from engine.story.settings import Settings, settings_for

MAX_PLAN_LENGTH = 2000
MAX_PLANS_EACH = 5
_MAX_SCHEDULE_LENGTH = 100
# How long a scene that was asked for waits for the seeds or the outline that it should follow.
_SCENE_WAIT_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Schedule:
    settings: Settings
    of_server: bool
    """Whether it is the server's default, rather than a chat's."""
    next_at: float | None


async def plan(engine: Engine, seat: Seat, text: str) -> None:
    """Record what the player means to do today, word for word, and have the day outlined."""
    if not (text := storable_text(text)).strip():
        raise PlayError(tr("That plan is empty."), remedy=tr("Say what you mean to do today."))
    check_length(text, MAX_PLAN_LENGTH, of="A plan")
    async with between_turns(engine, seat) as branch:
        async with engine.db.write() as tx:
            # A morning's plan must not land on a day that the clock has yet to close.
            await closing.close_if_due(tx, branch.id)
            table = await table_of(tx, seat, to_play=True)
            made = await plans.plans_of(tx, table.head, table.head.today)
            if sum(one.player_id == seat.player_id for one in made) >= MAX_PLANS_EACH:
                raise PlayError(
                    tr(
                        "You have made {max_plans_each} plans for today already.",
                        max_plans_each=MAX_PLANS_EACH,
                    ),
                    remedy=tr("The story follows whatever you do, planned or not."),
                )
            await engine.budgets.tabs.require(tx, table.chat.id, seat.player_id)
            cast = await library.speakers(tx, engine.cards, table.chat.id)
            name = await players.enrol(
                tx, table.chat, seat.player_id, seat.name, cast=cast, plays=True
            )
            node = await plans.add_plan(tx, table.head, seat.player_id, name, text)
            await branches.add_aside(tx, table.branch, node.id)
            await owed.owe(tx, branch.id)
            await outbox.announce(
                tx,
                branch.id,
                "plan",
                tr("{name}'s plan for day {day}: {text}", name=name, day=node.day, text=text),
                after_depth=(await tree.last_turn(tx, node)).depth,
            )
        await moved(engine, branch)


async def begin(engine: Engine, seat: Seat, *, after_turn: int | None = None) -> None:
    """Have the lead set the next scene. A button says which turn it followed."""
    async with engine.db.read() as tx:
        table = await table_of(tx, seat, to_play=True)
        await _check_scene_wanted(tx, table, after_turn)
    await engine.caught_up(table.branch.id, slow=True, seconds=_SCENE_WAIT_SECONDS)
    async with holding(engine, seat) as table:
        async with engine.db.read() as tx:
            await _check_scene_wanted(tx, table, after_turn)
        take = Take(origin="scene", parent=table.head, inputs=(), asked_by=seat.player_id)
        await narrate(engine, table.branch, take)


async def _check_scene_wanted(tx: Tx, table: Table, after_turn: int | None) -> None:
    head = table.head
    if after_turn not in (None, head.turn_number):
        raise Stale(tr(MOVED_ON), remedy=tr("Answer the last reply instead."))
    await gate.require_play(tx, table.settings, head)
    if await inputs.unanswered(tx, table.branch.id):
        raise Stale(
            tr("A message here has no reply yet."), remedy=tr("Wait for it, or press Retry.")
        )
    if head.kind == "turn" and head.turn_number and not (await turns.read_turn(tx, head)).inputs:
        raise Stale(tr("The scene is set."), remedy=tr("Answer it, or `/swipe` for another."))


async def end(engine: Engine, seat: Seat) -> int:
    """Close the day now, after any reply that is being written. Returns its number."""
    async with between_turns(engine, seat) as branch:
        async with engine.db.write() as tx:
            table = await table_of(tx, seat, to_play=True)
            # A reply that was begun before we started may have died with the process before us.
            if closing.being_written(tx, table.branch, since=engine.opened_at):
                raise Busy
            head = table.head
            eve = await boundaries.get_boundary(tx, head.last_day_end)
            made = await plans.plans_of(tx, head, head.today)
            if made or await closing.played_today(tx, head):
                await _require_part(tx, table, made, eve.node.depth + 1 if eve else 1)
                await engine.budgets.tabs.open(tx, table.chat.id, seat.player_id)
                closed = await closing.close_day(tx, table.branch, head, by=seat.player_id)
            elif eve and not eve.whole:
                closed = eve.node
                await owed.hasten(tx, branch.id)
            else:
                raise PlayError(
                    tr("No one has played on day {today} yet.", today=head.today),
                    remedy=tr("Play a turn, or `/day plan` it."),
                )
        await moved(engine, branch)
    return closed.day


async def _require_part(tx: Tx, table: Table, made: list[plans.Plan], from_depth: int) -> None:
    if table.is_host or table.seat.player_id in {one.player_id for one in made}:
        return
    told = await turns.read_turns(tx, table.head, from_depth=from_depth)
    if not any(said.player_id == table.seat.player_id for turn in told for said in turn.inputs):
        raise NotAllowed(
            tr("Only a host, or whoever played today, can end the day."), remedy=tr(HOSTS_ARE)
        )


async def schedule(
    engine: Engine, seat: Seat, time: str = "", zone: str = "", scope: settings.Where | None = None
) -> Schedule:
    """Set when days end, or with neither a time nor a zone say when they do."""
    # A terminal divides "9 pm" between the two, and in Discord both may be typed in the first.
    check_length(time + zone, _MAX_SCHEDULE_LENGTH, of="A schedule")
    time, zone = split_schedule(f"{time} {zone}")
    if wanted := {key: value for key, value in (("day_ends", time), ("time_zone", zone)) if value}:
        await settings.change_several(engine, seat, wanted, scope)
    async with engine.db.read() as tx:
        table = None
        if scope != "server" and (seat.direct or await table_if_any(tx, seat)):
            table = await table_of(tx, seat)
        elif seat.direct:
            raise NotAllowed(tr("A server's defaults are seen and changed in that server."))
        chosen = table.settings if table else await settings_for(tx, seat.servers[0], None)
        return Schedule(chosen, table is None, next_close(chosen, tx.now))


async def rebuild(engine: Engine, seat: Seat, day: int | None = None) -> bool:
    """Make the memory again from the days' records, or first write one day's record again.

    Returns whether it was done in time to say so. If not, it goes on in the background.
    """
    async with engine.db.write() as tx:
        table = await table_of(tx, seat, to_play=True)
        table.require_host(tr("rebuild the days"))
        if not (closed := await line.closings(tx, table.head)):
            raise PlayError(
                tr("No day has been closed yet."), remedy=tr("`/day end` closes this one.")
            )
        if day is not None and not 1 <= day <= len(closed):
            raise PlayError(
                tr(
                    "Day {day} is not a closed day: those go up to {number}.",
                    day=day,
                    number=len(closed),
                )
            )
        await engine.budgets.tabs.require(tx, table.chat.id, seat.player_id)
        await engine.budgets.tabs.open(tx, table.chat.id, seat.player_id)
        waking = await redoing.rebuild(tx, closed[(day or 1) - 1], rewrite=day is not None)
    # One branch first, so that the others find what they share already made.
    await asyncio.wait([engine.slow_chores.wake(table.branch.id)], timeout=_SCENE_WAIT_SECONDS)
    for branch_id in set(waking) - {table.branch.id}:
        engine.chores.wake(branch_id)
    async with engine.db.read() as tx:
        last = await boundaries.get_boundary(tx, closed[-1].node.id)
    return bool(last and last.whole)
