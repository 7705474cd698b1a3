"""Memories that players wrote, which the lead always has unless its character was away."""

from collections.abc import Iterable
from dataclasses import dataclass

from engine.locales import trc_later
from engine.memory.pin_tables import pins
from engine.names import counted
from engine.prompt.budget import section_tokens
from engine.prompt.offers import Moment, Offer
from engine.prompt.transcript import as_text
from engine.store.database import Database, Tx
from engine.story import anchored, tree
from engine.story.ids import ChatId, NodeId, PlayerId
from engine.story.knowing import was_there_for
from engine.story.tree import Node
from engine.story.turns import Section
from engine.story.witness import Viewpoint
from engine.world.corrections import ANCHOR
from engine.world.snapshots import add_correction

# Of the context that the card and the reply leave spare.
PIN_SHARE = 0.2

_ON_LINE = anchored.on_line(pins)

_INSPECTED = trc_later("inspection", "Pinned memories")


@dataclass(frozen=True, slots=True)
class Pin:
    id: int
    player_id: PlayerId
    name: str
    text: str
    created_at: float


async def pins_at(tx: Tx, head_id: NodeId) -> list[Pin]:
    """Oldest first."""
    return await tx.all(Pin, _ON_LINE, head_id=head_id)


async def pins_of(tx: Tx, chat_id: ChatId) -> list[Pin]:
    """Those of every line."""
    return await tx.all(Pin, pins.select().filter_by(chat_id=chat_id).order_by(pins.c.id))


async def add_pin(tx: Tx, head: Node, player_id: PlayerId, name: str, text: str) -> Node:
    """Returns the node that the branch is to stand on."""
    node = await add_correction(tx, head, ANCHOR, by=player_id)
    values = {"player_id": player_id, "name": name, "text": text, "created_at": tx.now}
    await tx.insert(pins, chat_id=head.chat_id, node_id=node.id, **values)
    return node


async def reword_pin(tx: Tx, pin_id: int, text: str) -> None:
    await tx.update(pins, pin_id, text=text)


async def remove_pins(tx: Tx, pin_ids: Iterable[int]) -> None:
    await tx.run(pins.delete().where(pins.c.id.in_(list(pin_ids))))


def pin_tokens(pinned: Iterable[Pin]) -> int:
    return section_tokens(map(section_of, pinned))


def section_of(pin: Pin) -> Section:
    """With its writer's name, or the lead could not tell who "I" is."""
    return Section("pinned", str(pin.id), as_text(f"{pin.text} (noted by {pin.name})"), pin.id)


async def _known_to(tx: Tx, viewpoint: Viewpoint, head_id: NodeId) -> set[int]:
    """A pin is as much a part of its scene as what was said there."""
    head, known = await tree.get_node(tx, head_id), set()
    for row in await tx.rows(_ON_LINE, head_id=head_id):
        if await was_there_for(tx, viewpoint, head, await tree.get_node(tx, row.take_id)):
            known.add(row.id)
    return known


class PinSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        # From the head, so that a swipe heeds what was pinned in answer to the take before.
        head_id = moment.branch.head_id if moment.branch else moment.parent.id
        async with self._db.read() as tx:
            told = pinned = await pins_at(tx, head_id)
            if pinned and not moment.viewpoint.knows_all:
                known = await _known_to(tx, moment.viewpoint, head_id)
                told = [pin for pin in pinned if pin.id in known]
        sections = list(map(section_of, told))
        why = f"all {len(pinned)}, always"
        if missed := len(pinned) - len(told):
            why = f"{counted(missed, 'pin')} left out, as made while {moment.character} was away"
        return Offer(
            current=sections,
            withdrawn=lambda section: section.kind == "pinned" and section not in sections,
            reasons=[("Pinned memories", why)] if pinned else [],
        )
