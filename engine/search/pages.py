"""Each term's entries, packed into pages so that a few rows answer for thousands of passages."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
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
_ON_SHELF = pages.c.shelf == sa.bindparam("shelf")
_OF_TERMS = sa.and_(_ON_SHELF, pages.c.term.in_(sa.bindparam("terms", expanding=True)))
_OPEN_PAGES = pages.select().where(_OF_TERMS, pages.c.page == _OPEN)
_NEWEST = _OPEN_PAGES.with_only_columns(pages.c.term, pages.c.filled, pages.c.entries)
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
            _OTHER.c.shelf == pages.c.shelf,
            _OTHER.c.term == pages.c.term,
            sa.func.length(_OTHER.c.entries) > 0,
        ),
    ),
)


def batches(items: Collection[T]) -> Iterator[list[T]]:
    listed = list(items)
    return (listed[at : at + _AT_ONCE] for at in range(0, len(listed), _AT_ONCE))


async def lock(tx: Tx, shelf: str) -> None:
    """Pages are read, changed and written back, so a shelf's writers must take turns."""
    await tx.row(_LOCK, shelf=shelf)


async def append(
    tx: Tx, shelf: str, chat_id: int | None, new: Mapping[str, bytes], ids: Collection[int]
) -> None:
    """Add packed entries under each term. `ids` are those of the passages that they describe."""
    lowest, highest = min(ids), max(ids)
    for terms in batches(sorted(new)):
        found = await tx.rows(_OPEN_PAGES, shelf=shelf, terms=terms)
        last = {row.term: row for row in found if row.chat_id == chat_id}
        rows = []
        for term in terms:
            data, filled, low, high = new[term], 0, lowest, highest
            if (old := last.get(term)) is not None:
                data, filled = old.entries + data, old.filled
                low, high = min(low, old.lowest_id), max(high, old.highest_id)
            size = PAGE_ENTRIES * layout(term).itemsize
            for at in range(0, len(data) + 1, size):
                entries = data[at : at + size]
                page = filled if len(entries) == size else _OPEN
                rows.append(
                    {"shelf": shelf, "term": term, "chat_id": chat_id, "entries": entries}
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
        changed = {}
        span = {"lowest": min(ids), "highest": max(ids)}
        for row in await tx.rows(_HOLDING, shelf=shelf, terms=some, **span):
            entries = joined([row.entries], row.term)
            if (struck := np.isin(entries["id"], gone)).any():
                changed[row.id] = row._asdict() | {"entries": entries[~struck].tobytes()}
        for page_ids in batches(changed):
            await tx.run(_DELETE, ids=page_ids)
        await tx.insert_many(pages, list(changed.values()))
        await tx.run(_DELETE_UNUSED, shelf=shelf, terms=some)


async def newest(
    tx: Tx,
    shelf: str,
    wanted: Mapping[str, int],
    visible: Callable[[Entries], NDArray[np.bool_]],
) -> dict[str, list[bytes]]:
    """For each term, at least as many of its last visible entries as are wanted, or all of them."""
    found: dict[str, list[bytes]] = {term: [] for term in wanted}
    lacking, unread = dict(wanted), defaultdict[str, int](int)
    rows = await tx.rows(_NEWEST, shelf=shelf, terms=list(wanted))
    for term, filled, _ in rows:
        unread[term] = max(unread[term], filled)
    effort = 1
    while True:
        for term, parts in _by_term(rows).items():
            entries = joined(parts, term)
            seen = visible(entries)
            found[term].append((entries if seen.all() else entries[seen]).tobytes())
            lacking[term] -= int(seen.sum())
        short = [term for term, left in unread.items() if left and lacking[term] > 0]
        if not short:
            return found
        params: dict[str, Any] = {"shelf": shelf}
        for at, term in enumerate(short):
            first = max(unread[term] - effort * (lacking[term] // PAGE_ENTRIES + 1), 0)
            params |= {f"term{at}": term, f"first{at}": first, f"last{at}": unread[term] - 1}
            unread[term] = first
        rows = await tx.rows(_earlier(len(short)), **params)
        # Only entries that may not be seen call for another round.
        effort *= 4


def _by_term(rows: Sequence[Any]) -> dict[str, list[bytes]]:
    parts = defaultdict(list)
    for term, _, entries in rows:
        parts[term].append(entries)
    return parts


@cache
def _earlier(terms: int) -> sa.Executable:
    return sa.union_all(
        *(
            sa.select(pages.c.term, pages.c.filled, pages.c.entries).where(
                _ON_SHELF,
                pages.c.term == sa.bindparam(f"term{at}"),
                pages.c.page.between(sa.bindparam(f"first{at}"), sa.bindparam(f"last{at}")),
            )
            for at in range(terms)
        )
    )
