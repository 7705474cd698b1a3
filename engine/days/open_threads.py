"""What the story still owes an outcome: the state's threads, and the memory's binding facts."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from engine.days import evidence
from engine.days.memory import Memory, still_open
from engine.days.record import FactKind
from engine.world.changes import day_of
from engine.world.state import WorldState


@dataclass(frozen=True, slots=True)
class Unresolved:
    kind: FactKind | Literal["thread"]
    text: str
    day: int


def unresolved(state: WorldState, memory: Memory, *, closed: Iterable[str]) -> list[Unresolved]:
    """Each once, oldest first. `closed` are the threads that have ended since the memory was made.

    Every open thread is listed. Of facts that say the same, the first of a named kind stands.
    """
    found = [Unresolved("thread", one, day_of(state, "thread", one)) for one in state.threads]
    names = [*state.roster, *(player.name for player in state.players.values())]
    binding = (fact for fact in still_open(memory.facts, closed, names) if fact.binding)
    for fact in sorted(binding, key=lambda fact: fact.kind == "loose_end"):
        if all(evidence.likeness(fact.text, one.text, names) < evidence.ALIKE for one in found):
            found.append(Unresolved(fact.kind, fact.text, fact.day))
    return sorted(found, key=lambda one: one.day)
