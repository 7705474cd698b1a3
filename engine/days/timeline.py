"""A line's events in order, and those of one character, player, scene or arc."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from engine.days.events import events_of
from engine.days.line import Day
from engine.days.memory import Dated, Memory
from engine.days.record import Event
from engine.names import MAX_NAME_LENGTH, matching, name_key, shorten
from engine.store.database import Tx
from engine.world.matching import match_name, match_thing, same_thing
from engine.world.state import WorldState

SubjectKind = Literal["character", "player", "scene", "arc"]


@dataclass(frozen=True, slots=True)
class Entry:
    day: int
    event: Event


@dataclass(frozen=True, slots=True)
class Subject:
    kind: SubjectKind
    name: str

    def is_in(self, event: Event) -> bool:
        if self.kind == "scene":
            return same_thing(event.place, [self.name]) is not None
        return self.name in (event.arcs if self.kind == "arc" else event.people)

    def remembers(self, memory: Memory) -> list[Dated]:
        if self.kind == "scene":
            return memory.scenes.get(same_thing(self.name, memory.scenes) or "", [])
        return memory.characters.get(self.name, []) if self.kind == "character" else []


async def entries_of(tx: Tx, days: Sequence[Day], state: WorldState) -> list[Entry]:
    """Oldest first, with players under the names that they have now.

    Only the days that are not settled have their turns read.
    """
    found = []
    for day in days:
        if day.record:
            events = day.record.events
            ids = {diary.name: diary.player_id for diary in day.record.diaries}
        else:
            played = await events_of(tx, day)
            events = [one.event for one in played]
            ids = {i.name: i.player_id for one in played for t in one.turns for i in t.inputs}
        now = {name: state.players[id_].name for name, id_ in ids.items() if id_ in state.players}
        for event in events:
            people = list(dict.fromkeys(now.get(name, name) for name in event.people))
            found.append(Entry(day.number, event.model_copy(update={"people": people})))
    return found


def subjects_of(entries: Sequence[Entry], state: WorldState) -> dict[str, Subject]:
    """By label, which is the name unless two share it. The state may have let some of them go."""
    events = [entry.event for entry in reversed(entries)]
    players = [player.name for player in state.players.values()]
    people = dict.fromkeys([*(name for one in events for name in one.people), *state.roster])
    scenes = list(reversed(state.scenes))
    for place in dict.fromkeys(one.place for one in events):
        if place and not same_thing(place, scenes):
            scenes.append(place)
    arcs = dict.fromkeys([*state.arcs, *(name for one in events for name in one.arcs)])
    found = [
        *(Subject("character", name) for name in people if name not in players),
        *(Subject("player", name) for name in players),
        *(Subject("arc", name) for name in arcs),
        *(Subject("scene", name) for name in scenes),
    ]
    uses = Counter(name_key(one.name) for one in found)

    def label(one: Subject) -> str:
        suffix = f" ({one.kind})" if uses[name_key(one.name)] > 1 else ""
        return shorten(one.name, MAX_NAME_LENGTH - len(suffix)) + suffix

    return {label(one): one for one in found}


def meant(typed: str, subjects: Mapping[str, Subject]) -> list[str]:
    """The labels that could be meant. A person goes before a place that is named after them."""
    key = name_key(typed)
    exact = [label for label, one in subjects.items() if key in map(name_key, (label, one.name))]
    people = [label for label, one in subjects.items() if one.kind in ("character", "player")]
    things = [label for label in subjects if label not in people]
    return (
        exact
        or match_name(typed, people)
        or match_thing(typed, things)
        or matching(typed, subjects)
    )
