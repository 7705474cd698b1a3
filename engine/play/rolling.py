"""Rolling dice, and keeping the sheet that they read."""

from engine.files import storable_text
from engine.names import check_length
from engine.play import playing
from engine.play.access import table_of
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.table import sheets
from engine.table.dice_request import read_request
from engine.table.sheets import Scores


async def roll(engine: Engine, seat: Seat, typed: str) -> None:
    """A roll is an input: the table sees it, and the next reply follows from it."""
    async with engine.db.write() as tx:
        table = await table_of(tx, seat, to_play=True)
        scores = await sheets.sheet_of(tx, table.chat.id, seat.player_id)
        throw, why = read_request(storable_text(typed), scores)
        text = f"rolls {throw.score or throw.dice.replace('*', '×')}" + (f" ({why})" if why else "")
        await playing.store_input(engine, tx, table, "roll", text, throw.details)
    engine.replies.wake(table.branch.id)
    await engine.show(seat.place_id)


async def own_sheet(engine: Engine, seat: Seat) -> Scores:
    async with engine.db.read() as tx:
        return await sheets.sheet_of(tx, (await table_of(tx, seat)).chat.id, seat.player_id)


async def write_sheet(engine: Engine, seat: Seat, typed: str, *, whole: bool = False) -> Scores:
    """Add or change these scores. With `whole`, they are all that the sheet is to hold."""
    check_length(typed, sheets.MAX_TYPED_LENGTH, of="A sheet")
    async with engine.db.write() as tx:
        chat_id = (await table_of(tx, seat, to_play=True)).chat.id
        before = {} if whole else await sheets.sheet_of(tx, chat_id, seat.player_id)
        scores = sheets.with_typed(before, storable_text(typed))
        await sheets.put_sheet(tx, chat_id, seat.player_id, scores)
    return scores
