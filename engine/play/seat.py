"""Who is acting, and where."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from engine.memory.across.circles import ALONE, Circle
from engine.story.ids import PlaceId, PlayerId, ServerId


@dataclass(frozen=True, slots=True, kw_only=True)
class Seat:
    """What a front end vouches for. The engine works out the rest on every call."""

    place_id: PlaceId
    player_id: PlayerId
    name: str
    servers: tuple[ServerId, ...]
    """The place's server. In a DM, those that the player shares with the bot."""
    event_id: str | None = None
    """The id of the message or command. By it a repeat is ignored, and an edit finds its input."""
    proxied: bool = False
    """`name` is that of the PluralKit member or the tupper that they play as."""
    replies_to: str | None = None
    """The id of the message that this one was sent in reply to."""
    direct: bool = False
    manages_server: bool = False
    role_ids: frozenset[str] = frozenset()
    age_restricted: bool = False
    may_speak: bool = True
    """False for someone who can press buttons in a place, but may not post there."""
    parent_id: PlaceId | None = None
    """For a public thread, its channel, which decides who can see it."""
    sees: Callable[[PlaceId], bool] = lambda _: True
    seen_by: Circle | None = None
    """Who can see the place, if the front end knows."""

    @property
    def home_id(self) -> PlaceId:
        return self.parent_id or self.place_id

    @property
    def circle(self) -> Circle:
        seen_by = ALONE if self.direct else self.seen_by or Circle.of_place(self.home_id)
        return replace(seen_by, age_restricted=self.age_restricted)
