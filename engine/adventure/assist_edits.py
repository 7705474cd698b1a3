"""An assist whose message is edited is played in the manner that it now asks for."""

from collections.abc import Iterable

from engine.adventure.assists import MANNER_KEYS, MANNERS
from engine.store.database import Tx
from engine.story.ids import InputId
from engine.story.inputs import Input
from engine.story.tables import inputs


async def follow_edits(tx: Tx, edited: Iterable[InputId]) -> None:
    """An assist's text begins with its manner's move."""
    assists = inputs.select().where(inputs.c.id.in_(list(edited)), inputs.c.kind == "assist")
    for said in await tx.all(Input, assists):
        if manner := next((m for m in MANNERS.values() if said.text.startswith(m.move)), None):
            rest = {key: one for key, one in (said.details or {}).items() if key not in MANNER_KEYS}
            await tx.update(inputs, said.id, details=rest | manner.details)
