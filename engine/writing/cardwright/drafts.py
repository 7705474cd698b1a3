"""A card in the making, as it is stored between two presses."""

from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel

from engine.errors import Stale
from engine.locales import tr
from engine.store.database import Database, Tx
from engine.story.ids import PlayerId, ServerId
from engine.writing.cardwright.sheet import Patch
from engine.writing.cardwright.tables import card_drafts

KEPT_DAYS = 7

Task = Literal["question", "profile", "voice", "lore", "change"]


class Exchange(BaseModel):
    question: str
    suggestions: list[str] = []
    answer: str | None = None
    """None while it is open, and empty if it was skipped."""


class Body(BaseModel):
    card_id: int | None = None
    """The card that is being changed, or that a saved draft became."""
    idea: str = ""
    interview: list[Exchange] = []
    owed: list[Task] = []
    """What the model has yet to do, in order. A failed call leaves its task here."""
    instruction: str = ""
    patch: Patch = Patch()
    earlier: Patch | None = None
    """The patch before its last change."""
    notes: list[str] = []
    saved: bool = False

    @property
    def open_question(self) -> Exchange | None:
        return next((one for one in self.interview if one.answer is None), None)

    @property
    def admins_words(self) -> str:
        answers = (one.answer for one in self.interview)
        return "\n".join(filter(None, (self.idea, *answers)))


@dataclass(slots=True)
class Draft:
    id: int
    server_id: ServerId
    step: int
    body: Body


class DraftGone(Stale):
    def __init__(self) -> None:
        super().__init__(
            tr(
                "That draft was discarded, or lay untouched for {kept_days} days.",
                kept_days=KEPT_DAYS,
            ),
            remedy=tr("`/card create` or `/card edit` begins another."),
        )


async def begin(tx: Tx, server_id: ServerId, player_id: PlayerId, body: Body) -> Draft:
    whose = {"server_id": server_id, "player_id": player_id}
    draft_id = await tx.insert(
        card_drafts, **whose, step=0, body=body.model_dump(mode="json"), touched_at=tx.now
    )
    return Draft(draft_id, server_id, 0, body)


async def get(tx: Tx, server_id: ServerId, draft_id: int) -> Draft:
    if not (found := await _find(tx, server_id, id=draft_id)):
        raise DraftGone
    return found[0]


async def hold(tx: Tx, draft_id: int) -> None:
    """Whoever else would change it waits for this transaction, and then reads what it left."""
    await tx.rows(sa.select(card_drafts.c.id).filter_by(id=draft_id).with_for_update())


async def begun_by(tx: Tx, server_id: ServerId, player_id: PlayerId) -> list[Draft]:
    """The latest first."""
    return await _find(tx, server_id, player_id=player_id)


async def keep(tx: Tx, draft: Draft) -> None:
    """Raises `Stale` if it was changed or discarded since it was read."""
    same = card_drafts.update().filter_by(id=draft.id, step=draft.step)
    body = draft.body.model_dump(mode="json")
    if not await tx.run(same.values(step=draft.step + 1, body=body, touched_at=tx.now)):
        await get(tx, draft.server_id, draft.id)
        raise Stale(tr("Someone else changed that draft just now."), remedy=tr("Try again."))
    draft.step += 1


async def discard(tx: Tx, draft: Draft) -> None:
    await tx.run(card_drafts.delete().filter_by(id=draft.id))


async def purge(db: Database) -> None:
    """Delete what has expired, on every server. It takes no write lock if there is nothing."""
    async with db.read() as tx:
        found = await tx.value(sa.select(sa.exists().where(_expired(tx))))
    if found:
        async with db.write() as tx:
            await tx.run(card_drafts.delete().where(_expired(tx)))


async def _find(tx: Tx, server_id: ServerId, **where: object) -> list[Draft]:
    query = card_drafts.select().filter_by(server_id=server_id, **where).where(~_expired(tx))
    rows = await tx.rows(query.order_by(card_drafts.c.id.desc()).limit(25))
    return [Draft(row.id, server_id, row.step, Body.model_validate(row.body)) for row in rows]


def _expired(tx: Tx) -> sa.ColumnElement[bool]:
    return card_drafts.c.touched_at < tx.now - KEPT_DAYS * 86_400
