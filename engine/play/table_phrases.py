"""`/roll` and `/narrate` sent as plain messages, since Discord's picker has them under `/play`."""

import re
from dataclasses import replace
from functools import partial

from engine.play.engine import Engine
from engine.play.host_narration import narrate_as_host
from engine.play.phrases import Deed
from engine.play.rolling import roll
from engine.play.seat import Seat

_TYPED = re.compile(
    r"/(?:play\s+)?(?:(?P<roll>roll|r)(?:\s+dice:)?|narrate(?:\s+text:)?)"
    r"(?:(?<=:)|(?![a-z])(?=[\s\w]|\Z)|(?=d[0-9]))",
    re.IGNORECASE,
)
# One character for one, so that the rest of the message can be taken as it was typed.
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


async def deed_for(engine: Engine, seat: Seat, words: str) -> Deed | None:
    if not (found := _TYPED.match(words.translate(_NARROW))):
        return None
    # The roll is not the message's, or deleting that would take back a bad one.
    seat = replace(seat, event_id=seat.event_id and f"typed {seat.event_id}")
    rest = words[found.end() :].strip()
    return partial(roll if found["roll"] else narrate_as_host, engine, seat, rest)
