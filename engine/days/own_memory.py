"""The memory of a character who has missed some turns, folded from the scenes that it witnessed.

It takes no model: up to the last day by which it had missed nothing, it is everyone's.
"""

from cachetools import LRUCache

from engine.days import line
from engine.days.memory import Memory, as_judged, fold, memory_at
from engine.days.plain import digest
from engine.days.record import NOTHING_PLAYED, DayRecord, SceneRecord
from engine.settlement import boundaries
from engine.settlement.boundaries import Boundary
from engine.store.database import Tx
from engine.story.knowing import audiences_of, knew_all
from engine.story.witness import Viewpoint

_SUMMARY_LENGTH = 1_500
_MEMORIES_CACHED = 500


class OwnMemories:
    """A cache, so that each day is folded once."""

    def __init__(self) -> None:
        self._made: LRUCache[tuple[int | None, ...], Memory] = LRUCache(_MEMORIES_CACHED)

    async def at(self, tx: Tx, viewpoint: Viewpoint, eve: Boundary) -> Memory:
        later: list[Boundary] = []
        boundary: Boundary | None = eve
        while boundary and _key(viewpoint, boundary) not in self._made:
            if await knew_all(tx, viewpoint, boundary.node):
                break
            later.append(boundary)
            boundary = await boundaries.get_boundary(tx, boundary.node.dawn_id)
        made = self._made.get(_key(viewpoint, boundary)) if boundary else None
        memory = made or await memory_at(tx, boundary)
        for day in reversed(later):
            memory = await _with_day(tx, viewpoint, memory, day)
        # Every day before a whole one is whole.
        if later and eve.whole:
            self._made[_key(viewpoint, eve)] = memory
        return memory


def _key(viewpoint: Viewpoint, day: Boundary) -> tuple[int | None, ...]:
    return viewpoint.card_id, viewpoint.known_to, day.node.id, day.edition, day.settlement_id


async def _with_day(tx: Tx, viewpoint: Viewpoint, memory: Memory, boundary: Boundary) -> Memory:
    day = await line.closed_day(tx, boundary)
    own, whole = await witnessed_of(tx, viewpoint, day)
    if not (whole and day.record):
        return fold(memory, own)
    # What ended on a day that it saw whole, it knows to be over.
    own.changes = day.record.changes
    return await as_judged(tx, day.last.id, fold(memory, own))


async def witnessed_of(tx: Tx, viewpoint: Viewpoint, day: line.Day) -> tuple[DayRecord, bool]:
    """A record of what it witnessed on a closed day, and whether that was all of it."""
    if not (day.record and day.record.scenes):
        return _record_of(day.number, []), False
    seen = await audiences_of(tx, day.last, from_depth=day.from_depth)
    numbers = {node.turn_number for node, there in seen if viewpoint.witnessed(node, there)}
    # Someone who was promoted since may have witnessed only part of a scene.
    scenes = [
        one
        for one in day.record.scenes
        if numbers.issuperset(range(one.first_turn, one.last_turn + 1))
    ]
    return _record_of(day.number, scenes), scenes == day.record.scenes


def _record_of(day: int, scenes: list[SceneRecord]) -> DayRecord:
    longest_first = sorted(scenes, key=lambda one: one.first_turn - one.last_turn)
    return DayRecord(
        day=day,
        summary=digest((one.summary for one in scenes), _SUMMARY_LENGTH) or NOTHING_PLAYED,
        key_events=[fact for one in longest_first for fact in one.key_events],
        facts=[fact for one in scenes for fact in one.facts],
        people=[note for one in scenes for note in one.people],
        places=[note for one in scenes for note in one.places],
    )
