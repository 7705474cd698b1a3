"""Vectors as they are stored, and the few bits of each by which the nearest are first chosen."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.search import entries
from engine.search.entries import SKETCH_BITS, Entries
from engine.store.database import Row

Floats = NDArray[np.float32]


def pack(vector: ArrayLike) -> bytes:
    """A byte for each dimension. Only its direction is kept."""
    values = np.nan_to_num(np.asarray(vector, np.float64), posinf=0, neginf=0)
    return bytes(np.round(values * 127 / (np.abs(values).max(initial=0) or 1)).astype(np.int8))


def unpack(vectors: Sequence[bytes]) -> Floats:
    """Rows of length 1. All must have the same number of dimensions."""
    rows = np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1).astype(np.float32)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1))


def packed(rows: Sequence[Row]) -> dict[str, bytes]:
    """The entries of those rows that have vectors, under each embedder's term."""
    groups = defaultdict(list)
    for row in rows:
        if row.vector:
            groups[row.embedder, len(row.vector)].append(row)
    found = defaultdict[str, bytes](bytes)
    for (embedder, _), own in groups.items():
        listed = np.zeros(len(own), entries.SKETCHED)
        listed[list(entries.ENTRY.names or ())] = entries.describe(own)
        listed["sketch"] = _sketch([row.vector for row in own])
        found[entries.sketch_term(embedder)] += listed.tobytes()
    return found


def distances(listed: Entries, vector: bytes) -> NDArray[np.int64]:
    """How many bits differ, which grows with the angle between two vectors."""
    differing = np.bitwise_count(listed["sketch"] ^ _sketch([vector]))
    return np.asarray(differing.sum(axis=1, dtype=np.int64))


def _sketch(vectors: Sequence[bytes]) -> NDArray[np.uint64]:
    rows = np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1)
    sides = rows.astype(np.float32) @ _planes(rows.shape[1]) > 0
    return np.packbits(sides, axis=1).view("<u8")


@lru_cache(maxsize=4)
def _planes(dimensions: int) -> Floats:
    # From a hash, since stored sketches must outlive any change to numpy's generators.
    noise = hashlib.shake_128(b"planes").digest(dimensions * SKETCH_BITS // 8)
    bits = np.unpackbits(np.frombuffer(noise, np.uint8)).reshape(dimensions, SKETCH_BITS)
    return bits.astype(np.float32) * 2 - 1
