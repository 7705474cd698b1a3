"""Each term's entries, packed into pages so that a few rows answer for thousands of passages."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy.ext.compiler import compiles

from engine.search.entries import LOW_BITS, Entries, joined, layout
from engine.search.tables import term_pages as pages
from engine.store.database import Tx

T = TypeVar("T")

PAGE_ENTRIES = 256
_OPEN = -1
# Both databases limit the parameters of a statement.
_AT_ONCE = 5000


class _ShelfLock(sa.sql.functions.FunctionElement[Any]):
    inherit_cache = True


@compiles(_ShelfLock)
def _one_writer_anyway(element: _ShelfLock, compiler: Any, **options: Any) -> str:
    return f"length({compiler.process(element.clauses, **options)})"


@compiles(_ShelfLock, "postgresql")
def _until_commit(element: _ShelfLock, compiler: Any, **options: Any) -> str:
    return f"pg_advisory_xact_lock(hashtext({compiler.process(element.clauses, **options)}))"


_LOCK = sa.select(_ShelfLock(sa.bindparam("shelf", type_=sa.Text)))
_OF_TERMS = pages.c.key.in_(sa.bindparam("keys", expanding=True))
_OPEN_PAGES = pages.select().where(_OF_TERMS, pages.c.page == _OPEN)
_NEWEST = _OPEN_PAGES.with_only_columns(pages.c.key, pages.c.filled, pages.c.entries)
_HOLDING = pages.select().where(
    _OF_TERMS,
    pages.c.lowest_id <= sa.bindparam("highest"),
    pages.c.highest_id >= sa.bindparam("lowest"),
)
_DELETE = pages.delete().where(pages.c.id.in_(sa.bindparam("ids", expanding=True)))
_OTHER = pages.alias()
_DELETE_UNUSED = pages.delete().where(
    _OF_TERMS,
    sa.func.length(pages.c.entries) == 0,
    sa.or_(
        pages.c.page != _OPEN,
        ~sa.exists().where(
            _OTHER.c.key == pages.c.key,
            sa.func.length(_OTHER.c.entries) > 0,
        ),
    ),
)


def batches(items: Collection[T]) -> Iterator[list[T]]:
    listed = list(items)
    return (listed[at : at + _AT_ONCE] for at in range(0, len(listed), _AT_ONCE))


def _keys(shelf: str, terms: Iterable[str]) -> dict[str, str]:
    return {f"{shelf} {term}": term for term in terms}


async def lock(tx: Tx, shelf: str) -> None:
    """Pages are read, changed and written back, so a shelf's writers must take turns."""
    await tx.row(_LOCK, shelf=shelf)


async def append(
    tx: Tx, shelf: str, chat_id: int | None, new: Mapping[str, bytes], ids: Collection[int]
) -> None:
    """Add packed entries under each term. `ids` are those of the passages that they describe."""
    lowest, highest = min(ids), max(ids)
    for terms in batches(sorted(new)):
        keys = _keys(shelf, terms)
        found = await tx.rows(_OPEN_PAGES, keys=list(keys))
        last = {row.key: row for row in found if row.chat_id == chat_id}
        rows = []
        for key, term in keys.items():
            data, filled, low, high = new[term], 0, lowest, highest
            if (old := last.get(key)) is not None:
                data, filled = old.entries + data, old.filled
                low, high = min(low, old.lowest_id), max(high, old.highest_id)
            size = PAGE_ENTRIES * layout(term).itemsize
            for at in range(0, len(data) + 1, size):
                entries = data[at : at + size]
                page = filled if len(entries) == size else _OPEN
                rows.append(
                    {"key": key, "chat_id": chat_id, "entries": entries}
                    | {"page": page, "filled": filled, "lowest_id": low, "highest_id": high}
                )
                filled, low, high = filled + 1, lowest, highest
        if last:
            await tx.run(_DELETE, ids=[row.id for row in last.values()])
        await tx.insert_many(pages, rows)


async def strike(tx: Tx, shelf: str, terms: Collection[str], ids: Collection[int]) -> None:
    """Take these passages off the terms' pages. A term that lists no other leaves the index."""
    gone = np.array([one & LOW_BITS for one in ids], np.uint32)
    for some in batches(terms):
        keys, changed = _keys(shelf, some), {}
        span = {"lowest": min(ids), "highest": max(ids)}
        for row in await tx.rows(_HOLDING, keys=list(keys), **span):
            entries = joined([row.entries], keys[row.key])
            if (struck := np.isin(entries["id"], gone)).any():
                changed[row.id] = row._asdict() | {"entries": entries[~struck].tobytes()}
        for page_ids in batches(changed):
            await tx.run(_DELETE, ids=page_ids)
        await tx.insert_many(pages, list(changed.values()))
        await tx.run(_DELETE_UNUSED, keys=list(keys))


async def clear(tx: Tx, shelf: str) -> None:
    await tx.run(pages.delete().where(pages.c.key.startswith(f"{shelf} ", autoescape=True)))


async def newest(
    tx: Tx,
    shelf: str,
    wanted: Mapping[str, int],
    visible: Callable[[Entries], NDArray[np.bool_]],
) -> dict[str, list[bytes]]:
    """For each term, at least as many of its last visible entries as are wanted, or all of them."""
    found: dict[str, list[bytes]] = {term: [] for term in wanted}
    lacking, unread = dict(wanted), defaultdict[str, int](int)
    keys = _keys(shelf, wanted)
    rows = await tx.rows(_NEWEST, keys=list(keys))
    for key, filled, _ in rows:
        unread[key] = max(unread[key], filled)
    effort = 1
    while True:
        for key, parts in _by_key(rows).items():
            term = keys[key]
            entries = joined(parts, term)
            seen = visible(entries)
            found[term].append((entries if seen.all() else entries[seen]).tobytes())
            lacking[term] -= int(seen.sum())
        short = [key for key, left in unread.items() if left and lacking[keys[key]] > 0]
        if not short:
            return found
        params: dict[str, Any] = {}
        for at, key in enumerate(short):
            first = max(unread[key] - effort * (lacking[keys[key]] // PAGE_ENTRIES + 1), 0)
            params |= {f"key{at}": key, f"first{at}": first, f"last{at}": unread[key] - 1}
            unread[key] = first
        rows = await tx.rows(_earlier(len(short)), **params)
        # Only entries that may not be seen call for another round.
        effort *= 4


def _by_key(rows: Sequence[Any]) -> dict[str, list[bytes]]:
    parts = defaultdict(list)
    for key, _, entries in rows:
        parts[key].append(entries)
    return parts


@cache
def _earlier(terms: int) -> sa.Executable:
    return sa.union_all(
        *(
            sa.select(pages.c.key, pages.c.filled, pages.c.entries).where(
                pages.c.key == sa.bindparam(f"key{at}"),
                pages.c.page.between(sa.bindparam(f"first{at}"), sa.bindparam(f"last{at}")),
            )
            for at in range(terms)
        )
    )
