"""The lines of canon that a reply was given."""

import sqlalchemy as sa

from engine.canon.recall.ledger import Given, given_at
from engine.errors import PlayError, Stale
from engine.locales import tr
from engine.play.access import table_of
from engine.play.core import Core
from engine.play.seat import Seat
from engine.story import tree
from engine.story.ids import NodeId
from engine.story.tables import nodes

_UP_TO_TURN = (nodes.c.kind == "turn") & (nodes.c.turn_number <= sa.bindparam("number"))


async def sources_at(core: Core, seat: Seat, at: NodeId) -> list[Given]:
    """For anyone who can read the reply. Empty if its input asked nothing of a canon."""
    async with core.db.read() as tx:
        table = await table_of(tx, seat)
        if await tree.find_node(tx, table.chat.id, at) is None:
            raise Stale(tr("That reply is of another chat."))
        return await given_at(tx, at)


async def reply_before(core: Core, seat: Seat, back: int) -> NodeId:
    """The last reply is 1 back."""
    async with core.db.read() as tx:
        head = (await table_of(tx, seat)).head
        number = head.turn_number + 1 - back
        found = await tree.nearest(tx, head, _UP_TO_TURN, number=number) if back > 0 else None
    if found is None:
        raise PlayError(
            tr(
                "Count from 1, the last reply, up to {turn_number:,}.",
                turn_number=head.turn_number + 1,
            )
        )
    return found.id
