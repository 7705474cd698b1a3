"""Who can see a place, and whether what was played in one may be told in another."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import sqlalchemy as sa

from engine.memory.across.tables import branch_circles, chat_circles
from engine.store.database import Tx
from engine.story.branches import Branch
from engine.story.ids import ChatId

EVERYONE = "everyone"
_PLAYER = "the player alone"
# A chat that has been in more circles than this is told only to its player.
_MOST_CIRCLES = 12


@dataclass(frozen=True, slots=True)
class Circle:
    """The roles and members that a place lets in and keeps out, as a front end names them.

    To admit more, or to bar fewer, must never make a place harder to see.
    """

    admits: frozenset[str]
    bars: frozenset[str] = frozenset()
    age_restricted: bool = False

    @classmethod
    def of_place(cls, place_id: str) -> Self:
        """For a place whose members are not known, which is like no other."""
        return cls(frozenset([f"place {place_id}"]))

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> Self:
        return cls(frozenset(stored["admits"]), frozenset(stored["bars"]), stored["age_restricted"])

    @property
    def stored(self) -> dict[str, Any]:
        listed = {"admits": sorted(self.admits), "bars": sorted(self.bars)}
        return listed | {"age_restricted": self.age_restricted}

    @property
    def is_open(self) -> bool:
        return EVERYONE in self.admits and not self.bars

    @property
    def is_alone(self) -> bool:
        return self.admits == {_PLAYER}

    def is_within(self, other: "Circle") -> bool:
        """Whether all who see this place could see the other, where the player has played."""
        if other.age_restricted and not self.age_restricted:
            return False
        narrower = self.admits <= other.admits and self.bars >= other.bars
        return self.is_alone or other.is_open or narrower


ALONE = Circle(frozenset([_PLAYER]))
"""A DM, or a terminal."""


def may_tell(played_in: Iterable[Circle], here: Circle) -> bool:
    return all(here.is_within(circle) for circle in played_in)


def circles_from(stored: Sequence[Mapping[str, Any]] | None, *, restricted: bool) -> list[Circle]:
    """A chat with none on record may have been played anywhere."""
    return [*map(Circle.read, stored)] if stored else [_unknown(restricted=restricted)]


async def circle_of(tx: Tx, branch: Branch) -> Circle | None:
    stored = await tx.value(sa.select(branch_circles.c.circle).filter_by(branch_id=branch.id))
    return Circle.read(stored) if stored else None


async def enter_circle(tx: Tx, branch: Branch, circle: Circle, *, from_elsewhere: bool) -> None:
    """The branch is now seen by this circle. Its chat keeps every circle that it was ever in."""
    await tx.put(branch_circles, branch_id=branch.id, circle=circle.stored)
    before = await _circles_of(tx, branch.chat_id)
    if not before and from_elsewhere:
        before = [_unknown(restricted=branch.age_restricted)]
    elif not before and branch.age_restricted:
        before = [replace(circle, age_restricted=True)]
    circles = list(dict.fromkeys([*before, circle]))
    if len(circles) > _MOST_CIRCLES:
        circles = [_unknown(restricted=any(one.age_restricted for one in circles))]
    await tx.put(chat_circles, chat_id=branch.chat_id, circles=[one.stored for one in circles])


async def _circles_of(tx: Tx, chat_id: ChatId) -> list[Circle]:
    stored = await tx.value(sa.select(chat_circles.c.circles).filter_by(chat_id=chat_id))
    return [*map(Circle.read, stored or ())]


def _unknown(*, restricted: bool) -> Circle:
    return Circle(ALONE.admits, age_restricted=restricted)
