"""The words that ask for a move to be played, or for the last turn to be played again."""

from functools import partial

from engine.adventure.assists import asked_by
from engine.play.access import table_if_any
from engine.play.adventure import assisting, replaying
from engine.play.adventure.interrupting import bare
from engine.play.engine import Engine
from engine.play.phrases import Deed, InOrder, as_phrase
from engine.play.seat import Seat

_TAKING_BACK = ("撤回", "重骰", "退回上一步", "sl")


async def deed_for(engine: Engine, seat: Seat, words: str) -> Deed | InOrder | None:
    asked = asked_by(words)
    if not (asked or bare(words) in _TAKING_BACK):
        return None
    async with engine.db.read() as tx:
        if not (table := await table_if_any(tx, seat)):
            return None
        adventure = table.settings.style == "adventure"
        # Some presets give these triggers a meaning of their own.
        ours = adventure or (asked and not (await engine.kits.of_chat(tx, table.chat)).exact)
    if not ours:
        return None
    if not asked:
        return partial(replaying.replay, engine, seat)
    manner, wish = asked.manner, asked.wish
    if asked.offer:
        return partial(assisting.offer_directions, engine, seat, manner, wish, aloud=True)
    return InOrder(partial(assisting.store_assist, engine, as_phrase(seat), manner, wish))
