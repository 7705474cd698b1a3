"""Trees of many shapes with saves in them, and the worldlines that they make."""

import random
from collections.abc import Sequence

from engine.store.database import Tx
from engine.story import chats, saves, tree
from engine.story.tree import Node
from engine.writing.worldlines.lines import Worldline, lines_of
from engine.writing.worldlines.survey import survey
from tests.support.play import controls
from tests.support.table import answer

SHAPES = ("straight", "played", "stairs", "star", "bush")


def saves_offered(result) -> list:
    """The options of the menu that `/saves` answered with."""
    return answer(result).message.components[0].children[0].options


async def pick_save(player, result, name: str):
    message = answer(result).message
    (value,) = [one.value for one in saves_offered(result) if one.label == name]
    return answer(await player.select(message, [value], custom_id=controls(message, "savepick")[0]))


class Grove:
    """A chat that is only its tree. `head` begins at the greeting."""

    def __init__(self, tx: Tx, root: Node) -> None:
        self.tx, self.head, self.nodes = tx, root, {root.id: root}
        self.saved: list[Node] = []

    @classmethod
    async def plant(cls, tx: Tx) -> "Grove":
        chat = await chats.add_chat(tx, "s", "Ferry", started_by="ada", home_id="h", direct=False)
        grove = cls(tx, await tree.plant(tx, chat.id))
        await grove.play(1)
        return grove

    async def play(self, count: int, kind: tree.NodeKind = "turn") -> None:
        for _ in range(count):
            self.head = await tree.append(self.tx, self.head, kind)
            self.nodes[self.head.id] = self.head

    def back(self, count: int) -> None:
        for _ in range(count):
            self.head = self.nodes.get(self.head.parent_id, self.head)

    async def save(self, name: str) -> None:
        await saves.put_save(self.tx, self.head.chat_id, name, self.head.id, "ada")
        self.saved.append(self.head)

    async def lines(self) -> list[Worldline]:
        return lines_of(await survey(self.tx, self.head))

    async def grow(self, shape: str, names: Sequence[str], chance: random.Random) -> None:
        for name in names:
            await self.wander(shape, chance)
            await self.save(name)

    async def wander(self, shape: str, chance: random.Random) -> None:
        if shape == "bush":
            self.head = chance.choice(list(self.nodes.values()))
        elif shape == "star" and self.saved:
            self.head = self.saved[0]
            self.back(1)
        elif shape == "stairs" and self.saved:
            self.back(1)
        elif shape == "played" and self.saved and chance.random() < 0.25:
            self.head = chance.choice(self.saved[-8:])
            self.back(chance.randint(1, 3))
        if chance.random() < 0.15:
            await self.play(1, "day_end")
        least = 0 if shape in ("bush", "played") else 2
        await self.play(max(chance.randint(least, 6), not self.head.parent_id))
