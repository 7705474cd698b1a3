"""What is true in the story at one node. Stored as JSON, so fields are only ever added."""

from pydantic import BaseModel

from engine.story.ids import PlayerId

AFFINITY_LIMIT = 100


class Character(BaseModel):
    status: str = ""
    affinity: dict[PlayerId, int] = {}


class PlayerState(BaseModel):
    name: str
    inventory: dict[str, int] = {}


class WorldState(BaseModel):
    version: int = 1
    time: str = ""
    place: str = ""
    present: list[str] = []
    roster: dict[str, Character] = {}
    """Everyone who has appeared, players aside, by name."""
    players: dict[PlayerId, PlayerState] = {}
    flags: dict[str, str] = {}
    threads: list[str] = []
    kit: dict[str, int] = {}
    """What each player carries on joining."""

    def admit(self, player_id: PlayerId, name: str) -> None:
        player = self.players.setdefault(
            player_id, PlayerState(name=name, inventory=dict(self.kit))
        )
        player.name = name

    @property
    def scene(self) -> str:
        """One line on when and where the story stands, and with whom."""
        company = f"with {', '.join(self.present)}" if self.present else ""
        return " · ".join(filter(None, (self.time, self.place, company)))


def item_text(item: str, count: int) -> str:
    return item if count == 1 else f"{item} ×{count}"
