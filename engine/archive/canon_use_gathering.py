"""Reads out of the database which canons a chat uses, and what they gave its line's replies."""

from collections.abc import Sequence

import sqlalchemy as sa

from engine.archive.canon_use import AttachedCard, CanonUse, Sources, Until
from engine.archive.cast_gathering import CastIds
from engine.archive.world import Step
from engine.canon.tables import canon_recalls, canons, card_canons, chat_canons
from engine.store.database import Tx
from engine.story import tree
from engine.story.tables import nodes
from engine.story.tree import Node


async def canon_uses(tx: Tx, head: Node, steps: Sequence[Step], ids: CastIds) -> list[CanonUse]:
    """In the order of their names. Gives each step its sources too."""
    uses = {name: CanonUse(name=name) for name in await _add_sources(tx, head, steps)}

    def use(name: str) -> CanonUse:
        return uses.setdefault(name, CanonUse(name=name))

    of_chat = sa.select(canons.c.name, chat_canons).join_from(chat_canons, canons)
    for row in await tx.rows(of_chat.where(chat_canons.c.chat_id == head.chat_id)):
        if row.attached:
            use(row.name).whole_cast = True
        if row.until_path:
            until = Until(path=row.until_path, line=row.until_line, title=row.until_title)
            use(row.name).until = until
    of_cards = sa.select(canons.c.name, card_canons).join_from(card_canons, canons)
    rows = await tx.rows(of_cards.where(card_canons.c.card_id.in_(list(ids.by_card))))
    places = {card_id: at for at, card_id in enumerate(ids.by_card)}
    for row in sorted(rows, key=lambda row: places[row.card_id]):
        card = AttachedCard(cast_id=ids.unless_first(row.card_id), person=row.label or None)
        use(row.name).cards.append(card)
    return [uses[name] for name in sorted(uses)]


async def _add_sources(tx: Tx, head: Node, steps: Sequence[Step]) -> set[str]:
    """Returns the names of the canons that they are from."""
    query = (
        sa.select(nodes.c.depth, canons.c.name.label("canon"), canon_recalls)
        .select_from(canon_recalls.join(nodes).join(canons))
        .where(nodes.c.id.in_(tree.line_ids(head)), nodes.c.kind == "turn")
        .order_by(canon_recalls.c.id)
    )
    rows = await tx.rows(query)
    for row in rows:
        step = steps[row.depth]
        step.sources = [*(step.sources or ()), Sources.model_validate(row, from_attributes=True)]
    return {row.canon for row in rows}
