"""Why someone is in a circle: a canon's lines, a card's sentence, or the state's note."""

from dataclasses import dataclass

from engine.canon.evidence import Quote, quote_lines
from engine.canon.passages import PER_SCRIPT
from engine.canon.relations import Bond
from engine.errors import Stale
from engine.locales import tr
from engine.play.canon.circles import Circle, Neighbour, circle_at
from engine.play.engine import Engine
from engine.play.seat import Seat

MAX_BONDS, MAX_PASSAGES = 8, 2


@dataclass(frozen=True, slots=True)
class Evidence:
    circle: Circle
    neighbour: Neighbour
    bonds: list[tuple[Bond, Quote]]
    """The first for each role, and then later ones, as many as there is room for."""
    passages: list[Quote]
    """A few of those that they share."""


async def evidence_for(engine: Engine, seat: Seat, centre_key: str, key: str) -> Evidence:
    circle = await circle_at(engine, seat, centre_key)
    found = next((one for one in (*circle.ring, *circle.rest) if one.someone.key == key), None)
    if found is None:
        raise Stale(
            tr("They are not in that circle now."), remedy=tr("Open `/play relations` again.")
        )
    cited = [link.cited for link in found.links if link.cited]
    firsts = {bond.role: bond for _, bond in reversed(cited)}
    cited.sort(key=lambda pair: firsts[pair[1].role] is not pair[1])
    bonds, passages = [], list[Quote]()
    async with engine.db.read() as tx:
        for canon, bond in cited[:MAX_BONDS]:
            lines = (bond.claim.script_id, bond.claim.first, bond.claim.last)
            bonds.append((bond, await quote_lines(tx, canon.opened, *lines)))
        for canon, person in circle.centre.parts:
            opened, others = canon.opened, [who for at, who in found.someone.parts if at is canon]
            for places in (await canon.shared(tx, person, others)).values():
                for at in places[: MAX_PASSAGES - len(passages)]:
                    script_id = int(opened.orders[at]) // PER_SCRIPT
                    lines = (script_id, int(opened.firsts[at]), int(opened.lasts[at]))
                    passages.append(await quote_lines(tx, opened, *lines))
    return Evidence(circle, found, bonds, passages)
