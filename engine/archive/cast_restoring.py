"""Gives an imported chat its cast, each of whom knows what it knew in the original."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from engine.archive import shelf
from engine.archive.canon_use_restoring import Homes
from engine.archive.world import Step, Unanswered, World
from engine.cards import library
from engine.cards.library import CardCache, StoredCard
from engine.store.database import Tx
from engine.story import bulk, chats
from engine.story.chats import Chat
from engine.story.ids import ChatId, NodeId
from engine.story.witness import NARRATOR, Audience, viewpoint_of, with_gap
from engine.table.whisper_tables import whispers

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Troupe:
    """The library's cards that play a world's roles."""

    first: StoredCard
    by_id: dict[str, StoredCard]

    def card(self, cast_id: str | None) -> StoredCard:
        return self.by_id[cast_id] if cast_id else self.first

    def audience(self, heard: Step | Unanswered) -> Audience | None:
        if heard.witnesses is None:
            return None
        return (NARRATOR, *(self.by_id[one].id for one in dict.fromkeys(heard.witnesses)))

    def keyed(self, by_cast_id: Mapping[str, T]) -> dict[str, T]:
        return {str(self.by_id[cast_id].id): value for cast_id, value in by_cast_id.items()}

    def whisper_rows(self, chat_id: ChatId, step: Step) -> bulk.Rows:
        if not (one := step.whisper):
            return []
        ids = {"chat_id": chat_id, "card_id": self.card(one.cast_id).id, "created_at": step.at}
        return [(whispers, one.model_dump(exclude={"cast_id"}) | ids)]


async def engage(tx: Tx, chat: Chat, world: World, homes: Homes) -> Troupe:
    cache, labels = CardCache(), homes.labels()
    first = await shelf.shelve(tx, cache, chat, world.dossier, labels[None])
    if not (cast := world.cast):
        return Troupe(first, {})
    await chats.change_chat(tx, chat.id, ensemble=True)
    by_id = {cast.first.id: first}
    for role, dossier in cast.others:
        by_id[role.id] = await shelf.shelve(tx, cache, chat, dossier, labels[role.id])
    for role in cast.roles:
        if role.left:
            await library.retire(tx, chat.id, by_id[role.id])
    return Troupe(first, by_id)


async def tell_story(
    tx: Tx, chat_id: ChatId, world: World, troupe: Troupe, ids: Sequence[NodeId]
) -> list[dict[str, str]]:
    """Returns what each turn carries under `witness.GAPS`. `ids` are those of the steps."""
    depths = [depth for depth, step in enumerate(world.steps) if step.turn is not None]
    ends = [*(ids[depth - 1] for depth in depths[1:]), ids[-1]]
    known_to = {}
    for role in world.cast.roles if world.cast else ():
        card_id = troupe.by_id[role.id].id
        known_to[card_id] = ends[min(role.knows_to_turn or 0, len(ends) - 1)]
        await library.change_casting(tx, chat_id, card_id, known_to=known_to[card_id])
    return list(_gaps(world, troupe, ids, known_to))


def _gaps(
    world: World, troupe: Troupe, ids: Sequence[NodeId], known_to: Mapping[int, int]
) -> Iterator[dict[str, str]]:
    """A character is in them from the first turn that it witnessed or was told of."""
    gaps: dict[int, str] = {}
    last_id = None
    for step, node_id, parent_id in zip(world.steps, ids, [0, *ids], strict=False):
        if step.turn is None:
            continue
        if (audience := troupe.audience(step)) is not None:
            for card_id, told_to in known_to.items():
                if card_id in audience or card_id in gaps or (last_id or node_id) <= told_to:
                    before = viewpoint_of(card_id, told_to, gaps.get(card_id), last_id).gaps
                    gaps[card_id] = before if card_id in audience else with_gap(before, parent_id)
        yield {str(card_id): digest for card_id, digest in gaps.items()}
        last_id = node_id if step.turn else None
