"""What calls have cost: in tokens, and in money where that is known."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, tzinfo

import sqlalchemy as sa

from engine.models.calls import LEAD_PURPOSES
from engine.models.request import Usage
from engine.models.tables import model_calls
from engine.prices import DOLLARS, HOUR_WRITE_SHARE, Prices
from engine.store.database import Database
from engine.story.ids import ChatId, ServerId

_TOKENS = (
    "prompt_tokens",
    "completion_tokens",
    "cached_tokens",
    "cache_write_tokens",
    "hour_write_tokens",
)


def cost_of(model: str, usage: Usage, prices: Prices) -> float | None:
    """In the currency of the prices. None if neither the provider nor the operator gave one."""
    if usage.cost is not None and prices.currency == DOLLARS:
        return usage.cost
    if not (price := prices.of(model)):
        return None
    plain = max(0, usage.prompt_tokens - usage.cached_tokens - usage.cache_write_tokens)
    return (
        plain * price.input
        + usage.cached_tokens * price.cached
        + (usage.cache_write_tokens - usage.hour_write_tokens) * price.write
        + usage.hour_write_tokens * price.input * HOUR_WRITE_SHARE
        + usage.completion_tokens * price.output
    ) / 1_000_000


@dataclass(frozen=True, slots=True)
class Batch:
    """Calls of one day and chat that are priced alike."""

    day: date
    chat_id: ChatId | None
    model: str
    lead: bool
    calls: int
    usage: Usage
    purpose: str = ""


@dataclass(slots=True)
class Total:
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    estimated_calls: int = 0
    cost: float | None = None
    unpriced: set[str] = field(default_factory=set)
    """The models whose calls `cost` leaves out."""

    def add(self, batch: Batch, prices: Prices) -> None:
        usage = batch.usage
        self.calls += batch.calls
        self.prompt_tokens += usage.prompt_tokens
        self.completion_tokens += usage.completion_tokens
        self.cached_tokens += usage.cached_tokens
        self.cache_write_tokens += usage.cache_write_tokens
        self.estimated_calls += batch.calls * usage.estimated
        if (cost := cost_of(batch.model, usage, prices)) is None:
            self.unpriced.add(batch.model)
        else:
            self.cost = (self.cost or 0) + cost

    @property
    def cached_share(self) -> float:
        return self.cached_tokens / self.prompt_tokens if self.prompt_tokens else 0


async def batches(
    db: Database, server_id: ServerId, chat_id: ChatId | None, *, since: date, zone: tzinfo
) -> AsyncIterator[list[Batch]]:
    """Each day's calls that used tokens, of a server or of one chat, newest first.

    A day has a transaction to itself, so that a long log holds up no turn.
    """
    calls = model_calls.c
    # An imported chat's earlier calls have no server, since they were paid for elsewhere.
    whose = (
        calls.server_id == server_id
        if chat_id is None
        else (calls.chat_id == chat_id) & (calls.server_id != "")
    )
    within = (
        whose,
        calls.created_at >= sa.bindparam("start"),
        calls.created_at < sa.bindparam("end"),
    )
    latest = sa.select(calls.created_at).where(*within).order_by(calls.created_at.desc()).limit(1)
    alike = calls["chat_id", "model", "purpose", "estimated"]
    sums = (sa.cast(sa.func.sum(calls[name]), sa.BigInteger) for name in _TOKENS)
    of_a_day = (
        sa.select(*alike, sa.func.count(), sa.func.sum(calls.cost), *sums)
        .where(*within, calls.prompt_tokens > 0)
        .group_by(*alike, calls.cost.is_(None))
    )
    end = float("inf")
    while True:
        async with db.read() as tx:
            if (last := await tx.value(latest, start=_midnight(since, zone), end=end)) is None:
                return
            day = datetime.fromtimestamp(int(last), zone).date()
            start = _midnight(day, zone)
            rows = await tx.rows(of_a_day, start=start, end=end)
        end = start
        yield [
            Batch(
                day,
                chat,
                model,
                purpose in LEAD_PURPOSES,
                count,
                Usage(**dict(zip(_TOKENS, tokens, strict=True)), estimated=estimated, cost=cost),
                purpose,
            )
            for chat, model, purpose, estimated, count, cost, *tokens in rows
        ]


def _midnight(day: date, zone: tzinfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()
