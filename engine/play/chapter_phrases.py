"""Words that ask for something."""

from engine.play.engine import Engine
from engine.play.phrases import Deed
from engine.play.seat import Seat


async def deed_for(engine: Engine, seat: Seat, words: str) -> Deed | None:
    return None
