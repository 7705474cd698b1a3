"""A day's events: its turns, divided where the scribe marked an end."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.days.line import Day
from engine.days.record import UNTITLED, Event
from engine.files import one_line
from engine.names import shorten
from engine.store.database import Tx
from engine.story import turns as stored_turns
from engine.story.ids import NodeId
from engine.story.turns import Turn
from engine.world import history, ops
from engine.world.changes import Change, changes
from engine.world.limits import MAX_NAME_LENGTH, MAX_TEXT_LENGTH
from engine.world.ops import Op
from engine.world.snapshots import state_at
from engine.world.state import WorldState


@dataclass(frozen=True, slots=True)
class Played:
    """An event in full. Its turns hold the scene, the choices and the players' own words."""

    event: Event
    turns: Sequence[Turn]
    patch: Sequence[Op]
    changes: Sequence[Change]


async def events_of(tx: Tx, day: Day, *, whole: bool = True) -> list[Played]:
    """Turns that the scribe has yet to reach are part of the last. No model may read it `whole`."""
    told = await stored_turns.read_turns(tx, day.last, from_depth=day.from_depth, whole=whole)
    if not told:
        return []
    patches = await history.patches(tx, day.last, from_depth=day.from_depth)
    runs: list[list[Turn]] = [[]]
    for turn in told:
        runs[-1].append(turn)
        if turn is not told[-1] and _ending(patches.get(turn.node.id, [])):
            runs.append([])
    marks = [(_before(run), _settled_in(run), run[-1].node.id) for run in runs]
    states = await history.states_of(tx, (node_id for mark in marks for node_id in mark))
    latest = (await state_at(tx, day.last)).state
    sealed = day.record.events if day.record else []
    found = []
    for number, (run, mark) in enumerate(zip(runs, marks, strict=True), start=1):
        before, within, after = (states.get(node_id, latest) for node_id in mark)
        patch = [op for turn in run for op in patches.get(turn.node.id, [])]
        changed = changes(before, after)
        event = sealed[number - 1] if sealed else _event(number, run, patch, within, changed)
        found.append(Played(event, run, patch, changed))
    return found


def _before(run: Sequence[Turn]) -> NodeId:
    """What a card's greeting establishes is where the story starts, and no change."""
    first = run[0].node
    return first.parent_id if first.parent_id and first.turn_number else first.id


def _settled_in(run: Sequence[Turn]) -> NodeId:
    """An event's first turn may be the way there, and its last the way on."""
    played = [turn for turn in run if turn.node.turn_number] or run
    return played[(len(played) - 1) // 2].node.id


def _ending(patch: Sequence[Op]) -> ops.EndEvent | None:
    return next((op for op in patch if isinstance(op, ops.EndEvent)), None)


def _event(
    number: int, run: Sequence[Turn], patch: Sequence[Op], state: WorldState, changed: list[Change]
) -> Event:
    said = [one for turn in run for one in turn.inputs]
    came_or_went = [change.subject for change in changed if change.kind == "present"]
    end = _ending(patch)
    first_move = next((f"{one.name}: {one.text}" for one in said if one.text), "")
    title = (end and end.title) or state.place or UNTITLED
    return Event(
        number=number,
        title=shorten(one_line(title), MAX_NAME_LENGTH),
        time=state.time,
        place=state.place,
        people=list(dict.fromkeys([*(one.name for one in said), *state.present, *came_or_went])),
        arcs=list(dict.fromkeys(c.subject for c in changed if c.kind.startswith("arc_"))),
        cause=shorten(one_line((end and end.cause) or first_move), MAX_TEXT_LENGTH),
        result=shorten(one_line(end.result if end else ""), MAX_TEXT_LENGTH),
        ended=end is not None,
        first_turn=run[0].node.turn_number,
        last_turn=run[-1].node.turn_number,
    )
