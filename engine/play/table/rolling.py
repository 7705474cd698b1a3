"""Rolling dice, and keeping the sheet that they read."""

from engine.files import storable_text
from engine.names import check_length
from engine.play import playing
from engine.play.access import table_of
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.story.ids import BranchId
from engine.table import sheets
from engine.table.dice import Throw
from engine.table.dice_request import read_request
from engine.table.sheets import Scores


async def roll(engine: Engine, seat: Seat, typed: str) -> None:
    """A roll is an input: the table sees it, and the next reply follows from it."""
    engine.replies.wake(await store_roll(engine, seat, typed))
    await engine.show(seat.place_id)


async def store_roll(engine: Engine, seat: Seat, typed: str) -> BranchId:
    """Returns the branch to wake."""
    async with engine.db.write() as tx:
        table = await table_of(tx, seat, to_play=True)
        scores = await sheets.sheet_of(tx, table.chat.id, seat.player_id)
        throw, why = read_request(storable_text(typed), scores)
        await playing.store_input(engine, tx, table, "roll", text_of(throw, why), throw.details)
    return table.branch.id


def text_of(throw: Throw, why: str) -> str:
    return f"rolls {throw.score or throw.dice.replace('*', '×')}" + (f" ({why})" if why else "")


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
