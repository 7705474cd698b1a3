"""The memory as of a day's end: the last one, with that day's record folded in.

Every part has a limit, so the hundredth day costs what the tenth did. What falls out stays in the
days' records. Stored as JSON, so fields are only ever added.
"""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence

import sqlalchemy as sa
from pydantic import BaseModel

from engine.days import evidence, line
from engine.days.record import NOTHING_PLAYED, DayRecord, Event, Fact, FactKind, Note
from engine.days.tables import day_endings, day_memories
from engine.names import shorten
from engine.settlement import boundaries
from engine.settlement.answers import sentences
from engine.settlement.boundaries import Boundary
from engine.store.database import Tx
from engine.story.ids import NodeId

RECENT_DAYS = 14
MAX_FACTS = 120
MAX_IMPORTANT = 40
MAX_OWN_MEMORIES = 8
MAX_SUBJECTS = 40
# How the story began is kept, however long it grows.
_FOUNDING_EVENTS = 10

_MEMORY = sa.select(day_memories.c.memory).filter_by(node_id=sa.bindparam("node_id"))


class Dated(BaseModel):
    day: int
    text: str


class Ending(BaseModel):
    """Points to a fact without quoting it, so it can outlast the fact's words."""

    day: int
    event: int
    kind: FactKind
    digest: str


class Memory(BaseModel):
    version: int = 1
    recent: list[Dated] = []
    """Short-term memory: the last days' summaries."""
    long_term: str = ""
    long_term_day: int = 0
    """The last day that it covers."""
    facts: list[Fact] = []
    """Those that still hold, oldest first. The binding ones are unresolved."""
    important: list[Fact] = []
    characters: dict[str, list[Dated]] = {}
    scenes: dict[str, list[Dated]] = {}
    ended: list[Ending] = []
    """The facts that were judged on this day to be over."""


def fold(memory: Memory, record: DayRecord) -> Memory:
    """All but the long-term memory, which takes a model."""
    if record.summary == NOTHING_PLAYED:
        return memory.model_copy(update={"ended": []})
    closed = [one.subject for one in record.changes if one.kind == "thread" and not one.after]
    names = {*memory.characters, *(name for one in record.events for name in one.people)}
    facts = still_open(memory.facts, closed, sorted(names))
    known = list(facts)
    # Said again, a fact keeps the day on which it was first true.
    facts += [fact for fact in record.facts if not first_said(fact, known)]
    important = [*memory.important, _headline(record)]
    del important[_FOUNDING_EVENTS : _FOUNDING_EVENTS + max(len(important) - MAX_IMPORTANT, 0)]
    players = {diary.name for diary in record.diaries}
    met = {name: one for one in record.events for name in one.people if name not in players}
    people = [note for note in record.people if note.name not in players]
    visited = {one.place: one for one in record.events if one.place}
    return Memory(
        recent=[*memory.recent, Dated(day=record.day, text=record.summary)][-RECENT_DAYS:],
        long_term=memory.long_term,
        long_term_day=memory.long_term_day,
        facts=_within_limit(facts),
        important=important,
        characters=_own(memory.characters, record.day, met, people),
        scenes=_own(memory.scenes, record.day, visited, record.places),
    )


def first_said(fact: Fact, known: Iterable[Fact]) -> Fact | None:
    same = (old for old in known if evidence.restates(fact.text, old.text))
    return next((old for old in same if old.binding >= fact.binding), None)


def still_open(facts: Sequence[Fact], closed: Iterable[str], names: Collection[str]) -> list[Fact]:
    """Each thread that was closed ends the one binding fact that is most like it, if any is."""
    left = list(facts)
    for thread in closed:
        alike = [(evidence.likeness(f.text, thread, names), f) for f in left if f.binding]
        likeness, best = max(alike, key=lambda pair: pair[0], default=(0, None))
        if best and likeness >= evidence.ALIKE:
            left.remove(best)
    return left


