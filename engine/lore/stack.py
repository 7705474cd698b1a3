"""A chat's entries in the order in which they are taken, with the indexes that a scan needs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from engine.lore.book import LoreEntry, fingerprint
from engine.lore.exact import as_tavern_reads
from engine.lore.rules import Rules, rules_of
from engine.lore.scan import Scanner
from engine.lore.settings import ScanSettings


@dataclass(frozen=True, slots=True)
class Ready:
    id: int
    entry: LoreEntry
    rules: Rules

    @classmethod
    def of(cls, entry_id: int, entry: LoreEntry, *, exact: bool, may_recurse: bool) -> Self:
        """A book may forbid recursion, as the card specs say. SillyTavern ignores that."""
        rules = rules_of(entry, exact=exact)
        if not (exact or may_recurse):
            rules = replace(rules, prevent_recursion=True)
        return cls(entry_id, as_tavern_reads(entry) if exact else entry, rules)

    @property
    def stands(self) -> bool:
        """Whether it is in every turn's prompt alike."""
        return self.entry.constant and self.rules.steady


class Stack:
    def __init__(
        self, of_card: Sequence[Ready], others: Sequence[Ready], settings: ScanSettings
    ) -> None:
        strategies: dict[str, list[Sequence[Ready]]] = {
            "evenly": [[*others, *of_card]] if settings.exact else [[*of_card, *others]],
            "card_first": [of_card, others],
            "card_last": [others, of_card],
        }
        piles = strategies[settings.strategy]
        every = [one for pile in piles for one in sorted(pile, key=lambda one: -one.entry.order)]
        self.levels = sorted({one.rules.recursion_level for one in every} - {0})
        self.entries = [one for one in every if one.entry.enabled]
        self.constants = [index for index, one in enumerate(self.entries) if one.entry.constant]
        self.timer_names = {
            index: fingerprint(one.entry)[:16]
            for index, one in enumerate(self.entries)
            if one.rules.timed
        }
        """An entry's timer is named by all that it holds, so only an edit of that one ends it."""
        self.timed: dict[str, list[int]] = defaultdict(list)
        for index, name in self.timer_names.items():
            self.timed[name].append(index)
        self.scanner = Scanner(
            [one.entry for one in self.entries], settings, [one.rules.reach for one in self.entries]
        )
