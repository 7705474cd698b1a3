"""For the operator: the messages of a chat that a question calls to mind."""

from collections.abc import Iterable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from datetime import tzinfo
from itertools import count
from typing import Self

import sqlalchemy as sa

from engine.budgets.meter import Budgets
from engine.config import Config
from engine.memory.indexing import ALONE, Indexer, zone_of
from engine.memory.indexing_turns import INPUT, MESSAGES, REPLY, frontier_of, shelf_of
from engine.memory.recall_citing import date_of
from engine.memory.recall_cues import Cue, cue_of
from engine.memory.recall_excerpts import excerpt
from engine.models.calls import Models
from engine.models.provider import Provider
from engine.play.worlds import find_branch
from engine.search import gate
from engine.search.asking import is_keywords
from engine.search.embedders import EmbeddingFailed
from engine.search.index import Passage
from engine.store.database import Database, Row, Tx
from engine.story import inputs, tables, tree
from engine.story.branches import Branch
from engine.story.ids import ServerId
from engine.story.tables import nodes, reply_parts, turn_inputs
from engine.story.tree import Node
from engine.tavern.chat_tables import imported_messages

_EXCERPT_TOKENS = 70

MessageKey = tuple[str, int, int]
"""A passage's kind, source and part."""


@dataclass(frozen=True, slots=True)
class Recalled:
    position: int
    """From 0, as in the SillyTavern file that the chat came from or would be exported as."""
    speaker: str
    date: str
    text: str
    why: str


class Recaller:
    """Searches one branch's whole line, as it stood when this was opened."""

    warning = ""
    _head: Node
    _zone: tzinfo
    _unanswered: list[Passage]
    _positions: dict[MessageKey, int]

    def __init__(self, db: Database, config: Config) -> None:
        self._db = db
        self._models = Models(Provider(config), db, Budgets(config.for_the_operator(), db))
        self._indexer = Indexer(db, self._models, config)
        self._indexer.pace = ALONE

    @classmethod
    async def open(
        cls, config: Config, name: str, *, server_id: ServerId | None, home: ServerId, branch: str
    ) -> Self:
        """Indexes whatever the chat lacks. If vectors cannot be had, `warning` says why."""
        async with AsyncExitStack() as undo:
            db = await Database.open(config.database_url)
            undo.push_async_callback(db.close)
            recaller = cls(db, config)
            undo.push_async_callback(recaller._models.close)
            _, chosen = await find_branch(db, name, server_id=server_id, home=home, branch=branch)
            await recaller._read(chosen)
            undo.pop_all()
        return recaller

    async def close(self) -> None:
        await self._models.close()
        await self._db.close()

    async def ask(self, said: str, *, top: int) -> list[Recalled]:
        """Best first. Nothing for small talk, nor for a remark that play would find nothing for.

        Bare keywords are a search here, however common they are.
        """
        if not (cue := Cue(said, asks=True) if is_keywords(said) else cue_of(said)):
            return []
        hits = await self._indexer.search(
            self._head, cue.query, top=top, kinds=MESSAGES, zone=self._zone, also=self._unanswered
        )
        if not (cue.asks or gate.worth_telling(cue.query, hits)):
            return []
        return [
            Recalled(
                self._positions[key],
                hit.passage.speaker,
                date_of(hit.passage.at, self._zone),
                excerpt(hit, _EXCERPT_TOKENS),
                hit.why,
            )
            for hit in hits
            if (key := _key(hit.passage)) in self._positions
        ]

    async def _read(self, branch: Branch) -> None:
        async with self._db.read() as tx:
            self._head = head = await tree.get_node(tx, branch.head_id)
        try:
            await self._indexer.complete(head)
        except EmbeddingFailed as error:
            self.warning = f"{error.problem} {error.remedy}"
        async with self._db.read() as tx:
            self._zone = await zone_of(tx, head.chat_id)
            self._unanswered = await _unanswered(tx, branch, head)
            self._positions = await _positions(tx, head, self._unanswered)


def _key(passage: Passage) -> MessageKey:
    return passage.kind, passage.source_id, passage.part


async def _unanswered(tx: Tx, branch: Branch, head: Node) -> list[Passage]:
    """A file may end with the user's words. Those belong to no turn yet, so no index has them."""
    said = tables.inputs
    waiting = said.c.id.in_([one.id for one in await inputs.unanswered(tx, branch.id)])
    rows = await tx.rows(said.select().where(waiting).order_by(said.c.id))
    return [
        Passage(
            shelf=shelf_of(head.chat_id),
            kind=INPUT,
            source_id=row.id,
            node_id=head.id,
            order=order,
            speaker=row.name,
            at=row.created_at,
            text=inputs.known_input(row).text,
        )
        for order, row in enumerate(rows, (await frontier_of(tx, head)).messages)
    ]


async def _positions(tx: Tx, head: Node, unanswered: Sequence[Passage]) -> dict[MessageKey, int]:
    said, on_line = tables.inputs, nodes.c.id.in_(tree.line_ids(head))
    first_take = sa.func.coalesce(nodes.c.take_of, nodes.c.id)
    messages = sa.union_all(
        sa.select(nodes.c.depth, sa.literal(INPUT), said.c.id, sa.literal(0), said.c.id)
        .join_from(nodes, turn_inputs)
        .join(said)
        .where(on_line, said.c.text != ""),
        sa.select(nodes.c.depth, sa.literal(REPLY), nodes.c.id, reply_parts.c.position, first_take)
        .join_from(nodes, reply_parts)
        .where(on_line, sa.func.coalesce(reply_parts.c.stored, reply_parts.c.text) != ""),
    )
    # An input comes before a reply in the alphabet too.
    line = [row[1:] for row in sorted(map(tuple, await tx.rows(messages)))]
    line += [(*_key(one), one.source_id) for one in unanswered]
    filed = sa.select(*imported_messages.c["position", "input_id", "node_id"])
    return _numbered(line, await tx.rows(filed.filter_by(chat_id=head.chat_id)))


def _numbered(
    line: Iterable[tuple[str, int, int, int]], filed: Sequence[Row]
) -> dict[MessageKey, int]:
    """An imported message keeps its position. Any other follows the last, and its hidden ones."""
    known = {(INPUT, 0, input_id): at for at, input_id, _ in filed if input_id}
    known |= {(REPLY, 0, node_id): at for at, _, node_id in filed if node_id}
    hidden = {at for at, input_id, node_id in filed if not (input_id or node_id)}
    positions, last, following = {}, -1, True
    for kind, source_id, part, original in line:
        if (kind, part, original) in known:
            last, following = known[kind, part, original], True
        else:
            last = next(at for at in count(last + 1) if not (following and at in hidden))
            following = False
        positions[kind, source_id, part] = last
    return positions
