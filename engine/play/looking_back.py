"""Reading the days of the line that is showing. Nothing here writes, or waits on a model."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from engine.days import affinity, chart, closing, line, plans, timeline
from engine.days.affinity import Course
from engine.days.events import Played, events_of
from engine.days.line import Day
from engine.days.memory import Dated, memory_at
from engine.days.open_threads import Unresolved, unresolved
from engine.days.plans import Beat, Plan
from engine.days.record import DayRecord, Event
from engine.days.schedule import next_close
from engine.days.timeline import Entry, Subject
from engine.errors import PlayError, Stale
from engine.locales import sentences, tr, trc
from engine.names import matching, name_key, pick
from engine.play.access import Table, table_of
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.settlement import boundaries
from engine.settlement.boundaries import Boundary
from engine.store.database import Tx
from engine.story import players, tree, turns
from engine.story.ids import NodeId
from engine.story.settings import Settings
from engine.story.turns import Turn
from engine.world import history
from engine.world.changes import Change
from engine.world.matching import match_name
from engine.world.scribe import failures_of
from engine.world.snapshots import state_at
from engine.world.state import WorldState


@dataclass(frozen=True, slots=True)
class DaySheet:
    number: int
    today: int
    plans: list[Plan]
    events: list[Event]
    is_host: bool


@dataclass(frozen=True, slots=True)
class Today:
    sheet: DaySheet
    beats: list[Beat]
    current_beat: int
    """Counted from 0, by the events that have ended since the outline was made."""
    settings: Settings
    ends_at: float | None
    played: bool
    """The clock passes over a day on which no one has played."""
    paused: bool


@dataclass(frozen=True, slots=True)
class Unsettled:
    sheet: DaySheet
    why: str


@dataclass(frozen=True, slots=True)
class Settled:
    sheet: DaySheet
    record: DayRecord
    earlier: list[str]
    """The summaries that a rebuild superseded, oldest first."""


@dataclass(frozen=True, slots=True)
class Logged:
    """Changes, and their cause: a turn, or else the host who corrected the state."""

    changes: list[Change]
    turn: Turn | None
    corrected_by: str


@dataclass(frozen=True, slots=True)
class Timeline:
    entries: list[Entry]
    subjects: dict[str, Subject]
    """By label."""
    memories: dict[Subject, list[Dated]]
    state: WorldState
    today: int


@dataclass(frozen=True, slots=True)
class Chart:
    courses: list[Course]
    left_out: int
    picture: bytes


async def day_of_card(engine: Engine, seat: Seat, node_id: NodeId) -> int:
    """The day of the node that a card was posted for. Raises Stale if it has left the line."""
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
        if not (node := await tree.find_node(tx, table.chat.id, node_id)):
            raise Stale(tr("That day belongs to a chat which is no longer running here."))
        # A plan is repeated after each new take, so its first node need not be on the line.
        if await tree.on_line(tx, table.head, node.id) or (
            node.kind == "plan" and node.dawn_id == table.head.last_day_end
        ):
            return node.day
    raise Stale(
        tr(
            "That day {day} is no longer part of the story, which has gone back since.",
            day=node.day,
        ),
        remedy=tr("`/day show` has the days as they are now."),
    )


async def show_day(
    engine: Engine, seat: Seat, number: int | None = None
) -> Today | Unsettled | Settled:
    """By default today, or the last closed day while today is still empty."""
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
        head = table.head
        if number is None:
            begun = await _is_begun(tx, table)
            number = head.today if begun or head.today == 1 else head.today - 1
        day = await _day(tx, table, number)
        made = await plans.plans_of(tx, day.last, number)
        events = day.record.events if day.record else [e.event for e in await events_of(tx, day)]
        sheet = DaySheet(number, head.today, made, events, table.is_host)
        if day.boundary is None:
            return await _today(tx, table, sheet)
        if day.record is None:
            return Unsettled(sheet, await _why_unsettled(tx, table, day.boundary))
        earlier = [
            DayRecord.model_validate(one.record).summary
            for one in await boundaries.settlements_at(tx, day.last.id)
            if not one.withdrawn and one.id != day.boundary.settlement_id
        ]
        return Settled(sheet, day.record, earlier)


async def show_event(engine: Engine, seat: Seat, day: int, number: int) -> tuple[Played, int]:
    """One event in full, and how many its day has."""
    async with engine.db.read() as tx:
        played = await events_of(tx, await _day(tx, await table_of(tx, seat), day))
    if not 1 <= number <= len(played):
        raise Stale(
            tr("Day {day} has no such event now.", day=day),
            remedy=tr("Open `/day show {day}` again.", day=day),
        )
    return played[number - 1], len(played)


async def change_log(
    engine: Engine, seat: Seat, number: int, *, secrets: bool = False
) -> tuple[list[Logged], bool]:
    """A day's changes, oldest first, and whether this reader could ask for hidden ones besides."""
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
        if secrets:
            table.require_host(tr("see secrets and triggers"))
        day = await _day(tx, table, number)
        steps = await history.steps(tx, day.last, from_depth=day.from_depth)
        played = await turns.read_turns(tx, day.last, from_depth=day.from_depth, whole=True)
        told = {turn.node.id: turn for turn in played}
        names = {one.player_id: one.name for one in await players.players_of(tx, table.chat.id)}
    logged = []
    for step in steps:
        if shown := [one for one in step.changes if secrets or not one.hidden]:
            by = names.get(step.corrected_by, tr("a host")) if step.corrected_by else ""
            logged.append(Logged(shown, told.get(step.node.id), by))
    return logged, table.is_host and any(one.hidden for step in steps for one in step.changes)


