"""What a server or a chat has spent on models, by chat and by day."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from engine.errors import NotAllowed, PlayError
from engine.locales import tr, tr_later
from engine.models.spending import Total, batches
from engine.play.access import HOSTS_ARE, require_admin, table_of
from engine.play.chats import may_manage
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.prices import read_prices
from engine.story.chats import Chat
from engine.story.ids import ChatId, ServerId
from engine.story.settings import settings_for
from engine.story.tables import chats

USUAL_DAYS = 30
MOST_DAYS = 3_660
# Calls that a player asks for apart from any turn, by their purpose.
ASKED_FOR = {"revise": tr_later("Revising replies"), "btw": tr_later("Questions out of story")}


@dataclass(frozen=True, slots=True)
class Account:
    """A chat that the reader may know of, or all those of one kind that they may not."""

    kind: Literal["chat", "direct", "hidden", "deleted", "none"]
    name: str = ""
    chat_id: ChatId | None = None


@dataclass(frozen=True, slots=True)
class Report:
    days: int
    zone: str
    currency: str
    chat_name: str
    """Empty for a whole server."""
    total: Total = field(default_factory=Total)
    lead: Total = field(default_factory=Total)
    side: Total = field(default_factory=Total)
    asked_for: dict[str, Total] = field(default_factory=lambda: defaultdict(Total))
    """By label. These are neither the lead's nor the side's."""
    by_chat: dict[Account, Total] = field(default_factory=lambda: defaultdict(Total))
    by_day: dict[date, Total] = field(default_factory=lambda: defaultdict(Total))
    """Newest first."""


async def of_server(engine: Engine, seat: Seat, days: int = USUAL_DAYS) -> Report:
    server_id = require_admin(seat, tr("see the whole server's usage"))
    async with engine.db.read() as tx:
        kept = await tx.all(Chat, chats.select().filter_by(server_id=server_id))
    accounts = {chat.id: _account(seat, chat) for chat in kept}
    return await _report(engine, server_id, None, accounts, days)


async def of_chat(engine: Engine, seat: Seat, days: int = USUAL_DAYS) -> Report:
    async with engine.db.read() as tx:
        chat = (await table_of(tx, seat)).chat
        if not await may_manage(tx, seat, chat):
            raise NotAllowed(
                tr("Only a host, or whoever started it, can see what a chat costs."),
                remedy=tr(HOSTS_ARE),
            )
    accounts = {chat.id: Account("chat", chat.name, chat.id)}
    return await _report(engine, chat.server_id, chat, accounts, days)


def _account(seat: Seat, chat: Chat) -> Account:
    if chat.direct:
        return Account("direct")
    return Account("chat", chat.name, chat.id) if seat.sees(chat.home_id) else Account("hidden")


async def _report(
    engine: Engine,
    server_id: ServerId,
    chat: Chat | None,
    accounts: Mapping[ChatId, Account],
    days: int,
) -> Report:
    if not 1 <= days <= MOST_DAYS:
        raise PlayError(tr("Usage is shown for 1 to {most_days:,} days.", most_days=MOST_DAYS))
    async with engine.db.read() as tx:
        zone = ZoneInfo((await settings_for(tx, server_id, None)).time_zone)
    since = datetime.fromtimestamp(tx.now, zone).date() - timedelta(days - 1)
    prices = read_prices(engine.config.prices)
    report = Report(days, zone.key, prices.currency, chat.name if chat else "")
    deleted, nobody = Account("deleted"), Account("none")
    async for day in batches(
        engine.db, server_id, chat.id if chat else None, since=since, zone=zone
    ):
        for batch in day:
            account = accounts.get(batch.chat_id, deleted) if batch.chat_id else nobody
            role = report.lead if batch.lead else report.side
            if label := ASKED_FOR.get(batch.purpose):
                role = report.asked_for[tr(label)]
            for total in (report.total, role, report.by_chat[account], report.by_day[batch.day]):
                total.add(batch, prices)
    return report
