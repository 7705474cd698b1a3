"""The replies that answered a player, which are theirs whatever words they use."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from engine.files import one_line
from engine.privacy.inventory import in_chat, table
from engine.privacy.marks import GAP, STAND_IN_ID, Marks
from engine.prompt.sentences import strike
from engine.search.terms import terms, unspaced
from engine.store.database import Row, Tx
from engine.story.ids import ChatId, NodeId, PlayerId
from engine.story.tables import inputs, outbox, reply_parts, turn_calls, turn_inputs

_TEXTS = ("text", "stored", "known", "known_stored")


async def empty_replies(tx: Tx, chat_id: ChatId, node_ids: Collection[NodeId]) -> None:
    await _unquote(tx, chat_id, node_ids)
    emptied = dict.fromkeys(_TEXTS) | {"text": GAP}
    await tx.run(reply_parts.update().where(reply_parts.c.node_id.in_(node_ids)).values(emptied))
    filed = table("imported_messages")
    imported = filed.select().filter_by(chat_id=chat_id).where(filed.c.node_id.in_(node_ids))
    for row in await tx.rows(imported.where(filed.c.input_id.is_(None))):
        raw = {key: row.raw[key] for key in ("name", "is_user", "is_system") if key in row.raw}
        same = filed.update().filter_by(chat_id=chat_id, position=row.position)
        await tx.run(same.values(raw=raw | {"mes": GAP}))


async def cut_answers(
    tx: Tx,
    chat_id: ChatId,
    player_id: PlayerId,
    node_ids: Sequence[NodeId],
    marks: Marks,
    names: Collection[str],
) -> None:
    """While their inputs still have words. Others' `names` make no sentence theirs."""
    said = sa.select(turn_inputs.c.node_id, *inputs.c["player_id", "text"]).join(inputs)
    own, others = dict[NodeId, set[str]](), dict[NodeId, set[str]]()
    for row in await tx.rows(said.where(turn_inputs.c.node_id.in_(node_ids))):
        whose = own if row.player_id in (player_id, STAND_IN_ID) else others
        whose.setdefault(row.node_id, set()).update(_words(row.text))
    await empty_replies(tx, chat_id, own.keys() - others.keys())
    await _unquote(tx, chat_id, others)
    called = _words(" ".join(names))
    for part in await tx.rows(reply_parts.select().where(reply_parts.c.node_id.in_(others))):
        await _trim(tx, part, own.get(part.node_id, set()) - others[part.node_id] - called, marks)
    # A model's reasoning retells what it was answering, in words of its own.
    await tx.run(turn_calls.update().where(turn_calls.c.node_id.in_(node_ids)).values(messages=[]))


async def _trim(tx: Tx, part: Row, words: set[str], marks: Marks) -> None:
    """A reply to several players loses the sentences that take up what only this one said."""

    def is_theirs(sentence: str) -> bool:
        return marks.clean(sentence) != sentence or not words.isdisjoint(_words(sentence))

    left = {
        column: strike(text, is_theirs) or GAP
        for column in _TEXTS
        if (text := part._mapping[column])
    }
    if left:
        same = reply_parts.update().filter_by(node_id=part.node_id, position=part.position)
        await tx.run(same.values(left))


async def _unquote(tx: Tx, chat_id: ChatId, node_ids: Collection[NodeId]) -> None:
    """A notice may say where the story stands by how a reply ends."""
    texts = await tx.values(
        sa.select(reply_parts.c.text).where(reply_parts.c.node_id.in_(node_ids))
    )
    told = one_line(" ".join(texts).replace("*", ""))
    placed = in_chat("outbox", chat_id) & outbox.c.details["scene"].as_string().is_not(None)
    for row in await tx.rows(outbox.select().where(placed)) if told else ():
        turn, _, ending = row.details["scene"].partition(" · ")
        if ending and ending.removesuffix("…") in told:
            await tx.update(outbox, row.id, details=row.details | {"scene": turn})


def _words(text: str) -> set[str]:
    return {one for one in terms(text) if len(one) > 1 or not unspaced(one)}
