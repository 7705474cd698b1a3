"""Whether the last turn can still have other takes."""

from engine.adventure import gate
from engine.errors import PlayError
from engine.locales import tr
from engine.store.database import Tx
from engine.story.settings import Settings
from engine.story.tree import Node


class DayClosed(PlayError):
    def __init__(self, turn: Node) -> None:
        super().__init__(
            tr("That reply is part of day {day}, which is closed.", day=turn.day),
            remedy=tr("`/rollback` takes the turn back, and opens that day again."),
        )
        self.turn_id = turn.id


async def require_open(tx: Tx, settings: Settings, head: Node, turn: Node) -> None:
    """The last turn can have other takes until its day or chapter is closed."""
    await gate.require_open_turn(tx, settings, head, turn)
    if turn.day != head.today:
        raise DayClosed(turn)
