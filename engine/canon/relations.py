"""What others are to one person: every stated bond, and how much of the source they share."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.canon import bonds
from engine.canon.appearances import orders_in
from engine.canon.claims import Claim
from engine.canon.names import Person
from engine.canon.opened import END, Opened, Place
from engine.canon.passages import PER_SCRIPT
from engine.canon.presence import presence_of
from engine.canon.tables import canon_appearances, canon_claims
from engine.search.focus import among
from engine.search.pages import batches
from engine.store.database import Row, Tx

_KEYS: sa.BindParameter[str] = sa.bindparam("keys", expanding=True)
_SOUND = sa.select(canon_claims).where(
    canon_claims.c.canon_id == sa.bindparam("canon_id"),
    canon_claims.c.kind == "relation",
    canon_claims.c.fault == "",
)
_OTHERS: sa.BindParameter[str] = sa.bindparam("others", expanding=True)
_ENDS = (canon_claims.c.who, canon_claims.c.other)
_OF = [_SOUND.where(end.in_(_KEYS)) for end in _ENDS]
_BETWEEN = [_SOUND.where(one.in_(_KEYS), other.in_(_OTHERS)) for one, other in (_ENDS, _ENDS[::-1])]
_APPEARANCES = sa.select(
    *canon_appearances.c["script_id", "key", "present", "speaks", "named"]
).where(canon_appearances.c.script_id.in_(sa.bindparam("ids", expanding=True)))


@dataclass(frozen=True, slots=True)
class Bond:
    """`other` is the person's `role`, by this claim."""

    other: Person
    role: str
    claim: Claim

    @property
    def kind(self) -> bonds.Kind:
        return bonds.ROLES[self.role].kind


async def bonds_of(
    tx: Tx, opened: Opened, person: Person, until: Place, to: Person | None = None
) -> list[Bond]:
    """Under all of their names, from either end, in the story's order. Nothing is merged away."""
    found: list[Bond] | None = opened.claim_cache.get(key := ("bonds", person, to, until))
    if found is None:
        params = {"canon_id": opened.canon.id, "keys": person.keys}
        params |= {"others": to.keys} if to else {}
        claims = [
            c for end in (_BETWEEN if to else _OF) for c in await tx.all(Claim, end, **params)
        ]
        every = _bonds(opened, person, list({claim.id: claim for claim in claims}.values()))
        found = opened.claim_cache[key] = [
            one
            for one in every
            if to in (None, one.other) and (until == END or _is_known(opened, one.claim, until))
        ]
    return found


def _is_known(opened: Opened, claim: Claim, until: Place) -> bool:
    """A bond under a name that is not yet known to be someone's would give them away."""
    ends = (opened.names.by_key[key] for key in (claim.who, claim.other))
    revealed = all(any(opened.is_revealed(alias, until) for alias in end) for end in ends)
    return revealed and opened.reached(claim.script_id, claim.last, until)


def _bonds(opened: Opened, person: Person, claims: Sequence[Claim]) -> list[Bond]:
    found = []
    for claim in claims:
        if not (script := opened.scripts.get(claim.script_id)):
            continue
        who, other = (opened.names.owner(key, script.path) for key in (claim.who, claim.other))
        if who is None or other is None or who is other:
            continue
        if other is person:
            found.append(Bond(who, bonds.gendered(claim.role, who.gender), claim))
        elif who is person:
            found.append(Bond(other, bonds.converse(claim.role, other.gender), claim))
    return sorted(found, key=lambda b: (opened.scripts[b.claim.script_id].position, b.claim.first))


async def mentions_of(tx: Tx, opened: Opened, person: Person, until: Place) -> Counter[Person]:
    """In how many of the passages that the person witnessed each other one speaks or is named."""
    witnessed = opened.up_to((await presence_of(tx, opened, person)).present, until)
    rows = list[Row]()
    for ids in batches(set((witnessed // PER_SCRIPT).tolist())):
        rows += await tx.rows(_APPEARANCES, ids=ids)

    def counted() -> Counter[Person]:
        parts = defaultdict[Person, list[tuple[int, bytes]]](list)
        for script_id, key, present, speaks, named in rows:
            script = opened.scripts[script_id]
            if (other := opened.names.owner(key, script.path)) and other is not person:
                parts[other].append(
                    (script_id, (present if script.form == "prose" else speaks) + named)
                )
        return +Counter(
            {one: int(among(orders_in(own), witnessed).sum()) for one, own in parts.items()}
        )

    return await asyncio.to_thread(counted)