async def diaries(
    engine: Engine, seat: Seat, number: int | None = None
) -> tuple[DayRecord, list[DayRecord]]:
    """The record of a day, by default the last that has a diary, and of all the settled days."""
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
        days = await line.days_of(tx, table.head)
        records = [day.record for day in days if day.record]
        if number is None:
            if written := [record for record in records if record.diaries]:
                return written[-1], records
            number = max(len(days) - 1, 1)
        _check_number(table, number)
        day = days[number - 1]
        if day.record:
            return day.record, records
        if day.boundary:
            why = await _why_unsettled(tx, table, day.boundary)
            raise PlayError(tr("Day {number} has no diaries yet.", number=number), remedy=why)
    raise PlayError(
        tr(
            "Diaries are written when a day ends, and day {number} is still going on.",
            number=number,
        ),
        remedy=tr("`/day end` closes it now."),
    )


async def show_timeline(engine: Engine, seat: Seat) -> Timeline:
    async with engine.db.read() as tx:
        head = (await table_of(tx, seat)).head
        state, days = (await state_at(tx, head)).state, await line.days_of(tx, head)
        entries = await timeline.entries_of(tx, days, state)
        memory = await memory_at(tx, await boundaries.get_boundary(tx, head.last_day_end))
    subjects = timeline.subjects_of(entries, state)
    memories = {one: one.remembers(memory) for one in subjects.values()}
    return Timeline(entries, subjects, memories, state, head.today)


async def open_threads(engine: Engine, seat: Seat) -> tuple[list[Unresolved], WorldState]:
    async with engine.db.read() as tx:
        head = (await table_of(tx, seat)).head
        state = (await state_at(tx, head)).state
        memory = await memory_at(tx, await boundaries.get_boundary(tx, head.last_day_end))
        # The memory knows nothing of today, nor of any day that waits to be settled.
        closed = await line.closings(tx, head)
        from_depth = max((one.node.depth for one in closed if one.settlement_id), default=None)
        steps = await history.steps(tx, head, from_depth=from_depth + 1) if from_depth else []
    changed = (one for step in steps for one in step.changes if one.kind == "thread")
    ended = [one.subject for one in changed if one.subject not in state.threads]
    return unresolved(state, memory, closed=ended), state


