"""How a feature listens for words that ask for something."""

from collections.abc import Awaitable, Callable

from engine.play.engine import Engine
from engine.play.seat import Seat

Deed = Callable[[], Awaitable[object]]
"""It checks the seat's permissions itself, as a command does."""

Phrase = Callable[[Engine, Seat, str], Awaitable[Deed | None]]
"""Asked of every message in every channel, so it looks at the words before the database."""
