"""What each holder has spent today and this month. One statement charges a call to them all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa

from engine.budgets.tables import budget_accounts
from engine.limits import Period, Unit
from engine.store.database import Tx

Scope = Literal["total", "server", "chat", "player"]

_HOUR, _DAY = 3_600, 86_400
# A period that would be shorter runs on to the next end, so a new time zone gains nothing.
_SHORTEST = {"day": 22 * _HOUR, "month": 27 * _DAY}
# An end further off than this was set by a clock that has since been put right.
_LONGEST = {"day": 2 * _DAY, "month": 62 * _DAY}


class Holder(NamedTuple):
    server_id: str
    scope: Scope
    holder_id: str = ""


TOTAL = Holder("", "total")


class Cost(NamedTuple):
    tokens: int
    money: float


@dataclass(frozen=True, slots=True)
class Account:
    day_ends: float = 0
    day_tokens: int = 0
    day_money: float = 0
    month_ends: float = 0
    month_tokens: int = 0
    month_money: float = 0

    def ends(self, period: Period, now: float) -> float | None:
        """None if nothing has been spent in the present period."""
        ends = self.day_ends if period == "day" else self.month_ends
        return ends if now < ends <= now + _LONGEST[period] else None

    def spent(self, period: Period, unit: Unit, now: float) -> float:
        return getattr(self, f"{period}_{unit}") if self.ends(period, now) else 0


def bounds(period: Period, now: float, zone: tzinfo) -> tuple[float, float, float]:
    """When the period began, when it ends, and when the next one ends."""
    return _bounds(period, datetime.fromtimestamp(now, zone).date(), zone)


@lru_cache(maxsize=1_024)
def _bounds(period: Period, today: date, zone: tzinfo) -> tuple[float, float, float]:
    days = [today + timedelta(step) for step in range(3)]
    if period == "month":
        days = [(today.replace(day=1) + timedelta(31 * step)).replace(day=1) for step in range(3)]
    began, ends, next_ends = (datetime.combine(day, time(), zone).timestamp() for day in days)
    return began, ends, next_ends


async def read_accounts(tx: Tx, holders: Sequence[Holder]) -> dict[Holder, Account]:
    keys = {f"{n}{at}": v for at, one in enumerate(holders) for n, v in one._asdict().items()}
    return dict.fromkeys(holders, Account()) | _by_holder(
        await tx.rows(_read(len(holders)), **keys)
    )


async def charge(
    tx: Tx, costs: Mapping[Holder, Cost], zone: tzinfo, total_zone: tzinfo
) -> dict[Holder, Account]:
    """Returns the accounts as they now stand, with whatever other processes have charged."""
    values: dict[str, Any] = {"now": tx.now}
    for period in ("day", "month"):
        _, values[f"{period}_end"], values[f"{period}_after"] = bounds(period, tx.now, zone)
        values[f"total_{period}_end"] = bounds(period, tx.now, total_zone)[1]
    # Rows are locked in one order, and the total, which every call wants, last.
    for at, holder in enumerate([*sorted(costs.keys() - {TOTAL}), TOTAL]):
        values[f"server_id{at}"], values[f"scope{at}"], values[f"holder_id{at}"] = holder
        values[f"tokens{at}"], values[f"money{at}"] = costs[holder]
    return _by_holder(await tx.changed_rows(_charge(len(costs)), **values))


async def drop_lapsed(tx: Tx) -> None:
    await tx.run(budget_accounts.delete().where(budget_accounts.c.month_ends < tx.now - 2 * _DAY))


def _by_holder(rows: Sequence[Sequence[Any]]) -> dict[Holder, Account]:
    return {Holder(*row[:3]): Account(*row[3:]) for row in rows}


@lru_cache(maxsize=64)
def _read(count: int) -> sa.Executable:
    keys = (
        sa.and_(*(budget_accounts.c[n] == sa.bindparam(f"{n}{at}") for n in Holder._fields))
        for at in range(count)
    )
    return budget_accounts.select().where(sa.or_(*keys))


@lru_cache(maxsize=64)
def _charge(count: int) -> sa.Executable:
    """As text, which both databases read alike: SQLAlchemy caches no insert of several rows."""
    rows, changes = [], []
    for at in range(count):
        whose = "total_" if at == count - 1 else ""
        spent = (f":{whose}{period}_end, :tokens{at}, :money{at}" for period in _SHORTEST)
        rows.append(f"(:server_id{at}, :scope{at}, :holder_id{at}, {', '.join(spent)})")
    for period, shortest in _SHORTEST.items():
        old, new = f"budget_accounts.{period}_ends", f"excluded.{period}_ends"
        running = f"{old} > :now AND {old} - {_LONGEST[period]} <= :now"
        changes.append(
            f"{period}_ends = CASE WHEN {running} THEN {old}"
            f" WHEN {new} > {old} AND {new} < {old} + {shortest} THEN :{period}_after"
            f" ELSE {new} END"
        )
        changes += [
            f"{name} = excluded.{name} + CASE WHEN {running} THEN budget_accounts.{name} ELSE 0 END"
            for name in (f"{period}_tokens", f"{period}_money")
        ]
    columns = ", ".join(budget_accounts.c.keys())
    return sa.text(
        f"INSERT INTO budget_accounts ({columns}) VALUES {', '.join(rows)}"
        f" ON CONFLICT (server_id, scope, holder_id) DO UPDATE SET {', '.join(changes)}"
        f" RETURNING {columns}"
    ).columns(*budget_accounts.c)
