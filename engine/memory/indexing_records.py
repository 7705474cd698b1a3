"""Passages for what was written about a chat: compactions' summaries, and days with their facts.

Every function that writes expects the chat's lock.
"""

from collections.abc import Collection

import sqlalchemy as sa

from engine.days.record import NOTHING_PLAYED, DayRecord
from engine.memory.indexing_tables import indexed_records
from engine.memory.indexing_turns import frontier_of, shelf_of
from engine.memory.summary_tables import summaries
from engine.search import index, pages
from engine.search.index import Passage
from engine.settlement.tables import boundaries, settlements
from engine.store.database import Row, Tx
from engine.store.schema import RowId
from engine.story import tree
from engine.story.ids import ChatId
from engine.story.knowing import audiences_of
from engine.story.tables import nodes
from engine.story.witness import Audience

SUMMARY, DAY, FACT = RECORDS = ("summary", "day", "fact")

_AT_ONCE = 20

_CHAT_ID = sa.bindparam("chat_id", type_=RowId)
_MARK = indexed_records.c
_NEW_SUMMARY = sa.and_(
    summaries.c.chat_id == _CHAT_ID,
    summaries.c.last_depth >= sa.bindparam("records_from"),
    ~sa.exists().where(_MARK.node_id == summaries.c.node_id, _MARK.source_id == summaries.c.id),
)
_NEW_DAY = sa.and_(
    boundaries.c.chat_id == _CHAT_ID,
    boundaries.c.kind == "day",
    boundaries.c.settlement_id.is_not(None),
    ~sa.exists().where(
        _MARK.node_id == boundaries.c.node_id, _MARK.source_id == boundaries.c.settlement_id
    ),
)
ANY_LACKING = sa.exists().where(_NEW_SUMMARY) | sa.exists().where(_NEW_DAY)
"""Run with `chat_id`, and the depth `records_from` which summaries are looked for."""

_SUMMARIES = summaries.select().where(_NEW_SUMMARY).order_by(summaries.c.last_depth).limit(_AT_ONCE)
_DAYS = (
    settlements.select()
    .join(boundaries, boundaries.c.settlement_id == settlements.c.id)
    .where(_NEW_DAY)
    .limit(_AT_ONCE)
)
_STANDS = sa.case(
    (
        _MARK.kind == SUMMARY,
        sa.exists().where(summaries.c.id == _MARK.source_id),
    ),
    else_=sa.exists().where(
        boundaries.c.node_id == _MARK.node_id, boundaries.c.settlement_id == _MARK.source_id
    ),
)
_LAPSED = sa.select(_MARK.node_id).where(_MARK.chat_id == _CHAT_ID, ~_STANDS)
_PLAYED_AT = sa.select(nodes.c.created_at).where(nodes.c.id == sa.bindparam("id"))


async def index_next(tx: Tx, chat_id: ChatId, *, from_depth: int) -> bool:
    """Index some records of any line, each in place of its last. Returns whether any lacked."""
    folded = await tx.rows(_SUMMARIES, chat_id=chat_id, records_from=from_depth)
    settled = await tx.rows(_DAYS, chat_id=chat_id)
    if not (folded or settled):
        return False
    await sweep(tx, chat_id)
    found = []
    for row in folded:
        found += await _passages(tx, row, SUMMARY, [(SUMMARY, row.text)], row.audience)
    for row in settled:
        day = DayRecord.model_validate(row.record)
        facts = dict.fromkeys(fact.text for fact in (*day.facts, *day.key_events))
        texts = [(DAY, day.summary), *((FACT, fact) for fact in facts)]
        found += await _passages(tx, row, DAY, texts, await _audience(tx, row, day))
    await index.add(tx, found)
    return True


async def _audience(tx: Tx, row: Row, day: DayRecord) -> Audience | None:
    """None for a day that only those who know the whole story up to it may be told of."""
    if [one.summary for one in day.scenes] != [day.summary]:
        return None
    end = await tree.get_node(tx, row.node_id)
    from_depth = (await tree.get_node(tx, end.dawn_id)).depth if end.dawn_id else 0
    seen = await audiences_of(tx, end, from_depth=from_depth)
    # They differ if someone has been promoted since.
    audiences = {audience for turn, audience in seen if turn.turn_number > 0}
    return audiences.pop() if len(audiences) == 1 else None


async def sweep(tx: Tx, chat_id: ChatId) -> None:
    """Take out the records that have been withdrawn, or written again."""
    await withdraw(tx, chat_id, await tx.values(_LAPSED, chat_id=chat_id))


async def withdraw(tx: Tx, chat_id: ChatId, node_ids: Collection[int]) -> None:
    """Whatever records these nodes still have are indexed again."""
    for ids in pages.batches(node_ids):
        for kind in RECORDS:
            await index.remove(tx, shelf_of(chat_id), kind=kind, node_ids=ids)
        await tx.run(indexed_records.delete().where(_MARK.node_id.in_(ids)))


async def _passages(
    tx: Tx, row: Row, kind: str, texts: list[tuple[str, str]], audience: Audience | None
) -> list[Passage]:
    """Marks the record as indexed. Its date is that of its last turn, however late it was made."""
    node = await tree.get_node(tx, row.node_id)
    await tx.insert(
        indexed_records, node_id=node.id, chat_id=node.chat_id, kind=kind, source_id=row.id
    )
    at = await tx.value(_PLAYED_AT, id=(await tree.last_turn(tx, node)).id)
    order = (await frontier_of(tx, node)).messages
    return [
        Passage(
            shelf=shelf_of(node.chat_id),
            kind=own_kind,
            source_id=row.id,
            part=part,
            node_id=node.id,
            order=order,
            at=at,
            text=text,
            audience=audience,
        )
        for part, (own_kind, text) in enumerate(texts)
        if text.strip() not in ("", NOTHING_PLAYED)
    ]
