"""How many turns a minute a player may take.

A turn is anything that a player does which leads to a model call, however many calls that is.
"""

from collections import deque
from collections.abc import Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass

from cachetools import TTLCache

from engine.budgets import wording
from engine.scoped import scoped
from engine.store.database import Clock
from engine.story.ids import PlayerId

MINUTE = 60
_PLAYERS_KEPT = 50_000


@dataclass(slots=True)
class _Act:
    players: Sequence[PlayerId]
    counted: bool = False
    excuses_next: bool = False


_act: ContextVar[_Act | None] = ContextVar("act", default=None)


def acting(players: Sequence[PlayerId]) -> AbstractContextManager[None]:
    """The first model call in this block, or in a task that it starts, is a turn of theirs.

    An act that led to this one, as a button leads to a reply, is not counted as well.
    """
    excused = False
    if cause := _act.get():
        excused, cause.excuses_next, cause.counted = cause.excuses_next, False, True
    return scoped(_act, _Act(players, counted=excused))


def unaccounted() -> Sequence[PlayerId]:
    """The players of the act under way, if it has led to no call yet."""
    act = _act.get()
    return act.players if act and not act.counted else ()


def accounted() -> None:
    if act := _act.get():
        act.counted = True


def excused() -> AbstractContextManager[None]:
    """The next turn that this block leads to is no one's haste, as after an outage."""
    return scoped(_act, _Act((), counted=True, excuses_next=True))


class TurnLimit:
    def __init__(self, most: int, clock: Clock) -> None:
        self._most, self._clock = most, clock
        self._times: TTLCache[PlayerId, deque[float]] = TTLCache(_PLAYERS_KEPT, MINUTE, clock)

    def count(self) -> None:
        """Raises `OverBudget`. A shared turn goes ahead if any of its players has one left."""
        act = _act.get()
        if not (self._most and act and act.players) or act.counted:
            return
        now = self._clock()
        times = {one: self._times.get(one) or deque(maxlen=self._most) for one in act.players}
        free = [
            player_id
            for player_id, taken in times.items()
            if len(taken) < self._most or not 0 <= now - taken[0] < MINUTE
        ]
        if not free:
            raise wording.too_fast(self._most, min(taken[0] for taken in times.values()) + MINUTE)
        act.counted = True
        for player_id in free:
            times[player_id].append(now)
            self._times[player_id] = times[player_id]
