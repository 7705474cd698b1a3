"""Which budgets hold in a server: the operator's ceilings, and its admins' own beneath them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from engine.budgets.accounts import Account, Holder, Scope, bounds
from engine.budgets.tables import budget_limits, budget_models
from engine.config import Config
from engine.limits import Limit, Period, Unit, read_limits
from engine.store.database import Tx
from engine.story.ids import ServerId
from engine.story.settings import server_defaults

WARNING_SHARE = 0.8
# A forecast from less of a period than this would be mostly noise.
_LEAST_ELAPSED = {"day": 3 * 3_600, "month": 86_400}

_LIMITS = budget_limits.select().where(budget_limits.c.server_id == sa.bindparam("id"))
_CHEAPER = sa.select(budget_models.c.cheaper_model).filter_by(server_id=sa.bindparam("id"))


@dataclass(frozen=True, slots=True)
class Budget:
    period: Period
    unit: Unit
    amount: float
    is_ceiling: bool
    """The operator's, which no admin can raise."""


@dataclass(frozen=True, slots=True)
class Standing:
    """How much of one budget its holder has used."""

    holder: Holder
    budget: Budget
    spent: float
    began: float
    resets_at: float

    @property
    def share(self) -> float:
        return self.spent / self.budget.amount

    def forecast(self, now: float) -> float:
        """What will have been spent by the reset, at the period's pace so far."""
        return self.spent + self._pace(now) * (self.resets_at - now)

    def runs_out_at(self, now: float) -> float | None:
        if self.spent >= self.budget.amount or self.forecast(now) <= self.budget.amount:
            return None
        return now + (self.budget.amount - self.spent) / self._pace(now)

    def _pace(self, now: float) -> float:
        return self.spent / max(now - self.began, _LEAST_ELAPSED[self.budget.period])


@dataclass(frozen=True, slots=True)
class Rules:
    ceilings: Mapping[Scope, Sequence[Limit]]
    own: Mapping[tuple[str, str], Sequence[Limit]] = field(default_factory=dict)
    """By scope and holder."""
    zone: tzinfo = UTC
    cheaper_model: str = ""

    def budgets_of(self, holder: Holder) -> list[Budget]:
        """A chat's own budget takes the place of that for each chat."""
        scope = holder.scope
        own = (*self.own.get((scope, ""), ()), *self.own.get((scope, holder.holder_id), ()))
        found = {(o.period, o.unit): Budget(o.period, o.unit, o.amount, False) for o in own}
        for one in self.ceilings.get(scope, ()):
            if not (lower := found.get((one.period, one.unit))) or lower.amount >= one.amount:
                found[one.period, one.unit] = Budget(one.period, one.unit, one.amount, True)
        return list(found.values())

    def standing(self, holder: Holder, budget: Budget, account: Account, now: float) -> Standing:
        began, ends, _ = bounds(budget.period, now, UTC if holder.scope == "total" else self.zone)
        spent = account.spent(budget.period, budget.unit, now)
        return Standing(holder, budget, spent, began, account.ends(budget.period, now) or ends)

    def standings(self, accounts: Mapping[Holder, Account], now: float) -> list[Standing]:
        return [
            self.standing(holder, budget, account, now)
            for holder, account in accounts.items()
            for budget in self.budgets_of(holder)
        ]


def in_discord(server_id: str) -> bool:
    """The terminal's server has a name in the place of a number."""
    return server_id.isdecimal()


def ceilings_for(config: Config, server_id: str) -> dict[Scope, Sequence[Limit]]:
    ceilings: dict[Scope, Sequence[Limit]] = {"total": read_limits(config.monthly_cap, "month")}
    if in_discord(server_id):
        ceilings["server"] = read_limits(config.server_budget)
        ceilings["chat"] = read_limits(config.chat_budget)
        ceilings["player"] = read_limits(config.player_budget)
    return ceilings


async def read_rules(tx: Tx, config: Config, server_id: ServerId) -> Rules:
    own: dict[tuple[str, str], list[Limit]] = {}
    for row in await tx.rows(_LIMITS, id=server_id):
        limit = Limit(row.period, row.unit, row.amount)
        own.setdefault((row.scope, row.holder_id), []).append(limit)
    zone = ZoneInfo((await server_defaults(tx, server_id)).get("time_zone", "UTC"))
    cheaper = await tx.value(_CHEAPER, id=server_id)
    listed = cheaper if cheaper in config.lead_choices else ""
    return Rules(ceilings_for(config, server_id), own, zone, listed)


async def put_limit(tx: Tx, holder: Holder, limit: Limit) -> None:
    kind = {"period": limit.period, "unit": limit.unit}
    await tx.put(budget_limits, **holder._asdict(), **kind, amount=limit.amount)


async def drop_limits(tx: Tx, holder: Holder, period: Period) -> None:
    await tx.run(budget_limits.delete().filter_by(**holder._asdict(), period=period))


async def put_cheaper_model(tx: Tx, server_id: ServerId, model: str) -> None:
    await tx.put(budget_models, server_id=server_id, cheaper_model=model)
