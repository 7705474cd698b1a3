"""Looking at a chat's worldlines, and branching from a save."""

import asyncio
from dataclasses import dataclass

from engine.canon.picture.drawing import Picture
from engine.play import branching, rewinding
from engine.play.access import table_of
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.story import saves
from engine.story.branches import Branch
from engine.writing.worldlines.drawing import picture_of
from engine.writing.worldlines.lines import lines_of
from engine.writing.worldlines.rows import Page, page_at
from engine.writing.worldlines.survey import survey


@dataclass(frozen=True, slots=True)
class Drawn:
    page: Page
    picture: Picture
    scenes: dict[int | None, str]
    """By the ids of the page's saves."""


async def draw(engine: Engine, seat: Seat, number: int | None = None) -> Drawn | None:
    """A page, by default that on which the place stands. None if the chat has no saves."""
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
        found = await survey(tx, table.head)
    if not found.saves:
        return None
    page = await asyncio.to_thread(lambda: page_at(lines_of(found), number))
    async with engine.db.read() as tx:
        ids = [one.save_id for one in page.saves if one.save_id is not None]
        shown = await saves.saves_of(tx, table.chat.id, among=ids)
    scenes = await rewinding.scenes_of(engine, shown)
    picture = await asyncio.to_thread(picture_of, page)
    return Drawn(page, picture, {one.id: scene for one, scene in zip(shown, scenes, strict=True)})


async def branch_from(
    engine: Engine, seat: Seat, open_place: branching.OpenPlace, save_id: int
) -> Branch:
    """Open a branch, named after a save, on the very node that loading it would go to."""
    save = await rewinding.find_save(engine, seat, str(save_id))
    return await branching.branch(
        engine, seat, open_place, save.name, at=save.node_id, exactly=True
    )
