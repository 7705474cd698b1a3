"""The notices that keep up with a table: its card, its "waiting for" line, and a vote's count."""

from collections.abc import Sequence
from typing import Any

from engine.store.database import Tx
from engine.story import chat_locales, outbox
from engine.story.ids import BranchId
from engine.story.outbox import NoticeKind
from engine.story.settings import Settings
from engine.table.roster import Member

RULES = {"table", "turns", "quiet_seconds", "round_seconds", "options_go", "vote_seconds"}


async def keep(
    tx: Tx, branch_id: BranchId, notice_id: int | None, kind: NoticeKind, text: str, **details: Any
) -> int:
    """Post the notice, or change it if it now says something else. Returns its id."""
    details = {"open": True} | details
    if not (notice := await outbox.get_notice(tx, notice_id)):
        return await outbox.announce(tx, branch_id, kind, text, **details)
    if notice.text != text:
        text = await chat_locales.for_branch(tx, branch_id, text)
    if (notice.text, notice.details) != (text, notice.details | details):
        await outbox.revise(tx, branch_id, notice, text, **details)
    return notice.id


async def retract(tx: Tx, branch_id: BranchId, notice_id: int | None) -> None:
    if notice := await outbox.get_notice(tx, notice_id):
        await outbox.revise(tx, branch_id, notice, notice.text, open=False, retracted=True)


async def keep_card(
    tx: Tx,
    branch_id: BranchId,
    notice_id: int | None,
    settings: Settings,
    everyone: Sequence[Member],
) -> int:
    details = card_details(settings, everyone)
    return await keep(tx, branch_id, notice_id, "table", "The table", view="card", **details)


def card_details(settings: Settings, everyone: Sequence[Member]) -> dict[str, Any]:
    chooser = chooser_among(settings, everyone)
    return {
        "rules": settings.model_dump(include=RULES),
        "chooser": chooser.name if chooser else "",
        "players": [
            {"name": one.name, "status": one.status, "ping": one.ping}
            for one in everyone
            if one.status != "left"
        ],
    }


def chooser_among(settings: Settings, everyone: Sequence[Member]) -> Member | None:
    """Whom the options go to. While they are away or gone, anyone may choose."""
    named = (one for one in everyone if one.player_id == settings.chooser and one.is_here)
    return next(named, None) if settings.options_go == "one player" else None
