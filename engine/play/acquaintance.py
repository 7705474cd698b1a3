"""A player's say over what a character remembers of them from one chat to the next."""

from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from engine.cards import library
from engine.cards.library import StoredCard
from engine.errors import NeedsConfirmation, PlayError, Stale
from engine.locales import tr
from engine.memory.across import acquaintances, progress
from engine.memory.across import recaps as stored
from engine.memory.across.acquaintances import find_acquaintance
from engine.memory.across.copies import hold_meetings
from engine.memory.across.handbook import erase_handbook
from engine.memory.across.recaps import Recap
from engine.memory.across.tables import recap_progress
from engine.play.access import Table, table_of
from engine.play.core import Core
from engine.play.inspection import forget_prompts
from engine.play.seat import Seat
from engine.store.database import Tx
from engine.story import chats


@dataclass(frozen=True, slots=True)
class Entry:
    chat: str
    turn_number: int
    played_on: date
    recap: Recap
    is_here: bool


@dataclass(frozen=True, slots=True)
class Handbook:
    card: StoredCard
    enabled: bool
    entries: list[Entry]
    """Those that may be told in the seat's place, the latest first."""
    withheld: int
    problem: str
    """Why a recap is late."""


class ConfirmErasure(NeedsConfirmation):
    def __init__(self, card: StoredCard) -> None:
        super().__init__(
            tr(
                "This erases for good all that {name} remembers of you across chats.",
                name=card.name,
            ),
            remedy=tr("The chats stay, but nothing played so far is taken in again."),
        )
        self.card_id = card.id


async def handbook(core: Core, seat: Seat, card_id: int | None = None) -> Handbook:
    """The player's own, for this chat's character. `card_id` is the one that a button was for."""
    async with core.db.read() as tx:
        table, card = await _meeting(tx, seat, card_id)
        if not (known := await find_acquaintance(tx, card.id, seat.player_id)):
            return Handbook(card, False, [], 0, "")
        cited = stored.latest(await stored.standing(tx, [known.id]))
        shown = [c for c in cited if c.chat_id == table.chat.id or c.may_reach(seat.circle)]
        texts = await stored.read_recaps(tx, [one.id for one in shown])
        zone = ZoneInfo(table.settings.time_zone)
        entries = [
            Entry(
                (await chats.get_chat(tx, one.chat_id)).name,
                one.turn_number,
                datetime.fromtimestamp(one.played_at, zone).date(),
                texts[one.id],
                one.chat_id == table.chat.id,
            )
            for one in shown
            if one.id in texts
        ]
        problems = sa.select(sa.func.max(recap_progress.c.problem))
        problem = await tx.value(problems.filter_by(acquaintance_id=known.id))
    return Handbook(card, known.enabled, entries, len(cited) - len(shown), problem or "")


async def switch(core: Core, seat: Seat, *, on: bool, card_id: int | None = None) -> None:
    """On, it brings the player's latest chats up to date. Off, it keeps what it has."""
    async with core.db.write() as tx:
        _, card = await _meeting(tx, seat, card_id)
        await acquaintances.switch(tx, card.id, seat.player_id, on=on)
        known = await find_acquaintance(tx, card.id, seat.player_id)
        branch_id = await progress.ask_for_recaps(tx, known) if on and known else None
    acquaintances.strangers(core.db).clear()
    if branch_id:
        core.errands.wake(branch_id)


async def erase(
    core: Core, seat: Seat, *, card_id: int | None = None, confirmed: bool = False
) -> None:
    async with core.db.write() as tx:
        _, card = await _meeting(tx, seat, card_id)
        if not (known := await find_acquaintance(tx, card.id, seat.player_id)):
            raise PlayError(
                tr("{name} remembers nothing of you from one chat to the next.", name=card.name)
            )
        if not confirmed:
            raise ConfirmErasure(card)
        await hold_meetings(tx, [known.id], wait=True)
        await forget_prompts(tx, await erase_handbook(tx, known))


async def _meeting(tx: Tx, seat: Seat, card_id: int | None) -> tuple[Table, StoredCard]:
    table = await table_of(tx, seat)
    card = await library.lead_card(tx, table.chat.id)
    if card_id not in (None, card.id):
        raise Stale(
            tr("Another character is playing here now."), remedy=tr("Use `/chat memory carry`.")
        )
    return table, card
