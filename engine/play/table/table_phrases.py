"""`/roll` and `/narrate` sent as plain messages, since Discord's picker has them under `/play`."""

import re
from functools import partial
from typing import Literal

from engine.play.engine import Engine
from engine.play.phrases import InOrder, as_phrase
from engine.play.seat import Seat
from engine.play.table.host_narration import narrate_as_host
from engine.play.table.rolling import store_roll

_TYPED = re.compile(
    r"/(?:play\s+)?(?:(?P<roll>roll|r)(?:\s+dice:)?|(?P<narrate>narrate)(?:\s+text:)?)"
    r"(?:(?<=:)|(?![a-z])(?=[\s\w]|\Z)|(?=d[0-9]))",
    re.IGNORECASE,
)
# One character for one, so that the rest of the message can be taken as it was typed.
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


def words_after(command: Literal["roll", "narrate"], words: str) -> str | None:
    """None unless the message opens with that command."""
    found = _TYPED.match(words.translate(_NARROW))
    return words[found.end() :].strip() if found and found[command] else None


async def deed_for(engine: Engine, seat: Seat, words: str) -> InOrder | None:
    if (rest := words_after("roll", words)) is not None:
        return InOrder(partial(store_roll, engine, as_phrase(seat), rest))
    if (rest := words_after("narrate", words)) is not None:
        return InOrder(partial(narrate_as_host, engine, as_phrase(seat), rest))
    return None
