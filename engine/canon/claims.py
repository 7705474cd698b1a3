"""Events, memories and relations, each with the lines that it rests on."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import sqlalchemy as sa

from engine.canon.library import Canon
from engine.canon.passages import searchable
from engine.canon.tables import canon_claims
from engine.canon.work import Basis
from engine.search import index
from engine.search.index import Passage
from engine.search.pages import batches
from engine.store.database import Tx

ClaimKind = Literal["event", "memory", "relation"]
ORDER_STEP = 16


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    """A row of `canon_claims`, which says what each field is. People are given by `name_key`."""

    id: int = 0
    script_id: int
    kind: ClaimKind
    stretch: str = ""
    who: str = ""
    other: str = ""
    people: Sequence[str] = ()
    witnesses: Sequence[str] = ()
    role: str = ""
    basis: Basis = "direct"
    time: str = ""
    text: str
    first: int
    last: int
    fault: str = ""


async def add(tx: Tx, canon: Canon, claims: Sequence[Claim]) -> None:
    """Those without a fault become searchable. Call `library.touch` first."""
    newest = sa.select(sa.func.max(canon_claims.c.id))
    before = await tx.value(newest) or 0
    rows = [asdict(claim) | {"canon_id": canon.id} for claim in claims]
    await tx.insert_many(canon_claims, [{k: v for k, v in r.items() if k != "id"} for r in rows])
    added = sa.select(*canon_claims.c["id", "kind", "text"]).where(
        canon_claims.c.id > before,
        canon_claims.c.canon_id + 0 == canon.id,
        canon_claims.c.fault == "",
    )
    passages = [
        Passage(
            shelf=canon.claim_shelf,
            kind=row.kind,
            source_id=row.id,
            order=order_of(row.id),
            at=0,
            text=row.text,
        )
        for row in await tx.rows(added.order_by(canon_claims.c.id))
    ]
    await index.add(tx, passages, [searchable(one.text) for one in passages])


def order_of(claim_id: int) -> int:
    """Far enough apart that no claim is another's neighbour."""
    return claim_id * ORDER_STEP


async def remove(tx: Tx, canon: Canon, ids: Collection[int]) -> None:
    if ids:
        await index.remove(tx, canon.claim_shelf, source_ids=ids)
    for some in batches(ids):
        await tx.run(canon_claims.delete().where(canon_claims.c.id.in_(some)))


async def of_script(tx: Tx, script_id: int) -> list[Claim]:
    return await tx.all(
        Claim, sa.select(canon_claims).filter_by(script_id=script_id).order_by("id")
    )
