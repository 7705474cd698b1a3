"""A coming or going, as a direction tells it."""

from dataclasses import dataclass
from typing import Literal

from engine.canon.reading.mentions import Mention

Actor = Literal["", "speaker", "male", "female", "all"]


@dataclass(frozen=True, slots=True)
class Move:
    kind: Literal["enter", "seen", "exit"]
    """To die, faint or fall asleep is to exit. Someone seen is there, with no entrance."""
    who: tuple[Mention, ...] = ()
    actor: Actor = ""
    """Who moves as well, without being named."""
    sparing: tuple[Mention, ...] = ()
    sparing_ordinal: str = ""
    """As in "all the Guards but the First"."""
    is_vague: bool = False
    """Whether it may bring on someone who is not named, or not rightly."""
