"""Seeing and setting budgets."""

from dataclasses import dataclass, replace
from typing import Literal

from engine.budgets import rules, wording
from engine.budgets.accounts import TOTAL, Account, Holder, Scope, read_accounts
from engine.budgets.pricing import stand_in
from engine.budgets.rules import Standing
from engine.errors import PlayError
from engine.limits import Limit, NoUnit, OtherPeriod, Period, ZeroAmount, read_limits
from engine.locales import one_of, tr
from engine.play import budget_waits
from engine.play.access import require_admin, table_if_any, table_of, usable_servers
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.prices import Price, read_prices
from engine.store.database import Tx
from engine.story.ids import ServerId

Whose = Literal["server", "each chat", "this chat", "each player"]

_SCOPES: dict[Whose, Scope] = {
    "server": "server",
    "each chat": "chat",
    "this chat": "chat",
    "each player": "player",
}


@dataclass(frozen=True, slots=True)
class Overview:
    now: float
    currency: str
    standings: list[Standing]
    """The server's, the chat's here, the player's own, and the operator's cap if it is near."""
    for_each: list[tuple[Scope, rules.Budget]]
    spent: Account
    """By the server."""
    turns_per_minute: int
    cheaper_model: str
    unpriced: list[str]
    """Models that a budget in money charges at `stand_in`, unless their provider reports a cost."""
    stand_in: Price


async def of_server(engine: Engine, seat: Seat) -> Overview:
    server_id = require_admin(seat, tr("see the server's budgets"))
    async with engine.db.read() as tx:
        return await _overview(engine, tx, seat, server_id)


async def of_player(engine: Engine, seat: Seat) -> Overview:
    async with engine.db.read() as tx:
        if seat.direct and await table_if_any(tx, seat):
            server_id = (await table_of(tx, seat)).chat.server_id
        else:
            server_id = (await usable_servers(tx, seat))[0]
        return await _overview(engine, tx, seat, server_id)


async def set_budget(engine: Engine, seat: Seat, whose: Whose, period: Period, typed: str) -> None:
    """In the place of the admins' last for this period. With "off", only the operator's is left."""
    server_id = require_admin(seat, tr("set budgets"))
    ceilings = rules.ceilings_for(engine.config, server_id).get(_SCOPES[whose], ())
    currency = read_prices(engine.config.prices).currency
    limits = _limits(typed, period, currency)
    for one in limits:
        for most in ceilings:
            if (most.period, most.unit) == (period, one.unit) and one.amount > most.amount:
                ceiling = wording.amount(most.amount, most.unit, currency)
                raise PlayError(
                    tr("The bot's operator allows at most {amount} for that.", amount=ceiling)
                )
    async with engine.db.write() as tx:
        chat_id = str((await table_of(tx, seat)).chat.id) if whose == "this chat" else ""
        holder = Holder(server_id, _SCOPES[whose], chat_id)
        await rules.drop_limits(tx, holder, period)
        for one in limits:
            await rules.put_limit(tx, holder, one)
        await budget_waits.end_for(tx, server_id)
        if limits and whose in ("server", "this chat"):
            here = await table_if_any(tx, seat)
            await engine.budgets.warn_if_near(tx, holder, period, here.chat.id if here else None)
    await engine.budgets.refresh(server_id)
    await engine.timekeeper.wake()
    await engine.show(seat.place_id)


async def set_cheaper_model(engine: Engine, seat: Seat, model: str) -> None:
    server_id = require_admin(seat, tr("set budgets"))
    listed = engine.config.lead_choices
    chosen = next((one for one in listed if one.casefold() == model.strip().casefold()), "")
    if not chosen and model.strip().casefold() != "off":
        raise PlayError(tr("Choose {choices}.", choices=one_of([*listed, "off"])))
    async with engine.db.write() as tx:
        await rules.put_cheaper_model(tx, server_id, chosen)
    await engine.budgets.refresh(server_id)


def models_for(engine: Engine, seat: Seat) -> list[str]:
    require_admin(seat, tr("set budgets"))
    return [*engine.config.lead_choices, "off"]


def _limits(typed: str, period: Period, currency: str) -> tuple[Limit, ...]:
    try:
        limits = read_limits(typed, period) if typed.strip() else None
    except ZeroAmount:
        raise PlayError(
            tr("0 could mean no play or no limit, so nothing was changed."),
            remedy=tr("Give `off` for no limit. To stop play, give `1 token` or pause the chat."),
        ) from None
    except NoUnit:
        raise PlayError(
            tr("Is that money or tokens?"),
            remedy=tr("Give tokens (500k), money ({currency}2.50), or off.", currency=currency),
        ) from None
    except OtherPeriod:
        raise PlayError(tr("A budget is for a day or a month, and for no other period.")) from None
    except ValueError:
        limits = None
    if limits is None or any(one.period != period for one in limits):
        raise PlayError(
            tr("That is not an amount for this period."),
            remedy=tr("Give tokens (500k), money ({currency}2.50), or off.", currency=currency),
        )
    if any(one.currency not in ("", currency) for one in limits):
        raise PlayError(tr("This bot counts money in {currency}.", currency=currency))
    return limits


async def _overview(engine: Engine, tx: Tx, seat: Seat, server_id: ServerId) -> Overview:
    config, table = engine.config, await table_if_any(tx, seat)
    found, prices = await rules.read_rules(tx, config, server_id), read_prices(config.prices)
    server = Holder(server_id, "server")
    holders = [server, Holder(server_id, "player", seat.player_id), TOTAL]
    if table and table.chat.server_id == server_id:
        holders.insert(1, Holder(server_id, "chat", str(table.chat.id)))
    accounts = await read_accounts(tx, holders)
    standings = found.standings(accounts, tx.now)
    scopes: tuple[Scope, ...] = ("chat", "player")
    for_each = [(s, one) for s in scopes for one in found.budgets_of(Holder(server_id, s))]
    overview = Overview(
        now=tx.now,
        currency=prices.currency,
        standings=[s for s in standings if s.holder != TOTAL or s.share >= rules.WARNING_SHARE],
        for_each=for_each,
        spent=accounts[server],
        turns_per_minute=config.turns_per_minute if rules.in_discord(server_id) else 0,
        cheaper_model=found.cheaper_model,
        unpriced=[],
        stand_in=stand_in(prices),
    )
    if any(one.budget.unit == "money" for one in standings):
        return replace(overview, unpriced=[m for m in config.lead_choices if not prices.of(m)])
    return overview
