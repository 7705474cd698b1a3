"""Chats that exist only in the tree and the search index."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from engine.search import finding, index
from engine.search.finding import Hit
from engine.search.index import Passage
from engine.store.database import Database
from engine.story import bulk, chats, tree
from engine.story.tree import Node

NOON = 1_683_547_200.0
"""8 May 2023, in UTC."""
_TURNS_AT_ONCE = 2000


@dataclass(frozen=True)
class Said:
    speaker: str
    text: str
    at: float = NOON
    kind: str = "reply"
    audience: Sequence[str] | None = None


@dataclass
class Shelf:
    db: Database
    name: str
    head: Node
    messages: int = 0

    @classmethod
    async def begin(cls, db: Database) -> Self:
        async with db.write() as tx:
            chat = await chats.add_chat(
                tx, "1", "A chat", started_by="1", home_id="1", direct=False
            )
            return cls(db, f"chat {chat.id}", await tree.plant(tx, chat.id))

    async def play(self, turns: Sequence[Sequence[Said]]) -> list[Node]:
        """Add turns after the head, which must be a leaf unless there is only one of them.

        A passage's `source_id` counts the messages that were added before it.
        """
        played = []
        for first in range(0, len(turns), _TURNS_AT_ONCE):
            some = turns[first : first + _TURNS_AT_ONCE]
            async with self.db.write() as tx:
                if len(some) == 1:
                    nodes = [await tree.append(tx, self.head, "turn")]
                else:
                    new = [bulk.NewNode("turn", [turn[-1].at]) for turn in some]
                    nodes = [takes[0] for takes in await bulk.append_all(tx, self.head, new)]
                pairs = zip(nodes, some, strict=True)
                await index.add(tx, [self._passage(n, said) for n, turn in pairs for said in turn])
            self.head = nodes[-1]
            played += nodes
        return played

    def _passage(self, node: Node, said: Said) -> Passage:
        self.messages += 1
        place = {"source_id": self.messages - 1, "order": self.messages - 1}
        return Passage(shelf=self.name, node_id=node.id, **place, **vars(said))

    async def search(self, query: str, *, top: int = 5, **options: Any) -> list[Hit]:
        async with self.db.read() as tx:
            options.setdefault("head", self.head)
            return await finding.search(tx, self.name, query, top=top, **options)

    async def texts(self, query: str, **options: Any) -> list[str]:
        return [hit.passage.text for hit in await self.search(query, **options)]
