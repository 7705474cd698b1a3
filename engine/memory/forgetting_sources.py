"""The sentences of the story that must go with a memory: its sources, and its echoes."""

import asyncio
from collections.abc import Sequence

import sqlalchemy as sa

from engine.days.evidence import ENOUGH
from engine.memory.lookups import Memory
from engine.memory.summary_tables import summaries
from engine.prompt.traces import pieces, telling, weight
from engine.store.database import Database, Tx
from engine.story import tree, turns
from engine.story.ids import ChatId, NodeId
from engine.story.tree import Node

_MOST_SOURCES = 4


async def sentences_of(
    db: Database, chat_id: ChatId, memory: Memory, names: Sequence[str]
) -> list[str]:
    """Its own, and then those that it was made from, or in which the reply to it takes it up."""
    own = [one.strip() for one in pieces(memory.text) if any(map(str.isalnum, one))]
    if memory.node_id is None or memory.kind == "reply":
        return own
    choose, read = (_echoes, _replies) if memory.kind == "input" else (_sources, _stretch)
    async with db.read() as tx:
        node = await tree.find_node(tx, chat_id, NodeId(memory.node_id))
        texts = await read(tx, node) if node else []
    return list(dict.fromkeys([*own, *await asyncio.to_thread(choose, own, texts, names)]))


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
    return [text for turn in told for text in (*(i.text for i in turn.inputs), turn.reply.text)]


def _echoes(said: Sequence[str], replies: Sequence[str], names: Sequence[str]) -> list[str]:
    heard = telling(" ".join(said), names)
    sentences = (one.strip() for reply in replies for one in pieces(reply))
    return [one for one in sentences if weight(telling(one, names) & heard) >= 1]


def _sources(claims: Sequence[str], texts: Sequence[str], names: Sequence[str]) -> list[str]:
    """For each claim the sentence that says most of it, then most of the rest, and so on."""
    sentences = {one.strip(): telling(one, names) for text in texts for one in pieces(text)}
    found = []
    for claim in claims:
        left = telling(claim, names)
        least = min(2, ENOUGH * weight(left))
        for _ in range(_MOST_SOURCES if sentences else 0):
            best = max(sentences, key=lambda one: weight(sentences[one] & left))
            if not left or weight(sentences[best] & left) < least:
                break
            found.append(best)
            left, least = left - sentences[best], 2
    return found
