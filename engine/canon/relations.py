"""What others are to one person: every stated bond, and how much of the source they share."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.canon import bonds
from engine.canon.claims import Claim
from engine.canon.names import Person
from engine.canon.opened import END, Opened, Place
from engine.canon.passages import PER_SCRIPT
from engine.canon.presence import presence_of
from engine.canon.tables import canon_appearances, canon_claims
from engine.search.pages import batches
from engine.store.database import Tx

_KEYS: sa.BindParameter[str] = sa.bindparam("keys", expanding=True)
_SOUND = sa.select(canon_claims).where(
    canon_claims.c.canon_id == sa.bindparam("canon_id"),
    canon_claims.c.kind == "relation",
    canon_claims.c.fault == "",
)
_FROM, _TO = (_SOUND.where(end.in_(_KEYS)) for end in canon_claims.c["who", "other"])


@dataclass(frozen=True, slots=True)
class Bond:
    """`other` is the person's `role`, by this claim."""

    other: Person
    role: str
    claim: Claim

    @property
    def kind(self) -> bonds.Kind:
        return bonds.ROLES[self.role].kind


async def bonds_of(tx: Tx, opened: Opened, person: Person, until: Place) -> list[Bond]:
    """Under all of their names, from either end, in the story's order. Nothing is merged away."""
    if (found := opened.cache.get(("bonds", person.id))) is None:
        params = {"canon_id": opened.canon.id, "keys": person.keys}
        claims = {c.id: c for end in (_FROM, _TO) for c in await tx.all(Claim, end, **params)}
        found = opened.cache["bonds", person.id] = _bonds(opened, person, list(claims.values()))
    return [one for one in found if until == END or _is_known(opened, one.claim, until)]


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
    numbers = defaultdict[int, set[int]](set)
    for order in witnessed.tolist():
        numbers[order // PER_SCRIPT].add(order % PER_SCRIPT)
    shared = defaultdict[tuple[Person, int], set[int]](set)
    for ids in batches(numbers):
        query = sa.select(canon_appearances).where(canon_appearances.c.script_id.in_(ids))
        for row in await tx.rows(query):
            script = opened.scripts[row.script_id]
            other = opened.names.owner(row.key, script.path)
            if other and other is not person:
                there = row.present if script.form == "prose" else row.speaks
                shared[other, script.id] |= numbers[script.id].intersection([*there, *row.named])
    found = Counter[Person]()
    for (other, _), some in shared.items():
        found[other] += len(some)
    return +found
