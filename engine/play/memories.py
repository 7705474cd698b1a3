"""Searching what a chat remembers, and saying which memory is meant."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from engine.errors import PlayError, Stale
from engine.files import one_line, storable_text
from engine.locales import tr
from engine.memory import lookups, pins
from engine.memory.indexing_turns import MESSAGES
from engine.memory.lookups import Lookup, Memory
from engine.names import MAX_NAME_LENGTH, check_length, name_key, shorten
from engine.play import acquaintance, pinning
from engine.play.access import Table, table_of
from engine.play.engine import Engine
from engine.play.pinning import PinGone
from engine.play.seat import Seat
from engine.prompt.forgotten import forgotten_at
from engine.prompt.traces import telling
from engine.store.database import Tx

MAX_FOUND = 8
PINNED = 0
"""In the place of a lookup's id: the position is then a pin's id."""


@dataclass(frozen=True, slots=True)
class Which:
    """One of the memories that a lookup found, or with no position, all that its words mean."""

    lookup_id: int
    position: int | None = None


@dataclass(frozen=True, slots=True)
class Found:
    which: Which
    memory: Memory
    when: datetime


async def search(
    engine: Engine, seat: Seat, words: str, *, correction: str = ""
) -> tuple[Which, list[Found]]:
    """Pins, then the best of this line's messages, summaries and facts. No whisper is indexed."""
    if not (words := one_line(storable_text(words))):
        raise PlayError(tr("There is nothing to look for."), remedy=tr("Give a few words."))
    check_length(words, pinning.MAX_PIN_LENGTH, of="A search")
    correction = correction and pinning.pin_text(correction)
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
        pinned = await pins.pins_at(tx, table.head.id)
        forgotten = await forgotten_at(tx, table.head)
    indexer = engine.features.indexer
    hits = await indexer.search(table.head, words, top=3 * MAX_FOUND)
    scored = sorted(((_likeness(words, pin.text), pin) for pin in pinned), key=lambda s: -s[0])
    found = [lookups.of_pin(pin) for likeness, pin in scored if likeness >= 0.5]
    # Play also recalls a message for being beside a match, which in a list looks like a mistake.
    for hit in [hit for hit in hits if hit.matched] or hits:
        played = hit.passage.kind in MESSAGES
        text = hit.passage.text if played else forgotten.from_text(hit.passage.text)
        if any(map(str.isalnum, text)):
            found.append(lookups.of_passage(hit.passage, text, words))
    distinct: dict[tuple[bool, str], Memory] = {}
    for memory in found:
        distinct.setdefault((memory.kind == "pin", name_key(memory.text)), memory)
    found = list(distinct.values())[:MAX_FOUND]
    async with engine.db.write() as tx:
        now = await table_of(tx, seat)
        if (now.branch.id, now.chat.edition) != (table.branch.id, table.chat.edition):
            raise Stale(tr("The story was changed just now."), remedy=tr("Search again."))
        lookup = await lookups.keep_lookup(
            tx, table.branch, seat.player_id, words, found, correction
        )
    return Which(lookup.id), _listed(table, lookup)


async def is_carried(engine: Engine, seat: Seat, words: str) -> bool:
    """Whether the character has it from this player's other chats, which a search does not read."""
    book = await acquaintance.handbook(engine, seat)
    recaps = [entry.recap for entry in book.entries if book.enabled and not entry.is_here]
    return any(_likeness(words, text) >= 0.5 for one in recaps for text in (one.story, *one.facts))


async def found_by(engine: Engine, seat: Seat, lookup_id: int) -> tuple[Lookup, list[Found]]:
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
        lookup = await lookup_of(tx, table, Which(lookup_id))
    return lookup, _listed(table, lookup)


async def look_at(engine: Engine, seat: Seat, which: Which) -> tuple[Lookup, Found]:
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
        lookup, memory = await memory_of(tx, table, which)
    return lookup, Found(which, memory, _when(table, memory))


async def named_pin(engine: Engine, seat: Seat, typed: str) -> Which | None:
    """The pin that has this number in the list, or just this text."""
    key, pinned = _bare(typed), await pinning.pins_here(engine, seat)
    for number, pin in enumerate(pinned, start=1):
        if key in (str(number), _bare(pin.text), _bare(label(number, pin.text))):
            return Which(PINNED, pin.id)
    if key in map(str, range(pinning.MAX_PINS + 1)):
        raise PlayError(
            tr("There is no pin number {key}.", key=key),
            remedy=tr("`/chat memory list` has them. To look for a number, add a word to it."),
        )
    return None


def _bare(text: str) -> str:
    return name_key(text).rstrip(".。")


def label(number: int, text: str) -> str:
    """How a pin is suggested while one types."""
    return shorten(f"{number}. {text}", MAX_NAME_LENGTH)


async def pin_found(engine: Engine, seat: Seat, which: Which) -> int:
    """Returns the pin's number."""
    memory = (await look_at(engine, seat, which))[1].memory
    quoted = memory.kind in MESSAGES
    room = pinning.MAX_PIN_LENGTH - quoted * len(f"{memory.speaker}: “”")
    text = shorten(one_line(memory.text), room)
    return await pinning.add(engine, seat, f"{memory.speaker}: “{text}”" if quoted else text)


async def with_correction(engine: Engine, seat: Seat, which: Which, text: str) -> Which:
    """The same memory, with the text that is to take its place."""
    text = pinning.pin_text(text)
    async with engine.db.write() as tx:
        table = await table_of(tx, seat)
        lookup, memory = await memory_of(tx, table, which)
        kept = await lookups.keep_lookup(
            tx, table.branch, seat.player_id, lookup.words, [memory], text
        )
    return Which(kept.id, 0)


async def lookup_of(tx: Tx, table: Table, which: Which) -> Lookup:
    lookup = await lookups.get_lookup(tx, table.branch, table.seat.player_id, which.lookup_id)
    if lookup is None:
        raise Stale(tr("That search is out of date."), remedy=tr("Search again."))
    return lookup


async def memory_of(tx: Tx, table: Table, which: Which) -> tuple[Lookup, Memory]:
    if which.lookup_id == PINNED:
        for pin in await pins.pins_at(tx, table.head.id):
            if pin.id == which.position:
                return Lookup(PINNED, "", ()), lookups.of_pin(pin)
        raise PinGone
    lookup = await lookup_of(tx, table, which)
    if which.position is None or not 0 <= which.position < len(lookup.memories):
        raise Stale(tr("That button no longer works."))
    return lookup, lookup.memories[which.position]


def _listed(table: Table, lookup: Lookup) -> list[Found]:
    return [
        Found(Which(lookup.id, position), memory, _when(table, memory))
        for position, memory in enumerate(lookup.memories)
    ]


def _when(table: Table, memory: Memory) -> datetime:
    return datetime.fromtimestamp(memory.at, ZoneInfo(table.settings.time_zone))


def _likeness(words: str, text: str) -> float:
    if name_key(words) in name_key(text):
        return 2
    asked = telling(words)
    return len(asked & telling(text)) / max(len(asked), 1)
