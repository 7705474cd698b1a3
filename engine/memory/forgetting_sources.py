"""The sentences of the story that must go with a memory: its sources, and its echoes."""

import asyncio
from collections.abc import Sequence

import sqlalchemy as sa

from engine.days.evidence import ENOUGH
from engine.memory.lookups import Memory
from engine.memory.summary_tables import summaries
from engine.prompt.sentences import pieces
from engine.prompt.traces import Marks, Trace, marks, telling, tombstone_of, weight
from engine.search.small_talk import EVERYDAY
from engine.store.database import Database, Tx
from engine.story import tree, turns
from engine.story.ids import ChatId, NodeId
from engine.story.tree import Node
from engine.world.snapshots import state_at
from engine.world.source import state_lines

_MOST_SOURCES = 4
# A word that these turns or the state had already is no sign that a reply picked it up.
_TURNS_BEFORE = 50


async def sentences_of(
    db: Database, chat_id: ChatId, memory: Memory, names: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Its own with those that it was made from, and those in which the reply to it takes it up."""
    own = [one.strip() for one in pieces(memory.text) if any(map(str.isalnum, one))]
    if memory.node_id is None or memory.kind == "reply":
        return own, []
    async with db.read() as tx:
        if not (node := await tree.find_node(tx, chat_id, NodeId(memory.node_id))):
            return own, []
        texts = [] if memory.kind == "input" else await _stretch(tx, node)
    if memory.kind == "input":
        return own, await echoes_of(db, node.id, own, names)
    return list(dict.fromkeys([*own, *await asyncio.to_thread(_sources, own, texts, names)])), []


async def echoes_of(
    db: Database, turn_id: NodeId, said: Sequence[str], names: Sequence[str]
) -> list[str]:
    """The sentences in which any take of the turn picks up what a player said in it."""
    async with db.read() as tx:
        turn = await tree.get_node(tx, turn_id)
        replies, before = await _replies(tx, turn), await _before(tx, turn)
    return await asyncio.to_thread(_echoes, said, replies, before, names)


async def _before(tx: Tx, turn: Node) -> list[str]:
    if turn.parent_id is None:
        return []
    parent = await tree.get_node(tx, turn.parent_id)
    told = await turns.read_turns(tx, parent, from_depth=max(parent.depth - _TURNS_BEFORE, 0))
    lines = state_lines((await state_at(tx, parent)).state, budget_tokens=2**31)
    return [*_texts(told), *(line.text for line in lines)]


async def _replies(tx: Tx, turn: Node) -> list[str]:
    return [
        known.reply.text
        for take in await tree.takes(tx, turn.parent_id, turn.first_take)
        for known in await turns.read_turns(tx, take, from_depth=take.depth)
    ]


async def _stretch(tx: Tx, last: Node) -> list[str]:
    """The messages of the summary or the day that ends here."""
    first = await tx.value(sa.select(summaries.c.first_depth).filter_by(node_id=last.id))
    if first is None:
        first = (await tree.get_node(tx, last.dawn_id)).depth if last.dawn_id else 0
    told = await turns.read_turns(tx, last, from_depth=first)
    return _texts(told)


def _texts(told: Sequence[turns.Turn]) -> list[str]:
    return [text for turn in told for text in (*(i.text for i in turn.inputs), turn.reply.text)]


def _marks(text: str, names: Sequence[str]) -> Marks:
    return marks(telling(text, names))


def _echoes(
    said: Sequence[str], replies: Sequence[str], before: Sequence[str], names: Sequence[str]
) -> list[str]:
    """Those that share two words with what was said, or one that was new to the story."""
    heard, trace = _marks(" ".join(said), names), Trace(tombstone_of(sentences=said, names=names))
    others = (one for text in before for one in pieces(text) if not trace.is_restated_by(one))
    rare = heard - marks(EVERYDAY) - _marks(" ".join(others), names)
    sentences = {one.strip(): _marks(one, names) for reply in replies for one in pieces(reply)}
    return [
        one for one, has in sentences.items() if weight(has & heard) >= 2 or weight(has & rare) >= 1
    ]


def _sources(claims: Sequence[str], texts: Sequence[str], names: Sequence[str]) -> list[str]:
    """For each claim the sentence that says most of it, then most of the rest, and so on."""
    sentences = {one.strip(): _marks(one, names) for text in texts for one in pieces(text)}
    found = []
    for claim in claims:
        left = _marks(claim, names)
        least = min(2, ENOUGH * weight(left))
        for _ in range(_MOST_SOURCES if sentences else 0):
            best = max(sentences, key=lambda one: weight(sentences[one] & left))
            if not left or weight(sentences[best] & left) < least:
                break
            found.append(best)
            left, least = left - sentences[best], 2
    return found
