"""How a feature listens for words that ask for something."""

from collections.abc import Awaitable, Callable

from engine.errors import PlayError
from engine.play.access import Table, table_of
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.store.database import Tx

Deed = Callable[[], Awaitable[object]]
"""It checks the seat's permissions itself, as a command does."""

Phrase = Callable[[Engine, Seat, str], Awaitable[Deed | None]]
"""Asked of every message in every channel, so it looks at the words before the database."""


async def listening_to(tx: Tx, seat: Seat, *, addressed: bool) -> Table | None:
    """None where a message of this seat's would be refused or passed over, as its phrases are."""
    try:
        table = await table_of(tx, seat, to_play=True)
    except PlayError:
        return None
    return table if addressed or table.settings.listen == "everything" else None
