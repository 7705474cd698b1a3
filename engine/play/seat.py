"""Who is acting, and where."""

from dataclasses import dataclass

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
    direct: bool = False
    manages_server: bool = False
    role_ids: frozenset[str] = frozenset()
    age_restricted: bool = False
