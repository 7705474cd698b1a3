"""Whether a reply is the one that the safety button asked to go another way."""

from engine.prompt.offers import Moment
from engine.store.database import Database
from engine.story import tree


async def follows_retraction(db: Database, moment: Moment) -> bool:
    """Whether no reply that this one follows was written since the safety button's press."""
    if not (mark := moment.branch and moment.branch.safety_mark):
        return False
    if moment.parent.id <= mark or moment.parent.kind == "turn":
        return moment.parent.id <= mark
    async with db.read() as tx:
        return (await tree.last_turn(tx, moment.parent)).id <= mark
