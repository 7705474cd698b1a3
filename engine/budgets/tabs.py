"""Puts background work on the account of the player who set it off, as by editing a message.

That work is done later, perhaps by another process, and cannot tell what made it necessary. So the
player gets a tab in the chat, and the chat's background calls go on it for a while.
"""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from engine.budgets import wording
from engine.budgets.accounts import Holder, read_accounts
from engine.budgets.pace import TurnLimit, acting
from engine.budgets.rules import in_discord, read_rules
from engine.budgets.tables import budget_tabs
from engine.config import Config
from engine.models.calls import Occasion
from engine.models.request import OverBudget
from engine.store.database import Tx
from engine.story.chats import get_chat
from engine.story.ids import ChatId, PlayerId, ServerId
from engine.story.tables import chats

OPEN_SECONDS = 900
# The whole table is without what waits, so it cannot wait for the end of one player's month.
LONGEST_WAIT_SECONDS = 3 * 3_600

_TAB = budget_tabs.select().where(budget_tabs.c.chat_id == sa.bindparam("id"))


@dataclass(frozen=True, slots=True)
class _Tab:
    player_id: PlayerId
    opens_at: float

    def waits(self, now: float) -> bool:
        return now < self.opens_at <= now + LONGEST_WAIT_SECONDS


class Tabs:
    def __init__(self, config: Config, turns: TurnLimit, currency: str) -> None:
        self._config, self._turns, self._currency = config, turns, currency

    async def require(self, tx: Tx, chat_id: ChatId, player_id: PlayerId) -> None:
        """Take a turn of theirs, or raise `OverBudget`. What waited in the chat may then go on."""
        if refusal := await self._refusal(tx, chat_id, player_id):
            raise refusal
        await _end_waits(tx, budget_tabs.c.chat_id == chat_id)

    async def open(self, tx: Tx, chat_id: ChatId, player_id: PlayerId) -> None:
        """For work that they have asked for."""
        tab = await tx.first(_Tab, _TAB, id=chat_id)
        if not (tab and tab.waits(tx.now)):
            await tx.put(budget_tabs, chat_id=chat_id, player_id=player_id, opens_at=tx.now)

    async def open_or_wait(self, tx: Tx, chat_id: ChatId, player_id: PlayerId) -> None:
        """For what must be written again after a change of theirs, which is never refused."""
        tab = await tx.first(_Tab, _TAB, id=chat_id)
        if tab and tab.waits(tx.now):
            return
        refusal = await self._refusal(tx, chat_id, player_id)
        opens_at = min(refusal.until, tx.now + LONGEST_WAIT_SECONDS) if refusal else tx.now
        await tx.put(budget_tabs, chat_id=chat_id, player_id=player_id, opens_at=opens_at)

    async def _refusal(self, tx: Tx, chat_id: ChatId, player_id: PlayerId) -> OverBudget | None:
        server_id = (await get_chat(tx, chat_id)).server_id
        rules = await read_rules(tx, self._config, server_id)
        accounts = await read_accounts(tx, [Holder(server_id, "player", player_id)])
        if spent := [one for one in rules.standings(accounts, tx.now) if one.share >= 1]:
            return wording.used_up(max(spent, key=lambda one: one.resets_at), self._currency)
        try:
            if in_discord(server_id):
                with acting([player_id]):
                    self._turns.count()
        except OverBudget as refusal:
            return refusal
        return None


async def on_tab(tx: Tx, occasion: Occasion) -> Occasion:
    """The occasion with whoever is to pay for it. Raises `OverBudget` if it must wait."""
    if not (tab := await tx.first(_Tab, _TAB, id=occasion.chat_id)):
        return occasion
    if tab.waits(tx.now):
        raise wording.put_off(tab.opens_at)
    is_open = 0 <= tx.now - tab.opens_at < OPEN_SECONDS
    # An outline is paid for by whoever planned.
    if is_open and occasion.purpose != "outline":
        return replace(occasion, shared_by=[tab.player_id])
    return occasion


async def end_waits_in(tx: Tx, server_id: ServerId) -> None:
    own = sa.select(chats.c.id).filter_by(server_id=server_id)
    await _end_waits(tx, budget_tabs.c.chat_id.in_(own))


async def _end_waits(tx: Tx, which: sa.ColumnElement[bool]) -> None:
    waiting = budget_tabs.update().where(which, budget_tabs.c.opens_at > tx.now)
    await tx.run(waiting.values(opens_at=tx.now))
