"""The memory as of each day, made again from the days' records and what a model added to them.

So the files need not hold every day's whole memory, and an edit to a record reaches it.
"""

from collections.abc import Callable

from engine.archive.shapes import LongTerm
from engine.archive.world import FactKey, key_of
from engine.days.memory import Memory, first_said, fold, without
from engine.days.record import DayRecord, Fact


class Recall:
    def __init__(self) -> None:
        self._memory = Memory()
        self._ended_on: dict[FactKey, int] = {}
        self._repeats: dict[FactKey, FactKey] = {}

    @property
    def ended_on(self) -> dict[FactKey, int]:
        """A fact that repeats another ends with it. One that was only crowded out still holds."""
        ended = self._ended_on
        return ended | {key: ended[first] for key, first in self._repeats.items() if first in ended}

    def add(
        self, record: DayRecord, long_term: LongTerm | None, is_over: Callable[[Fact], bool]
    ) -> Memory:
        before, after = self._memory, fold(self._memory, record)
        held = set(map(key_of, after.facts))
        ended = [fact for fact in before.facts if key_of(fact) not in held]
        if ended:
            unthreatened = fold(before, record.model_copy(update={"facts": []})).facts
            ended = [fact for fact in ended if fact not in unthreatened]
        for fact in record.facts:
            if key_of(fact) not in held and (first := first_said(fact, after.facts)):
                self._repeats[key_of(fact)] = key_of(first)
        over = list(filter(is_over, after.facts))
        self._ended_on |= dict.fromkeys(map(key_of, [*ended, *over]), record.day)
        after = without(after, over)
        if long_term:
            after.long_term = long_term.long_term or ""
            after.long_term_day = long_term.long_term_day
        self._memory = after
        return after
