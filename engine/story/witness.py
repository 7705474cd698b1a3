"""Who witnessed a turn, and the viewpoint from which a reply is written.

Every turn is seen by the players. Its audience says which of the cast saw it too.
"""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from engine.story.tree import Node

NARRATOR = 0
"""In the place of a card's id. The narrator is in every audience, and knows what the players do."""

GAPS = "gaps"
"""The carried value that holds each character's `Viewpoint.gaps`, by card id."""

Audience = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Viewpoint:
    card_id: int = NARRATOR
    known_to: int = 0
    """The character knows every node with an id up to this, whoever its audience was."""
    gaps: str = ""
    """A digest of the turns that it missed on this line. Those with the same know the same."""

    @property
    def knows_all(self) -> bool:
        return not self.gaps

    def witnessed(self, turn: Node, audience: Collection[int] | None) -> bool:
        return self.witnessed_turn(turn.id, turn.turn_number, audience)

    def witnessed_turn(self, node_id: int, number: int, audience: Collection[int] | None) -> bool:
        """A turn from before the chat had a cast has no audience. Everyone knows the greeting."""
        if self.card_id == NARRATOR or node_id <= self.known_to or number <= 0:
            return True
        return self.knows_all if audience is None else self.card_id in audience


def gaps_in(carried: Mapping[str, Any]) -> dict[int, str]:
    return {int(card_id): gaps for card_id, gaps in carried.get(GAPS, {}).items()}


def viewpoint_of(card_id: int, known_to: int, gaps: str | None, last_id: int | None) -> Viewpoint:
    """`gaps` are what the last turn carries for it, and `last_id` is None at the greeting."""
    if last_id is None or last_id <= known_to:
        gaps = ""
    elif gaps is None:
        gaps = with_gap(f"joined {known_to}", last_id)
    return Viewpoint(card_id, known_to, gaps)


def with_gap(gaps: str, node_id: int) -> str:
    """Once the turn after this node has been missed as well."""
    return hashlib.sha256(f"{gaps} {node_id}".encode()).hexdigest()[:16]
