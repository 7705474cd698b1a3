"""The record of an extraction: its state, its stretches and the answers that were paid for."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from engine.canon import library
from engine.canon.extraction.tables import canon_answers, canon_extractions, canon_stretches
from engine.canon.library import Canon
from engine.canon.tables import canon_claims, canon_scripts
from engine.search.pages import batches
from engine.store.database import Tx
from engine.story.ids import PlaceId, PlayerId

State = Literal["not begun", "running", "halted", "stopped", "changed", "done"]
"""An outage leaves it halted, and an admin stopped. It is changed if it was done before a load."""


@dataclass(frozen=True, slots=True)
class Extraction:
    """A row of `canon_extractions`."""

    canon_id: int
    state: State
    problem: str
    place_id: PlaceId
    player_id: PlayerId
    runner: str
    active_at: float


@dataclass(frozen=True, slots=True)
class Planned:
    """A row of `canon_stretches`."""

    script_id: int
    number: int
    digest: str
    first: int
    last: int
    state: Literal["unread", "read", "failed"]
    problem: str


@dataclass(frozen=True, slots=True)
class Progress:
    state: State
    done: int
    total: int
    failed: int
    """These three count stretches, of the scripts that have been cut. A failed one is not done."""
    kept: int
    refused: int
    """These two count the side model's claims."""
    problem: str = ""
    """Why it halted or stopped by itself. It is safe to show."""


async def get_extraction(tx: Tx, canon_id: int) -> Extraction | None:
    return await tx.first(Extraction, sa.select(canon_extractions).filter_by(canon_id=canon_id))


async def extractions(tx: Tx) -> list[Extraction]:
    return await tx.all(Extraction, sa.select(canon_extractions).order_by("canon_id"))


async def change(tx: Tx, canon_id: int, *, by: str | None = None, **values: Any) -> bool:
    """False if the canon is gone, or is no longer the runner's that `by` names."""
    # A removal locks the canon and then this row, so nothing may take them the other way round.
    await library.lock(tx, canon_id)
    whose = {"canon_id": canon_id} | ({} if by is None else {"runner": by})
    return bool(await tx.run(canon_extractions.update().filter_by(**whose).values(**values)))


async def ask_for(tx: Tx, canon_id: int, place_id: PlaceId, player_id: PlayerId) -> None:
    """Stretches that failed are tried again. A run that is under way gives way to the next."""
    asked = {"state": "running", "problem": "", "place_id": place_id, "player_id": player_id}
    values = {**asked, "runner": "", "active_at": tx.now}
    if not await tx.insert_new(canon_extractions, canon_id=canon_id, **values):
        await tx.run(canon_extractions.update().filter_by(canon_id=canon_id).values(values))
    failed = canon_stretches.update().filter_by(canon_id=canon_id, state="failed")
    await tx.run(failed.values(state="unread"))


async def planned(tx: Tx, script_id: int) -> list[Planned]:
    query = sa.select(canon_stretches).filter_by(script_id=script_id).order_by("number")
    return await tx.all(Planned, query)


async def uncut(tx: Tx, canon_id: int) -> set[int]:
    """The scripts that are new or changed, and have something in them to read."""
    scripts = canon_scripts.c
    is_cut = sa.exists().where(canon_stretches.c.script_id == scripts.id)
    has_text = sa.cast(scripts.passages, sa.Text) != "[]"
    query = sa.select(scripts.id).where(scripts.canon_id == canon_id, ~is_cut, has_text)
    return set(await tx.values(query))


async def scripts_with(tx: Tx, canon_id: int, *states: str) -> set[int]:
    query = sa.select(canon_stretches.c.script_id).filter_by(canon_id=canon_id)
    return set(await tx.values(query.where(canon_stretches.c.state.in_(states)).distinct()))


async def answers_to(tx: Tx, canon_id: int, digests: Collection[str]) -> dict[str, Any]:
    found = {}
    for some in batches(digests):
        query = sa.select(canon_answers).filter_by(canon_id=canon_id)
        for row in await tx.rows(query.where(canon_answers.c.digest.in_(some))):
            found[row.digest] = row.answer
    return found


async def progress(tx: Tx, canon: Canon) -> Progress:
    if not (extraction := await get_extraction(tx, canon.id)):
        return Progress("not begun", 0, 0, 0, 0, 0)
    states = sa.select(canon_stretches.c.state, sa.func.count()).filter_by(canon_id=canon.id)
    counts = {state: count for state, count in await tx.rows(states.group_by("state"))}  # noqa: C416
    made = sa.select(sa.func.count(), sa.func.count(sa.case((canon_claims.c.fault == "", 1))))
    [(claims, kept)] = await tx.rows(
        made.where(canon_claims.c.canon_id == canon.id, canon_claims.c.stretch != "")
    )
    state = extraction.state
    if state == "done" and (counts.get("unread") or await uncut(tx, canon.id)):
        state = "changed"
    done, failed, total = counts.get("read", 0), counts.get("failed", 0), sum(counts.values())
    return Progress(state, done, total, failed, kept, claims - kept, extraction.problem)