def without(memory: Memory, over: Sequence[Fact]) -> Memory:
    """The memory once these facts have been judged to be over."""
    facts = [fact for fact in memory.facts if fact not in over]
    ended = [*memory.ended, *map(_ending, over)]
    return memory.model_copy(update={"facts": facts, "ended": ended})


def _ending(fact: Fact) -> Ending:
    digest = hashlib.sha256(fact.text.encode()).hexdigest()[:16]
    return Ending(day=fact.day, event=fact.event, kind=fact.kind, digest=digest)


async def as_judged(tx: Tx, node_id: NodeId, memory: Memory) -> Memory:
    """Without the facts that were once judged over on this day, so no rebuild reopens a debt."""
    over = []
    for stored in await tx.value(sa.select(day_endings.c.endings).filter_by(node_id=node_id)) or []:
        ending = Ending.model_validate(stored)
        same = [fact for fact in memory.facts if _ending(fact) == ending]
        # Its day may have been written again in other words.
        place = (ending.day, ending.event, ending.kind)
        found = same or [f for f in memory.facts if f.binding and (f.day, f.event, f.kind) == place]
        over += found if len(found) == 1 else same
    return without(memory, over)


def _headline(record: DayRecord) -> Fact:
    if record.key_events:
        return record.key_events[0]
    opening = shorten("".join(sentences(record.summary)[:2]).strip(), 200)
    return Fact(text=opening, day=record.day, event=min(len(record.events), 1))


def _within_limit(facts: list[Fact]) -> list[Fact]:
    """Plain facts and loose ends go before promises, debts, injuries and mysteries do."""
    order = sorted(range(len(facts)), key=lambda at: facts[at].kind not in ("fact", "loose_end"))
    leaving = set(order[: max(len(facts) - MAX_FACTS, 0)])
    return [fact for at, fact in enumerate(facts) if at not in leaving]


def _own(
    before: Mapping[str, list[Dated]], day: int, last_in: Mapping[str, Event], notes: Sequence[Note]
) -> dict[str, list[Dated]]:
    """Where the model noted nothing of someone, they remember their last event."""
    told = {
        name: event.result or event.title
        for name, event in last_in.items()
        if event.ended or event.result
    }
    own = dict(before)
    for name, text in (told | {note.name: note.text for note in notes}).items():
        kept = [*own.pop(name, []), Dated(day=day, text=text)]
        own[name] = kept[:1] + kept[1:][1 - MAX_OWN_MEMORIES :]
    return dict(list(own.items())[-MAX_SUBJECTS:])


async def memory_at(tx: Tx, boundary: Boundary | None) -> Memory:
    """The best that is known. Where it has yet to be made, it is folded from the records."""
    later: list[tuple[NodeId, DayRecord]] = []
    memory = Memory()
    while boundary:
        if stored := await tx.value(_MEMORY, node_id=boundary.node.id):
            memory = Memory.model_validate(stored)
            break
        if record := await line.record_at(tx, boundary):
            later.append((boundary.node.id, record))
        boundary = await boundaries.get_boundary(tx, boundary.node.dawn_id)
    for node_id, record in reversed(later):
        memory = await as_judged(tx, node_id, fold(memory, record))
    return memory


async def put_memory(tx: Tx, node_id: NodeId, memory: Memory, *, morning_due: bool = False) -> None:
    stored = memory.model_dump(mode="json")
    await tx.put(day_memories, node_id=node_id, memory=stored, morning_due=morning_due)
    await tx.put(day_endings, node_id=node_id, endings=stored["ended"])


async def claim_morning(tx: Tx, node_id: NodeId) -> bool:
    """True at most once for a day, and only if its first scene is to be posted unprompted."""
    due = day_memories.update().filter_by(node_id=node_id, morning_due=True)
    return bool(await tx.run(due.values(morning_due=False)))


async def forget_memories(tx: Tx, node_ids: Iterable[NodeId]) -> None:
    await tx.run(day_memories.delete().where(day_memories.c.node_id.in_(list(node_ids))))
