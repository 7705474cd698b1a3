"""What the index notes of a passage under each of its terms: enough to filter and to score it."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.search.terms import terms
from engine.store.database import Row

Entries = NDArray[np.void]
Witness = str | int

SKETCH_BITS = 256
# Ids keep their low 32 bits, and the marks are hashes. Both only choose what to read: whether a
# passage may be seen is decided again from its own row.
_FIELDS: list[Any] = [
    ("id", "<u4"),
    ("segment", "<u4"),
    ("depth", "<i8"),
    ("witnesses", "<u2"),
    ("speaker", "<u2"),
    ("kind", "u1"),
    ("count", "u1"),
    ("length", "<u2"),
]
ENTRY = np.dtype(_FIELDS)
SKETCHED = np.dtype([*_FIELDS, ("sketch", "<u8", SKETCH_BITS // 64)])
LOW_BITS = 0xFFFF_FFFF

# No word begins with these signs, so they are free to list passages by other things.
EVERY = "*"
_DATE, _SKETCH = "#", "~"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LAST_SECOND = 250e9


def sketch_term(embedder: str) -> str:
    return _SKETCH + embedder


def layout(term: str) -> np.dtype[np.void]:
    return SKETCHED if term.startswith(_SKETCH) else ENTRY


def date_term(*, year: int | None = None, month: int, day: int | None = None) -> str:
    return f"{_DATE}{year or ''}-{month}-{day or ''}"


def day_of(at: float, zone: tzinfo = UTC) -> date:
    """An imported chat may hold any number as a time."""
    return (_EPOCH + timedelta(seconds=min(max(at, 0), _LAST_SECOND))).astimezone(zone).date()


def counted(row: Row) -> Counter[str]:
    """Every term that lists the passage, its sketch's aside, and how often it holds each."""
    return Counter([*row.terms.split(), EVERY, *_date_terms(day_of(row.at))])


@lru_cache(maxsize=256)
def _date_terms(day: date) -> tuple[str, ...]:
    return (
        date_term(month=day.month),
        date_term(year=day.year, month=day.month),
        date_term(month=day.month, day=day.day),
    )


def describe(rows: Sequence[Row]) -> Entries:
    """An entry for each row of `passages` that has its node's `segment_id` beside it."""
    return np.array(
        [
            (
                row.id & LOW_BITS,
                (row.segment_id or 0) & LOW_BITS,
                row.depth,
                0xFFFF if row.audience is None else witness_marks(row.audience),
                speaker_mark(row.speaker),
                mark(row.kind) & 0xFF,
                1,
                min(row.terms.count(" ") - 1, 0xFFFF),
            )
            for row in rows
        ],
        ENTRY,
    )


def joined(parts: Iterable[bytes], term: str) -> Entries:
    return np.frombuffer(b"".join(parts), layout(term))


def mark(text: str) -> int:
    return zlib.crc32(text.encode()) & 0xFFFF


def witness_marks(witnesses: Iterable[Witness]) -> int:
    return sum({1 << mark(str(witness)) % 16 for witness in witnesses})


@lru_cache(maxsize=1024)
def speaker_mark(speaker: str) -> int:
    return mark(next(iter(terms(speaker)), ""))
