"""How a feature listens for words that ask for something."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from engine.errors import PlayError
from engine.play.access import Table, table_of
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.store.database import Tx
from engine.story import branches
from engine.story.sources import PHRASE

Deed = Callable[[], Awaitable[object]]
"""It checks the seat's permissions itself, as a command does."""


@dataclass(frozen=True, slots=True)
class InOrder:
    """A deed that is done before its message counts as heard.

    So it keeps its place among the messages. A restart must not have it done twice, so it either
    stores what it makes under its event's id, or calls `mark_done`.
    """

    deed: Deed


Phrase = Callable[[Engine, Seat, str], Awaitable[Deed | InOrder | None]]
"""Asked of every message in every channel, so it looks at the words before the database."""


def as_phrase(seat: Seat) -> Seat:
    """For a deed that stores something other than its message's text."""
    return replace(seat, event_id=seat.event_id and PHRASE + seat.event_id)


async def mark_done(tx: Tx, table: Table) -> None:
    """If the seat is `as_phrase`, its message counts as heard with this transaction's effect."""
    if (event_id := table.seat.event_id or "").startswith(PHRASE):
        await branches.mark_heard(tx, table.branch.id, event_id.removeprefix(PHRASE))


async def listening_to(tx: Tx, seat: Seat, *, addressed: bool) -> Table | None:
    """None where a message of this seat's would be refused or passed over, as its phrases are."""
    try:
        table = await table_of(tx, seat, to_play=True)
    except PlayError:
        return None
    return table if addressed or table.settings.listen == "everything" else None
