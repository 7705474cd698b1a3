"""The one list that wires features into the turn loop."""

from dataclasses import dataclass

from engine.config import Config
from engine.lore.source import LoreSource
from engine.models.calls import Models
from engine.play.introductions import Introductions
from engine.prompt.offers import Chore, Source
from engine.store.database import Database
from engine.world.scribe import Scribe
from engine.world.source import WorldSource


@dataclass(frozen=True, slots=True)
class Features:
    sources: tuple[Source, ...]
    """When room is short, the last of these loses its sections first."""
    chores: tuple[Chore, ...]


def wire(db: Database, models: Models, config: Config) -> Features:
    return Features(
        sources=(Introductions(db), WorldSource(db), LoreSource(db)),
        chores=(Scribe(db, models, config),),
    )
