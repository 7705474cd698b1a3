"""For the operator: what a question calls to a character's mind, by the code that play uses."""

from engine.canon.attachments import Standpoint, is_narrator, standpoint
from engine.canon.opened import END
from engine.canon.positions import find as find_position
from engine.canon.recall.inquiry import Said
from engine.canon.recall.recollecting import recollect
from engine.canon.recall.recollection import Recollection
from engine.play.canon.keeping import open_canon
from engine.play.core import Core
from engine.play.seat import Seat


async def standpoint_of(core: Core, seat: Seat, canon: str, name: str, until: str) -> Standpoint:
    """With no `until`, the whole source is known."""
    opened = await open_canon(core, seat, canon)
    heading = find_position(opened, until) if until.strip() else None
    place = opened.place(heading.script.path, heading.last) if heading else END
    if is_narrator(name) and not opened.names.meant(name):
        return Standpoint(opened, None, place, knows_all=True)
    return standpoint(opened, opened.names.pick(name), name, place)


async def ask(core: Core, as_whom: Standpoint, said: str) -> Recollection:
    async with core.db.read() as tx:
        return await recollect(tx, as_whom, Said(said, is_search=True))
