"""Storing a script's stretches, and the claims that their answers give. No model is called."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from engine.canon import claims, library, renaming
from engine.canon.extraction import ledger, naming
from engine.canon.extraction.asking import Facts
from engine.canon.extraction.checking import Checker
from engine.canon.extraction.claiming import claims_of
from engine.canon.extraction.stretches import Stretch, stretches_of
from engine.canon.extraction.tables import canon_stretches
from engine.canon.library import Canon, Listed
from engine.canon.names import Names, read_names
from engine.canon.tables import canon_claims
from engine.canon.work import Script
from engine.store.database import Database, Tx


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch, and where it belongs."""

    listed: Listed
    script: Script
    number: int
    stretch: Stretch
    failed_before: bool = False

    @property
    def digests(self) -> list[str]:
        return [question.digest for question in self.stretch.questions]


async def cut_script(db: Database, listed: Listed, budget_tokens: int) -> list[Piece]:
    """Nothing, if it is being loaded, or has changed since it was listed."""
    async with db.read() as tx:
        is_whole = listed.digest and await library.holds(tx, listed)
        script = await library.read_script(tx, listed.id) if is_whole else None
    if script is None:
        return []

    def cut() -> list[Piece]:
        stretches = stretches_of(script, budget_tokens=budget_tokens)
        # Asking for the questions works them out here, off the event loop.
        return [Piece(listed, script, n, one) for n, one in enumerate(stretches) if one.digest]

    return await asyncio.to_thread(cut)


class Recorder:
    def __init__(self, db: Database, canon: Canon, budget_tokens: int) -> None:
        self.db, self.canon, self.budget_tokens = db, canon, budget_tokens
        self._names: tuple[int, Names] | None = None

    async def unread(self, listed: Listed) -> list[Piece]:
        """Its stretches that are still to be read. They are stored first, if they are new."""
        if not (pieces := await cut_script(self.db, listed, self.budget_tokens)):
            return []
        async with self.db.read() as tx:
            planned = await ledger.planned(tx, listed.id)
        if [one.digest for one in planned] != [one.stretch.digest for one in pieces]:
            async with self.db.write() as tx:
                return pieces if await self._plan(tx, listed, pieces) else []
        return [
            replace(piece, failed_before=bool(row.problem))
            for piece, row in zip(pieces, planned, strict=True)
            if row.state == "unread"
        ]

    async def restore(self) -> None:
        """Cut the scripts that are new or changed, and record whatever is already answered."""
        async with self.db.read() as tx:
            uncut = await ledger.uncut(tx, self.canon.id)
            scripts = await library.scripts_of(tx, self.canon.id)
        for listed in (one for one in scripts if one.id in uncut):
            pieces = await self.unread(listed)
            async with self.db.read() as tx:
                digests = {digest for piece in pieces for digest in piece.digests}
                answers = await ledger.answers_to(tx, self.canon.id, digests)
            for piece in pieces:
                if all(digest in answers for digest in piece.digests):
                    await self.record(piece)

    async def record(self, piece: Piece, problem: str = "") -> None:
        """With a problem it counts as failed, but the answers that it does have are used."""
        stretch, canon = piece.stretch, self.canon
        row = {"script_id": piece.listed.id, "number": piece.number, "digest": stretch.digest}
        async with self.db.write() as tx:
            held = await library.touch(tx, canon.id, only_claims=True)
            if not (held and await library.holds(tx, piece.listed)):
                return
            state = await tx.value(sa.select(canon_stretches.c.state).filter_by(**row))
            if state in (None, "read"):
                return
            answers = await ledger.answers_to(tx, canon.id, piece.digests)
            named = naming.Named(Checker(piece.script, await self._names_now(tx)))
            if (facts := answers.get(stretch.digest)) is not None:
                question, offered = stretch.questions[0], Facts.model_validate(facts)
                named = await naming.add_names(tx, canon.id, question, offered, named.checker)
            if named.keys:
                await library.touch(tx, canon.id)
                await renaming.note(tx, canon.id, named.keys)
            earlier = sa.select(canon_claims.c.id).where(
                canon_claims.c.script_id == piece.listed.id,
                canon_claims.c.stretch == stretch.digest,
                canon_claims.c.first.between(stretch.first, stretch.last),
            )
            await claims.remove(tx, canon, await tx.values(earlier))
            await claims.add(tx, canon, claims_of(piece.listed.id, stretch, answers, named.checker))
            done = {"state": "failed" if problem else "read", "problem": problem}
            update = canon_stretches.update().filter_by(**row)
            await tx.run(update.values(**done, merges=named.merges))

    async def _names_now(self, tx: Tx) -> Names:
        revision = (await library.get_canon(tx, self.canon.id) or self.canon).source_revision
        if self._names is None or self._names[0] != revision:
            self._names = (revision, await read_names(tx, self.canon.id))
        return self._names[1]

    async def _plan(self, tx: Tx, listed: Listed, pieces: Sequence[Piece]) -> bool:
        canon = self.canon
        if not await library.touch(tx, canon.id) or not await library.holds(tx, listed):
            return False
        # There are some only if the side model's context has changed, and the edges with it.
        made = sa.select(canon_claims.c.id).filter_by(script_id=listed.id)
        await claims.remove(tx, canon, await tx.values(made.where(canon_claims.c.stretch != "")))
        await tx.run(canon_stretches.delete().filter_by(script_id=listed.id))
        if keys := await naming.drop_names(tx, canon.id, listed.path):
            await renaming.note(tx, canon.id, keys)
        same = {"script_id": listed.id, "canon_id": canon.id, "state": "unread", "problem": ""}
        rows = [
            same
            | {"number": one.number, "digest": one.stretch.digest, "merges": []}
            | {"first": one.stretch.first, "last": one.stretch.last}
            for one in pieces
        ]
        await tx.insert_many(canon_stretches, rows)
        return True
