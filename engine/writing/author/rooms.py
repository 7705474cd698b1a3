"""Where a branch's co-author is spoken to: a thread, or for a lone player the branch's place."""

from dataclasses import dataclass

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story.ids import BranchId, PlaceId
from engine.writing.author.tables import author_lines as lines
from engine.writing.author.tables import author_rooms as rooms

_AT = rooms.select().where(rooms.c.place_id == sa.bindparam("place_id"))


@dataclass(frozen=True, slots=True)
class Room:
    branch_id: BranchId
    place_id: PlaceId | None
    """A thread is kept when it is closed, to be opened again."""
    is_open: bool
    private: bool
    heard_id: str | None


async def room_at(tx: Tx, place_id: PlaceId) -> Room | None:
    return await tx.first(Room, _AT, place_id=place_id)


async def room_of(tx: Tx, branch_id: BranchId) -> Room | None:
    return await tx.first(Room, rooms.select().filter_by(branch_id=branch_id))


async def open_rooms(tx: Tx) -> list[Room]:
    return await tx.all(Room, rooms.select().where(rooms.c.is_open))


async def change_room(tx: Tx, branch_id: BranchId, **changes: object) -> None:
    await tx.run(rooms.update().filter_by(branch_id=branch_id).values(**changes))


async def open_room(
    tx: Tx, branch_id: BranchId, place_id: PlaceId, *, private: bool, heard_id: str | None
) -> None:
    """The conversation goes on, unless players could now read what was said among hosts."""
    before, own = await room_of(tx, branch_id), lines.c.branch_id == branch_id
    if before and before.private and not private:
        await tx.run(lines.delete().where(own))
    elif before and before.place_id != place_id:
        await tx.run(lines.update().where(own).values(post_ids=[], shown_version=lines.c.version))
    await leave_place(tx, place_id)
    state = {"place_id": place_id, "is_open": True, "private": private, "heard_id": heard_id}
    await tx.put(rooms, branch_id=branch_id, **state)


async def leave_place(tx: Tx, place_id: PlaceId) -> None:
    await tx.run(rooms.update().filter_by(place_id=place_id).values(place_id=None, is_open=False))
