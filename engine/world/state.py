"""What is true in the story at one node. Stored as JSON, so fields are only ever added."""

from typing import Literal

from pydantic import BaseModel

from engine.names import name_key, unused_name
from engine.story.ids import PlayerId

AFFINITY_LIMIT = 100
MAX_PRESSURE = 10

ValueKind = Literal["text", "number", "switch", "list", "group"]
Density = Literal["dense", "normal", "sparse"]


class Character(BaseModel):
    status: str = ""
    affinity: dict[PlayerId, int] = {}
    profile: str = ""
    goals: str = ""
    secrets: list[str] = []
    """For the lead and for hosts. Players are never shown them."""
    relationships: dict[str, str] = {}
    """How they stand to others, players included, by name."""


class Scene(BaseModel):
    profile: str = ""
    entry: str = ""
    """What it takes to get in."""
    status: str = ""
    triggers: list[str] = []
    """What is set to happen here, and when. Players are never shown them."""


class Arc(BaseModel):
    profile: str = ""
    stage: str = ""
    progress: int = 0
    """Out of 100."""
    next_trigger: str = ""
    """What would move it on. Players are never shown it."""


class Calendar(BaseModel):
    day: int = 1
    """The day of play. The story's own date need not keep pace with it."""
    date: str = ""
    appointments: dict[str, str] = {}
    """What is to come, and when, in the story's terms."""


class PlayerState(BaseModel):
    name: str
    inventory: dict[str, int] = {}
    condition: str = ""


class Value(BaseModel, frozen=True):
    """One of the variables that a card brings, or a group of them."""

    kind: ValueKind = "text"
    text: str = ""
    """Also of a number, and "true" or "false" for a switch."""
    items: list[str] = []
    about: str = ""
    """What the card's author says of it, for the scribe."""
    open: bool = False
    """Whether the scribe may add members to this group, and remove them."""
    required: bool = False
    """Whether it stays even in an open group."""


class Pace(BaseModel, frozen=True):
    """What an adventure's players asked of its pace."""

    density: Density | None = None
    stretch: int = 0
    """Rises when the scene changes or a density is chosen, which ends what was asked before."""


class WorldState(BaseModel):
    version: int = 1
    time: str = ""
    place: str = ""
    present: list[str] = []
    roster: dict[str, Character] = {}
    """Everyone who has appeared, players aside, by name."""
    players: dict[PlayerId, PlayerState] = {}
    flags: dict[str, str] = {}
    """The story's variables."""
    threads: list[str] = []
    kit: dict[str, int] = {}
    """What each player carries on joining."""
    scenes: dict[str, Scene] = {}
    """By name, the most lately visited last."""
    arcs: dict[str, Arc] = {}
    calendar: Calendar = Calendar()
    events: list[str] = []
    """The titles of the events that have ended today."""
    since: dict[str, int] = {}
    """The day on which each lasting entry took its value, if that was after the first."""
    values: dict[str, Value] = {}
    """The card's own variables by path, such as "Oda.trust". Each group precedes its members."""
    values_gone: list[str] = []
    """The last that were removed, so that the lead can be told."""
    pressure: int = 5
    """How hard the scene presses on the players. Only an adventure keeps this and what follows."""
    departures: list[str] = []
    """What the players did in place of the chapter's plan."""
    departures_chapter: int = 0
    """The number of that chapter."""
    pace: Pace = Pace()

    def admit(self, player_id: PlayerId, name: str) -> None:
        for other_id, other in self.players.items():
            if other_id != player_id and name_key(other.name) == name_key(name):
                # The name has changed hands, and the scribe finds players by name.
                self.admit(other_id, unused_name(name, (p.name for p in self.players.values())))
        player = self.players.setdefault(
            player_id, PlayerState(name=name, inventory=dict(self.kit))
        )
        if player.name != name:
            self._rename(player.name, name)
            player.name = name

    def _rename(self, old: str, new: str) -> None:
        """Relationships follow a player's name, unless that would take over someone else's."""
        if old in self.roster:
            return
        for one in self.roster.values():
            if old in one.relationships and new not in one.relationships:
                held = one.relationships.items()
                one.relationships = {new if to == old else to: text for to, text in held}

    def for_players(self) -> "WorldState":
        """A copy without secrets, scenes' triggers or arcs' next triggers."""
        shown = self.model_copy(deep=True)
        for character in shown.roster.values():
            character.secrets = []
        for scene in shown.scenes.values():
            scene.triggers = []
        for arc in shown.arcs.values():
            arc.next_trigger = ""
        return shown

    @property
    def scene(self) -> str:
        """One line on when and where the story stands, and with whom."""
        company = f"with {', '.join(self.present)}" if self.present else ""
        return " · ".join(filter(None, (self.time, self.place, company)))


def item_text(item: str, count: int) -> str:
    return item if count == 1 else f"{item} ×{count}"
