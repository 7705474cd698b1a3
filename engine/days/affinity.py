"""How each character's affinity for each player has moved over a line's days."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.days.line import Day
from engine.store.database import Tx
from engine.story import tree
from engine.story.ids import PlayerId
from engine.story.tables import nodes
from engine.world import history
from engine.world.state import WorldState


@dataclass(frozen=True, slots=True)
class Course:
    character: str
    player_id: PlayerId
    player: str
    by_day: dict[int, int]
    """As each day ended, and for today as it stands. Day 0 is where the story began."""

    @property
    def label(self) -> str:
        return f"{self.character} → {self.player}"

    @property
    def now(self) -> int:
        return self.by_day[max(self.by_day)]

    @property
    def reach(self) -> int:
        """How far it has ranged, counting from indifference."""
        return max(0, *self.by_day.values()) - min(0, *self.by_day.values())


async def courses_of(tx: Tx, days: Sequence[Day], now: WorldState) -> list[Course]:
    """Of those who are in the state now. Each starts on the eve of its first change."""
    greeting = await tree.nearest(tx, days[0].last, nodes.c.depth == 1)
    assert greeting is not None
    ends = [greeting.id, *(day.last.id for day in days[:-1])]
    recorded = await history.states_of(tx, ends)
    states = [*(recorded.get(node_id, now) for node_id in ends), now]
    values: dict[tuple[str, PlayerId], dict[int, int]] = {}
    for number, state in enumerate(states):
        for name, character in state.roster.items():
            for player_id, value in character.affinity.items():
                values.setdefault((name, player_id), {})[number] = value
    return [
        Course(
            name,
            player_id,
            now.players[player_id].name,
            {day: known.get(day, 0) for day in range(max(min(known) - 1, 0), len(states))},
        )
        for (name, player_id), known in values.items()
        if name in now.roster and player_id in now.players
    ]