async def affinity_chart(engine: Engine, seat: Seat, character: str = "") -> Chart:
    """Where there are too many lines, the reader's own go first, then those that range furthest."""
    async with engine.db.read() as tx:
        head = (await table_of(tx, seat)).head
        state = (await state_at(tx, head)).state
        courses = await affinity.courses_of(tx, await line.days_of(tx, head), state)
    nothing = tr("No one's affinity has moved yet, so there is nothing to chart.")
    if name_key(character):
        name = one_person(character, list(state.roster), of=trc("noun", "character"))
        courses = [one for one in courses if one.character == name]
        nothing = tr(
            "{name}'s affinity has not moved yet, so there is nothing to chart.", name=name
        )
    if not courses:
        raise PlayError(nothing)
    courses.sort(key=lambda one: (one.player_id != seat.player_id, -one.reach))
    shown = sorted(courses[: chart.MAX_LINES], key=lambda one: -one.now)
    picture = await asyncio.to_thread(chart.affinity_chart, shown)
    return Chart(shown, len(courses) - len(shown), picture)


def one_person(typed: str, names: Sequence[str], *, of: str) -> str:
    """Part of a name will do, if it fits no one else."""
    found = match_name(typed, names) or matching(typed, names)
    if len(found) == 1:
        return found[0]
    return pick(typed, found or names, of=of, remedy=tr("Leave the name out to see who there is."))


def _check_number(table: Table, number: int) -> None:
    if not 1 <= number <= table.head.today:
        raise PlayError(
            tr(
                "There is no day {number}: today is day {today}.",
                number=number,
                today=table.head.today,
            )
        )


async def _day(tx: Tx, table: Table, number: int) -> Day:
    _check_number(table, number)
    head = table.head
    if number < head.today:
        return await line.closed_day(tx, (await line.closings(tx, head))[number - 1])
    eve = await boundaries.get_boundary(tx, head.last_day_end)
    return Day(number, eve.node.depth + 1 if eve else 1, head, None, None)


async def _is_begun(tx: Tx, table: Table) -> bool:
    head = table.head
    has_turn = (await tree.last_turn(tx, head)).day == head.today
    return has_turn or bool(await plans.plans_of(tx, head, head.today))


async def _today(tx: Tx, table: Table, sheet: DaySheet) -> Today:
    outline, current = None, 0
    if sheet.plans:
        eve = await boundaries.get_boundary(tx, table.head.last_day_end)
        edition = eve.edition if eve else 0
        if outline := await plans.outline_at(tx, sheet.plans[-1].node_id, edition=edition):
            current = max(sum(one.ended for one in sheet.events) - outline.after_events, 0)
    ends_at, due_at = next_close(table.settings, tx.now), table.branch.due_at
    if ends_at and due_at and due_at < closing.NEVER:
        ends_at = due_at
    beats = outline.beats if outline else []
    played = await closing.played_today(tx, table.head)
    return Today(sheet, beats, current, table.settings, ends_at, played, table.chat.paused)


async def _why_unsettled(tx: Tx, table: Table, boundary: Boundary) -> str:
    again = tr("It will be tried again.")
    if await boundaries.settlements_at(tx, boundary.node.id):
        return tr("A message of that day was edited or deleted, so it is being written up again.")
    if not await history.states_of(tx, [boundary.node.id]):
        failing = await failures_of(tx, table.branch.id)
        behind = tr("The scribe has yet to record its last turns.")
        return sentences(behind, failing.problem, again) if failing else behind
    if boundary.errors:
        return sentences(tr(boundary.errors[-1]), again)
    before = await boundaries.get_boundary(tx, boundary.node.dawn_id)
    if before and not before.whole:
        return tr("Days are written up in order, and it waits for day {day}.", day=before.node.day)
    return tr("It is being written up now.")
