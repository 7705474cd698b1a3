"""Discord's shards: which servers are a process's, and how an operator names them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from math import gcd

MAX_SHARDS = 4096

_RANGE = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?", re.ASCII)
_DASH = re.compile(r"\s*(?:[-‐–—~]|\.\.)\s*")


@dataclass(frozen=True, slots=True)
class Shards:
    ids: frozenset[int]
    count: int

    @property
    def is_all(self) -> bool:
        return len(self.ids) == self.count

    def of(self, server_id: int | None) -> int:
        """The shard that a server's events arrive on. DMs have no server, and arrive on 0."""
        return (server_id >> 22) % self.count if server_id else 0

    def has(self, server_id: int | None) -> bool:
        return self.of(server_id) in self.ids

    def only(self, ids: Iterable[int]) -> "Shards":
        return Shards(frozenset(ids), self.count)

    def shared_with(self, other: "Shards") -> frozenset[int]:
        """Those of these that some server has in common with the other's, whatever its count."""
        step = gcd(self.count, other.count)
        theirs = {one % step for one in other.ids}
        return frozenset(one for one in self.ids if one % step in theirs)

    def __str__(self) -> str:
        runs = groupby(enumerate(sorted(self.ids)), lambda pair: pair[1] - pair[0])
        spans = ([one for _, one in run] for _, run in runs)
        listed = ",".join(f"{s[0]}-{s[-1]}" if len(s) > 1 else str(s[0]) for s in spans)
        return f"{listed or 'none'} of {self.count}"


ALL = Shards(frozenset({0}), 1)
NONE = ALL.only(())


def read_ids(text: str) -> frozenset[int]:
    """Reads `3`, `0-3` and `0, 2, 8-11`."""
    plain = _DASH.sub("-", unicodedata.normalize("NFKC", text)).strip("[] ")
    ids: set[int] = set()
    for part in re.split(r"[,;\s]+", plain.strip(",")):
        if not (found := _RANGE.fullmatch(part)):
            raise ValueError("Write a shard's number, a range such as 0-3, or a list such as 0,2,5")
        first, last = int(found[1]), int(found[2] or found[1])
        if first > last:
            raise ValueError(f"Write the lower number first, as in {last}-{first}")
        if last >= MAX_SHARDS:
            raise ValueError(f"Shards are numbered from 0 to {MAX_SHARDS - 1} at most")
        ids.update(range(first, last + 1))
    return frozenset(ids)


def checked_ids(text: str) -> str:
    read_ids(text)
    return text
