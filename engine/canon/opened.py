"""A canon as it stands: its names and its scripts' layout, kept in memory until it changes."""

import asyncio
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any, Self

import numpy as np
import sqlalchemy as sa
from cachetools import LRUCache
from numpy.typing import NDArray

from engine.canon import library
from engine.canon.library import Canon, Listed
from engine.canon.names import Alias, Names, Person, read_names
from engine.canon.passages import PER_SCRIPT
from engine.canon.tables import canon_scripts
from engine.names import name_key
from engine.search.focus import Orders
from engine.store.database import Row, Tx

_CANONS_CACHED, _ITEMS_CACHED = 32, 512


@dataclass(frozen=True, slots=True, order=True)
class Place:
    """A line of a source. A later one compares as greater."""

    position: int
    line: int


END = Place(1 << 31, 0)


@dataclass(frozen=True, slots=True)
class Heading:
    script: Listed
    title: str
    """With its file's name, if the canon has several."""
    first: int
    last: int


def _cache() -> LRUCache[Any, Any]:
    return LRUCache(_ITEMS_CACHED)


@dataclass(slots=True)
class Opened:
    canon: Canon
    names: Names
    scripts: dict[int, Listed]
    """By id, in the story's order."""
    by_path: dict[str, Listed]
    headings: dict[int, list[Heading]]
    orders: Orders
    """Every passage. The next five have a value for each."""
    positions: NDArray[np.int32]
    firsts: NDArray[np.int32]
    lasts: NDArray[np.int32]
    scenes: NDArray[np.int32]
    """Numbered through the whole canon."""
    sizes: NDArray[np.int32]
    cache: LRUCache[Any, Any] = field(default_factory=_cache)
    """For what is worked out from the scripts and names."""
    claim_cache: LRUCache[Any, Any] = field(default_factory=_cache)
    """For what rests on claims too, which keep coming while the side model reads."""

    @classmethod
    async def read(cls, tx: Tx, canon: Canon) -> Self:
        scripts = {one.id: one for one in await library.scripts_of(tx, canon.id)}
        columns = canon_scripts.c["id", "headings", "passages"]
        rows = await tx.rows(sa.select(*columns).filter_by(canon_id=canon.id).order_by("id"))
        names = await read_names(tx, canon.id)
        return await asyncio.to_thread(cls._laid_out, canon, names, scripts, rows)

    @classmethod
    def _laid_out(
        cls, canon: Canon, names: Names, scripts: dict[int, Listed], rows: Sequence[Row]
    ) -> Self:
        headings, parts, scenes = {}, [np.zeros((0, 6), np.int64)], 0
        for row in (row for row in rows if row.id in scripts):
            script = scripts[row.id]
            file = PurePosixPath(script.path).stem if len(scripts) > 1 else ""
            headings[row.id] = [
                Heading(script, ", ".join(filter(None, (file, title))), first, last)
                for title, first, last in row.headings
            ]
            part = np.empty((len(row.passages), 6), np.int64)
            part[:, 0], part[:, 1] = row.id * PER_SCRIPT + np.arange(len(part)), script.position
            part[:, 2:] = np.array(row.passages).reshape(-1, 4) + np.array([0, 0, scenes, 0])
            parts.append(part)
            scenes += len(row.headings)
        orders, *rest = np.concatenate(parts).T
        positions, firsts, lasts, numbers, sizes = (one.astype(np.int32) for one in rest)
        by_path = {one.path: one for one in scripts.values()}
        layout = (orders.copy(), positions, firsts, lasts, numbers, sizes)
        return cls(canon, names, scripts, by_path, headings, *layout)

    def place(self, path: str, line: int) -> Place:
        """With no path, the end. A file that a new load has dropped lies before the beginning."""
        if not path:
            return END
        return Place(self.by_path[path].position, line) if path in self.by_path else Place(-1, 0)

    def reached(self, script_id: int, line: int, until: Place) -> bool:
        script = self.scripts.get(script_id)
        return script is not None and Place(script.position, line) <= until

    def is_revealed(self, alias: Alias, until: Place) -> bool:
        """One whose file has been dropped is known only at the end."""
        if alias.since_path not in self.by_path:
            return not alias.since_path or until == END
        return self.place(alias.since_path, alias.since_line) <= until

    def secret_names(self, until: Place) -> list[Alias]:
        found: list[Alias] | None = self.cache.get(key := ("secret names", until))
        if found is None:
            every = (alias for some in self.names.by_key.values() for alias in some)
            found = self.cache[key] = [one for one in every if not self.is_revealed(one, until)]
        return found

    def name_of(self, person: Person, until: Place) -> str:
        """Their usual name, unless that is yet to be revealed."""
        known = [alias for alias in person.aliases if self.is_revealed(alias, until)]
        hidden = set(person.keys) - {alias.key for alias in known}
        if name_key(person.name) not in hidden or not known:
            return person.name
        return min(known, key=lambda alias: (not alias.is_label, alias.kind == "title")).text

    def up_to(self, orders: Orders, until: Place) -> Orders:
        if until == END:
            return orders
        at = self.orders.searchsorted(orders)
        position = self.positions[at]
        same = (position == until.position) & (self.lasts[at] <= until.line)
        known: Orders = orders[(position < until.position) | same]
        return known

    def covering(self, script_id: int, first: int, last: int) -> Orders:
        """The passages that have any of these lines."""
        low, high = self.orders.searchsorted([script_id * PER_SCRIPT, (script_id + 1) * PER_SCRIPT])
        start = low + self.lasts[low:high].searchsorted(first)
        return self.orders[start : low + self.firsts[low:high].searchsorted(last, "right")]

    def title_at(self, script_id: int, line: int) -> str:
        """Of the scene that holds the line, or "" for a cast list."""
        headings = self.headings.get(script_id, [])
        at = bisect_right(headings, line, key=lambda one: one.first)
        return headings[at - 1].title if at else ""


class OpenCanons:
    def __init__(self) -> None:
        self._cached: LRUCache[int, Opened] = LRUCache(_CANONS_CACHED)

    async def open(self, tx: Tx, canon: Canon) -> Opened:
        """`canon` must have been read in this transaction."""
        opened = self._cached.get(canon.id)
        if opened is None or opened.canon.source_revision != canon.source_revision:
            opened = await Opened.read(tx, canon)
        elif opened.canon.revision != canon.revision:
            opened = replace(opened, canon=canon, claim_cache=_cache())
        self._cached[canon.id] = opened
        return opened
