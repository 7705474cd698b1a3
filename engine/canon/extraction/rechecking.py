"""Keeping the faults of claims true to the table of names."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from engine.canon import claims, library
from engine.canon.claims import Claim
from engine.canon.extraction.checking import Checker
from engine.canon.names import read_names
from engine.canon.tables import canon_claims
from engine.store.database import Database


async def recheck(db: Database, canon_id: int) -> int:
    """Call outside a transaction. Counts the changes."""
    read = sa.select(canon_claims.c.script_id).filter_by(canon_id=canon_id).distinct()
    async with db.read() as tx:
        if not (canon := await library.get_canon(tx, canon_id)):
            return 0
        names = await read_names(tx, canon_id)
        script_ids = await tx.values(read)
    count = 0
    for script_id in script_ids:
        async with db.read() as tx:
            script = await library.read_script(tx, script_id)
            made = await claims.of_script(tx, script_id)
        if not script or not (
            changed := await asyncio.to_thread(_changed, Checker(script, names), made)
        ):
            continue
        async with db.write() as tx:
            if not await library.touch(tx, canon_id):
                break
            # A load may have taken some away meanwhile.
            left = set(await tx.values(sa.select(canon_claims.c.id).filter_by(script_id=script_id)))
            changed = [claim for claim in changed if claim.id in left]
            await claims.remove(tx, canon, [claim.id for claim in changed])
            await claims.add(tx, canon, changed)
        count += len(changed)
    return count


def _changed(checker: Checker, made: Sequence[Claim]) -> list[Claim]:
    faults = ((claim, checker.fault(claim)) for claim in made)
    return [replace(claim, fault=fault) for claim, fault in faults if fault != claim.fault]
