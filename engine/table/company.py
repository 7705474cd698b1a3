"""The cast of a chat at one point in its story: who is there, and what each has missed."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from engine.cards import library
from engine.cards.card import Card
from engine.cards.library import CardCache, StoredCard
from engine.cards.tables import chat_cards
from engine.store.database import Tx
from engine.story import tree
from engine.story.chats import Chat
from engine.story.settings import Settings
from engine.story.tree import Node
from engine.story.witness import NARRATOR, Audience, Viewpoint, gaps_in
from engine.world.snapshots import state_at

_KNOWN_TO = sa.select(chat_cards.c.card_id, chat_cards.c.known_to).where(
    chat_cards.c.chat_id == sa.bindparam("chat_id")
)


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    """The one that it speaks under."""
    viewpoint: Viewpoint
    present: bool
    stored: StoredCard | None = None
    card: Card | None = None
    """The narrator has none."""

    @property
    def id(self) -> int:
        return self.viewpoint.card_id


@dataclass(frozen=True, slots=True)
class Company:
    characters: Sequence[Member]
    narrator: Member
    """It speaks if the host has asked for one, and whenever none of the cast is there."""
    narrated: bool
    former: Mapping[int, str]
    """The gaps of those who have left the cast, and may come back."""

    @property
    def audience(self) -> Audience:
        """Of the turn that is played next."""
        return (NARRATOR, *(one.id for one in self.characters if one.present))

    def member(self, card_id: int | None) -> Member | None:
        wanted = card_id or NARRATOR
        return next((one for one in (*self.characters, self.narrator) if one.id == wanted), None)

    def knowing_as(self, speaker: Member) -> Audience:
        """Those present who know just what the speaker does, and so share its prompt."""
        here = (one for one in (self.narrator, *self.characters) if one.present or one is speaker)
        return tuple(one.id for one in here if one.viewpoint.gaps == speaker.viewpoint.gaps)

    def gaps_after(self, parent: Node) -> dict[str, str]:
        """What the next turn carries, under `witness.GAPS`."""
        gaps = {**self.former, **{one.id: one.viewpoint.gaps for one in self.characters}}
        return {
            str(card_id): before if card_id in self.audience else _digest(before, parent.id)
            for card_id, before in gaps.items()
        }


async def company_at(
    tx: Tx, cards: CardCache, chat: Chat, settings: Settings, head: Node, carried: Mapping[str, Any]
) -> Company:
    """For a chat that is an ensemble. `carried` is what the head's last turn handed on."""
    known_to = {row.card_id: row.known_to or 0 for row in await tx.rows(_KNOWN_TO, chat_id=chat.id)}
    state, gaps = (await state_at(tx, head)).state, gaps_in(carried)
    last = await tree.last_turn(tx, head) if head.turn_number > 0 else None
    characters = []
    for stored in await library.cast_of(tx, chat.id):
        card, known = await cards.card(tx, stored), known_to[stored.id]
        on_joining = _digest(f"joined {known}", last.id) if last and last.id > known else ""
        viewpoint = Viewpoint(stored.id, known, gaps.pop(stored.id, on_joining))
        present = card.speaker in state.present or card.speaker not in state.roster
        characters.append(Member(card.speaker, viewpoint, present, stored, card))
    narrator = Member(settings.narrator or "Narrator", Viewpoint(), present=True)
    return Company(characters, narrator, bool(settings.narrator), gaps)


def _digest(before: str, node_id: int) -> str:
    return hashlib.sha256(f"{before} {node_id}".encode()).hexdigest()[:16]
