"""The cast of a chat at one point in its story: who is there, and what each has missed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from engine.cards import library
from engine.cards.card import Card
from engine.cards.library import CardCache, StoredCard
from engine.names import name_key, unused_name
from engine.store.database import Tx
from engine.story import tree
from engine.story.chats import Chat
from engine.story.ids import NodeId
from engine.story.own_values import OWN_VALUES, copies_after
from engine.story.settings import Settings
from engine.story.tree import Node
from engine.story.witness import (
    GAPS,
    NARRATOR,
    Audience,
    Viewpoint,
    gaps_in,
    viewpoint_of,
    with_gap,
)
from engine.table.cast import NARRATOR_NAME
from engine.table.portrayal import was_promoted
from engine.table.presence import present_at
from engine.world.opening import is_storyteller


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
    """The voice that has no card. Failing anyone else, it speaks even if none was asked for."""
    narrated: bool
    """Whether the `teller` takes part: by a host's wish, in an adventure, or as a card."""
    former: Mapping[int, str]
    """The gaps of those who have left the cast, and may come back."""
    adventure: bool = False
    carried: Mapping[str, Any] = field(default_factory=dict)
    """What the last turn handed on."""
    teller_id: int = NARRATOR

    @property
    def teller(self) -> Member:
        """Who narrates: the chat's first card if that is a storyteller, or else the `narrator`."""
        return self.member(self.teller_id) or self.narrator

    @property
    def people(self) -> list[Member]:
        """The characters who come and go."""
        return [one for one in self.characters if one.id != self.teller_id]

    @property
    def audience(self) -> Audience:
        """Of the turn that is played next."""
        return (NARRATOR, *(one.id for one in self.characters if one.present))

    def member(self, card_id: int | None) -> Member | None:
        wanted = card_id or NARRATOR
        return next((one for one in (*self.characters, self.narrator) if one.id == wanted), None)

    def narrowed_to(self, audience: Collection[int]) -> "Company":
        """With all the others away, but for the teller."""
        staying = {*audience, self.teller_id}
        characters = [m if m.id in staying else replace(m, present=False) for m in self.characters]
        return replace(self, characters=characters)

    def knowing_as(self, speaker: Member) -> Audience:
        """Those present who know just what the speaker does, and so share its prompt."""
        here = (one for one in (self.narrator, *self.characters) if one.present or one is speaker)
        return tuple(one.id for one in here if one.viewpoint.gaps == speaker.viewpoint.gaps)

    def knowledge_after(self, parent: Node, values: Mapping[str, Any]) -> dict[str, Any]:
        """What the next turn carries of who knows what. `values` are as its calls left them."""
        gaps = {**self.former, **{one.id: one.viewpoint.gaps for one in self.characters}}
        after = {
            card_id: before if card_id in self.audience else with_gap(before, parent.id)
            for card_id, before in gaps.items()
        }
        copies = copies_after(self.carried, values, {after[one]: gaps[one] for one in gaps})
        return {GAPS: {str(one): after[one] for one in after}, OWN_VALUES: copies}


async def company_at(
    tx: Tx, cards: CardCache, chat: Chat, settings: Settings, head: Node, carried: Mapping[str, Any]
) -> Company:
    """`carried` is what the head's last turn handed on."""
    cast = [one for one in await library.castings(tx, chat.id) if not one.retired]
    parsed = [await cards.card(tx, one.stored) for one in cast]
    first = parsed[0] if cast[0].first else None
    teller_id = cast[0].stored.id if first and _narrates(first, settings) else NARRATOR
    present = await present_at(tx, head, parsed, first=first)
    last = await tree.last_turn(tx, head) if head.turn_number > 0 else None
    gaps, characters = gaps_in(carried), []
    for one, card, here in zip(cast, parsed, present, strict=True):
        missed = gaps.pop(one.stored.id, None)
        if missed is None and last and was_promoted(card):
            # It witnessed turns before it had a card, so no other newcomer knows the same.
            missed = with_gap(f"promoted {one.stored.id}", last.id)
        viewpoint = viewpoint_of(one.stored.id, one.known_to, missed, last.id if last else None)
        here = here or not chat.ensemble or one.stored.id == teller_id
        characters.append(Member(card.speaker, viewpoint, here, one.stored, card))
    name = unused_name(settings.narrator or NARRATOR_NAME, (one.name for one in characters))
    adventure = settings.style == "adventure"
    narrated = bool(teller_id or settings.narrator) or (adventure and chat.ensemble)
    narrator = Member(name, Viewpoint(), present=True)
    return Company(characters, narrator, narrated, gaps, adventure, carried, teller_id)


async def hearers(tx: Tx, company: Company, first_id: int, earshot: NodeId | Audience) -> Audience:
    """Of what was said at a node: those in the scene there, or told the story as far as it."""
    if isinstance(earshot, tuple):
        return earshot
    cast = [(one, one.card) for one in company.characters if one.card]
    first = next((card for one, card in cast if one.id == first_id), None)
    node = await tree.get_node(tx, earshot)
    present = await present_at(tx, node, [card for _, card in cast], first=first)
    there = zip((one for one, _ in cast), present, strict=True)
    return tuple(one.id for one, was in there if was or earshot <= one.viewpoint.known_to)


def _narrates(first: Card, settings: Settings) -> bool:
    return name_key(settings.narrator) == name_key(first.speaker) or is_storyteller(first)
