"""Striking sentences from what models may read. The players' own log keeps them."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

import sqlalchemy as sa

from engine.memory.forgetting_scan import Mention
from engine.prompt.forgotten import Forgotten
from engine.prompt.sentences import pieces, strike
from engine.prompt.traces import tombstone_of
from engine.store.database import Row, Tx
from engine.story.ids import ChatId, InputId, NodeId
from engine.story.tables import branches, inputs, reply_parts, turns
from engine.story.tombstones import tombstones_of

# An empty reply would take the words that it answered out of the prompt as well.
NOTHING_LEFT = "…"
# How alike a sentence is after a slip in it has been mended.
_MENDED = 0.9
_LONGEST_COMPARED = 500


async def strike_mentions(tx: Tx, mentions: Iterable[Mention]) -> None:
    for mention in mentions:
        if mention.kind == "input":
            await _strike_input(tx, mention)
        else:
            await _strike_reply(tx, mention)


async def _strike_input(tx: Tx, mention: Mention) -> None:
    row = await tx.row(inputs.select().filter_by(id=mention.key))
    assert row is not None
    known = strike(row.text if row.known is None else row.known, mention.sentences.__contains__)
    struck = [*(row.struck or ()), *mention.sentences]
    await tx.update(inputs, row.id, known=known, struck=struck)


async def _strike_reply(tx: Tx, mention: Mention) -> None:
    doomed, (node_id,) = mention.sentences.__contains__, mention.node_ids
    if mention.kind == "option":
        offered = sa.func.coalesce(turns.c.known_options, turns.c.options)
        options = await tx.value(sa.select(offered).where(turns.c.node_id == node_id))
        kept = [option for option in options if strike(option, doomed) == option]
        await tx.run(turns.update().filter_by(node_id=node_id).values(known_options=kept))
        return
    part = {"node_id": node_id, "position": mention.key}
    row = await tx.row(reply_parts.select().filter_by(**part))
    assert row is not None
    forms = (row.text, row.stored) if row.known is None else (row.known, row.known_stored)
    known, stored = (form and (strike(form, doomed) or NOTHING_LEFT) for form in forms)
    await tx.run(reply_parts.update().filter_by(**part).values(known=known, known_stored=stored))


async def strike_again(tx: Tx, input_ids: Sequence[InputId]) -> None:
    """These messages were edited. What was forgotten of them stays so, even if it is reworded."""
    query = sa.select(*inputs.c["id", "text", "struck"], branches.c.chat_id).join(branches)
    for row in await tx.rows(query.where(inputs.c.id.in_(input_ids), inputs.c.known.is_not(None))):
        if not row.text:
            await tx.update(inputs, row.id, known=None, struck=None)
            continue
        doomed = await _still_forgotten(tx, row.chat_id, row.text, row.struck)
        # A sentence that its writer has edited away is not kept here either.
        await tx.update(inputs, row.id, known=strike(row.text, doomed.__contains__), struck=doomed)


async def known_once_reworded(tx: Tx, chat_id: ChatId, node_id: NodeId, text: str) -> str | None:
    """What models may read of this narration when it has the new text. None for all of it."""
    row = await tx.row(reply_parts.select().filter_by(node_id=node_id))
    return await known_of_rewording(tx, chat_id, row, text) if row else None


async def known_of_rewording(tx: Tx, chat_id: ChatId, row: Row, text: str) -> str | None:
    """The same for any row of `reply_parts`, and any new form of its words."""
    if row.known is None:
        return None
    struck = [sentence for sentence in _sentences(row.text) if sentence not in row.known]
    doomed = await _still_forgotten(tx, chat_id, text, struck)
    return strike(text, doomed.__contains__) or NOTHING_LEFT


async def _still_forgotten(tx: Tx, chat_id: ChatId, text: str, struck: Sequence[str]) -> list[str]:
    """The sentences of an edited text that restate what was struck from it, or forgotten at all."""
    own = [tombstone_of(sentences=[one]) for one in struck]
    forgotten = Forgotten(tuple((one, ()) for one in (*own, *await tombstones_of(tx, chat_id))))
    return [
        sentence
        for sentence in _sentences(text)
        if forgotten.is_in(sentence) or any(_is_mended(old, sentence) for old in struck)
    ]


def _sentences(text: str) -> list[str]:
    return list(dict.fromkeys(map(str.strip, pieces(text))))


def _is_mended(old: str, new: str) -> bool:
    compared = SequenceMatcher(None, old[:_LONGEST_COMPARED], new[:_LONGEST_COMPARED], False)
    return compared.quick_ratio() >= _MENDED and compared.ratio() >= _MENDED
