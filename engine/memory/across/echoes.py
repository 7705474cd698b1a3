"""Keeps what one chat was told of another out of its own recap.

A character who is told of a player's dog may ask after it. Were that reply recapped, the dog would
outlive the deletion of the chat that it came from, and reach places that chat may not.
"""

import re
import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import sqlalchemy as sa

from engine.days.evidence import ENOUGH, telling
from engine.memory.across.tables import recap_traces
from engine.store.database import Tx
from engine.story.ids import ChatId
from engine.story.tables import nodes
from engine.story.tree import Node

MOST_TRACES = 120
# So few that each stands for many words. Their order is not kept either.
_CHECKSUM_BITS = 16
_PROPER_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+")


@dataclass(frozen=True, slots=True)
class Echoes:
    lines: list[frozenset[int]]
    """The checksums of each thing that the chat may have been told."""
    names: Collection[str]

    def heard_in(self, sentence: str, own_words: Collection[str]) -> bool:
        """Whether it repeats one in words that the player has not used in this chat."""
        said = _checksums(term for term in telling(sentence, self.names) if term not in own_words)
        shared = ((len(said & line), min(len(said), len(line))) for line in self.lines)
        return any(count and count >= ENOUGH * most for count, most in shared)


async def leave_trace(
    tx: Tx, acquaintance_id: int, chat_id: ChatId, sentences: Iterable[str], names: Collection[str]
) -> None:
    sentences = list(sentences)
    # A proper name gives its line away all by itself.
    proper = [name for sentence in sentences for name in _PROPER_NAME.findall(sentence)]
    marks = {_checksums(telling(text, names)) for text in (*sentences, *proper)}
    await tx.insert(
        recap_traces,
        acquaintance_id=acquaintance_id,
        chat_id=chat_id,
        after_node=await last_node_id(tx),
        marks=sorted(sorted(line) for line in marks if line),
    )
    own = recap_traces.c.acquaintance_id == acquaintance_id
    newest = sa.select(recap_traces.c.id).where(own).order_by(recap_traces.c.id.desc())
    old = recap_traces.c.id.not_in(newest.limit(MOST_TRACES).correlate(None))
    await tx.run(recap_traces.delete().where(own, old))


async def echoes_at(tx: Tx, acquaintance_id: int, turn: Node, names: Collection[str]) -> Echoes:
    """Of the other chats' recaps that had been written when this turn was played."""
    query = sa.select(recap_traces.c.marks).where(
        recap_traces.c.acquaintance_id == acquaintance_id,
        recap_traces.c.chat_id != turn.chat_id,
        recap_traces.c.after_node < turn.id,
    )
    lines = {frozenset(line) for marks in await tx.values(query) for line in marks}
    return Echoes(list(lines), names)


async def last_node_id(tx: Tx) -> int:
    return await tx.value(sa.select(sa.func.max(nodes.c.id))) or 0


def _checksums(terms: Iterable[str]) -> frozenset[int]:
    return frozenset(zlib.crc32(term.encode()) % 2**_CHECKSUM_BITS for term in terms)
