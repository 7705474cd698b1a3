"""The record of erasures. It outlives them, so that a restored backup can be erased again."""

import hashlib
import secrets
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import sqlalchemy as sa

from engine.privacy.tables import erasures
from engine.store.database import Tx
from engine.story.ids import PlayerId, ServerId

Stage = Literal["erasing", "settling", "done"]
"""One that is `settling` gets a second look, for what calls under way at the time wrote later."""

# Until then it is left to whoever began it. Two that erase at once only repeat each other.
TAKE_OVER_SECONDS = 120
SETTLE_SECONDS = 600


@dataclass(frozen=True, slots=True)
class Erasure:
    key: str
    digest: str
    scope: str
    asked_at: float
    stage: Stage
    player_id: PlayerId | None
    names: list[str] | None

    @property
    def server_id(self) -> ServerId | None:
        return ServerId(self.scope) if self.scope else None


def digest_of(player_id: str) -> str:
    return hashlib.sha256(f"greenroom erasure {player_id}".encode()).hexdigest()


async def begin(
    tx: Tx, player_id: PlayerId | None, server_id: ServerId | None, names: Sequence[str] = ()
) -> Erasure:
    """Of a player in a server or everywhere, or with no player of the whole server."""
    assert player_id or server_id
    digest = digest_of(player_id) if player_id else ""
    key, scope = secrets.token_hex(8), server_id or ""
    begun = Erasure(key, digest, scope, tx.now, "erasing", player_id, list(names))
    await tx.insert_new(erasures, **asdict(begun), due_at=tx.now + TAKE_OVER_SECONDS)
    return begun


async def claim(tx: Tx, erasure: Erasure) -> bool:
    """Keeps other processes from it for a while longer. False if it has left its stage."""
    same = erasures.update().filter_by(key=erasure.key, stage=erasure.stage)
    return bool(await tx.run(same.values(due_at=tx.now + TAKE_OVER_SECONDS)))


async def move_on(tx: Tx, erasure: Erasure, stage: Stage) -> None:
    values = {"stage": stage, "due_at": tx.now + SETTLE_SECONDS, "player_id": None, "names": None}
    await tx.run(erasures.update().filter_by(key=erasure.key).values(values))


async def unfinished(tx: Tx, *, due_only: bool = True) -> list[Erasure]:
    query = erasures.select().where(erasures.c.stage.in_(["erasing", "settling"]))
    if due_only:
        query = query.where(erasures.c.due_at <= tx.now)
    return await tx.all(Erasure, query.order_by(erasures.c.asked_at))


async def count_finished(tx: Tx) -> int:
    query = sa.select(sa.func.count()).select_from(erasures).where(erasures.c.stage != "erasing")
    return int(await tx.value(query))


async def erased_until(
    tx: Tx, server_id: ServerId | None, player_ids: Collection[str]
) -> dict[str, float]:
    """For those who have been erased there, when they last asked. DMs have no server."""
    whose = {digest_of(one): one for one in player_ids}
    query = sa.select(erasures.c.digest, sa.func.max(erasures.c.asked_at))
    query = query.where(erasures.c.digest.in_(whose), erasures.c.scope.in_(["", server_id or ""]))
    return {whose[digest]: at for digest, at in await tx.rows(query.group_by(erasures.c.digest))}


async def on_record(tx: Tx) -> list[Erasure]:
    return await tx.all(Erasure, erasures.select())


async def owe_again(tx: Tx, known: Sequence[Erasure]) -> int:
    """In a restored database: those that it has never heard of are due at once. Says how many."""
    owed = 0
    for one in known:
        owed += await tx.insert_new(erasures, **asdict(one) | {"stage": "erasing"}, due_at=0)
    return owed
