"""What all the parts of one import share."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, get_args

import sqlalchemy as sa

from engine.cards.library import CardCache
from engine.config import Config
from engine.play.importing.index import key_of
from engine.play.importing.report import Report, SameName
from engine.play.seat import Seat
from engine.play.tables import imported_files
from engine.store.database import Database, Tx
from engine.story.ids import PlayerId, ServerId

Spelled = Literal["card", "lorebook name"]
"""Keyed by a name to the letter. A "lorebook" is keyed by what its spellings have in common."""
Digested = Literal["card digest", "lorebook digest", "preset digest", "chat"]
Remembered = Literal["lorebook", Spelled, Digested]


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
    _spellings: dict[tuple[str, str], dict[str, int]] = field(
        default_factory=lambda: defaultdict(dict)
    )

    async def recall(self, tx: Tx) -> None:
        query = sa.select(imported_files).filter_by(server_id=self.to.server_id)
        for row in await tx.rows(query):
            self._know(row.kind, row.key, row.target_id)

    def became(self, kind: Remembered, key: str) -> int | None:
        """The id of what was last made of such a file, which may have been removed since."""
        return self._files.get((kind, key))

    def spellings(self, kind: Spelled, name: str) -> dict[str, int]:
        """The same for each way in which this name has been written."""
        return self._spellings.get((kind, key_of(name)), {})

    async def remember(self, tx: Tx, kind: Remembered, key: str, target_id: int) -> None:
        if self.became(kind, key) != target_id:
            await tx.put(
                imported_files, server_id=self.to.server_id, kind=kind, key=key, target_id=target_id
            )
            self._know(kind, key, target_id)

    async def forget(self, tx: Tx, kind: Digested, target_id: int) -> None:
        its = imported_files.delete().filter_by(
            server_id=self.to.server_id, kind=kind, target_id=target_id
        )
        for key in await tx.values(its.returning(imported_files.c.key)):
            self._files.pop((kind, key), None)

    def _know(self, kind: str, key: str, target_id: int) -> None:
        self._files[kind, key] = target_id
        if kind in get_args(Spelled):
            self._spellings[kind, key_of(key)][key] = target_id
