"""Finds all that gives a thing away, on every line of a chat and in every take.

It reads the chat itself, a piece at a time, since the search index has only the lines in play.
"""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import sqlalchemy as sa

from engine.errors import PlayError
from engine.locales import tr
from engine.memory.forgetting_target import Target
from engine.memory.summary_tables import summaries
from engine.prompt.sentences import pieces
from engine.prompt.traces import Trace, texts_in
from engine.settlement.tables import boundaries, settlements
from engine.store.database import Database, Row, Tx
from engine.story import tree
from engine.story.ids import BranchId, ChatId, NodeId, PlayerId
from engine.story.tables import branches, inputs, nodes, reply_parts, turn_inputs, turns
from engine.story.tree import Node

MAX_MENTIONS = 1_000
_AT_ONCE = 500
_INPUT = inputs.c["id", "branch_id", "player_id", "name", "text", "stored", "known"]


class TooCommon(PlayError):
    def __init__(self) -> None:
        super().__init__(
            tr(
                "That is in more than {max_mentions:,} messages, too many to forget at once.",
                max_mentions=MAX_MENTIONS,
            ),
            remedy=tr("Give more words, so that fewer match."),
        )


@dataclass(frozen=True, slots=True)
class Mention:
    kind: Literal["input", "reply", "option"]
    key: int
    """An input's id, or a part's position in its reply."""
    node_ids: tuple[NodeId, ...]
    """The takes that hold it. An input that has no reply has none."""
    speaker: str
    sentences: tuple[str, ...]
    shown: tuple[str, ...]
    """Those of them that every player was shown."""
    owners: frozenset[PlayerId]
    """Who said it, or played the turn that it answers."""
    branch_id: BranchId | None = None
    rest: str = ""
    """What would be left of a player's message."""


@dataclass(frozen=True, slots=True)
class _Piece:
    said: Sequence[Row]
    parts: Sequence[Row] = ()
    options: Sequence[Row] = ()


async def mentions_of(db: Database, chat_id: ChatId, target: Target) -> list[Mention]:
    """Oldest first. Raises TooCommon."""
    found: dict[object, Mention] = {}
    after = 0
    while True:
        async with db.read() as tx:
            later = sa.select(nodes.c.id).where(nodes.c.chat_id == chat_id, nodes.c.id > after)
            ids = await tx.values(later.order_by(nodes.c.id).limit(_AT_ONCE))
            piece = await (_played(tx, ids) if ids else _unplayed(tx, chat_id))
        for one in await asyncio.to_thread(_mentions, piece, target):
            key = one.key if one.kind == "input" else (one.kind, one.node_ids, one.key)
            takes = (*found[key].node_ids, *one.node_ids) if key in found else one.node_ids
            found[key] = replace(one, node_ids=takes)
        if len(found) > MAX_MENTIONS:
            raise TooCommon
        if not ids:
            return list(found.values())
        after = ids[-1]


async def _played(tx: Tx, ids: Sequence[NodeId]) -> _Piece:
    said = sa.select(turn_inputs.c.node_id, *_INPUT).join_from(turn_inputs, inputs)
    offered = sa.func.coalesce(turns.c.known_options, turns.c.options).label("options")
    parts = reply_parts.select().where(reply_parts.c.node_id.in_(ids))
    options = sa.select(turns.c.node_id, offered).where(turns.c.node_id.in_(ids))
    return _Piece(
        await tx.rows(said.where(turn_inputs.c.node_id.in_(ids)).order_by(*turn_inputs.c)),
        await tx.rows(parts.order_by(*reply_parts.c["node_id", "position"])),
        await tx.rows(options.order_by(turns.c.node_id)),
    )


async def _unplayed(tx: Tx, chat_id: ChatId) -> _Piece:
    """Even those that were taken back, since that can be undone."""
    query = sa.select(sa.null().label("node_id"), *_INPUT).join_from(branches, inputs)
    unplayed = inputs.c.status.in_(("waiting", "gathered", "held", "dropped"))
    query = query.where(branches.c.chat_id == chat_id, unplayed)
    return _Piece(await tx.rows(query.order_by(inputs.c.id)))


def _mentions(piece: _Piece, target: Target) -> list[Mention]:
    doomed = target.repeats_in
    found, players = [], defaultdict(set)
    for row in piece.said:
        players[row.node_id].add(row.player_id)
        forms = (row.text, row.stored) if row.known is None else (row.known,)
        if sentences := doomed(forms):
            shown, at = doomed(forms[:1]), row.node_id
            own = frozenset([row.player_id])
            takes = (at,) if at else ()
            rest = "".join(one for one in pieces(forms[0]) if one.strip() not in sentences).strip()
            facts = (sentences, shown, own, row.branch_id, rest)
            found.append(Mention("input", row.id, takes, row.name, *facts))
    for row in piece.parts:
        forms = (row.text, row.stored) if row.known is None else (row.known, row.known_stored)
        if sentences := doomed(forms):
            shown = doomed(forms[:1])
            own = frozenset(players[row.node_id])
            found.append(
                Mention("reply", row.position, (row.node_id,), row.speaker, sentences, shown, own)
            )
    for row in piece.options:
        if sentences := doomed(row.options):
            own = frozenset(players[row.node_id])
            found.append(Mention("option", 0, (row.node_id,), "", sentences, sentences, own))
    return sorted(found, key=lambda one: one.node_ids)


async def restating_turns(db: Database, chat_id: ChatId, trace: Trace) -> list[Node]:
    """A turn of each summary and each day's record that restates it, on any line.

    These may have it from the state, or in their own words, where no turn of theirs is struck.
    """
    written = sa.select(*summaries.c["node_id", "text", "story", "own_stories"])
    written = written.filter_by(chat_id=chat_id)
    recorded = (
        sa.select(boundaries.c.node_id, settlements.c.record)
        .join_from(boundaries, settlements, settlements.c.id == boundaries.c.settlement_id)
        .where(boundaries.c.chat_id == chat_id)
    )
    async with db.read() as tx:
        rows = [*await tx.rows(written), *await tx.rows(recorded)]

    def restating() -> list[NodeId]:
        return [
            node_id
            for node_id, *stored in rows
            if any(trace.is_restated_by(one) for text in texts_in(stored) for one in pieces(text))
        ]

    node_ids = await asyncio.to_thread(restating)
    async with db.read() as tx:
        return [await tree.last_turn(tx, await tree.get_node(tx, one)) for one in node_ids]
