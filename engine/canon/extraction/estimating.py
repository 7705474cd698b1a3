"""What reading the rest of a canon would cost."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass

import sqlalchemy as sa

from engine.canon import library
from engine.canon.extraction import asking, ledger
from engine.canon.extraction.recording import cut_script
from engine.canon.extraction.stretches import Question
from engine.canon.extraction.tables import canon_answers, canon_stretches
from engine.canon.library import Canon
from engine.models.request import Usage
from engine.models.spending import cost_of
from engine.prices import read_prices
from engine.settlement.asking import Side
from engine.store.database import Database


@dataclass(frozen=True, slots=True)
class Estimate:
    canon: Canon
    model: str
    left: int
    done: int
    """These two count stretches. One that failed is left."""
    calls: int
    tokens_in: int
    tokens_out: int
    cost: float | None
    """None unless the operator has given the model's price."""
    currency: str


async def estimate(db: Database, side: Side, canon: Canon) -> Estimate:
    """It changes nothing, and calls no model."""
    budget_tokens, model = asking.stretch_tokens(side), side.config.side
    counter = await side.models.counter(model)
    async with db.read() as tx:
        scripts = await library.scripts_of(tx, canon.id)
        unfinished = await ledger.uncut(tx, canon.id)
        unfinished |= await ledger.scripts_with(tx, canon.id, "unread", "failed")
        cut = await tx.values(sa.select(canon_stretches.c.script_id).filter_by(canon_id=canon.id))
        known = set(await tx.values(sa.select(canon_answers.c.digest).filter_by(canon_id=canon.id)))
    done = sum(script_id not in unfinished for script_id in cut)
    left = tokens_in = tokens_out = 0
    asked = set[str]()
    for listed in (one for one in scripts if one.id in unfinished):
        async with db.read() as tx:
            owed = {
                row.digest for row in await ledger.planned(tx, listed.id) if row.state != "read"
            }
        new: dict[str, Question] = {}
        for piece in await cut_script(db, listed, budget_tokens):
            wanted = {q.digest: q for q in piece.stretch.questions if q.digest not in known}
            is_left = bool(wanted) or piece.stretch.digest in owed
            left, done = left + is_left, done + (not is_left)
            new |= {digest: one for digest, one in wanted.items() if digest not in asked}
        asked.update(new)
        sent, written = await asyncio.to_thread(_tokens, new.values(), counter)
        tokens_in, tokens_out = tokens_in + sent, tokens_out + written
    prices = read_prices(side.config.prices)
    cost = cost_of(model, Usage(tokens_in, tokens_out), prices)
    calls = len(asked)
    return Estimate(canon, model, left, done, calls, tokens_in, tokens_out, cost, prices.currency)


def _tokens(questions: Collection[Question], counter: Callable[[str], int]) -> tuple[int, int]:
    sent = sum(asking.prompt_tokens(one, counter) for one in questions)
    return sent, sum(map(asking.answer_tokens, questions))
