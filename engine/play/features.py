"""The one list that wires features into the turn loop."""

from dataclasses import dataclass

from engine.cards.library import CardCache
from engine.config import Config
from engine.days.keeper import DayKeeper
from engine.days.source import DaySource
from engine.lore.mvu import for_the_lead
from engine.lore.shelf import Shelves
from engine.lore.source import LoreSource
from engine.models.calls import Models
from engine.play.introductions import Introductions
from engine.prompt.offers import QuickChore, SlowChore, Source
from engine.settlement.asking import Side
from engine.store.database import Database
from engine.world.past_reader import PastReader
from engine.world.scribe import Scribe
from engine.world.source import WorldSource


@dataclass(frozen=True, slots=True)
class Features:
    sources: tuple[Source, ...]
    """When room is short, the last of these loses its sections first."""
    extras: tuple[Source, ...]
    """Those that follow a preset's request, which has its own place for lore and one persona."""
    introductions: Source
    shelves: Shelves
    chores: tuple[QuickChore, ...]
    """The next turn waits a little for these."""
    slow_chores: tuple[SlowChore, ...]
    """These follow them, and only the turn after a plan or a day's end waits."""


def wire(db: Database, models: Models, config: Config, cards: CardCache | None = None) -> Features:
    scribe = Scribe(db, models, config, cards)
    introductions, extras, shelves = Introductions(db), (WorldSource(db), DaySource(db)), Shelves()
    return Features(
        sources=(
            introductions,
            *extras,
            LoreSource(db, shelves, lambda entry: not for_the_lead(entry)),
        ),
        extras=extras,
        introductions=introductions,
        shelves=shelves,
        chores=(scribe,),
        slow_chores=(
            PastReader(db, scribe),
            DayKeeper(db, Side(models, config), cards or CardCache(), scribe),
        ),
    )
