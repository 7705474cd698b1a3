"""`/roll` and `/narrate` sent as plain messages, since Discord's picker has them under `/play`."""

import re
from dataclasses import replace
from functools import partial

from engine.play.engine import Engine
from engine.play.host_narration import narrate_as_host
from engine.play.phrases import Deed
from engine.play.rolling import roll
from engine.play.seat import Seat

_TYPED = re.compile(r"[/／](?:play )?(?:(?P<roll>roll|r)|narrate)(?:\s+(?P<rest>.*))?", re.I | re.S)


async def deed_for(engine: Engine, seat: Seat, words: str) -> Deed | None:
    if not (found := _TYPED.fullmatch(words)):
        return None
    # The roll is not the message's, or deleting that would take back a bad one.
    seat = replace(seat, event_id=seat.event_id and f"typed {seat.event_id}")
    return partial(roll if found["roll"] else narrate_as_host, engine, seat, found["rest"] or "")
