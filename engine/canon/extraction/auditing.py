"""What fails in a canon, and how well it has served in play."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

import sqlalchemy as sa

from engine.canon import bonds, claims, library
from engine.canon.claims import Claim, ClaimKind
from engine.canon.extraction.checking import Checker
from engine.canon.extraction.tables import canon_stretches
from engine.canon.library import Canon, Listed
from engine.canon.names import Names, read_names
from engine.canon.tables import canon_claims, canon_recalls
from engine.store.database import Database, Tx


@dataclass(frozen=True, slots=True)
class Tally:
    total: int
    passed: int


@dataclass(frozen=True, slots=True)
class Failure:
    kind: ClaimKind
    path: str
    first: int
    last: int
    text: str
    cause: str


@dataclass(frozen=True, slots=True)
class FailedStretch:
    path: str
    first: int
    last: int
    cause: str


@dataclass(frozen=True, slots=True)
class Merge:
    """Two people who are one, as the side model reads these lines. An admin decides."""

    one: str
    other: str
    path: str
    first: int
    last: int


@dataclass(frozen=True, slots=True)
class Recalls:
    recalls: int
    hits: int
    with_no_hit: int
    people_asked: int
    people_covered: int
    partial: int


@dataclass(frozen=True, slots=True)
class Audit:
    canon: Canon
    kinds: Mapping[ClaimKind, Tally]
    failures: Sequence[Failure]
    """In the story's order."""
    failed_stretches: Sequence[FailedStretch]
    merges: Sequence[Merge]
    recalls: Recalls

    @property
    def total(self) -> int:
        return sum(one.total for one in self.kinds.values())

    @property
    def passed(self) -> int:
        return sum(one.passed for one in self.kinds.values())


async def audit(db: Database, canon: Canon) -> Audit:
    claimed = sa.select(canon_claims.c.script_id).filter_by(canon_id=canon.id).distinct()
    async with db.read() as tx:
        names, scripts = await read_names(tx, canon.id), await library.scripts_of(tx, canon.id)
        with_claims = set(await tx.values(claimed))
        failed, merges = await _of_stretches(tx, canon, scripts, names)
        recalls = await _recalls(tx, canon)
    totals, failures = Counter[ClaimKind](), list[Failure]()
    for listed in (one for one in scripts if one.id in with_claims):
        async with db.read() as tx:
            script = await library.read_script(tx, listed.id)
            made = await claims.of_script(tx, listed.id)
        if script:
            totals.update(claim.kind for claim in made)
            failures += await asyncio.to_thread(_failures, Checker(script, names), made)
    failing = Counter(one.kind for one in failures)
    kinds = {k: Tally(totals[k], totals[k] - failing[k]) for k in get_args(ClaimKind)}
    return Audit(canon, kinds, failures, failed, merges, recalls)


def told(claim: Claim, checker: Checker) -> str:
    """A claim on one line."""
    who, other = (p.name if (p := checker.person(k)) else k for k in (claim.who, claim.other))
    if claim.kind == "relation":
        bond = f"{who} is {other}'s {bonds.spelled(claim.role)}"
        return f"{bond}: {claim.text}" if claim.text else bond
    return f"{who}: {claim.text}" if who else claim.text


def _failures(checker: Checker, made: Sequence[Claim]) -> list[Failure]:
    path = checker.script.text.path
    return [
        Failure(one.kind, path, one.first, one.last, told(one, checker), one.fault)
        for one in sorted(made, key=lambda claim: claim.first)
        if one.fault
    ]


async def _of_stretches(
    tx: Tx, canon: Canon, scripts: Sequence[Listed], names: Names
) -> tuple[list[FailedStretch], list[Merge]]:
    by_id = {one.id: one for one in scripts}
    rows = await tx.rows(sa.select(canon_stretches).filter_by(canon_id=canon.id))
    rows = [row for row in rows if row.script_id in by_id]
    failed, merges = [], dict[frozenset[int], Merge]()
    for row in sorted(rows, key=lambda row: (by_id[row.script_id].position, row.number)):
        path = by_id[row.script_id].path
        if row.state == "failed":
            failed.append(FailedStretch(path, row.first, row.last, row.problem))
        for *keys, first, last in row.merges:
            one, other = (names.owner(key, path) for key in keys)
            if one and other and one is not other:
                merge = Merge(names.distinct(one), names.distinct(other), path, first, last)
                merges.setdefault(frozenset((one.id, other.id)), merge)
    return failed, list(merges.values())


async def _recalls(tx: Tx, canon: Canon) -> Recalls:
    row, total = canon_recalls.c, sa.func.sum
    sums = sa.select(
        sa.func.count(),
        total(row.hits),
        sa.func.count(sa.case((row.hits == 0, 1))),
        total(row.people_asked),
        total(row.people_covered),
        sa.func.count(sa.case((row.partial, 1))),
    )
    [found] = await tx.rows(sums.where(row.canon_id == canon.id))
    return Recalls(*(int(one or 0) for one in found))
