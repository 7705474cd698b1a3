"""The one list that wires features into the turn loop."""

from dataclasses import dataclass

from engine.adventure.chapter_source import ChapterSource
from engine.adventure.choices_source import ChoicesSource
from engine.adventure.craft_source import CraftSource
from engine.adventure.draft_writer import DraftWriter
from engine.adventure.keeper import ChapterKeeper
from engine.adventure.limits import LimitSource
from engine.adventure.pressure import course_at
from engine.adventure.steering import SteeringSource
from engine.canon.opened import OpenCanons
from engine.canon.recall.source import CanonSource
from engine.cards.library import CardCache
from engine.config import Config
from engine.days.keeper import DayKeeper
from engine.days.source import DaySource
from engine.lore.mvu import for_the_lead
from engine.lore.shelf import Shelves
from engine.lore.source import LoreSource
from engine.memory.across.keeper import RecapKeeper
from engine.memory.across.source import AcquaintanceSource
from engine.memory.indexing import Indexer
from engine.memory.pins import PinSource
from engine.memory.recall import RecallSource
from engine.memory.summariser import Summariser
from engine.memory.summary_source import SummarySource
from engine.models.calls import Models
from engine.models.tools import Function
from engine.play.introductions import Introductions
from engine.play.room import lead_revising
from engine.prompt.offers import Errand, QuickChore, SlowChore, Source
from engine.settlement.asking import Side
from engine.store.database import Database
from engine.table.dice_source import DiceSource
from engine.table.whispers import WhisperSource
from engine.world.past_reader import PastReader
from engine.world.scribe import Scribe
from engine.world.source import WorldSource
from engine.writing.lore.source import ChatLoreSource
from engine.writing.tools import drafting, lookups, lore, rolling, saving
from engine.writing.tools.desk import Desk


@dataclass(frozen=True, slots=True)
class Features:
    sources: tuple[Source, ...]
    extras: tuple[Source, ...]
    """Those that follow a preset's request, which has its own place for lore and one persona."""
    rememberers: tuple[Source, ...]
    """These follow either. What they offer depends on how much has left the context."""
    essentials: tuple[Source, ...]
    """Those that follow a preset's request even with its extras off."""
    tools: tuple[Function[Desk], ...]
    """The lead's."""
    introductions: Source
    indexer: Indexer
    shelves: Shelves
    canons: OpenCanons
    drafts: DraftWriter
    chores: tuple[QuickChore, ...]
    """The next turn waits a little for these."""
    slow_chores: tuple[SlowChore, ...]
    """These follow them, and only the turn after a plan or a day's end waits."""
    errands: tuple[Errand, ...]


def wire(db: Database, models: Models, config: Config, cards: CardCache | None = None) -> Features:
    scribe = Scribe(db, models, config, cards, course_at)
    side, indexer, cards = Side(models, config), Indexer(db, models, config), cards or CardCache()
    introductions, shelves = Introductions(db), Shelves(cards.speaker)
    drafts, canons = DraftWriter(db, side, cards), OpenCanons()
    pins, world = PinSource(db), (WorldSource(db, course_at), DaySource(db))
    table = (WhisperSource(db), DiceSource(db), LimitSource(db), SteeringSource(db))
    adventure = (CraftSource(db), ChoicesSource(db))
    chat_lore = ChatLoreSource(db)
    return Features(
        sources=(
            pins,
            introductions,
            *world,
            *table,
            *adventure,
            ChatLoreSource(db, LoreSource(db, shelves, lambda entry: not for_the_lead(entry))),
        ),
        extras=(pins, *world, *table, *adventure, chat_lore),
        rememberers=(
            ChapterSource(db),
            SummarySource(db),
            AcquaintanceSource(indexer),
            RecallSource(indexer),
            CanonSource(db, canons),
        ),
        essentials=(pins, *table, chat_lore),
        tools=(
            *drafting.TOOLS,
            *lead_revising.TOOLS,
            *lore.TOOLS,
            *lookups.TOOLS,
            *rolling.TOOLS,
            *saving.TOOLS,
        ),
        introductions=introductions,
        indexer=indexer,
        shelves=shelves,
        canons=canons,
        drafts=drafts,
        chores=(scribe,),
        slow_chores=(
            PastReader(db, scribe),
            DayKeeper(db, side, cards, scribe),
            ChapterKeeper(db, side, cards, scribe),
        ),
        errands=(drafts, Summariser(db, side, cards), RecapKeeper(indexer, side, cards), indexer),
    )
