"""A table's seats and sheets, from a database to `table.yaml` and back.

Pings and requests to join stay behind: each is a player's wish for one server.
"""

from engine.archive import layout
from engine.archive.desk import Desk
from engine.archive.table import Seated, Seating
from engine.store.database import Tx
from engine.story.ids import ChatId
from engine.table import roster
from engine.table.roster_tables import roster as roster_rows
from engine.table.sheet_tables import sheets


async def seating_of(tx: Tx, chat_id: ChatId) -> Seating | None:
    everyone = await roster.roster_of(tx, chat_id)
    rows = await tx.rows(sheets.select().filter_by(chat_id=chat_id).order_by(sheets.c.player_id))
    seating = Seating(
        seats=[
            Seated.model_validate(one, from_attributes=True)
            for one in everyone
            if one.status != "asking"
        ],
        sheets={row.player_id: row.scores for row in rows if row.scores},
    )
    return seating if seating.seats or seating.sheets else None


def read_seating(desk: Desk) -> Seating | None:
    if not (seating := desk.yaml(layout.TABLE, Seating)):
        return None
    if len({one.player_id for one in seating.seats}) < len(seating.seats):
        desk.problem(layout.TABLE, "seats a player twice.")
    elif sum(one.status != "left" for one in seating.seats) > roster.MAX_SEATS:
        desk.problem(layout.TABLE, f"seats more than {roster.MAX_SEATS} players.")
    return seating


async def restore_seating(tx: Tx, chat_id: ChatId, seating: Seating) -> None:
    fresh = {"chat_id": chat_id, "ping": False, "missed": 0}
    seats = enumerate(seating.seats, start=1)
    await tx.insert_many(roster_rows, [dict(one) | fresh | {"position": n} for n, one in seats])
    scored = seating.sheets.items()
    await tx.insert_many(
        sheets, [{"chat_id": chat_id, "player_id": by, "scores": own} for by, own in scored]
    )
