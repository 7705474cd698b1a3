"""What of a canon one character may know: the passages that it witnessed, and the bonds in them."""

from collections.abc import Sequence

from engine.canon.attachments import Standpoint
from engine.canon.claims import Claim
from engine.canon.names import Person
from engine.canon.presence import presence_of
from engine.canon.relations import Bond, bonds_of
from engine.search.focus import NOWHERE, Orders, among
from engine.store.database import Tx


async def witnessed(tx: Tx, standpoint: Standpoint) -> Orders:
    opened, person = standpoint.opened, standpoint.person
    if person is None:
        return opened.up_to(opened.orders, standpoint.until) if standpoint.knows_all else NOWHERE
    found: Orders | None = opened.cache.get(key := ("witnessed", person, standpoint.until))
    if found is None:
        present = (await presence_of(tx, opened, person)).present
        found = opened.cache[key] = opened.up_to(present, standpoint.until)
    return found


def is_witness(standpoint: Standpoint, script_id: int, witnesses: Sequence[str]) -> bool:
    """Someone who was there is left off a claim's witnesses if it tells more than they saw."""
    opened, person = standpoint.opened, standpoint.person
    if person is None or not (script := opened.scripts.get(script_id)):
        return standpoint.knows_all
    return any(opened.names.owner(key, script.path) is person for key in witnesses)


async def known_bonds(
    tx: Tx, standpoint: Standpoint, of: Person, to: Person | None = None
) -> list[Bond]:
    """Everyone in the source knows what its cast list says, and else what they witnessed."""
    opened, who = standpoint.opened, standpoint.person or standpoint.knows_all
    found: list[Bond] | None = opened.claim_cache.get(key := (who, standpoint.until, of, to))
    if found is None:
        seen = await witnessed(tx, standpoint)

        def knows(claim: Claim) -> bool:
            if claim.stretch:
                return is_witness(standpoint, claim.script_id, claim.witnesses)
            cited = opened.covering(claim.script_id, claim.first, claim.last)
            return bool(who and among(cited, seen).all())

        every = await bonds_of(tx, opened, of, standpoint.until, to)
        found = opened.claim_cache[key] = [one for one in every if knows(one.claim)]
    return found
