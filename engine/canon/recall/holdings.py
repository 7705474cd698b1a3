"""The memories and events that are one character's to recall."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from engine.canon.attachments import Standpoint
from engine.canon.claims import ORDER_STEP, Claim, order_of
from engine.canon.names import Person
from engine.canon.opened import Opened
from engine.canon.passages import PER_SCRIPT
from engine.canon.recall.knowing import is_witness
from engine.canon.tables import canon_claims
from engine.search.focus import Orders, among
from engine.store.database import Row, Tx

_SOUND = sa.select(*canon_claims.c["id", "script_id", "who", "people", "first", "last"]).where(
    canon_claims.c.canon_id == sa.bindparam("canon_id"), canon_claims.c.fault == ""
)
_MEMORIES = _SOUND.where(
    canon_claims.c.kind == "memory", canon_claims.c.who.in_(sa.bindparam("keys", expanding=True))
)
_EVENTS = _SOUND.add_columns(canon_claims.c.witnesses).where(canon_claims.c.kind == "event")
_BY_ID = sa.select(canon_claims).where(canon_claims.c.id.in_(sa.bindparam("ids", expanding=True)))
_LINE_BITS = 32


@dataclass(frozen=True, slots=True)
class Holding:
    """Claims, and where in the source each lies."""

    orders: Orders
    """On the shelf of claims. The next two have a value for each."""
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    """The passages that it cites are `Opened.orders[start:end]`."""
    about: dict[Person, Orders]

    @classmethod
    def of(cls, opened: Opened, rows: Sequence[Row]) -> Self:
        rows = sorted((row for row in rows if row.script_id in opened.scripts), key=lambda r: r.id)
        about = defaultdict[Person, list[int]](list)
        for row in rows:
            path = opened.scripts[row.script_id].path
            for person in {opened.names.owner(key, path) for key in row.people}:
                if person:
                    about[person].append(order_of(row.id))
        ids, scripts, firsts, lasts = (
            np.array([(row.id, row.script_id, row.first, row.last) for row in rows], np.int64)
            .reshape(-1, 4)
            .T
        )
        base, own = opened.orders // PER_SCRIPT << _LINE_BITS, scripts << _LINE_BITS
        starts = (base + opened.lasts).searchsorted(own + firsts)
        ends = (base + opened.firsts).searchsorted(own + lasts, "right")
        people = {person: np.array(some, np.int64) for person, some in about.items()}
        return cls(ids * ORDER_STEP, starts, ends, people)

    def within(self, opened: Opened, seen: Orders) -> Orders:
        """Those that cite nothing but these passages."""
        if not (len(self.orders) and len(seen)):
            return self.orders[:0]
        last = len(opened.orders) - 1
        first, final = (opened.orders[at.clip(0, last)] for at in (self.starts, self.ends - 1))
        held = seen.searchsorted(final, "right") - seen.searchsorted(first)
        whole: Orders = self.orders[(held == self.ends - self.starts) & (held > 0)]
        return whole

    def citing(self, opened: Opened, passages: Orders) -> Orders:
        """Those that begin in one of these passages."""
        if not len(passages):
            return passages
        return self.orders[among(opened.orders.take(self.starts, mode="clip"), passages)]


async def memories_of(tx: Tx, standpoint: Standpoint) -> Holding:
    opened, person = standpoint.opened, standpoint.person
    if (found := opened.claim_cache.get(key := ("memories", person))) is None:
        keys = person.keys if person else []
        rows = await tx.rows(_MEMORIES, canon_id=opened.canon.id, keys=keys)
        rows = [row for row in rows if is_witness(standpoint, row.script_id, [row.who])]
        found = opened.claim_cache[key] = Holding.of(opened, rows)
    return found


async def events_of(tx: Tx, standpoint: Standpoint) -> Holding:
    opened, person = standpoint.opened, standpoint.person
    if (found := opened.claim_cache.get(key := ("events", person or standpoint.knows_all))) is None:
        query, keys = _EVENTS, person.keys if person else []
        if keys:
            # Only to read fewer rows. Whether they witnessed it is decided below.
            listed = sa.cast(canon_claims.c.witnesses, sa.Text)
            spelled = (json.dumps(one, ensure_ascii=False) for one in keys)
            query = query.where(sa.or_(*(listed.contains(s, autoescape=True) for s in spelled)))
        rows = await tx.rows(query, canon_id=opened.canon.id)
        rows = [row for row in rows if is_witness(standpoint, row.script_id, row.witnesses)]
        found = opened.claim_cache[key] = Holding.of(opened, rows)
    return found


async def claims_at(tx: Tx, orders: Collection[int]) -> list[Claim]:
    """In the same order."""
    ids = [order // ORDER_STEP for order in orders]
    by_id = {one.id: one for one in await tx.all(Claim, _BY_ID, ids=ids)} if ids else {}
    return [by_id[one] for one in ids if one in by_id]
