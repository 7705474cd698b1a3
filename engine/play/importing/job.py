"""What all the parts of one import share."""

from dataclasses import dataclass, field
from typing import Literal

import sqlalchemy as sa

from engine.cards.library import CardCache
from engine.config import Config
from engine.play.importing.report import Report, SameName
from engine.play.seat import Seat
from engine.play.tables import imported_files
from engine.store.database import Database, Tx
from engine.story.ids import PlayerId, ServerId

Remembered = Literal["card", "lorebook", "chat"]


@dataclass(frozen=True, slots=True)
class Destination:
    db: Database
    config: Config
    cards: CardCache
    seat: Seat
    """Whose the chats become, and who wears the default persona."""
    by_operator: bool = False
    has_player: bool = True
    """False if the operator named no member of the server."""

    @property
    def server_id(self) -> ServerId:
        return self.seat.servers[0]

    @property
    def keeper(self) -> PlayerId | None:
        """Whose the personas become. The operator's are for the server's hosts."""
        return None if self.by_operator else self.seat.player_id


@dataclass(slots=True)
class Job:
    to: Destination
    report: Report
    same_name: SameName | None = None
    _files: dict[tuple[str, str], int] = field(default_factory=dict)

    async def recall(self, tx: Tx) -> None:
        query = sa.select(imported_files).filter_by(server_id=self.to.server_id)
        self._files = {(row.kind, row.key): row.target_id for row in await tx.rows(query)}

    def became(self, kind: Remembered, key: str) -> int | None:
        """The id of what was last made of such a file, which may have been removed since."""
        return self._files.get((kind, key))

    async def remember(self, tx: Tx, kind: Remembered, key: str, target_id: int) -> None:
        if self.became(kind, key) != target_id:
            await tx.put(
                imported_files, server_id=self.to.server_id, kind=kind, key=key, target_id=target_id
            )
            self._files[kind, key] = target_id
