"""Keeping what an option risked from the models. The players' own log keeps it."""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story.inputs import Input
from engine.story.tables import turns
from engine.story.tree import Node
from engine.table.choices import read_option

_KNOWN = sa.select(sa.func.coalesce(turns.c.known_options, turns.c.options))


async def withhold_stakes(tx: Tx, turn: Node, said: Sequence[Input]) -> None:
    """Of those of the turn's options that these inputs chose."""
    chosen = {one.text for one in said if one.kind == "choice"}
    offered = await tx.value(_KNOWN.where(turns.c.node_id == turn.id))
    known = [
        str(replace(option, stakes="")) if (option := read_option(text)).text in chosen else text
        for text in offered
    ]
    if known != offered:
        await tx.run(turns.update().filter_by(node_id=turn.id).values(known_options=known))
