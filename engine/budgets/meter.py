"""Lets a call through or refuses it, and charges it afterwards.

Each charge brings back the counters as they stand in SQL, so the next check needs no query.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC

import structlog
from cachetools import LRUCache

from engine.budgets import notices, wording
from engine.budgets.accounts import TOTAL, Account, Cost, Holder, charge, read_accounts
from engine.budgets.pace import TurnLimit, accounted, unaccounted
from engine.budgets.pricing import charge_for
from engine.budgets.rules import WARNING_SHARE, Rules, Standing, in_discord, read_rules
from engine.budgets.tables import budget_waits
from engine.budgets.tabs import LONGEST_WAIT_SECONDS, Tabs, on_tab
from engine.config import Config
from engine.fairness import FairSlots
from engine.limits import Period
from engine.models.calls import LEAD_PURPOSES, Occasion
from engine.models.request import OverBudget, Usage
from engine.models.spending import cost_of
from engine.prices import read_prices
from engine.store.database import Database, Tx
from engine.story.ids import ChatId, ServerId

log = structlog.get_logger()

# How long a change that another process made can go unseen: to budgets, and to counters.
RULES_SECONDS, ACCOUNTS_SECONDS = 60, 600
_KEPT = 10_000
_DAY = 86_400
# Someone is waiting for these, and hears a refusal. The rest is background work, which a player's
# allowance holds up only if that player set it off, since it is for the whole table.
ASKED_FOR = frozenset(
    (
        *(*LEAD_PURPOSES, "revise", "btw", "assist", "author", "promotion", "catch-up", "card"),
        *("sorting", "portrait", "chapter review"),
    )
)
# Every turn has these, so they look for no tab.
_OF_A_TURN = ("scribe", "embedding")


class Budgets:
    def __init__(self, config: Config, db: Database) -> None:
        self._config, self._db, self._prices = config, db, read_prices(config.prices)
        self._turns = TurnLimit(config.turns_per_minute, db.clock)
        self.tabs = Tabs(config, self._turns, self._prices.currency)
        self._slots = FairSlots(config.calls_at_once)
        self._rules: LRUCache[ServerId, tuple[Rules, float]] = LRUCache(_KEPT)
        self._accounts: LRUCache[Holder, tuple[Account, float]] = LRUCache(_KEPT)
        self._in_flight: Counter[tuple[Holder, str]] = Counter()
        self._landed = asyncio.Event()
        self._unpriced: set[str] = set()

    async def refresh(self, server_id: ServerId) -> None:
        """Its budgets have been changed."""
        self._rules.pop(server_id, None)
        await self._standings(server_id, [TOTAL, Holder(server_id, "server")])
        self._wake_those_waiting()

    async def lead_for(self, tx: Tx, server_id: ServerId, chat_id: ChatId, chosen: str) -> str:
        """Only ever one of the operator's models: the cheaper one, near a budget's end."""
        rules, _ = self._rules.get(server_id, (None, 0))
        if not rules or rules.cheaper_model:
            holders = (TOTAL, Holder(server_id, "server"), Holder(server_id, "chat", str(chat_id)))
            if (standings := self._remembered(server_id, holders)) is None:
                standings = await self._read(tx, server_id, holders)
            cheaper = self._rules[server_id][0].cheaper_model
            if cheaper and any(one.share >= WARNING_SHARE for one in standings):
                return cheaper
        return chosen if chosen in self._config.lead_choices else self._config.model

    @asynccontextmanager
    async def admit(self, model: str, most: Usage, occasion: Occasion) -> AsyncIterator[Occasion]:
        """Raises `OverBudget`. A call waits if those under way might use up one of its budgets."""
        asked = occasion.purpose in ASKED_FOR
        # A command can give the scribe work with no reply, as by editing one.
        by = unaccounted() if occasion.purpose == "scribe" else ()
        try:
            if by:
                occasion = replace(occasion, shared_by=by)
            elif occasion.chat_id and not asked and occasion.purpose not in _OF_A_TURN:
                async with self._db.read() as tx:
                    occasion = await on_tab(tx, occasion)
            cost = charge_for(model, most, self._prices)
            held = await self._reserve(cost, occasion, asked=asked or bool(by))
        except OverBudget as refusal:
            if by:
                accounted()
                refusal.until = min(refusal.until, self._db.clock() + LONGEST_WAIT_SECONDS)
            if not asked:
                async with self._db.write() as tx:
                    whose = {"server_id": occasion.server_id, "chat_id": occasion.chat_id or 0}
                    await tx.put(budget_waits, **whose, until=refusal.until)
            raise
        try:
            await self._slots.take(occasion.server_id)
            try:
                yield occasion
            finally:
                self._slots.give_back(occasion.server_id)
        finally:
            self._release(held)

    async def charge(self, tx: Tx, model: str, usage: Usage, occasion: Occasion) -> None:
        """In the transaction that logs the call, and last in it, as every call locks the total."""
        if not any(cost := charge_for(model, usage, self._prices)):
            return
        server_id = occasion.server_id
        rules, _ = self._rules.get(server_id) or (await read_rules(tx, self._config, server_id), 0)
        costs = _shares(cost, occasion)
        accounts = await charge(tx, costs, rules.zone, UTC)
        for holder, account in accounts.items():
            if rules.budgets_of(holder):
                self._accounts[holder] = account, tx.now
            else:
                self._accounts.pop(holder, None)
        for one in rules.standings(accounts, tx.now):
            # Of all the calls in all processes, exactly one crosses the mark.
            before = one.spent - getattr(costs[one.holder], one.budget.unit)
            if before < WARNING_SHARE * one.budget.amount <= one.spent:
                await self._warn(tx, one, rules, server_id, occasion.chat_id)
            is_news = one.budget.unit == "money" and model not in self._unpriced
            if is_news and cost_of(model, usage, self._prices) is None:
                self._unpriced.add(model)
                log.warning("a model with no price is charged at a high one", model=model)

    async def warn_if_near(
        self, tx: Tx, holder: Holder, period: Period, chat_id: ChatId | None
    ) -> None:
        """For a budget that has just been set, whose mark no call will cross if it is past it."""
        server_id = ServerId(holder.server_id)
        rules = await read_rules(tx, self._config, server_id)
        for one in rules.standings(await read_accounts(tx, [holder]), tx.now):
            is_new = one.budget.period == period and not one.budget.is_ceiling
            if is_new and WARNING_SHARE <= one.share < 1:
                await self._warn(tx, one, rules, server_id, chat_id)

    async def _warn(
        self, tx: Tx, standing: Standing, rules: Rules, server_id: ServerId, chat_id: ChatId | None
    ) -> None:
        holder = standing.holder
        facts = {"scope": holder.scope, "period": standing.budget.period}
        log.warning("a budget is nearly used up", server_id=holder.server_id, **facts)
        text = wording.nearly_used(standing, self._prices.currency, tx.now, rules.cheaper_model)
        await notices.warn(tx, server_id, chat_id, holder, text)

    async def _reserve(
        self, most: Cost, occasion: Occasion, *, asked: bool
    ) -> dict[tuple[Holder, str], int]:
        server_id, costs = occasion.server_id, _shares(most, occasion)
        if in_discord(server_id) and not self._config.serves(server_id):
            raise OverBudget(wording.not_served(), "", until=self._db.clock() + _DAY)
        while True:
            standings = await self._standings(server_id, list(costs))
            standings = _binding(standings, len(occasion.payers), asked=asked)
            if spent := [one for one in standings if one.share >= 1]:
                last = max(spent, key=lambda one: one.resets_at)
                raise wording.used_up(last, self._prices.currency)
            if not any(map(self._is_crowded, standings)):
                break
            await self._landed.wait()
        if occasion.purpose != "embedding":
            if in_discord(server_id):
                self._turns.count()
            accounted()
        held: dict[tuple[Holder, str], int] = {
            (one.holder, unit): _whole(getattr(costs[one.holder], unit))
            for one in standings
            for unit in [one.budget.unit]
        }
        self._in_flight.update(held)
        return held

    def _release(self, held: dict[tuple[Holder, str], int]) -> None:
        for key, amount in held.items():
            self._in_flight[key] -= amount
            if not self._in_flight[key]:
                del self._in_flight[key]
        self._wake_those_waiting()

    def _wake_those_waiting(self) -> None:
        self._landed.set()
        self._landed.clear()

    def _is_crowded(self, one: Standing) -> bool:
        coming = self._in_flight[one.holder, one.budget.unit]
        return coming > 0 and _whole(one.spent) + coming >= _whole(one.budget.amount)

    async def _standings(self, server_id: ServerId, holders: Sequence[Holder]) -> list[Standing]:
        standings = self._remembered(server_id, holders)
        # A refusal is never made from memory, as the budget may just have been raised.
        if standings is not None and all(one.share < 1 for one in standings):
            return standings
        async with self._db.read() as tx:
            return await self._read(tx, server_id, holders)

    def _remembered(self, server_id: ServerId, holders: Sequence[Holder]) -> list[Standing] | None:
        now = self._db.clock()
        rules, read_at = self._rules.get(server_id, (None, 0))
        if not (rules and 0 <= now - read_at < RULES_SECONDS):
            return None
        known = {one: self._accounts.get(one) for one in holders if rules.budgets_of(one)}
        fresh = {h: k[0] for h, k in known.items() if k and 0 <= now - k[1] < ACCOUNTS_SECONDS}
        return rules.standings(fresh, now) if len(fresh) == len(known) else None

    async def _read(self, tx: Tx, server_id: ServerId, holders: Sequence[Holder]) -> list[Standing]:
        rules = await read_rules(tx, self._config, server_id)
        limited = [one for one in holders if rules.budgets_of(one)]
        accounts = await read_accounts(tx, limited) if limited else {}
        self._rules[server_id] = rules, tx.now
        for holder, account in accounts.items():
            # A call may have been charged while this was read.
            charged, at = self._accounts.get(holder, (account, 0))
            accounts[holder] = charged if tx.now < at <= self._db.clock() else account
            self._accounts[holder] = accounts[holder], tx.now
        return rules.standings(accounts, self._db.clock())


def _binding(standings: list[Standing], payers: int, *, asked: bool) -> list[Standing]:
    """A shared turn goes ahead as long as any of its players has some allowance left."""
    if not asked:
        return [one for one in standings if one.holder.scope != "player"]
    spent = {one.holder for one in standings if one.share >= 1 and one.holder.scope == "player"}
    return (
        [one for one in standings if one.holder not in spent] if len(spent) < payers else standings
    )


def _shares(cost: Cost, occasion: Occasion) -> dict[Holder, Cost]:
    """The players of a shared turn pay equal parts of it."""
    server_id, payers = occasion.server_id, occasion.payers
    costs = {TOTAL: cost, Holder(server_id, "server"): cost}
    if occasion.chat_id:
        costs[Holder(server_id, "chat", str(occasion.chat_id))] = cost
    for at, player_id in enumerate(payers):
        tokens = (cost.tokens + at) // len(payers)
        costs[Holder(server_id, "player", player_id)] = Cost(tokens, cost.money / len(payers))
    return costs


def _whole(amount: float) -> int:
    """In billionths, so that what is held and let go again leaves exactly nothing."""
    return round(amount * 1e9)
