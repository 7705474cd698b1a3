"""What the story still owes an outcome: the state's threads, and the memory's binding facts."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from engine.days import evidence
from engine.days.memory import Memory, among
from engine.days.record import FactKind
from engine.world.changes import day_of
from engine.world.state import WorldState

# The share of the shorter wording that the longer must hold. It is high because showing one
# promise twice does less harm than hiding another.
_ALIKE = 0.85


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
    closed = list(closed)
    names = evidence.terms(" ".join([*state.roster, *(p.name for p in state.players.values())]))
    known = [evidence.terms(one.text) for one in found]
    binding = (fact for fact in memory.facts if fact.binding and not among(fact.text, closed))
    for fact in sorted(binding, key=lambda fact: fact.kind == "loose_end"):
        said = evidence.terms(fact.text)
        if not any(_alike(said, other, names) for other in known):
            found.append(Unresolved(fact.kind, fact.text, fact.day))
            known.append(said)
    return sorted(found, key=lambda one: one.day)


def _alike(first: set[str], second: set[str], names: set[str]) -> bool:
    short, long = sorted((first, second), key=len)
    if len(long) > 2 * len(short) or (short - long) & names:
        return False
    return len(short & long) >= _ALIKE * len(short)
