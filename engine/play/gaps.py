"""What is known of a place's history besides the last message that entered its story."""

from collections.abc import Mapping

import sqlalchemy as sa

from engine.play.core import Core
from engine.play.tables import gaps
from engine.store.database import Tx
from engine.story import branches
from engine.story.ids import PlaceId
from engine.writing.author import rooms

Gap = tuple[int, int]
"""The events between these two, and neither of them, have yet to be read."""

# Each ends at a message, and history is not read back past so many.
_MOST_GAPS = 200


async def note(core: Core, place_id: PlaceId, gap: Gap) -> None:
    """Call before the later event is heard, since a restart reads on only from there."""
    async with core.db.write() as tx:
        if branch := await branches.branch_at(tx, place_id):
            branch_id = branch.id
        elif room := await rooms.room_at(tx, place_id):
            branch_id = room.branch_id
        else:
            return
        spans = [*await _gaps_at(tx, place_id), gap][-_MOST_GAPS:]
        await tx.put(gaps, branch_id=branch_id, place_id=place_id, spans=spans)


async def at(core: Core, place_id: PlaceId) -> list[Gap]:
    async with core.db.read() as tx:
        return await _gaps_at(tx, place_id)


async def _gaps_at(tx: Tx, place_id: PlaceId) -> list[Gap]:
    spans = await tx.value(sa.select(gaps.c.spans).filter_by(place_id=place_id))
    return [(after, before) for after, before in spans or ()]


async def everywhere(core: Core) -> set[PlaceId]:
    async with core.db.read() as tx:
        return set(await tx.values(sa.select(gaps.c.place_id)))


async def forget(tx: Tx, place_id: PlaceId) -> None:
    await tx.run(gaps.delete().filter_by(place_id=place_id))


async def close(core: Core, place_id: PlaceId) -> None:
    async with core.db.write() as tx:
        await forget(tx, place_id)


async def mark_seen(core: Core, seen: Mapping[PlaceId, int]) -> None:
    """Everything up to these events has been dealt with, so a restart need not read it."""
    for place_id, event in seen.items():
        # One each, since a transaction that locked many could deadlock with a turn's.
        async with core.db.write() as tx:
            if branch := await branches.branch_at(tx, place_id):
                await branches.mark_heard(tx, branch.id, str(event))


async def mark_room_heard(tx: Tx, room: rooms.Room, event_id: str | None) -> None:
    """As `branches.mark_heard`."""
    old, new = room.heard_id or "", event_id or ""
    if not (old.isdecimal() and new.isdecimal() and int(new) < int(old)):
        await rooms.change_room(tx, room.branch_id, heard_id=event_id)
